// How often each block runs in one call of the top function, estimated from the code alone. It only chooses
// where area is spent for speed, never what the hardware can do.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace pqdse::tracer {

class Frequencies {
 public:
  explicit Frequencies(llvm::Function& top);

  double of(const llvm::BasicBlock* block) const { return blocks_.lookup(block); }
  double of(const llvm::Instruction& instruction) const { return of(instruction.getParent()); }

  // The loads and stores that it makes in one call, with those of a copy or a fill.
  double accesses(const llvm::Instruction& instruction) const;

  // Whether saving so many accesses is worth any hardware.
  bool matters(double saved) const;

 private:
  llvm::DenseMap<const llvm::BasicBlock*, double> blocks_;
  double all_accesses_ = 0;
};

// Of each of its blocks.
std::vector<std::pair<llvm::BasicBlock*, double>> passes_in_a_call(llvm::Function& function);

// The kernel's functions, each before all that it calls, unless they recurse.
std::vector<llvm::Function*> callers_first(llvm::Function& top);

}  // namespace pqdse::tracer
