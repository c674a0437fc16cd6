#include "tracer/specialise/runs.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "tracer/ir/source.hpp"

namespace pqdse::tracer {
namespace {

bool is_plain_access(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isVolatile();
}

bool moves_a_byte(const llvm::Instruction& access) { return llvm::getLoadStoreType(&access)->isIntegerTy(8); }

llvm::Value* address_of(llvm::Instruction* access) { return llvm::getLoadStorePointerOperand(access); }

std::optional<int64_t> distance_between(llvm::Instruction* from, llvm::Instruction* to, LoopAnalyses& code) {
  const std::optional<llvm::APInt> difference = code.evolution.computeConstantDifference(
      code.evolution.getSCEV(address_of(to)), code.evolution.getSCEV(address_of(from)));
  return difference ? std::optional(difference->getSExtValue()) : std::nullopt;
}

// Loads will move up to the first of their run, and stores down to the last.
class RunFinder {
 public:
  RunFinder(const Origins& origins, LoopAnalyses& code) : origins_(origins), code_(code) {}

  std::vector<Run> find(llvm::BasicBlock& block) {
    for (llvm::Instruction& instruction : block) {
      if (is_plain_access(instruction)) {
        visit(instruction);
      } else if (instruction.mayReadOrWriteMemory() && !llvm::isa<llvm::AssumeInst>(instruction)) {
        for (const Group& group : std::exchange(open_, {})) close(group);
      }
    }
    for (const Group& group : open_) close(group);
    return std::move(runs_);
  }

 private:
  // Offsets are from the leader's address.
  struct Group {
    llvm::Instruction* leader;
    std::map<int64_t, llvm::Instruction*> members;
    std::set<int64_t> overwritten = {};  // since a group of loads began
  };

  void visit(llvm::Instruction& access) {
    bool placed = !moves_a_byte(access);
    std::erase_if(open_, [&](Group& group) {
      const bool stays_open = offer(access, group, placed);
      if (!stays_open) close(group);
      return !stays_open;
    });
    if (!placed) open_.push_back({&access, {{0, &access}}});
  }

  // Whether the group can go on past this access.
  bool offer(llvm::Instruction& access, Group& group, bool& placed) {
    const bool stores = llvm::isa<llvm::StoreInst>(access),
               of_stores = llvm::isa<llvm::StoreInst>(group.leader);
    const std::optional<int64_t> offset = distance_between(group.leader, &access, code_);
    if (!offset)
      return (!stores && !of_stores) || !origins_.may_alias(address_of(&access), address_of(group.leader));
    const auto bytes =
        static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access)));
    for (int64_t at = *offset; at < *offset + bytes; at++) {
      if (of_stores && group.members.contains(at)) return false;
      if (stores && !of_stores) group.overwritten.insert(at);
    }
    if (placed || stores != of_stores) return true;
    if (group.overwritten.contains(*offset) || group.members.contains(*offset)) return false;
    group.members[*offset] = &access;
    return placed = true;
  }

  void close(const Group& group) {
    Run run;
    int64_t next = 0;
    for (const auto& [offset, access] : group.members) {
      const std::optional<llvm::KnownBits> low = origins_.of(address_of(access)).low_bits;
      if (offset != next || run.size() == kWidestWord || (low && low->isZero())) keep(std::exchange(run, {}));
      run.push_back(access);
      next = offset + 1;
    }
    keep(run);
  }

  void keep(const Run& run) {
    if (run.size() > 1) runs_.push_back(run);
  }

  const Origins& origins_;
  LoopAnalyses& code_;
  std::vector<Group> open_;
  std::vector<Run> runs_;
};

// Moves the arithmetic behind an address up, if that is all there is to it.
bool make_available(llvm::Value* value, llvm::Instruction* at, const llvm::DominatorTree& dominators) {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction || dominators.dominates(instruction, at)) return true;
  if (instruction->mayReadOrWriteMemory() || !llvm::isSafeToSpeculativelyExecute(instruction) ||
      !llvm::all_of(instruction->operands(),
                    [&](auto& each) { return make_available(each, at, dominators); })) {
    return false;
  }
  instruction->moveBefore(at->getIterator());
  return true;
}

// A counter that goes up by one, from a multiple of a word's bytes.
bool counts_bytes(llvm::Value* value, const llvm::Loop& loop, LoopAnalyses& code) {
  const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(code.evolution.getSCEV(value));
  return counter && counter->getLoop() == &loop && counter->getStepRecurrence(code.evolution)->isOne() &&
         code.evolution.getMinTrailingZeros(counter->getStart()) >= kOffsetBits;
}

// Whether a word's worth of copies make it a constant, as they do `8 * (i & 7)`.
bool is_byte_position(llvm::Value* value, const llvm::Loop& loop, LoopAnalyses& code) {
  if (llvm::isa<llvm::ConstantInt>(value) || counts_bytes(value, loop, code)) return true;
  auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  return llvm::isa_and_present<llvm::CastInst, llvm::BinaryOperator>(step) &&
         llvm::all_of(step->operands(), [&](auto& each) { return is_byte_position(each, loop, code); });
}

bool indexes_words(llvm::Instruction& access, const llvm::Loop& loop, LoopAnalyses& code) {
  namespace pattern = llvm::PatternMatch;
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(address_of(&access));
  if (!address || moves_a_byte(access)) return false;
  llvm::Value* counter = nullptr;
  const auto invariant = [&](const llvm::Value* each) { return loop.isLoopInvariant(each); };
  return llvm::all_of(llvm::drop_end(address->operands()), invariant) &&
         match(address->getOperand(address->getNumIndices()),
               pattern::m_ZExtOrSelf(pattern::m_LShr(pattern::m_Value(counter), pattern::m_ConstantInt()))) &&
         counts_bytes(counter, loop, code);
}

