"""A workload's time and energy, with any of its kernels on accelerators. All of it works on arrays."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqdse.host.record import Execution
from pqdse.soc.host import Host

Figures = NDArray[np.float64]


class CallCosts(NamedTuple):
    """One mean call on each of several designs."""

    cycles: Figures  # the host's, from its invocation to its wake-up
    energy_nj: Figures
    leakage_mw: Figures


class Gains(NamedTuple):
    system_cycles: Figures
    speedup: Figures
    edp_gain: Figures


class Stack(NamedTuple):
    """The software's time within just these kernels, for each call of the workload."""

    kernels: Sequence[str]  # outermost first
    calls: float  # of the last
    cycles: float


class Timeline(NamedTuple):
    """Plain figures, which a run stores, so that its sets can be combined again without the host."""

    workload: str
    cycles: float  # in software
    baseline_cycles: float
    cycle_ns: float
    power_mw: float
    waiting_power_mw: float
    overheads: dict[str, float]  # for each kernel that it calls: host cycles that an offloaded call adds
    stacks: list[Stack]
    weight: float = 1  # among the workloads that share a set
    max_cycles: float | None = None  # of its mean call, for a set to be recommended

    @classmethod
    def of(
        cls,
        workload: str,
        host: Host,
        execution: Execution,
        baseline: float,
        functions: Mapping[str, Collection[str]],
    ) -> "Timeline":
        """`functions` are those of the kernels that it calls. Their overheads are still to be set."""
        # A joint kernel counts as the caller of a kernel that is one of its entries alone.
        widest = sorted(functions, key=lambda kernel: (-len(functions[kernel]), kernel))
        totals: defaultdict[tuple[str, ...], list[int]] = defaultdict(lambda: [0, 0])
        chains: list[tuple[str, ...]] = []
        for context in execution.contexts:
            kernels = chains[context.parent] if chains else ()
            for kernel in widest:
                if context.function in functions[kernel] and kernel not in kernels:
                    kernels += (kernel,)
                    totals[kernels][0] += context.calls
            chains.append(kernels)
            if kernels:
                totals[kernels][1] += context.cycles
        stacks = [
            Stack(each, n / execution.calls, spent / execution.calls) for each, (n, spent) in totals.items()
        ]
        powers = host.cycle_ns, host.power_mw, host.waiting_power_mw
        return cls(
            workload, execution.cycles_per_call, baseline, *powers, dict.fromkeys(functions, 0), stacks
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Timeline":
        return cls(**{**stored, "stacks": [Stack(*stack) for stack in stored["stacks"]]})

    def exchange(self, kernel: str, offloaded: Collection[str]) -> tuple[float, float]:
        """The calls of a kernel that those others leave on the host, and the cycles that go with them."""
        calls = cycles = 0.0
        for stack in self.stacks:
            if next((each for each in stack.kernels if each == kernel or each in offloaded), None) == kernel:
                calls += stack.calls * (stack.kernels[-1] == kernel)
                cycles += stack.cycles
        return calls, cycles - calls * self.overheads[kernel]

    def callers(self) -> set[str]:
        """The kernels that call another."""
        return {kernel for stack in self.stacks for kernel in stack.kernels[:-1]}

    def gains(
        self,
        attached: Mapping[str, CallCosts],
        idle_leakage_mw: Figures | float = 0,
        *,
        optional: bool = False,
    ) -> Gains:
        """With `optional`, software keeps a kernel whose accelerator would be slower."""
        working: Figures = np.array(self.cycles)
        waiting, energy_nj, leakage_mw = np.zeros(()), np.zeros(()), np.asarray(idle_leakage_mw)
        nj_per_mw_cycle = self.cycle_ns / 1000
        for kernel, costs in attached.items():
            calls, saved = self.exchange(kernel, attached)
            used = calls * costs.cycles < saved if optional else True
            working = working - used * saved
            waiting = waiting + used * calls * costs.cycles
            # A call's energy holds the leakage of its own time already.
            busy_leakage_nj = costs.leakage_mw * costs.cycles * nj_per_mw_cycle
            energy_nj = energy_nj + used * calls * np.maximum(costs.energy_nj - busy_leakage_nj, 0)
            leakage_mw = leakage_mw + costs.leakage_mw
        cycles = working + waiting
        host_mw_cycles = self.power_mw * working + self.waiting_power_mw * waiting
        energy_nj = energy_nj + (host_mw_cycles + leakage_mw * cycles) * nj_per_mw_cycle
        speedup = self.baseline_cycles / cycles
        baseline_nj = self.power_mw * self.baseline_cycles * nj_per_mw_cycle
        return Gains(cycles, speedup, speedup * baseline_nj / energy_nj)
