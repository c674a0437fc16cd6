// Code that is written out, round after round, becomes a loop again, so that one round's logic serves them
// all. The architect can open it with `unroll`.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

#include "tracer/ir/source.hpp"
#include "tracer/specialise/block_graph.hpp"
#include "tracer/specialise/loops.hpp"

namespace pqdse::tracer {
namespace {

// No shorter block can hold a repeat that is worth a loop.
constexpr size_t kShortestBlock = 48;
// A loop of its own takes cycles, and keeps the loop around it from being pipelined. Joining that loop does
// not.
constexpr double kLeastGatesForLoop = 10'000, kLeastGatesToJoin = 3'000;
constexpr uint32_t kLeastIterationsForLoop = 4;
constexpr size_t kLongestChoice = 4;  // more constants make a table

bool pays(double saved, double added, double least) { return saved >= least && saved >= 2 * added; }

class Reroller {
 public:
  Reroller(llvm::BasicBlock& block, BlockGraph code, repeats::Repeat repeat)
      : block_(block), code_(std::move(code)), repeat_(std::move(repeat)), builder_(block.getContext()) {
    for (const repeats::Row& row : repeat_.rows) {
      for (const uint32_t node : row.nodes) rolled_.insert(code_.values[node]);
    }
  }

  bool pays_as_loop() const {
    return repeat_.iterations >= kLeastIterationsForLoop &&
           pays(repeat_.saved_gates, repeat_.register_gates + repeat_.multiplexer_gates, kLeastGatesForLoop);
  }

  // The block's other code would then run more often, so it must be harmless.
  bool pays_if_joined() const {
    const auto may_run_again = [&](const llvm::Instruction& each) {
      return each.isTerminator() || llvm::isa<llvm::PHINode>(each) || rolled_.contains(&each) ||
             (!each.mayReadOrWriteMemory() && llvm::isSafeToSpeculativelyExecute(&each));
    };
    return pays(repeat_.saved_gates, repeat_.multiplexer_gates, kLeastGatesToJoin) &&
           llvm::all_of(block_, may_run_again);
  }

  bool pays_somehow() const { return pays_as_loop() || pays_if_joined(); }

  // The block must be a loop whose state is that of the repeat.
  bool can_join(const llvm::Loop* loop) const {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block_.getTerminator());
    if (!loop || loop->getNumBlocks() > 1 || !branch || !branch->isConditional()) return false;
    for (const repeats::Row& row : repeat_.rows) {
      for (const uint32_t node : row.earlier) {
        if (node == repeats::kAbsent || !state(node) ||
            !llvm::all_of(state(node)->users(), [&](llvm::User* user) { return rolled_.contains(user); }))
          return false;
      }
    }
    return true;
  }

  void make_loop() {
    llvm::BasicBlock* after = block_.splitBasicBlock(move_users_to_end());
    llvm::BasicBlock* body =
        llvm::BasicBlock::Create(block_.getContext(), "repeat", block_.getParent(), after);
    block_.getTerminator()->setSuccessor(0, body);
    builder_.SetInsertPoint(body);
    llvm::Value* is_last = add_counter(*body, {&block_}, repeat_.iterations, Wraps::No);
    const auto lines = add_rows(*body);
    for (size_t row = 0; row < lines.size(); ++row) {
      for (size_t distance = 1; distance < lines[row].size(); ++distance) {
        auto* phi = llvm::cast<llvm::PHINode>(lines[row][distance]);
        const uint32_t initial = repeat_.rows[row].earlier[distance - 1];
        phi->addIncoming(initial == repeats::kAbsent ? llvm::Constant::getNullValue(phi->getType())
                                                     : code_.values[initial],
                         &block_);
        phi->addIncoming(lines[row][distance - 1], body);
      }
    }
    const llvm::Instruction& first = instruction(repeat_.rows[0].nodes[0]);
    const std::string label = "repeat" + std::to_string(source_place(first).line);
    builder_.CreateCondBr(is_last, after, body)
        ->setMetadata(llvm::LLVMContext::MD_loop, loop_mark(block_.getContext(), label, first.getDebugLoc()));
    replace_rows(lines);
  }

