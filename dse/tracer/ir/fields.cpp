#include "tracer/ir/fields.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "tracer/ir/source.hpp"

namespace pqdse::tracer {
namespace {

constexpr int64_t kPointerBytes = 8;

// C's types rule out that a store of anything but a pointer, at a varying index, reaches the field.
bool may_overwrite(llvm::Instruction& writer, const Field& field) {
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&writer);
  auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&writer);
  if (!store && !copy) return false;
  llvm::Value* address = store ? store->getPointerOperand() : copy->getRawDest();
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, 0);
  if (!llvm::is_contained(objects, field.base)) return false;
  const Field target(address, writer.getDataLayout());
  if (target.base != field.base) return store && llvm::getLoadStoreType(store)->isPointerTy();
  int64_t bytes = INT32_MAX;
  if (store) {
    bytes = static_cast<int64_t>(writer.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(store)));
  } else if (const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength())) {
    bytes = length->getSExtValue();
  }
  return target.offset < field.offset + kPointerBytes && field.offset < target.offset + bytes;
}

// As in `stream->next += n`: the field keeps pointing into the same object.
bool only_advances(llvm::Instruction& writer, const Field& field) {
  if (!moves_pointer_at(writer, field)) return false;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(writer.getOperand(0), objects, nullptr, 0);
  return llvm::all_of(objects, [&](const llvm::Value* object) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(const_cast<llvm::Value*>(object));
    return load && moves_pointer_at(*load, field);
  });
}

// Follows a field's pointers back, also through global variables that hold them on the way.
class AnchorFinder {
 public:
  explicit AnchorFinder(const Kernel& kernel) : kernel_(kernel) {}

  llvm::Value* find(const Field& field) {
    const bool is_read = llvm::any_of(llvm::instructions(*kernel_.function), [&](llvm::Instruction& each) {
      return llvm::isa<llvm::LoadInst>(each) && moves_pointer_at(each, field);
    });
    return (is_read ? follow_variable(field) : follow_stores(*kernel_.function, field)) ? anchor_ : nullptr;
  }

 private:
  bool follow_stores(llvm::Function& function, const Field& field) {
    return llvm::all_of(llvm::instructions(function), [&](llvm::Instruction& writer) {
      return !may_overwrite(writer, field) ||
             (moves_pointer_at(writer, field) && follow_pointer(writer.getOperand(0)));
    });
  }

  // What it holds when a call begins is up to the rest of the program.
  bool follow_variable(const Field& field) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(field.base);
    if (!variable || !variable->hasInitializer() || !variable->getValueType()->isPointerTy()) return false;
    if (!seen_.insert(variable).second) return true;
    return follow_pointer(variable->getInitializer()) &&
           llvm::all_of(*variable->getParent(), [&](llvm::Function& function) {
             return kernel_.originals.contains(&function) || follow_stores(function, field);
           });
  }

  bool follow_pointer(const llvm::Value* pointer) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    return llvm::all_of(objects, [&](const llvm::Value* found) {
      auto* object = const_cast<llvm::Value*>(found);
      if (llvm::isa<llvm::ConstantPointerNull>(object)) return true;
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(object))
        return follow_variable(Field(load->getPointerOperand(), load->getDataLayout()));
      if (!llvm::isa<llvm::GlobalVariable, llvm::Argument>(object)) return false;
      // A parameter's object is another in each call, so no variable can carry it over.
      if (!anchor_) anchor_ = object;
      return anchor_ == object && (seen_.empty() || llvm::isa<llvm::GlobalVariable>(object));
    });
  }

  const Kernel& kernel_;
  llvm::Value* anchor_ = nullptr;
  std::set<const llvm::Value*> seen_;
};

}  // namespace

bool moves_pointer_at(llvm::Instruction& access, const Field& field) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) && !access.isVolatile() &&
         llvm::getLoadStoreType(&access)->isPointerTy() &&
         Field(llvm::getLoadStorePointerOperand(&access), access.getDataLayout()) == field;
}

bool is_redirected(llvm::Function& function, const Field& field) {
  return llvm::any_of(llvm::instructions(function), [&](llvm::Instruction& writer) {
    return may_overwrite(writer, field) && !only_advances(writer, field);
  });
}

void follow_field(llvm::Function& function, const Field& field, llvm::Value* first) {
  llvm::IRBuilder<> builder(&function.front().front());
  llvm::AllocaInst* cursor = builder.CreateAlloca(first->getType());
  builder.CreateStore(first, cursor);
  for (llvm::Instruction* access : instructions_of(function)) {
    if (!moves_pointer_at(*access, field)) continue;
    builder.SetInsertPoint(access);
    llvm::Value* now = builder.CreateLoad(first->getType(), cursor);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(access)) {
      llvm::Value* step =
          builder.CreateSub(builder.CreatePtrToInt(store->getValueOperand(), builder.getInt64Ty()),
                            builder.CreatePtrToInt(now, builder.getInt64Ty()));
      llvm::Value* address = builder.CreateLoad(step->getType(), store->getPointerOperand());
      builder.CreateStore(builder.CreateAdd(address, step), store->getPointerOperand());
      builder.CreateStore(store->getValueOperand(), cursor);
    } else {
      access->replaceAllUsesWith(now);
    }
    access->eraseFromParent();
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(cursor, dominators);
}

llvm::Value* find_anchor(const Kernel& kernel, const Field& field) {
  return AnchorFinder(kernel).find(field);
}

void anchor_field(llvm::Function& function, const Field& field, llvm::Value* anchor, llvm::Value* address) {
  for (llvm::Instruction* access : instructions_of(function)) {
    if (!moves_pointer_at(*access, field)) continue;
    llvm::IRBuilder<> builder(access);
    llvm::Type* word = builder.getInt64Ty();
    llvm::Value* place = llvm::getLoadStorePointerOperand(access);
    if (llvm::isa<llvm::StoreInst>(access)) {
      llvm::Value* pointer = access->getOperand(0);
      llvm::Value* offset =
          builder.CreateSub(builder.CreatePtrToInt(pointer, word), builder.CreatePtrToInt(anchor, word));
      llvm::Value* is_null = builder.CreateIsNull(pointer);
      builder.CreateStore(
          builder.CreateSelect(is_null, builder.getInt64(0), builder.CreateAdd(address, offset)), place);
    } else {
      llvm::Value* held = builder.CreateLoad(word, place);
      llvm::Value* is_null = builder.CreateIsNull(held);
      llvm::Value* offset = builder.CreateSelect(is_null, held, builder.CreateSub(held, address));
      const uint64_t bytes =
          function.getDataLayout().getTypeAllocSize(llvm::cast<llvm::GlobalVariable>(anchor)->getValueType());
      llvm::Value* outside = builder.CreateICmpUGT(offset, builder.getInt64(bytes));
      access->replaceAllUsesWith(builder.CreateSelect(
          is_null, llvm::Constant::getNullValue(access->getType()), builder.CreatePtrAdd(anchor, offset)));
      const std::string holder = source_name(*field.base), array = source_name(*anchor);
      fault_before(
          *llvm::SplitBlockAndInsertIfThen(outside, access, true),
          {holder, llvm::formatv("{0} points into {1}", holder, array),
           llvm::formatv("'{0}' points outside '{1}'. Pass the pointer as an argument.", holder, array)});
    }
    access->eraseFromParent();
  }
}

}  // namespace pqdse::tracer
