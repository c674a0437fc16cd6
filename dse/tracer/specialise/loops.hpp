// Which loops the tracer may reshape, and how it does.
#pragma once

#include "tracer/ir/analysis.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {

inline constexpr uint64_t kLargestState = 256;  // the bytes of a local that may become registers

// A label or a pragma says that the architect will choose the lanes of a loop, or the banks of an array.
class Reserved {
 public:
  Reserved(const Kernel& kernel, const LabelsByLine& labels)
      : directives_(kernel.directives), labels_(labels) {}

  bool has(const llvm::Loop* loop) const;
  bool has(const llvm::AllocaInst& local) const;

 private:
  const Directives& directives_;
  const LabelsByLine& labels_;
};

// The form that `unroll` needs.
void prepare_loops(llvm::Function& function);

// Copies the body `count` times. Iterations that are left over get a loop of their own after it.
void unroll(llvm::Loop& loop, unsigned count, LoopAnalyses& code);

// Whether the value is a constant in each copy of the loops that this adds to `loops`, all of constant
// length. A local's address counts as a constant.
bool is_fixed_by_unrolling(const llvm::Value* value, LoopAnalyses& code, std::set<llvm::Loop*>& loops);

}  // namespace pqdse::tracer
