// Chooses a word for each local array, and makes word moves of the byte loops and runs that gain from it.
#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ValueMap.h>

#include "tracer/specialise/frequencies.hpp"
#include "tracer/specialise/runs.hpp"
#include "tracer/specialise/words.hpp"

namespace pqdse::tracer {
namespace {

// A store to part of a word loads it too, and the next such store must wait for both.
constexpr double kPartialStoreCost = 3;
// A wider word must save this much of an array's time, since banks serve narrow words better.
constexpr double kLeastSaving = 0.25;
constexpr unsigned kShortestPlainRun = 4;
constexpr unsigned kMostStraightWords = 4;

constexpr const char* kAfterWidening =
    "simplifycfg,COMBINE,bdce,COMBINE,early-cse<memssa>,COMBINE,simplifycfg";
constexpr const char* kAfterFitting =
    "instsimplify,early-cse<memssa>,COMBINE,gvn<no-pre;no-load-pre>,dse,bdce,COMBINE,adce,simplifycfg";

// The bytes in a word of each local that is to get wider ones. It follows what the optimiser replaces.
using Widths = llvm::ValueMap<const llvm::Value*, unsigned>;

unsigned width_behind(const llvm::Instruction& access, const Origins& origins, const Widths& widths) {
  const Origin origin = origins.of(llvm::getLoadStorePointerOperand(&access));
  return origin.locals.empty() ? 1 : std::max(widths.lookup(origin.locals[0]), 1U);
}

Transfer transfer_of(const llvm::Instruction& access, const Origins& origins) {
  return {
      static_cast<unsigned>(access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access))),
      origins.of(llvm::getLoadStorePointerOperand(&access)).low_bits.value_or(llvm::KnownBits(kOffsetBits)),
      llvm::isa<llvm::StoreInst>(access)};
}

unsigned size_alignment(const llvm::AllocaInst& local) {
  const uint64_t element = local.getDataLayout().getTypeAllocSize(local.getAllocatedType());
  const unsigned zeros =
      llvm::countr_zero(element) +
      llvm::computeKnownBits(local.getArraySize(), local.getDataLayout()).countMinTrailingZeros();
  return 1U << std::min(zeros, kOffsetBits);
}

class WidthChooser {
 public:
  WidthChooser(llvm::Function& top, const Reserved& reserved)
      : reserved_(reserved), origins_(top), frequencies_(top), fitter_(origins_) {
    for (llvm::Function* function : kernel_functions(top)) survey(*function);
  }

  // Locals that one access can reach get the same word.
  void choose(Widths& widths) const {
    for (const auto* group : together_) {
      if (!group->isLeader()) continue;
      std::vector<Planned> planned;
      unsigned widest = kWidestWord;
      for (const llvm::AllocaInst* local : together_.members(*group)) {
        if (const auto own = planned_.find(local); own != planned_.end())
          llvm::append_range(planned, own->second);
        widest = origins_.is_contained(local) && !reserved_.has(*local)
                     ? std::min(widest, size_alignment(*local))
                     : 1;
      }
      const unsigned best = best_word(planned, widest);
      if (!best) continue;
      for (llvm::AllocaInst* local : together_.members(*group)) {
        widths[local] = best;
        local->setAlignment(std::max(local->getAlign(), llvm::Align(best)));
      }
    }
  }

 private:
  struct Planned {
    llvm::Instruction* access;
    Transfer transfer;
    double times;
    bool streams = false;      // its loop can be made to move a word at a time, so `times` counts bytes
    bool untouchable = false;  // it must stay as it is
  };

  void plan(llvm::Instruction& access, Planned planned) {
    const Origin origin = origins_.of(llvm::getLoadStorePointerOperand(&access));
    if (origin.locals.empty()) return;
    for (llvm::AllocaInst* local : origin.locals) together_.unionSets(origin.locals[0], local);
    planned.untouchable |=
        origin.foreign || access.isVolatile() || !llvm::getLoadStoreType(&access)->isIntegerTy();
    planned_[origin.locals[0]].push_back(planned);
  }

  void plan_loop(const ByteLoop& bytes, LoopAnalyses& code) {
    const bool has_rest = code.evolution.getSmallConstantTripMultiple(bytes.loop) % kWidestWord != 0;
    for (const auto& [access, start] : bytes.streams) {
      const Transfer byte = transfer_of(*access, origins_);
      plan(*access, {access, {1, start, byte.stores}, frequencies_.of(*access), true});
      if (has_rest)
        plan(*access, {access, byte, frequencies_.of(bytes.loop->getLoopPreheader()) * kWidestWord / 2});
    }
    for (llvm::Instruction* access : bytes.shared)
      plan(*access, {access, transfer_of(*access, origins_), frequencies_.of(*access)});
  }