// Copies of it are wires and a gate for each bit, or else part of the counting.
bool is_cheap_to_copy(llvm::Instruction& instruction, const llvm::Loop& loop, LoopAnalyses& code) {
  if (instruction.isShift()) {
    llvm::Value* amount = instruction.getOperand(1);
    return is_byte_position(amount, loop, code) &&
           llvm::computeKnownBits(amount, instruction.getDataLayout()).countMaxPopulation() <=
               2 * kOffsetBits;
  }
  if (instruction.isBitwiseLogicOp() || instruction.isTerminator() ||
      llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst, llvm::PHINode, llvm::GetElementPtrInst,
                llvm::ICmpInst>(instruction)) {
    return true;
  }
  if (!instruction.getType()->isIntegerTy() || instruction.mayReadOrWriteMemory()) return false;
  return instruction.getType()->isIntegerTy(1) ||
         code.evolution.getLoopDisposition(code.evolution.getSCEV(&instruction), &loop) !=
             llvm::ScalarEvolution::LoopVariant;
}

std::optional<llvm::KnownBits> stream_start(llvm::Instruction& access, const llvm::Loop& loop,
                                            const Origins& origins, LoopAnalyses& code) {
  llvm::ScalarEvolution& evolution = code.evolution;
  const auto* address = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(address_of(&access)));
  if (!moves_a_byte(access) || !address || address->getLoop() != &loop ||
      !address->getStepRecurrence(evolution)->isOne()) {
    return std::nullopt;
  }
  llvm::KnownBits start(kOffsetBits);
  const auto* base = llvm::dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(address));
  const std::optional<llvm::KnownBits> low = base ? origins.of(base->getValue()).low_bits : std::nullopt;
  if (!low) return start;
  start.Zero.setLowBits(
      std::min(evolution.getMinTrailingZeros(evolution.removePointerBase(address->getStart())), kOffsetBits));
  return llvm::KnownBits::add(*low, start);
}

}  // namespace

std::vector<Run> find_runs(llvm::BasicBlock& block, const Origins& origins, LoopAnalyses& code) {
  return RunFinder(origins, code).find(block);
}

void merge_run(const Run& run, const llvm::DominatorTree& dominators) {
  const auto earlier = [](const llvm::Instruction* a, const llvm::Instruction* b) {
    return a->comesBefore(b);
  };
  const bool stores = llvm::isa<llvm::StoreInst>(run[0]);
  const auto place = stores ? std::ranges::max_element(run, earlier) : std::ranges::min_element(run, earlier);
  llvm::IRBuilder<> builder(*place);
  llvm::Type* whole = builder.getIntNTy(8 * run.size());
  llvm::Value* address = address_of(run[0]);
  if (!make_available(address, *place, dominators))
    address = builder.CreatePtrAdd(address_of(*place), builder.getInt64(run.begin() - place));
  llvm::Value* word = stores ? nullptr : builder.CreateAlignedLoad(whole, address, llvm::Align(1));
  if (word && llvm::all_of(run, [](const llvm::Instruction* each) { return is_used_read(*each); }))
    llvm::cast<llvm::Instruction>(word)->setMetadata(kReadMark, run[0]->getMetadata(kReadMark));
  for (size_t i = 0; i < run.size(); i++) {
    if (stores) {
      llvm::Value* byte = builder.CreateShl(builder.CreateZExt(run[i]->getOperand(0), whole), 8 * i);
      word = word ? builder.CreateOr(word, byte) : byte;
    } else {
      run[i]->replaceAllUsesWith(builder.CreateTrunc(builder.CreateLShr(word, 8 * i), builder.getInt8Ty()));
    }
  }
  if (stores) builder.CreateAlignedStore(word, address, llvm::Align(1));
  for (llvm::Instruction* access : run) access->eraseFromParent();
}

std::optional<ByteLoop> as_byte_loop(llvm::Loop& loop, const Origins& origins, LoopAnalyses& code) {
  if (loop.getNumBlocks() > 1 || !code.evolution.hasLoopInvariantBackedgeTakenCount(&loop))
    return std::nullopt;
  ByteLoop found{&loop, {}, {}};
  std::vector<llvm::Instruction*> accesses;
  for (llvm::Instruction& instruction : *loop.getHeader()) {
    if (!is_plain_access(instruction)) {
      if (!is_cheap_to_copy(instruction, loop, code)) return std::nullopt;
      continue;
    }
    if (const std::optional<llvm::KnownBits> start = stream_start(instruction, loop, origins, code))
      found.streams.emplace_back(&instruction, *start);
    else if (indexes_words(instruction, loop, code))
      found.shared.push_back(&instruction);
    else
      return std::nullopt;
    for (llvm::Instruction* other : accesses) {
      if ((!other->mayWriteToMemory() && !instruction.mayWriteToMemory()) ||
          !origins.may_alias(address_of(other), address_of(&instruction))) {
        continue;
      }
      const std::optional<int64_t> apart = distance_between(other, &instruction, code);
      if (!apart || (*apart != 0 && std::abs(*apart) < kWidestWord)) return std::nullopt;
    }
    accesses.push_back(&instruction);
  }
  return found.streams.empty() ? std::nullopt : std::optional(found);
}

}  // namespace pqdse::tracer