  // Each iteration of the loop becomes several. All that is not repeated changes only in the last of them.
  void join(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    const uint64_t trips = evolution.getSmallConstantTripCount(&loop);
    std::vector<std::pair<llvm::PHINode*, llvm::Value*>> others;  // each with its step, if it is a counter
    for (llvm::PHINode& phi : block_.phis())
      others.emplace_back(&phi, trips ? step_of(phi, loop, evolution) : nullptr);
    std::vector<llvm::BasicBlock*> entries(llvm::pred_begin(&block_), llvm::pred_end(&block_));
    std::erase(entries, &block_);
    builder_.SetInsertPoint(move_users_to_end());
    llvm::Value* is_last = add_counter(block_, entries, repeat_.iterations, Wraps::Yes);
    const auto lines = add_rows(block_);
    std::vector<std::vector<llvm::PHINode*>> states(lines.size());
    for (size_t row = 0; row < lines.size(); ++row) {
      for (const uint32_t node : repeat_.rows[row].earlier) states[row].push_back(state(node));
    }
    replace_rows(lines);
    auto* branch = llvm::cast<llvm::BranchInst>(block_.getTerminator());
    builder_.SetInsertPoint(branch);
    for (size_t row = 0; row < lines.size(); ++row) {
      for (size_t at = 0; at < states[row].size(); ++at) {
        auto* phi = llvm::cast<llvm::PHINode>(lines[row][at + 1]);
        for (llvm::BasicBlock* entry : entries)
          phi->addIncoming(states[row][at]->getIncomingValueForBlock(entry), entry);
        llvm::Value* last = states[row][at]->getIncomingValueForBlock(&block_);
        llvm::Value* next =
            last == lines[row][at] ? last : builder_.CreateSelect(is_last, last, lines[row][at]);
        phi->addIncoming(next, &block_);
        // The two are equal when the loop ends, and this way one register holds them.
        if (auto* result = llvm::dyn_cast<llvm::Instruction>(last); result && result->getParent() == &block_)
          result->replaceUsesOutsideBlock(next, &block_);
      }
    }
    for (const auto& [phi, step] : others)
      phi->setIncomingValueForBlock(
          &block_, builder_.CreateSelect(is_last, phi->getIncomingValueForBlock(&block_), phi));
    const bool repeats_if_true = branch->getSuccessor(0) == &block_;
    if (!trips)
      return branch->setCondition(
          builder_.CreateSelect(is_last, branch->getCondition(), builder_.getInt1(repeats_if_true)));
    // With one counter for all, the loop's length and the bounds of its indices can still be proved.
    llvm::PHINode* phase = counter_;
    llvm::Value* ends = add_counter(block_, entries, trips * repeat_.iterations, Wraps::No);
    branch->setCondition(repeats_if_true ? builder_.CreateNot(ends) : ends);
    if (!llvm::isPowerOf2_32(repeat_.iterations) || entries.size() > 1) return;
    builder_.SetInsertPoint(block_.getFirstNonPHIIt());
    phase->replaceAllUsesWith(builder_.CreateAnd(counter_, repeat_.iterations - 1));
    llvm::Value* whole = builder_.CreateLShr(counter_, llvm::Log2_32(repeat_.iterations));
    for (const auto& [phi, step] : others) {
      if (!step) continue;
      llvm::Value* moved = builder_.CreateMul(builder_.CreateZExtOrTrunc(whole, phi->getType()), step);
      phi->replaceAllUsesWith(builder_.CreateAdd(moved, phi->getIncomingValueForBlock(entries[0])));
    }
  }

 private:
  enum class Wraps : bool { No, Yes };
  // By row: its result, and then those of earlier iterations.
  using Lines = std::vector<std::vector<llvm::Value*>>;

  llvm::Instruction& instruction(uint32_t node) const {
    return *llvm::cast<llvm::Instruction>(code_.values[node]);
  }

