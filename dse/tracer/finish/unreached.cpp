// Takes out the code that no input reaches, so that it gets no hardware and raises no obstacle.
#include <algorithm>

#include "tracer/finish/steps.hpp"

namespace pqdse::tracer {
namespace {

// It keeps its number, and does nothing.
void blank(Instruction& instruction, bool ends_block) {
  Instruction nothing;
  nothing.opcode = ends_block ? Opcode::Return : Opcode::BitCast;
  nothing.block = instruction.block;
  nothing.file = instruction.file;
  nothing.line = instruction.line;
  nothing.width = !ends_block;
  nothing.operands.resize(!ends_block, {.width = 1});
  instruction = std::move(nothing);
}

// The ways that are never taken become one that is.
void redirect(Instruction& exit, const std::vector<bool>& reached) {
  std::vector<uint32_t*> ways;
  ways.reserve(exit.targets.size() + exit.operands.size());
  for (uint32_t& target : exit.targets) ways.push_back(&target);
  for (size_t at = 1; exit.opcode == Opcode::Switch && at < exit.operands.size(); at++)
    ways.push_back(&exit.operands[at].block);
  const auto taken = std::ranges::find_if(ways, [&](const uint32_t* way) { return reached[*way]; });
  for (uint32_t* way : ways) {
    if (!reached[*way] && taken != ways.end()) *way = **taken;
  }
}

}  // namespace

void drop_unreached_code(Plan& plan, const Proof& proof) {
  if (!plan.flatten || proof.reached.empty()) return;
  Program& program = plan.program;
  for (uint32_t id = 0; id < program.instructions.size(); id++) {
    Instruction& instruction = program.instructions[id];
    const Block& block = program.blocks[instruction.block];
    if (!proof.reached[instruction.block]) {
      blank(instruction, id == block.first + block.size - 1);
    } else if (instruction.opcode == Opcode::Phi) {
      std::erase_if(instruction.operands, [&](const Operand& each) { return !proof.reached[each.block]; });
    } else if (is_branch(instruction.opcode)) {
      redirect(instruction, proof.reached);
    }
  }
  std::erase_if(plan.reaches,
                [&](const auto& reach) { return !is_memory(program.instructions[reach.first].opcode); });
}

}  // namespace pqdse::tracer
