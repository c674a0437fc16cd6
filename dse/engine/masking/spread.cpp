#include "engine/masking/spread.hpp"

#include <utility>

namespace pqdse::masking {
namespace {

// Whether that is news.
bool mark(std::vector<bool>& flags, size_t at, bool secret) {
  if (!secret || flags[at]) return false;
  flags[at] = true;
  return true;
}

}  // namespace

Spread::Spread(const Analysis& analysis, const Secrets& secrets)
    : analysis(analysis),
      code(analysis.code),
      values(code.instructions.size()),
      arrays(code.arrays.size()),
      arguments(analysis.parameters.size()) {
  for (const uint32_t array : secrets.arrays) arrays.at(array) = true;
  for (const uint32_t position : secrets.arguments) arguments.at(position) = true;
  for (bool changed = true; std::exchange(changed, false);) {
    for (uint32_t index = 0; index < values.size(); ++index) changed |= step(index);
  }
  for (uint32_t index = 0; index < values.size(); ++index) check(index);
}

bool Spread::is_secret(const Operand& operand) const {
  if (operand.kind == OperandKind::Instruction) return values[operand.index];
  return operand.kind == OperandKind::Argument && arguments[operand.index];
}

std::vector<uint32_t> Spread::reached_by(uint32_t index) const {
  std::vector<uint32_t> reached = analysis.reached_by(index).arrays;
  if (const uint32_t only = code.instructions[index].array; only != kNone) reached.push_back(only);
  return reached;
}

bool Spread::touches_secret(uint32_t index) const {
  return std::ranges::any_of(reached_by(index), [&](uint32_t array) { return arrays[array]; });
}

bool Spread::step(uint32_t index) {
  const Instruction& instruction = code.instructions[index];
  const std::vector<Operand>& operands = instruction.operands;
  const bool uses = std::ranges::any_of(operands, [&](auto& each) { return is_secret(each); });
  bool changed = false;
  switch (instruction.opcode) {
    case Opcode::Load:
      return mark(values, index, touches_secret(index));
    case Opcode::Store:
      if (!is_secret(operands[0])) return false;
      for (const uint32_t array : reached_by(index))
        changed |= mark(arrays, array, code.arrays[array].kind != ArrayKind::Constant);
      return changed;
    case Opcode::Return:
      result |= uses;
      return false;
    default:
      return mark(values, index, uses);
  }
}

void Spread::check(uint32_t index) const {
  const Instruction& instruction = code.instructions[index];
  const std::string whole = " An array that holds a secret anywhere is secret as a whole.";
  if (is_branch(instruction.opcode) && values[index]) {
    code.refuse(index, "a branch on a secret cannot be masked. Compute both sides, and select one." + whole);
  }
  if (!is_memory(instruction.opcode)) return;
  if (is_secret(instruction.operands.back())) {
    code.refuse(index,
                "an address that depends on a secret cannot be masked. Compute the value, or read "
                "every element and select one." +
                    whole);
  }
  if (instruction.is_volatile && touches_secret(index))
    code.refuse(index, "a volatile access to a secret cannot be masked. Use plain memory.");
}

}  // namespace pqdse::masking
