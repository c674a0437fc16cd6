"""What designs do for whole workloads: where they break even, and which set to build."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pqdse.results import buildable
from pqdse.results.pareto import on_front
from pqdse.results.picks import GAINS, PICKS, attached_alone, candidates, choose, within
from pqdse.results.run import Run, simulated
from pqdse.system.best_set import GAIN_KEPT, best_sets, members, merits
from pqdse.system.combine import Budget, system_rows
from pqdse.system.pools import beats_software, like_with_like
from pqdse.system.timeline import Timeline


def attached_sets(run: Run) -> pd.DataFrame:
    """What each set of designs gains in each workload, or in all, on the run's own back end."""
    rows = run.system
    return merits(rows if rows.empty else rows[rows["backend"].isin(run.points["backend"].unique())])


def budget_of(run: Run) -> dict[str, Any]:
    budget: dict[str, Any] = run.manifest.get("study", {}).get("budget", {})
    return budget


def gain_kept(run: Run) -> float:
    return float(budget_of(run).get("gain_kept", GAIN_KEPT))


def affordable_sets(run: Run) -> pd.DataFrame:
    budget = budget_of(run)
    return within(attached_sets(run), max_area=budget.get("max_area"), max_power=budget.get("max_power"))


def recombined(
    run: Run,
    timelines: Sequence[Timeline] = (),
    *,
    max_area: float | None = None,
    max_power: float | None = None,
    constant_time: bool = False,
) -> pd.DataFrame:
    """The whole-workload rows that a study of just the run's points, under these limits too, would have."""
    constant_time = constant_time or bool(budget_of(run).get("constant_time"))
    limited = (
        max_area or max_power or constant_time
    )  # a limit does not let in designs that are unlike the rest
    points = like_with_like(simulated(run.points)) if limited else run.points
    points = within(points, max_area=max_area, max_power=max_power, constant_time=constant_time)
    if timelines := timelines or list(map(Timeline.from_json, run.manifest.get("timelines", []))):
        own = budget_of(run)
        limits = (own.get("max_area"), max_area), (own.get("max_power"), max_power)
        return system_rows(
            points, timelines, Budget(*(min(filter(None, two), default=None) for two in limits))
        )
    if run.system.empty:
        return run.system
    # Format 1 stored no timelines, so only the sets that it lists can be had.
    rows = within(run.system.reset_index(drop=True), max_area=max_area, max_power=max_power)
    return rows[members(rows).isin(points["point_id"]).groupby(level=0).all()]


def recommend(
    run: Run, *, max_area: float | None = None, max_power: float | None = None, constant_time: bool = False
) -> pd.DataFrame:
    """For each workload that can gain, the smallest set of designs that is nearly as good as the fastest."""
    if not run.system.empty and (max_area or max_power or constant_time):
        rows = recombined(run, max_area=max_area, max_power=max_power, constant_time=constant_time)
        run = replace(run, system=rows[rows["workload"].isin(run.system["workload"].unique())])
    sets = within(affordable_sets(run), max_area=max_area, max_power=max_power)
    ids = members(sets)
    unlike = ids.index[~ids.isin(like_with_like(simulated(run.points))["point_id"])]
    chosen = best_sets(sets[beats_software(sets) & ~sets.index.isin(unlike)], gain_kept=gain_kept(run))
    built = [
        buildable.as_built(run, list(members(chosen[at : at + 1])), name)
        for at, name in enumerate(chosen["workload"])
    ]
    return buildable.beside(chosen, built, buildable.COLUMNS[2:])


def _break_even_ns(rows: pd.DataFrame) -> float:
    latency = rows["latency_ns"].to_numpy(dtype=np.float64)
    slowdown = 1 / rows["speedup"].to_numpy(dtype=np.float64)
    if not np.ptp(latency):
        return np.nan
    # Weighted, so that designs far on the slow side do not decide where the line crosses.
    slope, start = np.polyfit(latency, slowdown, 1, w=1 / slowdown)
    return float((1 - start) / slope) if slope > 0 and start < 1 else np.nan


def break_even(run: Run) -> pd.DataFrame:
    """The latency at which a kernel's accelerator only matches software. NaN if none would.

    It is where a straight line through the workload's time against the design's latency meets the baseline.
    """
    groups = attached_alone(run).groupby(["kernel", "workload"], observed=True)
    found = [(kernel, workload, _break_even_ns(rows)) for (kernel, workload), rows in groups]
    return pd.DataFrame(found, columns=["kernel", "workload", "break_even_ns"]).astype(
        {"break_even_ns": float}
    )


def design_space(run: Run) -> pd.DataFrame:
    """Every simulated design, once for each workload that uses it, and how it stands there.

    `pick` holds the names of the rules that choose it, separated by spaces.
    """
    alone, points = attached_alone(run), simulated(run.points)
    lines = break_even(run).set_index(["kernel", "workload"])["break_even_ns"]
    tables = []
    for kernel, workload, _, pool in candidates(run):
        if workload is None:
            rows = points[points["kernel"] == kernel].assign(beats_software=None, break_even_ns=np.nan)
        else:
            rows = alone[(alone["kernel"] == kernel) & (alone["workload"] == workload)]
            rows = rows.assign(beats_software=beats_software(rows), break_even_ns=lines[kernel, workload])
        front = pool[on_front(pool)]
        rules = pd.Series(PICKS, index=choose(front)["point_id"].to_numpy()).groupby(level=0).agg(" ".join)
        ids = rows["point_id"]
        tables.append(rows.assign(workload=workload, pareto=ids.isin(front["point_id"]), pick=ids.map(rules)))
    added = ["workload", *GAINS, "beats_software", "break_even_ns", "pareto", "pick"]
    table = pd.concat(tables, ignore_index=True) if tables else points
    table = table.reindex(columns=[*points.columns, *added])
    return table.astype({"beats_software": "boolean", "pareto": bool, "pick": "string", "workload": "string"})
