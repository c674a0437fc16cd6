"""Results of points with `schedule: static`: designs that have RTL."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import NamedTuple, cast

from pqdse import _engine
from pqdse._engine import (
    Analysis,
    Compiler,
    Design,
    MemoryDesign,
    Shape,
    StaticOutcome,
    StaticPlan,
    Storage,
    Unit,
)
from pqdse.accelerator import native_design
from pqdse.accelerator.block.model import Attachment, BlockModel, Delivery, boundary_of
from pqdse.accelerator.block.plan import CoreBoundary
from pqdse.accelerator.block.protection import protection_of, secret_arguments
from pqdse.accelerator.block.protection_price import duplicated
from pqdse.accelerator.block.timing import mover_plan
from pqdse.accelerator.pricing import LogicBill, priced_result
from pqdse.accelerator.static.masked import Masking, check_masking
from pqdse.accelerator.traced_model import ALADDIN_PARAMETERS, TracedModel
from pqdse.base.errors import InputError
from pqdse.design.model import COLD, Bound, Capability, Start
from pqdse.design.parameters import PARAMETERS, SHARED_PARAMETERS
from pqdse.design.point import Point
from pqdse.design.result import Result, failed
from pqdse.logic.gates import Cost, total
from pqdse.program.kernel import Kernel
from pqdse.soc.preset import Soc
from pqdse.technology import Technology, load_technology
from pqdse.technology.synthesised import SynthesisedOperators

# A technology that prices by class knows no gate delays, and a static design must meet its clock.
TIMING_TECHNOLOGY = "nangate45"
MAX_REMEMBERED = 1024
MAX_WAITING_RESULTS = 50_000  # of about 1 kB
_UNITS = tuple(Unit)


class _Memories(NamedTuple):
    """What a point's memory settings decide."""

    storage: list[Storage]
    asked: MemoryDesign
    planned: MemoryDesign  # with the words and banks that are built
    in_sram: frozenset[str]  # the names of those arrays


class _Summary(NamedTuple):
    """What a row needs of a design, which is too large to keep."""

    plan: StaticPlan
    storage: list[Storage]
    boundary: CoreBoundary
    area_um2: float
    leakage_mw: float
    pass_energies_pj: Mapping[int, float]  # by region
    cycle_energy_pj: float
    waiting_energy_pj: float  # of a cycle in which only the clock toggles
    units: list[int]  # by Unit
    register_bits: int
    random_bits: int
    limits: Mapping[int, tuple[int, str]]  # by region: its interval, and what sets that


