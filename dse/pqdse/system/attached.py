"""A model of a kernel, with each call also priced as the workloads make it."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqdse.base.fingerprint import ROWS, code_digest
from pqdse.design.batching import Cells
from pqdse.design.model import COLD, Bound, Capability, Model, Start
from pqdse.design.point import Point, shares_sram
from pqdse.design.result import Row
from pqdse.system.timeline import CallCosts, Figures, Timeline

# Rounding must never turn a bound into a claim.
_ROUNDING = 1e-9


def cycles_column(workload: str) -> str:
    return f"call_cycles.{workload}"


def energy_column(workload: str) -> str:
    return f"call_energy_nj.{workload}"


def area_column(workload: str) -> str:
    """Present only where the workload's arrays have other sizes than those of the kernel's own program."""
    return f"area_um2.{workload}"


class Use(NamedTuple):
    """How one workload calls the kernel."""

    timeline: Timeline
    model: Model
    starts: dict[Start, float]  # and the share of the calls that begin in each
    scale: float  # the work of its mean call, over that of the model's
    invocations: int  # in the model's trace
    shares: tuple[float, ...] | None = None  # of those in its mean call, if the trace is a sample


class Standing(NamedTuple):
    """How points compare, or their lower bounds: a row for each."""

    costs: Figures  # a cold call's latency, energy and area; then each workload's call_columns
    gains: NDArray[np.bool_]  # for each workload: whether it beats software in EDP, or may

    @staticmethod
    def call_columns(workload: int) -> list[int]:
        """Of the host cycles of that workload's mean call, and of the area that holds its arrays."""
        return [3 + 2 * workload, 4 + 2 * workload]

    @classmethod
    def of(cls, joined: Figures) -> "Standing":
        """From both side by side, which is how batches of them travel."""
        split = 3 + 2 * (joined.shape[1] // 3 - 1)
        return cls(joined[:, :split], joined[:, split:] > 0)


_Measure = Callable[[Use, Start], Figures]
"""The cycles, energy and area of the mean call of a use's trace."""


@dataclass(frozen=True)
class AttachedEvaluator:
    kernel: str
    model: Model
    uses: dict[str, Use]

    @property
    def has_bounds(self) -> bool:
        return Capability.BOUNDS in self.model.capabilities and not self.model.is_sampled

    @property
    def buildable(self) -> bool:
        """Whether the kernel has static designs at all."""
        return "static" in self.model.choices["schedule"]

    @property
    def failed_check(self) -> str:
        return self.model.trace.failed_check if self.model.is_traced else ""

    @property
    def operations(self) -> int:
        """What evaluating one point has to go through."""
        calls = {
            (self.model, COLD),
            *((use.model, start) for use in self.uses.values() for start in use.starts),
        }
        return sum(model.trace.operations for model, _ in calls if model.is_traced)

    @property
    def columns(self) -> dict[str, type]:
        names = [column(workload) for workload in self.uses for column in (cycles_column, energy_column)]
        names += [area_column(name) for name, use in self.uses.items() if use.model is not self.model]
        return dict.fromkeys(names, float)

    @property
    def fingerprint(self) -> str:
        if not self.uses:
            return self.model.fingerprint
        uses = [(name, use.model.fingerprint, use.starts, use.scale) for name, use in self.uses.items()]
        identity = (self.model.fingerprint, uses, code_digest(*ROWS))
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]

    def check(self, point: Point) -> None:
        for model in self._models():
            model.check(point)

    def batch_key(self, point: Point) -> Hashable:
        return self.model.batch_key(point)

    def bounds(self, points: Sequence[Point]) -> list[Bound]:
        return self.model.bounds(points)

    def constant_time(self, points: Sequence[Point]) -> list[bool | None]:
        return self.model.constant_time(points)

    def cheaper_twins(self, points: Sequence[Point]) -> list[int | None]:
        """Only twins that are twins on every trace."""
        found = zip(*(model.cheaper_twins(points) for model in self._models()), strict=True)
        return [twins[0] if len(set(twins)) == 1 else None for twins in found]

    def evaluate(self, points: Sequence[Point]) -> list[Row]:
        rows: list[Row] = [dict(result) for result in self.model.evaluate(points)]

        @cache
        def results(model: Model, start: Start) -> Sequence[Cells]:
            return rows if (model, start) == (self.model, COLD) else model.evaluate(points, start)

        def measure(use: Use, start: Start) -> Figures:
            found = results(use.model, start)
            if use.shares:
                means = [
                    sampled_call(use.model, point, row, use.shares, use.timeline.cycle_ns, start)
                    for point, row in zip(points, found, strict=True)
                ]
                return np.array(means).reshape(-1, 3).T
            return _per_call(_figures(found, "offload_host_cycles", "energy_nj", "area_um2"), use)

        wanted = self.columns
        for workload, figures in self._mean_calls(measure, points).items():
            names = (cycles_column(workload), energy_column(workload), area_column(workload))
            for name, values in zip(names, figures.tolist(), strict=True):
                if name in wanted:
                    for row, value in zip(rows, values, strict=True):
                        row[name] = value
        return rows

    def outlook(self, points: Sequence[Point]) -> Standing:
        """The best that each point can do."""

        @cache
        def bounds(model: Model, start: Start) -> Figures:
            return np.array(model.bounds(points, start), dtype=np.float64).reshape(-1, len(Bound._fields)).T

        means = self._mean_calls(
            lambda use, start: _per_call(bounds(use.model, start)[[3, 1, 2]], use), points
        )
        return self._standing(bounds(self.model, COLD)[:3], means, np.zeros(len(points)), 1 - _ROUNDING)

    def standing(self, rows: Sequence[Cells]) -> Standing:
        """Of evaluated rows. The costs of one that failed are NaN."""
        means = {
            name: _figures(rows, cycles_column(name), energy_column(name), area_column(name))
            for name in self.uses
        }
        *cold, leakage = _figures(rows, "latency_ns", "energy_nj", "area_um2", "leakage_mw")
        return self._standing(np.array(cold), means, leakage, 1)

    def _standing(
        self, cold: Figures, means: Mapping[str, Figures], leakage: Figures, even: float
    ) -> Standing:
        costs, gains = list(cold), []
        for name, (cycles, energy, area) in means.items():
            costs += [cycles, np.fmax(area, cold[2]) if area_column(name) in self.columns else cold[2]]
            gains.append(
                self.uses[name].timeline.gains({self.kernel: CallCosts(cycles, energy, leakage)}).edp_gain
            )
        edp_gains = np.array(gains).reshape(len(gains), len(leakage)).T
        return Standing(np.array(costs).T, edp_gains > even)

    def _models(self) -> list[Model]:
        return list(dict.fromkeys([self.model, *(use.model for use in self.uses.values())]))

    def _mean_calls(self, measure: _Measure, points: Sequence[Point]) -> dict[str, Figures]:
        """Cycles, energy and area by workload."""
        means, sees_banks = {}, any(map(shares_sram, points))
        for name, use in self.uses.items():
            starts = use.starts if sees_banks or not any(each.skews for each in use.starts) else {COLD: 1.0}
            means[name] = np.sum([share * measure(use, start) for start, share in starts.items()], axis=0)
            means[name][:2] *= use.scale
        return means


def _per_call(totals: Figures, use: Use) -> Figures:
    return np.vstack([totals[:2] / use.invocations, totals[2]])


def sampled_call(
    model: Model, point: Point, row: Cells, shares: Sequence[float], cycle_ns: float, start: Start = COLD
) -> tuple[float, float, float]:
    """The host cycles, energy and area of one operation's mean call, from the row of a sampled trace."""
    if row["status"] != "simulated":
        return np.nan, np.nan, np.nan
    part = float(np.dot(shares, model.cycles_by_call(point, start))) / row["cycles"]
    busy = row["latency_ns"] / cycle_ns
    driver = (row["offload_host_cycles"] - busy) / row["invocations"]
    return part * busy + driver, part * row["energy_nj"], row["area_um2"]


def _figures(rows: Sequence[Cells], *columns: str) -> Figures:
    return np.array([[row.get(column) for row in rows] for column in columns], dtype=np.float64)
