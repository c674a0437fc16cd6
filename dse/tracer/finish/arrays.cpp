// Makes an array of each group of roots, and places every call's pointers in it.
#include <algorithm>

#include "tracer/finish/steps.hpp"
#include "tracer/report.hpp"

namespace pqdse::tracer {
namespace {

// Separate pieces of one array are packed, but keep their addresses modulo this.
constexpr uint64_t kPieceAlignment = 16;

uint64_t rounded_up(uint64_t bytes, uint64_t unit) { return (bytes + unit - 1) / unit * unit; }

class Placement {
 public:
  Placement(Plan& plan, std::vector<RecordedCall>& calls, const Groups& groups,
            const std::vector<Extent>& extents)
      : plan_(plan),
        program_(plan.program),
        calls_(calls),
        groups_(groups),
        extents_(extents),
        homes_(extents.size()) {}

  std::vector<Home> run() {
    create_arrays();
    for (uint32_t array = 0; array < members_.size(); array++) make_room(array);
    for (RecordedCall& call : calls_) lay_out(call);
    rewrite_program();
    name_arrays();
    return homes_;
  }

 private:
  // Regions that overlap in the caller's memory, and so keep their distances.
  struct Piece {
    uint64_t begin, end;
    std::vector<uint32_t> regions;
  };

  // Regions in the caller's memory, by the first address that was touched.
  std::vector<uint32_t> by_address(const RecordedCall& call) const {
    std::vector<uint32_t> order;
    for (uint32_t i = 0; i < call.regions.size(); i++) {
      if (plan_.roots[call.regions[i].root].kind != ArrayKind::Local && call.regions[i].pointer != 0)
        order.push_back(i);
    }
    std::ranges::stable_sort(order, {},
                             [&](uint32_t i) { return call.regions[i].pointer + call.regions[i].low; });
    return order;
  }

  void create_arrays() {
    const auto create = [&](uint32_t member) {
      const uint32_t first = groups_.leader(member);
      if (!extents_[first].used || homes_[first].array != kNone) return;
      Root& root = plan_.roots[first];
      homes_[first].array = program_.arrays.size();
      program_.arrays.push_back(
          {root.name, root.kind, 0, 0, std::move(root.contents), SizeSource::Declaration, root.is_private});
    };
    for (const RecordedCall& call : calls_) {
      for (const uint32_t index : by_address(call)) create(call.regions[index].root);
    }
    for (uint32_t root = 0; root < homes_.size(); root++) {
      create(root);
      const uint32_t array = homes_[root].array = homes_[groups_.leader(root)].array;
      if (!extents_[root].used) continue;
      members_.resize(program_.arrays.size());
      members_[array].push_back(root);
      program_.arrays[array].size_source =
          std::max(program_.arrays[array].size_source, extents_[root].source);
      program_.arrays[array].source |= plan_.roots[root].source;
    }
  }

  void grow(uint32_t array, uint64_t bytes) {
    Array& grown = program_.arrays[array];
    if (bytes > INT32_MAX)
      refuse("the array '" + grown.name +
             "' is larger than 2 GB, the limit. If the kernel needs less, say so in `sizes`.");
    grown.bytes = std::max<uint64_t>(grown.bytes, bytes);
  }

  // Hardware must have room for any placement: all the pointers apart, or on either side of any global.
  void make_room(uint32_t array) {
    const std::vector<uint32_t>& members = members_[array];
    uint64_t room = 0;
    for (const uint32_t root : members) {
      if (root < plan_.declared) grow(array, extents_[root].bytes());
      if (members.size() > 1 || root >= plan_.declared) homes_[root].offset = kNone;
      if (root >= plan_.globals)
        room += rounded_up(extents_[root].bytes(), kPieceAlignment) + kPieceAlignment;
    }
    if (members.size() == 1 || !plan_.flatten) return;
    uint64_t end = room;
    for (const uint32_t root : members) {
      if (root >= plan_.globals) continue;
      homes_[root].offset = end;
      end += rounded_up(extents_[root].bytes(), kPieceAlignment) + room;
    }
    grow(array, end);
  }

  // Its extent, as far as that lies in this call's object.
  Piece piece_of(const RecordedCall& call, uint32_t index) const {
    const Region& region = call.regions[index];
    int64_t low = -static_cast<int64_t>(extents_[region.root].before);
    auto high = static_cast<int64_t>(extents_[region.root].after);
    if (region.has_object() || region.root >= plan_.declared) {
      low = std::min(std::max(low, region.object_low), region.low);
      high = std::max(std::min(high, region.object_high), region.high);
    }
    return {region.pointer + low, region.pointer + high, {index}};
  }

  void pack(const RecordedCall& call, uint32_t array, std::vector<Piece> separate,
            std::vector<Access>& targets) {
    std::ranges::stable_sort(separate, {}, &Piece::begin);
    std::vector<Piece> pieces;
    for (Piece& next : separate) {
      if (pieces.empty() || next.begin >= pieces.back().end) {
        pieces.push_back(std::move(next));
      } else {
        pieces.back().end = std::max(pieces.back().end, next.end);
        pieces.back().regions.push_back(next.regions[0]);
      }
    }
    uint64_t size = 0;
    uint64_t end_address = 0;
    for (const Piece& piece : pieces) {
      const auto fixed = std::ranges::find_if(
          piece.regions, [&](uint32_t i) { return homes_[call.regions[i].root].offset != kNone; });
      uint64_t origin = 0;  // the address of the array's first byte
      if (fixed != piece.regions.end()) {
        origin = call.regions[*fixed].pointer - targets[*fixed].offset;
      } else {
        if (size > 0) size += (piece.begin - end_address) % kPieceAlignment;
        origin = piece.begin - size;
        end_address = piece.end;
        grow(array, size += piece.end - piece.begin);
      }
      for (const uint32_t index : piece.regions) targets[index].offset = call.regions[index].pointer - origin;
    }
  }

