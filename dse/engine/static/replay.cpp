#include "engine/static/replay.hpp"

#include <optional>
#include <utility>

#include "engine/memory/bank_map.hpp"
#include "engine/static/cache_steps.hpp"
#include "engine/static/sram_step.hpp"

namespace pqdse {
namespace {

// One array's place, with its divisions done beforehand.
struct Place {
  bool cached = false;
  uint32_t word_shift = 0;
  uint32_t first_bank = 0;      // among the banks of all arrays
  std::vector<uint16_t> banks;  // by word, if it has several
};

// What is the same for every call.
struct Setting {
  Setting(const Trace& trace, const StaticPlan& plan, const MemoryDesign& memory, const Soc& soc,
          const StartState& start, const MoverPlan& mover)
      : program(trace.program),
        plan(plan),
        memory(memory),
        soc(soc),
        start(start),
        mover(mover),
        accesses_in_block(program.blocks.size()),
        written(program.arrays.size()) {
    for (const Instruction& instruction : program.instructions)
      accesses_in_block[instruction.block] += is_memory(instruction.opcode);
    for (size_t array = 0; array < plan.storage.size(); ++array) {
      const ScratchpadShape& shape = memory.scratchpads[array];
      Place& place = places.emplace_back();
      cached.push_back(place.cached = plan.storage[array] == Storage::Cache);
      place.word_shift = std::countr_zero(shape.word_bytes);
      place.first_bank = std::exchange(banks, banks + shape.banks);
      if (shape.banks > 1 && plan.storage[array] != Storage::Registers) place.banks = banks_of_words(shape);
    }
    if (std::ranges::count(cached, true) == 0) return;
    layout.emplace(trace);
    for (const StaticNode& node : plan.nodes) {
      for (const StaticRequest& request : node.requests) {
        if (request.store) written.at(request.array) = true;
      }
    }
  }

  const Program& program;
  const StaticPlan& plan;
  const MemoryDesign& memory;
  const Soc& soc;
  const StartState& start;
  const MoverPlan& mover;
  std::vector<uint32_t> accesses_in_block;
  std::vector<Place> places;          // by array
  std::vector<bool> cached, written;  // by array
  uint32_t banks = 0;
  std::optional<Layout> layout;  // if there is a cache
};

// The requests of one cycle of the schedule.
struct Step {
  std::vector<BankRequest> words;
  std::vector<const StaticRequest*> requests;  // beside the words
  std::vector<CacheRequest> cached;
  SramStep sram;
};

class Call {
 public:
  Call(const Setting& setting, const Invocation& invocation, StaticOutcome& outcome)
      : setting_(setting),
        invocation_(invocation),
        outcome_(outcome),
        steps_(std::bit_ceil(std::ranges::max(setting.plan.regions, {}, &StaticRegion::length).length)),
        bank_loads_(setting.banks) {
    if (!setting.mover.windows.empty())
      mover_.emplace(setting.mover, setting.memory, setting.start, invocation, outcome.totals);
    if (!setting.layout) return;
    system_.emplace(setting.program, *setting.layout, setting.memory, setting.soc, setting.start,
                    std::llround(setting.plan.clock_ns * 1000));
    system_->warm_up(*setting.layout, invocation, setting.cached, setting.written, setting.start);
    cache_.emplace(*system_, setting.memory.cache_lookahead, outcome.totals.traffic);
  }

  void run() {
    follow_path();
    if (cache_) take_steps(setting_.memory.cache_lookahead);  // which wait for the last replies
    if (system_) outcome_.totals.traffic.cache_misses += system_->cache.bus_requests();
    if (mover_) {
      const Cycle draining = mover_->finish();
      now_ += draining;
      outcome_.waiting_cycles += draining;
      outcome_.pieces += mover_->pieces();
    }
    outcome_.cycles.push_back(now_);
    outcome_.totals.cycles += now_;
  }

 private:
  const StaticNode& successor(const StaticNode& node, uint32_t block) const {
    for (const uint32_t next : node.successors) {
      if (setting_.plan.nodes.at(next).block == block) return setting_.plan.nodes[next];
    }
    const Block& from = setting_.program.blocks[node.block];
    refuse(
        from.first + from.size - 1,
        "the program took a branch that static analysis rules out. A static design cannot test an argument "
        "for null, and undefined behaviour has no schedule.");
  }

  [[noreturn]] void refuse(uint32_t id, const std::string& reason) const {
    const Instruction& instruction = setting_.program.instructions[id];
    const std::string file = instruction.file == kNone ? "" : setting_.program.files[instruction.file];
    throw InputError(file + ":" + std::to_string(instruction.line) + ": " + reason);
  }

  void follow_path() {
    const StaticNode* node = &setting_.plan.nodes.at(0);
    size_t first_access = 0;
    for (size_t at = 0; at < invocation_.path.size(); ++at) {
      const StaticNode* const last = node;
      if (at > 0) node = &successor(*last, invocation_.path[at]);
      if (node <= last || node->region != last->region) {
        const StaticRegion& before = setting_.plan.regions.at(last->region);
        if (at > 0)
          take_steps(node->region == last->region ? before.interval : before.length - before.overlap);
        ++outcome_.passes.at(node->region);
      }
      for (const StaticRequest& request : node->requests) {
        const Access access = invocation_.accesses.at(first_access + request.position);
        if (setting_.plan.families[access.array] != request.traced) continue;
        if (setting_.plan.storage[request.array] == Storage::Shared) {
          plan_in_sram(request, access);
        } else {
          plan(*node, request, access.offset + request.skip);
        }
      }
      first_access += setting_.accesses_in_block[node->block];
    }
    take_steps(setting_.plan.regions.at(node->region).length);
  }

