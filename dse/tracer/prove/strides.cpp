// A loop whose length is an input cannot be followed to its end. But if two addresses move in step, their
// distance shows that they never meet. Offsets are taken modulo 2^32, which is larger than any array.
#include "tracer/prove/proof.hpp"

namespace pqdse::tracer {
namespace {

constexpr uint32_t kOffsetBits = 32;
constexpr size_t kMaxPairs = 1 << 18;

// A value that is not taken apart, or the number of a loop's current iteration.
struct Term {
  enum Kind : uint8_t { Instruction, Argument, Iteration } kind;
  uint32_t index;

  auto operator<=>(const Term&) const = default;
};

struct Linear {
  std::map<Term, uint32_t> factors;
  uint32_t constant = 0;

  Linear& add(const Linear& other, uint32_t factor) {
    constant += other.constant * factor;
    for (const auto& [term, own] : other.factors) {
      factors[term] += own * factor;
      if (factors[term] == 0) factors.erase(term);
    }
    return *this;
  }
};

class Strides {
 public:
  Strides(Program& program, Proof& proof) : program_(program), proof_(proof), accesses_(proof.roots.size()) {
    for (uint32_t id = 0; id < proof.reaches.size(); id++) {
      for (const auto& [root, reach] : proof.reaches[id]) accesses_[root].push_back(id);
    }
  }

  void prove() {
    for (uint32_t id = 0; id < program_.loops.size(); id++) {
      if (program_.loops[id].proved_independent || has_call(id)) continue;
      program_.loops[id].proved_independent =
          std::ranges::all_of(accesses_, [&](std::vector<uint32_t> accesses) {
            std::erase_if(accesses, [&](uint32_t access) { return !contains(id, loop_of(access)); });
            return for_all_pairs(accesses, accesses, [&](uint32_t store, uint32_t other) {
              return !may_meet(store, other, id) && !may_meet(other, store, id);
            });
          });
    }
    // The order of two accesses is plain only inside one function.
    for (uint32_t a = 0; a < accesses_.size() && program_.functions.size() == 1; a++) {
      std::erase_if(proof_.roots[a].conflicts,
                    [&](uint32_t b) { return never_follows(a, b) && never_follows(b, a); });
    }
  }

 private:
  uint32_t loop_of(uint32_t instruction) const {
    return program_.blocks[program_.instructions[instruction].block].loop;
  }

  bool contains(uint32_t outer, uint32_t loop) const {
    while (loop != outer && loop != kNone) loop = program_.loops[loop].parent;
    return loop == outer;
  }

  bool has_call(uint32_t loop) const {
    return std::ranges::any_of(program_.instructions, [&](const Instruction& each) {
      return each.opcode == Opcode::Call && contains(loop, program_.blocks[each.block].loop);
    });
  }

  bool for_all_pairs(std::vector<uint32_t> stores, const std::vector<uint32_t>& others, auto holds) const {
    std::erase_if(stores, [&](uint32_t id) { return program_.instructions[id].opcode != Opcode::Store; });
    return stores.size() * others.size() <= kMaxPairs && std::ranges::all_of(stores, [&](uint32_t store) {
             return std::ranges::all_of(others, [&](uint32_t other) { return holds(store, other); });
           });
  }

  // Whether no access to `second` is at an offset at which `first` was written before.
  bool never_follows(uint32_t first, uint32_t second) {
    return for_all_pairs(accesses_[first], accesses_[second], [&](uint32_t store, uint32_t other) {
      for (uint32_t loop = loop_of(store); loop != kNone; loop = program_.loops[loop].parent) {
        if (contains(loop, loop_of(other)) && may_meet(store, other, loop)) return false;
      }
      return runs_before(other, store) || !may_meet(store, other, kNone);
    });
  }

  // Within one iteration of every loop that is around both. A loop's blocks need not be next to each other.
  bool runs_before(uint32_t a, uint32_t b) const {
    const auto start = [&](uint32_t access, uint32_t other) {
      uint32_t position = access;
      for (uint32_t loop = loop_of(access); !contains(loop, loop_of(other));
           loop = program_.loops[loop].parent)
        position = program_.blocks[program_.loops[loop].header].first;
      return position;
    };
    return start(a, b) < start(b, a);
  }

  Linear linear(const Operand& operand) {
    if (operand.kind == OperandKind::Instruction) return linear(operand.index);
    if (operand.kind != OperandKind::Argument) return {{}, static_cast<uint32_t>(operand.constant)};
    // A callee's pointer may be anywhere in its root. Among several functions, the top's is taken to be too.
    if (program_.functions.size() == 1 && program_.functions[0].parameters[operand.index].array != kNone)
      return {};
    return {{{{Term::Argument, operand.index}, 1}}};
  }

  const Linear& linear(uint32_t id) {
    if (const auto known = forms_.find(id); known != forms_.end()) return known->second;
    const Linear form = take_apart(id).value_or(Linear{{{{Term::Instruction, id}, 1}}});
    return forms_[id] = form;
  }

  // What a counter gains from one iteration to the next, if that is a constant.
  std::optional<uint32_t> step_to(const Operand& next, uint32_t phi) const {
    if (next.kind != OperandKind::Instruction) return std::nullopt;
    if (next.index == phi) return 0;
    const Instruction& sum = program_.instructions[next.index];
    if ((sum.opcode != Opcode::Add && sum.opcode != Opcode::Address) || sum.operands.size() != 2 ||
        sum.operands[1].kind != OperandKind::Constant || sum.operands[1].width < kOffsetBits) {
      return std::nullopt;
    }
    const std::optional<uint32_t> rest = step_to(sum.operands[0], phi);
    if (!rest) return std::nullopt;
    return *rest + sum.operands[1].constant * (sum.opcode == Opcode::Add ? 1 : sum.operands[1].scale);
  }

