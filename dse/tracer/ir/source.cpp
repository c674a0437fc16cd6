#include "tracer/ir/source.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "tracer/report.hpp"

namespace pqdse::tracer {
namespace {

constexpr llvm::StringLiteral kLabelKey = "pqdse.label";

// clang gives a path from the part that it shares with the working directory. The user knows only the latter.
std::string file_of(const llvm::DILocalScope& scope) {
  const std::filesystem::path file = scope.getFilename().str();
  if (file.is_absolute()) return file;
  const std::string working = scope.getSubprogram()->getUnit()->getDirectory().str();
  return (scope.getDirectory().str() / file).lexically_normal().lexically_proximate(working);
}

}  // namespace

SourcePlace source_place(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source ? SourcePlace{file_of(*source), source->getLine()} : SourcePlace{};
}

SourcePlace source_place(const llvm::Instruction& instruction) {
  for (const llvm::Instruction* at = &instruction; at; at = at->getNextNode()) {
    const llvm::DILocation* location = at->getDebugLoc();
    if (location && location->getLine()) return {file_of(*location->getScope()), location->getLine()};
  }
  return source_place(*instruction.getFunction());
}

SourcePlace source_place(const llvm::Loop& loop) {
  const llvm::DILocation* start = loop.getStartLoc();
  if (start && start->getLine()) return {file_of(*start->getScope()), start->getLine()};
  return source_place(loop.getHeader()->front());
}

void refuse_at(const llvm::Instruction& instruction, const std::string& reason) {
  refuse(source_place(instruction).text() + ": " + reason);
}

std::string source_name(const llvm::Value& value) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&value); function && function->getSubprogram()) {
    return function->getSubprogram()->getName().str();
  }
  llvm::StringRef name = value.getName();
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> variables;
    global->getDebugInfo(variables);
    if (!variables.empty()) name = variables[0]->getVariable()->getName();
    // The initial value of a local array is "__const.function.array".
    if (name.consume_front("__const.")) name = name.split('.').second;
    if (name.empty() || name.starts_with(".str")) return "string";
  }
  if (name == "agg.result") return "result";
  name = name.split('.').first;
  return name.empty() ? "temporary" : name.str();
}

bool is_in_a_function(const llvm::GlobalVariable& global) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> variables;
  global.getDebugInfo(variables);
  return !variables.empty() &&
         llvm::isa_and_present<llvm::DILocalScope>(variables[0]->getVariable()->getScope());
}

std::string math_name(const llvm::Function& function) {
  static const llvm::Regex kMath(
      "^(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow|powi|sqrt|cbrt|hypot|erfc?|[lt]"
      "gamma|"
      "fabs|fmod|remainder|fdim|fma|fmin|fmax|copysign|nextafter|ldexp|scalbn|floor|ceil|trunc|l?l?round|"
      "roundeven|l?l?rint|nearbyint)f?$");
  if (!function.isDeclaration()) return "";
  llvm::StringRef name = function.getName();
  if (name.consume_front("llvm.")) name = name.split('.').first;
  if (name == "minnum" || name == "maxnum") return "f" + name.drop_back(3).str();
  llvm::SmallVector<llvm::StringRef> groups;
  return kMath.match(name, &groups) ? groups[1].str() : "";
}

llvm::MDNode* loop_mark(llvm::LLVMContext& context, const std::string& label, llvm::DILocation* start) {
  llvm::SmallVector<llvm::Metadata*> fields = {nullptr};
  if (start) fields.push_back(start);
  fields.push_back(llvm::MDNode::get(
      context, {llvm::MDString::get(context, kLabelKey), llvm::MDString::get(context, label)}));
  llvm::MDNode* mark = llvm::MDNode::getDistinct(context, fields);
  mark->replaceOperandWith(0, mark);
  return mark;
}

std::string marked_label(const llvm::Loop& loop) {
  const llvm::MDNode* field = llvm::findOptionMDForLoop(&loop, kLabelKey);
  return field ? llvm::cast<llvm::MDString>(field->getOperand(1))->getString().str() : "";
}

}  // namespace pqdse::tracer
