"""A search that starts from the first value of every parameter, and buys the most time for its area next.

A kernel's loops run one after another, so steps in different loops add up. Each step is therefore measured
once, the best are taken together, and only what they may have changed is measured again.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pqdse.design.space import Grid
from pqdse.explore.runner.sample import mark_sample
from pqdse.explore.runner.sweep import Sweep
from pqdse.explore.search.aim import Aim, Standing
from pqdse.explore.search.loops import LoopWork, loop_work
from pqdse.explore.study.keys import Budget

LEAST_GAIN = 0.003  # of the workloads' time
TAKEN_TOGETHER = 4  # steps whose gain for their cost is within this factor of the best
PLAINLY_WORTH = 2  # 2% of the time for 1% of the budget
MEASURED_AGAIN = 6  # of the loops, the busiest, after a change to the memories

Place = Mapping[str, int]
"""For each swept parameter, the position of its value."""


class Step(NamedTuple):
    to: tuple[tuple[str, int], ...]  # a part of a Place
    promise: float  # the share of the kernel's time that it may change

    @property
    def is_of_lanes(self) -> bool:
        return self.to[0][0].startswith("unroll.")


class _Steps:
    """Those that lead on from a place in one grid."""

    def __init__(self, grid: Grid, loops: Sequence[LoopWork]) -> None:
        self.axes = {name: values for name, values in grid.axes.items() if len(values) > 1}
        self._grid, self._loops = grid, {f"unroll.{loop.label}": loop for loop in loops}

    def _lanes(self, name: str, place: Place) -> int:
        values = self._grid.axes.get(name) or self._grid.axes.get("unroll") or (1,)
        return int(values[place.get(name, 0)] or 1)

    def _next(self, names: Sequence[str], place: Place) -> tuple[tuple[str, int], ...]:
        return tuple(
            (name, place[name] + 1) for name in names if place.get(name, math.inf) + 1 < self._count(name)
        )

    def _count(self, name: str) -> int:
        return len(self.axes.get(name, ()))

    def _is_innermost(self, loop: LoopWork, place: Place) -> bool:
        inner = [f"unroll.{label}" for label in loop.inner]
        return all(0 < self._loops[name].trips <= self._lanes(name, place) for name in inner)

    def _busy_share(self, array: str, place: Place) -> float:
        loops = [(name, loop) for name, loop in self._loops.items() if array in loop.arrays]
        return sum(loop.share / self._lanes(name, place) for name, loop in loops)

    def of(self, place: Place, weak: set[Step]) -> Iterator[Step]:
        """Lanes that are among the `weak` steps are also tried with more banks to feed them."""
        for name, values in self.axes.items():
            if not (ahead := self._next([name], place)):
                continue
            base, _, target = name.partition(".")
            if loop := self._loops.get(name):
                if not self._is_innermost(loop, place):
                    continue
                yield (step := Step(ahead, loop.share / self._lanes(name, place)))
                banks = self._next([f"banks.{array}" for array in sorted(loop.arrays)], place)
                if step in weak and banks:
                    yield Step(ahead + banks, step.promise)
                # A loop with a lane for every iteration vanishes, and the one around it is pipelined.
                if loop.trips in values[place[name] + 2 :]:
                    yield Step(((name, values.index(loop.trips)),), step.promise)
            elif base == "bank_map" and target and not place.get(f"banks.{target}", 1):
                yield Step(
                    self._next([f"banks.{target}"], place) + ahead, self._busy_share(target, place) / 2
                )
            else:
                yield Step(ahead, self._busy_share(target, place) / 2 if target else 1)


class _Climb:
    def __init__(self, sweep: Sweep, aim: Aim, number: int, loops: Sequence[LoopWork], budget: int) -> None:
        space = sweep.subject.space
        self._sweep, self._aim, self._left = sweep, aim, budget
        self._steps = _Steps(space.grids[number], loops)
        strides = accumulate(space.grids[number].shape, mul, initial=1)
        self._strides = dict(zip(reversed(self._steps.axes), strides, strict=False))
        self._first = space.starts[number]
        self._seen: dict[bytes, Standing | None] = {}
        self._changes: dict[Step, Standing | None] = {}
        self.tables: list[pa.Table] = []

    def _measure(self, places: Sequence[Place]) -> list[Standing | None]:
        numbers = [
            self._first + sum(at * self._strides[name] for name, at in each.items()) for each in places
        ]
        ids = [self._sweep.subject.plan([number]).ids[0] for number in numbers]
        new = [number for number, point in zip(numbers, ids, strict=True) if point not in self._seen]
        if plan := self._sweep.subject.plan(new)[: self._left]:
            self._left -= len(plan)
            self.tables.append(rows := self._sweep.simulate(plan))
            self._seen.update(zip(plan.ids.tolist(), map(self._aim.standing, rows.to_pylist()), strict=True))
        return [self._seen.get(point) for point in ids]

    def _worth(self, now: Standing, then: Standing | None) -> float:
        """The gain for the cost, or 0. A design that is over the budget must first get smaller."""
        if then is None:
            return 0
        aim = self._aim
        gain, cost = aim.slowness(now) - aim.slowness(then), aim.cost(then) - aim.cost(now)
        if not aim.fits(now):
            return max(-cost, 0) / max(-gain, LEAST_GAIN)
        if not aim.fits(then) or gain < (0 if cost < 0 else LEAST_GAIN):
            return 0
        return max(gain, LEAST_GAIN) / max(cost, LEAST_GAIN)

    def _worth_of(self, step: Step, now: Standing) -> float:
        return self._worth(now, change and now.plus(change)) if (change := self._changes.get(step)) else 0

    def _weak(self, now: Standing) -> set[Step]:
        """Those that saved under a quarter of the time of their loop."""
        return {
            step
            for step, change in self._changes.items()
            if change and -change.cycles.sum() < step.promise * now.cycles.sum() / 4
        }

    def _together(self, ranked: Sequence[Step], now: Standing) -> list[Step]:
        """The best step, with the lanes of other loops that are nearly as good."""
        taken, then, least = [ranked[0]], now, self._worth_of(ranked[0], now) / TAKEN_TOGETHER
        for step in ranked:
            change, names = self._changes[step], {name for each in taken for name, _ in each.to}
            assert change
            if step is ranked[0]:
                then = then.plus(change)
            elif step.is_of_lanes and names.isdisjoint(dict(step.to)) and self._worth_of(step, then) >= least:
                taken.append(step)
                then = then.plus(change)
        return taken

    def _forget(self, steps: Sequence[Step], taken: Sequence[Step], now: Standing) -> None:
        """What lanes gain depends on the memories, and what memories gain on the lanes."""
        busiest = [step for step in steps if step.is_of_lanes][:MEASURED_AGAIN]
        changed_memory = not all(len(step.to) == 1 and step.is_of_lanes for step in taken)
        for step in self._weak(now).intersection(busiest) if changed_memory else ():
            del self._changes[step]

    def _look_again(self, steps: Sequence[Step]) -> None:
        for step in steps:
            if not step.is_of_lanes:
                self._changes.pop(step, None)

    def _first_place(self) -> tuple[Place, Standing | None]:
        """Past the large gains of the parameters of the whole design, on which those of lanes depend."""
        place = dict.fromkeys(self._strides, 0)
        (now,) = self._measure([place])
        for name in (name for name in place if "." not in name):
            while now and place[name] + 1 < len(self._steps.axes[name]):
                (then,) = self._measure([there := {**place, name: place[name] + 1}])
                if not then or self._worth(now, then) < PLAINLY_WORTH:
                    break
                place, now = there, then
        return place, now

    def run(self) -> None:
        place, now = self._first_place()
        since_looking = 0
        while now and self._left > 0:
            steps = sorted(self._steps.of(place, self._weak(now)), key=lambda step: -step.promise)
            steps = [step for step in steps if step.promise >= LEAST_GAIN / 4]
            unknown = [step for step in steps if step not in self._changes]
            asked = unknown[: max(self._left // 3, 1)]
            for step, then in zip(
                asked, self._measure([{**place, **dict(s.to)} for s in asked]), strict=True
            ):
                self._changes[step] = then and then.plus(now, -1)
            worths = {step: self._worth_of(step, now) for step in steps}
            ranked = sorted(filter(worths.__getitem__, steps), key=lambda step: -worths[step])
            if since_looking >= (3 if ranked else 1) and len(asked) == len(unknown):
                self._look_again(steps)
                since_looking = 0
                continue
            if not ranked and not asked:
                break
            for taken in (self._together(ranked, now), ranked[:1]) if ranked else ():
                there = {**place, **{name: at for step in taken for name, at in step.to}}
                (then,) = self._measure([there])
                if then and self._worth(now, then):
                    self._forget(steps, taken, now)
                    place, now, since_looking = there, then, since_looking + 1
                    break
            else:
                self._changes.update(dict.fromkeys(ranked[:1]))


def climb(sweep: Sweep, budget: Budget) -> pa.Table:
    """Up to `sweep.total` simulated points, in the order that they were chosen."""
    subject, tables = sweep.subject, []
    aim, loops = Aim(subject.evaluator, budget), loop_work(subject.evaluator.model.trace)
    for number in range(count := len(subject.space.grids)):
        each = _Climb(sweep, aim, number, loops, (sweep.total + count - 1 - number) // count)
        each.run()
        tables += each.tables
    rows = pa.concat_tables(tables)
    rows = rows.take(np.sort(np.unique(rows["point_id"].to_numpy().astype(str), return_index=True)[1]))
    sweep.total = sum(map(len, tables))
    return mark_sample(rows, np.zeros(len(rows), dtype=bool))
