// What the user wrote, recovered from debug information and from the marks that earlier stages leave.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <string>

namespace pqdse::tracer {

// A call of a function with this attribute stops the trace, with the attribute's text as the reason.
inline constexpr llvm::StringLiteral kRefusalAttribute = "pqdse-refusal";
inline constexpr llvm::StringLiteral kClaimAttribute = "pqdse-claim";
inline constexpr llvm::StringLiteral kSubjectAttribute = "pqdse-subject";
// On a parameter that the caller derives from the others: the C that does so.
inline constexpr llvm::StringLiteral kExpressionAttribute = "pqdse-expression";
// On a global: its name in its own file, and that nothing but the kernel uses it.
inline constexpr llvm::StringLiteral kSymbolAttribute = "pqdse-symbol";
inline constexpr llvm::StringLiteral kPrivateAttribute = "pqdse-private";
// On a function that need not be inlined.
inline constexpr llvm::StringLiteral kShareableAttribute = "pqdse-shareable";
// Metadata on a local that has one element for each level of a recursion.
inline constexpr llvm::StringLiteral kFramesMark = "pqdse.frames";
// Metadata on a local that was a heap block with no first value.
inline constexpr llvm::StringLiteral kHeapMark = "pqdse.heap";
// Metadata on a load that the source makes. LLVM drops it from one that it runs on the off chance.
inline constexpr llvm::StringLiteral kReadMark = "pqdse.read";
inline constexpr llvm::StringLiteral kIndependentSuffix = "_independent";
inline constexpr llvm::StringLiteral kLibraryPrefix = "pqdse_library_";

struct SourcePlace {
  std::string file;
  unsigned line = 0;

  std::string text() const { return file + ":" + std::to_string(line); }
};

SourcePlace source_place(const llvm::Function& function);
// The instruction's own line, or the nearest one if the optimiser made it.
SourcePlace source_place(const llvm::Instruction& instruction);
SourcePlace source_place(const llvm::Loop& loop);

[[noreturn]] void refuse_at(const llvm::Instruction& instruction, const std::string& reason);

std::string source_name(const llvm::Value& value);

// Whether it is a `static` inside a function, which no other file can name.
bool is_in_a_function(const llvm::GlobalVariable& global);

// The double-precision name of a <math.h> function or of the intrinsic for one; otherwise empty.
std::string math_name(const llvm::Function& function);

// A loop's identity as LLVM metadata, for its latch, and the label in it (empty if it has none).
llvm::MDNode* loop_mark(llvm::LLVMContext& context, const std::string& label, llvm::DILocation* start);
std::string marked_label(const llvm::Loop& loop);

}  // namespace pqdse::tracer
