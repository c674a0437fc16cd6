"""The tables of one run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pqdse.base.errors import InputError
from pqdse.design.parameters import is_parameter, parameter_of
from pqdse.design.result import RESULT_COLUMNS, TOTALS
from pqdse.results.migration import with_control_columns, with_design_columns


@dataclass(frozen=True, eq=False)
class Run:
    """What `pqdse.load` returns. A table that the run did not produce is empty."""

    name: str
    manifest: dict[str, Any]
    points: pd.DataFrame
    system: pd.DataFrame = field(default_factory=pd.DataFrame)
    profile: pd.DataFrame = field(default_factory=pd.DataFrame)
    confirmed: pd.DataFrame = field(default_factory=pd.DataFrame)
    confirmed_system: pd.DataFrame = field(default_factory=pd.DataFrame)
    buildable: pd.DataFrame = field(default_factory=pd.DataFrame)
    folder: Path | None = None
    protection: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", with_control_columns(self.points))
        for name in ("system", "confirmed_system"):
            object.__setattr__(self, name, with_design_columns(getattr(self, name)))

    def require_finished(self) -> None:
        if not self.manifest.get("complete", True):
            raise InputError(
                f"the run in {self.folder} is unfinished, so better designs may be still to come. "
                "Run its study again to finish it."
            )


def parameter_names(points: pd.DataFrame) -> list[str]:
    return list(filter(is_parameter, points.columns))


def swept_parameters(points: pd.DataFrame) -> list[str]:
    """The parameters that take more than one value in these rows. Having no cache is no value of its size."""
    names = parameter_names(points)
    return [name for name in names if points[name].nunique(dropna=parameter_of(name).needs_cache) > 1]


def simulated(points: pd.DataFrame) -> pd.DataFrame:
    """The rows that have results."""
    return points[points["status"] == "simulated"]


def one_call_each(points: pd.DataFrame) -> pd.DataFrame:
    """The rows with the figures of their mean call, as `one_call` gives them."""
    if "invocations" not in points or not (points["invocations"] > 1).any():
        return points
    calls = points["invocations"].astype("float64")
    means = {
        name: points[name].astype("float64") / calls for name in points.columns.intersection(list(TOTALS))
    }
    counts = {
        name: mean.round().astype("Int64") for name, mean in means.items() if RESULT_COLUMNS[name] is int
    }
    return points.assign(**means | counts, invocations=points["invocations"].clip(upper=1))


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as plain Python values, with None for what is missing."""
    names = list(table.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*(plain(table[n]) for n in names), strict=True)]


def plain(column: "pd.Series[Any]") -> list[Any]:
    """A column as values that JSON can hold."""
    values: list[Any] = column.astype(object).where(column.notna(), None).tolist()
    return values
