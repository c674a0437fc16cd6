"""One candidate, traced and built at its smallest: whether it can be hardware, and what it then gains."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pqdse._engine import NONE, ArrayKind, Program
from pqdse.accelerator.constant_time import Leaks
from pqdse.advice.spaces import Axes, own_axes
from pqdse.advice.survey import Survey
from pqdse.base.errors import InputError, PqdseError
from pqdse.design import limits
from pqdse.design.model import Model
from pqdse.design.parameters import Value
from pqdse.design.point import Point, make_point
from pqdse.design.result import Result
from pqdse.explore.kernel_defaults import KernelDefaults
from pqdse.explore.models import on_host, open_embedded
from pqdse.explore.study import Study
from pqdse.explore.study.within import kernel_within
from pqdse.host.abi import check_types
from pqdse.host.functions import exposable_statics
from pqdse.host.joint import SELECTOR, names_in
from pqdse.program.kernel import Kernel
from pqdse.program.tracer import tracer_folder
from pqdse.program.traces import load_trace
from pqdse.soc.preset import load_soc
from pqdse.system.attached import sampled_call
from pqdse.system.workloads import call_shares
from pqdse.technology import load_technology

_ROOM_FOR_LANES = 0.75  # of the budget: a kernel that starts with more has little left to buy speed with


class Trial(NamedTuple):
    name: str
    functions: tuple[str, ...]
    workloads: tuple[str, ...]  # that call it
    refusal: str = ""  # why it is no candidate
    is_too_large: bool = False
    area_um2: float = 0
    speedup: float = 0  # of the workloads, with it alone
    secrets: tuple[str, ...] | None = None
    axes: Mapping[str, list[Value]] = {}
    notes: Mapping[str, str] = {}  # on some of those


def _secrets(program: Program, public: Collection[str], is_joint: bool) -> tuple[str, ...]:
    """All that a kernel is given, unless the user says that it is public."""
    names = [each.name for each in program.functions[0].parameters if not each.expression]
    names += [array.name for array in program.arrays if array.kind == ArrayKind.Global]
    known = {*public, SELECTOR} if is_joint else set(public)
    return tuple(name for name in dict.fromkeys(names) if not known.issuperset(names_in(name)))


def _hidden_variable(program: Program, nameable: Collection[str]) -> str | None:
    arrays = program.arrays
    hidden = [each for each in program.windows if each.parameter == NONE and not each.external]
    hidden = [each for each in hidden if each.symbol not in nameable]
    return next((each.name for each in hidden if not arrays[each.array].internal), None)


class Workshop:
    def __init__(self, study: Study, survey: Survey, common: Axes) -> None:
        tracer_folder()  # a failure to build it is no candidate's fault
        self._study, self._survey = study, survey
        self._soc, self._technology = load_soc(study.soc), load_technology(study.technology)
        self._nameable = set[str]().union(*exposable_statics(survey.workloads[0]))
        self.roomy_area_um2 = _ROOM_FOR_LANES * float(study.settings.budget.max_area or "inf")
        self._smallest = {name: values[0] for name, values in common.items()}

    def kge(self, area_um2: float) -> str:
        return f"{area_um2 / self._technology.gate_um2 / 1000:,.0f} kGE"

    def written_area(self, area_um2: float) -> float | str:
        """In gates, if that is as exact."""
        gates = f"{area_um2 / self._technology.gate_um2 / 1000:.4g}kGE"
        return gates if limits.area_um2(gates, lambda: self._technology.gate_um2) == area_um2 else area_um2

    def judge_types(self, function: str) -> tuple[str, bool]:
        """Why they do not suit the host, if so, and whether it can be joined. This needs no trace."""
        kernel = kernel_within(function, [function], self._survey.workloads, self._soc)
        try:
            return "", all(each.is_handle for each in check_types(kernel, self._soc))
        except InputError as error:
            return f"It cannot be built: {error}", False

    def attempt(self, name: str, functions: tuple[str, ...]) -> Trial:
        covers = zip(self._study.workloads.values(), self._survey.covers(functions), strict=True)
        callers = [workload for workload, cover in covers if cover.calls]
        trial = Trial(name, functions, tuple(each.name for each in callers))
        try:
            return self._built(trial, kernel_within(name, functions, callers, self._soc))
        except PqdseError as error:
            return trial._replace(refusal=f"It cannot be built: {error}")

    def _smallest_design(self, name: str, model: Model, axes: Axes) -> tuple[Axes, Point, Result]:
        """A state can be smaller in the block than outside it, so both places are tried."""
        private = {key: values[:: -1 if key.startswith("memory.") else 1] for key, values in axes.items()}
        defaults, tried = KernelDefaults(name, model, self._technology, self._soc), []
        for each in (axes, private)[: 1 + (private != axes)]:
            model.check(
                point := defaults.point({key: values[0] for key, values in each.items()} | self._smallest)
            )
            tried.append((each, point, model.evaluate([point])[0]))
        smallest = min(tried, key=lambda each: each[2].get("area_um2", math.inf))
        if smallest[2]["status"] != "simulated":
            raise InputError(str(smallest[2]["reason"]))
        return smallest

    def _built(self, trial: Trial, kernel: Kernel) -> Trial:
        settings, budget = self._study.settings, self._study.settings.budget
        program = load_trace(on_host(kernel, self._soc), inline=True).program
        if program.obstacles:
            raise InputError(program.obstacles[0])
        if variable := _hidden_variable(program, self._nameable):
            raise InputError(
                f"it shares the static variable '{variable}' with the host, and two files use that name."
            )
        if budget.constant_time or self._smallest.get("masking"):
            kernel = kernel._replace(secrets=_secrets(program, settings.public, bool(kernel.entries)))
        model = open_embedded(kernel, self._technology, self._soc, ["static"])
        axes, notes = own_axes(model.trace, make_point(self._smallest))
        axes, point, row = self._smallest_design(trial.name, model, axes)
        calls = dict.fromkeys(self._study.workloads, 0.0)
        for name in trial.workloads:
            shares = call_shares(model.trace, kernel.within.index(self._study.workloads[name].top))
            calls[name] = sampled_call(model, point, row, shares, self._soc.host.cycle_ns)[0]
        speedup = self._survey.speedup(trial.functions, list(calls.values()))
        trial = trial._replace(
            area_um2=row["area_um2"], speedup=speedup, secrets=kernel.secrets, axes=axes, notes=notes
        )
        if budget.constant_time and not row["constant_time"]:
            leak = next(each for each in Leaks(kernel, model.trace).rows() if each["leak"] != "division")
            what = "a branch" if leak["leak"] == "branch" else "an address"
            return trial._replace(
                refusal=f"It is not constant-time: its inputs reach {what} at {leak['source']}."
            )
        if row["area_um2"] > float(budget.max_area or "inf"):
            refusal = f"Its smallest accelerator has {self.kge(row['area_um2'])}, which is over the budget."
            return trial._replace(refusal=refusal, is_too_large=True)
        if row["power_mw"] > float(budget.max_power or "inf"):
            refusal = f"Its smallest accelerator takes {row['power_mw']:.3g} mW, which is over the budget."
            return trial._replace(refusal=refusal, is_too_large=True)
        return trial
