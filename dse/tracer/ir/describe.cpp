// Writes the lowered kernel down as a Program.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tracer/ir/analysis.hpp"
#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"
#include "tracer/ir/types.hpp"

namespace pqdse::tracer {
namespace {

// The loop that a branch can repeat, leave or enter.
const llvm::Loop* loop_of_branch(const llvm::BasicBlock& block, const llvm::LoopInfo& loops) {
  for (const llvm::BasicBlock* next : llvm::successors(&block)) {
    if (loops.isLoopHeader(next) && !loops.getLoopFor(next)->contains(&block)) return loops.getLoopFor(next);
  }
  const llvm::Loop* loop = loops.getLoopFor(&block);
  return loop && (loop->isLoopLatch(&block) || loop->isLoopExiting(&block)) ? loop : nullptr;
}

// What the hardware assumes in order not to come to this end.
Assumption fault_at(const llvm::Instruction& end) {
  const auto* call = llvm::dyn_cast_if_present<llvm::CallInst>(end.getPrevNode());
  if (!call)
    return {AssumptionKind::Unreached, source_place(end).text(),
            "what C leaves undefined here is not reached"};
  const llvm::Function& callee = *call->getCalledFunction();
  const std::string place = source_place(*call).text();
  if (callee.hasFnAttribute(kClaimAttribute)) {
    return {AssumptionKind::Unreached, place, callee.getFnAttribute(kClaimAttribute).getValueAsString().str(),
            callee.getFnAttribute(kSubjectAttribute).getValueAsString().str()};
  }
  const std::string name = source_name(callee);
  return {AssumptionKind::Unreached, place,
          name == "__assert_fail" ? "the assertion holds" : name + " is not reached", name};
}

class Describer {
 public:
  Describer(const Kernel& kernel, const LabelsByLine& labels, bool flatten)
      : kernel_(kernel), layout_(kernel.function->getDataLayout()), labels_(labels), flatten_(flatten) {
    out_.functions = kernel_functions(*kernel.function);
    out_.plan.place = source_place(*kernel.function).text();
    out_.plan.flatten = flatten;
  }

  Description run() {
    std::vector<std::unique_ptr<Analysis>> analyses;
    analyses.reserve(out_.functions.size());
    for (llvm::Function* function : out_.functions) {
      analyses.push_back(std::make_unique<Analysis>(*function));
      number(*function, *analyses.back());
    }
    describe_top();
    describe_roots(kernel_, instructions_, out_);
    describe_lifetimes(out_);
    for (size_t i = 0; i < analyses.size(); i++) describe_loops(*analyses[i]);
    for (uint32_t id = 0; id < instructions_.size(); id++) {
      describe(*instructions_[id], program_.instructions[id],
               *analyses[out_.ids[instructions_[id]->getFunction()]]);
    }
    for (const Instruction& call : program_.instructions) {
      const uint32_t loop = program_.blocks[call.block].loop;
      if (call.opcode == Opcode::Call && loop != kNone && (flatten_ || has_loops(call.callee)))
        program_.loops[loop].innermost = false;
    }
    return std::move(out_);
  }

 private:
  uint32_t width_of(llvm::Type* type) const {
    return type->isSized() ? layout_.getTypeSizeInBits(type).getFixedValue() : 0;
  }

  uint32_t file_id(const std::string& name) {
    const auto found = std::ranges::find(program_.files, name);
    if (found != program_.files.end()) return found - program_.files.begin();
    program_.files.push_back(name);
    return program_.files.size() - 1;
  }

  void number(llvm::Function& function, Analysis& analysis) {
    const uint32_t id = out_.ids[&function] = program_.functions.size();
    Function& described = program_.functions.emplace_back();
    described.name = source_name(function);
    described.entry = program_.blocks.size();
    described.result_width = width_of(function.getReturnType());
    for (llvm::Argument& argument : function.args()) {
      described.parameters.push_back({parameter_name(argument), "", width_of(argument.getType())});
      described.parameters.back().range = analysis.range(argument);
    }
    std::set<std::string> unused;
    describe_signature(function, described, id == 0 ? declarations_ : unused);
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
      const uint32_t block_id = out_.ids[block] = program_.blocks.size();
      const uint32_t first = instructions_.size();
      for (llvm::Instruction& instruction : *block) {
        const std::optional<Opcode> opcode =
            analysis.only_assumed(instruction) ? std::nullopt : opcode_of(instruction);
        if (llvm::isa<llvm::AssumeInst>(instruction)) {
          out_.plan.promises.push_back({AssumptionKind::Range, source_place(instruction).text(),
                                        "the range that is stated here holds"});
        }
        if (!opcode) continue;
        out_.ids[&instruction] = instructions_.size();
        instructions_.push_back(&instruction);
        program_.instructions.emplace_back().opcode = *opcode;
        program_.instructions.back().block = block_id;
      }
      program_.blocks.push_back({id, first, static_cast<uint32_t>(instructions_.size()) - first});
    }
  }

