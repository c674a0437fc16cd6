// Unrolls the loops that are only wiring, and those that alone keep a small local array in memory. LLVM then
// makes values of the array, and the copies through it vanish.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

#include "tracer/ir/source.hpp"
#include "tracer/specialise/frequencies.hpp"
#include "tracer/specialise/loops.hpp"

namespace pqdse::tracer {
namespace {

// What unrolling may make for one array, in two-input gates: about two rounds of Keccak.
constexpr double kMostGates = 16'000;
constexpr double kGatesPerAdderBit = 4;
constexpr double kMostInstructions = 8'000;
// So many make up for any error in the estimate of the rest, as where the kernel recurses.
constexpr double kBusyAccessesPerByte = 64;
constexpr double kTooCostly = 1e12;
constexpr unsigned kLongestAssembly = 8;
constexpr int kMostRounds = 8;

constexpr const char* kAfterUnrolling =
    "simplifycfg,sroa,early-cse<memssa>,COMBINE,simplifycfg,sroa,gvn<no-pre;no-load-pre>,sccp,bdce,COMBINE,"
    "dse,loop-mssa(licm),loop(loop-deletion),adce,simplifycfg";

// A variable-length array whose length has become a constant is an ordinary one.
bool fix_lengths(llvm::Function& function) {
  bool changed = false, all_fixed = true;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (!local || local->isStaticAlloca()) continue;
    // What `alloca()` gives has no name, and lasts beyond its scope.
    const bool fixed = llvm::isa<llvm::ConstantInt>(local->getArraySize()) && local->hasName();
    if (fixed) local->moveBefore(function.front().begin());
    changed |= fixed;
    all_fixed &= fixed;
  }
  for (llvm::CallInst* call : calls_in(function)) {
    if (all_fixed && call->getIntrinsicID() == llvm::Intrinsic::stackrestore) call->eraseFromParent();
  }
  return changed;
}

// What a loop of constant length leaves in its counter is often the start or the length of the next.
bool fix_final_values(LoopAnalyses& code) {
  bool changed = false;
  for (const llvm::Loop* loop : code.loops.getLoopsInPreorder()) {
    llvm::BasicBlock* exit = loop->getUniqueExitBlock();
    if (!exit) continue;
    for (llvm::PHINode& phi : exit->phis()) {
      if (phi.use_empty() || phi.getNumIncomingValues() > 1 || !phi.getType()->isIntegerTy()) continue;
      const auto* last = llvm::dyn_cast<llvm::SCEVConstant>(
          code.evolution.getSCEVAtScope(phi.getIncomingValue(0), loop->getParentLoop()));
      if (!last) continue;
      phi.replaceAllUsesWith(last->getValue());
      changed = true;
    }
  }
  return changed;
}

// LLVM would drop such an access without a word.
void refuse_overruns(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  for (llvm::Instruction* access : instructions_of(function)) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(access);
    int64_t offset = 0;
    const auto* local = llvm::dyn_cast_if_present<llvm::AllocaInst>(
        pointer ? llvm::GetPointerBaseWithConstantOffset(pointer, offset, layout) : nullptr);
    const std::optional<llvm::TypeSize> size = local ? local->getAllocationSize(layout) : std::nullopt;
    if (!size || (offset >= 0 && offset + layout.getTypeStoreSize(llvm::getLoadStoreType(access)) <= *size))
      continue;
    const std::string name = source_name(*local), bytes = std::to_string(*size);
    fault_before(*access,
                 {name, llvm::formatv("accesses stay within {0} bytes of {1}", bytes, name),
                  llvm::formatv("a {0} at byte {1} is outside '{2}', which has {3} bytes.",
                                llvm::isa<llvm::StoreInst>(access) ? "write" : "read", offset, name, bytes)});
  }
}

class Unroller {
 public:
  Unroller(llvm::Function& function, const Reserved& reserved, const Frequencies& frequencies)
      : function_(function), reserved_(reserved), frequencies_(frequencies), code_(function) {}

