// A sponge takes in bytes at a cursor, as in `lanes[(at + i) >> 3] ^= (uint64_t)in[i] << 8 * ((at + i) & 7)`,
// and each must wait for the one before. Such a loop gets a copy that takes whole words. It runs when the
// cursor and the length are whole words, and no store can reach a cursor that is kept among the lanes.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "tracer/specialise/frequencies.hpp"
#include "tracer/specialise/runs.hpp"

namespace pqdse::tracer {
namespace {

// The byte position in `lanes[position >> 3] = ...`, or null.
llvm::Instruction* position_of(llvm::Instruction& store, const llvm::Loop& loop) {
  namespace pattern = llvm::PatternMatch;
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(store.getOperand(1));
  llvm::Instruction* position = nullptr;
  const auto word = pattern::m_LShr(pattern::m_Instruction(position), pattern::m_SpecificInt(kOffsetBits));
  const bool matches = address && address->getResultElementType()->isIntegerTy(8 * kWidestWord) &&
                       llvm::all_of(llvm::drop_end(address->operands()),
                                    [&](const llvm::Value* each) { return loop.isLoopInvariant(each); }) &&
                       match(address->getOperand(address->getNumIndices()), pattern::m_ZExtOrSelf(word));
  return matches && loop.contains(position) ? position : nullptr;
}

const llvm::SCEV* first_lane(llvm::StoreInst& store, llvm::ScalarEvolution& evolution) {
  auto* address = llvm::cast<llvm::GEPOperator>(store.getPointerOperand());
  llvm::SmallVector<const llvm::SCEV*> indices;
  for (llvm::Value* index : address->indices()) indices.push_back(evolution.getSCEV(index));
  indices.back() = evolution.getZero(indices.back()->getType());
  return evolution.getGEPExpr(address, indices);
}

llvm::StoreInst* only_store(const llvm::Loop& loop) {
  const auto writes = [](llvm::Instruction& each, bool) { return each.mayWriteToMemory() ? &each : nullptr; };
  return llvm::dyn_cast_if_present<llvm::StoreInst>(
      llvm::find_singleton<llvm::Instruction>(*loop.getHeader(), writes));
}

// The copy is made first, since LLVM can count its iterations only once its cursor is known to stay.
class WordCopy {
 public:
  WordCopy(llvm::Function& top, llvm::BasicBlock& header) : top_(top), function_(*header.getParent()) {
    LoopAnalyses code(function_);
    llvm::Loop& loop = *code.loops.getLoopFor(&header);
    llvm::BasicBlock* test = loop.getLoopPreheader();
    llvm::BasicBlock* bytes = llvm::SplitBlock(test, test->getTerminator(), &code.dominators, &code.loops);
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    llvm::cloneLoopWithPreheader(bytes, test, &loop, copies, ".words", &code.loops, &code.dominators, blocks);
    llvm::remapInstructionsInBlocks(blocks, copies);
    header_ = llvm::cast<llvm::BasicBlock>(copies[&header]);
    for (llvm::PHINode& phi : loop.getExitBlock()->phis()) {
      llvm::Value* last = phi.getIncomingValueForBlock(&header);
      phi.addIncoming(copies.count(last) ? static_cast<llvm::Value*>(copies[last]) : last, header_);
    }
    // Not false yet, or LLVM would take anything to be true of the copy.
    llvm::IRBuilder<> builder(test->getTerminator());
    llvm::Value* undecided = builder.CreateFreeze(llvm::PoisonValue::get(builder.getInt1Ty()));
    choice_ = llvm::BranchInst::Create(llvm::cast<llvm::BasicBlock>(copies[bytes]), bytes, undecided);
    llvm::ReplaceInstWithInst(test->getTerminator(), choice_);
    prepare_loops(function_);
  }

  // If it fails, the copy is never chosen, and goes.
  void finish() {
    llvm::IRBuilder<> builder(choice_);
    const std::vector<llvm::LoadInst*> cursors = hoist_cursors();
    llvm::Value* carried = drop_carried_cursors(cursors);
    llvm::Value* guard = count_words(cursors);
    LoopAnalyses code(function_);
    llvm::Loop& loop = *code.loops.getLoopFor(header_);
    const bool works = guard && as_byte_loop(loop, Origins(top_), code);
    if (works) unroll(loop, kWidestWord, code);
    choice_->setCondition(works ? builder.CreateAnd(guard, carried) : builder.getFalse());
  }

 private:
  std::vector<llvm::LoadInst*> hoist_cursors() {
    const LoopAnalyses code(function_);
    std::vector<llvm::LoadInst*> cursors;
    for (llvm::Instruction& each : llvm::make_early_inc_range(*header_)) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&each);
      if (!load || load->isVolatile() || !code.loops.getLoopFor(header_)->hasLoopInvariantOperands(load))
        continue;
      load->moveBefore(choice_->getIterator());
      cursors.push_back(load);
    }
    return cursors;
  }

  // A loop that reads its cursor for its test hands that to the next iteration. Returns whether the first
  // gets it too.
  llvm::Value* drop_carried_cursors(const std::vector<llvm::LoadInst*>& cursors) {
    llvm::IRBuilder<> builder(choice_);
    llvm::Value* same = builder.getTrue();
    for (llvm::PHINode& phi : llvm::make_early_inc_range(header_->phis())) {
      llvm::Value* cursor = phi.getIncomingValueForBlock(header_);
      if (!llvm::is_contained(cursors, cursor)) continue;
      llvm::Value* first = phi.getIncomingValue(phi.getIncomingBlock(0) == header_);
      same = builder.CreateAnd(builder.CreateICmpEQ(first, cursor), same);
      phi.replaceAllUsesWith(cursor);
      phi.eraseFromParent();
    }
    return same;
  }