  std::optional<Linear> counter(uint32_t id) {
    const Instruction& phi = program_.instructions[id];
    const uint32_t loop = loop_of(id);
    if (loop == kNone || program_.loops[loop].header != phi.block || phi.operands.size() != 2)
      return std::nullopt;
    const bool back_first = contains(loop, program_.blocks[phi.operands[0].block].loop);
    const std::optional<uint32_t> step = step_to(phi.operands[back_first ? 0 : 1], id);
    if (!step) return std::nullopt;
    return linear(phi.operands[back_first ? 1 : 0]).add({{{{Term::Iteration, loop}, 1}}}, *step);
  }

  std::optional<Linear> take_apart(uint32_t id) {
    const Instruction& instruction = program_.instructions[id];
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.width < kOffsetBits ||
        std::ranges::any_of(operands, [](const Operand& each) { return each.width < kOffsetBits; })) {
      return std::nullopt;
    }
    const bool by_constant = operands.size() == 2 && operands[1].kind == OperandKind::Constant;
    const uint64_t constant = by_constant ? operands[1].constant : 0;
    switch (instruction.opcode) {
      case Opcode::Alloca:
        return Linear{};
      case Opcode::Phi:
        return counter(id);
      case Opcode::Trunc:
      case Opcode::ZExt:
      case Opcode::SExt:
        return linear(operands[0]);
      case Opcode::Or:
        if (!by_constant || operands[0].kind != OperandKind::Instruction ||
            constant & ~program_.instructions[operands[0].index].known_zero) {
          return std::nullopt;
        }
        [[fallthrough]];
      case Opcode::Add:
      case Opcode::Sub:
        return linear(operands[0])
            .add(linear(operands[1]), instruction.opcode == Opcode::Sub ? UINT32_MAX : 1);
      case Opcode::Mul:
      case Opcode::Shl:
        if (!by_constant || (instruction.opcode == Opcode::Shl && constant >= kOffsetBits))
          return std::nullopt;
        return Linear{}.add(linear(operands[0]),
                            instruction.opcode == Opcode::Shl ? 1U << constant : constant);
      case Opcode::Address: {
        Linear sum = linear(operands[0]);
        for (size_t i = 1; i < operands.size(); i++) sum.add(linear(operands[i]), operands[i].scale);
        return sum;
      }
      default:
        return std::nullopt;
    }
  }

  Interval range_of(Term term) const {
    if (term.kind == Term::Instruction) return proof_.ranges[term.index];
    const uint64_t trips = program_.loops[term.index].max_trips;
    return trips ? wrap({0, trips - 1}, kOffsetBits) : anything(kOffsetBits);
  }

  // Whether `later` can touch a byte that `earlier` touched in an earlier iteration of `carrier`; for kNone,
  // in the same iteration of every loop that is around both.
  bool may_meet(uint32_t earlier, uint32_t later, uint32_t carrier) {
    const auto varies = [&](Term term) {
      if (term.kind == Term::Argument || (term.kind == Term::Iteration && term.index == carrier))
        return false;
      const uint32_t loop = term.kind == Term::Iteration ? term.index : loop_of(term.index);
      return carrier != kNone ? contains(carrier, loop)
                              : contains(loop, loop_of(earlier)) != contains(loop, loop_of(later));
    };
    Linear fixed;
    Interval distance;
    uint32_t stride = 0;
    for (const auto& [access, sign] : {std::pair(earlier, UINT32_MAX), std::pair(later, 1U)}) {
      Linear form = linear(program_.instructions[access].operands.back());
      std::erase_if(form.factors, [&, sign = sign](const auto& entry) {
        if (entry.first == Term{Term::Iteration, carrier}) stride = entry.second;
        if (!varies(entry.first)) return false;
        const Interval factor = wrap({entry.second * sign, entry.second * sign}, kOffsetBits);
        distance = compute(Opcode::Add, distance,
                           compute(Opcode::Mul, range_of(entry.first), factor, kOffsetBits), kOffsetBits);
        return true;
      });
      fixed.add(form, sign);
    }
    if (!fixed.factors.empty()) return true;
    const Wide shift = Wide{fixed.constant} + stride;
    distance = as_signed({distance.low + shift, distance.high + shift}, kOffsetBits);
    const bool above = distance.low >= program_.instructions[earlier].width / 8;
    const bool below = -distance.high >= program_.instructions[later].width / 8;
    const auto step = static_cast<int32_t>(stride);
    return std::abs(int64_t{step}) > kLongestStride || !((above && step >= 0) || (below && step <= 0));
  }

  // A longer one could come round again within a loop of a likely length.
  static constexpr int64_t kLongestStride = 1 << 16;

  Program& program_;
  Proof& proof_;
  std::vector<std::vector<uint32_t>> accesses_;  // by root
  std::map<uint32_t, Linear> forms_;
};

}  // namespace

void prove_by_strides(Plan& plan, Proof& proof) {
  if ((plan.flatten || plan.program.functions.size() == 1) && proof.lost.empty())
    Strides(plan.program, proof).prove();
}

}  // namespace pqdse::tracer
