"""Pruning never changes an answer: a question that pruned points could affect has them simulated first."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pqdse.base.dominance import dominates
from pqdse.base.errors import PqdseError
from pqdse.base.messages import tell
from pqdse.design.batching import all_cores
from pqdse.design.point import point_of_row
from pqdse.explore.prepare import Prepared, prepare
from pqdse.explore.reopen import reopen, require_same, simulate_beside
from pqdse.results.columns import BOUND_COLUMNS, CONTROL_COLUMNS, TWIN
from pqdse.results.pareto import objectives, pareto_front
from pqdse.results.picks import candidates, within
from pqdse.results.run import Run, records, simulated
from pqdse.results.sets import recombined

# Simulating a point takes about as long as its trace's operations and this many more.
_OPERATIONS_OF_ANY_POINT = 30_000
_CHEAP_OPERATIONS = 400_000_000  # about three CPU seconds
_STATIC_COST = 4  # such a point is compiled too


def with_rivals(
    run: Run, *, max_area: float | None = None, max_power: float | None = None, constant_time: bool = False
) -> Run:
    """The run, with results for every pruned point that could win within the limits. Nothing is stored.

    Only a limit on power can exclude the design that pruned another and admit that other.
    """
    if max_power is None:
        return run
    # A cheaper twin also takes less power, so its proof holds under any limit.
    pruned = run.points[(run.points["status"] == "pruned") & (run.points["proof"] != TWIN).fillna(True)]
    if pruned.empty or "study" not in run.manifest:
        return run
    pruned = pruned[pruned["min_area_um2"] <= (max_area or np.inf)]
    # A set shares the power among its members, so any design may be the one that fits.
    if run.system.empty:
        bounds, rival = (
            pruned[list(BOUND_COLUMNS)].to_numpy(dtype=np.float64),
            np.zeros(len(pruned), dtype=bool),
        )
        for kernel, _, _, rows in candidates(run):
            unbeaten = (pruned["kernel"] == kernel).to_numpy(dtype=bool, copy=True)
            for costs in objectives(
                pareto_front(within(rows, max_power=max_power, constant_time=constant_time))
            ):
                unbeaten &= ~dominates(costs, bounds)
            rival |= unbeaten
        pruned = pruned[rival]
    if pruned.empty:
        return run
    tell(f"Simulating {len(pruned):,} pruned designs that may do better within this power.")
    return _revived(run, pruned, prepare(reopen(run), all_cores()))


def with_all(run: Run, among: "pd.Index[int] | None" = None) -> Run:
    """The run, with results for all pruned points or those rows, whatever they cost. Nothing is stored."""
    points = run.points if among is None else run.points.loc[among]
    pruned = points[points["status"] == "pruned"]
    if pruned.empty:
        return run
    tell(f"Simulating {len(pruned):,} pruned designs.")
    return _revived(run, pruned, prepare(reopen(run), all_cores()))


def with_all_if_cheap(run: Run, prepared: Prepared | None = None, *, bounded_here: bool = False) -> Run:
    """For the report, which cannot simulate, and whose filters may exclude any design.

    A static point's bound is its result, so if `prepared` found the bounds those results wait in it.
    """
    pruned = run.points[run.points["status"] == "pruned"]
    operations = pruned["kernel"].astype(str).map(run.manifest.get("operations", {})).astype(float)
    costs = operations + _OPERATIONS_OF_ANY_POINT
    costs = costs.mask(pruned["schedule"] == "static", 0 if bounded_here else costs * _STATIC_COST)
    if pruned.empty or not costs.sum(skipna=False) <= _CHEAP_OPERATIONS:
        return run
    try:
        return _revived(run, pruned, prepared or prepare(reopen(run), all_cores()))
    except PqdseError as error:
        tell(f"The report leaves out the pruned designs: {error}")
        return run


def _revived(run: Run, pruned: pd.DataFrame, prepared: Prepared) -> Run:
    tables = [run.points.drop(index=pruned.index)]
    for kernel, rows in pruned.groupby("kernel", sort=False, observed=True):
        model = prepared.subjects[str(kernel)].evaluator
        (sibling,) = records(simulated(run.points).query("kernel == @kernel").head(1))
        require_same(model, sibling)
        listed = {row["point_id"]: point_of_row(row) for row in records(rows)}
        kept = [*CONTROL_COLUMNS, *BOUND_COLUMNS]
        found = simulate_beside(model, sibling, listed).set_axis(rows.index)
        tables.append(found.assign(**{name: rows[name] for name in kept}))
    run = replace(run, points=pd.concat(tables).loc[run.points.index])
    workloads = set(run.system.get("workload", ()))  # a narrowed run has fewer than its study
    timelines = [each for each in prepared.timelines if each.workload in workloads]
    return replace(run, system=recombined(run, timelines))
