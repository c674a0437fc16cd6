// Chooses the callees that are built once for all their call sites. Every other is inlined.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tracer/ir/analysis.hpp"
#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

// Sizes are in adders, roughly.
constexpr double kLoopSize = 6;  // a counter, its test and a controller's stages
constexpr double kCallSize = 3;
constexpr double kLeastSizeSaved = 16;
// A call drains the pipeline round it, and keeps its arrays out of registers. So the callee must do this many
// operations, or else its copies must add up to as many.
constexpr double kLeastWork = 1024;
constexpr double kTripsIfUnknown = 64;
constexpr int kSharingRounds = 3;
constexpr uint64_t kMaxInlinedInstructions = 2'000'000;

double size_of(const llvm::Instruction& instruction) {
  const bool by_constant =
      instruction.getNumOperands() == 2 && llvm::isa<llvm::Constant>(instruction.getOperand(1));
  if (instruction.getOpcode() == llvm::Instruction::Mul) return by_constant ? 3 : 10;
  if (instruction.isIntDivRem()) return by_constant ? 6 : 30;
  if (instruction.isShift()) return by_constant ? 0 : 2;
  if (llvm::isa<llvm::MemIntrinsic>(instruction)) return kLoopSize + 2;
  if (instruction.isLifetimeStartOrEnd()) return 0;
  return llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::SelectInst, llvm::LoadInst, llvm::StoreInst,
                   llvm::PHINode, llvm::IntrinsicInst>(instruction);
}

llvm::Function* defined_callee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

class CalleeChooser {
 public:
  explicit CalleeChooser(const Kernel& kernel) : kernel_(kernel) { visit(*kernel.function); }

  bool run() {
    while (llvm::count_if(order_, [&](llvm::Function* each) { return follow_pointers(*each); })) continue;
    for (llvm::Function* function : order_) measure(*function);
    for (llvm::Function* function : llvm::reverse(order_)) find_unrolled_calls(*function);
    // A callee's copies depend on which of its callers are shared, and its size on which of its callees are.
    for (int round = 0; round < kSharingRounds; round++) {
      count_copies();
      for (llvm::Function* function : llvm::drop_end(order_)) decide(*function);
    }
    bool any = false;
    for (llvm::Function* function : order_) {
      if (callees_[function].shared) function->removeFnAttr(llvm::Attribute::AlwaysInline);
      any |= callees_[function].shared;
    }
    return any;
  }

 private:
  struct Callee {
    std::vector<llvm::CallInst*> calls;  // that it makes
    // The parameters whose origin it must see, and null if it must see a global's. Later stages follow a
    // pointer through memory, to `free` or to a test only inside one function.
    std::set<const llvm::Argument*> followed;
    // The first function of its recursion, or else itself. The others are inlined, and that one becomes a
    // loop.
    const llvm::Function* head = nullptr;
    bool unrolled = false;
    bool shared = false;
    double copies = 0;
    double own_size = 0;
    double size = 0;  // with all that is inlined in it
    double work = 0;  // operations in one call
  };

  static double call_size(const llvm::Function& function) { return kCallSize + function.arg_size() / 2.0; }

  // Lists callees before their callers.
  void visit(llvm::Function& function) {
    if (!callees_.try_emplace(&function).second) return;
    Callee& caller = callees_[&function];
    caller.head = &function;
    active_.push_back(&function);
    for (llvm::CallInst* call : calls_in(function)) {
      if (!defined_callee(*call)) continue;
      caller.calls.push_back(call);
      visit(*call->getCalledFunction());
      const llvm::Function* head = callees_[call->getCalledFunction()].head;
      if (llvm::find(active_, head) < llvm::find(active_, caller.head)) caller.head = head;
    }
    active_.pop_back();
    order_.push_back(&function);
  }

