// Netlists, and the prices of their cells.
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>

#include "engine/bindings/netlist.hpp"
#include "engine/logic/cost.hpp"
#include "engine/logic/identifiers.hpp"
#include "engine/logic/instruction_logic.hpp"
#include "engine/logic/module.hpp"
#include "engine/logic/program_view.hpp"

namespace pqdse {
namespace {

using namespace logic;
using Word = const std::vector<Bit>&;

void bind_gates(nb::module_& module) {
  nb::enum_<Element> element(module, "Element");
  std::vector<std::string> keys;
#define ELEMENT(name, key)             \
  element.value(#name, Element::name); \
  keys.emplace_back(key);
  PQDSE_ELEMENTS(ELEMENT)
  module.def("element_keys", [keys] { return keys; });
  nb::class_<Gates>(module, "GateTable")
      .def(nb::init<Gates::Table>(), "rows_by_element"_a)
      .def("cost", [](const Gates& gates, Element kind, size_t width,
                      double bits) { return tuple_of(gates.cost(kind, width, bits)); })
      .def("delay", &Gates::delay)
      .def("adder_delay", &adder_delay, "rows"_a, "width"_a)
      .def_prop_ro("register_delay", &register_delay);
  module.def("tree_levels", &tree_levels, "rows"_a);
  using Bound = InstructionLogic;
  nb::class_<Bound>(module, "InstructionLogic")
      .def_prop_ro("cost", [](const Bound& each) { return tuple_of(each.cost); })
      .FIELD(delay_ns)
      .FIELD(bits)
      .FIELD(has_multiplier);
  module.def("instruction_logic", &instruction_logic, "program"_a, "gates"_a, WithoutGil());
}

void bind_cells(nb::module_& module) {
  // clang-format off
  nb::enum_<Kind>(module, "Kind").value("INPUT", Kind::Input).value("WIRE", Kind::Wire).value("NOT", Kind::Not)
      .value("AND", Kind::And).value("OR", Kind::Or).value("XOR", Kind::Xor).value("MUX", Kind::Mux)
      .value("PICK", Kind::Pick).value("SUM", Kind::Sum).value("MUL", Kind::Mul).value("EQUAL", Kind::Equal)
      .value("LESS", Kind::Less).value("REGISTER", Kind::Register).value("VARIABLE", Kind::Variable)
      .value("LOAD", Kind::Load).value("STORE", Kind::Store).value("FENCE", Kind::Fence)
      .value("RANDOM", Kind::Random);
  { using Bound = OriginCopy; nb::class_<Bound>(module, "Origin").FIELD(name).FIELD(group).FIELD(place); }
  { using Bound = CellCopy;
    nb::class_<Bound>(module, "Cell").FIELD(id).FIELD(kind).FIELD(bits).FIELD(negative).FIELD(operands)
        .FIELD(origin); }
  // clang-format on
  nb::class_<Module>(module, "Module")
      .def_prop_ro("inputs",
                   [](const Module& netlist) {
                     nb::typed<nb::dict, std::string, CellCopy> ports;
                     for (const Port& port : netlist.inputs)
                       ports[port.name] = CellCopy(netlist.cell(netlist.driver(port.bits[0])), "");
                     return ports;
                   })
      .def_prop_ro("outputs", [](const Module& netlist) {
        nb::typed<nb::dict, std::string, BitTuple> ports;
        for (const Port& port : netlist.outputs) ports[port.name] = tuple_of(port.bits);
        return ports;
      });
  module.def("address_bits", &address_bits, "words"_a);
  module.def("identifier", &identifier, "name"_a);
  module.def("identifiers", &identifiers, "names"_a);
}

// So that each operator can be checked on its own.
void bind_arithmetic(nb::module_& module) {
  using Self = Arithmetic&;
  nb::class_<Arithmetic>(module, "Arithmetic")
      .def(nb::init<uint32_t>(), "rows"_a)
      .def("input", [](Self self, size_t width) { return tuple_of(self.declare(Kind::Input, width).bits); })
      .def("invert", [](Self self, Word a) { return tuple_of(self.invert(a)); })
      .def("first", [](Self self, Word a) { return tuple_of(self.first(a)); })
      .def("and_", [](Self self, Word a, Word b) { return tuple_of(self.and_(a, b)); })
      .def("or_", [](Self self, Word a, Word b) { return tuple_of(self.or_(a, b)); })
      .def("xor", [](Self self, Word a, Word b) { return tuple_of(self.xor_(a, b)); })
      .def("equal", [](Self self, Word a, Word b) { return self.equal(a, b); })
      .def("less", [](Self self, Word a, Word b, bool sign) { return self.less(a, b, sign); })
      .def("product", [](Self self, Word a, Word b) { return tuple_of(self.product(a, b, a.size())); })
      .def("shift", [](Self self, Word a, Word b, bool left,
                       bool sign) { return tuple_of(self.shift(a, b, left, sign)); })
      .def("divide",
           [](Self self, Word a, Word b, bool sign) {
             const Division result = self.divide(a, b, sign);
             return std::pair(tuple_of(result.quotient), tuple_of(result.remainder));
           })
      .def("sum",
           [](Self self, const std::vector<std::pair<std::vector<Bit>, bool>>& given, size_t width) {
             Terms terms;
             for (const auto& [bits, negative] : given) terms.push_back({bits, negative});
             return tuple_of(self.sum(terms, width));
           })
      .def_prop_ro("cells", [](Self self) {
        std::vector<CellCopy> cells;
        for (uint32_t id = 1; id < self.cell_count(); ++id) cells.emplace_back(self.cell(id), "");
        return cells;
      });
}

void bind_program_view(nb::module_& module) {
  using Self = const Code&;
  nb::class_<Code>(module, "Code")
      .def_prop_ro("program", [](Self code) -> const Program& { return code.program; })
      .def_prop_ro("top", [](Self code) -> const Function& { return code.top; })
      .def_prop_ro("instructions", [](Self code) { return &code.instructions; })
      .def_prop_ro("loops", [](Self code) { return &code.loops; })
      .def_prop_ro("arrays", [](Self code) { return &code.arrays; })
      .def_ro("offset_bits", &Code::offset_bits)
      .def("loops_around", &Code::loops_around, "block"_a)
      .def("place", &Code::place, "file"_a, "line"_a)
      .def("place_of", &Code::place_of, "instruction"_a);
}

}  // namespace

void bind_logic(nb::module_& module) {
  bind_gates(module);
  bind_cells(module);
  bind_arithmetic(module);
  bind_program_view(module);
}

}  // namespace pqdse
