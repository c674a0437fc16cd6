// Arguments that the program never varies become constants of the top function, which checks them.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"
#include "tracer/ir/types.hpp"

namespace pqdse::tracer {
namespace {

// The code is not optimised yet, so a parameter is read from a variable that is stored once.
const llvm::Value* stored_once(const llvm::Value* value) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  const auto* variable = load ? llvm::dyn_cast<llvm::AllocaInst>(load->getPointerOperand()) : nullptr;
  if (!variable || load->isVolatile()) return nullptr;
  const llvm::Value* stored = nullptr;
  for (const llvm::User* user : variable->users()) {
    if (llvm::isa<llvm::LoadInst>(user) || llvm::cast<llvm::Instruction>(user)->isLifetimeStartOrEnd())
      continue;
    if (!llvm::isa<llvm::StoreInst>(user) || stored) return nullptr;
    stored = user->getOperand(0);
  }
  return stored && stored->getType() == load->getType() ? stored : nullptr;
}

// Values in main's file are a test's inputs, and say nothing of other callers.
class ConstantFinder {
 public:
  explicit ConstantFinder(const llvm::Module& module) : harness_(unit_of(*module.getFunction("main"))) {}

  llvm::ConstantInt* find(const std::vector<llvm::Function*>& definitions, unsigned position) {
    const auto follow = [&](const llvm::Function* each) { return follow_parameter(*each->getArg(position)); };
    return llvm::all_of(definitions, follow) ? const_cast<llvm::ConstantInt*>(constant_) : nullptr;
  }

 private:
  static const llvm::DICompileUnit* unit_of(const llvm::Function& function) {
    return function.getSubprogram() ? function.getSubprogram()->getUnit() : nullptr;
  }

  bool follow_parameter(const llvm::Argument& parameter) {
    const llvm::Function& function = *parameter.getParent();
    if (!seen_.insert(&parameter).second) return true;
    function.removeDeadConstantUsers();
    if (function.hasAddressTaken(nullptr, false, true, true)) return false;
    bool called = false;
    for (const llvm::User* user : function.users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (!call) continue;
      called = true;
      if (unit_of(*call->getFunction()) == harness_ ||
          !follow_value(call->getArgOperand(parameter.getArgNo())))
        return false;
    }
    return called;
  }

  bool follow_value(const llvm::Value* value) {
    if (const llvm::Value* stored = stored_once(value))
      return seen_.insert(value).second ? follow_value(stored) : true;
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(value)) return follow_parameter(*parameter);
    if (!constant_) constant_ = llvm::dyn_cast<llvm::ConstantInt>(value);
    return constant_ == value;
  }

  const llvm::DICompileUnit* harness_;
  const llvm::ConstantInt* constant_ = nullptr;
  std::set<const llvm::Value*> seen_;
};

}  // namespace

void fix_arguments(const Kernel& kernel, const std::vector<llvm::Function*>& originals) {
  llvm::Function& top = *kernel.function;
  // A call from inside would meet the check too.
  if (llvm::any_of(top.users(), llvm::IsaPred<llvm::CallBase>)) return;
  const auto first_work = llvm::find_if(top.front(), [](const llvm::Instruction& each) {
    return each.getDebugLoc() && each.getDebugLoc().getLine() && !each.isLifetimeStartOrEnd();
  });
  if (first_work == top.front().end()) return;
  for (llvm::Argument& argument : top.args()) {
    llvm::ConstantInt* constant = argument.getType()->isIntegerTy() && !argument.use_empty()
                                      ? ConstantFinder(*top.getParent()).find(originals, argument.getArgNo())
                                      : nullptr;
    if (!constant) continue;
    argument.replaceAllUsesWith(constant);
    const std::string name = parameter_name(argument);
    const std::string claim =
        name + " is " +
        std::to_string(constant->getBitWidth() < 32 ? constant->getZExtValue() : constant->getSExtValue()) +
        ", as in every call that the sources make";
    llvm::Value* differs = llvm::IRBuilder<>(&*first_work).CreateICmpNE(&argument, constant);
    fault_before(*llvm::SplitBlockAndInsertIfThen(differs, &*first_work, true),
                 {name, claim, "it is not true that " + claim + ". Call the function from main too."});
  }
}

}  // namespace pqdse::tracer
