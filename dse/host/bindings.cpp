#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/unordered_set.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <tuple>

#include "host/isa/rv32/ibex.hpp"
#include "host/isa/thumb/cortex_m4.hpp"
#include "host/machine.hpp"
#include "host/store_queue.hpp"

namespace nb = nanobind;
using namespace nb::literals;
using namespace pqdse::host;

namespace {

using Registers = std::vector<uint8_t>;

template <size_t kSize>
void fill(std::array<uint8_t, kSize>& slots, const Registers& registers, uint8_t unused) {
  if (registers.size() > kSize) throw std::length_error("a micro-op names too many registers");
  slots.fill(unused);
  std::ranges::copy(registers, slots.begin());
}

void bind_instructions(nb::module_& module) {
  nb::enum_<Operation>(module, "Operation")
      .value("alu", Operation::Alu)
      .value("multiply", Operation::Multiply)
      .value("divide", Operation::Divide)
      .value("simd", Operation::Simd)
      .value("float_add", Operation::FloatAdd)
      .value("float_multiply", Operation::FloatMultiply)
      .value("float_divide", Operation::FloatDivide)
      .value("load", Operation::Load)
      .value("store", Operation::Store)
      .value("nothing", Operation::Nothing)
      .value("barrier", Operation::Barrier);
  nb::enum_<Flow>(module, "Flow")
      .value("none", Flow::None)
      .value("jump", Flow::Jump)
      .value("call", Flow::Call)
      .value("ret", Flow::Return)
      .value("microcode", Flow::Microcode);
  nb::class_<Address>(module, "Address")
      .def(nb::init<int, int, int, int, uint64_t>(), "base"_a, "index"_a, "scale"_a, "segment"_a,
           "displacement"_a);
  nb::class_<DivisionLoop>(module, "DivisionLoop")
      .def(nb::init<uint8_t, uint8_t, uint8_t, bool>(), "first"_a, "last"_a, "bits"_a, "is_signed"_a);
  nb::class_<MicroOp>(module, "MicroOp")
      .def(
          "__init__",
          [](MicroOp* self, Operation operation, const Registers& sources, const Registers& results,
             Flow flow, uint8_t bytes, bool essential) {
            new (self) MicroOp{.operation = operation, .flow = flow, .bytes = bytes, .essential = essential};
            fill(self->sources, sources, kAlwaysReady);
            fill(self->results, results, kDiscarded);
          },
          "operation"_a, "sources"_a, "results"_a, "flow"_a, "size"_a, "essential"_a)
      .def_ro("operation", &MicroOp::operation);
  nb::class_<Instruction>(module, "Instruction")
      .def(
          "__init__",
          [](Instruction* self, uint64_t pc, uint8_t length, bool starts_function,
             const DivisionLoop& division, std::vector<MicroOp> ops, std::vector<Address> addresses) {
            if (ops.empty() ||
                std::cmp_not_equal(std::ranges::count_if(ops, &MicroOp::is_memory), addresses.size())) {
              throw std::invalid_argument("an instruction needs micro-ops, and an address for each access");
            }
            for (MicroOp& op : ops) op.pc = pc;
            ops.front().fetch_bytes = length;
            new (self)
                Instruction{pc, length, starts_function, division, std::move(ops), std::move(addresses)};
          },
          "pc"_a, "length"_a, "starts_function"_a, "division"_a, "ops"_a, "addresses"_a);
}

void bind_configuration(nb::module_& module) {
  module.attr("MAX_QUEUE_ENTRIES") = kMaxQueueEntries;
  module.attr("UNIT_POOLS") = kUnitPools;
  using U = uint32_t;
  using ByOperation = std::array<U, kOperations>;
  nb::class_<CacheConfig>(module, "CacheConfig")
      .def(nb::init<U, U, U, U>(), "size"_a, "ways"_a, "hit"_a, "misses_in_flight"_a);
  nb::class_<MemoryConfig>(module, "MemoryConfig")
      .def(nb::init<CacheConfig, CacheConfig, U, U, U, U, U, U, U, U, U, U, U, U, U>(), "instructions"_a,
           "data"_a, "line_bytes"_a, "first_word"_a, "transfer"_a, "header"_a, "upgrade"_a, "burst"_a,
           "column"_a, "activate"_a, "precharge"_a, "row_bytes"_a, "banks"_a, "refresh_interval"_a,
           "refresh"_a)
      .def_ro("first_word", &MemoryConfig::first_word);
  nb::class_<PredictorConfig>(module, "PredictorConfig")
      .def(nb::init<U, U, U, U>(), "local_entries"_a, "global_entries"_a, "target_sets"_a, "return_stack"_a);
  nb::class_<CoreConfig>(module, "CoreConfig")
      .def(nb::init<ByOperation>(), "latency"_a)
      .def_rw("out_of_order", &CoreConfig::out_of_order)
      .def_rw("taken_branch", &CoreConfig::taken_branch)
      .def_rw("width", &CoreConfig::width)
      .def_rw("fetch_bytes", &CoreConfig::fetch_bytes)
      .def_rw("fetch_queue", &CoreConfig::fetch_queue)
      .def_rw("reorder_entries", &CoreConfig::reorder_entries)
      .def_rw("issue_entries", &CoreConfig::issue_entries)
      .def_rw("load_entries", &CoreConfig::load_entries)
      .def_rw("store_entries", &CoreConfig::store_entries)
      .def_rw("pool", &CoreConfig::pool)
      .def_rw("units", &CoreConfig::units)
      .def_rw("predictor", &CoreConfig::predictor);
}

void bind_results(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def_ro("function", &Context::function)
      .def_ro("parent", &Context::parent)
      .def_ro("calls", &Context::calls)
      .def_ro("recursive_calls", &Context::recursive_calls)
      .def_ro("instructions", &Context::instructions)
      .def_ro("cycles", &Context::cycles);
  nb::enum_<Holder>(module, "Holder")
      .value("host", Holder::Host)
      .value("memory", Holder::Memory)
      .value("accelerator", Holder::Accelerator);
  nb::class_<Extent>(module, "Extent")
      .def_ro("address", &Extent::address)
      .def_ro("size", &Extent::bytes)
      .def_ro("holder", &Extent::holder);
  nb::class_<OffloadedCall>(module, "OffloadedCall")
      .def_ro("arguments", &OffloadedCall::arguments)
      .def_ro("extents", &OffloadedCall::extents);
}

void bind_machine(nb::module_& module) {
  nb::class_<Emulator>(module, "Emulator")
      .def(
          "__init__",
          [](Emulator* self, uintptr_t read_register, uintptr_t stop, int stack, int quotient,
             std::array<int, 6> arguments) {
            new (self) Emulator{std::bit_cast<decltype(self->read_register)>(read_register),
                                std::bit_cast<decltype(self->stop)>(stop), stack, quotient, arguments};
          },
          "read_register"_a, "stop"_a, "stack_register"_a, "quotient_register"_a, "argument_registers"_a);
  nb::class_<Machine>(module, "Machine")
      .def(nb::init<const CoreConfig&, const MemoryConfig&, const Emulator&, uint64_t,
                    const std::vector<uint64_t>&, uint64_t>(),
           "core"_a, "memory"_a, "emulator"_a, "top"_a, "kernels"_a, "exact_instructions"_a)
      .def(
          "attach",
          [](Machine& self, Machine::Decode decode, Machine::Poll poll) {
            self.decode = std::move(decode);
            self.poll = std::move(poll);
            return std::tuple(std::bit_cast<uintptr_t>(&Machine::hook), std::bit_cast<uintptr_t>(&self));
          },
          "decode"_a, "poll"_a, "The addresses of the code hook and of its user data.")
      .def("detach",
           [](Machine& self) {
             self.decode = nullptr;
             self.poll = [] {};
           })
      .def("check", &Machine::check)
      .def("leave_all", &Machine::leave_all)
      .def("take_contexts", &Machine::take_contexts)
      .def("take_call_cycles", &Machine::take_call_cycles)
      .def("finish_offloads",
           [](Machine& self) {
             std::vector<std::tuple<int64_t, std::vector<OffloadedCall>>> samples;
             for (const Offload& each : self.finish_offloads())
               samples.emplace_back(each.extra_cycles, each.calls);
             return samples;
           })
      .def_prop_ro("executed", &Machine::executed)
      .def_prop_ro("is_timing", &Machine::is_timing)
      .def_prop_ro("last_pc", &Machine::last_pc);
}

void bind_microcontrollers(nb::module_& module) {
  const nb::exception<Fault> fault(module, "Fault");
  nb::enum_<Stop>(module, "Stop")
      .value("paused", Stop::Paused)
      .value("breakpoint", Stop::Breakpoint)
      .value("system_call", Stop::SystemCall)
      .value("unknown_instruction", Stop::UnknownInstruction)
      .value("outside_code", Stop::OutsideCode)
      .value("asleep", Stop::Asleep);
  nb::class_<Span>(module, "Span").def(nb::init<uint32_t, uint32_t>(), "address"_a, "size"_a);
  nb::class_<Layout>(module, "Layout")
      .def(nb::init<std::vector<Span>, std::unordered_set<uint32_t>, uint32_t, bool>(), "code"_a,
           "functions"_a, "top"_a, "has_system"_a);
  using Self = Microcontroller;
  const auto named = [](Self& self, size_t number) -> uint32_t& {
    if (number >= self.registers().size()) throw std::out_of_range("no such register");
    return self.registers()[number];
  };
  nb::class_<Self>(module, "Microcontroller")
      .def(
          "start",
          [](Self& self, uint32_t entry, uint32_t stack) { self.calls.call(self.pc = entry, 0, stack, {}); },
          "entry"_a, "stack"_a)
      .def("run", &Self::run, "instructions"_a, nb::call_guard<nb::gil_scoped_release>())
      .def("finish", [](Self& self) { self.calls.leave_all(self.clock); })
      .def(
          "get", [named](Self& self, size_t number) { return named(self, number); }, "register"_a)
      .def(
          "set", [named](Self& self, size_t number, uint32_t value) { named(self, number) = value; },
          "register"_a, "value"_a)
      .def(
          "read",
          [](Self& self, uint32_t address, uint32_t size) {
            std::vector<uint8_t> bytes(size);
            self.ram.read(address, bytes);
            return nb::bytes(bytes.data(), size);
          },
          "address"_a, "size"_a)
      .def(
          "write",
          [](Self& self, uint32_t address, const nb::bytes& data) {
            self.ram.write(address, {static_cast<const uint8_t*>(data.data()), data.size()});
          },
          "address"_a, "data"_a)
      .def(
          "clear", [](Self& self, uint32_t address, uint32_t size) { self.ram.clear(address, size); },
          "address"_a, "size"_a)
      .def(
          "watch", [](Self& self, uint32_t function) { self.watched[function]; }, "function"_a)
      .def(
          "registers_at_calls", [](Self& self, uint32_t function) { return self.watched.at(function); },
          "function"_a)
      .def_ro("pc", &Self::pc)
      .def_prop_ro("cycles", [](Self& self) { return self.clock.cycles; })
      .def_prop_ro("instructions", [](Self& self) { return self.clock.instructions; })
      .def_prop_ro("is_timing", [](Self& self) { return self.calls.is_timing(); })
      .def_prop_ro("function",
                   [](Self& self) {
                     return self.calls.frames().empty() ? self.pc : self.calls.frames().back().function;
                   })
      .def_prop_ro("contexts", [](Self& self) { return self.calls.tree.contexts; })
      .def_prop_ro("call_cycles", [](Self& self) { return self.calls.call_cycles; });
  module.def(
      "ibex",
      [](Layout layout, bool multiplier, bool branch_target_alu, bool writeback_stage) {
        return rv32::make_ibex({multiplier, branch_target_alu, writeback_stage}, std::move(layout));
      },
      "layout"_a, "single_cycle_multiplier"_a, "branch_target_alu"_a, "writeback_stage"_a);
  module.def("cortex_m4", &thumb::make_cortex_m4, "layout"_a);
}

}  // namespace

NB_MODULE(_host, module) {
  bind_instructions(module);
  bind_configuration(module);
  bind_results(module);
  bind_machine(module);
  bind_microcontrollers(module);
}