  void plan(const StaticNode& node, const StaticRequest& request, uint32_t offset) {
    const Place& place = setting_.places[request.array];
    const uint32_t word = offset >> place.word_shift;
    if (word << place.word_shift != offset) {
      refuse(setting_.program.blocks[node.block].first,
             "an access to '" + setting_.program.arrays[request.array].name +
                 "' is not aligned to its words, which a static design needs. Read it byte by byte.");
    }
    Step& planned = step(request.step);
    if (place.cached && setting_.layout) {
      planned.cached.push_back({setting_.layout->address({request.array, offset}), request.store});
      return;
    }
    const uint32_t bank = word < place.banks.size() ? place.banks[word] : 0;
    planned.words.push_back({request.array, word, bank, request.store});
    planned.requests.push_back(&request);
  }

  void plan_in_sram(const StaticRequest& request, Access access) {
    const uint32_t skew = setting_.start.skews.empty() ? 0 : setting_.start.skews[access.array];
    step(request.step)
        .sram.add(request.slot, request.array, request.store, skew + access.offset + request.skip,
                  request.bytes, setting_.memory.sram.banks);
  }

  Step& step(uint32_t ahead) { return steps_[(next_step_ + ahead) & (steps_.size() - 1)]; }

  // A step has as many rounds as its busiest bank needs. The mover and the cache may each make it wait.
  void take_steps(uint32_t count) {
    for (; count > 0; --count, ++next_step_) {
      Step& taken = step(0);
      const Cycle rounds = std::max(serve_banks(taken), taken.sram.serve(outcome_.totals));
      Cycle end = now_ + rounds;
      if (mover_) {
        mover_->demand(taken.words);
        end = now_;
        for (Cycle left = rounds; left > 0; ++end) left -= mover_->tick();
      }
      if (cache_) {
        const Cycle allowed = cache_->step(taken.cached, end - rounds);
        if (mover_) mover_->demand({});
        for (; mover_ && end < allowed; ++end) mover_->tick();
        end = std::max(end, allowed);
      }
      if (end > kNever / 2) throw InputError("the schedule is too long. Trace a smaller input.");
      outcome_.conflict_cycles += rounds - 1;
      outcome_.waiting_cycles += end - now_ - rounds;
      now_ = end;
      taken.words.clear();
      taken.requests.clear();
      taken.cached.clear();
    }
  }

  // Whether the slot before this one reads the same word. It is most often the word just before.
  static bool is_led(const Step& step, size_t at) {
    const auto leads = [&](size_t other) {
      return step.requests[other]->slot + 1 == step.requests[at]->slot &&
             step.words[other].array == step.words[at].array;
    };
    for (size_t back = 1; back < step.words.size(); ++back) {
      const size_t other = back <= at ? at - back : at + step.words.size() - back;
      if (leads(other)) return step.words[other].word == step.words[at].word;
    }
    return false;
  }

  Cycle serve_banks(const Step& step) {
    uint32_t most = 1;
    for (size_t at = 0; at < step.words.size(); ++at) {
      const BankRequest& word = step.words[at];
      if (step.requests[at]->follows && is_led(step, at)) continue;
      ++(word.store ? outcome_.totals.writes : outcome_.totals.reads)[word.array];
      auto& [last_step, load] = bank_loads_[setting_.places[word.array].first_bank + word.bank];
      load = std::exchange(last_step, next_step_) == next_step_ ? load + 1 : 1;
      most = std::max(most, load);
    }
    return most <= setting_.memory.scratchpad_ports ? 1 : (most - 1) / setting_.memory.scratchpad_ports + 1;
  }

  const Setting& setting_;
  const Invocation& invocation_;
  StaticOutcome& outcome_;
  std::optional<Mover> mover_;
  std::optional<MemorySystem> system_;
  std::optional<CacheSteps> cache_;
  std::vector<Step> steps_;                                // a ring, from next_step_ on
  std::vector<std::pair<uint32_t, uint32_t>> bank_loads_;  // the latest step of each, and its requests there
  uint32_t next_step_ = 0;
  Cycle now_ = 0;
};

}  // namespace

StaticOutcome replay_static(const Trace& trace, const StaticPlan& plan, const MemoryDesign& memory,
                            const Soc& soc, const StartState& start, const MoverPlan& mover) {
  const size_t arrays = trace.program.arrays.size();
  if (plan.regions.empty() || plan.storage.size() != arrays || memory.scratchpads.size() != arrays ||
      start.arrays.size() != arrays || (!start.skews.empty() && start.skews.size() != arrays)) {
    throw InputError("the static plan does not fit the kernel: it needs a region, and one entry per array");
  }
  const Setting setting(trace, plan, memory, soc, start, mover);
  StaticOutcome outcome;
  outcome.totals.reads.resize(arrays);
  outcome.totals.writes.resize(arrays);
  outcome.passes.resize(plan.regions.size());
  for (const Invocation& invocation : trace.invocations) Call(setting, invocation, outcome).run();
  return outcome;
}

}  // namespace pqdse
