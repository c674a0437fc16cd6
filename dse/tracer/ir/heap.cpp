// A heap block that the kernel keeps to itself, one at a time, is a local array.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

constexpr uint64_t kBlockAlignment = 64;

// The others are C++'s new and delete.
bool allocates(llvm::StringRef name) {
  return llvm::is_contained({"malloc", "calloc", "aligned_alloc", "_Znwm", "_Znam"}, name);
}
bool frees(llvm::StringRef name) {
  return llvm::is_contained({"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"}, name);
}

bool is_local_memory(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return llvm::all_of(objects, [](const llvm::Value* object) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(object))
      return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(load->getPointerOperand(), 0));
    const auto* call = llvm::dyn_cast<llvm::CallInst>(object);
    return llvm::isa<llvm::AllocaInst, llvm::ConstantPointerNull, llvm::UndefValue>(object) ||
           (call && allocates(call->getCalledFunction()->getName()));
  });
}

struct BlockUse {
  bool outlives_call = false;
  bool outlives_iteration = false;
  uint64_t widest_access = 1;
};

BlockUse survey_uses(const llvm::CallInst& allocation, const llvm::LoopInfo& loops) {
  BlockUse found;
  std::set<const llvm::Value*> seen = {&allocation};
  for (std::vector<const llvm::Value*> pending = {&allocation}; !pending.empty();) {
    const llvm::Value* pointer = pending.back();
    pending.pop_back();
    for (const llvm::User* user : pointer->users()) {
      const auto* instruction = llvm::cast<llvm::Instruction>(user);
      const llvm::BasicBlock* block = instruction->getParent();
      found.outlives_call |= llvm::isa<llvm::ReturnInst, llvm::InsertValueInst>(user);
      if (llvm::isa<llvm::StoreInst>(user) && user->getOperand(0) == pointer) {
        found.outlives_call |= !is_local_memory(user->getOperand(1));
        found.outlives_iteration |= loops.getLoopFor(allocation.getParent()) != nullptr;
      } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user)) {
        const uint64_t bytes = allocation.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(user));
        found.widest_access = std::max(found.widest_access, std::min<uint64_t>(llvm::bit_floor(bytes), 8));
      } else if (user->getType()->isPointerTy() && seen.insert(user).second) {
        found.outlives_iteration |= llvm::isa<llvm::PHINode>(user) && loops.isLoopHeader(block) &&
                                    loops.getLoopFor(block)->contains(&allocation);
        pending.push_back(user);
      }
    }
  }
  return found;
}

void make_local(llvm::CallInst& call, uint64_t element_bytes) {
  llvm::IRBuilder<> builder(&call);
  const bool zeroed = call.getCalledFunction()->getName() == "calloc";
  const auto argument = [&](unsigned index) {
    return builder.CreateZExt(call.getArgOperand(index), builder.getInt64Ty());
  };
  llvm::Value* bytes = zeroed ? builder.CreateMul(argument(0), argument(1)) : argument(call.arg_size() - 1);
  llvm::Type* element = builder.getIntNTy(8 * element_bytes);
  llvm::AllocaInst* local = nullptr;
  if (const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(bytes)) {
    const uint64_t count = std::max<uint64_t>(llvm::divideCeil(fixed->getZExtValue(), element_bytes), 1);
    local = llvm::IRBuilder<>(&call.getFunction()->front().front())
                .CreateAlloca(llvm::ArrayType::get(element, count));
  } else {
    local = builder.CreateAlloca(builder.getInt8Ty(), bytes);
  }
  local->setAlignment(llvm::Align(kBlockAlignment));
  local->setName(call.getName().contains('.') ? source_name(call).substr(0, source_name(call).find('[')) + "."
                                              : "heap.");
  if (local->isStaticAlloca()) builder.CreateLifetimeStart(local);
  if (zeroed)
    builder.CreateMemSet(local, builder.getInt8(0), bytes, {});
  else
    local->setMetadata(kHeapMark, llvm::MDNode::get(call.getContext(), {}));
  call.replaceAllUsesWith(local);
  call.eraseFromParent();
}

}  // namespace

bool is_heap_function(const llvm::Function& function) {
  return function.isDeclaration() && (allocates(function.getName()) || frees(function.getName()));
}

void remove_heap(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::CallInst* call : calls_in(function)) {
    const std::string name = call->getCalledFunction()->getName().str();
    if (!allocates(name)) continue;
    const BlockUse use = survey_uses(*call, loops);
    if (use.outlives_call) {
      leave_out(*call, name,
                "this block outlives the call, and hardware has no heap to leave it in. Allocate it in main "
                "and pass the pointer, or choose a top that also frees it.");
    } else if (use.outlives_iteration) {
      leave_out(*call, name,
                "this loop may hold several of these blocks at once, and hardware has no heap. Allocate one "
                "array before it.");
    } else {
      make_local(*call, use.widest_access);
    }
  }
  for (llvm::CallInst* call : calls_in(function)) {
    const std::string name = call->getCalledFunction()->getName().str();
    if (!frees(name)) continue;
    if (is_local_memory(call->getArgOperand(0))) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(call->getArgOperand(0));
      if (local && local->isStaticAlloca()) llvm::IRBuilder<>(call).CreateLifetimeEnd(local);
      call->eraseFromParent();
    } else {
      leave_out(*call, name,
                "the kernel frees a block of its caller's, which hardware cannot do. Free it in main.");
    }
  }
  refuse_unset_heap(function);
}

}  // namespace pqdse::tracer
