// Follows the instrumented program as it runs.
#include <unistd.h>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "tracer/replay/recording.hpp"
#include "tracer/replay/sample.hpp"
#include "tracer/report.hpp"
#include "tracer/target/events.h"

namespace pqdse::tracer {
namespace {

constexpr size_t kMaxCalls = 1'000'000;
constexpr size_t kMaxRegions = 10'000'000;

class Words {
 public:
  bool at_end() { return next_ == end_ && !refill(); }
  uint64_t take() { return buffer_[next_++]; }

 private:
  bool refill() {
    char* bytes = reinterpret_cast<char*>(buffer_.data());
    size_t size = 0;
    do {
      const ssize_t count = read(STDIN_FILENO, bytes + size, buffer_.size() * sizeof(uint64_t) - size);
      if (count <= 0) return false;
      size += count;
    } while (size % sizeof(uint64_t) != 0);
    next_ = 0;
    end_ = size / sizeof(uint64_t);
    return true;
  }

  std::vector<uint64_t> buffer_ = std::vector<uint64_t>(1 << 13);
  size_t next_ = 0;
  size_t end_ = 0;
};

class Replay {
 public:
  explicit Replay(Plan& plan)
      : plan_(plan),
        program_(plan.program),
        declared_(plan.declared),
        last_root_(program_.instructions.size(), kNone),
        sizes_(declared_) {
    for (size_t root = 0; root < declared_; root++) sizes_[root] = plan.roots[root].bytes;
  }

  std::vector<RecordedCall> run() {
    std::vector<RecordedCall> calls;
    Sample sample(plan_);
    while (!words_.at_end()) {
      const uint64_t tag = words_.take();
      if (tag == PQDSE_EVENT_FILE || tag == PQDSE_EVENT_VARIABLE) {
        std::string name;
        while (const uint64_t byte = word()) name += static_cast<char>(byte);
        report(tag == PQDSE_EVENT_FILE ? "read" : "variable", name);
        continue;
      }
      if (tag == PQDSE_EVENT_OPERATION) {
        const uint64_t operation = word();
        if (operation >= plan_.operations) garbled();
        sample.announce(operation, word() != 0);
        continue;
      }
      if (tag != PQDSE_EVENT_CALL) garbled();
      if (calls.size() == kMaxCalls) {
        refuse("'" + top().name + "' is called more than 1,000,000 times. Call it less often in main.");
      }
      const uint64_t before = operations_;
      follow_call();
      if (!plan_.operations) {
        calls.push_back(std::move(call_));
      } else if (!sample.add(std::move(call_), operations_ - before, calls)) {
        operations_ = before;
      }
    }
    if (plan_.operations) sample.finish(calls);
    return calls;
  }

 private:
  const Function& top() const { return program_.functions[0]; }

  uint64_t word() {
    if (words_.at_end()) {
      report("unfinished", place(program_, position_));
      std::_Exit(EXIT_FAILURE);
    }
    return words_.take();
  }

  [[noreturn]] void garbled() const {
    refuse("the trace of '" + top().name + "' is garbled. Does the program fork, or write out of bounds?");
  }

  Region pointer_and_object(uint32_t root) {
    Region region{.root = root, .pointer = word()};
    region.object_low = -static_cast<int64_t>(word());
    region.object_high = static_cast<int64_t>(word());
    region.previous_low = -static_cast<int64_t>(word());
    return region;
  }

  void follow_call() {
    call_ = {};
    stored_.clear();
    found_.clear();
    locals_.clear();
    slots_.assign(plan_.slots, kNone);
    for (uint32_t root = 0; root < declared_; root++) {
      slots_[root] = root;
      call_.regions.push_back(root < plan_.globals ? pointer_and_object(root) : Region{.root = root});
    }
    for (const Parameter& parameter : top().parameters) {
      if (parameter.array != kNone) call_.regions[parameter.array] = pointer_and_object(parameter.array);
      call_.invocation.arguments.push_back(parameter.array == kNone ? word() : 0);
    }
    follow_function();
    call_.invocation.result = word();
    if (plan_.result_slot != kNone) {
      const uint32_t region = slots_[plan_.result_slot];
      call_.invocation.result = region == kNone ? 0 : call_.invocation.result - call_.regions[region].pointer;
    }
  }

