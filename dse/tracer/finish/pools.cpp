// Lays the locals of a kernel with shared callees into few arrays. Those that one access can reach go
// together, so that it needs one port. Those that are never alive together share their bytes.
#include <algorithm>
#include <bit>
#include <numeric>

#include "tracer/finish/steps.hpp"

namespace pqdse::tracer {
namespace {

// A memory costs about as much for fewer bytes. Larger ones are kept apart from those, which are quicker.
constexpr uint32_t kSmallBytes = 256;
// An aligned base needs no adder. A schedule also takes an array to start with a row of the host's SRAM.
constexpr uint32_t kRowBytes = 32;
constexpr uint32_t kMostAlignment = 1024;
// A small array that one block stores to so often may become registers, which others beside it would prevent.
constexpr uint32_t kStoresOfAState = 6;

struct Pool {
  std::map<uint32_t, uint32_t> offsets;  // by root
  uint32_t bytes = 0;
  std::set<uint32_t> widths;  // of its accesses
  std::set<uint32_t> users;   // the loops, and the blocks outside loops, that access it
  bool stays_apart = false;
};

class Pooler {
 public:
  Pooler(Plan& plan, const std::vector<Extent>& extents, std::vector<Home>& homes)
      : plan_(plan),
        program_(plan.program),
        extents_(extents),
        homes_(homes),
        accesses_(homes.size()),
        owners_(program_.arrays.size(), kNone) {
    for (const auto& [id, root] : plan.reaches) accesses_[root].push_back(id);
    for (const Instruction& each : program_.instructions) {
      if (each.opcode == Opcode::Alloca && each.array != kNone)
        owners_[each.array] = program_.blocks[each.block].function;
    }
  }

  void run(std::vector<RecordedCall>& calls) {
    keep_iterations_apart();
    std::vector<Pool> groups = reached_together(), pools;
    std::ranges::stable_sort(groups, std::greater(), &Pool::bytes);
    for (const Pool& group : groups) {
      if (std::ranges::none_of(pools, [&](Pool& pool) { return absorb(pool, group); }))
        pools.push_back(group);
    }
    rewrite(pools, calls);
  }

 private:
  uint32_t bytes_of(uint32_t root) const { return program_.arrays[homes_[root].array].bytes; }
  uint32_t owner_of(uint32_t root) const { return owners_[homes_[root].array]; }

  // A check guards only the ends of a pool, which is too little for a size that is merely assumed.
  bool can_pool(uint32_t root) const {
    const Root& declared = plan_.roots[root];
    const Extent& extent = extents_[root];
    return declared.kind == ArrayKind::Local && extent.used && !extent.before && homes_[root].offset == 0 &&
           !accesses_[root].empty() &&
           (extent.source == SizeSource::Proof || (declared.bytes && !declared.shrinks));
  }

  // A loop was found independent with its locals apart, and its iterations may overlap.
  void keep_iterations_apart() {
    std::map<uint32_t, std::set<uint32_t>> touched;  // by loop
    for (const auto& [id, root] : plan_.reaches) {
      const Block& block = program_.blocks[program_.instructions[id].block];
      if (owner_of(root) != block.function) continue;
      for (uint32_t loop = block.loop; loop != kNone; loop = program_.loops[loop].parent) {
        if (program_.loops[loop].independent || program_.loops[loop].proved_independent)
          touched[loop].insert(root);
      }
    }
    for (const auto& [loop, roots] : touched) {
      for (const uint32_t root : roots)
        std::erase_if(plan_.roots[root].never_with, [&](uint32_t other) { return roots.contains(other); });
    }
  }

  // At the lowest offset where it meets nothing that is alive with it.
  void place(Pool& pool, uint32_t root) const {
    const uint32_t bytes = bytes_of(root);
    const uint32_t least = std::min(std::bit_ceil(bytes), kRowBytes);
    const uint32_t alignment = std::clamp(1U << std::countr_zero(bytes), least, kMostAlignment);
    uint32_t offset = 0;
    for (bool moved = true; std::exchange(moved, false);) {
      for (const auto& [other, begin] : pool.offsets) {
        const uint32_t end = begin + bytes_of(other);
        if (plan_.roots[root].never_with.contains(other) || end <= offset || offset + bytes <= begin)
          continue;
        offset = (end + alignment - 1) / alignment * alignment;
        moved = true;
      }
    }
    pool.offsets[root] = offset;
    pool.bytes = std::max(pool.bytes, offset + bytes);
    const auto is_named = [&](const auto& each) { return each.variable == plan_.roots[root].name; };
    pool.stays_apart |= std::ranges::any_of(plan_.directives.partitions, is_named);
    std::map<uint32_t, uint32_t> stores;  // by block
    for (const uint32_t id : accesses_[root]) {
      const Instruction& access = program_.instructions[id];
      const uint32_t loop = program_.blocks[access.block].loop;
      pool.widths.insert(access.width);
      if (access.opcode == Opcode::Store && bytes <= kSmallBytes)
        pool.stays_apart |= ++stores[access.block] == kStoresOfAState;
      pool.users.insert(loop == kNone ? access.block : program_.loops[loop].header);
    }
  }

  void place_all(Pool& pool, std::vector<uint32_t> roots) const {
    std::ranges::stable_sort(roots, std::greater(), [&](uint32_t root) { return bytes_of(root); });
    for (const uint32_t root : roots) place(pool, root);
  }

