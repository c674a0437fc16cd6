"""Simulating the points that a user lists, with nothing stored."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import cast

from pqdse.base.errors import InputError
from pqdse.design.batching import Cells, check_points, evaluate_points
from pqdse.design.parameters import Value
from pqdse.design.point import Point, parameter_columns, settle, shown
from pqdse.design.points_file import Listed
from pqdse.design.result import LABEL_COLUMNS, RESULT_COLUMNS
from pqdse.explore.kernel_defaults import KernelDefaults, possible_schedules
from pqdse.explore.models import open_model
from pqdse.program.kernel import Kernel
from pqdse.soc.preset import load_soc
from pqdse.technology import default_technology, load_technology


def evaluate_listed(
    kernel: Kernel,
    listed: Listed,
    backend: str,
    technology: str | None,
    soc: str,
    gem5_aladdin: Path | None,
    jobs: int | None,
) -> dict[str, list[Value]]:
    """The table, by column."""
    technology = technology or default_technology(backend, kernel)
    prices = load_technology(technology)
    _check_labels(
        listed, {"kernel": [kernel.name, kernel.top or ""], "technology": [prices.name, technology]}
    )
    schedules = {point["schedule"] for point in listed.points}
    wanted = schedules | set(possible_schedules(prices) if None in schedules or not schedules else ())
    model = open_model(backend, kernel, prices, soc, gem5_aladdin, wanted)
    defaults = KernelDefaults(kernel.name, model, prices, load_soc(soc))
    listed = listed._replace(points=_completed(listed, defaults))
    check_points(model, listed)
    rows = evaluate_points(model, listed.points, jobs)
    labels = kernel.name, backend, prices.name
    names: set[str] = set()
    parameters, points = parameter_columns(names.union(*listed.points)), list(map(shown, listed.points))
    return {
        **{name: [label] * len(rows) for name, label in zip(LABEL_COLUMNS, labels, strict=True)},
        **_by_column(points, parameters),
        **_by_column(rows, RESULT_COLUMNS),
    }


def _by_column(rows: Sequence[Cells], names: Iterable[str]) -> dict[str, list[Value]]:
    dicts = cast("list[dict[str, Value]]", rows)
    return {name: list(map(dict.get, dicts, repeat(name))) for name in names}


def _completed(listed: Listed, defaults: KernelDefaults) -> list[Point]:
    pragmas, arrays = (
        defaults.pragmas(listed.given),
        [name for name in listed.given if name.startswith("memory.")],
    )
    memory = cache(
        lambda schedule, of_arrays, detection: defaults.memory(
            [schedule], listed.given, of_arrays, [detection]
        )
    )

    def completed(point: Point) -> Point:
        if not pragmas and point["schedule"] and point["memory"]:
            return point
        schedule = point["schedule"] or defaults.schedule
        of_arrays = tuple(map(point.get, arrays)) if arrays else ()
        kind = point["memory"] or memory(schedule, of_arrays, point["fault_detection"])
        return settle({**point, "schedule": schedule, "memory": kind, **pragmas})

    return list(map(completed, listed.points))


def _check_labels(listed: Listed, commanded: Mapping[str, Sequence[str]]) -> None:
    for (column, written), index in listed.labels.items():
        # A spreadsheet may have changed the letter case, and our own CSV guards a name with an apostrophe.
        if written and written.lstrip("'").lower() not in map(str.lower, commanded[column]):
            raise InputError(
                f"{listed.place(index)}this point is for the {column} '{written}', and "
                f"'{commanded[column][0]}' is being simulated. Name that {column}, or remove the column."
            )
