// The prover's control flow. Blocks run in reverse post-order, so paths that part have met again before the
// block where they join is run.
#include "tracer/prove/evaluator.hpp"

namespace pqdse::tracer {
namespace {

// A loop that may have ended is followed for this many more operations, or to a known end that is this near.
constexpr uint64_t kPatience = 100'000;
constexpr uint64_t kNearEnd = 1 << 16;
// Past the effort allowed every loop is summarised, and past this multiple of it nothing is proved.
constexpr uint64_t kOvertime = 8;

class Prover {
 public:
  Prover(Plan& plan, const std::vector<uint32_t>& groups, uint64_t effort)
      : program_(plan.program),
        state_(plan, groups),
        effort_(effort),
        blocks_(program_.blocks.size()),
        loops_(program_.loops.size()),
        bodies_(program_.functions.size()),
        incoming_(program_.instructions.size()) {
    for (uint32_t id = 0; id < blocks_.size(); id++) {
      const Block& block = program_.blocks[id];
      uint32_t owner = block.loop;
      if (owner != kNone && program_.loops[owner].header == id) owner = program_.loops[owner].parent;
      (owner == kNone ? bodies_[block.function] : loops_[owner].body).push_back(id);
      blocks_[id].doomed = program_.instructions[block.first + block.size - 1].fault != kNone;
    }
    for (const Instruction& user : program_.instructions) {
      for (const Operand& operand : user.operands) {
        if (operand.kind != OperandKind::Instruction) continue;
        const uint32_t at = user.opcode == Opcode::Phi ? operand.block : user.block;
        for_loops_left(program_.instructions[operand.index].block, at,
                       [&](LoopState& loop) { loop.results[operand.index]; });
      }
    }
  }

  std::optional<Proof> run() {
    run_function(0);
    if (gave_up()) return std::nullopt;
    for (size_t id = 0; id < loops_.size(); id++) {
      Loop& loop = program_.loops[id];
      loop.proved_independent = loops_[id].independent;
      if (loops_[id].ends && loops_[id].most_trips) loop.max_trips = loops_[id].most_trips;
    }
    for (size_t id = 0; id < blocks_.size(); id++) {
      const Block& block = program_.blocks[id];
      if (!blocks_[id].reached) program_.instructions[block.first + block.size - 1].fault = kNone;
    }
    Proof proof = state_.conclude();
    for (const BlockState& block : blocks_) proof.reached.push_back(block.reached);
    return proof;
  }

 private:
  struct BlockState {
    bool waiting = false;  // some path leads to it, and it has not run since
    bool doomed = false;   // it ends in a fault
    bool reached = false;
    uint32_t ran_at = 0;
    Facts facts;
  };
  struct LoopState {
    std::vector<uint32_t> body;  // its own blocks but the header, and the headers of the loops inside it
    std::map<uint32_t, std::optional<Value>> results;  // the values that are used after it, over all exits
    uint32_t iteration_start = 0;
    std::optional<uint64_t> first_exit;  // the time in this run when it could first have ended
    bool hopeless = false;
    bool ends = true;
    bool independent = true;
    uint64_t most_trips = 0;
  };

  uint64_t spent() const { return steps_ + state_.memory.work(); }
  bool gave_up() const { return spent() > kOvertime * effort_; }

  void for_loops_left(uint32_t from, uint32_t to, auto visit) {
    uint32_t target = program_.blocks[to].loop;
    uint32_t depth = program_.blocks[from].depth;
    for (uint32_t level = program_.blocks[to].depth; level > depth; level--)
      target = program_.loops[target].parent;
    for (uint32_t loop = program_.blocks[from].loop; loop != target; loop = program_.loops[loop].parent) {
      visit(loops_[loop]);
      if (depth-- <= program_.blocks[to].depth) target = program_.loops[target].parent;
    }
  }

  std::optional<Value> run_function(uint32_t function) {
    std::optional<Value> result;
    std::optional<Value>* const outer = std::exchange(result_, &result);
    state_.facts.clear();
    arrive(program_.functions[function].entry);
    run_blocks(bodies_[function]);
    elsewhere_ -= result.has_value();
    result_ = outer;
    return result;
  }

  void run_blocks(const std::vector<uint32_t>& blocks) {
    for (const uint32_t id : blocks) {
      if (!blocks_[id].waiting) continue;
      const uint32_t loop = program_.blocks[id].loop;
      if (loop != kNone && program_.loops[loop].header == id) {
        run_loop(loop);
      } else {
        run_block(id);
      }
    }
  }

