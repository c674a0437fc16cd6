// A callee that only moves data is slow when it must serve any length. So the calls that are made often with
// the same constant lengths get a copy of it to themselves.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tracer/ir/source.hpp"
#include "tracer/specialise/frequencies.hpp"
#include "tracer/specialise/loops.hpp"

namespace pqdse::tracer {
namespace {

constexpr double kLeastCalls = 100;  // in one call of the top function
constexpr unsigned kLargestCopy = 400;
constexpr uint64_t kMostOperations = 128;

// The calls that can use one copy.
struct Kind {
  std::vector<llvm::Constant*> lengths;  // by parameter; null for one that varies
  bool inlined = false;                  // so that an array of the caller's can vanish

  auto operator<=>(const Kind&) const = default;
};

bool is_small_local(const llvm::Value* argument) {
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(argument->stripInBoundsConstantOffsets());
  const std::optional<llvm::TypeSize> bytes =
      local ? local->getAllocationSize(local->getDataLayout()) : std::nullopt;
  return bytes && *bytes <= kLargestState;
}

// A permutation's rounds are worth sharing, however short their source.
bool only_moves_data(llvm::Function& function) {
  LoopAnalyses code(function);
  uint64_t operations = 0;
  for (const llvm::Instruction& each : llvm::instructions(function)) {
    if (!each.isBinaryOp() || llvm::any_of(each.operands(), llvm::IsaPred<llvm::Constant>)) continue;
    if (each.getOpcode() == llvm::Instruction::Mul || !each.getType()->isIntegerTy()) return false;
    uint64_t times = 1;
    for (const llvm::Loop* loop = code.loops.getLoopFor(each.getParent()); loop; loop = loop->getParentLoop())
      times = std::min(times * std::max(code.evolution.getSmallConstantTripCount(loop), 1U), kMostOperations);
    operations += times;
  }
  return operations < kMostOperations;
}

bool is_light(llvm::Function& function) {
  const auto calls_back = [&](llvm::CallInst* call) {
    return llvm::is_contained(callers_first(*call->getCalledFunction()), &function);
  };
  return function.getInstructionCount() <= kLargestCopy && only_moves_data(function) &&
         llvm::none_of(calls_in(function), calls_back);
}

// Whether it can decide how long a loop, a copy or an array is, here or in a callee.
bool sets_a_length(const llvm::Argument& parameter) {
  std::map<const llvm::Function*, LoopAnalyses> analyses;
  std::set<const llvm::Value*> seen = {&parameter};
  for (std::vector<const llvm::Value*> pending = {&parameter}; !pending.empty();) {
    const llvm::Value* value = pending.back();
    pending.pop_back();
    for (const llvm::Use& use : value->uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      const llvm::Value* next = user;
      if (llvm::isa<llvm::AllocaInst, llvm::MemIntrinsic>(user)) return true;
      if (llvm::isa<llvm::BranchInst>(user)) {
        const llvm::LoopInfo& loops =
            analyses.try_emplace(user->getFunction(), *user->getFunction()).first->second.loops;
        const llvm::Loop* loop = loops.getLoopFor(user->getParent());
        if (loop && loop->isLoopExiting(user->getParent())) return true;
      } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
        if (!call->getCalledFunction()->isDeclaration())
          next = call->getCalledFunction()->getArg(use.getOperandNo());
      }
      if (next->getType()->isIntegerTy() && seen.insert(next).second) pending.push_back(next);
    }
  }
  return false;
}

class Cloner {
 public:
  void run(llvm::Function& top) {
    for (llvm::Function* function : callers_first(top)) {
      if (function == &top)
        count_calls(top, 1);
      else
        split(*function);
    }
  }

 private:
  struct Sites {
    std::vector<llvm::CallInst*> calls;
    double times = 0;
  };

  void count_calls(llvm::Function& function, double times) {
    for (const auto& [block, passes] : passes_in_a_call(function)) {
      for (llvm::Instruction& instruction : *block) {
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) times_[call] = times * passes;
      }
    }
  }

  void split(llvm::Function& function) {
    const bool may_copy = is_light(function);
    std::vector<bool> matters;
    for (const llvm::Argument& parameter : function.args())
      matters.push_back(may_copy && parameter.getType()->isIntegerTy() && sets_a_length(parameter));
    llvm::MapVector<Kind, Sites, std::map<Kind, unsigned>> kinds;
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call) continue;
      Kind kind;
      for (const llvm::Use& argument : call->args())
        kind.lengths.push_back(matters[argument.getOperandNo()] ? llvm::dyn_cast<llvm::ConstantInt>(argument)
                                                                : nullptr);
      kind.inlined = may_copy && times_.lookup(call) >= kLeastCalls &&
                     (inlined_.contains(call->getFunction()) || llvm::any_of(call->args(), is_small_local));
      kinds[kind].calls.push_back(call);
      kinds[kind].times += times_.lookup(call);
    }
    Sites rest;
    for (const auto& [kind, sites] : kinds) {
      if (kind.inlined || (sites.times >= kLeastCalls && llvm::any_of(kind.lengths, std::identity()))) {
        llvm::ValueToValueMapTy mapping;
        llvm::Function* copy = llvm::CloneFunction(&function, mapping);
        if (kind.inlined) {
          copy->removeFnAttr(kShareableAttribute);
          inlined_.insert(copy);
        }
        settle(*copy, sites);
      } else {
        llvm::append_range(rest.calls, sites.calls);
        rest.times += sites.times;
      }
    }
    if (!rest.calls.empty()) return settle(function, rest);
    function.dropAllReferences();
    function.eraseFromParent();
  }

  // Gives it these calls, and the constants that they agree on.
  void settle(llvm::Function& function, const Sites& sites) {
    for (llvm::CallInst* call : sites.calls) call->setCalledFunction(&function);
    bool changed = false;
    for (llvm::Argument& parameter : function.args()) {
      const auto passed = [&](const llvm::CallInst* call) {
        return call->getArgOperand(parameter.getArgNo());
      };
      llvm::Value* first = passed(sites.calls[0]);
      if (!llvm::isa<llvm::ConstantInt>(first) || !llvm::all_equal(llvm::map_range(sites.calls, passed)))
        continue;
      parameter.replaceAllUsesWith(first);
      changed = true;
    }
    if (changed) run_passes(function, "sccp,instsimplify,simplifycfg");
    count_calls(function, sites.times);
  }

  llvm::ValueMap<const llvm::Value*, double> times_;
  std::set<const llvm::Function*> inlined_;
};

}  // namespace

void specialise_calls(llvm::Function& top) { Cloner().run(top); }

}  // namespace pqdse::tracer