  void follow_function() {
    while (true) {
      const uint64_t id = word();
      if (id >= program_.blocks.size()) garbled();
      const Block& block = program_.blocks[id];
      const uint32_t last = block.first + block.size - 1;
      position_ = last;
      operations_ += block.size;
      if (operations_ > kMaxOperations) too_long(block);
      call_.invocation.path.push_back(id);
      for (const Probe& probe : plan_.probes[id]) follow(probe);
      if (program_.instructions[last].opcode == Opcode::Return) return;
    }
  }

  [[noreturn]] void too_long(const Block& block) const {
    const std::string where = block.loop == kNone ? place(program_, position_)
                                                  : place(program_, program_.loops[block.loop].file,
                                                          program_.loops[block.loop].line);
    refuse(where + ": '" + top().name + "' is still running after " +
           std::to_string(kMaxOperations / 1'000'000) +
           " million operations, the limit of a trace. If this loop does end, give it a smaller input.");
  }

  void follow(const Probe& probe) {
    switch (probe.kind) {
      case Probe::Copy:
        slots_[probe.to] = slots_[probe.from];
        break;
      case Probe::Choose:
        slots_[probe.to] = slots_[word() ? probe.from : probe.other];
        break;
      case Probe::Allocate:
        allocate(probe.to);
        break;
      case Probe::Access:
        access(probe);
        break;
      case Probe::StorePointer:
        forget_value();
        stored_[address_] = {word(), slots_[probe.from]};
        break;
      case Probe::LoadPointer:
        slots_[probe.to] = load_pointer(probe);
        break;
      case Probe::MakePointer:
        slots_[probe.to] = find_region(pointer_and_object(kNone), "memory", kNone);
        break;
      case Probe::Call:
        follow_function();
        break;
      case Probe::Assume:
        if (!word()) refuse(probe.text);
        break;
      case Probe::Refuse:
        word();
        refuse(probe.text);
    }
  }

  void allocate(uint32_t root) {
    call_.regions[root].pointer = word();
    sizes_[root] = word();
    call_.regions[root].object_high = std::max<int64_t>(call_.regions[root].object_high, sizes_[root]);
    if (plan_.roots[root].starts_unset) is_set_[root].assign(sizes_[root], false);
    std::erase(locals_, root);
    locals_.push_back(root);
  }

  void access(const Probe& probe) {
    address_ = word();
    position_ = probe.instruction;
    const uint32_t index = slots_[probe.from] == kNone ? find_region({.pointer = address_}, "memory", kNone)
                                                       : slots_[probe.from];
    if (index == kNone) refuse(place(program_, position_) + ": the program crashes here, on a null pointer.");
    Region& region = call_.regions[index];
    const auto offset = static_cast<int64_t>(address_ - region.pointer);
    const int64_t end = offset + program_.instructions[position_].width / 8;
    const auto size = static_cast<int64_t>(index < declared_ ? sizes_[index] : 0);
    if (offset < 0 && region.high == 0 && region.previous_low < 0) {
      region.object_low = std::exchange(region.previous_low, 0);
      region.object_high = 0;
    }
    if (size ? offset < 0 || end > size : offset < INT32_MIN || end > INT32_MAX) {
      out_of_bounds(
          region, offset,
          size ? ", which has " + std::to_string(size) + " bytes." : "; an array may have up to 2 GB.");
    }
    if (!size && region.has_object() && (offset < region.object_low || end > region.object_high)) {
      out_of_bounds(region, offset,
                    ": the object that it points into has bytes " + std::to_string(region.object_low) +
                        " to " + std::to_string(region.object_high - 1) +
                        ". Mend the index, or pass a larger object.");
    }
    if (size && plan_.roots[index].starts_unset) watch_unset(index, offset, end);
    region.low = std::min(region.low, offset);
    region.high = std::max(region.high, end);
    if (std::exchange(last_root_[position_], region.root) != region.root) {
      plan_.reaches.emplace(position_, region.root);
    }
    call_.invocation.accesses.push_back({index, static_cast<uint32_t>(offset)});
    if (plan_.values) call_.invocation.values.push_back(word());
  }

