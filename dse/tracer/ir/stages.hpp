// The stages that turn the user's bitcode into an instrumented program, in the order that they run.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tracer/replay/recording.hpp"

namespace pqdse::tracer {

std::unique_ptr<llvm::Module> link_program(llvm::LLVMContext& context, const std::vector<std::string>& files);

// The definitions of the top function: one, or one per file if a header defines it.
std::vector<llvm::Function*> find_top(llvm::Module& module, const std::string& name);

// The definitions of the operations whose calls count, and a joint kernel's entries, each with the function
// that passes its calls to the kernel.
struct Surroundings {
  std::vector<std::vector<llvm::Function*>> operations;
  std::vector<std::pair<llvm::Function*, llvm::Function*>> entries;
};
Surroundings find_surroundings(llvm::Module& module, llvm::ArrayRef<std::string> operations,
                               llvm::ArrayRef<std::string> entries);
// Once the kernel has its own copies of them.
void change_surroundings(const Surroundings& surroundings);

struct Kernel {
  llvm::Function* function = nullptr;
  llvm::Function* entry = nullptr;  // what the program calls in place of the top function
  std::set<llvm::Function*> originals;
  bool is_dynamic = false;           // it allocates or recurses
  std::vector<uint64_t> declared;    // by parameter: the bytes that its type promises, or 0
  std::vector<std::string> pragmas;  // as the driver found them
  Directives directives;
  std::set<std::string> declarations;  // the C that the expressions of derived parameters need
};

// Copies the top function and its callees, so that main's own calls of a helper are not traced.
Kernel extract_kernel(llvm::Function& top, bool flatten);

// For `extract_kernel`.
void classify_globals(llvm::Module& module);
void mark_private_globals(llvm::Function& top, const Kernel& kernel);
void refuse_uninitialised_reads(llvm::Function& function);
// Whether the source computes with what this loads. To copy bytes that are not set does no harm.
bool is_used_read(const llvm::Instruction& load);
// A call through a pointer chooses among the functions whose address the program takes.
void expand_indirect_calls(llvm::Function& function);
void resolve_assembly(llvm::CallInst& call);
bool drop_printing(llvm::CallInst& call);
void resolve_external(llvm::CallInst& call);
bool is_heap_function(const llvm::Function& function);

// Something that hardware cannot do. It is refused only if the traced run reaches it, so a kernel may keep
// its error paths. Otherwise the hardware ends the call there with an error.
struct Fault {
  std::string subject;
  std::string claim;    // what the hardware assumes
  std::string refusal;  // the cause and the cure
};
void fault_before(llvm::Instruction& instruction, const Fault& fault);
// Replaces the call with a fault.
void leave_out(llvm::CallInst& call, const std::string& subject, const std::string& refusal);

// The kernel's functions, the top first.
std::vector<llvm::Function*> kernel_functions(llvm::Function& top);

// Loop labels by "file:line", for a loop whose own mark the optimiser drops.
using LabelsByLine = std::map<std::string, std::string>;

// Gives loops, locals and loaded pointers names that survive optimisation.
LabelsByLine keep_source_names(Kernel& kernel);

std::string label_of(const llvm::Loop& loop, const LabelsByLine& labels);

// For `keep_source_names`.
using LoopLabels = std::map<const llvm::Loop*, std::string>;
void read_pragmas(llvm::Function& function, const llvm::LoopInfo& loops, const LoopLabels& labels,
                  Kernel& kernel);

void optimise(const Kernel& kernel, const LabelsByLine& labels, bool flatten);

// Before `optimise`. It makes constants of the arguments that are the same in all the program's calls.
void fix_arguments(const Kernel& kernel, const std::vector<llvm::Function*>& originals);

// For `optimise`, before calls are inlined. It copies light callees for frequent calls with constant lengths.
void specialise_calls(llvm::Function& top);

// For `optimise`. It unrolls short loops so that small local arrays become values.
void keep_in_registers(const Kernel& kernel, const LabelsByLine& labels);

// For `optimise`.
void open_handles(llvm::Function& top);
// Leaves some callees as functions, and says if there are any.
bool choose_shared_callees(const Kernel& kernel);
void refuse_too_much_inlining(llvm::Function& top);
void learn_from_call_sites(llvm::Function& top);

// For `optimise`. It turns rounds that are written out into a loop.
void reroll(const Kernel& kernel, const LabelsByLine& labels);

// For `optimise`, once calls are inlined. They give stack frames and heap blocks arrays of their own.
void remove_recursion(llvm::Function& function);
void remove_heap(llvm::Function& function);

// Before heap blocks become values. The replay watches those that stay in memory.
void refuse_unset_heap(llvm::Function& function);

// For `optimise`. They keep the operators that the user wrote where LLVM would choose a processor's.
void hide_mask_idioms(llvm::Function& function);
void reveal_mask_idioms(llvm::Function& function);
void undo_hoisted_arithmetic(llvm::Function& function);

// Turns what depends on the caller's own addresses into further parameters, which the entry computes.
void derive_parameters(Kernel& kernel);
void expand_pointer_tables(llvm::Function& function);

// Notes which locals are never alive together, for `describe_lifetimes`.
void mark_lifetimes(llvm::Function& top);

// Both leave only what an Opcode can express.
void lower_memory(llvm::Function& function);
void lower_operations(llvm::Function& function);

// Between the two. It turns loops and runs of byte accesses into accesses of words.
void move_words(const Kernel& kernel, const LabelsByLine& labels);

// Leaves one return in each callee, only a jump after each call, and a copy of its result after that.
void end_blocks_at_calls(llvm::Function& top);

// Empty for what is no operation of the hardware: assumptions, refusals, and the ways that a program gives
// up.
std::optional<Opcode> opcode_of(const llvm::Instruction& instruction);

// The plan without its probes, and the numbers that it gives to LLVM's values.
struct Description {
  Plan plan;
  std::vector<llvm::Function*> functions;
  std::vector<llvm::GlobalVariable*> globals;
  llvm::DenseMap<const llvm::Value*, uint32_t> ids;  // of functions, blocks and instructions
  llvm::DenseMap<const llvm::Value*, uint32_t> roots;
};
Description describe(const Kernel& kernel, const LabelsByLine& labels, bool flatten);

// For `describe`. It finds the roots, among these instructions.
void describe_roots(const Kernel& kernel, const std::vector<llvm::Instruction*>& instructions,
                    Description& out);

void describe_lifetimes(Description& out);

// Makes the kernel send its events, and adds the probes that read them.
void instrument(Description& description);

// Makes the program call the instrumented kernel, and drops what it no longer needs.
void install_kernel(llvm::Function& kernel, const std::vector<llvm::Function*>& originals);

// Makes the program report the extent of each of its globals and stack arrays.
void report_objects(llvm::Function& entry);

void run_passes(llvm::Module& module, const std::string& pipeline);
void run_passes(llvm::Function& function, const std::string& pipeline);

// A snapshot, for a stage that changes the function as it goes.
inline std::vector<llvm::Instruction*> instructions_of(llvm::Function& function) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Instruction& instruction : llvm::instructions(function)) all.push_back(&instruction);
  return all;
}

inline std::vector<llvm::CallInst*> calls_in(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) calls.push_back(call);
  }
  return calls;
}

// Nothing but a call uses a callee of the kernel's: a pointer to a function names the original.
inline std::vector<llvm::CallInst*> sites_of(llvm::Function& callee) {
  std::vector<llvm::CallInst*> sites;
  for (llvm::User* user : callee.users()) sites.push_back(llvm::cast<llvm::CallInst>(user));
  return sites;
}

}  // namespace pqdse::tracer