  // A pointer that is only compared, such as an end pointer, lies relative to the nearest one below it.
  void place_unused(const RecordedCall& call, uint32_t index, std::vector<Access>& targets) const {
    const auto distance = [&](uint32_t root) {
      return call.regions[index].pointer - call.regions[root].pointer;
    };
    const uint32_t nearest = std::ranges::min(members_[targets[index].array], {}, [&](uint32_t root) {
      return root < plan_.declared ? distance(root) : UINT64_MAX;
    });
    if (nearest < plan_.declared) targets[index].offset = targets[nearest].offset + distance(nearest);
  }

  void lay_out(RecordedCall& call) {
    std::vector<Access> targets;  // of each region's pointer
    std::map<uint32_t, std::vector<Piece>> shared;
    for (uint32_t index = 0; index < call.regions.size(); index++) {
      const uint32_t root = call.regions[index].root;
      const auto [array, offset] = homes_[root];
      targets.push_back(
          {array, static_cast<uint32_t>((offset == kNone ? 0 : offset) + extents_[root].before)});
      if (extents_[root].used && call.regions[index].pointer &&
          (offset == kNone || members_[array].size() > 1))
        shared[array].push_back(piece_of(call, index));
    }
    for (auto& [array, pieces] : shared) pack(call, array, std::move(pieces), targets);
    for (uint32_t root = 0; root < plan_.declared; root++) {
      if (!extents_[root].used && homes_[root].array != kNone) place_unused(call, root, targets);
    }
    for (Access& access : call.invocation.accesses) {
      access = {targets[access.array].array, targets[access.array].offset + access.offset};
    }
    const std::vector<Parameter>& parameters = program_.functions[0].parameters;
    for (size_t i = 0; i < parameters.size(); i++) {
      if (parameters[i].array != kNone) call.invocation.arguments[i] = targets[parameters[i].array].offset;
    }
    if (first_targets_.empty()) first_targets_ = targets;
    call.regions = {};
  }

  void rewrite_program() {
    for (Parameter& parameter : program_.functions[0].parameters) {
      if (parameter.array != kNone) parameter.array = homes_[parameter.array].array;
    }
    for (Instruction& instruction : program_.instructions) {
      if (instruction.opcode == Opcode::Alloca) instruction.array = homes_[instruction.array].array;
      std::set<uint32_t> pointees;
      for (const uint32_t root : instruction.pointees) pointees.insert(homes_[root].array);
      instruction.pointees.assign(pointees.begin(), pointees.lower_bound(kNone));
      for (Operand& operand : instruction.operands) {
        if (operand.kind != OperandKind::Array) continue;
        operand.constant += first_targets_[operand.index].offset;
        operand.index = homes_[operand.index].array;
      }
    }
    std::map<uint32_t, std::set<uint32_t>> reached;
    for (const auto& [instruction, root] : plan_.reaches) reached[instruction].insert(homes_[root].array);
    for (const auto& [id, arrays] : reached) {
      Instruction& instruction = program_.instructions[id];
      if (arrays.size() == 1) instruction.array = *arrays.begin();
      instruction.arrays.assign(arrays.begin(), arrays.end());
      for (const uint32_t array : arrays) {
        program_.arrays[array].word_bytes =
            std::max(program_.arrays[array].word_bytes, instruction.width / 8);
      }
    }
    for (Array& array : program_.arrays) {
      // A table that shares its array with other memory is no longer known at compile time.
      if (array.kind == ArrayKind::Constant && array.contents.size() != array.bytes)
        array.kind = ArrayKind::Global;
      array.word_bytes = std::max(array.word_bytes, 1U);
      array.bytes = rounded_up(std::max(array.bytes, 1U), array.word_bytes);
      array.contents.resize(array.kind == ArrayKind::Constant || array.internal ? array.bytes : 0);
    }
  }

  void name_arrays() {
    // In `m[i][j]` with `int **m`, the user means the rows by "m".
    std::set<std::string> found;
    for (const Array& array : program_.arrays) found.insert(array.name);
    for (Array& array : program_.arrays) {
      array.name =
          array.name.substr(0, array.name.find('[')) + (found.contains(array.name + "[]") ? "_pointers" : "");
    }
    // Parameters keep their own names, so they choose first.
    std::set<std::string> taken;
    std::vector<bool> named(program_.arrays.size());
    for (size_t i = 0; i < homes_.size(); i++) {
      const uint32_t array = homes_[(i + plan_.globals) % homes_.size()].array;
      if (array == kNone || named[array]) continue;
      named[array] = true;
      std::string& name = program_.arrays[array].name;
      const std::string stem = name;
      for (int copy = 2; !taken.insert(name).second; copy++) name = stem + "_" + std::to_string(copy);
    }
  }

  Plan& plan_;
  Program& program_;
  std::vector<RecordedCall>& calls_;
  const Groups& groups_;
  const std::vector<Extent>& extents_;
  std::vector<Home> homes_;
  std::vector<std::vector<uint32_t>> members_;  // by array: the roots that can be accessed
  std::vector<Access> first_targets_;
};

}  // namespace

std::vector<Home> place_arrays(Plan& plan, std::vector<RecordedCall>& calls, const Groups& groups,
                               const std::vector<Extent>& extents) {
  return Placement(plan, calls, groups, extents).run();
}

}  // namespace pqdse::tracer
