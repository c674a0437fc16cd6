"""Simulating only the points that can be picked, or be in a best set.

Each choice is made from a front. Each workload has the front of picks (a cold call's latency, energy and
area) and that of sets (the workload's own call, and area), both of the points that beat software there, or of
all points if none does. A point is out of the running for a front once a simulated member dominates its lower
bounds, and for all of them if a twin must run alike with a cheaper cache.

Only a point of the same family (memories, schedule and protection) rules out another, and only a
constant-time point one that is constant-time. So a run that is narrowed by any of those still gives the
narrowed study's answers.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pqdse.base.dominance import dominates, nondominated
from pqdse.design.result import Row
from pqdse.explore.runner.sample import mark_sample, seeded_sample
from pqdse.explore.runner.subject import Mask, Plan
from pqdse.explore.runner.sweep import Sweep
from pqdse.results.columns import BOUND_COLUMNS, BOUNDS, NO_GAIN, TWIN
from pqdse.system.attached import Standing

MIN_WAVE = 8
_NOBODY = -1
_ROWS_AT_ONCE = 20_000
_COLD = [0, 1, 2]

Positions = NDArray[np.intp]


@dataclass
class _Front:
    columns: list[int]  # of Standing.costs
    workloads: list[int] | None  # its members beat software in one of these; None takes any point
    contenders: Mask


class _Pruner:
    def __init__(self, sweep: Sweep, plan: Plan) -> None:
        self._sweep, self._plan = sweep, plan
        self.bounds = Standing.of(sweep.outlook(plan))
        self._constant_time = sweep.constant_time(plan)
        self.tried = np.zeros(len(plan), dtype=bool)
        twins = sweep.cheaper_twins(plan)
        self.twinned = twins != np.arange(len(plan))
        self.dominator = np.where(self.twinned, twins, _NOBODY)
        self.waves: list[tuple[Positions, pa.Table]] = []
        self._found = Standing(np.full_like(self.bounds.costs, np.nan), np.zeros_like(self.bounds.gains))
        self._fronts: list[_Front] = []
        # A point comes after all whose bounds dominate its own, which are the only ones that can rule it out.
        logs = np.log(np.maximum(self.bounds.costs[:, _COLD], 1e-30))
        self._order = np.argsort(logs.sum(axis=1), kind="stable")

    def run(self, sample: Mask, *, by_bounds: bool) -> None:
        self._simulate(np.flatnonzero(sample if by_bounds else sample | ~self.twinned))
        workloads = list(range(self.bounds.gains.shape[1]))
        groups = [[each] for each in workloads] + [workloads] * (len(workloads) > 1)
        for group in groups:
            self._open(group, group, np.asarray(self.bounds.gains[:, group].any(axis=1)))
        self._settle()
        families = self._plan.families
        for group in groups or [[]]:
            gaining = families[self._found.gains[:, group].any(axis=1)]
            self._open(group, None, ~np.isin(families, gaining))
        self._settle()

    def verdict(self, position: int) -> Row:
        if self.dominator[position] == _NOBODY:
            reason = "no gain: even at its bounds it cannot beat software in energy-delay product"
            return {"status": "pruned", "proof": NO_GAIN, "reason": reason}
        winner, twinned = self._plan.ids[self.dominator[position]].decode(), self.twinned[position]
        reason = f"dominated: by {winner}" + (
            ", which must run alike with a cheaper cache" if twinned else ""
        )
        return {
            "status": "pruned",
            "proof": TWIN if twinned else BOUNDS,
            "pruned_by": winner,
            "reason": reason,
        }

    def _open(self, group: list[int], members: list[int] | None, hopeful: Mask) -> None:
        """The fronts of one workload, or that of the sets which a group of them share."""
        of_sets = [column for workload in group for column in Standing.call_columns(workload)]
        for columns in filter(None, [_COLD * (len(group) < 2), of_sets]):
            self._fronts.append(_Front(columns, members, hopeful & ~self.twinned & ~self.tried))
            self._rule_out(self._fronts[-1], np.flatnonzero(self.tried))

    def _settle(self) -> None:
        """Waves grow with the work done, whatever the number of cores, so every run decides alike."""
        while (contending := np.any([front.contenders for front in self._fronts], axis=0)).any():
            self._sweep.pruned = int((~contending & ~self.tried).sum())
            size = max(MIN_WAVE, int(self.tried.sum()) // 8)
            self._simulate(self._order[contending[self._order]][:size])

    def _simulate(self, wave: Positions) -> None:
        rows = self._sweep.simulate(self._plan[wave])
        self.waves.append((wave, rows))
        self.tried[wave] = True
        self._found.costs[wave], self._found.gains[wave] = self._sweep.subject.standing(rows)
        for front in self._fronts:
            front.contenders[wave] = False
            self._rule_out(front, wave)

    def _rule_out(self, front: _Front, simulated: Positions) -> None:
        members = simulated[np.isfinite(self._found.costs[simulated]).all(axis=1)]
        if front.workloads is not None:
            members = members[self._found.gains[members][:, front.workloads].any(axis=1)]
        safe, families = self._constant_time, self._plan.families
        for family in np.unique(families[members]):
            own, contending = members[families[members] == family], front.contenders & (families == family)
            self._beat(front, own, np.flatnonzero(contending & ~safe))
            self._beat(front, own[safe[own]], np.flatnonzero(contending & safe))

    def _beat(self, front: _Front, members: Positions, contenders: Positions) -> None:
        bounds, costs = (
            self.bounds.costs[contenders][:, front.columns],
            self._found.costs[members][:, front.columns],
        )
        for best in np.flatnonzero(nondominated(costs)) if len(contenders) else ():
            beaten = dominates(costs[best], bounds)
            if beaten.any():
                front.contenders[contenders[beaten]] = False
                if front.columns == _COLD:
                    self.dominator[contenders[beaten]] = members[best]
                contenders, bounds = contenders[~beaten], bounds[~beaten]


def prune(
    sweep: Sweep, plan: Plan, sample_size: int | None, seed: int, *, by_bounds: bool = True
) -> pa.Table:
    """A row for every point of the plan, in order. Without `by_bounds`, only twins are skipped."""
    pruner = _Pruner(sweep, plan)
    sample = seeded_sample(plan, sample_size, seed)
    pruner.run(sample, by_bounds=by_bounds)
    positions, tables = map(list, zip(*pruner.waves, strict=True))
    skipped = np.flatnonzero(~pruner.tried)
    sweep.pruned = len(skipped)
    for start in range(0, len(skipped), _ROWS_AT_ONCE):
        some = skipped[start : start + _ROWS_AT_ONCE]
        positions.append(some)
        rows = sweep.subject.unsimulated(
            plan.numbers[some].tolist(), list(map(pruner.verdict, some.tolist()))
        )
        tables.append(plan[some].identify(rows))
    rows = mark_sample(pa.concat_tables(tables).take(np.argsort(np.concatenate(positions))), sample)
    for name, column in zip(BOUND_COLUMNS, pruner.bounds.costs.T[_COLD], strict=True):
        rows = rows.append_column(name, pa.array(column))
    return rows