  void run_loop(uint32_t id) {
    const uint32_t header = program_.loops[id].header;
    const uint64_t bound = program_.loops[id].max_trips;
    LoopState& loop = loops_[id];
    const Facts outer_facts = blocks_[header].facts;
    loop.first_exit.reset();
    for (auto& [slot, value] : loop.results) value.reset();
    state_.running[id] = true;
    state_.nest.enter();
    bool settling = false;
    uint64_t trips = 0;
    while (true) {
      const uint64_t version = state_.memory.version();
      loop.iteration_start = state_.nest.iteration_start();
      blocks_[header].facts = outer_facts;
      run_block(header);
      run_blocks(loop.body);
      trips++;
      if (!blocks_[header].waiting) break;
      const bool impatient = loop.first_exit && (bound == 0 || bound > kNearEnd) &&
                             (loop.hopeless || spent() - *loop.first_exit > kPatience);
      if (!settling && (impatient || spent() > effort_)) {
        settling = loop.hopeless = true;
        settling_++;
      }
      const bool at_rest = !phis_grow(header, settling) && version == state_.memory.version();
      if (trips == bound || at_rest || gave_up()) {
        loop.ends &= trips == bound;
        blocks_[header].waiting = false;
        elsewhere_--;
        break;
      }
      state_.nest.repeat();
    }
    settling_ -= settling;
    loop.ends &= !settling;
    loop.independent &= state_.nest.leave() && loop.ends;
    loop.most_trips = std::max(loop.most_trips, trips);
    state_.running[id] = false;
    for (const auto& [slot, value] : loop.results) {
      if (value) state_.values[slot] = *value;
    }
  }

  // Whether the next iteration would start from anything that the last did not.
  bool phis_grow(uint32_t header, bool settling) {
    bool grown = false;
    for (uint32_t id = program_.blocks[header].first; program_.instructions[id].opcode == Opcode::Phi; id++) {
      const uint32_t bits = program_.instructions[id].width;
      const Value before = state_.values[id];
      Value& after = incoming_[id];
      after = state_.allowed(id, settling ? state_.places.widen(before, after, bits) : after);
      grown = grown || state_.places.either(before, after, bits) != before;
    }
    return grown;
  }

  void run_block(uint32_t id) {
    const Block& block = program_.blocks[id];
    BlockState& state = blocks_[id];
    state.waiting = false;
    state.reached = true;
    state.ran_at = state_.nest.now();
    elsewhere_ -= !state.doomed;
    std::swap(state_.facts, state.facts);
    steps_ += block.size;
    const uint32_t last = block.first + block.size - 1;
    for (uint32_t at = block.first; at < last; at++) {
      const Opcode opcode = program_.instructions[at].opcode;
      if (opcode == Opcode::Phi) {
        state_.define(at, incoming_[at]);
      } else if (opcode != Opcode::Call) {
        state_.execute(at, block.function, !elsewhere_ && !settling_ && !state.doomed, settling_);
      } else if (!call(at, block.function, state.doomed)) {
        return;
      }
    }
    leave(id, program_.instructions[last]);
  }

  // Whether it can return.
  bool call(uint32_t id, uint32_t function, bool doomed) {
    if (gave_up()) return false;
    const Instruction& instruction = program_.instructions[id];
    const std::vector<Parameter>& parameters = program_.functions[instruction.callee].parameters;
    for (uint32_t i = 0; i < instruction.operands.size(); i++) {
      Value value = state_.read(instruction.operands[i], function);
      if (!value.places && value.range == Interval{} && parameters[i].c_type.ends_with('*'))
        value.places = state_.places.of(Places::kNull);
      state_.values[state_.slot_of_parameter(instruction.callee, i)] = value;
    }
    const Facts facts = state_.facts;
    elsewhere_ += doomed;
    const std::optional<Value> result = run_function(instruction.callee);
    elsewhere_ -= doomed;
    state_.facts = facts;
    if (result) state_.define(id, *result);
    return result.has_value();
  }