  // A wide load may be for only some of its bytes.
  void watch_unset(uint32_t root, int64_t offset, int64_t end) {
    const std::span<char> bytes = std::span(is_set_[root]).subspan(offset, end - offset);
    if (program_.instructions[position_].opcode == Opcode::Store)
      std::ranges::fill(bytes, true);
    else if (plan_.needs_value[position_] && std::ranges::none_of(bytes, std::identity()))
      refuse(place(program_, position_) + ": " + unset_refusal(plan_.roots[root].name, true));
  }

  [[noreturn]] void out_of_bounds(const Region& region, int64_t offset, const std::string& why) const {
    const bool store = program_.instructions[position_].opcode == Opcode::Store;
    refuse(place(program_, position_) + (store ? ": a write" : ": a read") + " at byte " +
           std::to_string(offset) + " is outside '" + plan_.roots[region.root].name + "'" + why);
  }

  // An address differs from run to run, so it is not kept as a value.
  void forget_value() {
    if (plan_.values) call_.invocation.values.back() = 0;
  }

  uint32_t load_pointer(const Probe& probe) {
    forget_value();
    const Region loaded = pointer_and_object(kNone);
    const auto stored = stored_.find(address_);
    if (stored != stored_.end() && stored->second.first == loaded.pointer) return stored->second.second;
    const uint32_t parent = call_.regions[call_.invocation.accesses.back().array].root;
    return find_region(loaded, probe.text, parent < declared_ ? parent : plan_.roots[parent].holder);
  }

  // The region of a pointer that the kernel was not seen to derive from another.
  uint32_t find_region(Region found, const std::string& name, uint32_t holder) {
    const uint64_t pointer = found.pointer;
    if (pointer == 0) return kNone;
    // The latest first: a frame that has ended leaves its addresses to the next.
    for (size_t i = locals_.size(); i-- > 0;) {
      if (pointer - call_.regions[locals_[i]].pointer < sizes_[locals_[i]]) return locals_[i];
    }
    const auto [root, new_root] = found_roots_.try_emplace({name, holder}, plan_.roots.size());
    if (new_root) {
      const bool global = holder < plan_.globals;
      plan_.roots.push_back({name,
                             global ? ArrayKind::Global : ArrayKind::Argument,
                             0,
                             {},
                             holder,
                             0,
                             kNone,
                             place(program_, position_)});
    }
    const auto [region, new_region] = found_.try_emplace({root->second, pointer}, call_.regions.size());
    if (new_region) {
      if (++regions_found_ > kMaxRegions) {
        refuse(place(program_, position_) + ": the kernel follows more than 10 million different pointers.");
      }
      found.root = root->second;
      call_.regions.push_back(found);
    }
    return region->second;
  }

  Plan& plan_;
  const Program& program_;
  const size_t declared_;  // roots known before the run
  Words words_;
  uint64_t operations_ = 0;
  size_t regions_found_ = 0;
  uint32_t position_ = 0;  // the instruction that a message points to
  uint64_t address_ = 0;   // of the latest access
  std::vector<uint32_t> last_root_;
  std::vector<uint64_t> sizes_;
  std::map<std::pair<std::string, uint32_t>, uint32_t> found_roots_;

  RecordedCall call_;
  std::vector<uint32_t> slots_;
  std::vector<uint32_t> locals_;
  std::unordered_map<uint32_t, std::vector<char>> is_set_;              // by heap block, then by byte
  std::unordered_map<uint64_t, std::pair<uint64_t, uint32_t>> stored_;  // address -> pointer and its region
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> found_;             // root and pointer -> region
};

}  // namespace

std::vector<RecordedCall> replay(Plan& plan) { return Replay(plan).run(); }

}  // namespace pqdse::tracer