  llvm::PHINode* state(uint32_t node) const {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(code_.values[node]);
    return phi && phi->getParent() == &block_ ? phi : nullptr;
  }

  static llvm::Value* step_of(llvm::PHINode& phi, const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    const auto* sequence = phi.getType()->isIntegerTy()
                               ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi))
                               : nullptr;
    if (!sequence || sequence->getLoop() != &loop) return nullptr;
    const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(sequence->getStepRecurrence(evolution));
    return step ? step->getValue() : nullptr;
  }

  // Returns the first instruction that is to follow the loop.
  llvm::Instruction* move_users_to_end() {
    llvm::Instruction *end = block_.getTerminator(), *first = nullptr;
    uint32_t last = 0;
    for (const repeats::Row& row : repeat_.rows) last = std::max(last, row.nodes.back());
    for (uint32_t node = 0; node < code_.values.size(); ++node) {
      const auto* each = llvm::dyn_cast<llvm::Instruction>(code_.values[node]);
      if (!each || each->getParent() != &block_ || each == end || llvm::isa<llvm::PHINode>(each)) continue;
      if (!repeat_.depends[node] && node < last) continue;
      instruction(node).moveBefore(end->getIterator());
      if (!first) first = &instruction(node);
    }
    return first;
  }

  // It counts from 0. Returns whether it is at its last value.
  llvm::Value* add_counter(llvm::BasicBlock& header, llvm::ArrayRef<llvm::BasicBlock*> entries,
                           uint64_t count, Wraps wraps) {
    counter_ = llvm::PHINode::Create(builder_.getInt64Ty(), 2, wraps == Wraps::Yes ? "phase" : "round");
    counter_->insertInto(&header, header.begin());
    for (llvm::BasicBlock* entry : entries) counter_->addIncoming(builder_.getInt64(0), entry);
    llvm::Value* is_last = builder_.CreateICmpUGE(counter_, builder_.getInt64(count - 1));
    llvm::Value* next = builder_.CreateNUWAdd(counter_, builder_.getInt64(1));
    counter_->addIncoming(
        wraps == Wraps::Yes ? builder_.CreateSelect(is_last, builder_.getInt64(0), next) : next, &header);
    return is_last;
  }

  Lines add_rows(llvm::BasicBlock& header) {
    Lines lines;
    for (const repeats::Row& row : repeat_.rows) {
      std::vector<llvm::Value*>& line = lines.emplace_back(1, nullptr);
      while (line.size() <= row.earlier.size()) {
        const uint32_t initial = row.earlier[line.size() - 1];
        const llvm::Value& model = *code_.values[initial == repeats::kAbsent ? row.nodes[0] : initial];
        auto* phi = llvm::PHINode::Create(model.getType(), 2, source_name(model) + ".");
        line.push_back(phi);
        phi->insertInto(&header, header.begin());
      }
    }
    for (size_t number = 0; number < lines.size(); ++number) {
      const repeats::Row& row = repeat_.rows[number];
      const llvm::Instruction& first = instruction(row.nodes[0]);
      builder_.SetCurrentDebugLocation(first.getDebugLoc());
      llvm::Instruction* copy = first.clone();
      copy->dropUBImplyingAttrsAndMetadata();
      copy->dropPoisonGeneratingAnnotations();
      for (unsigned slot = 0; slot < row.sources.size(); ++slot) {
        const repeats::Source& source = row.sources[slot];
        copy->setOperand(slot, source.row == repeats::kAbsent ? choose(source.values)
                                                              : lines[source.row][source.distance]);
      }
      lines[number][0] = builder_.Insert(copy, source_name(first) + ".");
    }
    return lines;
  }

  // The one for this iteration.
  llvm::Value* choose(const std::vector<uint32_t>& nodes) {
    std::vector<llvm::Value*> values;
    values.reserve(nodes.size());
    for (const uint32_t node : nodes) values.push_back(code_.values[node]);
    if (values.size() > kLongestChoice && llvm::all_of(values, llvm::IsaPred<llvm::ConstantInt>)) {
      std::vector<llvm::Constant*> entries;
      entries.reserve(values.size());
      for (llvm::Value* value : values) entries.push_back(llvm::cast<llvm::Constant>(value));
      entries.resize(repeat_.iterations, entries.back());
      auto* type = llvm::ArrayType::get(values[0]->getType(), entries.size());
      auto* table =
          new llvm::GlobalVariable(*block_.getModule(), type, true, llvm::GlobalValue::InternalLinkage,
                                   llvm::ConstantArray::get(type, entries), "round_constants");
      return builder_.CreateLoad(type->getElementType(),
                                 builder_.CreateInBoundsGEP(type->getElementType(), table, counter_));
    }
    for (uint64_t bit = 1; values.size() > 1; bit *= 2) {
      llvm::Value* is_odd = builder_.CreateIsNotNull(builder_.CreateAnd(counter_, bit));
      for (size_t at = 0; at < values.size(); at += 2)
        values[at / 2] =
            at + 1 < values.size() ? builder_.CreateSelect(is_odd, values[at + 1], values[at]) : values[at];
      values.resize((values.size() + 1) / 2);
    }
    return values[0];
  }

  // Any that is still used is in its line when the last iteration ends.
  void replace_rows(const Lines& lines) {
    for (size_t number = 0; number < lines.size(); ++number) {
      size_t distance = repeat_.iterations;
      for (const uint32_t node : repeat_.rows[number].nodes) {
        llvm::Instruction& old = instruction(node);
        old.replaceAllUsesWith(--distance < lines[number].size() ? lines[number][distance]
                                                                 : llvm::PoisonValue::get(old.getType()));
        old.eraseFromParent();
      }
    }
  }

  llvm::BasicBlock& block_;
  BlockGraph code_;
  repeats::Repeat repeat_;
  llvm::IRBuilder<> builder_;
  llvm::SmallPtrSet<const llvm::Value*, 32> rolled_;
  llvm::PHINode* counter_ = nullptr;  // the latest
};

