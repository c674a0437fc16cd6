"""What a block adds to its core's row: the mover's cycles, its gates, and the driver's instructions."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from pqdse._engine import (
    CLOCK_MARGIN,
    Analysis,
    Core,
    Design,
    Memory,
    MemoryDesign,
    StaticOutcome,
    Storage,
    identifier,
)
from pqdse.accelerator.block.driver_time import DriverTime, driver_time
from pqdse.accelerator.block.plan import Block, BlockPlanner, CachePorts, CoreBoundary, Moved, Use
from pqdse.accelerator.block.price import NOTHING, BlockPrice, BlockPricer, added
from pqdse.accelerator.block.protection import Protection
from pqdse.accelerator.block.protection_plan import protected
from pqdse.accelerator.block.protection_price import require_time_to_compare, with_protection
from pqdse.accelerator.block.sram import WORD_BYTES, Sram
from pqdse.accelerator.block.timing import Timing, bus_timing, longest_path_ns
from pqdse.accelerator.pricing import MemoryBill, memory_bill
from pqdse.base.errors import InputError
from pqdse.logic.gates import Gates
from pqdse.soc.preset import Soc
from pqdse.technology import Technology
from pqdse.technology.memories import MemoryPrice
from pqdse.technology.synthesised import SynthesisedOperators

_REMEMBERED = 1024


class Delivery(NamedTuple):
    """A core, the block round it, and the SoC's answers to that."""

    design: Design
    block: Block
    timing: Timing
    price: BlockPrice  # in gates, whatever the technology

    @property
    def name(self) -> str:
        """What its modules' names begin with."""
        return identifier(self.design.analysis.code.top.name)


class BlockBill(NamedTuple):
    """The part of a block that its row includes."""

    area_um2: float
    leakage_mw: float
    register_bits: int
    cycle_pj: float
    piece_pj: float = 0  # for each cycle of the reader's or the writer's work
    flop_access_pj: tuple[tuple[int, float], ...] = ()  # by array

    def energy_pj(self, outcome: StaticOutcome) -> float:
        totals = outcome.totals
        energy = self.cycle_pj * totals.cycles + self.piece_pj * outcome.pieces
        if self.flop_access_pj:
            reads, writes = totals.reads, totals.writes
            energy += sum((reads[array] + writes[array]) * each for array, each in self.flop_access_pj)
        return energy


class Attachment(NamedTuple):
    """A block at one clock."""

    block: Block
    price: BlockPrice
    bill: BlockBill
    timing: Timing
    driver_host_cycles: float


def boundary_of(core: Core) -> CoreBoundary:
    cache = CachePorts(core.cache_ports, core.cache_bits) if core.cache_ports else None
    return CoreBoundary(
        tuple(map(Use._make, core.uses)), cache, core.error_bits, Sram.of(core.sram), core.seed_words
    )


class _Planned(NamedTuple):
    """A block at any clock."""

    block: Block
    price: BlockPrice
    bill: BlockBill
    driver: DriverTime
    paths_ns: list[float]  # of each moved array, if the row counts the mover


def _too_slow(moved: Moved, path_ns: float, clock_ns: float) -> InputError:
    cure = "Raise clock_ns" + (", or use a power of two of banks" if moved.divisor > 1 else "")
    return InputError(
        f"the data mover needs {path_ns:.2f} ns for '{moved.memory.name}', and {CLOCK_MARGIN:.0%} of the "
        f"period is kept in reserve, so it cannot run at {clock_ns:g} ns. {cure}."
    )


class BlockModel:
    """The blocks of one kernel. `gates` are the technology's own, or stand in for them."""

    def __init__(self, analysis: Analysis, technology: Technology, gates: Gates, soc: Soc) -> None:
        self._technology, self._gates, self._soc = technology, gates, soc
        fixed, code = analysis.fixed_offsets, analysis.code
        self.placed = [position for position in range(len(analysis.parameters)) if position not in fixed]
        self.planner = BlockPlanner(code.program, soc, self.placed)
        self._program, self._pricer = code.program, BlockPricer(gates)
        self._path_ns = lru_cache(_REMEMBERED)(partial(longest_path_ns, gates=gates))
        self._planned = lru_cache(_REMEMBERED)(self._plan)

    def _plan(
        self, memories: tuple[Memory, ...], core: CoreBoundary, bus_width: int, protection: Protection
    ) -> _Planned:
        block = protected(self.planner.plan(memories, core, bus_width), protection, self._program)
        price = with_protection(self._pricer.price(block), block, self._pricer)
        mover = price.mover if block.counts_transfers else NOTHING
        (area, _, leakage), bits = added(
            [price.registers, mover, self._pricer.at_sram(block), *price.banks.values()]
        )
        streams = sum(window.fetches + window.drains for window in block.windows)
        bill = BlockBill(
            area,
            leakage,
            round(bits),
            self._gates.cost("clock", 1, bits).energy_pj,
            mover.cost.energy_pj / max(streams, 1),
            tuple((at, banks.cost.energy_pj / memories[at].words) for at, banks in price.banks.items()),
        )
        paths_ns = list(map(self._path_ns, block.moved)) if block.counts_transfers else []
        return _Planned(block, price, bill, driver_time(block, self._program.windows, self._soc), paths_ns)

    def attach(
        self,
        memories: Sequence[Memory],
        core: CoreBoundary,
        bus_width: int,
        clock_ns: float,
        protection: Protection,
    ) -> Attachment:
        block, price, bill, driver, paths_ns = self._planned(tuple(memories), core, bus_width, protection)
        require_time_to_compare(block, self._gates, clock_ns)
        for moved, path_ns in zip(block.moved, paths_ns, strict=False):
            if path_ns > clock_ns * (1 - CLOCK_MARGIN):
                raise _too_slow(moved, path_ns, clock_ns)
        if not isinstance(operators := self._technology.operators, SynthesisedOperators):
            # Prices by class know registers and no gates, as for the core's controller.
            bit, bits = operators.register_bit(clock_ns), bill.register_bits
            bill = BlockBill(bit.area_um2 * bits, bit.leakage_mw * bits, bits, bit.energy_pj * bits)
        host_cycles = driver.host_cycles + driver.block_cycles * clock_ns / self._soc.host.cycle_ns
        return Attachment(block, price, bill, bus_timing(block, self._soc, bus_width, clock_ns), host_cycles)

    def macro_bill(
        self, attachment: Attachment, storage: Sequence[Storage], memory: MemoryDesign
    ) -> MemoryBill:
        """Banks of flip-flops are logic, and a flag makes a macro's words one bit wider."""
        in_flops = attachment.price.banks
        storage = [Storage.Registers if array in in_flops else kind for array, kind in enumerate(storage)]
        bill = memory_bill(self._technology, storage, memory)
        flagged = {each.array: each.memory for each in attachment.block.moved if each.flagged}
        area, leakage, banks = bill.area_um2, bill.leakage_mw, dict(bill.scratchpads)
        for array in flagged.keys() & banks.keys():
            bank, share = banks[array], 1 / flagged[array].width
            banks[array] = MemoryPrice(*(figure * (1 + share) for figure in bank))
            area += bank.area_um2 * share * flagged[array].banks
            leakage += bank.leakage_mw * share * flagged[array].banks
        if attachment.block.sram:  # the host's, so only its accesses count
            bank = self._technology.memories.scratchpad(self._soc.offload.sram_bank_bytes, WORD_BYTES, 1)
            banks |= {array: bank for array, kind in enumerate(storage) if kind == Storage.Shared}
        return bill._replace(area_um2=area, leakage_mw=leakage, scratchpads=tuple(banks.items()))
