"""Sets of accelerators: the best for one workload, and the best for several that must share them.

A set's cycles, area and power are sums over its members. So a set on the front is made only of designs on
their own kernels' fronts, and the front is built one kernel at a time without listing the sets.
The report's rules/combine.js takes the same steps, and a test holds it to these answers.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pqdse.base.dominance import nondominated
from pqdse.system.attached import area_column, cycles_column, energy_column
from pqdse.system.best_set import DESIGN, REQUIREMENTS, best_sets, design_columns, is_shared, merits
from pqdse.system.pools import beats_software, like_with_like, pool
from pqdse.system.timeline import CallCosts, Figures, Gains, Timeline

COLUMNS: dict[str, type[str | int | float]] = {
    "workload": str,
    "baseline_cycles": int,
    "system_cycles": int,
    "speedup": float,
    "edp_gain": float,
    "area_um2": float,
    "power_mw": float,
    "backend": str,
    "kernels": str,
    "designs": str,
    "scope": str,
}
ABSENT = -1
MAX_DESIGNS, MAX_PARTIAL_SETS = 100, 500
MAX_COMPARED_IN_FULL = 2000

Choices = NDArray[np.intp]
"""A row for each set, and in it the position of each kernel's design, or ABSENT."""


class Budget(NamedTuple):
    area_um2: float | None = None
    power_mw: float | None = None


