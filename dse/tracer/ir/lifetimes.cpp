// Which locals are never alive together. The answer is kept on each, since lowering drops LLVM's markers.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/StackLifetime.h>

#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

// The local's own number, then those of its rivals.
constexpr llvm::StringLiteral kRivalsMark = "pqdse.rivals";

std::vector<llvm::AllocaInst*> locals_of(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) locals.push_back(local);
  }
  return locals;
}

std::vector<uint64_t> marked_numbers(const llvm::Value* value) {
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(value);
  const llvm::MDNode* mark = local ? local->getMetadata(kRivalsMark) : nullptr;
  std::vector<uint64_t> numbers;
  for (unsigned i = 0; mark && i < mark->getNumOperands(); i++)
    numbers.push_back(llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(i))->getZExtValue());
  return numbers;
}

}  // namespace

void mark_lifetimes(llvm::Function& top) {
  const std::vector<llvm::Function*> functions = kernel_functions(top);
  std::map<const llvm::Function*, std::vector<llvm::AllocaInst*>> own, within;
  std::map<const llvm::AllocaInst*, std::vector<llvm::Metadata*>> marks;
  for (llvm::Function* function : functions) {
    for (const llvm::AllocaInst* local : own[function] = locals_of(*function)) {
      llvm::Constant* number = llvm::IRBuilder<>(top.getContext()).getInt32(marks.size());
      marks[local] = {llvm::ConstantAsMetadata::get(number)};
    }
  }
  for (llvm::Function* function : functions) {
    for (const llvm::Function* member : kernel_functions(*function))
      llvm::append_range(within[function], own[member]);
  }
  for (llvm::Function* function : functions) {
    const std::vector<const llvm::AllocaInst*> locals(own[function].begin(), own[function].end());
    const std::vector<llvm::CallInst*> calls = calls_in(*function);
    llvm::StackLifetime lifetimes(*function, locals, llvm::StackLifetime::LivenessType::May);
    lifetimes.run();
    for (llvm::AllocaInst* local : own[function]) {
      llvm::SetVector<const llvm::AllocaInst*> rivals;
      for (const llvm::AllocaInst* other : locals) {
        if (lifetimes.getLiveRange(local).overlaps(lifetimes.getLiveRange(other))) rivals.insert(other);
      }
      for (const llvm::CallInst* call : calls) {
        const std::vector<llvm::AllocaInst*>& inside = within[call->getCalledFunction()];
        if (!inside.empty() && lifetimes.isReachable(call) && lifetimes.isAliveAfter(local, call))
          rivals.insert_range(inside);
      }
      std::vector<llvm::Metadata*> mark = marks[local];
      for (const llvm::AllocaInst* rival : rivals) mark.push_back(marks[rival][0]);
      local->setMetadata(kRivalsMark, llvm::MDNode::get(top.getContext(), mark));
    }
  }
}

void describe_lifetimes(Description& out) {
  std::map<uint32_t, std::vector<uint64_t>> marks;  // by root
  for (const auto& [value, root] : out.roots) {
    if (std::vector<uint64_t> numbers = marked_numbers(value); !numbers.empty()) marks[root] = numbers;
  }
  for (const auto& [a, first] : marks) {
    for (const auto& [b, second] : marks) {
      if (!llvm::is_contained(first, second[0]) && !llvm::is_contained(second, first[0]))
        out.plan.roots[a].never_with.insert(b);
    }
  }
}

}  // namespace pqdse::tracer
