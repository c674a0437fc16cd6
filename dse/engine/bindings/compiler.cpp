// The static compiler, and what export reads of its designs.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "engine/bindings/netlist.hpp"
#include "engine/masking/scheme.hpp"
#include "engine/static/design.hpp"
#include "engine/static/replay.hpp"

namespace pqdse::compiler {
namespace {

// A region that can be reached.
struct RegionCopy {
  uint32_t number;
  std::string name;
  uint32_t lanes;
  int32_t length, interval, overlap;
  std::string limit;
  bool repeats;
  std::vector<uint32_t> exits, operations;
};

std::vector<RegionCopy> regions_of(const Design& design) {
  static constexpr const char* kLimits[] = {"lanes", "ports", "recurrence"};
  std::vector<RegionCopy> copies;
  for (const Body& body : design.datapath->logic->bodies) {
    const Region& region = design.datapath->flow.regions[body.region];
    const Schedule& schedule = design.schedules[copies.size()];
    copies.push_back({body.region,
                      region.name,
                      region.lanes,
                      schedule.length,
                      schedule.interval,
                      schedule.overlap,
                      kLimits[static_cast<int>(design.bottleneck(copies.size()))],
                      body.again().has_value(),
                      {},
                      body.operations});
    for (const Exit& exit : body.exits) copies.back().exits.push_back(exit.region);
  }
  return copies;
}

// Each cell of one of those regions, with its cycle and, for a request, its array.
auto scheduled_cells(const Design& design, size_t position) {
  const RegionGraph& graph = design.datapath->regions.graphs.at(position);
  std::vector<std::tuple<CellCopy, int32_t, std::optional<uint32_t>>> cells;
  for (size_t at = 0; at < graph.operations.size(); ++at) {
    const Operation& operation = graph.operations[at];
    if (operation.is_variable) continue;
    cells.emplace_back(CellCopy(*operation.cell, ""), design.schedules[position].times[at], std::nullopt);
    if (operation.request != kNone) std::get<2>(cells.back()) = graph.body.requests[operation.request].array;
  }
  return cells;
}

// For each array that is used: its number, whether it is loaded and stored, its slots, and the most of them
// that can want one bank.
auto uses_of(const Core& core) {
  std::vector<std::tuple<uint32_t, bool, bool, uint32_t, uint32_t>> uses;
  for (const uint32_t array : core.used) {
    auto& [number, loaded, stored, slots, rivals] = uses.emplace_back(array, false, false, 0, 0);
    for (const Slot& slot : core.slots) {
      bool serves = false;
      for (const Use& use : slot.uses) {
        if (use.array != array) continue;
        serves = true;
        (use.data.empty() ? loaded : stored) = true;
      }
      slots += serves;
      if (serves) rivals = std::max(rivals, slot.place.number + 1);
    }
  }
  return uses;
}

std::vector<uint32_t> count_operations(const Design& design, const std::vector<uint32_t>& kind_of,
                                       size_t kinds) {
  std::vector<uint32_t> counts(kinds);
  for (const Body& body : design.datapath->logic->bodies) {
    for (const uint32_t instruction : body.operations) ++counts.at(kind_of.at(instruction));
  }
  return counts;
}

uint64_t hash_of(uint64_t seed, const Memory& each) {
  return mix(seed, {each.banks, each.ports, static_cast<uint32_t>(each.bank_map),
                    static_cast<uint32_t>(each.storage), each.sram.port_bytes});
}

uint64_t hash_of(const Shape& shape) {
  uint64_t hash =
      mix(mix(mix(shape.pipelining, shape.operators), shape.unroll), std::bit_cast<uint64_t>(shape.clock_ns));
  for (const Memory& each : shape.memories) hash = hash_of(hash, each);
  return hash;
}

void bind_analysis(nb::module_& module) {
  using Self = const Analysis&;
  nb::class_<Analysis>(module, "Analysis")
      .def(
          "__init__", [](Analysis* self, const Trace& trace) { new (self) Analysis(trace.program); },
          "trace"_a, nb::keep_alive<1, 2>())
      .def_ro("code", &Analysis::code)
      .def_ro("masked", &Analysis::masked, nb::for_getter(nb::sig("def masked(self, /) -> Scheme | None")))
      .def_ro("access_grain", &Analysis::access_grain)
      .def_prop_ro("parameters", [](Self self) { return &self.parameters; })
      .def_prop_ro("stored",
                   [](Self self) {
                     std::vector<uint32_t> arrays;
                     for (uint32_t array = 0; array < self.stored.size(); ++array) {
                       if (self.stored[array]) arrays.push_back(array);
                     }
                     return arrays;
                   })
      .def_prop_ro("fixed_offsets", [](Self self) {
        std::map<uint32_t, int64_t> offsets;
        for (uint32_t at = 0; at < self.fixed_offsets.size(); ++at) {
          if (const auto offset = self.fixed_offsets[at]) offsets[at] = *offset;
        }
        return offsets;
      });
}

void bind_shape(nb::module_& module) {
  // clang-format off
  { using Bound = Memory;
    nb::class_<Bound>(module, "Memory").FIELD(name).FIELD(symbol).FIELD(kind).FIELD(word_bytes).FIELD(words)
        .FIELD(banks).FIELD(bank_map).FIELD(ports).FIELD(internal).def_prop_ro("cached", &Bound::cached)
        .def_prop_ro("in_sram", &Bound::in_sram).def_prop_ro("outside", &Bound::outside).FIELD(bounds)
        .def_prop_ro("constant", &Bound::constant).def_prop_ro("shared", &Bound::shared)
        .def_prop_ro("width", &Bound::width).def_prop_ro("rows", &Bound::rows)
        .def_prop_ro("storage", [](const Bound& each) {
          return each.cached() ? "cache" : each.in_sram() ? "shared" : each.storage == Storage::Dma ? "dma" : "scratchpad"; })
        .def("__eq__", [](const Bound& a, const Bound& b) { return a == b; }, nb::is_operator(),
             nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__hash__", [](const Bound& each) { return hash_of(0, each); })
        .def("place_of", [](const Bound& each, uint32_t word) {
          Arithmetic logic;
          const Location found = each.locate(logic, constant(word, 32));
          return std::pair(least(found.bank), least(found.row)); }, "word"_a); }
  { using Bound = Shape;
    nb::class_<Bound>(module, "Shape").FIELD(unroll).FIELD(pipelining).FIELD(clock_ns).FIELD(memories)
        .def_rw("operators", &Bound::operators)
        .def("__init__", [](Bound* self, const Analysis& analysis, std::vector<uint32_t> unroll, bool pipelining,
                            double clock_ns, const std::vector<Storage>& storage, const MemoryDesign& memory) {
          new (self) Bound{std::move(unroll), pipelining, clock_ns, plan_memories(analysis, storage, memory)}; })
        .def("__eq__", [](const Bound& a, const Bound& b) { return a == b; }, nb::is_operator(),
             nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__hash__", [](const Bound& shape) { return hash_of(shape); })
        .def_prop_ro("scratchpads", [](const Bound& shape) {
          std::vector<ScratchpadShape> shapes;
          for (const Memory& each : shape.memories)
            shapes.push_back({each.words * each.word_bytes, each.word_bytes, each.banks, each.bank_map});
          return shapes; }); }
  // clang-format on
}

void bind_core(nb::module_& module) {
  // clang-format off
  { using Bound = SramPorts;
    nb::class_<Bound>(module, "SramPorts").FIELD(widths).FIELD(places).FIELD(workspace_bytes).FIELD(static_bytes); }
  // clang-format on
  using Bound = Core;
  nb::class_<Bound>(module, "Core")
      .FIELD(module)
      .FIELD(argument_bits)
      .FIELD(error_bits)
      .def_prop_ro("cache_ports", [](const Core& core) { return core.ports.cache_ports; })
      .def_prop_ro("cache_bits", [](const Core& core) { return core.ports.cache_bits; })
      .def_prop_ro("sram", [](const Core& core) { return core.ports.sram; })
      .def_prop_ro("uses", &uses_of)
      .FIELD(used)
      .FIELD(register_bits)
      .def_prop_ro("random_bits", [](const Core& core) { return core.randomness.bits; })
      .def_prop_ro("seed_words", [](const Core& core) { return core.randomness.seed_words; })
      .def_prop_ro("cells",
                   [](const Core& core) {
                     std::vector<CellCopy> cells;
                     for (const Cell* cell : core.live.cells())
                       cells.emplace_back(*cell, core.module.sections[cell->origin.section]);
                     return cells;
                   })
      .def("is_live",
           [](const Core& core, Bit bit) { return bit < core.module.bit_count() && core.live.has_bit(bit); });
}

void bind_designs(nb::module_& module) {
  // clang-format off
  { using Bound = RegionCopy;
    nb::class_<Bound>(module, "Region").FIELD(number).FIELD(name).FIELD(lanes).FIELD(length).FIELD(interval)
        .FIELD(overlap).FIELD(limit).FIELD(repeats).FIELD(exits).FIELD(operations); }
  // clang-format on
  module.attr("FINISH") = kFinish;
  module.attr("CLOCK_MARGIN") = kClockMargin;
  nb::enum_<Bounds>(module, "Bounds")
      .value("Known", Bounds::Known)
      .value("Limit", Bounds::Limit)
      .value("FirstAndLimit", Bounds::FirstAndLimit);
  module.def("bounds_of", &bounds_of, "program"_a, "window"_a);
  nb::class_<Compiler>(module, "Compiler")
      .def(nb::init<const Analysis&, const Gates&, double>(), "analysis"_a, "gates"_a, "sram_access_ns"_a,
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def_ro("sram_access_ns", &Compiler::sram_access_ns)
      .def(
          "design", [](const Compiler& self, const Shape& shape) { return new Design(self, shape); },
          "shape"_a, nb::keep_alive<0, 1>(), WithoutGil());
  using Bound = Design;
  using Self = const Design&;
  nb::class_<Bound>(module, "Design")
      .FIELD(shape)
      .FIELD(critical_path_ns)
      .def_prop_ro(
          "compiler", [](Self self) { return &self.compiler; }, nb::rv_policy::reference)
      .def_prop_ro(
          "analysis", [](Self self) { return &self.compiler.analysis; }, nb::rv_policy::reference)
      .def_prop_ro("core", [](Self self) { return self.core.get(); })
      .def_prop_ro("lanes", [](Self self) { return self.datapath->flow.lanes; })
      .def_prop_ro("regions", &regions_of)
      .def("scheduled_cells", &scheduled_cells, "position"_a)
      .def("count_operations", &count_operations, "kind_of_instruction"_a, "kinds"_a)
      .def("reuse_energies_pj", &Design::reuse_energies_pj)
      .def("plan", &Design::plan)
      .def(
          "generator_area_um2",
          [](Self self, bool clears) {
            const masking::Randomness& made = self.core->randomness;
            return made.bits ? self.core->costs(self.compiler.gates, clears)[made.section].area_um2 : 0;
          },
          "clears"_a)
      .def(
          "costs",
          [](Self self, bool clears) {
            const DesignCosts costs = self.costs(clears);
            std::vector<std::tuple<double, double, double>> regions;
            regions.reserve(costs.regions.size());
            for (const Cost& each : costs.regions) regions.push_back(tuple_of(each));
            return std::pair(regions, tuple_of(costs.rest));
          },
          "clears"_a = false, WithoutGil());
}

}  // namespace
}  // namespace pqdse::compiler

void pqdse::bind_compiler(nb::module_& module) {
  compiler::bind_analysis(module);
  compiler::bind_shape(module);
  compiler::bind_core(module);
  compiler::bind_designs(module);
}
