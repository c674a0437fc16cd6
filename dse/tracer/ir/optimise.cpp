// No pipeline here unrolls, vectorises or replaces a loop: those are the architect's choices.
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

// The order of LLVM 6 at -O1, which is what Aladdin's users trace. Mask idioms are hidden between the two.
constexpr const char* kLikeAladdinFirst =
    "always-inline,function(lower-expect,lower-atomic,simplifycfg,sroa,early-cse,lower-constant-intrinsics),"
    "ipsccp<no-func-spec>,deadargelim";
constexpr const char* kLikeAladdinRest =
    "function(COMBINE,simplifycfg),cgscc(function-attrs),"
    "function(sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,COMBINE,simplifycfg,"
    "reassociate,loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg,COMBINE,"
    "loop(indvars,loop-deletion),sccp,bdce,COMBINE,jump-threading,correlated-propagation,dse,loop-mssa(licm),"
    "adce,simplifycfg,COMBINE,loop(loop-rotate),loop-load-elim,COMBINE,simplifycfg<sink-common-insts>,"
    "COMBINE,"
    "loop-mssa(licm),simplifycfg)";

constexpr const char* kPrepare = "function(lower-expect,lower-atomic,simplifycfg,sroa,early-cse)";

constexpr const char* kInline = "always-inline,function(sroa,lower-constant-intrinsics,early-cse<memssa>)";

// Nothing that copies or widens code, since that is more hardware, and everything that shares it.
constexpr const char* kForHardware =
    "function(correlated-propagation,simplifycfg,COMBINE,"
    "simplifycfg,sroa,reassociate,loop-mssa(loop-rotate,licm),simplifycfg,COMBINE,loop(indvars,loop-deletion)"
    ","
    "sroa,gvn<no-pre;no-load-pre>,sccp,bdce,COMBINE,correlated-propagation,dse,loop-mssa(licm),adce,"
    "simplifycfg<hoist-common-insts;sink-common-insts>,COMBINE,simplifycfg)";

// Enough to bring a block's size and its pointer from where they are made to where they are used.
constexpr const char* kGather =
    "always-inline,function(sroa,early-cse,simplifycfg,sroa,sccp,instsimplify,simplifycfg)";

constexpr const char* kFinish = "function(scalarizer<load-store>,instsimplify,early-cse,adce,loop-simplify)";

void set_option(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::getRegisteredOptions().lookup(name)->addOccurrence(0, name, value);
}

bool jumps_into_loop(llvm::Function* function) {
  const llvm::DominatorTree dominators(*function);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, llvm::LoopInfo(dominators));
}

// `continue` in a while loop is a second back edge, and LLVM would make a loop of each.
void merge_latches(llvm::Function& top) {
  for (llvm::Function* function : kernel_functions(top)) {
    llvm::DominatorTree dominators(*function);
    llvm::LoopInfo loops(dominators);
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      llvm::SmallVector<llvm::BasicBlock*> latches;
      loop->getLoopLatches(latches);
      if (latches.size() < 2) continue;
      llvm::MDNode* mark = loop->getLoopID();
      if (llvm::SplitBlockPredecessors(loop->getHeader(), latches, ".latch", &dominators, &loops))
        loop->setLoopID(mark);
    }
  }
}

// Inlining leaves one function of each cycle calling itself. Without that call it can be inlined in turn.
void give_storage(llvm::Function& top) {
  const auto calls_itself = [](llvm::Function* function) {
    return llvm::any_of(calls_in(*function),
                        [&](const llvm::CallInst* call) { return call->getCalledFunction() == function; });
  };
  for (bool recursive = true; recursive;) {
    run_passes(*top.getParent(), kGather);
    recursive = false;
    for (llvm::Function* function : kernel_functions(top)) {
      if (!calls_itself(function)) continue;
      remove_recursion(*function);
      recursive = true;
    }
  }
  for (llvm::Function* function : kernel_functions(top)) remove_heap(*function);
}

// The C interface spares the build LLVM's heaviest header.
void run_pipeline(auto run, auto* code, std::string pipeline) {
  const std::string shorthand = "COMBINE";
  for (size_t at = 0; (at = pipeline.find(shorthand, at)) != std::string::npos;) {
    pipeline.replace(at, shorthand.size(), "instcombine<no-verify-fixpoint>");
  }
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::cantFail(llvm::unwrap(run(llvm::wrap(code), pipeline.c_str(), nullptr, options)));
  LLVMDisposePassBuilderOptions(options);
}

}  // namespace

void run_passes(llvm::Module& module, const std::string& pipeline) {
  run_pipeline(LLVMRunPasses, &module, pipeline);
}

void run_passes(llvm::Function& function, const std::string& pipeline) {
  run_pipeline(LLVMRunPassesOnFunction, &function, pipeline);
}

void optimise(const Kernel& kernel, const LabelsByLine& labels, bool flatten) {
  llvm::Function& top = *kernel.function;
  llvm::Module& module = *top.getParent();
  // A trip count in closed form can take a divider or a population count, to save one counter.
  set_option("scev-cheap-expansion-budget", "1");
  set_option("licm-max-num-int-reassociations", "0");
  // Threading a branch through a small block would unroll a loop of two iterations.
  set_option("simplifycfg-max-small-block-size", "0");
  if (flatten) {
    set_option("replexitval", "never");
    merge_latches(top);
    set_option("unroll-runtime-epilog", "true");
    set_option("disable-lftr", "true");
    set_option("indvars-widen-indvars", "false");
  }
  if (flatten) {
    run_passes(module, kPrepare);
    specialise_calls(top);
  }
  if (flatten) open_handles(top);
  const bool shares = flatten && choose_shared_callees(kernel);
  refuse_too_much_inlining(top);
  if (kernel.is_dynamic) give_storage(top);
  if (shares) {
    run_passes(module, kGather);
    learn_from_call_sites(top);
  }
  if (flatten) {
    // Rounds are most alike before they are optimised, but those that work on an array show only afterwards.
    run_passes(module, kInline);
    reroll(kernel, labels);
    run_passes(module, kForHardware);
    keep_in_registers(kernel, labels);
    reroll(kernel, labels);
  } else {
    run_passes(module, kLikeAladdinFirst);
    for (llvm::Function* function : kernel_functions(top)) hide_mask_idioms(*function);
    run_passes(module, kLikeAladdinRest);
    for (llvm::Function* function : kernel_functions(top)) reveal_mask_idioms(*function);
  }
  for (llvm::Function* function : kernel_functions(top)) undo_hoisted_arithmetic(*function);
  if (llvm::any_of(kernel_functions(top), jumps_into_loop))
    run_passes(module, "function(lower-switch,fix-irreducible)");
  run_passes(module, kFinish);
}

}  // namespace pqdse::tracer
