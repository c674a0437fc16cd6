// Which globals are constants, which are the caller's, and which belong to the kernel alone.
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

bool is_used_only_in(const llvm::Value& value, const std::set<llvm::Function*>& functions) {
  return llvm::all_of(value.users(), [&](const llvm::User* user) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
      return functions.contains(const_cast<llvm::Function*>(instruction->getFunction()));
    if (llvm::isa<llvm::GlobalValue>(user)) return user->getName() == "llvm.compiler.used";
    return is_used_only_in(*user, functions);
  });
}

}  // namespace

// A static table that nothing writes is a constant. But one that is all zero is an input that main did not
// bother to fill, and nothing may be inferred from it, nor from what main stores in the rest.
void classify_globals(llvm::Module& module) {
  std::vector<llvm::GlobalValue*> variables;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.hasLocalLinkage() || global.isConstant()) continue;
    llvm::GlobalStatus status;
    const bool may_be_input = global.getInitializer()->isNullValue() && !is_in_a_function(global);
    if (!may_be_input && !llvm::GlobalStatus::analyzeGlobal(&global, status) &&
        status.StoredType == llvm::GlobalStatus::NotStored) {
      global.setConstant(true);
    } else {
      variables.push_back(&global);
    }
  }
  llvm::appendToCompilerUsed(module, variables);
}

void mark_private_globals(llvm::Function& top, const Kernel& kernel) {
  std::set<llvm::Function*> inside = kernel.originals;
  for (llvm::Function* copy : kernel_functions(*kernel.function)) inside.insert(copy);
  // A helper that main calls too works for both.
  for (bool changed = true; changed;) {
    const std::set<llvm::Function*> before = inside;
    changed = std::erase_if(inside, [&](const llvm::Function* function) {
                return function != &top && !is_used_only_in(*function, before);
              }) > 0;
  }
  for (llvm::GlobalVariable& global : top.getParent()->globals()) {
    const bool hidden =
        top.getName() == "main" || (global.hasLocalLinkage() && is_used_only_in(global, inside));
    if (hidden && global.hasInitializer() && !global.isConstant()) global.addAttribute(kPrivateAttribute);
  }
}

}  // namespace pqdse::tracer