class Combiner:
    """Sets of the `designs`, which are simulated points by kernel, for some workloads."""

    def __init__(
        self, timelines: Sequence[Timeline], designs: Mapping[str, pd.DataFrame], budget: Budget
    ) -> None:
        self._timelines, self._budget = timelines, budget
        called = {name for timeline in timelines for name in timeline.overheads}
        self._kernels = sorted(called & set(designs))
        self._designs = designs
        self._sharing = len(timelines) > 1

    def alone(self) -> Iterator[pd.DataFrame]:
        for kernel in self._kernels:
            yield from self._rows_of({kernel: np.arange(len(self._designs[kernel]))}, "alone")

    def combined(self) -> Iterator[pd.DataFrame]:
        """The front of cycles and area, and the fastest of each pair and of all, even at a loss."""
        sets = [self._best_sets()]
        for kernels in {*combinations(self._kernels, 2), tuple(self._kernels)}:
            choices, costs = self._front(kernels, ())
            sets.append(choices[np.lexsort((costs[:, 1], costs[:, 0]))[:1]])
        choices = np.unique(np.vstack(sets), axis=0)
        return self._rows(choices[(choices != ABSENT).sum(axis=1) > 1], "combined")

    def shared(self) -> Iterator[pd.DataFrame]:
        return self._rows(self._best_sets(), "shared")

    def _best_sets(self) -> Choices:
        """Those on the front of area and the geometric mean of the speed-ups."""
        # What a kernel saves depends on whether its caller is offloaded, so each such case is taken in turn.
        callers = sorted(set(self._kernels) & {name for each in self._timelines for name in each.callers()})
        free = [name for name in self._kernels if name not in callers]
        cases: list[tuple[str, ...]] = [()]
        for caller in callers:
            cases += filter(self._all_have_calls, [(*case, caller) for case in cases])
        choices, costs = map(np.vstack, zip(*(self._front(case, free) for case in cases), strict=True))
        merits = np.column_stack([self._slowness(costs), costs[:, -2], self._is_late(costs)])
        best: Choices = choices[_distinct_front(merits)]
        return best[np.flatnonzero((best != ABSENT).any(axis=1))]

    def _all_have_calls(self, kernels: Collection[str]) -> bool:
        return all(
            any(kernel in each.overheads and each.exchange(kernel, kernels)[0] for each in self._timelines)
            for kernel in kernels
        )

    def _slowness(self, costs: Figures) -> Figures:
        """Lower where the weighted geometric mean of the speed-ups is higher."""
        slowness: Figures = np.log(np.maximum(costs[:, :-2], 1)) @ [each.weight for each in self._timelines]
        return slowness

    def _is_late(self, costs: Figures) -> NDArray[np.bool_]:
        limits = [each.max_cycles or np.inf for each in self._timelines]
        return np.asarray((costs[:, :-2] > limits).any(axis=1))

    def _front(self, required: Collection[str], optional: Collection[str]) -> tuple[Choices, Figures]:
        """Each set's cycles in every workload, then its area and its power."""
        choices = np.full((1, len(self._kernels)), ABSENT)
        costs = software = np.array([[*(each.cycles for each in self._timelines), 0, 0]], dtype=float)
        for column, kernel in enumerate(self._kernels):
            if kernel not in required and kernel not in optional:
                continue
            added = self._added_costs(kernel, required)
            designs = self._worth_keeping(software + added, MAX_DESIGNS)
            if kernel in optional:
                added, designs = np.vstack([added, np.zeros(added.shape[1])]), np.append(designs, ABSENT)
            costs = (costs[:, None] + added[designs]).reshape(-1, added.shape[1])
            choices = np.repeat(choices, len(designs), axis=0)
            choices[:, column] = np.resize(designs, len(choices))
            kept = self._worth_keeping(costs, MAX_PARTIAL_SETS)
            choices, costs = choices[kept], costs[kept]
        return choices, costs

    def _added_costs(self, kernel: str, beside: Collection[str]) -> Figures:
        designs = self._designs[kernel]
        changes = []
        for timeline in self._timelines:
            change = np.zeros(len(designs))
            if kernel in timeline.overheads:
                calls, saved = timeline.exchange(kernel, beside)
                change = calls * _column(designs, cycles_column(timeline.workload)) - saved
            changes.append(np.minimum(change, 0) if self._sharing else change)
        return np.column_stack([*changes, self._area(designs), _column(designs, "power_mw")])

    def _worth_keeping(self, costs: Figures, most: int) -> NDArray[np.intp]:
        """Those within the budget that no other beats, or an even spread of them if they are too many."""
        limits = [np.inf if limit is None else limit for limit in self._budget]
        kept = np.flatnonzero((costs[:, -2:] <= limits).all(axis=1))
        # Power is no objective, but under a budget a frugal set may be the only one that can still grow.
        sizes = costs[:, -2:] if self._budget.power_mw is not None else costs[:, -2:-1]
        slowness = self._slowness(costs)
        # A front in many dimensions takes quadratic time, so many sets are compared by their mean alone.
        cycles = costs[:, :-2] if len(kept) <= MAX_COMPARED_IN_FULL else slowness[:, None]
        kept = kept[_distinct_front(np.hstack([cycles, sizes])[kept])]
        if len(kept) <= most:
            return kept
        by_area = kept[np.argsort(costs[kept, -2], kind="stable")]
        spread = by_area[np.linspace(0, len(kept) - 1, most, dtype=np.intp)]
        return np.union1d(spread, [kept[slowness[kept].argmin()]])

    def _area(self, designs: pd.DataFrame) -> Figures:
        """A design must hold the largest arrays that any of the workloads gives it."""
        names = designs.columns.intersection(
            ["area_um2", *(area_column(t.workload) for t in self._timelines)]
        )
        area: Figures = np.nanmax([_column(designs, name) for name in names], axis=0)
        return area

    def _rows(self, choices: Choices, scope: str) -> Iterator[pd.DataFrame]:
        present = choices != ABSENT
        for members in np.unique(present, axis=0):
            group = choices[(present == members).all(axis=1)]
            yield from self._rows_of({self._kernels[n]: group[:, n] for n in np.flatnonzero(members)}, scope)

    def _rows_of(self, chosen: Mapping[str, NDArray[np.intp]], scope: str) -> Iterator[pd.DataFrame]:
        members = {kernel: self._designs[kernel].iloc[positions] for kernel, positions in chosen.items()}
        ids = {
            DESIGN + kernel: rows["point_id"].astype(str).to_numpy(dtype=object)
            for kernel, rows in members.items()
        }
        first, *others = ids.values()
        for other in others:
            first = first + "+" + other
        described = {
            "area_um2": sum(map(self._area, members.values())),
            "power_mw": sum(_column(designs, "power_mw") for designs in members.values()),
            "backend": next(iter(members.values()))["backend"].to_numpy(dtype=object),
            "kernels": "+".join(members),
            "designs": first,
            "scope": scope,
            **ids,
        }
        for timeline in self._timelines:
            gains = _gains(members, timeline, optional=self._sharing)
            figures = {**gains._asdict(), "system_cycles": np.round(gains.system_cycles)}
            labels = {"workload": timeline.workload, "baseline_cycles": round(timeline.baseline_cycles)}
            yield pd.DataFrame({**labels, **figures, **described})


