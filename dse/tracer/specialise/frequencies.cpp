#include "tracer/specialise/frequencies.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "tracer/ir/analysis.hpp"
#include "tracer/ir/stages.hpp"
#include "tracer/ir/types.hpp"

namespace pqdse::tracer {
namespace {

constexpr double kUnknownTrips = 8;
constexpr double kUnknownLength = 64;
// A greater bound comes from the width of a counter, and says nothing of the usual run.
constexpr unsigned kLikelyBound = 256;
constexpr double kLeastShare = 1.0 / 256;

double likely_trips(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (const unsigned exact = evolution.getSmallConstantTripCount(&loop)) return exact;
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  if (most && most <= kLikelyBound) return most;
  const auto calls_out = [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& each) {
      return llvm::isa<llvm::CallInst>(each) && !llvm::isa<llvm::IntrinsicInst>(each);
    });
  };
  return loop.isInnermost() && llvm::none_of(loop.blocks(), calls_out) ? kUnknownLength : kUnknownTrips;
}

void add_after_callees(llvm::Function& function, std::set<llvm::Function*>& seen,
                       std::vector<llvm::Function*>& order) {
  if (function.isDeclaration() || !seen.insert(&function).second) return;
  for (const llvm::CallInst* call : calls_in(function)) {
    if (llvm::Function* callee = call->getCalledFunction()) add_after_callees(*callee, seen, order);
  }
  order.push_back(&function);
}

}  // namespace

std::vector<llvm::Function*> callers_first(llvm::Function& top) {
  std::set<llvm::Function*> seen;
  std::vector<llvm::Function*> order;
  add_after_callees(top, seen, order);
  std::ranges::reverse(order);
  return order;
}

std::vector<std::pair<llvm::BasicBlock*, double>> passes_in_a_call(llvm::Function& function) {
  LoopAnalyses code(function);
  std::map<const llvm::Loop*, double> passes = {{nullptr, 1}};
  for (const llvm::Loop* loop : code.loops.getLoopsInPreorder())
    passes[loop] = passes[loop->getParentLoop()] * likely_trips(*loop, code.evolution);
  std::vector<std::pair<llvm::BasicBlock*, double>> blocks;
  for (llvm::BasicBlock& block : function) blocks.emplace_back(&block, passes[code.loops.getLoopFor(&block)]);
  return blocks;
}

Frequencies::Frequencies(llvm::Function& top) {
  std::map<const llvm::Function*, double> calls = {{&top, 1}};
  for (llvm::Function* function : callers_first(top)) {
    for (const auto& [block, passes] : passes_in_a_call(*function)) {
      const double times = blocks_[block] = calls[function] * passes;
      for (const llvm::Instruction& instruction : *block) {
        all_accesses_ += accesses(instruction);
        if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
          calls[call->getCalledFunction()] += times;
      }
    }
  }
}

double Frequencies::accesses(const llvm::Instruction& instruction) const {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return of(instruction);
  const auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
  if (!call) return 0;
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call->getLength());
  const double bytes = length ? static_cast<double>(length->getZExtValue()) : kUnknownLength;
  const unsigned element = std::max(element_bytes(*call->getRawDest(), call->getDataLayout()), 1U);
  return of(instruction) * bytes / element * (llvm::isa<llvm::MemSetInst>(call) ? 1 : 2);
}

bool Frequencies::matters(double saved) const { return saved > 0 && saved >= kLeastShare * all_accesses_; }

}  // namespace pqdse::tracer
