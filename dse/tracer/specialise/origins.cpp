#include "tracer/specialise/origins.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

llvm::KnownBits low_bits_of_step(const llvm::GetElementPtrInst& step) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> indices;
  llvm::APInt offset(64, 0);
  step.collectOffset(step.getDataLayout(), 64, indices, offset);
  llvm::KnownBits sum = low_bits_of(offset.getZExtValue());
  for (const auto& [index, scale] : indices) {
    const llvm::KnownBits known =
        llvm::computeKnownBits(index, step.getDataLayout()).sextOrTrunc(kOffsetBits);
    sum = llvm::KnownBits::add(sum, llvm::KnownBits::mul(known, low_bits_of(scale.getZExtValue())));
  }
  return sum;
}

}  // namespace

Origins::Origins(llvm::Function& top) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Function* function : kernel_functions(top)) llvm::append_range(all, instructions_of(*function));
  for (const llvm::Argument& argument : top.args()) origins_[&argument].foreign = true;
  for (bool changed = true; std::exchange(changed, false);) {
    for (llvm::Instruction* instruction : all) changed |= follow(*instruction);
  }
  for (const llvm::Instruction* user : all) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::ICmpInst,
                  llvm::LifetimeIntrinsic, llvm::MemIntrinsic>(user) ||
        (call && !call->getCalledFunction()->isDeclaration())) {
      continue;
    }
    for (const llvm::Use& use : user->operands()) {
      if (!use->getType()->isPointerTy() || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1))
        continue;
      for (const llvm::AllocaInst* local : of(use).locals) escaped_.insert(local);
    }
  }
}

Origin Origins::of(const llvm::Value* pointer) const {
  if (llvm::isa<llvm::Constant>(pointer)) return {.foreign = !llvm::isa<llvm::UndefValue>(pointer)};
  return origins_.lookup(pointer);
}

bool Origins::may_alias(const llvm::Value* a, const llvm::Value* b) const {
  const Origin first = of(a), second = of(b);
  const auto is_open = [&](const Origin& origin) {
    return origin.foreign || !llvm::all_of(origin.locals, [&](auto* local) { return is_contained(local); });
  };
  return (first.foreign && is_open(second)) || (second.foreign && is_open(first)) ||
         llvm::any_of(first.locals, [&](llvm::AllocaInst* local) { return second.locals.contains(local); });
}

bool Origins::merge(const llvm::Value* into, const Origin& more) {
  Origin& origin = origins_[into];
  bool changed = origin.locals.set_union(more.locals);
  changed |= more.foreign && !std::exchange(origin.foreign, true);
  if (!more.low_bits) return changed;
  const llvm::KnownBits common =
      origin.low_bits ? origin.low_bits->intersectWith(*more.low_bits) : *more.low_bits;
  return std::exchange(origin.low_bits, common) != common || changed;
}

bool Origins::follow(llvm::Instruction& instruction) {
  bool changed = false;
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    for (const llvm::Argument& parameter : call->getCalledFunction()->args()) {
      if (parameter.getType()->isPointerTy())
        changed |= merge(&parameter, of(call->getArgOperand(parameter.getArgNo())));
    }
  }
  if (!instruction.getType()->isPointerTy()) return changed;
  Origin found;
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    found.locals.insert(local);
    found.low_bits = low_bits_of(0);
  } else if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    found = of(step->getPointerOperand());
    if (found.low_bits) found.low_bits = llvm::KnownBits::add(*found.low_bits, low_bits_of_step(*step));
  } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction)) {
    for (const llvm::Value* option : instruction.operands()) {
      if (option->getType()->isPointerTy()) changed |= merge(&instruction, of(option));
    }
  } else {
    found.foreign = true;
  }
  return merge(&instruction, found) || changed;
}

}  // namespace pqdse::tracer
