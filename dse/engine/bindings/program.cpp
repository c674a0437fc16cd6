// Programs, traces and what is read from them.
#include <sstream>

#include "engine/bindings/areas.hpp"
#include "engine/secrets/leaks.hpp"
#include "engine/trace/aladdin_reader.hpp"
#include "engine/trace/aladdin_writer.hpp"
#include "engine/trace/census.hpp"
#include "engine/trace/decode.hpp"
#include "engine/trace/encode.hpp"

namespace pqdse {
namespace {

std::string_view view(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_boundary(nb::module_& module) {
  nb::enum_<SizeSource>(module, "SizeSource")
      .value("Declaration", SizeSource::Declaration)
      .value("Proof", SizeSource::Proof)
      .value("User", SizeSource::User)
      .value("Object", SizeSource::Object)
      .value("Trace", SizeSource::Trace);
  nb::enum_<AssumptionKind>(module, "AssumptionKind")
      .value("Size", AssumptionKind::Size)
      .value("Overlap", AssumptionKind::Overlap)
      .value("Independence", AssumptionKind::Independence)
      .value("Unreached", AssumptionKind::Unreached)
      .value("Range", AssumptionKind::Range);
  // clang-format off
  { using Bound = Span; nb::class_<Bound>(module, "Span").FIELD(begin).FIELD(end); }
  { using Bound = Window;
    nb::class_<Bound>(module, "Window").FIELD(name).FIELD(array).FIELD(parameter).FIELD(before).FIELD(bytes)
        .FIELD(offset).FIELD(size_source).FIELD(external).FIELD(is_volatile).FIELD(may_read)
        .FIELD(may_write).FIELD(always_read).FIELD(always_written).FIELD(in_place).FIELD(symbol)
        .FIELD(word_bytes); }
  { using Bound = Assumption;
    nb::class_<Bound>(module, "Assumption").FIELD(kind).FIELD(place).FIELD(text).FIELD(subject); }
  { using Bound = DesignDefault; nb::class_<Bound>(module, "DesignDefault").FIELD(name).FIELD(value); }
  // clang-format on
}

void bind_code(nb::module_& module) {
  nb::enum_<Opcode> opcode(module, "Opcode");
#define OPCODE(name) opcode.value(#name, Opcode::name);
  PQDSE_OPCODES(OPCODE)
  nb::enum_<OperandKind>(module, "OperandKind")
      .value("Instruction", OperandKind::Instruction)
      .value("Argument", OperandKind::Argument)
      .value("Constant", OperandKind::Constant)
      .value("Array", OperandKind::Array);
  nb::enum_<ArrayKind>(module, "ArrayKind")
      .value("Argument", ArrayKind::Argument)
      .value("Global", ArrayKind::Global)
      .value("Constant", ArrayKind::Constant)
      .value("Local", ArrayKind::Local);
  // clang-format off
  { using Bound = Operand;
    nb::class_<Bound>(module, "Operand").FIELD(kind).FIELD(index).FIELD(constant).FIELD(width).FIELD(block)
        .FIELD(scale); }
  { using Bound = Instruction;
    nb::class_<Bound>(module, "Instruction").FIELD(opcode).FIELD(width).FIELD(operands).FIELD(targets)
        .FIELD(name).FIELD(detail).FIELD(block).FIELD(file).FIELD(line).FIELD(loop).FIELD(callee).FIELD(array)
        .FIELD(induction).FIELD(known_zero).FIELD(known_one).FIELD(demanded).FIELD(sign_bits)
        .FIELD(in_bounds).FIELD(is_volatile).FIELD(fault).FIELD(pointees).FIELD(sources); }
  { using Bound = Block;
    nb::class_<Bound>(module, "Block").FIELD(function).FIELD(first).FIELD(size).FIELD(loop).FIELD(depth); }
  { using Bound = Loop;
    nb::class_<Bound>(module, "Loop").FIELD(label).FIELD(function).FIELD(header).FIELD(parent).FIELD(file)
        .FIELD(line).FIELD(innermost).FIELD(independent).FIELD(trip_count).FIELD(max_trips)
        .FIELD(proved_independent).FIELD(assumption); }
  { using Bound = Parameter;
    nb::class_<Bound>(module, "Parameter").FIELD(name).FIELD(c_type).FIELD(width).FIELD(array)
        .FIELD(declaration).FIELD(expression).FIELD(source); }
  { using Bound = Function;
    nb::class_<Bound>(module, "Function").FIELD(name).FIELD(parameters).FIELD(entry).FIELD(result_width)
        .FIELD(result_type).FIELD(symbol).FIELD(prototype).FIELD(passes_structs); }
  { using Bound = Array;
    nb::class_<Bound>(module, "Array").FIELD(name).FIELD(kind).FIELD(bytes).FIELD(word_bytes)
        .FIELD(contents).FIELD(size_source).FIELD(internal).FIELD(assumption).FIELD(source); }
  { using Bound = Program;
    nb::class_<Bound>(module, "Program").FIELD(functions).FIELD(blocks).FIELD(instructions).FIELD(loops)
        .FIELD(arrays).FIELD(files).FIELD(windows).FIELD(assumptions).FIELD(declarations).FIELD(obstacles)
        .FIELD(notes).FIELD(defaults); }
  { using Bound = Access;
    nb::class_<Bound>(module, "Access").FIELD(array).FIELD(offset); }
  { using Bound = Invocation;
    nb::class_<Bound>(module, "Invocation").FIELD(path).FIELD(accesses).FIELD(values).FIELD(arguments)
        .FIELD(result).FIELD(shares); }
  // clang-format on
}

void bind_trace(nb::module_& module) {
  nb::class_<Trace>(module, "Trace")
      .def_static(
          "from_bytes", [](const nb::bytes& data) { return decode(view(data)); }, "data"_a)
      .def("to_bytes",
           [](const Trace& trace) {
             std::ostringstream out;
             encode(trace, out);
             return nb::bytes(out.view().data(), out.view().size());
           })
      .def_ro("program", &Trace::program)
      .def_ro("invocations", &Trace::invocations)
      .def_ro("failed_check", &Trace::failed_check)
      .def_prop_ro("operations", &validate);
  nb::class_<AladdinReader>(module, "AladdinReader")
      .def(nb::init<>())
      .def("feed", [](AladdinReader& reader, const nb::bytes& text) { reader.feed(view(text)); })
      .def("finish", &AladdinReader::finish);
}

void bind_census(nb::module_& module) {
  using Bound = Census;
  nb::class_<Bound>(module, "Census")
      .FIELD(block_runs)
      .FIELD(loop_entries)
      .FIELD(array_reads)
      .FIELD(array_writes);
  module.def("take_census", &take_census, "trace"_a);
}

void bind_leaks(nb::module_& module) {
  using Bound = Leak;
  nb::class_<Bound>(module, "Leak").FIELD(instruction).FIELD(array).FIELD(times);
  module.def(
      "find_leaks",
      [](const Trace& trace, std::vector<uint32_t> arrays, std::vector<uint32_t> arguments) {
        return find_leaks(trace, {std::move(arrays), std::move(arguments)});
      },
      "trace"_a, "arrays"_a, "arguments"_a, WithoutGil());
}

void bind_aladdin_writer(nb::module_& module) {
  using Bound = ArrayUse;
  nb::class_<Bound>(module, "ArrayUse").FIELD(read).FIELD(written).FIELD(narrowest_store);
  module.def("array_uses", &array_uses, "trace"_a);
  module.attr("ALADDIN_LOOP_PREFIX") = std::string(kAladdinLoopPrefix);
  module.attr("ALADDIN_HOST_SUFFIX") = std::string(kAladdinHostSuffix);
  module.def(
      "write_aladdin_trace",
      [](const Trace& trace, const nb::typed<nb::callable, nb::object(nb::bytes)>& write,
         const std::vector<std::string>& names, const std::vector<bool>& by_dma, uint32_t line,
         uint32_t skew) {
        write_aladdin_trace(trace, {names, by_dma, line, skew},
                            [&](std::string_view text) { write(nb::bytes(text.data(), text.size())); });
      },
      "trace"_a, "write"_a, "array_names"_a, "by_dma"_a, "line_bytes"_a, "skew"_a);
}

}  // namespace

void bind_program(nb::module_& module) {
  bind_boundary(module);
  bind_code(module);
  bind_trace(module);
  bind_census(module);
  bind_leaks(module);
  bind_aladdin_writer(module);
}

}  // namespace pqdse