  void describe_top() {
    const llvm::Function& top = *kernel_.function;
    declarations_.insert(kernel_.declarations.begin(), kernel_.declarations.end());
    program_.declarations.assign(declarations_.begin(), declarations_.end());
    out_.plan.directives = kernel_.directives;
    const auto obstruct = [&](const std::string& reason) {
      program_.obstacles.push_back(out_.plan.place + ": " + program_.functions[0].name + reason);
    };
    if (top.getReturnType()->isPointerTy())
      obstruct(" returns a pointer, and hardware has addresses of its own. Return an index.");
    if (llvm::any_of(top.args(),
                     [](const llvm::Argument& each) { return each.hasPointeeInMemoryValueAttr(); }))
      obstruct(" takes or returns a large struct by value, which no register holds. Pass a pointer.");
  }

  void describe_loops(Analysis& analysis) {
    for (const llvm::Loop* loop : analysis.loops().getLoopsInPreorder()) {
      const uint32_t id = loop_ids_[loop] = program_.loops.size();
      const SourcePlace start = source_place(*loop);
      Loop& described = program_.loops.emplace_back();
      described.label = label_of(*loop, labels_);
      described.independent = llvm::StringRef(described.label).ends_with(kIndependentSuffix);
      if (described.independent) described.label.resize(described.label.size() - kIndependentSuffix.size());
      described.header = out_.ids[loop->getHeader()];
      described.function = program_.blocks[described.header].function;
      described.parent = loop->getParentLoop() ? loop_ids_[loop->getParentLoop()] : kNone;
      described.file = file_id(start.file);
      described.line = start.line;
      described.innermost = loop->isInnermost();
      described.trip_count = analysis.trip_count(*loop);
      described.max_trips = analysis.max_trips(*loop);
      for (const llvm::BasicBlock* block : loop->blocks()) {
        program_.blocks[out_.ids[block]].loop = id;
        program_.blocks[out_.ids[block]].depth = loop->getLoopDepth();
      }
    }
  }

  bool has_loops(uint32_t function) {
    if (const auto known = has_loops_.find(function); known != has_loops_.end()) return known->second;
    const auto loops_in = [&](const llvm::Function* member) {
      return std::ranges::any_of(program_.loops,
                                 [&](const Loop& loop) { return loop.function == out_.ids[member]; });
    };
    return has_loops_[function] = std::ranges::any_of(kernel_functions(*out_.functions[function]), loops_in);
  }

  Operand operand(const llvm::Value* value, const llvm::Instruction& user) {
    if (!value || value->getType()->isAggregateType()) refuse_at(user, "pass this struct by pointer.");
    Operand result{.width = width_of(value->getType())};
    if (value->getType()->isFloatingPointTy() && result.width != 32 && result.width != 64) {
      refuse_at(user, "only float and double have a hardware model. Use one of them.");
    }
    llvm::APInt offset(64, 0);
    if (llvm::isa<llvm::Instruction>(value)) {
      result.kind = OperandKind::Instruction;
      if (!out_.ids.contains(value)) refuse_at(user, "no hardware model exists for this expression.");
      result.index = out_.ids[value];
    } else if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) {
      result.kind = OperandKind::Argument;
      result.index = argument->getArgNo();
    } else if (value->getType()->isPointerTy()) {
      const llvm::Value* base = value->stripAndAccumulateConstantOffsets(layout_, offset, true);
      result.constant = offset.getZExtValue();
      if (llvm::isa<llvm::Function>(base))
        result.constant = callees_.try_emplace(base, callees_.size() + 1).first->second;
      if (out_.roots.contains(base)) {
        result.kind = OperandKind::Array;
        result.index = out_.roots[base];
      }
    } else if (!llvm::isa<llvm::UndefValue>(value)) {
      const auto* bits = llvm::dyn_cast_if_present<llvm::ConstantInt>(llvm::ConstantFoldCastOperand(
          llvm::Instruction::BitCast, const_cast<llvm::Constant*>(llvm::cast<llvm::Constant>(value)),
          llvm::Type::getIntNTy(value->getContext(), result.width), layout_));
      if (!bits || !bits->getValue().isIntN(64)) refuse_at(user, "this constant is wider than 64 bits.");
      result.constant = bits->getZExtValue();
    }
    return result;
  }

