// What a shared callee can learn from all its call sites, and the form that the hardware needs them in.
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

using Objects = llvm::SmallVector<const llvm::Value*>;

Objects objects_behind(const llvm::Value* pointer) {
  Objects objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects;
}

// Whether the call reaches this argument's memory in no other way, or only reads it.
bool is_unaliased(const llvm::CallInst& call, unsigned position) {
  const Objects own = objects_behind(call.getArgOperand(position));
  const auto is_apart = [&](const llvm::Value* object) {
    return llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::GlobalVariable>(object) &&
           !llvm::is_contained(own, object);
  };
  for (unsigned other = 0; other < call.arg_size(); other++) {
    if (other == position || !call.getArgOperand(other)->getType()->isPointerTy()) continue;
    if (call.onlyReadsMemory(position) && call.onlyReadsMemory(other)) continue;
    if (!llvm::all_of(objects_behind(call.getArgOperand(other)), is_apart)) return false;
  }
  return llvm::all_of(own, [](const llvm::Value* object) {
    return llvm::isIdentifiedFunctionLocal(object) && !llvm::PointerMayBeCaptured(object, true);
  });
}

// Whether it learnt anything.
bool describe_pointer(llvm::Argument& parameter) {
  llvm::Function& callee = *parameter.getParent();
  const unsigned position = parameter.getArgNo();
  const llvm::AttributeList before = callee.getAttributes();
  llvm::Align alignment(llvm::Value::MaximumAlignment);
  bool unaliased = true;
  for (llvm::CallInst* site : sites_of(callee)) {
    alignment =
        std::min(alignment, llvm::getKnownAlignment(site->getArgOperand(position), callee.getDataLayout()));
    unaliased &= is_unaliased(*site, position);
  }
  if (unaliased) parameter.addAttr(llvm::Attribute::NoAlias);
  if (alignment > parameter.getParamAlign().valueOrOne())
    parameter.addAttr(llvm::Attribute::getWithAlignment(callee.getContext(), alignment));
  return callee.getAttributes() != before;
}

// LLVM's own pass would also merge the ends that are faults.
void merge_returns(llvm::Function& function) {
  std::vector<llvm::Instruction*> returns = instructions_of(function);
  std::erase_if(returns, [](const auto* each) { return !llvm::isa<llvm::ReturnInst>(each); });
  if (returns.size() < 2) return;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "return", &function));
  llvm::Type* type = function.getReturnType();
  llvm::PHINode* result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, returns.size(), "result");
  builder.CreateRet(result);
  for (llvm::Instruction* each : returns) {
    if (result) result->addIncoming(each->getOperand(0), each->getParent());
    llvm::ReplaceInstWithInst(each, llvm::BranchInst::Create(builder.GetInsertBlock()));
  }
}

}  // namespace

void learn_from_call_sites(llvm::Function& top) {
  run_passes(*top.getParent(), "ipsccp<no-func-spec>,function(simplifycfg),globaldce,cgscc(function-attrs)");
  const std::vector<llvm::Function*> functions = kernel_functions(top);
  for (bool learnt = true; std::exchange(learnt, false);) {
    for (llvm::Function* callee : llvm::drop_begin(functions)) {
      // Constants may have ruled out its other sites.
      if (callee->hasOneUse()) callee->addFnAttr(llvm::Attribute::AlwaysInline);
      for (llvm::Argument& parameter : callee->args())
        learnt |= parameter.getType()->isPointerTy() && describe_pointer(parameter);
    }
  }
}

void end_blocks_at_calls(llvm::Function& top) {
  const std::vector<llvm::Function*> functions = kernel_functions(top);
  for (llvm::Function* callee : llvm::drop_begin(functions)) {
    merge_returns(*callee);
    for (llvm::CallInst* site : sites_of(*callee)) {
      llvm::BasicBlock* after = site->getParent()->splitBasicBlock(site->getNextNode());
      if (site->use_empty()) continue;
      // The callee's next call overwrites its result.
      auto* copy = new llvm::BitCastInst(site, site->getType(), site->getName() + ".", after->begin());
      copy->setDebugLoc(site->getDebugLoc());
      site->replaceUsesWithIf(copy, [&](const llvm::Use& use) { return use.getUser() != copy; });
    }
  }
}

}  // namespace pqdse::tracer
