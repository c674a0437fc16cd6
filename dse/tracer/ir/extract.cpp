// Copies the kernel out of the program.
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

// A struct passed by value is a copy, which costs what any other copy does.
void copy_structs_passed_by_value(llvm::Function& function) {
  llvm::IRBuilder<> builder(&function.front(), function.front().begin());
  for (llvm::Argument& argument : function.args()) {
    llvm::Type* type = argument.getParamByValType();
    if (!type) continue;
    llvm::AllocaInst* copy = builder.CreateAlloca(type, nullptr, argument.getName() + ".copy");
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, {}, &argument, {}, function.getDataLayout().getTypeAllocSize(type));
    argument.removeAttr(llvm::Attribute::ByVal);
  }
}

// Hardware throws nothing: what would throw is left out, like any other library call.
void drop_exception_handling(llvm::Function& function) {
  if (!function.hasPersonalityFn()) return;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(instruction)) llvm::changeToCall(invoke);
  }
  llvm::removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

class Extractor {
 public:
  explicit Extractor(bool flatten) : flatten_(flatten) {}

  Kernel run(llvm::Function& top) {
    kernel_.function = copy(top);
    for (const auto& [original, function] : copies_) {
      kernel_.originals.insert(original);
      // A heap block or a stack frame can be given a home only once all its uses are in one function.
      if (kernel_.is_dynamic && function != kernel_.function) inline_everywhere(*function);
    }
    return std::move(kernel_);
  }

 private:
  static void inline_everywhere(llvm::Function& function) {
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }

  llvm::Function* copy(llvm::Function& original) {
    if (const auto known = copies_.find(&original); known != copies_.end()) return known->second;
    llvm::ValueToValueMapTy mapping;
    llvm::Function* function = copies_[&original] = llvm::CloneFunction(&original, mapping);
    function->setName(original.getName() + ".kernel");
    function->setComdat(nullptr);
    function->removeFnAttr(llvm::Attribute::OptimizeNone);
    function->removeFnAttr(llvm::Attribute::NoInline);
    drop_exception_handling(*function);
    if (active_.empty()) {
      // With callers unknown, nothing is inferred about the arguments.
      function->setLinkage(llvm::GlobalValue::ExternalLinkage);
      function->removeFnAttr(llvm::Attribute::AlwaysInline);
    } else {
      copy_structs_passed_by_value(*function);
      if (flatten_ || must_inline(original)) inline_everywhere(*function);
      if (!must_inline(original)) function->addFnAttr(kShareableAttribute);
    }
    active_.push_back(&original);
    refuse_uninitialised_reads(*function);
    expand_indirect_calls(*function);
    for (llvm::CallInst* call : calls_in(*function)) resolve(*call);
    active_.pop_back();
    return function;
  }

  bool must_inline(const llvm::Function& function) const {
    const auto is_compound = [](const llvm::Type* type) {
      return type->isAggregateType() || type->isVectorTy();
    };
    // C++ wraps every element access in a call, and leaves it to the compiler to inline them.
    return function.getName().starts_with(kLibraryPrefix) ||
           (!flatten_ && function.hasLinkOnceODRLinkage()) ||
           function.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
           llvm::any_of(function.getFunctionType()->subtypes(), is_compound);
  }

  void resolve(llvm::CallInst& call) {
    if (call.isInlineAsm()) return resolve_assembly(call);
    llvm::Function* callee = call.getCalledFunction();
    if (callee->hasFnAttribute(kRefusalAttribute)) return;
    if (const std::string where = source_place(call).text(); drop_printing(call)) {
      kernel_.directives.ignored.emplace("printing is left out of the hardware", where);
      return;
    }
    if (callee->isDeclaration()) {
      kernel_.is_dynamic |= is_heap_function(*callee);
      llvm::Function* ours = call.getModule()->getFunction((kLibraryPrefix + callee->getName()).str());
      if (!ours || ours->getFunctionType() != call.getFunctionType()) return resolve_external(call);
      callee = ours;
    }
    if (callee->isVarArg()) {
      const std::string name = source_name(*callee);
      return leave_out(call, name,
                       "'" + name + "' takes a variable number of arguments. Give it a fixed list.");
    }
    kernel_.is_dynamic |= llvm::is_contained(active_, callee);
    llvm::Function* target = copy(*callee);
    call.setCalledFunction(target);
    call.removeFnAttr(llvm::Attribute::NoInline);
    for (unsigned i = 0; i < call.arg_size(); i++) call.removeParamAttr(i, llvm::Attribute::ByVal);
  }

  bool flatten_;
  Kernel kernel_;
  std::vector<llvm::Function*> active_;
  std::map<llvm::Function*, llvm::Function*> copies_;
};

}  // namespace

Kernel extract_kernel(llvm::Function& top, bool flatten) {
  llvm::Module& module = *top.getParent();
  classify_globals(module);
  Kernel kernel = Extractor(flatten).run(top);
  mark_private_globals(top, kernel);
  // The rest of the program only has to run, and optimising it would take longer than running it.
  const std::vector<llvm::Function*> copies = kernel_functions(*kernel.function);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || llvm::is_contained(copies, &function)) continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }
  return kernel;
}

std::vector<llvm::Function*> kernel_functions(llvm::Function& top) {
  std::vector<llvm::Function*> functions = {&top};
  for (size_t next = 0; next < functions.size(); next++) {
    for (const llvm::CallInst* call : calls_in(*functions[next])) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration() && !llvm::is_contained(functions, callee))
        functions.push_back(callee);
    }
  }
  return functions;
}

}  // namespace pqdse::tracer
