// A function that calls itself becomes a loop. What a call must keep goes on a stack of local arrays.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

constexpr unsigned kMaxDepth = 64;

// Whether some path from the block reads the variable before it writes it.
bool is_live_at(const llvm::AllocaInst& variable, const llvm::BasicBlock* start) {
  std::map<const llvm::BasicBlock*, const llvm::Instruction*> first;
  for (const llvm::User* user : variable.users()) {
    const auto* access = llvm::cast<llvm::Instruction>(user);
    const llvm::Instruction*& earliest = first[access->getParent()];
    if (!earliest || access->comesBefore(earliest)) earliest = access;
  }
  std::set<const llvm::BasicBlock*> seen = {start};
  for (std::vector<const llvm::BasicBlock*> pending = {start}; !pending.empty();) {
    const llvm::BasicBlock* block = pending.back();
    pending.pop_back();
    if (const auto access = first.find(block); access != first.end()) {
      if (llvm::isa<llvm::LoadInst>(access->second)) return true;
      continue;
    }
    for (const llvm::BasicBlock* next : llvm::successors(block)) {
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return false;
}

// Whether the function can call itself between the start of the local's lifetime and its end.
bool outlasts_a_call(const llvm::AllocaInst& local) {
  const auto marks = [&](const llvm::Value* value, llvm::Intrinsic::ID id) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
    return call && call->getIntrinsicID() == id && llvm::is_contained(call->args(), &local);
  };
  std::vector<const llvm::Instruction*> pending;
  for (const llvm::User* user : local.users()) {
    if (marks(user, llvm::Intrinsic::lifetime_start)) pending.push_back(llvm::cast<llvm::Instruction>(user));
  }
  if (pending.empty()) return true;
  for (std::set<const llvm::BasicBlock*> seen; !pending.empty();) {
    const llvm::Instruction* at = pending.back();
    pending.pop_back();
    for (; !at->isTerminator() && !marks(at, llvm::Intrinsic::lifetime_end); at = at->getNextNode()) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(at);
      if (call && call->getCalledFunction() == local.getFunction()) return true;
    }
    if (!at->isTerminator()) continue;
    for (const llvm::BasicBlock* next : llvm::successors(at)) {
      if (seen.insert(next).second) pending.push_back(&next->front());
    }
  }
  return false;
}

class Unwinder {
 public:
  explicit Unwinder(llvm::Function& function) : function_(function), builder_(function.getContext()) {}

  void run() {
    start_ = &function_.front();
    entry_ = llvm::BasicBlock::Create(function_.getContext(), "", &function_, start_);
    builder_.SetInsertPoint(entry_);
    builder_.SetInsertPoint(builder_.CreateBr(start_));
    depth_ = variable(builder_.getInt32Ty(), "depth");
    builder_.CreateStore(builder_.getInt32(0), depth_);
    stack_arrays();
    for (llvm::CallInst* call : calls_in(function_)) {
      if (call->getCalledFunction() != &function_) continue;
      sites_.push_back({call, call->getParent()->splitBasicBlock(call->getNextNode()), {}});
    }
    move_to_variables();
    for (Site& site : sites_) {
      for (llvm::AllocaInst* each : variables_) {
        const bool is_result = !site.call->use_empty() && site.call->user_back()->getOperand(1) == each;
        if (!is_result && is_live_at(*each, site.after)) site.kept.push_back(each);
      }
    }
    llvm::SwitchInst* resume = join_returns();
    for (size_t number = 0; number < sites_.size(); number++) replace_call(number, *resume);
  }

 private:
  struct Site {
    llvm::CallInst* call;
    llvm::BasicBlock* after;
    std::vector<llvm::AllocaInst*> kept;
  };

  llvm::AllocaInst* variable(llvm::Type* type, const std::string& name) {
    return llvm::IRBuilder<>(&entry_->front()).CreateAlloca(type, nullptr, name + ".");
  }

  llvm::AllocaInst* frames_of(llvm::Type* type, const std::string& name) {
    llvm::AllocaInst* frames = variable(llvm::ArrayType::get(type, kMaxDepth), name);
    frames->setMetadata(kFramesMark, llvm::MDNode::get(function_.getContext(), {}));
    return frames;
  }

  llvm::Value* depth() { return builder_.CreateLoad(builder_.getInt32Ty(), depth_); }
  llvm::Value* frame(llvm::AllocaInst* frames) {
    return builder_.CreateInBoundsGEP(frames->getAllocatedType(), frames, {builder_.getInt32(0), depth()});
  }

