// The tracer. It writes an instrumented program and reports "ready"; the driver then links and runs that
// program with its events piped to stdin, and the tracer writes the trace.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>

#include <fstream>

#include "engine/trace/encode.hpp"
#include "tracer/ir/stages.hpp"
#include "tracer/ir/types.hpp"
#include "tracer/report.hpp"

namespace pqdse::tracer {
namespace {

struct Options {
  llvm::cl::list<std::string> inputs{llvm::cl::Positional, llvm::cl::OneOrMore, llvm::cl::desc("BITCODE...")};
  llvm::cl::opt<std::string> top{"top", llvm::cl::Required, llvm::cl::desc("the function to trace")};
  llvm::cl::opt<std::string> program{"program", llvm::cl::Required, llvm::cl::desc("the bitcode to write")};
  llvm::cl::opt<std::string> trace{"trace", llvm::cl::Required, llvm::cl::desc("the trace to write")};
  llvm::cl::opt<bool> flatten{"flatten", llvm::cl::desc("inline the callees that are not worth sharing")};
  llvm::cl::opt<bool> values{"values", llvm::cl::desc("record what each access moves")};
  llvm::cl::list<std::string> sizes{"size", llvm::cl::desc("NAME=BYTES, as the user gives it")};
  llvm::cl::list<std::string> lengths{"length", llvm::cl::desc("POSITION=ELEMENTS of an array parameter")};
  llvm::cl::list<std::string> pragmas{"pragma", llvm::cl::desc("an HLS pragma, taken apart")};
  llvm::cl::list<std::string> within{"within", llvm::cl::desc("an operation whose calls are sampled")};
  llvm::cl::list<std::string> entries{"entry", llvm::cl::desc("F=G: the program calls G in place of F")};
  llvm::cl::opt<std::string> prototype{"prototype", llvm::cl::desc("the top function's, as it is written")};
  llvm::cl::opt<std::string> failure{"failure", llvm::cl::desc("a file that says so if main fails")};
};

Sizes numbers_by_name(const llvm::cl::list<std::string>& items) {
  Sizes numbers;
  for (const std::string& item : items)
    numbers[item.substr(0, item.rfind('='))] = std::stoull(item.substr(item.rfind('=') + 1));
  return numbers;
}

Plan write_program(const Options& options) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module =
      link_program(context, {options.inputs.begin(), options.inputs.end()});
  const std::vector<llvm::Function*> originals = find_top(*module, options.top);
  const Surroundings surroundings = find_surroundings(*module, options.within, options.entries);
  Kernel kernel = extract_kernel(*originals[0], options.flatten);
  std::map<unsigned, uint64_t> lengths;
  for (const auto& [position, length] : numbers_by_name(options.lengths))
    lengths[std::stoul(position)] = length;
  for (const llvm::Argument& argument : kernel.function->args())
    kernel.declared.push_back(declared_bytes(argument, lengths));
  kernel.pragmas.assign(options.pragmas.begin(), options.pragmas.end());
  const LabelsByLine labels = keep_source_names(kernel);
  if (options.flatten) fix_arguments(kernel, originals);
  optimise(kernel, labels, options.flatten);
  kernel.entry = kernel.function;
  if (options.flatten) {
    expand_pointer_tables(*kernel.function);
    derive_parameters(kernel);
    mark_lifetimes(*kernel.function);
  }
  for (llvm::Function* function : kernel_functions(*kernel.function)) lower_memory(*function);
  if (options.flatten) move_words(kernel, labels);
  for (llvm::Function* function : kernel_functions(*kernel.function)) lower_operations(*function);
  run_passes(*module, "function(loop-simplify)");
  if (options.flatten) end_blocks_at_calls(*kernel.function);
  Description description = describe(kernel, labels, options.flatten);
  Function& top = description.plan.program.functions[0];
  top.symbol = originals[0]->getName().split('.').first;
  top.prototype = options.prototype;
  description.plan.values = options.values;
  description.plan.operations = options.within.size();
  description.plan.has_selector = !options.entries.empty();
  instrument(description);
  change_surroundings(surroundings);
  install_kernel(*kernel.entry, originals);
  report_objects(*kernel.entry);
  if (llvm::verifyModule(*module, &llvm::errs())) std::abort();
  std::error_code error;
  llvm::raw_fd_ostream out(options.program, error);
  llvm::WriteBitcodeToFile(*module, out);
  return std::move(description.plan);
}

int trace(const Options& options) {
  Plan plan = write_program(options);
  report("ready", "");
  std::vector<RecordedCall> calls = replay(plan);
  report("replayed", "");
  if (calls.empty()) {
    report("uncalled", "");
    return EXIT_FAILURE;
  }
  Trace trace = finish_trace(std::move(plan), std::move(calls), numbers_by_name(options.sizes));
  check_independence(trace);
  for (const std::string& note : trace.program.notes) report("note", note);
  std::getline(std::ifstream(options.failure), trace.failed_check, '\0');
  std::ofstream out(options.trace, std::ios::binary);
  encode(trace, out);
  if (out.flush()) return EXIT_SUCCESS;
  std::perror(options.trace.c_str());
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace pqdse::tracer

int main(int argc, char** argv) {
  pqdse::tracer::Options options;  // filled by the parser
  llvm::cl::ParseCommandLineOptions(argc, argv);
  return pqdse::tracer::trace(options);
}
