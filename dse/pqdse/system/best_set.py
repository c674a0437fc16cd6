"""The one rule for which set of accelerators is the best, over a table of whole-workload rows."""

import numpy as np
import pandas as pd

ALL_WORKLOADS = "all workloads"
GAIN_KEPT = 0.95
"""A recommended set keeps this share of the most speed-up that any set adds."""
DESIGN = "design."
"""With a kernel's name, the column that holds the id of a set's design for it."""
REQUIREMENTS = {"weight": 1, "max_cycles": None}
"""Columns that are there only if some workload has another value than this."""

_LABELS = ["workload", "kernels", "designs"]
_GAINS, _COSTS = ["speedup", "edp_gain"], ["area_um2", "power_mw"]


def design_columns(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows.columns if name.startswith(DESIGN)]


def members(rows: pd.DataFrame) -> "pd.Series[str]":
    """The ids of each row's designs, one per line, indexed like the rows."""
    columns = [rows[name].dropna().astype(str) for name in design_columns(rows)]
    return pd.concat(columns or [pd.Series([], dtype=str)]).sort_index(kind="stable").rename("designs")


def is_shared(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each row describes one set that is built for all the workloads."""
    return rows["scope"] == "shared" if "scope" in rows else pd.Series(False, index=rows.index)


def merits(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each set and workload.

    A set that all workloads share has one row, for ALL_WORKLOADS, with the weighted geometric means of its
    gains. `late` says that a workload misses its limit on time, and `timed` that each has such a limit.
    """
    columns = [*_LABELS, *_GAINS, *_COSTS, *design_columns(rows)]
    if rows.empty:
        return pd.DataFrame(columns=columns).astype(dict.fromkeys(_GAINS + _COSTS, float))
    flags = {}
    if "max_cycles" in rows:
        limits = rows["max_cycles"].astype(float)
        rows = rows.assign(late=rows["system_cycles"].astype(float) > limits, timed=limits.notna())
        flags = {"late": "any", "timed": "all"}
    shared = rows[is_shared(rows)]
    weights = shared.reindex(columns=["weight"], fill_value=1)["weight"].astype(float)
    logs = shared[_GAINS].astype(float).apply(np.log).mul(weights, axis=0).assign(weight=weights)
    sums = logs.groupby(shared["designs"], observed=True, sort=False).sum()
    others = shared.groupby("designs", observed=True, sort=False).agg(dict.fromkeys(_COSTS, "max") | flags)
    means = sums[_GAINS].div(sums["weight"], axis=0).apply(np.exp).join(others)
    labels = shared.drop_duplicates("designs").drop(columns=means.columns).assign(workload=ALL_WORKLOADS)
    tables = [rows[~is_shared(rows)], labels.join(means, on="designs")]
    return pd.concat([table[[*columns, *flags]] for table in tables if len(table)], ignore_index=True)


def best_sets(sets: pd.DataFrame, max_area: float | None = None, gain_kept: float = 1) -> pd.DataFrame:
    """For each workload, the smallest set that keeps this share of the speed-up that the fastest adds.

    None is late. Where there is a limit on all the time, meeting it is enough.
    """
    if max_area is not None:
        sets = sets[sets["area_um2"] <= max_area]
    if "late" in sets:
        sets = sets[~sets["late"]]
    best = sets.groupby("workload", observed=True)["speedup"].transform("max")
    enough = (sets["speedup"] >= best - (1 - gain_kept) * (best - 1).abs()) | sets.get("timed", False)
    close = sets.assign(best_speedup=best)[enough]
    ordered = close.sort_values(["workload", "area_um2", "speedup"], ascending=[True, True, False])
    return ordered.drop_duplicates("workload").reset_index(drop=True)
