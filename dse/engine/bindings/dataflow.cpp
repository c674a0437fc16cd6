// Design points, and their dataflow simulation.
#include <nanobind/stl/array.h>

#include "engine/bindings/areas.hpp"
#include "engine/simulator.hpp"

namespace pqdse {
namespace {

// clang-format off
void bind_design(nb::module_& module) {
  { using Bound = Unit; nb::enum_<Bound>(module, "Unit") PQDSE_UNITS(VALUE); }
  { using Bound = Storage;
    nb::enum_<Bound>(module, "Storage") VALUE(Cache) VALUE(Scratchpad) VALUE(Dma) VALUE(Registers) VALUE(Shared); }
  { using Bound = BankMap; nb::enum_<Bound>(module, "BankMap") VALUE(Cyclic) VALUE(Block) VALUE(Xor); }
  { using Bound = Residence;
    nb::enum_<Bound>(module, "Residence") VALUE(HostCache) VALUE(Dram) VALUE(Accelerator); }
  { using Bound = Assumptions;
    nb::class_<Bound>(module, "Assumptions").def(nb::init<>()) PQDSE_ASSUMPTIONS(SETTING); }
  { using Bound = Soc; nb::class_<Bound>(module, "Soc").def(nb::init<>()) PQDSE_SOC_FIELDS(SETTING); }
  { using Bound = OperatorPrice;
    nb::class_<Bound>(module, "OperatorPrice")
        .def(nb::init<Unit, double, uint32_t, double, double, double, uint32_t, bool>(), "unit"_a = Unit::Wire,
             "delay_ns"_a = 0.0, "cycles"_a = 0, "area_um2"_a = 0.0, "energy_pj"_a = 0.0, "leakage_mw"_a = 0.0,
             "bits"_a = 0, "shared"_a = false)
        .FIELD(unit).FIELD(delay_ns).FIELD(cycles).FIELD(area_um2).FIELD(energy_pj).FIELD(leakage_mw)
        .FIELD(bits).FIELD(shared); }
  { using Bound = RegisterPrice;
    nb::class_<Bound>(module, "RegisterPrice")
        .def(nb::init<double, double, double>(), "area_um2"_a, "energy_pj"_a, "leakage_mw"_a)
        .FIELD(area_um2).FIELD(energy_pj).FIELD(leakage_mw); }
  { using Bound = LoopDesign;
    nb::class_<Bound>(module, "LoopDesign").def(nb::init<int32_t, bool>(), "unroll"_a, "pipelined"_a = false)
        .FIELD(unroll).FIELD(pipelined); }
  module.attr("FLATTEN") = LoopDesign::kFlatten;
  module.attr("UNCONSTRAINED") = LoopDesign::kUnconstrained;
  { using Bound = DatapathDesign;
    nb::class_<Bound>(module, "DatapathDesign").def(nb::init<>()).def(nb::init<const Bound&>())
        SETTING(loops) SETTING(storage)
        SETTING(pipelining) SETTING(clock_ns) SETTING(prices) SETTING(reduced_product) SETTING(register_bit); }
  { using Bound = ScratchpadShape;
    nb::class_<Bound>(module, "ScratchpadShape")
        .def(nb::init<uint32_t, uint32_t, uint32_t, BankMap>(), "bytes"_a, "word_bytes"_a, "banks"_a, "map"_a)
        .FIELD(bytes).FIELD(word_bytes).FIELD(banks).FIELD(map); }
  { using Bound = SramDesign;
    nb::class_<Bound>(module, "SramDesign")
        .def(nb::init<uint32_t, uint32_t, uint32_t, uint32_t>(), "ports"_a, "port_bytes"_a, "banks"_a, "address_bits"_a)
        .def_ro_static("WORD_BYTES", &Bound::kWordBytes).FIELD(banks); }
  { using Bound = MemoryDesign;
    nb::class_<Bound>(module, "MemoryDesign").def(nb::init<>()) SETTING(cache_ports) SETTING(cache_size)
        SETTING(cache_assoc) SETTING(cache_line) SETTING(misses_in_flight) SETTING(tlb_entries)
        SETTING(cache_lookahead) SETTING(sram)
        SETTING(bus_width) SETTING(scratchpad_ports) SETTING(scratchpads); }
  { using Bound = StartState;
    nb::class_<Bound>(module, "StartState")
        .def(nb::init<std::vector<Residence>, bool>(), "arrays"_a, "tlb_warm"_a).FIELD(arrays).FIELD(tlb_warm)
        SETTING(skews); }
}
// clang-format on

// clang-format off
void bind_outcome(nb::module_& module) {
  { using Bound = Limit;
    nb::enum_<Bound>(module, "Limit") VALUE(Ports) VALUE(Misses) VALUE(Recurrence) VALUE(Lanes); }
  { using Bound = Logic;
    nb::class_<Bound>(module, "Logic").FIELD(register_bits).FIELD(energy_pj).FIELD(idle_cycles)
        .def_prop_ro("counts", &Logic::counts).def_prop_ro("area_um2", &Logic::area_um2)
        .def_prop_ro("leakage_mw", &Logic::leakage_mw); }
  { using Bound = Traffic;
    nb::class_<Bound>(module, "Traffic").FIELD(cache_loads).FIELD(cache_stores).FIELD(cache_misses)
        .FIELD(translations).FIELD(completions); }
  { using Bound = Outcome;
    nb::class_<Bound>(module, "Outcome").FIELD(cycles).FIELD(logic).FIELD(traffic).FIELD(reads).FIELD(writes)
        .FIELD(limit); }
}
// clang-format on

void bind_simulator(nb::module_& module) {
  using Memories = const std::vector<MemoryDesign>&;
  module.def("cold_start", &cold_start, "trace"_a);
  nb::class_<Simulator>(module, "Simulator")
      .def(nb::init<const Trace&, const Assumptions&, const Soc&>(), "trace"_a, "assumptions"_a, "soc"_a,
           nb::keep_alive<1, 2>())
      .def_prop_ro("longest_trips", &Simulator::longest_trips)
      .def("twins", &Simulator::twins, "datapath"_a, "memories"_a)
      .def(
          "run",
          [](const Simulator& simulator, const DatapathDesign& datapath, Memories memories,
             const StartState& start, uint32_t invocation, bool count_idle, bool exhaustive) {
            return simulator.run(datapath, memories, start, {invocation, count_idle, exhaustive});
          },
          "datapath"_a, "memories"_a, "start"_a, "invocation"_a = kNone, "count_idle"_a = false,
          "exhaustive"_a = false, WithoutGil())
      .def("bound", &Simulator::bound, "datapath"_a, "memories"_a, "start"_a, WithoutGil());
}

}  // namespace

void bind_dataflow(nb::module_& module) {
  bind_design(module);
  bind_outcome(module);
  bind_simulator(module);
}

}  // namespace pqdse
