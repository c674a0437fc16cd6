// Hardware has addresses of its own. So it cannot follow a pointer that it finds in the caller's memory, nor
// tell whether an argument is null or which function it names. The caller works those out for it.
#include <llvm/Analysis/ValueTracking.h>

#include "tracer/ir/fields.hpp"
#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"
#include "tracer/ir/types.hpp"

namespace pqdse::tracer {
namespace {

// Whether the pointer is `other`, asked of each pointer that it is chosen from. Only those can be derived.
llvm::Value* spread_test(llvm::Function& function, llvm::Value* pointer, llvm::Value* other,
                         std::map<llvm::Value*, llvm::Value*>& answers) {
  if (answers.contains(pointer)) return answers[pointer];
  const auto ask = [&](llvm::Value* each) { return spread_test(function, each, other, answers); };
  if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) return ask(step->getPointerOperand());
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(pointer);
  llvm::IRBuilder<> builder(&function.front().front());
  if (instruction) builder.SetInsertPoint(instruction->getNextNode());
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) {
    llvm::PHINode* answer = builder.CreatePHI(builder.getInt1Ty(), phi->getNumIncomingValues());
    answers[pointer] = answer;
    for (llvm::Use& way : phi->incoming_values()) answer->addIncoming(ask(way), phi->getIncomingBlock(way));
    return answer;
  }
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
    llvm::Value* yes = ask(choice->getTrueValue());
    return answers[pointer] = builder.CreateSelect(choice->getCondition(), yes, ask(choice->getFalseValue()));
  }
  return answers[pointer] = builder.CreateICmpEQ(pointer, other);
}

class Deriver {
 public:
  explicit Deriver(Kernel& kernel)
      : kernel_(kernel),
        body_(*kernel.function),
        layout_(body_.getDataLayout()),
        builder_(body_.getContext()) {
    entry_ = llvm::Function::Create(body_.getFunctionType(), body_.getLinkage(), "entry", body_.getParent());
    entry_->setAttributes(body_.getAttributes());
    builder_.SetInsertPoint(llvm::BasicBlock::Create(body_.getContext(), "", entry_));
    for (llvm::Argument& argument : body_.args())
      known_[&argument] = {parameter_name(argument), entry_->getArg(argument.getArgNo())};
  }

