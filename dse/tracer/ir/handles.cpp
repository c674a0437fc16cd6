// A handle is a local that holds a pointer, as a hash's context does. A callee that only reads the handle is
// given that pointer instead, so it need not be inlined for the pointer to be followed.
#include <llvm/ADT/SetVector.h>

#include "tracer/ir/stages.hpp"
#include "tracer/specialise/frequencies.hpp"

namespace pqdse::tracer {
namespace {

// The locals that are passed for it; empty if anything else is.
llvm::SmallSetVector<llvm::Value*, 8> locals_passed_for(llvm::Argument& parameter,
                                                        const llvm::Function& top) {
  llvm::SmallSetVector<llvm::Value*, 8> found, locals;
  found.insert(&parameter);
  for (size_t next = 0; next < found.size(); next++) {
    auto* passed_on = llvm::dyn_cast<llvm::Argument>(found[next]);
    if (llvm::isa<llvm::AllocaInst>(found[next])) {
      locals.insert(found[next]);
    } else if (passed_on && passed_on->getParent() != &top) {
      for (const llvm::CallInst* site : sites_of(*passed_on->getParent()))
        found.insert(site->getArgOperand(passed_on->getArgNo()));
    } else {
      return {};
    }
  }
  return locals;
}

// Whether no function ever has two ways to reach it.
bool has_one_name(llvm::SmallSetVector<llvm::Value*, 8> names) {
  for (size_t next = 0; next < names.size(); next++) {
    for (const llvm::Use& use : names[next]->uses()) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::LoadInst>(user) || user->isLifetimeStartOrEnd() ||
          (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)) {
        continue;
      }
      const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration() || llvm::count(call->args(), use.get()) > 1) return false;
      names.insert(callee->getArg(use.getOperandNo()));
    }
  }
  return true;
}

void open_handle(llvm::Argument& parameter, const llvm::Function& top) {
  const auto reads_a_pointer = [](const llvm::User* user) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    return load && load->isSimple() && load->getType()->isPointerTy();
  };
  if (parameter.use_empty() || !llvm::all_of(parameter.users(), reads_a_pointer)) return;
  if (const auto locals = locals_passed_for(parameter, top); locals.empty() || !has_one_name(locals)) return;
  const std::vector<llvm::User*> loads(parameter.user_begin(), parameter.user_end());
  const std::string name = loads[0]->getName().str();
  for (llvm::User* load : loads) {
    load->replaceAllUsesWith(&parameter);
    llvm::cast<llvm::Instruction>(load)->eraseFromParent();
  }
  llvm::Function& callee = *parameter.getParent();
  const unsigned position = parameter.getArgNo();
  llvm::LLVMContext& context = callee.getContext();
  callee.setAttributes(callee.getAttributes().removeParamAttributes(context, position));
  for (llvm::CallInst* site : sites_of(callee)) {
    site->setAttributes(site->getAttributes().removeParamAttributes(context, position));
    site->setArgOperand(position, llvm::IRBuilder<>(site).CreateLoad(parameter.getType(),
                                                                     site->getArgOperand(position), name));
  }
}

}  // namespace

void open_handles(llvm::Function& top) {
  const std::vector<llvm::Function*> functions = callers_first(top);
  for (llvm::Function* callee : llvm::reverse(functions)) {
    for (llvm::Argument& parameter : callee->args()) open_handle(parameter, top);
  }
}

}  // namespace pqdse::tracer
