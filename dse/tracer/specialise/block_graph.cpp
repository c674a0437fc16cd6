#include "tracer/specialise/block_graph.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace pqdse::tracer {
namespace {

bool reads_table(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  const auto* table =
      load && load->isSimple()
          ? llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(load->getPointerOperand()))
          : nullptr;
  return table && table->isConstant() && load->getType()->isIntegerTy();
}

bool can_repeat(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::GetElementPtrInst>(instruction) || reads_table(instruction)) return true;
  return instruction.getType()->isIntegerTy() && llvm::isSafeToSpeculativelyExecute(&instruction) &&
         !instruction.mayReadOrWriteMemory() &&
         llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst,
                   llvm::IntrinsicInst>(instruction);
}

// A round constant may differ from one iteration to the next. Any other constant shapes its operator.
bool may_vary(const llvm::Instruction& instruction, const llvm::Value& constant) {
  using llvm::Instruction;
  return llvm::isa<llvm::ConstantInt>(constant) &&
         llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Xor}, instruction.getOpcode());
}

// Roughly: it only decides whether a loop is worth its registers.
double gates_per_bit(const llvm::Instruction& instruction, unsigned bits) {
  constexpr double kAdder = 8, kXor = 2, kMultiplexer = 2.3, kAddersInConstant = 3;
  const bool is_fixed = llvm::any_of(instruction.operands(), llvm::IsaPred<llvm::ConstantInt>);
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::Sub:
      return kAdder;
    case llvm::Instruction::Mul:
    case llvm::Instruction::UDiv:
    case llvm::Instruction::SDiv:
    case llvm::Instruction::URem:
    case llvm::Instruction::SRem:
      return kAdder * (is_fixed ? kAddersInConstant : bits / 4.0);
    case llvm::Instruction::Xor:
      return is_fixed ? 0 : kXor;
    case llvm::Instruction::And:
    case llvm::Instruction::Or:
      return is_fixed ? 0 : 1;
    case llvm::Instruction::Select:
      return kMultiplexer;
    case llvm::Instruction::Shl:
    case llvm::Instruction::LShr:
    case llvm::Instruction::AShr:
    case llvm::Instruction::Call:
      return is_fixed ? 0 : kMultiplexer * llvm::Log2_32(bits);
    default:
      return 0;
  }
}

// All that two instructions must have in common to be one.
std::vector<uintptr_t> traits_of(const llvm::Instruction& instruction) {
  const auto number = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  std::vector<uintptr_t> traits{instruction.getOpcode(), number(instruction.getType())};
  if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction))
    traits.push_back(compare->getPredicate());
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    traits.push_back(load->getAlign().value());
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    traits.push_back(number(address->getSourceElementType()));
  for (const llvm::Value* operand : instruction.operands()) {
    const bool shapes = llvm::isa<llvm::Constant>(operand) && !may_vary(instruction, *operand);
    traits.push_back(shapes ? number(operand) : number(operand->getType()));
  }
  return traits;
}

}  // namespace

BlockGraph::BlockGraph(llvm::BasicBlock& block) {
  llvm::DenseMap<const llvm::Value*, uint32_t> numbers;
  std::map<std::vector<uintptr_t>, uint32_t> labels;
  const auto number_of = [&](llvm::Value* value) {
    const auto [entry, is_new] = numbers.try_emplace(value, values.size());
    if (is_new) {
      values.push_back(value);
      graph.push_back(
          {.bits = value->getType()->getScalarSizeInBits(), .is_constant = llvm::isa<llvm::Constant>(value)});
    }
    return entry->second;
  };
  uint32_t last_effect = repeats::kAbsent;
  for (llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
    std::vector<uint32_t> operands;
    for (llvm::Value* operand : instruction.operands()) operands.push_back(number_of(operand));
    const uint32_t number = number_of(&instruction);
    repeats::Node& node = graph[number];
    node.operands = std::move(operands);
    node.escapes = llvm::any_of(instruction.users(), [&](const llvm::User* user) {
      return llvm::isa<llvm::PHINode>(user) || llvm::cast<llvm::Instruction>(user)->getParent() != &block;
    });
    if (can_repeat(instruction)) {
      node.label = labels.try_emplace(traits_of(instruction), labels.size() + 1).first->second;
      node.gates = node.bits * gates_per_bit(instruction, node.bits);
      node.commutes = llvm::isa<llvm::BinaryOperator>(instruction) && instruction.isCommutative();
      node.is_harmless = !llvm::isa<llvm::LoadInst>(instruction);
    } else {
      node.follows = std::exchange(last_effect, number);
    }
  }
}

}  // namespace pqdse::tracer
