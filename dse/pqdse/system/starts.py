"""The few states in which a workload's calls find a kernel's accelerator."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from pqdse._engine import NONE, ArrayKind, Program, Trace
from pqdse.accelerator.native_design import start_state
from pqdse.design.model import COLD, Start
from pqdse.host.linux import PAGE
from pqdse.host.record import Call, OffloadSample
from pqdse.soc.host import Host

# Each state costs one more simulation of every point, so a rare one is counted as the nearest common one.
_MAX_STARTS = 2
_COMMON = 0.2
_PAGE_WALK_BYTES = 128  # a miss in the TLB takes about as long as two lines from DRAM
_PLACES = {"host": "host", "memory": "dram", "accelerator": "accelerator"}


def pointer_registers(program: Program) -> dict[int, int]:
    """The array that each argument register points into. Floats travel in other registers."""
    integers = [
        parameter
        for parameter in program.functions[0].parameters
        if parameter.array != NONE or parameter.c_type.removeprefix("const ") not in ("float", "double")
    ]
    return {register: each.array for register, each in enumerate(integers[:6]) if each.array != NONE}


def mapping_cycles(program: Program, sample: OffloadSample, host: Host) -> float:
    """What a mean call spends on arrays that are at another address than in the call before it."""
    if not host.mapping_cycles:
        return 0
    return sum(sample.changes[register] for register in pointer_registers(program)) * host.mapping_cycles


def common_starts(trace: Trace, sample: OffloadSample, negligible_bytes: float) -> dict[Start, float]:
    """Each state with its share of the calls.

    One that differs from the cold start by no more than `negligible_bytes` is taken for it, since every point
    is simulated cold anyway.
    """
    program = trace.program
    residences = cache(lambda start: start_state(trace, start).arrays)
    cold = residences(COLD)
    counts: Counter[Start] = Counter()
    pages_seen: set[int] = set()
    for call in sample.calls:
        arrays = tuple(sorted(dict(_places(program, sample, call)).items()))
        places = zip(program.arrays, cold, residences(Start(arrays)), strict=True)
        differing = sum(array.bytes for array, usual, place in places if place != usual)
        pages = {at // PAGE for e in call.extents for at in range(e.address, e.address + e.size, PAGE)}
        if differing + _PAGE_WALK_BYTES * len(pages) <= negligible_bytes:
            counts[COLD] += call.times
        else:
            counts.update([Start(arrays, pages <= pages_seen), *[Start(arrays, True)] * (call.times - 1)])
        pages_seen |= pages

    total = counts.total()
    ranked = counts.most_common(_MAX_STARTS)
    shares = {start: 0.0 for start, count in ranked if count >= _COMMON * total or start == ranked[0][0]}
    for start, count in counts.items():
        nearest = min(shares, key=lambda kept: (len({*kept.arrays} ^ {*start.arrays}), kept != start))
        shares[nearest] += count / total
    return shares


def _places(program: Program, sample: OffloadSample, call: Call) -> Iterator[tuple[str, str]]:
    """An array is where most of its touched lines are."""
    addresses = {array: call.arguments[register] for register, array in pointer_registers(program).items()}
    for number, array in enumerate(program.arrays):
        if array.kind == ArrayKind.Local:
            continue
        start = addresses.get(number, sample.variables.get(array.name))
        if start is None:
            continue
        held: Counter[str] = Counter()
        for extent in call.extents:
            held[extent.holder] += max(
                0, min(start + array.bytes, extent.address + extent.size) - max(start, extent.address)
            )
        if held.total():
            yield array.name, _PLACES[held.most_common(1)[0][0]]