  std::vector<Pool> reached_together() const {
    Groups groups(homes_.size());
    std::map<uint32_t, uint32_t> first_roots;  // by access
    for (const auto& [id, root] : plan_.reaches) {
      if (can_pool(root)) groups.join(first_roots.try_emplace(id, root).first->second, root);
    }
    std::map<uint32_t, std::vector<uint32_t>> members;
    for (uint32_t root = 0; root < homes_.size(); root++) {
      if (can_pool(root)) members[groups.leader(root)].push_back(root);
    }
    std::vector<Pool> pools;
    for (const auto& [leader, roots] : members) {
      const auto add = [&](uint64_t sum, uint32_t root) { return sum + bytes_of(root) + kMostAlignment; };
      if (std::accumulate(roots.begin(), roots.end(), uint64_t{0}, add) < INT32_MAX / 2)
        place_all(pools.emplace_back(), roots);
    }
    return pools;
  }

  // Only if that costs neither of them a port, a narrower word or a larger memory.
  bool absorb(Pool& pool, const Pool& group) const {
    const auto is_shared = [&](uint32_t user) { return pool.users.contains(user); };
    if (pool.stays_apart || group.stays_apart || pool.widths != group.widths ||
        (pool.bytes <= kSmallBytes) != (group.bytes <= kSmallBytes) ||
        std::ranges::any_of(group.users, is_shared)) {
      return false;
    }
    std::vector<uint32_t> roots;
    roots.reserve(group.offsets.size());
    for (const auto& [root, offset] : group.offsets) roots.push_back(root);
    Pool both = pool;
    place_all(both, roots);
    if (both.bytes > std::max(pool.bytes, kSmallBytes)) return false;
    pool = std::move(both);
    return true;
  }

  // A pool takes the name and the place of its largest member.
  std::vector<Home> merge_arrays(const std::vector<Pool>& pools) {
    std::vector<Array>& arrays = program_.arrays;
    std::vector<Home> moves;  // by array
    moves.reserve(arrays.size());
    for (uint32_t array = 0; array < arrays.size(); array++) moves.push_back({array, 0});
    for (const Pool& pool : pools) {
      const auto size = [&](const auto& entry) { return bytes_of(entry.first); };
      const uint32_t kept = homes_[std::ranges::max_element(pool.offsets, {}, size)->first].array;
      for (const auto& [root, offset] : pool.offsets) {
        const Array& member = arrays[homes_[root].array];
        moves[homes_[root].array] = {kept, offset};
        arrays[kept].word_bytes = std::max(arrays[kept].word_bytes, member.word_bytes);
        arrays[kept].source |= member.source;
      }
      arrays[kept].bytes = (pool.bytes + arrays[kept].word_bytes - 1) & -arrays[kept].word_bytes;
    }
    std::vector<uint32_t> numbers;
    std::vector<Array> left;
    for (uint32_t array = 0; array < arrays.size(); array++) {
      numbers.push_back(left.size());
      if (moves[array].array == array) left.push_back(std::move(arrays[array]));
    }
    for (Home& move : moves) move.array = numbers[move.array];
    arrays = std::move(left);
    return moves;
  }

  // It may still be passed to a callee, but the hardware is not given it.
  bool is_unused_pointer(const Operand& operand, const Instruction& user) const {
    if (operand.kind != OperandKind::Argument || program_.blocks[user.block].function != 0) return false;
    const auto root = std::ranges::find(plan_.roots, operand.index, &Root::parameter);
    return root != plan_.roots.end() && homes_[root - plan_.roots.begin()].array == kNone;
  }

  void rewrite(const std::vector<Pool>& pools, std::vector<RecordedCall>& calls) {
    const std::vector<Home> moves = merge_arrays(pools);
    const auto renumber = [&](uint32_t& array) {
      if (array != kNone) array = moves[array].array;
    };
    for (Instruction& instruction : program_.instructions) {
      for (Operand& operand : instruction.operands) {
        if (operand.kind == OperandKind::Instruction &&
            program_.instructions[operand.index].opcode == Opcode::Alloca) {
          operand.kind = OperandKind::Array;
          operand.index = program_.instructions[operand.index].array;
        }
        if (is_unused_pointer(operand, instruction))
          operand = {.width = operand.width, .block = operand.block};
        if (operand.kind != OperandKind::Array || operand.index == kNone) continue;
        operand.constant += moves[operand.index].offset;
        renumber(operand.index);
      }
    }
    for (Instruction& instruction : program_.instructions) {
      renumber(instruction.array);
      for (std::vector<uint32_t>* arrays : {&instruction.pointees, &instruction.arrays}) {
        std::set<uint32_t> moved;
        for (const uint32_t array : *arrays) moved.insert(moves[array].array);
        arrays->assign(moved.begin(), moved.end());
      }
      if (instruction.arrays.size() == 1) instruction.array = instruction.arrays[0];
    }
    for (Parameter& parameter : program_.functions[0].parameters) renumber(parameter.array);
    for (Home& home : homes_) {
      if (home.array != kNone && home.offset != kNone) home.offset += moves[home.array].offset;
      renumber(home.array);
    }
    for (RecordedCall& call : calls) {
      for (Access& access : call.invocation.accesses)
        access = {moves[access.array].array, access.offset + moves[access.array].offset};
    }
  }

  Plan& plan_;
  Program& program_;
  const std::vector<Extent>& extents_;
  std::vector<Home>& homes_;
  std::vector<std::vector<uint32_t>> accesses_;  // by root
  std::vector<uint32_t> owners_;                 // by array: the function whose local it is
};

}  // namespace

std::vector<Home> pool_locals(Plan& plan, std::vector<RecordedCall>& calls,
                              const std::vector<Extent>& extents, std::vector<Home> homes) {
  if (plan.flatten && plan.program.functions.size() > 1) Pooler(plan, extents, homes).run(calls);
  return homes;
}

}  // namespace pqdse::tracer
