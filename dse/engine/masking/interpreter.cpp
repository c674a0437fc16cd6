#include "engine/masking/interpreter.hpp"

namespace pqdse::masking {
namespace {

using Number = unsigned __int128;

Number low_bits(Number value, uint32_t width) {
  return width < Interpreter::kWidest ? value & ((Number{1} << width) - 1) : value;
}

__int128 with_sign(Number value, uint32_t width) {
  const uint32_t spare = Interpreter::kWidest - std::max(width, 1U);
  return static_cast<__int128>(value << spare) >> spare;
}

// The hardware has no wires for the bits that static analysis knows, so an input that breaks a range shows.
Number narrowed(Number value, const Instruction& instruction) {
  const uint32_t width = instruction.width, copies = std::min(std::max(instruction.sign_bits, 1U), width);
  value = with_sign(value, width - copies + 1);
  return low_bits((value | instruction.known_one) & ~Number{instruction.known_zero}, width);
}

bool compare(std::string_view predicate, Number a, Number b, uint32_t width) {
  if (predicate == "eq" || predicate == "ne") return (a == b) == (predicate == "eq");
  if (a == b) return predicate.ends_with('e');
  const bool less = predicate[0] == 's' ? with_sign(a, width) < with_sign(b, width) : a < b;
  return less == (predicate[1] == 'l');
}

}  // namespace

uint64_t read_word(const std::vector<uint8_t>& bytes, size_t offset, size_t size) {
  uint64_t word = 0;
  for (size_t at = 0; at < size && offset + at < bytes.size(); ++at)
    word |= uint64_t{bytes[offset + at]} << 8 * at;
  return word;
}

void write_word(std::vector<uint8_t>& bytes, size_t offset, size_t size, uint64_t word) {
  for (size_t at = 0; at < size && offset + at < bytes.size(); ++at) bytes[offset + at] = word >> 8 * at;
}

Contents Interpreter::blank() const {
  Contents memory;
  for (const Array& array : code_.arrays) memory.emplace_back(array.contents).resize(array.bytes);
  return memory;
}

Number Interpreter::value(const Operand& operand) const {
  if (operand.kind == OperandKind::Instruction) return values_[operand.index];
  return low_bits(operand.kind == OperandKind::Argument ? arguments_[operand.index] : operand.constant,
                  operand.width);
}

Number Interpreter::compute(const Instruction& instruction) const {
  using enum Opcode;
  const std::vector<Operand>& operands = instruction.operands;
  if (operands.empty()) return 0;
  const uint32_t width = operands[0].width;
  const Number a = value(operands[0]), b = value(operands.back());
  const __int128 signed_a = with_sign(a, width), signed_b = with_sign(b, width);
  const bool divides = b != 0 && signed_b != -1;
  // clang-format off
  switch (instruction.opcode) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case UDiv: return b ? a / b : 0;
    case URem: return b ? a % b : 0;
    case SDiv: return divides ? signed_a / signed_b : -a;
    case SRem: return divides ? signed_a % signed_b : 0;
    case Shl: return a << b % kWidest;
    case LShr: return a >> b % kWidest;
    case AShr: return signed_a >> b % kWidest;
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case ICmp: return compare(instruction.detail, a, b, width);
    case Select: return a & 1 ? value(operands[1]) : b;
    case SExt: return signed_a;
    default: return a;
  }
  // clang-format on
}

// A block's phis all read before any of them writes.
void Interpreter::enter(uint32_t block, uint32_t from) {
  std::vector<std::pair<uint32_t, Number>> arriving;
  for (const uint32_t phi : analysis_.phis[block]) {
    for (const Operand& operand : code_.instructions[phi].operands) {
      if (operand.block == from) arriving.emplace_back(phi, value(operand));
    }
  }
  for (const auto& [phi, number] : arriving) values_[phi] = number;
}

Stores Interpreter::run(const Invocation& call, View<uint64_t> arguments, Contents& memory) {
  arguments_ = arguments;
  Stores stored;
  size_t accesses = 0;
  for (size_t step = 0; step < call.path.size(); ++step) {
    const uint32_t block = call.path[step];
    if (step) enter(block, call.path[step - 1]);
    for (uint32_t index = code_.blocks[block].first; index < code_.last_of(block); ++index) {
      const Instruction& instruction = code_.instructions[index];
      if (instruction.opcode == Opcode::Phi) continue;
      if (!is_memory(instruction.opcode)) {
        values_[index] = narrowed(compute(instruction), instruction);
        continue;
      }
      const auto [array, offset] = call.accesses.at(accesses++);
      const uint32_t size = instruction.width / 8;
      if (instruction.opcode == Opcode::Load) {
        values_[index] = narrowed(read_word(memory[array], offset, size), instruction);
        continue;
      }
      write_word(memory[array], offset, size, value(instruction.operands[0]));
      for (uint32_t at = 0; at < size; at += analysis_.access_grain[array])
        stored[{array, offset + at}] = index;
    }
  }
  return stored;
}

}  // namespace pqdse::masking
