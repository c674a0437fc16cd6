"""Results of points with `schedule: dataflow`: our own simulator of Aladdin's method."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from pqdse import _engine
from pqdse.accelerator import native_design
from pqdse.accelerator.pricing import MemoryBill, Work, logic_bill, memory_bill
from pqdse.accelerator.traced_model import ALADDIN_PARAMETERS, TracedModel
from pqdse.design.model import COLD, Bound, Capability, Start
from pqdse.design.point import Point
from pqdse.design.result import Result
from pqdse.program.kernel import Kernel
from pqdse.soc.preset import Soc
from pqdse.technology import Technology

_MAX_REMEMBERED = 50_000


class GraphShape(NamedTuple):
    """All that the graph's transformation depends on. Points that must share it compare equal."""

    unroll: tuple[int, ...]  # by loop
    pipelining: bool
    storage: tuple[str, ...]  # by array
    clock_ns: float


class _Memory(NamedTuple):
    design: _engine.MemoryDesign
    bill: MemoryBill
    constant_time: bool | None

    def beats(self, twin: "_Memory") -> bool:
        return self.bill.undercuts(twin.bill) and bool(self.constant_time or not twin.constant_time)


_Engine = Callable[
    [_engine.DatapathDesign, list[_engine.MemoryDesign], _engine.StartState], list[_engine.Outcome]
]


class DataflowModel(TracedModel):
    title = "the dataflow schedule"
    parameters = ALADDIN_PARAMETERS
    choices = MappingProxyType(
        {
            "schedule": ("dataflow",),
            "memory": ("cache", "scratchpad", "dma"),
            "bank_map": ("cyclic", "block", "xor"),
        }
    )
    capabilities = Capability.BOUNDS | Capability.STARTS

    def __init__(self, kernel: Kernel, technology: Technology, soc: Soc, trace: _engine.Trace) -> None:
        super().__init__(kernel, technology, soc, trace)
        self._loops, self._arrays = self.program.loops, self.program.arrays
        self._datapaths: dict[Hashable, GraphShape] = {}
        self._memories: dict[Hashable, _Memory] = {}
        self._priced: dict[float, _engine.DatapathDesign] = {}

    @cached_property
    def simulator(self) -> _engine.Simulator:
        """Its graphs are large, and a study of static points never needs them."""
        return _engine.Simulator(self.trace, self.technology.native_assumptions(), self.soc.native())

    def check(self, point: Point) -> None:
        super().check(point)
        self._memory(point)

    def batch_key(self, point: Point) -> GraphShape:
        settings = native_design.datapath_settings(point)
        if (datapath := self._datapaths.get(settings)) is None:
            datapath = GraphShape(
                tuple(map(min, native_design.loop_factors(self._loops, point), self.simulator.longest_trips)),
                bool(point["pipelining"]),
                native_design.array_memories(self._arrays, point),
                cast("float", point["clock_ns"]),
            )
            _remember(self._datapaths, settings, datapath)
        return datapath

    def evaluate(self, points: Sequence[Point], start: Start = COLD) -> list[Result]:
        return self._rows(points, start, self.simulator.run)

    def bounds(self, points: Sequence[Point], start: Start = COLD) -> list[Bound]:
        return list(map(Bound.of, self._rows(points, start, self.simulator.bound)))

    def constant_time(self, points: Sequence[Point]) -> list[bool | None]:
        return [self._memory(point).constant_time for point in points]

    def cheaper_twins(self, points: Sequence[Point]) -> list[int | None]:
        """Twins must give the same schedule, as caches in which no line can evict another do. The one whose
        memory costs less in every respect then wins. It never has a cheaper twin itself.
        """
        found: list[int | None] = [None] * len(points)
        for datapath, batch in self._batches(points).items():
            twins = self.simulator.twins(self.native_datapath(datapath), [memory.design for memory in batch])
            families: dict[int, list[_Memory]] = {}
            for twin, memory in sorted(
                zip(twins, batch, strict=True), key=lambda pair: pair[1].bill.area_um2
            ):
                kept = families.setdefault(twin, [])
                if better := next((other for other in kept if other.beats(memory)), None):
                    for position in batch[memory]:
                        found[position] = batch[better][0]
                else:
                    kept.append(memory)
        return found

    def native_datapath(self, datapath: GraphShape) -> _engine.DatapathDesign:
        if (priced := self._priced.get(datapath.clock_ns)) is None:
            priced = native_design.priced_datapath(self.program, self.technology, datapath.clock_ns)
            self._priced[datapath.clock_ns] = priced
        design = _engine.DatapathDesign(priced)
        design.loops = [_engine.LoopDesign(factor) for factor in datapath.unroll]
        design.storage = native_design.native_storage(datapath.storage)
        design.pipelining = datapath.pipelining
        return design

    def _memory(self, point: Point) -> _Memory:
        settings = native_design.memory_settings(point)
        if (memory := self._memories.get(settings)) is None:
            design = native_design.memory_design(self._arrays, point, self.soc)
            storage = native_design.native_storage(native_design.array_memories(self._arrays, point))
            bill = memory_bill(self.technology, storage, design)
            memory = _Memory(design, bill, self.leaks.constant_time(point))
            _remember(self._memories, settings, memory)
        return memory

    def _batches(self, points: Sequence[Point]) -> dict[GraphShape, dict[_Memory, list[int]]]:
        batches: dict[GraphShape, dict[_Memory, list[int]]] = {}
        for position, point in enumerate(points):
            batches.setdefault(self.batch_key(point), {}).setdefault(self._memory(point), []).append(position)
        return batches

    def _rows(self, points: Sequence[Point], start: Start, engine: _Engine) -> list[Result]:
        rows: list[Result] = [{}] * len(points)
        for datapath, batch in self._batches(points).items():
            design = self.native_datapath(datapath)
            memories = list(batch)
            twins = self.simulator.twins(design, [memory.design for memory in memories])
            firsts = list(dict.fromkeys(twins))
            outcomes = engine(design, [memories[first].design for first in firsts], self.native_start(start))
            works = {
                first: self._work(outcome, design, memories[first])
                for first, outcome in zip(firsts, outcomes, strict=True)
            }
            for twin, (memory, positions) in zip(twins, batch.items(), strict=True):
                row = works[twin].beside(memory.bill, self.technology.gate_um2)
                row["constant_time"] = memory.constant_time
                rows[positions[0]] = row
                for position in positions[1:]:
                    rows[position] = row.copy()
        return rows

    def _work(self, outcome: _engine.Outcome, design: _engine.DatapathDesign, memory: _Memory) -> Work:
        details = self.call_details(outcome.cycles, design.clock_ns, memory.constant_time)
        logic = logic_bill(outcome.logic, design.register_bit)
        return Work(outcome, logic, design.clock_ns, details, cached=bool(memory.bill.cache))


def _remember(known: dict[Hashable, Any], key: Hashable, value: object) -> None:
    if len(known) >= _MAX_REMEMBERED:
        known.clear()
    known[key] = value