  // Gives the copy a counter that starts and ends with a word. Returns when that is right, or null.
  llvm::Value* count_words(const std::vector<llvm::LoadInst*>& cursors) {
    LoopAnalyses code(function_);
    llvm::ScalarEvolution& evolution = code.evolution;
    const llvm::Loop& loop = *code.loops.getLoopFor(header_);
    llvm::StoreInst& store = *only_store(loop);
    llvm::Instruction& position = *position_of(store, loop);
    const auto* steps = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&position));
    if (!steps || steps->getLoop() != &loop || !steps->getStepRecurrence(evolution)->isOne() ||
        !evolution.hasLoopInvariantBackedgeTakenCount(&loop)) {
      return nullptr;
    }
    llvm::Type* type = position.getType();
    const llvm::SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
    if (repeats->getType()->getScalarSizeInBits() > type->getScalarSizeInBits()) return nullptr;
    llvm::SCEVExpander expander(evolution, function_.getDataLayout(), "");
    const llvm::SCEV* trips = evolution.getTripCountFromExitCount(repeats, type, &loop);
    if (!expander.isSafeToExpandAt(trips, choice_) || !expander.isSafeToExpandAt(steps->getStart(), choice_))
      return nullptr;
    llvm::Value* first = expander.expandCodeFor(steps->getStart(), type, choice_);
    llvm::Value* count = expander.expandCodeFor(trips, type, choice_);
    llvm::IRBuilder<> builder(choice_);
    uint64_t room = UINT64_MAX;  // the bytes below the nearest cursor
    for (llvm::LoadInst* cursor : cursors) {
      const std::optional<llvm::APInt> distance = evolution.computeConstantDifference(
          evolution.getSCEV(cursor->getPointerOperand()), first_lane(store, evolution));
      if (!distance || !distance->isIntN(type->getScalarSizeInBits() - 2)) return nullptr;
      room = std::min(room, distance->getZExtValue());
    }
    const llvm::APInt allowed =
        llvm::APInt(64, llvm::maxUIntN(llvm::bit_width(room)) & -uint64_t{kWidestWord})
            .zextOrTrunc(type->getScalarSizeInBits());
    llvm::Value* guard = builder.CreateIsNull(builder.CreateAnd(builder.CreateOr(first, count), ~allowed));
    guard = builder.CreateAnd(guard, builder.CreateIsNotNull(count));
    first = builder.CreateAnd(first, allowed);
    count = builder.CreateAnd(count, allowed);
    if (!cursors.empty()) {
      guard = builder.CreateAnd(
          guard, builder.CreateICmpULE(builder.CreateAdd(first, count), llvm::ConstantInt::get(type, room)));
    }
    replace_counter(loop, position, first, count);
    return guard;
  }

  void replace_counter(const llvm::Loop& loop, llvm::Instruction& position, llvm::Value* first,
                       llvm::Value* count) {
    llvm::IRBuilder<> builder(header_, header_->begin());
    llvm::PHINode* done = builder.CreatePHI(first->getType(), 2);
    builder.SetInsertPoint(header_->getFirstInsertionPt());
    position.replaceAllUsesWith(builder.CreateAdd(first, done));
    auto* latch = llvm::cast<llvm::BranchInst>(header_->getTerminator());
    builder.SetInsertPoint(latch);
    llvm::Value* next = builder.CreateAdd(done, llvm::ConstantInt::get(first->getType(), 1));
    done->addIncoming(llvm::ConstantInt::get(first->getType(), 0), loop.getLoopPreheader());
    done->addIncoming(next, header_);
    llvm::Value* old_test = latch->getCondition();
    latch->setCondition(latch->getSuccessor(0) == header_ ? builder.CreateICmpNE(next, count)
                                                          : builder.CreateICmpEQ(next, count));
    llvm::RecursivelyDeleteTriviallyDeadInstructions(old_test);
  }

  llvm::Function &top_, &function_;
  llvm::BasicBlock* header_ = nullptr;  // of the copy
  llvm::BranchInst* choice_ = nullptr;
};

}  // namespace

std::set<llvm::Function*> copy_cursor_loops(llvm::Function& top, const Reserved& reserved) {
  // Loads of the cursor, the byte and the word, and a store.
  constexpr double kAccessesOfAByte = 4;
  const Origins origins(top);
  const Frequencies frequencies(top);
  std::vector<llvm::BasicBlock*> headers;
  for (llvm::Function* function : kernel_functions(top)) {
    LoopAnalyses code(*function);
    for (llvm::Loop* loop : code.loops.getLoopsInPreorder()) {
      llvm::StoreInst* store =
          loop->getNumBlocks() == 1 && loop->getExitBlock() ? only_store(*loop) : nullptr;
      if (store && position_of(*store, *loop) &&
          llvm::isa<llvm::BranchInst>(loop->getHeader()->getTerminator()) && !reserved.has(loop) &&
          frequencies.matters(kAccessesOfAByte * frequencies.of(*store)) &&
          !as_byte_loop(*loop, origins, code)) {
        headers.push_back(loop->getHeader());
      }
    }
  }
  std::set<llvm::Function*> changed;
  for (llvm::BasicBlock* header : headers) {
    changed.insert(header->getParent());
    WordCopy(top, *header).finish();
  }
  return changed;
}

}  // namespace pqdse::tracer
