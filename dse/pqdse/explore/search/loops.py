"""Where a kernel's time goes, by its trace alone: what a search should give lanes to first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pqdse._engine import NONE, Loop, Opcode, Trace, take_census

_ACCESSES_A_CYCLE = 2


class LoopWork(NamedTuple):
    """All the loops of one label."""

    label: str
    place: str  # its file's name and its line
    share: float  # of a rough count of the kernel's cycles with one lane, its inner loops' included
    mean_trips: float
    trips: int  # the most, if each of them has a constant number; else 0
    inner: frozenset[str]
    calls: bool  # a function that is built once
    multiplies: bool
    arrays: frozenset[str]  # that its own code reaches


def _place(loop: Loop, files: Sequence[str]) -> str:
    return loop.label if loop.file == NONE else f"{Path(files[loop.file]).name}:{loop.line}"


def loop_work(trace: Trace) -> list[LoopWork]:
    """The busiest first."""
    program, census = trace.program, take_census(trace)
    loops, blocks, runs, entries = program.loops, program.blocks, census.block_runs, census.loop_entries
    files = program.files
    names = [array.name for array in program.arrays]
    accesses: Counter[int] = Counter()
    arrays: defaultdict[str, set[str]] = defaultdict(set)
    calling, multiplying = set(), set()
    for instruction in program.instructions:
        if (loop := blocks[instruction.block].loop) == NONE:
            continue
        if instruction.opcode in (Opcode.Load, Opcode.Store):
            accesses[loop] += runs[instruction.block]
            arrays[loops[loop].label].update(names[instruction.array : instruction.array + 1])
        elif instruction.opcode == Opcode.Call:
            calling.add(loops[loop].label)
        elif instruction.opcode == Opcode.Mul:
            multiplying.add(loops[loop].label)
    own = [max(runs[loop.header], accesses[at] / _ACCESSES_A_CYCLE) for at, loop in enumerate(loops)]
    cycles: defaultdict[str, float] = defaultdict(float)
    inner: defaultdict[str, set[str]] = defaultdict(set)
    copies: defaultdict[str, list[int]] = defaultdict(list)
    for number, each in enumerate(loops):
        copies[each.label].append(number)
        cycles[each.label] += own[number]
        around = each.parent
        while around != NONE:
            cycles[loops[around].label] += own[number]
            inner[loops[around].label].add(each.label)
            around = loops[around].parent
    found = []
    for label, numbers in copies.items():
        counts = [loops[at].trip_count for at in numbers]
        iterations, starts = sum(runs[loops[at].header] for at in numbers), sum(entries[at] for at in numbers)
        found.append(
            LoopWork(
                label,
                place=_place(loops[numbers[0]], files),
                share=cycles[label] / max(sum(own), 1),
                mean_trips=iterations / max(starts, 1),
                trips=max(counts) if all(counts) else 0,
                inner=frozenset(inner[label]),
                calls=bool(calling & {label, *inner[label]}),
                multiplies=bool(multiplying & {label, *inner[label]}),
                arrays=frozenset(arrays[label]),
            )
        )
    return sorted(found, key=lambda work: (-work.share, work.label))