  bool run() {
    for (llvm::Loop* loop : code_.loops.getLoopsInPreorder()) {
      if (assembles_a_word(*loop)) chosen_.insert(loop);
    }
    for (llvm::Instruction& instruction : function_.front()) {
      if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) consider(*local);
    }
    if (chosen_.empty()) return fix_final_values(code_);
    std::vector<std::pair<llvm::Loop*, unsigned>> plan;
    for (llvm::Loop* loop : code_.loops.getLoopsInPreorder()) {
      if (chosen_.contains(loop)) plan.emplace_back(loop, trips(*loop));
    }
    for (const auto& [loop, count] : llvm::reverse(plan)) unroll(*loop, count, code_);
    return true;
  }

 private:
  struct Cost {
    double gates = 0, instructions = 0;
  };

  unsigned trips(const llvm::Loop& loop) { return code_.evolution.getSmallConstantTripCount(&loop); }

  // Whether unrolling `loop` and those inside it makes the value a constant.
  bool becomes_constant(const llvm::Value* value, const llvm::Loop& loop) {
    std::set<llvm::Loop*> needed;
    return is_fixed_by_unrolling(value, code_, needed) &&
           llvm::all_of(needed, [&](const llvm::Loop* each) { return loop.contains(each); });
  }

  double gates_of(const llvm::Instruction& instruction, const llvm::Loop& loop) {
    if (instruction.isVolatile() || instruction.getType()->isFPOrFPVectorTy()) return kTooCostly;
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::GetElementPtrInst, llvm::CastInst, llvm::PHINode,
                  llvm::BranchInst, llvm::FreezeInst, llvm::LifetimeIntrinsic>(instruction) ||
        becomes_constant(&instruction, loop)) {
      return 0;
    }
    const auto fixed = [&](unsigned index) { return becomes_constant(instruction.getOperand(index), loop); };
    const double bits = instruction.getOperand(0)->getType()->getScalarSizeInBits();
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      const llvm::Intrinsic::ID id = call->getIntrinsicID();
      const bool rotates = id == llvm::Intrinsic::fshl || id == llvm::Intrinsic::fshr;
      return id == llvm::Intrinsic::bswap || (rotates && fixed(2)) ? 0 : kTooCostly;
    }
    if (instruction.isShift()) return fixed(1) ? 0 : kTooCostly;
    if (instruction.isBitwiseLogicOp()) return fixed(0) || fixed(1) ? 0 : bits;
    switch (instruction.getOpcode()) {
      case llvm::Instruction::Select:
        return fixed(0) ? 0 : instruction.getType()->getScalarSizeInBits();
      case llvm::Instruction::ICmp:
        return bits;
      case llvm::Instruction::Add:
      case llvm::Instruction::Sub:
        return kGatesPerAdderBit * bits;
      default:
        return kTooCostly;
    }
  }

  // Of all the copies of `inner`, when `loop` is unrolled with all that is inside it.
  Cost cost_of(const llvm::Loop& inner, const llvm::Loop& loop) {
    if (!trips(inner) || reserved_.has(&inner) || !inner.getExitingBlock()) return {kTooCostly};
    Cost cost;
    for (const llvm::BasicBlock* block : inner.blocks()) {
      if (code_.loops.getLoopFor(block) != &inner) continue;
      cost.instructions += block->size();
      if (cost.instructions * trips(inner) > kMostInstructions) return {kTooCostly};
      for (const llvm::Instruction& instruction : *block) cost.gates += gates_of(instruction, loop);
    }
    for (const llvm::Loop* child : inner) add(cost, cost_of(*child, loop));
    return {cost.gates * trips(inner), cost.instructions * trips(inner)};
  }

  static void add(Cost& sum, const Cost& more) {
    sum = {sum.gates + more.gates, sum.instructions + more.instructions};
  }

  bool choose_if_cheap(const std::set<llvm::Loop*>& loops) {
    Cost cost;
    for (const llvm::Loop* loop : loops) {
      const auto is_around = [&](const llvm::Loop* other) { return other != loop && other->contains(loop); };
      if (llvm::none_of(loops, is_around)) add(cost, cost_of(*loop, *loop));
    }
    if (cost.gates > kMostGates || cost.instructions > kMostInstructions) return false;
    for (llvm::Loop* loop : loops) {
      for (llvm::Loop* each : loop->getLoopsInPreorder()) chosen_.insert(each);
    }
    return true;
  }

  static std::vector<const llvm::Instruction*> accesses_in(const llvm::Loop& loop) {
    std::vector<const llvm::Instruction*> found;
    for (const llvm::BasicBlock* block : loop.blocks()) {
      for (const llvm::Instruction& each : *block) {
        if (each.mayReadOrWriteMemory()) found.push_back(&each);
      }
    }
    return found;
  }

  // It puts a value together from its bytes, or takes one apart.
  bool assembles_a_word(const llvm::Loop& loop) {
    if (loop.getNumBlocks() > 1 || trips(loop) > kLongestAssembly) return false;
    const std::vector<const llvm::Instruction*> accesses = accesses_in(loop);
    if (accesses.size() != 1 || !llvm::getLoadStorePointerOperand(accesses[0]) ||
        !llvm::getLoadStoreType(accesses[0])->isIntegerTy(8) || cost_of(loop, loop).gates >= kTooCostly) {
      return false;
    }
    return llvm::any_of(*loop.getHeader(), [&](const llvm::Instruction& each) {
      return each.isShift() && !becomes_constant(&each, loop);
    });
  }

  struct Uses {
    std::set<llvm::Loop*> loops;  // that must be unrolled for every address to be a constant
    std::set<llvm::Loop*> fills;  // those that only store a constant
    bool all_fixed = true;
    bool has_fixed_load = false;
    double accesses = 0;
  };

  void note_access(const llvm::Instruction& access, const llvm::Value* pointer, Uses& uses) {
    std::set<llvm::Loop*> loops;
    const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&access);
    const bool fixed = !access.isVolatile() && is_fixed_by_unrolling(pointer, code_, loops) &&
                       (!copy || is_fixed_by_unrolling(copy->getLength(), code_, loops));
    uses.all_fixed &= fixed;
    uses.accesses += frequencies_.accesses(access);
    if (!fixed) return;
    uses.loops.insert(loops.begin(), loops.end());
    uses.has_fixed_load |= loops.empty() && llvm::isa<llvm::LoadInst>(access);
    if (loops.size() == 1 && llvm::isa<llvm::StoreInst>(access) &&
        llvm::isa<llvm::Constant>(access.getOperand(0)) && accesses_in(**loops.begin()).size() == 1 &&
        !llvm::getLoadStoreType(&access)->isIntegerTy(8)) {
      uses.fills.insert(*loops.begin());
    }
  }

  Uses uses_of(const llvm::AllocaInst& local) {
    Uses uses;
    std::set<const llvm::Value*> seen = {&local};
    for (std::vector<const llvm::Value*> pending = {&local}; !pending.empty();) {
      const llvm::Value* pointer = pending.back();
      pending.pop_back();
      for (const llvm::Use& use : pointer->uses()) {
        const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
          if (seen.insert(user).second) pending.push_back(user);
        } else if (llvm::isa<llvm::LoadInst, llvm::MemIntrinsic>(user) ||
                   (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)) {
          note_access(*user, pointer, uses);
        } else if (!llvm::isa<llvm::LifetimeIntrinsic, llvm::ICmpInst>(user)) {
          uses.all_fixed = false;
        }
      }
    }
    return uses;
  }

  void consider(const llvm::AllocaInst& local) {
    const std::optional<llvm::TypeSize> size = local.getAllocationSize(function_.getDataLayout());
    if (!size || *size > kLargestState || reserved_.has(local)) return;
    const Uses uses = uses_of(local);
    const bool is_busy =
        uses.accesses >= kBusyAccessesPerByte * size->getFixedValue() || frequencies_.matters(uses.accesses);
    if (!is_busy || (uses.all_fixed && choose_if_cheap(uses.loops))) return;
    // It stays in memory, but a load of what was filled in, and a fill of what is stored anew, can still go.
    if (uses.has_fixed_load) choose_if_cheap(uses.fills);
  }

  llvm::Function& function_;
  const Reserved& reserved_;
  const Frequencies& frequencies_;
  LoopAnalyses code_;
  std::set<llvm::Loop*> chosen_;
};

}  // namespace

void keep_in_registers(const Kernel& kernel, const LabelsByLine& labels) {
  const Reserved reserved(kernel, labels);
  std::vector<llvm::Function*> pending = kernel_functions(*kernel.function);
  for (int round = 0; round < kMostRounds && !pending.empty(); round++) {
    for (llvm::Function* function : pending) prepare_loops(*function);
    const Frequencies frequencies(*kernel.function);
    std::erase_if(pending, [&](llvm::Function* function) {
      const bool moved = fix_lengths(*function);
      if (!Unroller(*function, reserved, frequencies).run() && !moved) return true;
      run_passes(*function, "instsimplify");
      refuse_overruns(*function);
      refuse_unset_heap(*function);
      run_passes(*function, kAfterUnrolling);
      return false;
    });
  }
}

}  // namespace pqdse::tracer