  void survey(llvm::Function& function) {
    LoopAnalyses code(function);
    for (llvm::BasicBlock& block : function) {
      llvm::Loop* loop = code.loops.getLoopFor(&block);
      const bool is_reserved = reserved_.has(loop);
      if (const auto bytes = loop && !is_reserved ? as_byte_loop(*loop, origins_, code) : std::nullopt) {
        plan_loop(*bytes, code);
        continue;
      }
      std::map<const llvm::Instruction*, unsigned> merged;  // the bytes that each then moves
      for (const Run& run : is_reserved ? std::vector<Run>() : find_runs(block, origins_, code)) {
        for (const llvm::Instruction* access : run) merged[access] = access == run[0] ? run.size() : 0;
      }
      for (llvm::Instruction& access : block) {
        if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) continue;
        Transfer transfer = transfer_of(access, origins_);
        if (merged.contains(&access)) transfer.bytes = merged[&access];
        if (transfer.bytes) plan(access, {&access, transfer, frequencies_.of(access), false, is_reserved});
      }
    }
  }

  // In uses of a port; empty if that word is impossible.
  std::optional<double> cost_with(const std::vector<Planned>& all, unsigned word) const {
    double sum = 0;
    for (const Planned& each : all) {
      Transfer transfer = each.transfer;
      if (each.streams) transfer.bytes = word;
      const bool fits = fits_words(transfer, word);
      if (!fits &&
          (each.untouchable || !fitter_.can_fit(llvm::getLoadStorePointerOperand(each.access), word)))
        return std::nullopt;
      sum += each.times / (each.streams ? word : 1) * words_touched(transfer, word) *
             (transfer.stores && !fits ? kPartialStoreCost : 1);
    }
    return sum;
  }

  // 0 if none is worth the change.
  unsigned best_word(const std::vector<Planned>& planned, unsigned widest) const {
    unsigned word = kWidestWord;
    for (const Planned& each : planned) {
      while (!fits_words(transfer_of(*each.access, origins_), word)) word /= 2;
    }
    const double now = cost_with(planned, word).value_or(0);
    double least = now * (1 - kLeastSaving);
    unsigned best = 0;
    while ((word *= 2) <= widest) {
      const std::optional<double> cost = cost_with(planned, word);
      if (!cost || *cost >= least || !frequencies_.matters(now - *cost)) continue;
      least = *cost;
      best = word;
    }
    return best;
  }

  const Reserved& reserved_;
  const Origins origins_;
  const Frequencies frequencies_;
  const WordFitter fitter_;
  llvm::EquivalenceClasses<llvm::AllocaInst*> together_;
  std::map<const llvm::AllocaInst*, std::vector<Planned>> planned_;
};

// Returns the functions that changed.
std::set<llvm::Function*> widen_loops(llvm::Function& top, const Reserved& reserved, const Widths& widths) {
  const Origins origins(top);
  const Frequencies frequencies(top);
  std::set<llvm::Function*> changed;
  for (llvm::Function* function : kernel_functions(top)) {
    LoopAnalyses code(*function);
    std::vector<std::pair<llvm::Loop*, unsigned>> plan;
    for (llvm::Loop* loop : code.loops.getLoopsInPreorder()) {
      const std::optional<ByteLoop> bytes =
          reserved.has(loop) ? std::nullopt : as_byte_loop(*loop, origins, code);
      if (!bytes) continue;
      unsigned count = 1;
      for (const auto& [access, start] : bytes->streams)
        count = std::max(count, width_behind(*access, origins, widths));
      if (frequencies.matters(frequencies.of(loop->getHeader()) * bytes->shared.size())) count = kWidestWord;
      const unsigned trips = code.evolution.getSmallConstantTripCount(loop);
      const unsigned most = code.evolution.getSmallConstantMaxTripCount(loop);
      if (count > 1 && (trips || !most || most >= count))
        plan.emplace_back(loop, trips && trips <= kMostStraightWords * count ? trips : count);
    }
    for (const auto& [loop, count] : plan) unroll(*loop, count, code);
    if (!plan.empty()) changed.insert(function);
  }
  return changed;
}

void merge_runs(llvm::Function& top, const Reserved& reserved, const Widths& widths,
                std::set<llvm::Function*>& changed) {
  const Origins origins(top);
  for (llvm::Function* function : kernel_functions(top)) {
    LoopAnalyses code(*function);
    std::vector<Run> chosen;
    for (llvm::BasicBlock& block : *function) {
      if (reserved.has(code.loops.getLoopFor(&block))) continue;
      for (Run& run : find_runs(block, origins, code)) {
        if (width_behind(*run[0], origins, widths) == 1) {
          if (run.size() < kShortestPlainRun) continue;
          run.resize(llvm::bit_floor(run.size()));
        }
        chosen.push_back(std::move(run));
      }
    }
    for (const Run& run : chosen) merge_run(run, code.dominators);
    if (!chosen.empty()) changed.insert(function);
  }
}

void fit_accesses(llvm::Function& top, const Widths& widths, std::set<llvm::Function*>& changed) {
  const Origins origins(top);
  WordFitter fitter(origins);
  for (llvm::Function* function : kernel_functions(top)) {
    for (llvm::Instruction* access : instructions_of(*function)) {
      llvm::Value* address = llvm::getLoadStorePointerOperand(access);
      const unsigned word = address ? width_behind(*access, origins, widths) : 1;
      if (word == 1) continue;
      const Transfer transfer = transfer_of(*access, origins);
      if (fits_words(transfer, word) || origins.of(address).foreign || !fitter.can_fit(address, word))
        continue;
      fitter.fit(*access, transfer, word);
      changed.insert(function);
    }
  }
}

}  // namespace

void move_words(const Kernel& kernel, const LabelsByLine& labels) {
  llvm::Function& top = *kernel.function;
  const Reserved reserved(kernel, labels);
  for (llvm::Function* function : kernel_functions(top)) prepare_loops(*function);
  std::set<llvm::Function*> changed = copy_cursor_loops(top, reserved);
  for (llvm::Function* function : changed) {
    run_passes(*function, kAfterWidening);
    prepare_loops(*function);
  }
  Widths widths;
  WidthChooser(top, reserved).choose(widths);
  changed.merge(widen_loops(top, reserved, widths));
  for (llvm::Function* function : changed) run_passes(*function, kAfterWidening);
  merge_runs(top, reserved, widths, changed);
  fit_accesses(top, widths, changed);
  for (llvm::Function* function : changed) {
    run_passes(*function, kAfterFitting);
    undo_hoisted_arithmetic(*function);
    lower_memory(*function);
  }
}

}  // namespace pqdse::tracer
