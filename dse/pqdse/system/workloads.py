"""A study's workloads on the host, and what its design points gain for them."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from pqdse._engine import Trace
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.design.model import COLD, Capability, Model
from pqdse.host.abi import with_hosts_char
from pqdse.host.isa.x86.native_config import memory_config
from pqdse.host.profile import every, function_rows, kernel_functions
from pqdse.host.record import Share
from pqdse.host.timing import execute
from pqdse.program.kernel import Kernel, Workload
from pqdse.soc.preset import Soc
from pqdse.system.agreement import as_called, is_same_code, require_agreement
from pqdse.system.attached import AttachedEvaluator, Use
from pqdse.system.baselines import baseline_of, describe_host
from pqdse.system.call_tree import call_tree
from pqdse.system.doors import door_cycles
from pqdse.system.placements import common_placements
from pqdse.system.starts import common_starts, mapping_cycles
from pqdse.system.timeline import Timeline

# Within this, calls count as the same size: a sampler's work varies a little with its data.
_SAME_SIZE = 0.1
# Lines whose misses would add up to less than this share of a call in software need no start of their own.
_NEGLIGIBLE = 0.02
# A longer trace would make every design point too slow to sweep.
_MAX_RETRACED_INSTRUCTIONS = 5_000_000
_MAX_COMPARED_INSTRUCTIONS = 50_000_000  # where the calls need only be traced, to check two functions

Opener = Callable[[Kernel], Model]


class System:
    """Each workload is simulated on the host once, whatever the number of design points."""

    def __init__(
        self, workloads: Sequence[Workload], kernels: Mapping[str, Kernel], soc: Soc, jobs: int = 1
    ) -> None:
        self._soc, self._kernels = soc, {name: with_hosts_char(each, soc) for name, each in kernels.items()}
        self._workloads = programs = {each.name: with_hosts_char(each, soc) for each in workloads}
        self._functions = {name: kernel_functions(each, kernels) for name, each in programs.items()}
        wanted = [name for name in kernels if any(name in workload.kernels for workload in workloads)]
        wanted = [name for name in wanted if not kernels[name].within]
        pool = ThreadPoolExecutor(jobs)
        try:
            running = {
                name: pool.submit(execute, program, soc, every(self._functions[name]))
                for name, program in programs.items()
            }
            own_programs = {name: pool.submit(execute, self._kernels[name], soc) for name in wanted}
            self._executions = {name: future.result() for name, future in running.items()}
            self._own_programs = {name: future.result() for name, future in own_programs.items()}
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self._baselines = {
            name: baseline_of(each, self._executions[name], programs, kernels, soc)
            for name, each in programs.items()
        }
        self.timelines = {workload.name: self._timeline(workload) for workload in workloads}

    def hosts(self) -> dict[str, dict[str, Any]]:
        """For each workload: its host, its baseline, and how its time varies."""
        return {
            name: describe_host(self._soc, baseline, self._executions[name])
            for name, baseline in self._baselines.items()
        }

    def call_trees(self) -> dict[str, list[dict[str, Any]]]:
        return {
            name: [node._asdict() for node in call_tree(execution, self._functions[name])]
            for name, execution in self._executions.items()
        }

    def profile(self) -> pd.DataFrame:
        tables = [
            function_rows(self._executions[name], self._functions[name]).assign(workload=name)
            for name in self._workloads
        ]
        return pd.concat(tables, ignore_index=True)[["workload", "function", "cycles", "calls", "kernel"]]

    def attach(self, name: str, open_model: Opener) -> AttachedEvaluator:
        model = open_model(self._kernels[name])
        model.require(Capability.STARTS, "run inside a workload")
        uses = {
            workload: self._use(name, timeline, model, open_model)
            for workload, timeline in self.timelines.items()
            if name in timeline.overheads
        }
        return AttachedEvaluator(name, model, uses)

    def _timeline(self, workload: Workload) -> Timeline:
        execution = self._executions[workload.name]
        functions = {}
        for kernel, own in self._functions[workload.name].items():
            if kernel in self._kernels and not execution.offloads.keys().isdisjoint(own):
                functions[kernel] = own
            elif kernel in self._kernels:
                tell(f"pqdse: warning: the workload '{workload.name}' never calls the kernel '{kernel}'.")
        baseline = self._baselines[workload.name].cycles
        timeline = Timeline.of(workload.name, self._soc.host, execution, baseline, functions)
        # A slow call repeats the same work, so accelerators shorten it as they do the mean one.
        spread = execution.spread
        tail = workload.max_tail_cycles and workload.max_tail_cycles * min(spread.mean / spread.p95, 1)
        limit = min(filter(None, (workload.max_cycles, tail)), default=None)
        return timeline._replace(weight=workload.weight, max_cycles=limit)

    def _mean_call(
        self, name: str, workload: Workload, share: Share, own: Model, open_model: Opener
    ) -> tuple[Model, float]:
        """The model to simulate for this workload, and the work of its mean call over that of the model's."""
        kernel, work = self._kernels[name], share.instructions / share.calls
        same_code, traced = is_same_code(kernel, own.trace, workload), self._own_programs[name]
        if same_code and abs((scale := work * traced.calls / traced.instructions) - 1) <= _SAME_SIZE:
            return own, scale
        software = as_called(kernel, workload)
        whole = execute(software, self._soc)
        if whole.instructions > (_MAX_RETRACED_INSTRUCTIONS if same_code else _MAX_COMPARED_INSTRUCTIONS):
            cause = (
                "with other sizes than its own main does"
                if same_code
                else "from other code than the kernel's"
            )
            raise InputError(
                f"'{workload.name}' calls the kernel '{name}' {cause} ({work:,.0f} instructions a call "
                f"against {traced.instructions / traced.calls:,.0f}), and its {whole.calls:,} calls are too "
                "many to sweep. "
                "Make the kernel's main call the workload's function as the workload does."
            )
        scale = work * whole.calls / whole.instructions  # calls outside the timed function are traced too
        if same_code:
            return open_model(software), scale
        require_agreement(software, hardware := software._replace(hardware=kernel), workload.name)
        called = open_model(hardware)
        ratio = _operations_per_call(called) / _operations_per_call(own)
        return (own, scale * ratio) if abs(ratio - 1) <= _SAME_SIZE else (called, scale)

    def _use(self, name: str, timeline: Timeline, model: Model, open_model: Opener) -> Use:
        kernel, workload = self._kernels[name], self._workloads[timeline.workload]
        execution, shares = self._executions[timeline.workload], None
        share = execution.share(kernel.functions)
        if kernel.core:
            sample = execution.offloads[str(kernel.top)]
            timeline.overheads[name] = sample.aftermath_cycles
            return Use(timeline, model, {COLD: 1.0}, 1, 1)
        if kernel.within:
            traced = execution.as_it_is.share(kernel.functions)
            shares = call_shares(model.trace, kernel.within.index(workload.top))
            if not (traced.calls and any(shares)):
                raise InputError(
                    f"'{workload.name}' calls the kernel '{name}' only under some seeds, so the trace has no "
                    "such call. Make main repeat the operation until it does."
                )
            scale = (share.instructions / share.calls) / (traced.instructions / traced.calls)
        else:
            model, scale = self._mean_call(name, workload, share, model, open_model)
        if kernel.entries:
            timeline.overheads[name] = door_cycles(kernel, model.trace, shares or ())
            return Use(timeline, model, {COLD: 1.0}, scale, len(model.trace.invocations), shares)
        sample = execution.offloads[str(kernel.top)]
        mapping = mapping_cycles(model.trace.program, sample, self._soc.host)
        timeline.overheads[name] = sample.aftermath_cycles + mapping
        line_cycles = memory_config(self._soc).first_word
        negligible = _NEGLIGIBLE * share.cycles / share.calls / line_cycles * self._soc.host.line_bytes
        return Use(
            timeline,
            model,
            common_placements(model.trace, sample, self._soc)
            if self._soc.host.is_microcontroller
            else common_starts(model.trace, sample, negligible),
            scale,
            len(model.trace.invocations),
            shares,
        )


def call_shares(trace: Trace, operation: int) -> tuple[float, ...]:
    """How much of each call of a sampled trace there is in that operation's mean call."""
    return tuple(call.shares[operation] for call in trace.invocations)


def _operations_per_call(model: Model) -> float:
    return model.trace.operations / len(model.trace.invocations)
