"""What one simulation of the host leaves behind."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self


class Context(NamedTuple):
    """A function, called by way of one chain of others. Counts are totals, and leave out its callees."""

    function: str
    parent: int  # an earlier position in the list; the top function comes first and has none
    calls: int
    recursive_calls: int  # not among `calls`
    instructions: int
    cycles: int


class Extent(NamedTuple):
    address: int
    size: int
    holder: str  # of these lines when the call starts: "host", "memory" or "accelerator"


class Call(NamedTuple):
    times: int
    arguments: tuple[int, ...]  # the integer registers that can hold one
    extents: tuple[Extent, ...]


class OffloadSample(NamedTuple):
    """The first calls of one kernel, as they would be with an accelerator."""

    aftermath_cycles: float  # for each call: the host's lost overlap, and its misses on lines that moved
    calls: list[Call]
    variables: dict[str, int]  # the address of each global that they touch
    changes: list[float]  # for each argument register, the share of calls in which it has a new value


class Share(NamedTuple):
    """A function with its callees, for each call of the top function."""

    calls: float
    instructions: float
    cycles: float


class Spread(NamedTuple):
    """The cycles of the top function's calls."""

    calls: int
    seeds: int
    mean: float
    error: float  # the mean's standard error
    least: int
    median: int
    p95: int
    most: int

    def describe(self) -> str:
        if self.calls == 1 and self.seeds > 1:
            return f"one call, whose work is the same under {self.seeds} seeds"
        if self.calls == 1:
            return "one call with fixed inputs, so one draw if its time depends on them"
        calls = f"{self.calls:,} calls" + (f" under {self.seeds:,} seeds" if self.seeds > 1 else "")
        if self.least == self.most:
            return f"the same in each of {calls}"
        return (
            f"the mean of {calls}, ±{self.error / self.mean:.1%}; least {self.least:,}, "
            f"median {self.median:,}, 95th percentile {self.p95:,}, most {self.most:,}"
        )


class Execution(NamedTuple):
    contexts: list[Context]
    offloads: dict[str, OffloadSample]  # by function
    system_calls: int  # made while timed; the operating system's time is not modelled
    call_cycles: Sequence[tuple[int, int]] = ()  # each time that the top function took, and how often
    seeds: int = 1
    first: Sequence[Context] = ()  # of the program as it is, if other seeds were added

    @classmethod
    def from_json(cls, parts: list[Any]) -> Self:
        contexts, offloads, system_calls, call_cycles, seeds, first = parts
        samples = {
            function: OffloadSample(
                aftermath,
                [
                    Call(times, tuple(words), tuple(Extent(*e) for e in lines))
                    for times, words, lines in calls
                ],
                variables,
                changes,
            )
            for function, (aftermath, calls, variables, changes) in offloads.items()
        }
        return cls(
            [Context(*context) for context in contexts],
            samples,
            system_calls,
            [(cycles, times) for cycles, times in call_cycles],
            seeds,
            [Context(*context) for context in first],
        )

    def without(self, prefix: str) -> "Execution":
        """As if the functions whose names begin so took no time, and their callers made their calls."""
        contexts: list[Context] = []
        places: list[int] = []
        for each in self.contexts:
            parent = places[each.parent] if places else 0
            is_kept = not (places and each.function.startswith(prefix))
            places.append(len(contexts) if is_kept else parent)
            contexts += [each._replace(parent=parent)] * is_kept
        left = self._replace(contexts=contexts)
        saved = round(self.cycles_per_call - left.cycles_per_call)
        return left._replace(call_cycles=[(cycles - saved, times) for cycles, times in self.call_cycles])

    def pooled(self, other: "Execution") -> "Execution":
        """The calls of both, which ran under different seeds."""
        contexts = list(self.contexts)
        places = {chain: position for position, (chain, _) in enumerate(self.stacks())}
        for chain, context in other.stacks():
            if chain not in places:
                places[chain] = len(contexts)
                contexts.append(Context(context.function, places[chain[:-1]], 0, 0, 0, 0))
            known = contexts[places[chain]]
            contexts[places[chain]] = Context(*known[:2], *map(sum, zip(known[2:], context[2:], strict=True)))
        call_cycles = Counter(dict(self.call_cycles)) + Counter(dict(other.call_cycles))
        offloads = other.offloads | self.offloads
        seeds, first = self.seeds + other.seeds, self.first or self.contexts
        return Execution(contexts, offloads, self.system_calls, [*call_cycles.items()], seeds, first)

    @property
    def as_it_is(self) -> "Execution":
        """Its contexts under the program's own seed, which is the run that is traced."""
        return self._replace(contexts=list(self.first or self.contexts))

    @property
    def calls(self) -> int:
        return self.contexts[0].calls

    @property
    def instructions(self) -> int:
        return sum(context.instructions for context in self.contexts)

    @property
    def cycles_per_call(self) -> float:
        return sum(context.cycles for context in self.contexts) / self.calls

    @property
    def spread(self) -> Spread:
        cycles, times = zip(*sorted(self.call_cycles), strict=True)
        reached = list(accumulate(times))
        calls, mean = reached[-1], self.cycles_per_call
        squares = sum(count * (each - mean) ** 2 for each, count in self.call_cycles)
        median, p95 = (cycles[bisect_left(reached, share * calls)] for share in (0.5, 0.95))
        error = math.sqrt(squares / (calls - 1) / calls) if calls > 1 else 0.0
        return Spread(calls, self.seeds, mean, error, cycles[0], median, p95, cycles[-1])

    def stacks(self) -> Iterator[tuple[tuple[str, ...], Context]]:
        """Each context with its chain of functions, outermost first."""
        chains: list[tuple[str, ...]] = []
        for context in self.contexts:
            chains.append((*(chains[context.parent] if chains else ()), context.function))
            yield chains[-1], context

    def cycles_with_callees(self) -> list[int]:
        """Of each context."""
        totals = [context.cycles for context in self.contexts]
        for at in range(len(totals) - 1, 0, -1):
            totals[self.contexts[at].parent] += totals[at]
        return totals

    def share(self, functions: str | Collection[str], offloaded: Collection[str] = ()) -> Share:
        """Calls from within one of `offloaded` no longer happen on the host, and are left out."""
        own = {functions} if isinstance(functions, str) else set(functions)
        calls = instructions = cycles = 0
        for chain, context in self.stacks():
            outermost = next((each for each in chain if each in own or each in offloaded), None)
            if outermost in own:
                calls += context.calls if context.function == outermost else 0
                instructions += context.instructions
                cycles += context.cycles
        return Share(calls / self.calls, instructions / self.calls, cycles / self.calls)
