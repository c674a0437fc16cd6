// The optimiser may give a variable that was never set any value, and picks one that makes the work vanish.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

class Accesses {
 public:
  explicit Accesses(llvm::AllocaInst& variable) : variable_(variable) { collect(variable); }

  // Those that come before every write, on any way to their first execution.
  std::vector<llvm::LoadInst*> unset_reads() const {
    std::vector<llvm::LoadInst*> unset = reads_;
    std::erase_if(unset, [&](const llvm::LoadInst* read) { return can_follow_a_write(*read); });
    return unset;
  }

 private:
  void collect(llvm::Value& address) {
    for (llvm::User* user : address.users()) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
        if (load->hasMetadata(kReadMark)) reads_.push_back(load);
      } else if (llvm::isa<llvm::GetElementPtrInst>(user)) {
        collect(*user);
      } else if (!llvm::isa<llvm::LifetimeIntrinsic, llvm::ICmpInst>(user)) {
        const auto* write = llvm::cast<llvm::Instruction>(user);
        writes_.emplace(write->getParent(), write);
      }
    }
  }

  // From its first byte to past its last. Only a heap block's parts are told apart, as it often holds many
  // things.
  std::pair<int64_t, int64_t> bytes_of(const llvm::Instruction& access) const {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    int64_t offset = 0;
    if (!pointer || !variable_.hasMetadata(kHeapMark) || llvm::getLoadStoreType(&access)->isPointerTy() ||
        llvm::GetPointerBaseWithConstantOffset(pointer, offset, access.getDataLayout()) != &variable_) {
      return {INT64_MIN, INT64_MAX};
    }
    return {offset, offset + access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access))};
  }

  bool can_follow_a_write(const llvm::LoadInst& read) const {
    const auto [first, end] = bytes_of(read);
    std::set<const llvm::BasicBlock*> seen = {read.getParent()};
    for (std::vector<const llvm::BasicBlock*> pending = {read.getParent()}; !pending.empty();) {
      const llvm::BasicBlock* block = pending.back();
      pending.pop_back();
      for (const auto& [where, write] : llvm::make_range(writes_.equal_range(block))) {
        const auto [write_first, write_end] = bytes_of(*write);
        if (write_first < end && first < write_end &&
            (block != read.getParent() || write->comesBefore(&read)))
          return true;
      }
      for (const llvm::BasicBlock* earlier : llvm::predecessors(block)) {
        if (seen.insert(earlier).second) pending.push_back(earlier);
      }
    }
    return false;
  }

  const llvm::AllocaInst& variable_;
  std::vector<llvm::LoadInst*> reads_;
  // Anything that is given its address counts.
  std::multimap<const llvm::BasicBlock*, const llvm::Instruction*> writes_;
};

void refuse_unset_reads(llvm::AllocaInst& variable, const std::string& name) {
  const bool on_heap = variable.hasMetadata(kHeapMark);
  for (llvm::LoadInst* read : Accesses(variable).unset_reads()) {
    if (on_heap && !is_used_read(*read)) continue;
    read->setMetadata(kReadMark, nullptr);
    fault_before(*read, {name, "this read of " + name + ", which is not set, is not reached",
                         unset_refusal(name, on_heap)});
  }
}

}  // namespace

bool is_used_read(const llvm::Instruction& load) {
  return load.hasMetadata(kReadMark) && !llvm::all_of(load.users(), llvm::IsaPred<llvm::StoreInst>);
}

void refuse_uninitialised_reads(llvm::Function& function) {
  for (llvm::Instruction& load : llvm::instructions(function)) {
    // Setting one bit field or one lane reads the rest.
    if (llvm::isa<llvm::LoadInst>(load) && !load.getName().starts_with("bf.load") &&
        !load.getType()->isVectorTy())
      load.setMetadata(kReadMark, llvm::MDNode::get(function.getContext(), {}));
  }
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (!variable) continue;
    if (const auto declarations = llvm::findDVRDeclares(variable); !declarations.empty())
      refuse_unset_reads(*variable, declarations.front()->getVariable()->getName().str());
  }
}

void refuse_unset_heap(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* block = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (block && block->hasMetadata(kHeapMark)) refuse_unset_reads(*block, source_name(*block));
  }
}

}  // namespace pqdse::tracer