def _gains(members: Mapping[str, pd.DataFrame], timeline: Timeline, *, optional: bool) -> Gains:
    """Of the sets whose designs, by kernel, stand in the same row of each table."""
    attached, idle = {}, np.zeros(len(next(iter(members.values()))))
    for kernel, designs in members.items():
        leakage = _column(designs, "leakage_mw")
        if kernel in timeline.overheads:
            cycles, energy = (
                _column(designs, name(timeline.workload)) for name in (cycles_column, energy_column)
            )
            attached[kernel] = CallCosts(cycles, energy, leakage)
        else:
            idle = idle + leakage
    return timeline.gains(attached, idle, optional=optional)


def speedup_of(designs: pd.DataFrame, timeline: Timeline, *, optional: bool) -> float:
    """Of one set, with a row for each of its kernels."""
    members = {str(kernel): row for kernel, row in designs.groupby("kernel", observed=True)}
    return float(_gains(members, timeline, optional=optional).speedup.item())


def system_rows(points: pd.DataFrame, timelines: Sequence[Timeline], budget: Budget) -> pd.DataFrame:
    """The whole-workload rows of these points. The budget limits only the sets."""
    simulated = points[points["status"] == "simulated"]
    designs, comparable = (
        {str(kernel): rows for kernel, rows in each.groupby("kernel", observed=True)}
        for each in (simulated, like_with_like(simulated))
    )

    def pools(alone: Sequence[pd.DataFrame]) -> dict[str, pd.DataFrame]:
        gaining = {design for rows in alone for design in rows.loc[beats_software(rows), "designs"]}
        return {kernel: pool(rows, rows["point_id"].isin(gaining)) for kernel, rows in comparable.items()}

    tables: list[pd.DataFrame] = []
    every: list[pd.DataFrame] = []
    for timeline in timelines:
        every += (alone := list(Combiner([timeline], designs, budget).alone()))
        tables += [*alone, *Combiner([timeline], pools(alone), budget).combined()]
    if len(timelines) > 1:
        tables += Combiner(timelines, pools(every), budget).shared()
    rows = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(COLUMNS))
    members = dict.fromkeys(sorted(design_columns(rows)), "string")
    rows = rows[[*COLUMNS, *members]].astype({**COLUMNS, **members})
    for column, usual in REQUIREMENTS.items():
        if set((values := {each.workload: getattr(each, column) for each in timelines}).values()) - {usual}:
            rows[column] = rows["workload"].map(values).astype(float)
    return rows


def best_shared(rows: pd.DataFrame, max_area: float | None = None) -> pd.DataFrame:
    """Of a run's whole-workload rows, those of the shared set with the best geometric mean of speed-ups."""
    rows = rows[is_shared(rows)]
    return rows[rows["designs"].isin(best_sets(merits(rows), max_area)["designs"])].reset_index(drop=True)


def _column(designs: pd.DataFrame, name: str) -> Figures:
    return designs[name].to_numpy(dtype=np.float64, na_value=np.nan)


def _distinct_front(costs: Figures) -> NDArray[np.intp]:
    """The positions of the rows that no other beats. Of equal rows, only the first."""
    front = np.flatnonzero(nondominated(costs))
    return np.sort(front[np.unique(costs[front], axis=0, return_index=True)[1]])