std::optional<Reroller> find_rounds(llvm::BasicBlock& block) {
  if (block.size() < kShortestBlock) return {};
  BlockGraph code(block);
  std::optional<repeats::Repeat> repeat = repeats::find_repeat(code.graph);
  if (!repeat) return {};
  return std::optional<Reroller>(std::in_place, block, std::move(code), std::move(*repeat));
}

// Returns whether it changed the block.
bool reroll_block(llvm::BasicBlock& block, const Reserved& reserved) {
  std::optional<Reroller> rounds = find_rounds(block);
  if (!rounds || !rounds->pays_somehow()) return false;
  LoopAnalyses code(*block.getParent());
  llvm::Loop* loop = code.loops.getLoopFor(&block);
  for (const llvm::Loop* around = loop; around; around = around->getParentLoop()) {
    if (reserved.has(around)) return false;
  }
  if (rounds->pays_if_joined() && rounds->can_join(loop)) {
    rounds->join(*loop, code.evolution);
  } else if (rounds->pays_as_loop()) {
    rounds->make_loop();
  } else {
    return false;
  }
  return true;
}

}  // namespace

void reroll(const Kernel& kernel, const LabelsByLine& labels) {
  const Reserved reserved(kernel, labels);
  for (llvm::Function* function : kernel_functions(*kernel.function)) {
    const auto has_rounds = [](llvm::BasicBlock& block) {
      const std::optional<Reroller> rounds = find_rounds(block);
      return rounds && rounds->pays_somehow();
    };
    if (llvm::none_of(*function, has_rounds)) continue;
    run_passes(*function, "simplifycfg,loop-mssa(loop-rotate),simplifycfg");
    bool changed = false;
    // What is left before and after a new loop may hold another, as where a hash has several kinds of round.
    for (llvm::BasicBlock& block : *function) {
      while (reroll_block(block, reserved)) changed = true;
    }
    if (changed) run_passes(*function, "instsimplify,adce,early-cse");
  }
}

}  // namespace pqdse::tracer
