"""What each protection costs: one chosen design of a kernel, without any and with each alone."""

import pandas as pd

from pqdse.design.point import Point, point_id, point_of_row
from pqdse.design.result import Row
from pqdse.explore.prepare import Prepared
from pqdse.explore.reopen import simulate_beside
from pqdse.results.picks import picks
from pqdse.results.run import Run, records
from pqdse.results.sets import recommend
from pqdse.system.best_set import members

_UNPROTECTED: Point = {"zeroisation": "never", "fault_detection": "none", "masking": 0}
_ALONE: dict[str, Point] = {
    "none": {},
    "zeroisation": {"zeroisation": "always"},
    "duplication": {"zeroisation": "always", "fault_detection": "duplication"},
    "recomputation": {"zeroisation": "always", "fault_detection": "recomputation"},
}


def _variants(row: Row, orders: set[int]) -> dict[str, Point]:
    """By name. A masked design takes long to compile, so second order is tried only if the study has it."""
    own = point_of_row(row)
    masked = {f"masking, order {each}": {"masking": each, "operators": None} for each in sorted(orders - {0})}
    variants: dict[str, Point] = {
        name: {**own, **_UNPROTECTED, **each} for name, each in {**_ALONE, **masked}.items()
    }
    return variants | ({"as chosen": own} if own["masking"] else {})


def protection_costs(run: Run, prepared: Prepared) -> pd.DataFrame:
    """Rows for each kernel that has secrets, or that the study protects. `protection` names each, and
    `stands_for` is the design that it varies: the kernel's recommended one, or else its balanced pick."""
    points = run.points[run.points["schedule"] == "static"]
    secretive = [name for name, kernel in prepared.study.kernels.items() if kernel.secrets]
    asked = (points["fault_detection"] != "none") | (points["zeroisation"] == "always")
    points = points[points["kernel"].isin([*secretive, *points.loc[asked, "kernel"].unique()])]
    if points.empty:
        return pd.DataFrame()
    balanced = picks(run).query("pick == 'balanced'")["point_id"]
    ranked = pd.DataFrame({"point_id": [*members(recommend(run)).value_counts().index, *balanced]}, dtype=str)
    tables = []
    for row in records(ranked.merge(points).drop_duplicates("kernel")):
        kernel = row["kernel"]
        orders = set(points.loc[points["kernel"] == kernel, "masking"].unique().tolist())
        variants = _variants(row, orders | {1} if kernel in secretive else orders)
        for name, point in variants.items():
            found = simulate_beside(
                prepared.subjects[kernel].evaluator, row, {point_id(kernel, point): point}
            )
            tables.append(found.assign(protection=name, stands_for=row["point_id"]))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