  void run() {
    const auto derive_one = [&](llvm::Instruction* instruction) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
      auto* test = llvm::dyn_cast<llvm::ICmpInst>(instruction);
      return (load && derive_load(*load)) || (test && derive_test(*test));
    };
    while (llvm::any_of(instructions_of(body_), derive_one)) continue;
    anchor_fields();
    while (llvm::any_of(instructions_of(body_), derive_one)) continue;
    if (added_.empty()) return entry_->eraseFromParent();
    extend_signature();
  }

 private:
  // A value as the caller has it: in C, and in the entry function.
  struct Known {
    std::string text;
    llvm::Value* value;
  };

  llvm::Value* parameter(const Known& known, const std::string& name) {
    for (llvm::Argument* each : added_) {
      if (known_[each].text == known.text) return each;
    }
    // An argument needs a function, so until the kernel has its new signature it gets one of its own.
    auto* type = llvm::FunctionType::get(builder_.getVoidTy(), known.value->getType(), false);
    llvm::Argument* added =
        llvm::Function::Create(type, body_.getLinkage(), "", body_.getParent())->getArg(0);
    added->setName(name + ".");
    known_[added] = known;
    return added_.emplace_back(added);
  }

  bool derive_load(llvm::LoadInst& load) {
    const Field field(load.getPointerOperand(), layout_);
    const auto [base, offset] = field;
    auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base);
    if (!moves_pointer_at(load, field) ||
        (global ? global->hasAttribute(kPrivateAttribute) && global->getInitializer()->isNullValue()
                : !known_.contains(base)))
      return false;
    // A pointer that the C might not have read could be garbage, and the caller must not follow it.
    const bool is_derived = !global && llvm::cast<llvm::Argument>(base)->getParent() != &body_;
    if (is_derived && !load.getParent()->isEntryBlock()) return false;
    if (is_redirected(body_, field)) return false;
    const std::string holder = global ? source_name(*global) : known_[base].text;
    llvm::Value* native = global ? global : known_[base].value;
    llvm::Value* address = builder_.CreatePtrAdd(native, builder_.getInt64(offset));
    std::string text = "(char *)" + holder + " + " + std::to_string(offset);
    if (global) {
      kernel_.declarations.insert("extern char " + holder + "[];");
    } else {
      llvm::Value* none = builder_.CreateAlloca(load.getType());
      builder_.CreateStore(llvm::Constant::getNullValue(load.getType()), none);
      address = builder_.CreateSelect(builder_.CreateIsNull(native), none, address);
      text = holder + " ? " + text + " : (char *)&(void *){0}";
    }
    const std::string name = load.hasName() ? source_name(load) : "memory";
    const Known pointer{"(*(void **)(" + text + "))", builder_.CreateLoad(load.getType(), address)};
    follow_field(body_, field, parameter(pointer, name.substr(0, name.find('['))));
    return true;
  }

  // All anchors are found first, since one field's may show only through another's pointers.
  void anchor_fields() {
    std::vector<std::pair<Field, llvm::Value*>> anchors;
    for (llvm::Instruction& each : llvm::instructions(body_)) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(&each);
      if (!store) continue;
      const Field field(store->getPointerOperand(), layout_);
      const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(field.base);
      const bool is_callers = global ? !global->hasAttribute(kPrivateAttribute) : known_.contains(field.base);
      if (is_callers && moves_pointer_at(each, field) &&
          !llvm::is_contained(llvm::make_first_range(anchors), field))
        anchors.emplace_back(field, find_anchor(kernel_, field));
    }
    for (const auto& [field, anchor] : anchors) {
      if (anchor) anchor_field(body_, field, anchor, host_address(*anchor));
    }
  }

  llvm::Value* host_address(llvm::Value& object) {
    const std::string name = source_name(object);
    auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
    if (global) {
      kernel_.declarations.insert("extern char " + name + "[];");
      // The caller can now reach it through the pointer.
      global->setAttributes(global->getAttributes().removeAttribute(body_.getContext(), kPrivateAttribute));
    }
    const Known pointer = global ? Known{name, global} : known_[&object];
    return parameter(
        {"((uintptr_t)" + pointer.text + ")", builder_.CreatePtrToInt(pointer.value, builder_.getInt64Ty())},
        name + "_address");
  }

  bool derive_test(llvm::ICmpInst& test) {
    llvm::Value* pointer = test.getOperand(0);
    llvm::Value* other = test.getOperand(1);
    if (llvm::isa<llvm::Constant>(pointer)) std::swap(pointer, other);
    if (!test.isEquality() || !llvm::isa<llvm::Function, llvm::ConstantPointerNull>(other)) return false;
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    const bool is_chosen =
        llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::GetElementPtrInst>(pointer) &&
        llvm::any_of(objects, [&](const llvm::Value* each) { return known_.contains(each); });
    if (!is_chosen && !known_.contains(pointer)) return false;
    std::map<llvm::Value*, llvm::Value*> answers;
    llvm::Value* equal =
        is_chosen ? spread_test(body_, pointer, other, answers) : callers_test(pointer, other);
    test.replaceAllUsesWith(
        test.getPredicate() == llvm::CmpInst::ICMP_EQ ? equal : llvm::IRBuilder<>(&test).CreateNot(equal));
    test.eraseFromParent();
    return true;
  }

  llvm::Value* callers_test(llvm::Value* pointer, llvm::Value* other) {
    const auto* callee = llvm::dyn_cast<llvm::Function>(other);
    const Known known = known_[pointer];
    const std::string target = callee ? callee->getName().split('.').first.str() : "null";
    if (callee) kernel_.declarations.insert("extern void " + target + "(void);");
    const std::string text =
        callee ? "((void (*)(void))" + known.text + " == " + target + ")" : "(!" + known.text + ")";
    return parameter({text, builder_.CreateICmpEQ(known.value, other)},
                     source_name(*pointer) + "_is_" + target);
  }

  void extend_signature() {
    std::erase_if(added_, [](const auto& each) { return each->use_empty(); });
    std::vector<llvm::Argument*> all;
    for (llvm::Argument& argument : body_.args()) all.push_back(&argument);
    llvm::append_range(all, added_);
    std::vector<llvm::Type*> types;
    std::vector<llvm::Value*> values;
    for (const llvm::Argument* argument : all) {
      types.push_back(argument->getType());
      values.push_back(known_[argument].value);
    }
    llvm::Function* extended =
        llvm::Function::Create(llvm::FunctionType::get(body_.getReturnType(), types, false),
                               body_.getLinkage(), "", body_.getParent());
    extended->setAttributes(body_.getAttributes());
    extended->setSubprogram(body_.getSubprogram());
    extended->takeName(&body_);
    extended->splice(extended->begin(), &body_);
    for (unsigned i = 0; i < all.size(); i++) {
      all[i]->replaceAllUsesWith(extended->getArg(i));
      extended->getArg(i)->setName(all[i]->getName());
      if (i >= body_.arg_size())
        extended->addParamAttr(
            i, llvm::Attribute::get(body_.getContext(), kExpressionAttribute, known_[all[i]].text));
    }
    llvm::CallInst* call = builder_.CreateCall(extended, values);
    call->setAttributes(extended->getAttributes());
    if (call->getType()->isVoidTy())
      builder_.CreateRetVoid();
    else
      builder_.CreateRet(call);
    body_.eraseFromParent();
    kernel_.function = extended;
    kernel_.entry = entry_;
  }

  Kernel& kernel_;
  llvm::Function& body_;
  const llvm::DataLayout& layout_;
  llvm::IRBuilder<> builder_;  // in the entry function
  llvm::Function* entry_;
  std::map<const llvm::Value*, Known> known_;
  std::vector<llvm::Argument*> added_;
};

}  // namespace

void derive_parameters(Kernel& kernel) { Deriver(kernel).run(); }

}  // namespace pqdse::tracer