  void describe_operands(llvm::Instruction& instruction, Instruction& described) {
    const auto add = [&](const llvm::Value* value) -> Operand& {
      return described.operands.emplace_back(operand(value, instruction));
    };
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      for (const llvm::Use& use : phi->incoming_values())
        add(use).block = out_.ids[phi->getIncomingBlock(use)];
    } else if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      add(address->getPointerOperand());
      llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> indices;
      llvm::APInt offset(64, 0);
      address->collectOffset(layout_, 64, indices, offset);
      for (const auto& [index, scale] : indices) add(index).scale = scale.getSExtValue();
      if (!offset.isZero()) add(llvm::ConstantInt::get(address->getContext(), offset)).scale = 1;
    } else if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) {
      if (branch->isConditional()) add(branch->getCondition());
      for (const llvm::BasicBlock* next : llvm::successors(branch))
        described.targets.push_back(out_.ids[next]);
    } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
      add(choice->getCondition());
      described.targets = {out_.ids[choice->getDefaultDest()]};
      for (const auto& option : choice->cases())
        add(option.getCaseValue()).block = out_.ids[option.getCaseSuccessor()];
    } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      for (const llvm::Value* argument : call->args()) add(argument);
    } else if (described.opcode == Opcode::Return && instruction.getNumOperands() > 0 &&
               instruction.getOperand(0)->getType()->isStructTy()) {
      llvm::Value* fields = instruction.getOperand(0);
      for (unsigned i = 0; i < fields->getType()->getStructNumElements(); i++)
        add(llvm::FindInsertedValue(fields, i));
    } else if (described.opcode != Opcode::Alloca) {
      for (const llvm::Value* value : instruction.operands()) add(value);
    }
  }

  // A byte array may lie anywhere, however many of its bytes are moved at once.
  uint32_t word_of(const llvm::Instruction& access, uint32_t bytes) const {
    const uint64_t promised = std::max<uint64_t>(
        llvm::getLoadStoreAlignment(&access).value(),
        llvm::bit_floor(element_bytes(*llvm::getLoadStorePointerOperand(&access), layout_)));
    return flatten_ ? std::min<uint64_t>(bytes, promised) : bytes;
  }

  void describe(llvm::Instruction& instruction, Instruction& described, Analysis& analysis) {
    const SourcePlace source = source_place(instruction);
    described.file = file_id(source.file);
    described.line = source.line;
    described.name = instruction.getName();
    described.is_volatile = instruction.isVolatile();
    described.width =
        width_of(is_memory(described.opcode) ? llvm::getLoadStoreType(&instruction) : instruction.getType());
    described.induction =
        flatten_ ? analysis.is_counter(instruction) : instruction.getName().contains("indvars");
    describe_operands(instruction, described);
    analysis.fill_bits(instruction, described);
    out_.plan.ranges.push_back(analysis.range(instruction));
    out_.plan.words.push_back(is_memory(described.opcode) ? word_of(instruction, described.width / 8) : 0);
    out_.plan.needs_value.push_back(is_used_read(instruction));
    out_.plan.moves_pointer.push_back(is_memory(described.opcode) &&
                                      llvm::getLoadStoreType(&instruction)->isPointerTy());
    if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
      described.detail = llvm::CmpInst::getPredicateName(compare->getPredicate());
    } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      described.detail = math_name(*call->getCalledFunction());
      if (described.opcode == Opcode::Call) described.callee = out_.ids[call->getCalledFunction()];
    } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
      // The compiler's own default for a switch that it knows to be complete.
      if (!instruction.getPrevNode() && !instruction.getDebugLoc()) return;
      described.fault = out_.plan.faults.size();
      out_.plan.faults.push_back(fault_at(instruction));
    } else if (described.opcode == Opcode::FloatCast) {
      described.detail = instruction.getOpcodeName();
    } else if (described.opcode == Opcode::Alloca) {
      described.array = out_.roots[&instruction];
    } else if (is_branch(described.opcode)) {
      if (const llvm::Loop* loop = loop_of_branch(*instruction.getParent(), analysis.loops()))
        described.loop = loop_ids_[loop];
    } else if (is_memory(described.opcode)) {
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(llvm::getLoadStorePointerOperand(&instruction), objects, nullptr, 0);
      for (const llvm::Value* object : objects) {
        if (out_.roots.contains(object))
          out_.plan.reaches.emplace(out_.ids[&instruction], out_.roots[object]);
      }
    }
  }

  const Kernel& kernel_;
  const llvm::DataLayout& layout_;
  const LabelsByLine& labels_;
  bool flatten_;
  Description out_;
  Program& program_ = out_.plan.program;
  std::vector<llvm::Instruction*> instructions_;
  std::map<const llvm::Loop*, uint32_t> loop_ids_;
  std::map<const llvm::Value*, uint64_t> callees_;  // a number for each function whose address is a value
  std::map<uint32_t, bool> has_loops_;
  std::set<std::string> declarations_;
};

}  // namespace

Description describe(const Kernel& kernel, const LabelsByLine& labels, bool flatten) {
  return Describer(kernel, labels, flatten).run();
}

}  // namespace pqdse::tracer
