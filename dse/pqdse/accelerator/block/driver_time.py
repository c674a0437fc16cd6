"""What the driver adds to a call: the instructions of export/templates/accelerator.c, and its waits."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from pqdse._engine import Window
from pqdse.accelerator.block.plan import Block
from pqdse.accelerator.block.sram import WORD_BYTES
from pqdse.soc.preset import Soc

# In PeakRDL's logic, from a request on the control port to its reply.
REPLY_CYCLES = 2
# Instructions of a cycle each, as clang compiles the driver for a RISC host.
_OVERLAP_TEST = 5  # for equal pointers; a difference, its offset, a constant and a branch
_FRAME = 6  # saving the return address, for the call that reports an error
_ALIGNED_FRAME = 8  # a frame pointer as well, and the workspace's alignment
_PLACING = 90  # for each pointer that shares an array: sorting, placing and merging its window
_CLEARED_AT_ONCE = 32  # words


class DriverTime(NamedTuple):
    """What one call takes besides the block's work: the sum of these."""

    host_cycles: float
    block_cycles: int


def overlap_cycles(windows: Sequence[Window]) -> int:
    """To see that none of these overlap."""
    pairs = combinations(windows, 2)
    return _OVERLAP_TEST * sum(a.array != b.array and bool(a.may_write or b.may_write) for a, b in pairs)


def _tests(block: Block, windows: Sequence[Window]) -> int:
    """Before the first register is written, if no pointer is null and no arrays overlap."""
    numbers = {each.window for each in block.registers}
    served = [each for at, each in enumerate(windows) if at in numbers]
    sharing = sum(count for count in Counter(each.array for each in served).values() if count > 1)
    nulls = sum(each.role == "limit" for each in block.registers)
    return overlap_cycles(served) + _PLACING * sharing + nulls


def driver_time(block: Block, windows: Sequence[Window], soc: Soc) -> DriverTime:
    """It writes each setting, the start bit and the acknowledgement, and reads the status and the result.

    With fault detection it reads the status again, and with zeroisation it clears the workspace. With
    masking it splits and joins the shares, and seeds the generator.
    """
    offload, runs = soc.offload, block.protection.runs
    writes = 2 + sum(len(register.words) for register in block.settings)
    reads = sum(len(register.words) for register in block.registers if register.role in ("status", "result"))
    alarm_reads = block.protection.detects * (1 + any(each.share for each in block.registers))
    writes, reads = runs * writes, runs * reads + alarm_reads
    workspace = block.sram.workspace_bytes if block.sram else 0
    own: float = offload.host_cycles + _tests(block, windows)
    own += _FRAME + _ALIGNED_FRAME if workspace else _FRAME * bool(block.result_bits)
    own += block.zeroises * workspace / (WORD_BYTES * _CLEARED_AT_ONCE) * offload.clearing_cycles
    if shares := block.masked:
        own += shares.host_cycles + shares.cleared_words / _CLEARED_AT_ONCE * offload.clearing_cycles
        writes += shares.accesses
    if block.bus == "obi":
        # The host waits for every reply, and has the next value ready by then.
        return DriverTime(own + writes + reads, (writes + reads) * REPLY_CYCLES)
    # Writes are posted, and the block takes one a cycle. Reads cross the bus.
    on_the_bus = reads * soc.memory.round_trip_ps / 1000 / soc.host.cycle_ns
    return DriverTime(
        own + (writes + reads) * offload.register_cycles + on_the_bus, writes + reads * REPLY_CYCLES
    )
