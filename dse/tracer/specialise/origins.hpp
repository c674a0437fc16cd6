// For each pointer of the kernel, the local arrays that it can point into, and how it is aligned in them.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/KnownBits.h>

#include <map>
#include <optional>

namespace pqdse::tracer {

inline constexpr unsigned kWidestWord = 8;  // bytes
inline constexpr unsigned kOffsetBits = 3;  // those of an offset that choose a byte in such a word

struct Origin {
  llvm::SmallSetVector<llvm::AllocaInst*, 2> locals;
  bool foreign = false;                     // a global, the caller's memory, or a pointer that was in memory
  std::optional<llvm::KnownBits> low_bits;  // of its offset in a local; empty if it points into none
};

class Origins {
 public:
  explicit Origins(llvm::Function& top);

  Origin of(const llvm::Value* pointer) const;

  // No address in it is ever stored or made an integer, so `of` finds every access to it.
  bool is_contained(const llvm::AllocaInst* local) const { return !escaped_.contains(local); }

  bool may_alias(const llvm::Value* a, const llvm::Value* b) const;

 private:
  bool merge(const llvm::Value* into, const Origin& more);
  bool follow(llvm::Instruction& instruction);

  llvm::DenseMap<const llvm::Value*, Origin> origins_;
  llvm::SmallPtrSet<const llvm::AllocaInst*, 8> escaped_;
};

inline llvm::KnownBits low_bits_of(uint64_t number) {
  return llvm::KnownBits::makeConstant(llvm::APInt(kOffsetBits, number % kWidestWord));
}

}  // namespace pqdse::tracer
