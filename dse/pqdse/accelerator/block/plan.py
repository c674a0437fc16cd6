"""The structure of a block. Its RTL, its price and its timing model are all made from this."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pqdse._engine import MOVER_LINE_BYTES, BankMap, Bounds, Memory, Program
from pqdse.accelerator.block.protection import Protection
from pqdse.accelerator.block.registers import Register, register_map
from pqdse.accelerator.block.sram import Sram
from pqdse.accelerator.block.windows import BOUNDS, Reach, reaches_by_array
from pqdse.soc.preset import Soc

# A bank is made of flip-flops up to here. Past it, the smallest SRAM in nangate45's table is smaller.
TINY_BANK_BITS = 128
TINY_BANK_ROWS = 2
# Bytes of the data port. A wider or narrower bus is reached through the SoC's own converter.
_PORT_BYTES = {"axi": (4, 32), "obi": (4, 8)}


class Use(NamedTuple):
    """What the core does with an array."""

    array: int
    loaded: bool
    stored: bool
    slots: int = 1  # requests in a cycle
    rivals: int = 1  # the most of them that can want one bank


class CachePorts(NamedTuple):
    ports: int
    width: int


class CoreBoundary(NamedTuple):
    uses: tuple[Use, ...]
    cache: CachePorts | None = None
    error_bits: int = 0
    sram: Sram | None = None
    seed_words: int = 0


class MovedWindow(NamedTuple):
    """The parameters of rtl/window.sv. Positions count words."""

    number: int
    symbol: str
    parameter: int
    word_bytes: int
    origin: int
    before: int
    after: int
    certain: int
    bounds: tuple[str, ...]
    fetches: bool
    descends: bool
    drains: bool


class Moved(NamedTuple):
    """An array that the mover fills or drains: the parameters of rtl/steering.sv and rtl/banks.sv."""

    array: int
    memory: Memory
    windows: tuple[MovedWindow, ...]
    slots: int
    group: int
    fetches: bool
    stored: bool
    flagged: bool
    early: bool
    spare_port: bool
    follows: tuple[
        int, ...
    ]  # arrays that may be the same memory: no line leaves early before theirs has come

    @property
    def symbol(self) -> str:
        return self.windows[0].symbol

    @property
    def wipes(self) -> bool:
        return self.flagged and not self.fetches

    @property
    def divisor(self) -> int:
        """What a word's index must be divided by to find its place, or 1 if wires will do."""
        memory = self.memory
        divisor = memory.rows if memory.bank_map is BankMap.Block else memory.banks
        return 1 if memory.rows == 1 or divisor.bit_count() == 1 else divisor

    @property
    def counts(self) -> bool:
        return self.divisor > 1 and not self.windows[0].descends

    @property
    def in_flops(self) -> bool:
        return is_tiny(self.memory)

    @property
    def line_bits(self) -> int:
        """Of a line's number: the array may start late in a line, and the count runs on past its end."""
        return (self.memory.words * self.memory.word_bytes // MOVER_LINE_BYTES + 3).bit_length()

    @property
    def position_bits(self) -> int:
        return self.line_bits + (MOVER_LINE_BYTES // self.memory.word_bytes - 1).bit_length()


class ShareWork(NamedTuple):
    """What the driver of a masked block does besides, in a call with the C's own signature."""

    host_cycles: int
    cleared_words: int
    accesses: int  # of registers


class Block(NamedTuple):
    bus: str  # "axi" or "obi"
    bus_bytes: int
    beat_bytes: int  # the mover's own: no array's word is wider
    address_bits: int
    registers: tuple[Register, ...]
    moved: tuple[Moved, ...]
    private: tuple[tuple[int, Memory], ...]  # arrays that only the core reaches
    stateful: frozenset[int]  # those that last from call to call
    cache: CachePorts | None
    error_bits: int
    sram: Sram | None
    sram_banks: int
    protection: Protection = Protection()
    masked: ShareWork | None = None

    @property
    def zeroises(self) -> bool:
        return self.protection.zeroises

    @property
    def windows(self) -> list[MovedWindow]:
        return [window for array in self.moved for window in array.windows]

    @property
    def settings(self) -> list[Register]:
        return [register for register in self.registers if register.is_setting]

    @property
    def result_bits(self) -> int:
        return next((register.bits for register in self.registers if register.role == "result"), 0)

    @property
    def line_bits(self) -> int:
        return max(array.line_bits for array in self.moved)

    @property
    def counts_transfers(self) -> bool:
        """Whether the row has the mover's cycles and area. That of a `scratchpad` point leaves them out."""
        return any(array.memory.storage == "dma" for array in self.moved)

    def in_flops(self, array: int, memory: Memory) -> bool:
        """Only flip-flops can give state its first contents."""
        return array in self.stateful or (is_tiny(memory) and not memory.constant)


def is_tiny(memory: Memory) -> bool:
    return memory.rows <= TINY_BANK_ROWS or memory.rows * memory.width <= TINY_BANK_BITS


def _group(memory: Memory, beat_bytes: int) -> int:
    """The most words, a power of two, that are in different banks wherever they start on a multiple of it."""
    if memory.bank_map is BankMap.Block:
        return 1
    return min(memory.banks & -memory.banks, beat_bytes // memory.word_bytes)


def _fetches(use: Use, reaches: Sequence[Reach]) -> bool:
    return any(reach.descends or (use.loaded and reach.old_contents_matter) for reach in reaches)


def _moved(
    use: Use, memory: Memory, reaches: Sequence[Reach], beat_bytes: int, inputs: Mapping[int, bool]
) -> Moved:
    """`inputs` has the arrays that are read from the caller, and whether each comes line by line from 0."""
    size, group = memory.word_bytes, _group(memory, beat_bytes)
    fetches = _fetches(use, reaches)
    # The schedule may put a store before an earlier load from another array.
    follows = tuple(array for array in reaches[0].in_place if array in inputs)
    spare_port = use.rivals < memory.ports
    streams = not use.loaded and not fetches and all(map(inputs.get, follows))
    # Lines can leave early only if it is known which words were written, and it pays only if the core and the
    # mover can work at once.
    overlaps = streams and (memory.banks > group or spare_port)
    flagged = use.stored and (overlaps or not reaches[0].written_whole)
    windows = tuple(
        MovedWindow(
            reach.number,
            reach.symbol,
            reach.parameter,
            size,
            reach.origin // size,
            reach.before // size,
            min(-(-reach.after // size), memory.words),
            min(-(-reach.certain // size), memory.words),
            reach.bounds,
            fetches,
            reach.descends,
            use.stored,
        )
        for reach in reaches
    )
    early = streams and flagged
    return Moved(
        use.array,
        memory,
        windows,
        use.slots,
        group,
        fetches,
        use.stored,
        flagged,
        early,
        spare_port,
        follows * early,
    )


class BlockPlanner:
    """Plans the blocks of one kernel in one SoC. `placed` is as for `register_map`."""

    def __init__(self, program: Program, soc: Soc, placed: Container[int]) -> None:
        self._program, self._offload, self._placed = program, soc.offload, placed
        self._reaches = reaches_by_array(program)
        self._stateful = frozenset(number for number, array in enumerate(program.arrays) if array.internal)
        self._registers = lru_cache(None)(self._list_registers)

    def _list_registers(
        self, moved: tuple[int, ...], direct: tuple[tuple[int, Bounds], ...], sram: Sram | None
    ) -> tuple[Register, ...]:
        return register_map(
            self._program,
            self._placed,
            [(array, reach) for array in moved for reach in self._reaches[array]],
            [
                (array, reach._replace(bounds=BOUNDS[bounds]))
                for array, bounds in direct
                for reach in self._reaches.get(array, ())
            ],
            self._offload.address_bits,
            sram,
        )

    def plan(self, memories: Sequence[Memory], core: CoreBoundary, bus_width: int) -> Block:
        uses, cache, error_bits, sram, _ = core
        banked = [use for use in uses if not memories[use.array].outside]
        moved = [use for use in banked if use.array in self._reaches]
        narrowest, widest = _PORT_BYTES[self._offload.bus]
        bus_bytes = min(max(bus_width, narrowest), widest)
        beat_bytes = max([bus_bytes, *(memories[use.array].word_bytes for use in moved)])
        inputs = {
            use.array: use in moved and not self._reaches[use.array][0].descends
            for use in uses
            if _fetches(
                use._replace(loaded=use.loaded or memories[use.array].in_sram),
                self._reaches.get(use.array, ()),
            )
        }
        return Block(
            self._offload.bus,
            bus_bytes,
            beat_bytes,
            self._offload.address_bits,
            self._registers(
                tuple(use.array for use in moved),
                tuple((use.array, memories[use.array].bounds) for use in uses if use not in banked),
                sram,
            ),
            tuple(
                _moved(use, memories[use.array], self._reaches[use.array], beat_bytes, inputs)
                for use in moved
            ),
            tuple((use.array, memories[use.array]) for use in banked if use not in moved),
            self._stateful,
            cache,
            error_bits,
            sram,
            self._offload.sram_banks,
        )
