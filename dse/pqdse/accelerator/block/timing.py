"""How long a block's own logic takes, and the SoC to answer it."""

from math import ceil
from typing import NamedTuple

from pqdse import _engine
from pqdse._engine import MOVER_LINE_BYTES, NONE
from pqdse.accelerator.block.plan import Block, Moved, MovedWindow
from pqdse.logic.gates import Gates
from pqdse.soc.preset import Soc


class Timing(NamedTuple):
    """In the accelerator's cycles. The replay and the exported memory model both use these."""

    read_cycles: int  # from a request to its first word, for an array that the host has just written
    dram_cycles: int  # the same for one that is not in the host's cache
    write_cycles: int
    beat_cycles: int
    hit_cycles: int  # from a request to the accelerator's cache to its reply


def bus_timing(block: Block, soc: Soc, bus_width: int, clock_ns: float) -> Timing:
    fetched = sum(each.memory.words * each.memory.word_bytes for each in block.moved if each.fetches)
    return port_timing(soc, clock_ns, block.bus_bytes, bus_width, fetched)


def port_timing(soc: Soc, clock_ns: float, port_bytes: int, bus_width: int, fetched: int = 0) -> Timing:
    """Of a data port through which a call fetches so many bytes."""
    memory, period_ps = soc.memory, round(1000 * clock_ns)

    def cycles(picoseconds: float) -> int:
        # A preset writes 1 ps for no time at all.
        return max(ceil((picoseconds - 10) / period_ps), 1)

    # Each burst may have to open its row.
    dram_ps = memory.dram_frontend_ps + memory.dram_activate_ps + memory.dram_column_ps
    dram = cycles(memory.round_trip_ps + dram_ps + memory.dram_burst_ps + memory.dram_backend_ps)
    near = cycles(memory.round_trip_ps + memory.host_snoop_ps) if fetched <= memory.host_cache_bytes else dram
    word_ps = -(-port_bytes // bus_width) * memory.bus_period_ps
    return Timing(
        near,
        dram,
        cycles(memory.round_trip_ps + memory.dram_frontend_ps),
        cycles(max(word_ps, memory.dram_burst_ps * port_bytes / MOVER_LINE_BYTES)),
        memory.cache_hit_cycles + 1,
    )


def longest_path_ns(moved: Moved, gates: Gates) -> float:
    """In rtl/window.sv: from the end of a walk to its line, to the choice of a burst, and to its register."""
    bits, delay = moved.position_bits, gates.delay
    walk = delay("mux") + delay("increment", bits) + delay("add", bits) + delay("less", moved.line_bits)
    choice = 5 * delay("and") + delay("pick", 2) + delay("buffer", 16)
    descent = delay("increment", bits) + 2 * delay("mux") if moved.windows[0].descends else 0
    division = bits * (delay("add", 4) + delay("mux")) if moved.divisor > 1 and not moved.counts else 0
    return delay("register") + delay("mux") + max(walk + descent, division) + choice


def _native(moved: Moved, window: MovedWindow) -> _engine.MovedWindow:
    return _engine.MovedWindow(
        moved.array,
        moved.group,
        window.certain,
        window.origin,
        window.parameter if "origin" in window.bounds else NONE,
        window.before,
        window.after,
        moved.fetches,
        window.descends,
        moved.stored,
        moved.flagged,
        moved.early,
        moved.spare_port,
        moved.follows,
    )


def mover_plan(block: Block, timing: Timing, *, cold: bool) -> _engine.MoverPlan:
    """A cold call finds its inputs where the host has just written them, even one that it never reads."""
    far_cycles = timing.read_cycles if cold else timing.dram_cycles
    counted = [each for each in block.moved if each.memory.storage == "dma"]
    windows = [_native(each, window) for each in counted for window in each.windows]
    bus = _engine.BusTiming(timing.read_cycles, far_cycles, timing.write_cycles, timing.beat_cycles)
    return _engine.MoverPlan(
        windows, block.bus == "obi", block.bus_bytes, block.beat_bytes, bus, bool(block.masked)
    )
