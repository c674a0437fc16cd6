"""Narrowing a run, and setting two runs side by side."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from pqdse.base.errors import InputError, suggest
from pqdse.base.messages import tell
from pqdse.design.parameters import is_parameter, parse_value
from pqdse.explore.revive import with_all
from pqdse.results.columns import FAMILY_PARAMETERS
from pqdse.results.pareto import OBJECTIVES, hypervolume
from pqdse.results.picks import require, run_front, within
from pqdse.results.run import Run, simulated
from pqdse.results.sets import recombined
from pqdse.system.best_set import members

from .effects import LimitedRun, without_limits


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple | set | range) else [values]


def _matching(run: Run, columns: Mapping[str, Any]) -> pd.DataFrame:
    points = run.points
    for name, values in columns.items():
        if name not in points:
            raise InputError(f"The run has no column '{name}'. {suggest(name, points.columns)}")
        wanted = [parse_value(name, value) if is_parameter(name) else value for value in _listed(values)]
        if name == "kernel":
            for kernel in wanted:
                require("kernel", str(kernel), run.points["kernel"])
        points = points[points[name].isin(wanted)]
    return points


def _with_contenders(run: Run, max_power: float | None, columns: Mapping[str, Any]) -> Run:
    if "study" not in run.manifest or isinstance(run, LimitedRun):
        return run
    chosen = _matching(run, columns).index
    if max_power is None and all(
        name.partition(".")[0] in FAMILY_PARAMETERS for name in filter(is_parameter, columns)
    ):
        return run
    try:
        return with_all(run, chosen)
    except InputError as error:  # a run of another release must still open
        tell(f"The selection has no results for its pruned designs: {error}")
        return run


def select(
    run: Run,
    *,
    workload: str | list[str] | None = None,
    max_area: float | None = None,
    max_power: float | None = None,
    constant_time: bool = False,
    **columns: Any,
) -> Run:
    """The part of a run within the limits whose points have the given value, or one of the given values.

    It is what a study of just these points would give, so pruned points that could now win are simulated.
    """
    run = _with_contenders(run, max_power, columns)
    points = _matching(without_limits(run), columns)
    system, profile, confirmed = run.system.reset_index(drop=True), run.profile, run.confirmed
    if workload is not None:
        for name in _listed(workload):
            require("workload", name, system.get("workload", ()))
        system = system[system["workload"].isin(_listed(workload))]
        if "timelines" in run.manifest:
            timelines = [each for each in run.manifest["timelines"] if each["workload"] in _listed(workload)]
            run = replace(run, manifest=run.manifest | {"timelines": timelines})
        profile = profile if profile.empty else profile[profile["workload"].isin(_listed(workload))]
        used = run.points.loc[run.points["point_id"].isin(members(system)), "kernel"]
        points = points[points["kernel"].isin(used.unique())]
    chosen = points
    points = points[points["point_id"].isin(run.points["point_id"])]
    points = within(points, max_area=max_area, max_power=max_power, constant_time=constant_time)
    if not system.empty:
        rows = recombined(replace(run, points=points), max_area=max_area, max_power=max_power)
        system = rows[rows["workload"].isin(system["workload"].unique())]
    if not confirmed.empty:
        confirmed = confirmed[confirmed["point_id"].isin(points["point_id"])]
    whole = run.confirmed_system.reset_index(drop=True)
    if not whole.empty:
        ids = members(whole)
        whole = whole.drop(index=ids.index[~ids.isin(points["point_id"])].unique())
        whole = whole if workload is None else whole[whole["workload"].isin(_listed(workload))]
    kept = {each.name: getattr(run, each.name) for each in fields(Run)}
    kept.update(points=points, system=system, profile=profile, confirmed=confirmed, confirmed_system=whole)
    excluded = chosen[~chosen["point_id"].isin(points["point_id"])]
    return Run(**kept) if excluded.empty else LimitedRun(**kept, excluded=excluded)


def compare(before: Run, after: Run) -> pd.DataFrame:
    """For each kernel that both runs simulated: the front's size, best values and hypervolume in each."""
    fronts = [simulated(run.points[run_front(run)]) for run in (before, after)]
    found: list[tuple[str, str, float, float]] = []
    for kernel in fronts[0]["kernel"].unique():
        old, new = (front.loc[front["kernel"] == kernel, OBJECTIVES] for front in fronts)
        if new.empty:
            continue
        both = pd.concat([old, new])
        found.append((kernel, "front_points", len(old), len(new)))
        found += [(kernel, name, old[name].min(), new[name].min()) for name in OBJECTIVES]
        found.append((kernel, "hypervolume", hypervolume(old, both), hypervolume(new, both)))
    table = pd.DataFrame(found, columns=["kernel", "measure", "before", "after"])
    return table.assign(ratio=table["after"] / table["before"])
