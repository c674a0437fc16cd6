"""From the engine's counts to area, power and energy."""

from collections.abc import Sequence
from operator import le
from typing import NamedTuple

from pqdse import _engine
from pqdse._engine import Limit, Storage, Unit
from pqdse.design.result import Result, Share, simulated
from pqdse.technology import Technology
from pqdse.technology.memories import MemoryPrice

_FREE = MemoryPrice(0, 0, 0, 0)
_LIMITS = {Limit.Ports: "ports", Limit.Misses: "misses", Limit.Recurrence: "recurrence", Limit.Lanes: "lanes"}
_ADDER, _MULTIPLIER, _BITWISE, _SHIFTER, _FIRST_FLOAT = (
    unit.value for unit in (Unit.Adder, Unit.Multiplier, Unit.Bitwise, Unit.Shifter, Unit.FloatAdder)
)
REGISTER_BITS = 32


class Accesses(NamedTuple):
    cache_loads: int
    cache_stores: int
    translations: int
    reads: Sequence[int]  # by array
    writes: Sequence[int]

    @classmethod
    def of(cls, outcome: _engine.Outcome) -> "Accesses":
        traffic = outcome.traffic
        return cls(
            traffic.cache_loads, traffic.cache_stores, traffic.translations, outcome.reads, outcome.writes
        )


class MemoryBill(NamedTuple):
    """A design's caches and scratchpads. Arrays held in registers count as logic instead."""

    area_um2: float
    leakage_mw: float
    cache: MemoryPrice | None
    tlb: MemoryPrice
    scratchpads: tuple[tuple[int, MemoryPrice], ...]  # an array's position, and the price of one of its banks

    def undercuts(self, other: "MemoryBill") -> bool:
        """Less area, and no more energy for any traffic."""
        mine, theirs = (
            [bill.leakage_mw, *(bill.cache or _FREE)[2:], bill.tlb.read_pj] for bill in (self, other)
        )
        same_scratchpads = self.scratchpads == other.scratchpads
        return self.area_um2 < other.area_um2 and same_scratchpads and all(map(le, mine, theirs))

    def energy_pj(self, accesses: Accesses) -> float:
        loads, stores, translations, reads, writes = accesses
        energy = 0.0
        if self.cache:
            energy = loads * self.cache.read_pj + stores * self.cache.write_pj
            energy += translations * self.tlb.read_pj
        if self.scratchpads:
            energy += sum(
                reads[at] * bank.read_pj + writes[at] * bank.write_pj for at, bank in self.scratchpads
            )
        return energy


def memory_bill(
    technology: Technology, storage: Sequence[Storage], design: _engine.MemoryDesign
) -> MemoryBill:
    memories = technology.memories
    cache, tlb = None, _FREE
    parts: list[tuple[int, MemoryPrice]] = []
    scratchpads = []
    for position, (kind, shape) in enumerate(zip(storage, design.scratchpads, strict=True)):
        if shape.bytes == 0 or kind in (Storage.Registers, Storage.Shared):
            continue
        if kind != Storage.Cache:
            words = -(-shape.bytes // (shape.word_bytes * shape.banks))
            bank = memories.scratchpad(words * shape.word_bytes, shape.word_bytes, design.scratchpad_ports)
            scratchpads.append((position, bank))
            parts.append((shape.banks, bank))
        elif cache is None:
            cache = memories.cache(
                design.cache_size, design.cache_assoc, design.cache_ports, design.cache_line
            )
            tlb = memories.tlb(design.tlb_entries, design.cache_ports) if technology.prices_tlb else _FREE
            parts += [(1, cache), (1, tlb)]
    return MemoryBill(
        sum((count * price.area_um2 for count, price in parts), 0.0),
        sum((count * price.leakage_mw for count, price in parts), 0.0),
        cache,
        tlb,
        tuple(scratchpads),
    )


class LogicBill(NamedTuple):
    """Operators and registers together."""

    area_um2: float
    leakage_mw: float
    energy_pj: float
    counts: Sequence[int]  # by Unit
    register_bits: int


def logic_bill(logic: _engine.Logic, register: _engine.RegisterPrice) -> LogicBill:
    bits = logic.register_bits
    area, leakage = logic.area_um2 + bits * register.area_um2, logic.leakage_mw + bits * register.leakage_mw
    return LogicBill(area, leakage, logic.energy_pj, logic.counts, bits)


class Work:
    """A schedule and its logic, which several memories may share. `details` adds or replaces columns."""

    def __init__(
        self, outcome: _engine.Outcome, logic: LogicBill, clock_ns: float, details: Result, *, cached: bool
    ) -> None:
        area, leakage, switching_pj, counts, bits = logic
        traffic = outcome.traffic
        self.cycles, self.clock_ns = outcome.cycles, clock_ns
        self.latency_ns = self.cycles * clock_ns
        self.logic = Share(area, leakage, switching_pj + leakage * self.latency_ns)
        self.accesses = Accesses.of(outcome)
        self.columns: Result = {
            "multipliers": counts[_MULTIPLIER],
            "adders": counts[_ADDER],
            "bitwise": counts[_BITWISE],
            "shifters": counts[_SHIFTER],
            "float_units": sum(counts[_FIRST_FLOAT:]),
            "registers": -(-bits // REGISTER_BITS),
            "cache_accesses": traffic.cache_loads + traffic.cache_stores + traffic.completions
            if cached
            else None,
            "cache_misses": traffic.cache_misses + traffic.completions if cached else None,
            "limited_by": _LIMITS[outcome.limit],
            **details,
        }

    def beside(self, bill: MemoryBill, gate_um2: float) -> Result:
        energy_pj = bill.energy_pj(self.accesses) + bill.leakage_mw * self.latency_ns
        memory = Share(bill.area_um2, bill.leakage_mw, energy_pj)
        return simulated(self.cycles, self.clock_ns, self.logic, memory, gate_um2, self.columns)


def priced_result(
    outcome: _engine.Outcome,
    logic: LogicBill,
    bill: MemoryBill,
    technology: Technology,
    clock_ns: float,
    details: Result,
) -> Result:
    """Each figure grows with every count in `outcome`."""
    return Work(outcome, logic, clock_ns, details, cached=bool(bill.cache)).beside(bill, technology.gate_um2)
