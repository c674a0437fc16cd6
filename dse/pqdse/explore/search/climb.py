"""A search that starts from the first value of every parameter, and buys the most time for its area next.

A kernel's loops run one after another, so steps in different loops add up. Each step is therefore measured
once, the best are taken together, and only what they may have changed is measured again. When the budget is
spent, what gained least is sold to pay for a step that did not fit.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import mul

import numpy as np
import pyarrow as pa

from pqdse.explore.runner.sample import mark_sample
from pqdse.explore.runner.sweep import Sweep
from pqdse.explore.search.aim import Aim, Standing
from pqdse.explore.search.loops import LoopWork, loop_work
from pqdse.explore.search.steps import Place, Step, Steps
from pqdse.explore.study.keys import Budget

LEAST_GAIN = 0.003  # of the workloads' time
LEAST_COST = 0.002  # of the budget: a smaller change is no sure saving
TAKEN_TOGETHER = 3  # steps whose gain for their cost is within this factor of the best
PLAINLY_WORTH = 2  # 2% of the time for 1% of the budget
MEASURED_AGAIN = 8  # of the steps of lanes, the busiest, after any other change
ROUNDS_BETWEEN_LOOKS = 3  # at the steps that are not of lanes
TRADES_TRIED = 4


class _Climb:
    def __init__(self, sweep: Sweep, aim: Aim, number: int, loops: Sequence[LoopWork], budget: int) -> None:
        space = sweep.subject.space
        self._sweep, self._aim, self._left = sweep, aim, budget
        self._steps = Steps(space.grids[number], loops)
        strides = accumulate(space.grids[number].shape, mul, initial=1)
        self._strides = dict(zip(reversed(self._steps.axes), strides, strict=False))
        self._first = space.starts[number]
        self._seen: dict[bytes, Standing | None] = {}
        self._changes: dict[Step, Standing | None] = {}  # as they were last measured
        self._place: Place = dict.fromkeys(self._steps.axes, 0)
        self._now: Standing
        self.tables: list[pa.Table] = []

    def _measure(self, moves: Sequence[Sequence[Step]]) -> list[Standing | None]:
        """Each move is some steps at once. None for one that fails, or that the points do not last for."""
        numbers = [
            self._first + sum(at * self._strides[name] for name, at in self._after(each).items())
            for each in moves
        ]
        ids = [self._sweep.subject.plan([number]).ids[0] for number in numbers]
        new = [number for number, point in zip(numbers, ids, strict=True) if point not in self._seen]
        if plan := self._sweep.subject.plan(new)[: self._left]:
            self._left -= len(plan)
            self.tables.append(rows := self._sweep.simulate(plan))
            self._seen.update(zip(plan.ids.tolist(), map(self._aim.standing, rows.to_pylist()), strict=True))
        return [self._seen.get(point) for point in ids]

    def _after(self, move: Sequence[Step]) -> Place:
        return {**self._place, **{name: at for step in move for name, at in step.to}}

    def _learn(self, steps: Sequence[Step]) -> None:
        for step, then in zip(steps, self._measure([[each] for each in steps]), strict=True):
            self._changes[step] = then and then.plus(self._now, -1)

    def _expected(self, move: Sequence[Step]) -> Standing:
        then = self._now
        for change in filter(None, map(self._changes.get, move)):
            then = then.plus(change)
        return then

    def _trade_off(self, now: Standing, then: Standing) -> tuple[float, float]:
        """The gain and the cost."""
        return self._aim.slowness(now) - self._aim.slowness(then), self._aim.cost(then) - self._aim.cost(now)

    def _worth(self, now: Standing, then: Standing) -> float:
        """The gain for the cost, or 0. A design that is over the budget must first get smaller."""
        gain, cost = self._trade_off(now, then)
        if not self._aim.fits(now):
            return max(-cost, 0) / max(-gain, LEAST_GAIN)
        if not self._aim.fits(then) or gain < (0 if cost < -LEAST_COST else LEAST_GAIN):
            return 0
        return max(gain, LEAST_GAIN) / max(cost, LEAST_COST)

    def _weak(self) -> set[Step]:
        """Those that saved under a quarter of the time of their loop."""
        least = self._now.cycles.sum() / 4
        return {
            step
            for step, change in self._changes.items()
            if change and -change.cycles.sum() < step.promise * least
        }

    def _take(self, move: Sequence[Step], least: float = 0) -> bool:
        """If it turns out to be worth more than that."""
        (then,) = self._measure([move])
        if not then or self._worth(self._now, then) <= least:
            return False
        self._place, self._now = self._after(move), then
        # A step is measured from where its parameters stood.
        moved = {name for step in move for name, _ in step.to}
        self._changes = {
            step: each for step, each in self._changes.items() if moved.isdisjoint(dict(step.to))
        }
        return True

    def _together(self, ranked: Sequence[Step]) -> list[Step]:
        """The best step, with the lanes of other loops that are nearly as good."""
        move, least = [ranked[0]], self._worth(self._now, self._expected(ranked[:1])) / TAKEN_TOGETHER
        for step in ranked:
            is_free = step.is_of_lanes_alone and all(step.to[0][0] not in dict(each.to) for each in move)
            if is_free and self._worth(self._expected(move), self._expected([*move, step])) >= least:
                move.append(step)
        return move

    def _buy(self, steps: Sequence[Step]) -> bool:
        """Whether any was worth trying."""
        worths = {step: self._worth(self._now, self._expected([step])) for step in steps}
        if not (ranked := sorted(filter(worths.__getitem__, steps), key=lambda step: -worths[step])):
            return False
        if not (self._take(self._together(ranked)) or self._take(ranked[:1])):
            self._changes[ranked[0]] = None
        elif not ranked[0].is_of_lanes_alone:
            weak = self._weak()
            for step in [each for each in steps if each.is_of_lanes_alone and each in weak][:MEASURED_AGAIN]:
                del self._changes[step]
        return True

    def _trades(self, steps: Sequence[Step]) -> Iterator[list[Step]]:
        """Each step that gains but does not fit, with the sales that lose least for what they free."""
        known = {step: self._trade_off(self._now, self._expected([step])) for step in steps}
        sales = [step for step, (_, cost) in known.items() if cost < -LEAST_COST]
        sales.sort(key=lambda step: known[step][0] / known[step][1])
        for wanted in (step for step, (gain, _) in known.items() if gain >= LEAST_GAIN):
            move = [wanted]
            for sale in sales:
                if not self._aim.fits(self._expected(move)) and all(
                    dict(sale.to).keys().isdisjoint(dict(each.to)) for each in move
                ):
                    move.append(sale)
            if self._worth(self._now, self._expected(move)):
                yield move

    def _trade(self, steps: Sequence[Step]) -> bool:
        back = self._steps.back(self._place)
        self._learn([step for step in back if step not in self._changes])
        trades = sorted(
            self._trades([*steps, *back]), key=lambda move: self._aim.slowness(self._expected(move))
        )
        return any(map(self._take, trades[:TRADES_TRIED])) or self._buy(back)

    def run(self) -> None:
        if not (start := self._measure([[]])[0]):
            return
        self._now = start
        # What lanes gain depends on the parameters of the whole design, so their large gains come first.
        for name in (name for name in self._place if "." not in name):
            while (at := self._place[name] + 1) < len(self._steps.axes[name]):
                if not self._take([Step(((name, at),), 1)], PLAINLY_WORTH):
                    break
        rounds, measured_at = 0, self._place
        while self._left > 0:
            steps = [
                each
                for each in self._steps.ahead(self._place, self._weak())
                if each.promise >= LEAST_GAIN / 8
            ]
            unknown = [step for step in steps if step not in self._changes]
            self._learn(unknown[: max(self._left // 3, 1)])
            if self._buy(steps):
                if (rounds := rounds + 1) % ROUNDS_BETWEEN_LOOKS == 0:
                    self._changes = {step: each for step, each in self._changes.items() if step.promise < 1}
            elif not unknown and not self._trade(steps):
                if measured_at == self._place:
                    break
                self._changes, measured_at = {}, self._place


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
