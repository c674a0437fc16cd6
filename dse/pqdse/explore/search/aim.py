"""What a climb aims for: the workloads' time, at the least cost in what the budget limits."""

import math
from typing import NamedTuple

import numpy as np

from pqdse.design.batching import Cells
from pqdse.explore.study.keys import Budget
from pqdse.system.attached import AttachedEvaluator, cycles_column
from pqdse.system.timeline import Figures, Timeline

# Until a workload meets its limit, its time counts this many times more.
_URGENCY = 10


class Standing(NamedTuple):
    """Of a design, or the change that a step makes to it."""

    cycles: Figures  # of each workload's mean call
    area_um2: float
    power_mw: float

    def plus(self, other: "Standing", times: int = 1) -> "Standing":
        area, power = self.area_um2 + times * other.area_um2, self.power_mw + times * other.power_mw
        return Standing(self.cycles + times * other.cycles, area, power)


def _rest(timeline: Timeline, kernel: str) -> float:
    """The least that the workload can spend outside this kernel, in a set that has none of its callers."""
    callers = {each for stack in timeline.stacks if kernel in stack.kernels[1:] for each in stack.kernels}
    movable = [stack for stack in timeline.stacks if kernel in stack.kernels or set(stack.kernels) - callers]
    return max(timeline.cycles - sum(stack.cycles for stack in movable), 0)


class Aim:
    def __init__(self, evaluator: AttachedEvaluator, budget: Budget) -> None:
        timelines = [use.timeline for use in evaluator.uses.values()]
        self._columns = [cycles_column(each.workload) for each in timelines] or ["latency_ns"]
        self._calls = np.array([each.exchange(evaluator.kernel, ())[0] for each in timelines] or [1])
        self._rest = np.array([_rest(each, evaluator.kernel) for each in timelines] or [0])
        self._limits = np.array([each.max_cycles or math.inf for each in timelines] or [math.inf])
        weights = np.array([each.weight for each in timelines] or [1])
        self._weights = weights / weights.sum()
        self._max_area, self._max_power = (
            float(limit or math.inf) for limit in (budget.max_area, budget.max_power)
        )
        self._constant_time = bool(budget.constant_time)

    def standing(self, row: Cells) -> Standing | None:
        """None for a design that no budget could admit."""
        if row["status"] != "simulated" or (self._constant_time and not row["constant_time"]):
            return None
        return Standing(np.array([row[name] for name in self._columns]), row["area_um2"], row["power_mw"])

    def slowness(self, design: Standing) -> float:
        """A logarithm, so a difference of 0.01 is 1% of the time."""
        times = np.maximum(self._rest + self._calls * design.cycles, 1)
        late = np.log(np.maximum(times / self._limits, 1))
        return float(self._weights @ (np.log(times) + _URGENCY * late))

    def cost(self, design: Standing) -> float:
        """The shares of the budget that it takes, added up. With no limit on area, its mm²."""
        area = self._max_area if self._max_area < math.inf else 1e6
        return design.area_um2 / area + design.power_mw / self._max_power

    def fits(self, design: Standing) -> bool:
        return design.area_um2 <= self._max_area and design.power_mw <= self._max_power
