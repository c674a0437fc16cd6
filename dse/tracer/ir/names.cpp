// Runs before optimisation, while the code still has the shape of the source.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <set>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

bool precedes(const llvm::DILocation* a, const llvm::DILocation* b) {
  return a && b && a->getLine() &&
         std::pair(a->getLine(), a->getColumn()) < std::pair(b->getLine(), b->getColumn());
}

// The loop that is the label's statement: only the loop's own initialisation may run on the way to it.
const llvm::Loop* labelled_loop(const llvm::BasicBlock& label, const llvm::LoopInfo& loops) {
  std::set<const llvm::BasicBlock*> passed;
  const llvm::BasicBlock* block = &label;
  while (!loops.isLoopHeader(block)) {
    if (llvm::succ_empty(block) || !passed.insert(block).second) return nullptr;
    block = *llvm::succ_begin(block);
  }
  const llvm::Loop* loop = loops.getLoopFor(block);
  if (block != &label && loop->contains(&label)) return nullptr;
  const llvm::DILocation* start = loop->getStartLoc();
  for (const llvm::BasicBlock* before : passed) {
    for (const llvm::Instruction& instruction : *before) {
      if (precedes(instruction.getDebugLoc(), start)) return nullptr;
    }
  }
  return loop;
}

class LoopNamer {
 public:
  void name_loops(llvm::Function& function, Kernel& kernel) {
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    LoopLabels labels;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) {
        const auto* label = llvm::dyn_cast<llvm::DbgLabelRecord>(&record);
        if (!label) continue;
        const llvm::Loop* loop = labelled_loop(*instruction.getParent(), loops);
        const llvm::StringRef name = label->getLabel()->getName();
        if (loop) {
          labels[loop] = name;
        } else if (name.ends_with(kIndependentSuffix)) {
          refuse_at(instruction, "the label '" + name.str() + "' is on no loop. Put it directly before one.");
        }
      }
    }
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      std::string& label = labels[loop];
      if (llvm::StringRef name = function.getName(); name.consume_front(kLibraryPrefix)) {
        label = name.split('.').first;
      }
      const SourcePlace start = source_place(*loop);
      if (label.empty()) label = line_label(start.line);
      by_line_.emplace(start.text(), label);
    }
    read_pragmas(function, loops, labels, kernel);
    for (llvm::Loop* loop : loops.getLoopsInPreorder())
      loop->setLoopID(loop_mark(function.getContext(), labels[loop], loop->getStartLoc()));
  }

  LabelsByLine by_line() const { return by_line_; }

 private:
  std::string line_label(unsigned line) {
    const unsigned copy = ++loops_on_line_[line];
    return "line" + std::to_string(line) + (copy > 1 ? "_" + std::to_string(copy) : "");
  }

  std::map<unsigned, unsigned> loops_on_line_;
  LabelsByLine by_line_;
};

// LLVM makes names unique with a suffix, which the dot keeps apart from the user's name.
void keep_name(llvm::Value& value, const std::string& name) { value.setName(name + "."); }

void name_locals(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      auto* local = llvm::dyn_cast_if_present<llvm::AllocaInst>(record.getVariableLocationOp(0));
      if (local && record.isDbgDeclare()) keep_name(*local, record.getVariable()->getName().str());
    }
    instruction.dropDbgRecords();
  }
}

// The field or variable that holds a pointer names the array behind it; an element of table t gives "t[]".
std::string holder_name(const llvm::Value& address, const std::set<llvm::StringRef>& fields) {
  if (llvm::isa<llvm::AllocaInst>(address)) return source_name(address);
  const llvm::Value* table = &address;
  while (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(table)) {
    if (element->hasName() && element->getSourceElementType()->isStructTy() && element->getNumIndices() > 1) {
      // clang names the address after the field, and numbers the repeats.
      llvm::StringRef name = element->getName();
      while (name.size() > 1 && !fields.contains(name) && llvm::isDigit(name.back())) name = name.drop_back();
      return name.str() + (table == &address ? "" : "[]");
    }
    table = element->getPointerOperand();
  }
  return source_name(*table) + "[]";
}

std::set<llvm::StringRef> field_names(const llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  std::set<llvm::StringRef> fields;
  for (const llvm::DIType* type : finder.types()) {
    if (type->getTag() == llvm::dwarf::DW_TAG_member) fields.insert(type->getName());
  }
  return fields;
}

}  // namespace

std::string label_of(const llvm::Loop& loop, const LabelsByLine& labels) {
  if (std::string marked = marked_label(loop); !marked.empty()) return marked;
  const SourcePlace start = source_place(loop);
  const auto label = labels.find(start.text());
  return label == labels.end() ? "line" + std::to_string(start.line) : label->second;
}

LabelsByLine keep_source_names(Kernel& kernel) {
  llvm::Function& top = *kernel.function;
  const std::set<llvm::StringRef> fields = field_names(*top.getParent());
  LoopNamer namer;
  for (llvm::Function* function : kernel_functions(top)) {
    namer.name_loops(*function, kernel);
    name_locals(*function);
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load && load->getType()->isPointerTy())
        keep_name(*load, holder_name(*load->getPointerOperand(), fields));
      auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      auto* block = store ? llvm::dyn_cast<llvm::CallInst>(store->getValueOperand()) : nullptr;
      if (block && is_heap_function(*block->getCalledFunction()))
        keep_name(*block, holder_name(*store->getPointerOperand(), fields));
    }
  }
  return namer.by_line();
}

}  // namespace pqdse::tracer
