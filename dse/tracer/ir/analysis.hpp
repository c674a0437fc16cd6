// What holds for a function on every input.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>

#include "engine/trace/program.hpp"

namespace pqdse::tracer {

// LLVM's own, of a function's loops.
struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function& function);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::AssumptionCache assumptions;
  llvm::TargetLibraryInfoImpl library_details;
  llvm::TargetLibraryInfo library;
  llvm::ScalarEvolution evolution;
};

class Analysis {
 public:
  explicit Analysis(llvm::Function& function);

  const llvm::LoopInfo& loops() const { return code_.loops; }
  uint64_t trip_count(const llvm::Loop& loop) { return code_.evolution.getSmallConstantTripCount(&loop); }
  uint64_t max_trips(const llvm::Loop& loop) { return code_.evolution.getSmallConstantMaxTripCount(&loop); }
  // Of an integer of up to 64 bits; empty for anything else.
  Range range(llvm::Value& value);

  // A value that moves by the same step in every iteration of its loop, or that step's sum.
  bool is_counter(llvm::Instruction& instruction);

  // Computed only for an assumption, so the hardware does not need it.
  bool only_assumed(const llvm::Instruction& instruction) const { return assumed_.contains(&instruction); }

  void fill_bits(llvm::Instruction& instruction, Instruction& described);

 private:
  llvm::ConstantRange range_of(llvm::Value* value);
  llvm::ConstantRange from_llvm(llvm::Instruction& instruction);
  llvm::ConstantRange from_operands(llvm::Instruction& instruction);
  llvm::ConstantRange from_table(const llvm::LoadInst& load);

  const llvm::DataLayout& layout_;
  LoopAnalyses code_;
  llvm::LazyValueInfo conditions_;
  llvm::DemandedBits demanded_;
  llvm::SmallPtrSet<const llvm::Value*, 16> assumed_;
  std::map<const llvm::Value*, llvm::ConstantRange> ranges_;
  std::map<std::pair<const llvm::Value*, llvm::Type*>, llvm::ConstantRange> tables_;
};

}  // namespace pqdse::tracer