  void leave(uint32_t block, Instruction& exit) {
    const uint32_t function = program_.blocks[block].function;
    const Value value = exit.operands.empty() ? Value{} : state_.read(exit.operands[0], function);
    if (exit.opcode == Opcode::Return) {
      if (exit.fault != kNone) return;
      elsewhere_ += !result_->has_value();
      *result_ = *result_ ? state_.places.either(**result_, value, program_.functions[function].result_width)
                          : value;
      return;
    }
    if (exit.operands.empty()) return go(block, exit.targets[0]);
    exit.sources |= value.sources;
    const uint32_t bits = exit.operands[0].width;
    const auto go_if = [&](Interval outcome, uint32_t target) {
      if (!value.places && !Comparison{.equal = true}.allows(value.range, outcome, bits)) return false;
      if (value.places || value.range.exact()) return go(block, target), !value.places;
      const Facts facts = state_.facts;
      state_.learn(exit.operands[0], function, outcome);
      go(block, target);
      state_.facts = facts;
      return false;
    };
    if (exit.opcode == Opcode::Branch) {
      if (!go_if({-1, -1}, exit.targets[0])) go_if({0, 0}, exit.targets[1]);
      return;
    }
    for (size_t i = 1; i < exit.operands.size(); i++) {
      if (go_if(state_.read(exit.operands[i], function).range, exit.operands[i].block)) return;
    }
    go(block, exit.targets[0]);
  }

  void go(uint32_t from, uint32_t to) {
    const uint32_t function = program_.blocks[from].function;
    for (uint32_t id = program_.blocks[to].first; program_.instructions[id].opcode == Opcode::Phi; id++) {
      const Instruction& phi = program_.instructions[id];
      const Value value = state_.read(*std::ranges::find(phi.operands, from, &Operand::block), function);
      incoming_[id] = blocks_[to].waiting ? state_.places.either(incoming_[id], value, phi.width) : value;
    }
    for_loops_left(from, to, [&](LoopState& loop) {
      if (!loop.first_exit && !blocks_[to].doomed) loop.first_exit = spent();
      for (auto& [slot, all] : loop.results) {
        const Instruction& source = program_.instructions[slot];
        if (blocks_[source.block].ran_at < loop.iteration_start) continue;
        const Value value = state_.read_slot(slot);
        all = all ? state_.places.either(*all, value, source.width) : value;
      }
    });
    arrive(to);
  }

  // A fact holds in a block if it holds, or a tighter one does, on every way in.
  void arrive(uint32_t id) {
    BlockState& block = blocks_[id];
    if (!std::exchange(block.waiting, true)) {
      elsewhere_ += !block.doomed;
      block.facts = state_.facts;
      return;
    }
    std::erase_if(block.facts, [&](Fact& fact) {
      const auto other = std::ranges::find(state_.facts, fact.slot, &Fact::slot);
      if (other == state_.facts.end() || other->places != fact.places) return true;
      fact.range = fact.places ? hull(fact.range, other->range) : either(fact.range, other->range, fact.bits);
      return false;
    });
  }

  Program& program_;
  Evaluator state_;
  const uint64_t effort_;
  std::vector<BlockState> blocks_;
  std::vector<LoopState> loops_;
  std::vector<std::vector<uint32_t>> bodies_;  // by function, like a loop's
  std::vector<Value> incoming_;                // by phi
  std::optional<Value>* result_ = nullptr;     // of the running function
  uint32_t elsewhere_ = 0;                     // the paths that do not pass through the running block
  uint32_t settling_ = 0;                      // the running loops that are being summarised
  uint64_t steps_ = 0;
};

// Every access may reach anywhere in any root, and every input may reach every decision.
Proof nothing_proved(Plan& plan) {
  Proof proof;
  proof.reaches.resize(plan.program.instructions.size());
  proof.roots.resize(plan.roots.size(), {kAnywhere, {kAnywhere}, {kAnywhere}, {}, {}, {}, UINT64_MAX});
  for (RootProof& root : proof.roots) {
    for (uint32_t other = 0; other < plan.roots.size(); other++) root.conflicts.insert(other);
  }
  for (const auto& [id, root] : plan.reaches) proof.reaches[id][root] = kAnywhere;
  for (uint32_t id = 0; id < plan.program.instructions.size(); id++) {
    Instruction& instruction = plan.program.instructions[id];
    const bool decides = is_branch(instruction.opcode) && !instruction.operands.empty();
    if (decides || is_memory(instruction.opcode) || is_division(instruction.opcode))
      instruction.sources = UINT64_MAX;
    if (is_memory(instruction.opcode)) proof.lost.insert(id);
  }
  return proof;
}

}  // namespace

Proof prove(Plan& plan, const std::vector<uint32_t>& groups, uint64_t effort) {
  std::optional<Proof> proof = Prover(plan, groups, effort).run();
  if (!proof) return nothing_proved(plan);
  prove_by_strides(plan, *proof);
  return std::move(*proof);
}

}  // namespace pqdse::tracer
