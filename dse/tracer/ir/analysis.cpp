#include "tracer/ir/analysis.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CodeMetrics.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

namespace pqdse::tracer {

LoopAnalyses::LoopAnalyses(llvm::Function& function)
    : dominators(function),
      loops(dominators),
      assumptions(function),
      library_details(function.getParent()->getTargetTriple()),
      library(library_details),
      evolution(function, library, assumptions, dominators, loops) {}

Analysis::Analysis(llvm::Function& function)
    : layout_(function.getDataLayout()),
      code_(function),
      conditions_(&code_.assumptions, &layout_),
      demanded_(function, code_.assumptions, code_.dominators) {
  llvm::CodeMetrics::collectEphemeralValues(&function, &code_.assumptions, assumed_);
  // LLVM looks only a few operations back, so ranges are also carried forward. Every range is true at every
  // point, and the second pass gives phis what the first found for their back edges.
  const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
  for (int pass = 0; pass < 2; pass++) {
    for (llvm::BasicBlock* block : order) {
      for (llvm::Instruction& instruction : *block) {
        if (!instruction.getType()->isIntegerTy()) continue;
        const llvm::ConstantRange before = pass == 0 ? from_llvm(instruction) : range_of(&instruction);
        const llvm::ConstantRange range = before.intersectWith(from_operands(instruction));
        if (!range.isEmptySet()) ranges_.insert_or_assign(&instruction, range);
      }
    }
  }
}

bool Analysis::is_counter(llvm::Instruction& instruction) {
  const llvm::Loop* loop = code_.loops.getLoopFor(instruction.getParent());
  if (!loop || !loop->getLoopLatch() || !instruction.getType()->isIntegerTy()) return false;
  for (llvm::PHINode& phi : loop->getHeader()->phis()) {
    if (&phi != &instruction && phi.getIncomingValueForBlock(loop->getLoopLatch()) != &instruction) continue;
    const auto* sequence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(code_.evolution.getSCEV(&phi));
    if (sequence && sequence->getLoop() == loop && sequence->isAffine()) return true;
  }
  return false;
}

void Analysis::fill_bits(llvm::Instruction& instruction, Instruction& described) {
  if (!instruction.getType()->isIntegerTy()) return;
  const llvm::Instruction* end = instruction.getParent()->getTerminator();
  const llvm::ConstantRange range = range_of(&instruction);
  const llvm::KnownBits known =
      llvm::computeKnownBits(&instruction, layout_, &code_.assumptions, end, &code_.dominators)
          .unionWith(range.toKnownBits());
  const auto low_word = [](const llvm::APInt& mask) { return mask.zextOrTrunc(64).getZExtValue(); };
  if (!known.hasConflict()) {
    described.known_zero = low_word(known.Zero);
    described.known_one = low_word(known.One);
  }
  described.sign_bits =
      std::max(llvm::ComputeNumSignBits(&instruction, layout_, &code_.assumptions, end, &code_.dominators),
               range.getBitWidth() - range.getMinSignedBits() + 1);
  described.demanded = low_word(demanded_.getDemandedBits(&instruction));
}

Range Analysis::range(llvm::Value& value) {
  if (!value.getType()->isIntegerTy() || value.getType()->getIntegerBitWidth() > 64) return {};
  const llvm::ConstantRange known = range_of(&value);
  return {known.getBitWidth(), known.getLower().getZExtValue(),
          (known.getUpper() - known.getLower() - 1).getZExtValue()};
}

llvm::ConstantRange Analysis::range_of(llvm::Value* value) {
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value)) return {constant->getValue()};
  if (auto* argument = llvm::dyn_cast<llvm::Argument>(value)) {
    return conditions_.getConstantRange(value, argument->getParent()->front().getTerminator(), false);
  }
  const auto known = ranges_.find(value);
  return known == ranges_.end() ? llvm::ConstantRange::getFull(value->getType()->getIntegerBitWidth())
                                : known->second;
}

llvm::ConstantRange Analysis::from_llvm(llvm::Instruction& instruction) {
  // At the block's end, the assumptions that follow the instruction count too.
  llvm::Instruction* end = instruction.getParent()->getTerminator();
  const llvm::SCEV* expression = code_.evolution.getSCEV(&instruction);
  const llvm::KnownBits known =
      llvm::computeKnownBits(&instruction, layout_, &code_.assumptions, end, &code_.dominators);
  return conditions_.getConstantRange(&instruction, end, false)
      .intersectWith(llvm::ConstantRange::fromKnownBits(known, false))
      .intersectWith(code_.evolution.getUnsignedRange(expression))
      .intersectWith(code_.evolution.getSignedRange(expression));
}

llvm::ConstantRange Analysis::from_operands(llvm::Instruction& instruction) {
  const unsigned bits = instruction.getType()->getIntegerBitWidth();
  const auto operand = [&](unsigned index) { return range_of(instruction.getOperand(index)); };
  if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) {
    return operand(0).binaryOp(binary->getOpcode(), operand(1));
  }
  if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(instruction)) {
    return operand(0).castOp(llvm::cast<llvm::CastInst>(instruction).getOpcode(), bits);
  }
  if (llvm::isa<llvm::SelectInst>(instruction)) return operand(1).unionWith(operand(2));
  if (llvm::isa<llvm::PHINode>(instruction)) {
    llvm::ConstantRange range = llvm::ConstantRange::getEmpty(bits);
    for (unsigned i = 0; i < instruction.getNumOperands(); i++) range = range.unionWith(operand(i));
    return range;
  }
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return from_table(*load);
  return llvm::ConstantRange::getFull(bits);
}

llvm::ConstantRange Analysis::from_table(const llvm::LoadInst& load) {
  const unsigned bits = load.getType()->getIntegerBitWidth();
  const unsigned bytes = bits / 8;
  const auto* table =
      llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObjectAggressive(load.getPointerOperand()));
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer() || load.getAlign() < bytes) {
    return llvm::ConstantRange::getFull(bits);
  }
  const auto [entry, is_new] = tables_.try_emplace({table, load.getType()}, bits, true);
  constexpr uint64_t kLargestTable = 1 << 18;
  const uint64_t size = layout_.getTypeAllocSize(table->getValueType());
  if (!is_new || size > kLargestTable) return entry->second;
  std::vector<llvm::APInt> values;
  for (uint64_t at = 0; at + bytes <= size; at += bytes) {
    const auto* value = llvm::dyn_cast_if_present<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
        const_cast<llvm::Constant*>(table->getInitializer()), load.getType(), llvm::APInt(64, at), layout_));
    if (!value) return entry->second;
    values.push_back(value->getValue());
  }
  if (values.empty()) return entry->second;
  const auto [least, greatest] =
      std::ranges::minmax(values, [](const auto& a, const auto& b) { return a.slt(b); });
  return entry->second = llvm::ConstantRange::getNonEmpty(least, greatest + 1);
}

}  // namespace pqdse::tracer