  // Whether it found more.
  bool follow_pointers(llvm::Function& function) {
    std::set<const llvm::Argument*>& followed = callees_[&function].followed;
    const size_t known = followed.size();
    const auto follow = [&](const llvm::Value* pointer) {
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
      for (const llvm::Value* object : objects) {
        if (llvm::isa<llvm::Argument, llvm::GlobalVariable>(object))
          followed.insert(llvm::dyn_cast<llvm::Argument>(object));
      }
    };
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (const llvm::Function* callee = defined_callee(instruction)) {
        for (const llvm::Argument* parameter : std::set(callees_[callee].followed)) {
          if (parameter) follow(call->getArgOperand(parameter->getArgNo()));
          if (!parameter) followed.insert(nullptr);
        }
      } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)
                     ? llvm::getLoadStoreType(&instruction)->isPointerTy()
                 : call ? is_heap_function(*call->getCalledFunction())
                        : llvm::isa<llvm::ReturnInst>(instruction) || tests_identity(instruction)) {
        for (const llvm::Value* operand : instruction.operands()) {
          if (operand->getType()->isPointerTy()) follow(operand);
        }
      }
    }
    return followed.size() > known;
  }

  static bool tests_identity(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::ICmpInst>(instruction) &&
           llvm::any_of(instruction.operands(), llvm::IsaPred<llvm::ConstantPointerNull, llvm::Function>);
  }

  bool can_share(const llvm::Function& function) {
    const Callee& callee = callees_[&function];
    return function.hasFnAttribute(kShareableAttribute) && !function.getReturnType()->isPointerTy() &&
           callee.head == &function && !callee.unrolled && callee.followed.empty();
  }

  // A loop that a pragma unrolls cannot keep a call.
  bool is_unrolled(const llvm::Loop* loop) const {
    if (!loop) return false;
    const std::string marked = marked_label(*loop);
    llvm::StringRef label = marked;
    label.consume_back(kIndependentSuffix);
    return llvm::any_of(kernel_.directives.lanes, [&](const auto& each) { return each.label == label; }) ||
           is_unrolled(loop->getParentLoop());
  }

  void find_unrolled_calls(llvm::Function& function) {
    const Callee& caller = callees_[&function];
    if (caller.calls.empty() || kernel_.directives.lanes.empty()) return;
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::CallInst* call : caller.calls)
      callees_[call->getCalledFunction()].unrolled |=
          caller.unrolled || is_unrolled(loops.getLoopFor(call->getParent()));
  }

  void measure(llvm::Function& function) {
    LoopAnalyses code(function);
    double size = 0, work = 0;
    for (const llvm::BasicBlock& block : function) {
      double runs = 1;
      for (const llvm::Loop* loop = code.loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
        const unsigned trips = code.evolution.getSmallConstantTripCount(loop);
        runs *= trips ? trips : kTripsIfUnknown;
      }
      if (code.loops.isLoopHeader(&block)) size += kLoopSize;
      for (const llvm::Instruction& instruction : block) {
        const llvm::Function* callee = defined_callee(instruction);
        size += size_of(instruction);
        work += runs * (callee ? callees_[callee].work : size_of(instruction));
      }
    }
    callees_[&function].own_size = size;
    callees_[&function].work = work;
  }

  // One that closes a recursion becomes a jump.
  bool recurs(const llvm::CallInst& call) {
    return callees_[call.getFunction()].head == call.getCalledFunction() ||
           call.getCalledFunction() == call.getFunction();
  }

  void count_copies() {
    for (auto& [function, callee] : callees_) callee.copies = function == kernel_.function;
    for (const llvm::Function* function : llvm::reverse(order_)) {
      const Callee& caller = callees_[function];
      for (const llvm::CallInst* call : caller.calls) {
        if (!recurs(*call)) callees_[call->getCalledFunction()].copies += caller.shared ? 1 : caller.copies;
      }
    }
  }

  void decide(const llvm::Function& function) {
    Callee& callee = callees_[&function];
    double size = callee.own_size;
    for (const llvm::CallInst* call : callee.calls) {
      const llvm::Function& inner = *call->getCalledFunction();
      size += callees_[&inner].shared || recurs(*call) ? call_size(inner) : callees_[&inner].size;
    }
    const double saving = (callee.copies - 1) * size - (callee.copies + 1) * call_size(function);
    callee.size = size;
    callee.shared =
        can_share(function) && saving >= kLeastSizeSaved && std::max(callee.work, saving) >= kLeastWork;
  }

  const Kernel& kernel_;
  std::map<const llvm::Function*, Callee> callees_;
  std::vector<llvm::Function*> active_, order_;
};

uint64_t inlined_instructions(llvm::Function& function, std::map<const llvm::Function*, uint64_t>& counts) {
  if (const auto [known, is_new] = counts.try_emplace(&function); !is_new) return known->second;
  uint64_t count = function.getInstructionCount();
  for (const llvm::CallInst* call : calls_in(function)) {
    llvm::Function* callee = defined_callee(*call);
    if (!callee) continue;
    const uint64_t added = inlined_instructions(*callee, counts);
    if (callee->hasFnAttribute(llvm::Attribute::AlwaysInline)) count += added;
    if (count > kMaxInlinedInstructions)
      refuse_at(*call,
                "with its calls inlined the kernel has over 2 million instructions. Choose a smaller top.");
  }
  return counts[&function] = count;
}

}  // namespace

bool choose_shared_callees(const Kernel& kernel) { return CalleeChooser(kernel).run(); }

void refuse_too_much_inlining(llvm::Function& top) {
  std::map<const llvm::Function*, uint64_t> counts;
  inlined_instructions(top, counts);
}

}  // namespace pqdse::tracer
