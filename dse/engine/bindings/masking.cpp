// Masked kernels, and the leakage test of a design.
#include <nanobind/stl/map.h>

#include "engine/bindings/areas.hpp"
#include "engine/leakage/experiment.hpp"
#include "engine/masking/generator.hpp"
#include "engine/masking/kernel.hpp"

namespace pqdse {
namespace {

using Numbers = std::vector<uint32_t>;

void bind_kernel(nb::module_& module) {
  using namespace masking;
  module.attr("SEED_BITS") = kSeedBits;
  // clang-format off
  { using Bound = Residues; nb::enum_<Bound>(module, "Residues") VALUE(Least) VALUE(Centred) VALUE(Unreduced); }
  { using Bound = Modulus; nb::class_<Bound>(module, "Modulus").FIELD(value).FIELD(is_signed).FIELD(residues); }
  { using Bound = Scheme;
    nb::class_<Bound>(module, "Scheme").FIELD(shares).FIELD(modulus).FIELD(arrays).FIELD(arguments)
        .FIELD(inputs).FIELD(result).FIELD(seed); }
  { using Bound = MaskedKernel;
    nb::class_<Bound>(module, "MaskedKernel").FIELD(scheme).FIELD(trace)
        .def("__init__", [](Bound* self, const Trace& trace, Numbers arrays, Numbers arguments, uint32_t order,
                            bool allows_arithmetic) {
          new (self) Bound(trace, {std::move(arrays), std::move(arguments)}, order, allows_arithmetic); },
             "trace"_a, "arrays"_a, "arguments"_a, "order"_a, "allows_arithmetic"_a)
        .def_prop_ro("analysis", [](const Bound& each) { return each.analysis.get(); }); }
  // clang-format on
}

void bind_experiment(nb::module_& module) {
  using namespace leakage;
  // clang-format off
  { using Bound = Experiment;
    nb::class_<Bound>(module, "Experiment") SETTING(contents) SETTING(arguments) SETTING(traces) SETTING(seed)
        SETTING(cycle_limit) SETTING(order) SETTING(is_random) SETTING(is_witnessed)
        .def("__init__", [](Bound* self, Numbers arrays, Numbers arguments) {
          new (self) Bound{{}, {}, {std::move(arrays), std::move(arguments)}}; },
             "secret_arrays"_a, "secret_arguments"_a); }
  { using Bound = Moment;
    nb::class_<Bound>(module, "Moment").FIELD(inputs).FIELD(register_toggles).FIELD(gate_toggles); }
  { using Bound = Findings;
    nb::class_<Bound>(module, "LeakageFindings").FIELD(traces).FIELD(registers).FIELD(nets).FIELD(cycles)
        .FIELD(words).FIELD(result).FIELD(witness); }
  // clang-format on
  module.def("run_experiment", &run_experiment, "design"_a, "experiment"_a, WithoutGil());
}

}  // namespace

void bind_masking(nb::module_& module) {
  bind_kernel(module);
  bind_experiment(module);
}

}  // namespace pqdse
