"""The tables that the page filters and draws, packed small. data.js unpacks them."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from pqdse.design.parameters import is_parameter
from pqdse.results.pareto import OBJECTIVES, on_front
from pqdse.results.picks import SMALLER_FIRST, run_front
from pqdse.results.run import Run, one_call_each, parameter_names, plain
from pqdse.results.sets import recommend
from pqdse.system.attached import area_column, cycles_column, energy_column
from pqdse.system.best_set import members
from pqdse.system.pools import free_data

from ..effects import is_unbiased
from ..labels import outcomes

MOST_POINTS = 40_000
"""Of a larger run the page keeps every front point and a random part of the rest."""
EXACT = [*OBJECTIVES, "power_mw", "cycles"]
"""Rounding these could make the page pick another design than `pqdse pick` does."""
BREAKDOWN = ["area_kge", "fu_area_um2", "mem_area_um2", "fu_power_mw", "mem_power_mw"]
"""Shown to three digits, so their lowest byte is dropped."""
COUNTS = [
    *("multipliers", "adders", "bitwise", "shifters", "float_units", "registers"),
    *("cache_accesses", "cache_misses", "invocations", "limited_by", "constant_time"),
]


def call_columns(workload: str) -> dict[str, str]:
    """Those from which the page combines sets for a workload."""
    return {
        "cycles": cycles_column(workload),
        "energy": energy_column(workload),
        "area": area_column(workload),
    }


def kept_points(run: Run, sets: pd.DataFrame, every: bool) -> pd.DataFrame:
    """The points on the page, smallest design first, each with its mean call.

    `weight` is how many points each stands for, and `row` its place in the run's table.
    """
    points = one_call_each(run.points).assign(
        invocations=run.points.get("invocations", 1),
        outcome=outcomes(run.points),
        unbiased=is_unbiased(run),
        free_data=free_data(run.points),
        row=range(len(run.points)),
        weight=1.0,
    )
    if len(points) > MOST_POINTS and not every:
        ids = members(sets)
        # A design alone may be recommended for its warm calls, and be on no front of cold ones.
        chosen = {*ids[ids.index.duplicated(keep=False)], *members(recommend(run))}
        needed = on_front(points) | run_front(run) | points["point_id"].isin(chosen)
        # Each kernel and outcome gets an equal share, so that rare ones are kept whole.
        group = points.groupby(["kernel", "outcome"], observed=True).ngroup().to_numpy()
        sizes = np.bincount(group)
        share = max(MOST_POINTS - needed.sum(), MOST_POINTS // 10) / len(sizes)
        drawn = np.random.default_rng(0).random(len(points)) < share / sizes[group]
        kept = needed.to_numpy() | drawn
        weight = sizes[group[kept]] / np.bincount(group[kept])[group[kept]]
        points = points[kept].assign(unbiased=(points["unbiased"] & drawn)[kept], weight=weight)
    return points.sort_values([*SMALLER_FIRST, *parameter_names(points), "point_id"], ignore_index=True)


def _must_be_exact(name: str) -> bool:
    return name in EXACT or is_parameter(name) or name.startswith((cycles_column(""), area_column("")))


def _pack_column(column: "pd.Series[Any]") -> tuple[dict[str, Any], bytes]:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    description: dict[str, Any]
    if is_number and len(values) > 256:
        description = {"type": "f8" if _must_be_exact(str(column.name)) else "f4"}
        cells = column.to_numpy(dtype=f"<{description['type']}", na_value=np.nan, copy=True)
        if column.name in BREAKDOWN:
            cells.view(np.uint8)[::4] = 0
    else:
        description = {"type": "u1" if len(values) <= 256 else "u4", "values": plain(pd.Series(values))}
        cells = codes.astype(f"<{description['type']}")
    # All first bytes, then all second bytes: like bytes side by side compress better.
    return description, cells.view(np.uint8).reshape(-1, cells.itemsize).T.tobytes()


def pack(tables: dict[str, pd.DataFrame]) -> str:
    """Base64 of gzip of one JSON line that describes the columns, followed by their bytes."""
    layout: dict[str, Any] = {}
    blocks = []
    for name, table in tables.items():
        layout[name] = {"rows": len(table), "columns": []}
        for column in table.columns:
            description, block = _pack_column(table[column])
            layout[name]["columns"].append({"name": column, **description})
            blocks.append(block)
    header = json.dumps(layout, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(b"".join([header, b"\n", *blocks]), 4, mtime=0)).decode()


def page_tables(points: pd.DataFrame, sets: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`points`; `sets` of them with their gains; and the `members` of those sets, as row numbers."""
    position = pd.Series(points.index, index=points["point_id"].astype(str))
    designs = members(sets).map(position)
    whole = designs.notna().groupby(level=0).all().astype(bool)
    designs, sets = designs[whole.reindex(designs.index).to_numpy()], sets[whole]
    size = designs.groupby(level=0).size()
    # Most sets are one design with its own area and power, so those are not stored twice.
    totals = sets[["area_um2", "power_mw"]]
    first = points.loc[designs.groupby(level=0).first(), totals.columns].set_axis(size.index)
    totals = totals.mask(totals == first.reindex(totals.index))
    calls = [name for workload in sets["workload"].unique() for name in call_columns(workload).values()]
    labels = ["kernel", "point_id", "status", "outcome", "unbiased", "free_data", "row", "weight"]
    wanted = [*labels, *parameter_names(points), *EXACT, *BREAKDOWN, *COUNTS, "leakage_mw", *calls]
    return {
        "points": points[[name for name in wanted if name in points]],
        "sets": sets.filter(["workload", "speedup", "edp_gain", "late", "timed"])
        .join(totals)
        .assign(size=size),
        "members": pd.DataFrame({"point": designs.to_numpy(dtype=np.int64)}),
    }
