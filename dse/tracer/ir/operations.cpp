// Changes to the program round the kernel: it says when an operation runs, and calls a joint kernel's
// entries.
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

void announce_calls(llvm::Function& function, uint64_t number) {
  llvm::Module& module = *function.getParent();
  llvm::Function* wrapper = llvm::Function::Create(function.getFunctionType(),
                                                   llvm::GlobalValue::ExternalLinkage, "operation", module);
  wrapper->setAttributes(function.getAttributes());
  function.replaceAllUsesWith(wrapper);
  if (function.getName() == "main") {
    wrapper->takeName(&function);
    function.setName("main.operation");
  }
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", wrapper));
  const auto announce = [&](bool begins) {
    builder.CreateCall(module.getOrInsertFunction("pqdse_operation", builder.getVoidTy(),
                                                  builder.getInt64Ty(), builder.getInt64Ty()),
                       {builder.getInt64(number), builder.getInt64(begins)});
  };
  std::vector<llvm::Value*> arguments;
  for (llvm::Argument& argument : wrapper->args()) arguments.push_back(&argument);
  announce(true);
  llvm::CallInst* call = builder.CreateCall(&function, arguments);
  call->setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
  announce(false);
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

}  // namespace

Surroundings find_surroundings(llvm::Module& module, llvm::ArrayRef<std::string> operations,
                               llvm::ArrayRef<std::string> entries) {
  Surroundings found;
  for (const std::string& name : operations) found.operations.push_back(find_top(module, name));
  for (const std::string& pair : entries) {
    const auto [name, door] = llvm::StringRef(pair).split('=');
    for (llvm::Function* entry : find_top(module, name.str())) {
      // The kernel's source can only declare a static function of another file.
      if (llvm::Function* declared = module.getFunction(name); declared && declared->isDeclaration())
        declared->replaceAllUsesWith(entry);
      found.entries.emplace_back(entry, find_top(module, door.str())[0]);
    }
  }
  return found;
}

void change_surroundings(const Surroundings& surroundings) {
  for (size_t number = 0; number < surroundings.operations.size(); number++) {
    for (llvm::Function* function : surroundings.operations[number]) announce_calls(*function, number);
  }
  for (const auto& [function, door] : surroundings.entries) function->replaceAllUsesWith(door);
}

}  // namespace pqdse::tracer
