"""The settings that a point leaves to its kernel and its SoC: the schedule, the memory, and the pragmas'."""

from collections.abc import Collection, Mapping
from functools import cached_property

from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.design.model import Model
from pqdse.design.parameters import PARAMETERS, SHARED_PARAMETERS, Value, parse_value
from pqdse.design.point import Point, is_blank, make_point
from pqdse.soc.preset import Soc
from pqdse.technology import Technology

# If this has no static design, the kernel is to blame and not the point.
_MODEST = {"schedule": "static", "memory": "scratchpad", "clock_ns": PARAMETERS["clock_ns"].maximum}
# Whoever sets one of these means that kind of memory.
_IMPLIED = {
    "cache": {"tlb_entries", *(name for name, each in PARAMETERS.items() if each.needs_cache)},
    "shared": set(SHARED_PARAMETERS),
}


def possible_schedules(technology: Technology) -> tuple[str, ...]:
    """Those that the default can turn out to be. Aladdin's prices are for Aladdin's schedule."""
    return ("dataflow",) if technology.keeps_calls else ("static", "dataflow")


class KernelDefaults:
    def __init__(self, name: str, model: Model, technology: Technology, soc: Soc) -> None:
        self._name, self._model, self._technology, self._soc = name, model, technology, soc

    @cached_property
    def schedule(self) -> str:
        if "static" not in possible_schedules(self._technology):
            return "dataflow"
        try:
            self._model.check(point := make_point(_MODEST))
            obstacle = self._model.evaluate([point])[0].get("reason")
        except InputError as error:
            obstacle = str(error)
        if obstacle:
            tell(f"{self._name} cannot be built, so its schedule is dataflow and it has no RTL. {obstacle}")
        return "dataflow" if obstacle else "static"

    def pragmas(self, given: Collection[str]) -> dict[str, Value]:
        """Whoever sets `unroll` overrules the pragma of every loop, and so on."""
        return {
            each.name: parse_value(each.name, each.value)
            for each in (self._model.trace.program.defaults if self._model.is_traced else ())
            if each.name not in given and each.name.partition(".")[0] not in given
        }

    def memory(
        self,
        schedules: Collection[Value],
        given: Collection[str],
        of_arrays: Collection[Value],
        detections: Collection[Value],
    ) -> Value:
        """The SoC's own kind, which is delivered. Aladdin's template has a cache, and so has what it is
        compared with. `of_arrays` are the kinds that are set for single arrays."""
        if "dataflow" in schedules:
            return "cache"
        if "recomputation" in detections:
            return "dma"  # the only delivered kind whose stores can be held back
        for kind, names in _IMPLIED.items():
            if kind in of_arrays or not names.isdisjoint(given):
                return kind
        return "cache" if self._technology.keeps_calls else self._soc.offload.memory

    def beside(self, given: Mapping[str, Collection[Value]]) -> dict[str, Value]:
        """All that is left open by these settings, each with the values that it takes."""
        found = self.pragmas(given) | ({} if "schedule" in given else {"schedule": self.schedule})
        if "memory" not in given:
            of_arrays = [kind for name in given if name.startswith("memory.") for kind in given[name]]
            schedules, detections = given.get("schedule") or [self.schedule], given.get("fault_detection", ())
            found["memory"] = self.memory(schedules, given, of_arrays, detections)
        return found

    def point(self, given: Mapping[str, object]) -> Point:
        axes = {name: [parse_value(name, value)] for name, value in given.items() if not is_blank(value)}
        return make_point({**given, **self.beside(axes)})
