// The replay of a static schedule.
#include "engine/static/replay.hpp"

#include "engine/bindings/areas.hpp"
#include "engine/static/vectors.hpp"

namespace pqdse {

void bind_replay(nb::module_& module) {
  module.attr("MOVER_LINE_BYTES") = kMoverLineBytes;
  module.attr("MOVER_BURSTS") = kMoverBursts;
  nb::class_<BusTiming>(module, "BusTiming").def(nb::init<Cycle, Cycle, Cycle, Cycle>());
  nb::class_<MovedWindow>(module, "MovedWindow")
      .def(nb::init<uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, bool, bool, bool,
                    bool, bool, bool, std::vector<uint32_t>>());
  nb::class_<MoverPlan>(module, "MoverPlan")
      .def(nb::init<std::vector<MovedWindow>, bool, uint32_t, uint32_t, BusTiming, bool>());
  // clang-format off
  { using Bound = StaticPlan; nb::class_<Bound>(module, "StaticPlan").FIELD(storage); }
  { using Bound = StaticOutcome;
    nb::class_<Bound>(module, "StaticOutcome").FIELD(totals).FIELD(passes).FIELD(cycles).FIELD(pieces)
        .FIELD(conflict_cycles).FIELD(waiting_cycles).def("repeat", &Bound::repeat); }
  { using Bound = Image; nb::class_<Bound>(module, "Image").FIELD(before).FIELD(after).FIELD(use); }
  // clang-format on
  module.def("replay_static", &replay_static, "trace"_a, "plan"_a, "memory"_a, "soc"_a, "start"_a, "mover"_a,
             WithoutGil());
  module.def("images_of", &images_of, "trace"_a, "call"_a);
}

}  // namespace pqdse