class StaticModel(TracedModel):
    """Its trace keeps only the callees that are built once for all their calls."""

    title = "the static schedule"
    parameters = ALADDIN_PARAMETERS.union(
        {"operators", "masking", "arithmetic_shares", "fault_detection", "zeroisation"}, SHARED_PARAMETERS
    )
    choices = MappingProxyType(
        {
            "schedule": ("static",),
            "memory": ("cache", "scratchpad", "dma", "shared"),
            "bank_map": ("cyclic", "block", "xor"),
            "fault_detection": ("none", "duplication", "recomputation"),
            "zeroisation": ("auto", "always", "never"),
        }
    )
    capabilities = Capability.BOUNDS | Capability.STARTS

    def __init__(
        self,
        kernel: Kernel,
        technology: Technology,
        soc: Soc,
        trace: _engine.Trace,
        masking: Masking | None = None,
    ) -> None:
        super().__init__(kernel, technology, soc, trace)
        self.masking = masking
        self._arrays, self._loops = self.program.arrays, self.program.loops
        self._native_soc = soc.native()
        self._secret_arguments = secret_arguments(self.program, kernel.secrets or ())
        self._known_memories: dict[Hashable, _Memories] = {}
        self._bounded: dict[Hashable, Result] = {}
        self.is_sampled = bool(kernel.within)
        self._by_call: dict[Hashable, Sequence[int]] = {}
        self._masked: dict[Hashable, StaticModel] = {}
        self.design = lru_cache(1)(self._design)
        self._summary = lru_cache(MAX_REMEMBERED)(self._summarise)
        self._prices = lru_cache(MAX_REMEMBERED)(
            lambda clock: technology.operators.prices(trace.program, clock)
        )

    @cached_property
    def analysis(self) -> Analysis:
        return self.masking.analysis if self.masking else Analysis(self.trace)

    @cached_property
    def gate_level(self) -> SynthesisedOperators:
        if isinstance(self.technology.operators, SynthesisedOperators):
            return self.technology.operators
        return cast("SynthesisedOperators", load_technology(TIMING_TECHNOLOGY).operators)

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.analysis, self.gate_level.gates.native, self.gate_level.sram_access_ns)

    @cached_property
    def blocks(self) -> BlockModel:
        blocks = BlockModel(self.analysis, self.technology, self.gate_level.gates, self.soc)
        if self.masking:
            blocks.planner = self.masking.planner(self.soc, blocks.placed)
        return blocks

    def check(self, point: Point) -> None:
        super().check(point)
        self._memories(point)
        if point["masking"]:
            check_masking(self.kernel, self.technology, point)

    def of(self, point: Point) -> "StaticModel":
        """The model that builds it. Raises InputError if it asks to mask what cannot be."""
        if self.masking or not (point["masking"] and self.kernel.secrets):
            return self
        key = order, arithmetic = cast("int", point["masking"]), bool(point["arithmetic_shares"])
        if key not in self._masked:
            masking = Masking(self.kernel, self.trace, order, allows_arithmetic=arithmetic)
            self._masked[key] = StaticModel(self.kernel, self.technology, self.soc, masking.trace, masking)
        return self._masked[key]

    def batch_key(self, point: Point) -> Hashable:
        return native_design.datapath_settings(point)

    def _memories(self, point: Point) -> _Memories:
        key = native_design.memory_settings(point)
        if key not in self._known_memories:
            point = self.masking.memory_settings(point) if self.masking else point
            storage = native_design.native_storage(native_design.array_memories(self._arrays, point))
            if protection_of(point, frozenset(), has_secrets=bool(self.kernel.secrets)).zeroises:
                # A reset must restore state, and cannot reach the host's SRAM.
                pairs = zip(self._arrays, storage, strict=True)
                storage = [Storage.Scratchpad if array.internal else kind for array, kind in pairs]
            asked, planned = (native_design.memory_design(self._arrays, point, self.soc) for _ in range(2))
            shape = Shape(self.analysis, [], False, 0, storage, asked)
            planned.scratchpads = shape.scratchpads
            in_sram = frozenset(each.name for each in shape.memories if each.in_sram)
            self._known_memories[key] = _Memories(storage, asked, planned, in_sram)
        return self._known_memories[key]

    def constant_time(self, points: Sequence[Point]) -> list[bool | None]:
        return [self.leaks.constant_time(point, self._memories(point).in_sram) for point in points]

    @cached_property
    def _unit_of(self) -> list[int]:
        """By instruction. No clock changes it."""
        return [_UNITS.index(price.unit) for price in self._prices(PARAMETERS["clock_ns"].default)]

    def shape(self, point: Point) -> Shape:
        storage, asked, *_ = self._memories(point)
        shape = Shape(
            self.analysis,
            native_design.loop_factors(self._loops, point),
            bool(point["pipelining"]),
            cast("float", point["clock_ns"]),
            storage,
            asked,
        )
        shape.operators = cast("int", point["operators"] or 0)
        return shape

    def _design(self, shape: Shape) -> Design:
        return self.compiler.design(shape)

    def _summarise(self, shape: Shape, *, zeroises: bool) -> _Summary | str:
        """Or the reason why there is no such design."""
        try:
            design = self.design(shape)
        except InputError as error:
            return str(error)
        plan, regions, bits = design.plan(), design.regions, design.core.register_bits
        units = design.count_operations(self._unit_of, len(_UNITS))
        if self.gate_level is self.technology.operators:
            by_region, others = design.costs(zeroises)
            reused = zip(by_region, design.reuse_energies_pj(), strict=True)
            costs = [Cost(area, energy + more, leakage) for (area, energy, leakage), more in reused]
            rest = Cost(*others)
            clock = self.gate_level.gates.cost("clock", 1, bits)
        else:
            prices = self._prices(shape.clock_ns)
            costs = [
                total(
                    _cost(prices[index]).times(copies) for index, copies in Counter(region.operations).items()
                )
                for region in regions
            ]
            rest = clock = _cost(self.technology.operators.register_bit(shape.clock_ns)).times(bits)
        whole = total([rest, *costs])
        return _Summary(
            plan,
            plan.storage,
            boundary_of(design.core),
            whole.area_um2,
            whole.leakage_mw,
            {region.number: cost.energy_pj for region, cost in zip(regions, costs, strict=True)},
            rest.energy_pj,
            clock.energy_pj,
            units,
            bits,
            design.core.random_bits,
            {region.number: (region.interval, region.limit) for region in regions},
        )

    def _attach(self, point: Point, shape: Shape) -> tuple[_Summary, MemoryDesign, Attachment]:
        protection = protection_of(point, self._secret_arguments, has_secrets=bool(self.kernel.secrets))
        if isinstance(summary := self._summary(shape, zeroises=protection.zeroises), str):
            raise InputError(summary)
        memory = self._memories(point).planned
        block = self.blocks.attach(
            shape.memories, summary.boundary, memory.bus_width, shape.clock_ns, protection
        )
        return summary, memory, block

    def delivery(self, point: Point) -> Delivery:
        """Raises InputError if the point has no static design."""
        shape = self.shape(point)
        _, _, attached = self._attach(point, shape)
        return Delivery(self.design(shape), attached.block, attached.timing, attached.price)

    def simulate(self, point: Point, start: Start = COLD) -> tuple[Result, StaticOutcome]:
        """Raises InputError if the point has no static design."""
        shape = self.shape(point)
        summary, memory, attached = self._attach(point, shape)
        mover = mover_plan(attached.block, attached.timing, cold=start == COLD)
        begins = self.native_start(self.masking.start(start) if self.masking else start)
        outcome = _engine.replay_static(self.trace, summary.plan, memory, self._native_soc, begins, mover)
        if attached.block.protection.recomputes:
            outcome.repeat()
        if self.is_sampled:
            self._by_call[_key(point, start)] = outcome.cycles
        passes, totals = outcome.passes, outcome.totals
        waiting, around = outcome.waiting_cycles, attached.bill
        energy = summary.cycle_energy_pj * (totals.cycles - waiting) + summary.waiting_energy_pj * waiting
        energy += sum(passes[number] * each for number, each in summary.pass_energies_pj.items())
        logic = LogicBill(
            summary.area_um2 + around.area_um2,
            summary.leakage_mw + around.leakage_mw,
            energy + around.energy_pj(outcome),
            summary.units,
            summary.register_bits + around.register_bits,
        )
        bill = self.blocks.macro_bill(attached, summary.storage, memory)
        if attached.block.protection.duplicates:
            logic, bill = duplicated(attached.block, logic, bill)
        shares = {"ports": outcome.conflict_cycles, "misses": waiting, "lanes": 0, "recurrence": 0}
        for number, (interval, limit) in summary.limits.items():
            shares[limit] += passes[number] * interval
        shares["recurrence"] += totals.cycles - sum(shares.values())  # waiting for a loop to drain
        host_cycles = totals.cycles * shape.clock_ns * self.soc.host.clock_mhz / 1000
        details: Result = {
            "invocations": self.invocations,
            "offload_host_cycles": round(host_cycles + self.invocations * attached.driver_host_cycles),
            "constant_time": self.constant_time([point])[0],
            "limited_by": max(shares, key=shares.__getitem__),
            "random_bits": summary.random_bits if point["masking"] else None,
        }
        return priced_result(totals, logic, bill, self.technology, shape.clock_ns, details), outcome

    def cycles_by_call(self, point: Point, start: Start = COLD) -> Sequence[int]:
        model = self.of(point)
        return model._by_call.get(_key(point, start)) or model.simulate(point, start)[1].cycles

    def evaluate(self, points: Sequence[Point], start: Start = COLD) -> list[Result]:
        if not self._bounded:
            return [self._result(point, start) for point in points]
        kept = [self._bounded.pop(_key(point, start), None) for point in points]
        return [result or self._result(point, start) for result, point in zip(kept, points, strict=True)]

    def bounds(self, points: Sequence[Point], start: Start = COLD) -> list[Bound]:
        """Its results, which wait for `evaluate`. Lanes that take turns at a port share their operators, so
        nothing short of the scheduled netlist bounds area and energy closely enough to prune."""
        results = [self._result(point, start) for point in points]
        if len(self._bounded) < MAX_WAITING_RESULTS:
            self._bounded.update(zip((_key(point, start) for point in points), results, strict=True))
        return list(map(Bound.of, results))

    def _result(self, point: Point, start: Start) -> Result:
        try:
            return self.of(point).simulate(point, start)[0]
        except InputError as error:
            return failed(error)


def _key(point: Point, start: Start) -> Hashable:
    return native_design.datapath_settings(point), native_design.memory_settings(point), start


def _cost(price: _engine.OperatorPrice | _engine.RegisterPrice) -> Cost:
    return Cost(price.area_um2, price.energy_pj, price.leakage_mw)
