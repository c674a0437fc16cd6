// The globals, parameters and locals that the kernel's pointers come from.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

#include "tracer/ir/source.hpp"
#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {
namespace {

std::vector<uint8_t> contents_of(llvm::GlobalVariable& table, uint64_t size) {
  std::vector<uint8_t> bytes;
  while (bytes.size() < size) {
    const unsigned count = size - bytes.size() >= 8 ? 8 : 1;
    const llvm::Constant* word = llvm::ConstantFoldLoadFromConst(
        table.getInitializer(), llvm::Type::getIntNTy(table.getContext(), 8 * count),
        llvm::APInt(64, bytes.size()), table.getDataLayout());
    if (!llvm::isa_and_present<llvm::ConstantInt, llvm::UndefValue>(word)) return {};  // it holds addresses
    const uint64_t bits =
        llvm::isa<llvm::UndefValue>(word) ? 0 : llvm::cast<llvm::ConstantInt>(word)->getZExtValue();
    const auto* first = reinterpret_cast<const uint8_t*>(&bits);
    bytes.insert(bytes.end(), first, first + count);
  }
  return bytes;
}

Root& add_root(const llvm::Value& value, ArrayKind kind, Description& out) {
  out.roots[&value] = out.plan.roots.size();
  Root& root = out.plan.roots.emplace_back(source_name(value), kind);
  root.place = out.plan.place;
  return root;
}

void add_global(llvm::GlobalVariable& global, Description& out) {
  out.globals.push_back(&global);
  Root& root = add_root(global, ArrayKind::Global, out);
  root.external = !global.hasLocalLinkage();
  root.in_a_function = is_in_a_function(global);
  root.symbol = global.hasAttribute(kSymbolAttribute)
                    ? global.getAttribute(kSymbolAttribute).getValueAsString()
                    : global.getName();
  if (global.getValueType()->isSized())
    root.bytes = global.getDataLayout().getTypeAllocSize(global.getValueType());
  const bool is_constant = global.isConstant() && global.hasDefinitiveInitializer();
  if (is_constant || global.hasAttribute(kPrivateAttribute)) root.contents = contents_of(global, root.bytes);
  if (root.contents.empty()) return;
  root.is_private = !is_constant;
  if (is_constant) root.kind = ArrayKind::Constant;
}

}  // namespace

void describe_roots(const Kernel& kernel, const std::vector<llvm::Instruction*>& instructions,
                    Description& out) {
  for (llvm::Instruction* instruction : instructions) {
    for (llvm::Value* operand : instruction->operands()) {
      auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(operand));
      if (global && !out.roots.contains(global)) add_global(*global, out);
    }
  }
  out.plan.globals = out.globals.size();
  for (const llvm::Argument& argument : kernel.function->args()) {
    if (!argument.getType()->isPointerTy()) continue;
    Root& root = add_root(argument, ArrayKind::Argument, out);
    root.parameter = argument.getArgNo();
    if (root.parameter < kernel.declared.size()) root.declared = kernel.declared[root.parameter];
    out.plan.program.functions[0].parameters[root.parameter].array = out.roots[&argument];
  }
  for (const llvm::Instruction* instruction : instructions) {
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (!local) continue;
    Root& root = add_root(*local, ArrayKind::Local, out);
    root.bytes = local->getAllocationSize(local->getDataLayout()).value_or(llvm::TypeSize::getZero());
    root.starts_unset = local->hasMetadata(kHeapMark);
    root.shrinks = local->hasMetadata(kFramesMark);
  }
  out.plan.declared = out.plan.roots.size();
}

}  // namespace pqdse::tracer
