"""Where each operation spends its time, and the most that moving a function to hardware could gain."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from pqdse.host.build import RANDOM_SOURCES
from pqdse.host.functions import Function, reached_from, source_functions
from pqdse.host.record import Context
from pqdse.host.timing import survey
from pqdse.program.kernel import Workload
from pqdse.soc.preset import Soc

# A function with no loop and fewer unoptimised instructions than this is left to the compiler to inline.
_SMALL = 300
_REGISTERS_OF_A_CALL = (
    20  # its arguments, the driver's checks and the filling of a pipeline, as register writes
)
# No hardware has been more than this many times faster than a host's C, so it bounds a gain.
BEST_SPEEDUP = 500


class Cover(NamedTuple):
    """What some functions take of one mean operation, counting only their outermost calls."""

    calls: Counter[str]
    cycles: Counter[str]


def _is_worth_seeing(name: str, functions: dict[str, Function]) -> bool:
    reached = [functions[each] for each in reached_from(name, functions) if each in functions]
    return (
        name in RANDOM_SOURCES
        or any(each.has_loop for each in reached)
        or (sum(each.instructions for each in reached) > _SMALL)
    )


class Survey:
    """One profile of each workload. They all run one program."""

    def __init__(
        self,
        workloads: Sequence[Workload],
        soc: Soc,
        weights: Sequence[float],
        wanted: Collection[str],
        jobs: int,
    ) -> None:
        """The `wanted` functions are seen however small."""
        self.workloads, self.functions = workloads, source_functions(workloads[0])
        self.weights = [weight / sum(weights) for weight in weights]
        self.call_cycles = soc.offload.host_cycles + _REGISTERS_OF_A_CALL * soc.offload.register_cycles
        visible = [
            name for name in self.functions if name in wanted or _is_worth_seeing(name, self.functions)
        ]
        with ThreadPoolExecutor(jobs) as pool:
            self.executions = list(pool.map(lambda each: survey(each, soc, visible), workloads))
        self._totals = [each.cycles_with_callees() for each in self.executions]
        self.below: dict[str, set[str]] = {}
        """Each function that ran, with all that ran inside it."""
        for chain, context in self._stacks():
            for caller in chain:
                self.below.setdefault(caller, set()).add(context.function)

    def _stacks(self) -> Iterator[tuple[tuple[str, ...], Context]]:
        return (each for execution in self.executions for each in execution.stacks())

    def covers(self, chosen: Collection[str]) -> list[Cover]:
        """For each workload."""
        found = []
        for execution, totals in zip(self.executions, self._totals, strict=True):
            cover, inside = Cover(Counter(), Counter()), list[bool]()
            for context, total in zip(execution.contexts, totals, strict=True):
                is_covered = bool(inside) and inside[context.parent]
                if not is_covered and context.function in chosen:
                    cover.calls[context.function] += context.calls
                    cover.cycles[context.function] += total
                inside.append(is_covered or context.function in chosen)
            found.append(cover)
        return found

    def outermost(self, chosen: Collection[str]) -> tuple[str, ...]:
        """Those that the host would still call."""
        return tuple(sorted({name for cover in self.covers(chosen) for name in cover.calls}))

    def times(self, chosen: Collection[str], call_cycles: Sequence[float] | None = None) -> list[float]:
        """Each workload's cycles with these in hardware: as fast as can be, or with that mean call."""
        times = []
        for at, (execution, cover) in enumerate(zip(self.executions, self.covers(chosen), strict=True)):
            calls, moved = cover.calls.total(), cover.cycles.total()
            added = (
                calls * call_cycles[at] if call_cycles else calls * self.call_cycles + moved / BEST_SPEEDUP
            )
            times.append(execution.cycles_per_call + (added - moved) / execution.calls)
        return times

    def speedup(self, chosen: Collection[str], call_cycles: Sequence[float] | None = None) -> float:
        """The weighted geometric mean."""
        pairs = zip(self.times(()), self.times(chosen, call_cycles), self.weights, strict=True)
        return math.prod((before / max(after, 1)) ** weight for before, after, weight in pairs)

    def share(self, name: str) -> float:
        """Of the workload in which it is largest."""
        pairs = zip(self.covers({name}), self._totals, strict=True)
        return max(cover.cycles.total() / totals[0] for cover, totals in pairs)

    def mean_call(self, name: str) -> float:
        covers = self.covers({name})
        return sum(each.cycles.total() for each in covers) / max(
            sum(each.calls.total() for each in covers), 1
        )

    def function_at(self, message: str) -> str | None:
        """The one that holds the first file and line that the message gives."""
        if not (place := re.search(r"([^\s/:]+):(\d+)", message)):
            return None
        above = [
            each for each in self.functions.values() if each.file == place[1] and each.line <= int(place[2])
        ]
        return max(above, key=lambda each: each.line).name if above else None

    def size(self, chosen: Collection[str]) -> int:
        """Of the code that ran inside them, each function once. It stands for their area."""
        ran = {name for each in chosen for name in self.below[each] if name in self.functions}
        inlined = {callee for name in ran for callee in self.functions[name].callees} - self.below.keys()
        return sum(self.functions[name].instructions for name in ran | inlined if name in self.functions)
