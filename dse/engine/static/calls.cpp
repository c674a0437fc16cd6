#include "engine/static/calls.hpp"

#include <algorithm>
#include <bit>

namespace pqdse::compiler {
namespace {

bool is_same(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.index == b.index && a.constant == b.constant;
}

// Keeps only the knowledge of the phi's bits that holds for this operand too.
void allow(Instruction& phi, const Operand& operand, const Program& program) {
  Instruction known;
  if (operand.kind == OperandKind::Instruction) {
    const Instruction& source = program.instructions[operand.index];
    known.known_zero = source.known_zero;
    known.known_one = source.known_one;
    known.sign_bits = source.sign_bits;
  } else if (operand.kind == OperandKind::Constant) {
    known.known_zero = ~operand.constant;
    known.known_one = operand.constant;
    known.sign_bits = std::max<int64_t>(int64_t{operand.width} - std::bit_width(operand.constant), 1);
  }
  phi.known_zero &= known.known_zero;
  phi.known_one &= known.known_one;
  phi.sign_bits = std::min(phi.sign_bits, known.sign_bits);
}

Instruction& last_of(Program& program, uint32_t block) {
  return program.instructions[program.blocks[block].first + program.blocks[block].size - 1];
}

}  // namespace

Calls::Calls(const Program& program) : program_(program), sites_(program.blocks.size()) {
  std::vector<std::vector<uint32_t>> calls(program.functions.size());  // by callee
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& call = program.instructions[index];
    if (call.opcode != Opcode::Call) continue;
    sites_[call.block] = {call.callee, program.instructions.at(index + 1).targets.at(0)};
    calls[call.callee].push_back(index);
  }
  std::vector<bool> seen(calls.size());
  visit(0, seen);
  std::ranges::reverse(order);
  if (order.size() > 1) linked_ = std::make_unique<Program>(program);
  for (size_t at = 1; at < order.size(); ++at) link(order[at], calls[order[at]]);
}

void Calls::visit(uint32_t function, std::vector<bool>& seen) {
  seen[function] = true;
  for (uint32_t block = sites_.size(); block-- > 0;) {
    const uint32_t callee = sites_[block].callee;
    if (program_.blocks[block].function == function && callee != kNone && !seen[callee]) visit(callee, seen);
  }
  order.push_back(function);
}

// A value that every site gives alike needs no register.
Operand Calls::receive(uint32_t function, const std::string& name, const std::vector<Operand>& incoming) {
  const Operand& first = incoming[0];
  if (first.kind != OperandKind::Instruction &&
      std::ranges::all_of(incoming, [&](const Operand& each) { return is_same(each, first); })) {
    return first;
  }
  Instruction phi;
  phi.opcode = Opcode::Phi;
  phi.width = phi.sign_bits = first.width;
  phi.operands = incoming;
  phi.name = name;
  phi.block = program_.functions[function].entry;
  phi.known_zero = phi.known_one = UINT64_MAX;
  for (const Operand& each : incoming) allow(phi, each, *linked_);
  linked_->instructions.push_back(std::move(phi));
  return {OperandKind::Instruction, static_cast<uint32_t>(linked_->instructions.size() - 1), 0, first.width};
}

void Calls::link(uint32_t function, const std::vector<uint32_t>& calls) {
  Program& program = *linked_;
  const Function& callee = program_.functions[function];
  const auto from_sites = [&](const auto& operand_of) {
    std::vector<Operand> incoming;
    for (size_t site = 0; site < calls.size(); ++site)
      incoming.emplace_back(operand_of(site)).block = program.instructions[calls[site]].block;
    return incoming;
  };
  std::vector<Operand> parameters;
  for (size_t position = 0; position < callee.parameters.size(); ++position) {
    const auto argument = [&](size_t site) {
      return program.instructions[calls[site]].operands.at(position);
    };
    parameters.push_back(receive(function, callee.parameters[position].name, from_sites(argument)));
  }
  const uint32_t address_width = std::max<uint32_t>(std::bit_width(calls.size() - 1), 1);
  const auto number = [&](size_t site) { return Operand{.constant = site, .width = address_width}; };
  std::vector<Operand> ways = from_sites(number);
  const Operand address = receive(function, "return_to", ways);
  for (Operand& way : ways) way.block = continuation(way.block);

  const auto replace = [](Operand& operand, const Operand& by) {
    operand.kind = by.kind;
    operand.index = by.index;
    operand.constant = by.constant;
  };
  Operand result;
  for (uint32_t index = 0; index < program_.instructions.size(); ++index) {
    const Instruction& original = program_.instructions[index];
    if (program.blocks[original.block].function != function) continue;
    Instruction& instruction = program.instructions[index];
    for (size_t at = 0; at < original.operands.size(); ++at) {
      if (original.operands[at].kind == OperandKind::Argument)
        replace(instruction.operands[at], parameters.at(original.operands[at].index));
    }
    // A fault ends the whole call, and so does an end that C leaves undefined and that gives no result.
    if (original.opcode != Opcode::Return || original.fault != kNone) continue;
    if (callee.result_width && original.operands.empty()) continue;
    if (callee.result_width) result = instruction.operands[0];
    sites_[original.block].returns = true;
    instruction.opcode = Opcode::Switch;
    instruction.targets = {ways.back().block};
    instruction.operands = {address};
    instruction.operands.insert(instruction.operands.end(), ways.begin(), ways.end() - 1);
  }
  for (const uint32_t index : calls) {
    Instruction& call = program.instructions[index];
    last_of(program, call.block).targets = {callee.entry};
    for (Operand& operand : program.instructions[program.blocks[continuation(call.block)].first].operands) {
      if (operand.kind == OperandKind::Instruction && operand.index == index) replace(operand, result);
    }
    // Nothing is left for it to do.
    call.opcode = Opcode::BitCast;
    call.width = 1;
    call.operands = {{.width = 1}};
  }
}

}  // namespace pqdse::compiler