  void stack_arrays() {
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
      if (local && !local->isArrayAllocation() && !outlasts_a_call(*local))
        local->moveBefore(entry_->begin());
    }
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      if (llvm::isa<llvm::LifetimeIntrinsic>(instruction)) instruction->eraseFromParent();
    }
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
      if (!local || local->getParent() == entry_) continue;
      if (local->isArrayAllocation())
        refuse_at(*local,
                  "a recursive function cannot have an array of variable length. Give it a fixed one.");
      builder_.SetInsertPoint(local);
      llvm::AllocaInst* frames = frames_of(local->getAllocatedType(), source_name(*local));
      frames->setAlignment(local->getAlign());
      local->replaceAllUsesWith(frame(frames));
      local->eraseFromParent();
    }
  }

  // Afterwards no value is used outside its block, so blocks can be joined in any way.
  void move_to_variables() {
    const auto position = entry_->begin();
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      if (instruction->getParent() == entry_) continue;
      const auto is_elsewhere = [&](const llvm::User* user) {
        return llvm::isa<llvm::PHINode>(user) ||
               llvm::cast<llvm::Instruction>(user)->getParent() != instruction->getParent();
      };
      if (llvm::any_of(instruction->users(), is_elsewhere))
        variables_.push_back(llvm::DemoteRegToStack(*instruction, false, position));
    }
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (llvm::AllocaInst* slot = phi ? llvm::DemotePHIToStack(phi, position) : nullptr)
        variables_.push_back(slot);
    }
    for (llvm::Argument& argument : function_.args()) {
      llvm::AllocaInst* slot = variable(argument.getType(), source_name(argument));
      for (llvm::Use& use : llvm::make_early_inc_range(argument.uses())) {
        builder_.SetInsertPoint(llvm::cast<llvm::Instruction>(use.getUser()));
        use = builder_.CreateLoad(argument.getType(), slot);
      }
      llvm::IRBuilder<>(entry_->getTerminator()).CreateStore(&argument, slot);
      parameters_.push_back(slot);
      variables_.push_back(slot);
    }
  }

  llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(function_.getContext(), "", &function_); }

  // The outermost call returns. Any other goes on after the place that it was called from.
  llvm::SwitchInst* join_returns() {
    llvm::Type* type = function_.getReturnType();
    if (!type->isVoidTy()) result_ = variable(type, "result");
    callers_ = frames_of(builder_.getInt16Ty(), source_name(function_) + "_caller");
    llvm::BasicBlock* returned = new_block();
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      if (!llvm::isa<llvm::ReturnInst>(instruction)) continue;
      builder_.SetInsertPoint(instruction);
      if (result_) builder_.CreateStore(instruction->getOperand(0), result_);
      builder_.CreateBr(returned);
      instruction->eraseFromParent();
    }
    llvm::BasicBlock* done = new_block();
    llvm::BasicBlock* pop = new_block();
    builder_.SetInsertPoint(returned);
    builder_.CreateCondBr(builder_.CreateIsNull(depth()), done, pop);
    builder_.SetInsertPoint(done);
    if (result_)
      builder_.CreateRet(builder_.CreateLoad(type, result_));
    else
      builder_.CreateRetVoid();
    builder_.SetInsertPoint(pop);
    builder_.CreateStore(builder_.CreateNUWSub(depth(), builder_.getInt32(1)), depth_);
    return builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt16Ty(), frame(callers_)), done);
  }

  void replace_call(unsigned number, llvm::SwitchInst& resume) {
    const auto [call, after, kept] = sites_[number];
    const std::string name = source_name(function_);
    const std::string limit = std::to_string(kMaxDepth);
    builder_.SetInsertPoint(call);
    llvm::Value* too_deep = builder_.CreateICmpUGE(depth(), builder_.getInt32(kMaxDepth - 1));
    fault_before(*llvm::SplitBlockAndInsertIfThen(too_deep, call, true),
                 {name, name + " is at most " + limit + " calls deep",
                  "'" + name + "' is more than " + limit + " calls deep, the limit. Write it as a loop."});
    llvm::BasicBlock* calling = call->getParent();
    llvm::BasicBlock* back = calling->splitBasicBlock(call);
    calling->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(calling);
    const auto copy = [&](llvm::AllocaInst* slot, bool saving) {
      llvm::AllocaInst*& frames = stacks_[slot];
      if (!frames) frames = frames_of(slot->getAllocatedType(), name + "_saved");
      llvm::Value* saved = frame(frames);
      builder_.CreateStore(builder_.CreateLoad(slot->getAllocatedType(), saving ? slot : saved),
                           saving ? saved : slot);
    };
    for (llvm::AllocaInst* slot : kept) copy(slot, true);
    builder_.CreateStore(builder_.getInt16(number), frame(callers_));
    for (unsigned i = 0; i < call->arg_size(); i++)
      builder_.CreateStore(call->getArgOperand(i), parameters_[i]);
    builder_.CreateStore(builder_.CreateNUWAdd(depth(), builder_.getInt32(1)), depth_);
    builder_.CreateBr(start_);

    builder_.SetInsertPoint(call);
    for (llvm::AllocaInst* slot : kept) copy(slot, false);
    if (result_) call->replaceAllUsesWith(builder_.CreateLoad(call->getType(), result_));
    call->eraseFromParent();
    if (number == 0)
      resume.setDefaultDest(back);
    else
      resume.addCase(builder_.getInt16(number), back);
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::BasicBlock *entry_ = nullptr, *start_ = nullptr;
  llvm::AllocaInst *depth_ = nullptr, *result_ = nullptr, *callers_ = nullptr;
  std::vector<llvm::AllocaInst*> variables_, parameters_;
  std::map<llvm::AllocaInst*, llvm::AllocaInst*> stacks_;
  std::vector<Site> sites_;
};

}  // namespace

void remove_recursion(llvm::Function& function) { Unwinder(function).run(); }

}  // namespace pqdse::tracer
