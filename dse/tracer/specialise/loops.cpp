#include "tracer/specialise/loops.hpp"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "tracer/ir/source.hpp"

namespace pqdse::tracer {

bool Reserved::has(const llvm::Loop* loop) const {
  static const llvm::Regex kOurs("^(line|repeat|memcpy|memmove|memset)[0-9]+(_[0-9]+)?$");
  if (!loop) return false;
  const std::string label = label_of(*loop, labels_);
  return !kOurs.match(label) ||
         llvm::any_of(directives_.lanes, [&](const Directives::Lanes& each) { return each.label == label; });
}

bool Reserved::has(const llvm::AllocaInst& local) const {
  return llvm::any_of(directives_.partitions,
                      [&](const Directives::Partition& each) { return each.variable == source_name(local); });
}

void prepare_loops(llvm::Function& function) { run_passes(function, "loop-simplify,lcssa"); }

void unroll(llvm::Loop& loop, unsigned count, LoopAnalyses& code) {
  const llvm::Function& function = *loop.getHeader()->getParent();
  const llvm::TargetTransformInfo no_target(function.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&function, nullptr);
  llvm::UnrollLoopOptions options{};
  options.Count = count;
  options.Runtime = code.evolution.getSmallConstantTripMultiple(&loop) % count != 0;
  options.AllowExpensiveTripCount = true;
  llvm::UnrollLoop(&loop, options, &code.loops, &code.evolution, &code.dominators, &code.assumptions,
                   &no_target, &remarks, true);
}

bool is_fixed_by_unrolling(const llvm::Value* value, LoopAnalyses& code, std::set<llvm::Loop*>& loops) {
  std::set<const llvm::Value*> seen = {value};
  for (std::vector<const llvm::Value*> pending = {value}; !pending.empty();) {
    const llvm::Value* next = pending.back();
    pending.pop_back();
    if (llvm::isa<llvm::Constant, llvm::AllocaInst>(next)) continue;
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(next);
    if (!instruction) return false;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(next); phi && phi->getNumIncomingValues() > 1) {
      llvm::Loop* loop = code.loops.getLoopFor(phi->getParent());
      if (!code.loops.isLoopHeader(phi->getParent()) || !code.evolution.getSmallConstantTripCount(loop))
        return false;
      loops.insert(loop);
    } else if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(next)) {
      const auto* table =
          llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(load->getPointerOperand()));
      if (!table || !table->isConstant() || !table->hasDefinitiveInitializer()) return false;
    } else if (instruction->mayReadOrWriteMemory() ||
               (llvm::isa<llvm::CallInst>(next) && !llvm::isa<llvm::IntrinsicInst>(next))) {
      return false;
    }
    for (const llvm::Value* operand : instruction->operands()) {
      if (seen.insert(operand).second) pending.push_back(operand);
    }
  }
  return true;
}

}  // namespace pqdse::tracer
