"""The call behind `pqdse eval`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pqdse.design.defaults import BACKENDS, DEFAULT_SOC
from pqdse.design.points_file import Listed, points_of_records, read_points
from pqdse.explore.listed import evaluate_listed
from pqdse.program.resolve import Sizes, resolve_kernel
from pqdse.results.columns import points_schema
from pqdse.results.folder import to_frame


def evaluate(
    inputs: str | Path | Iterable[str | Path],
    points: str | Path | pd.DataFrame | Mapping[str, object] | Iterable[Mapping[str, object]] | None = None,
    *,
    top: str | None = None,
    cflags: str | Iterable[str] = (),
    args: str | Iterable[str] = (),
    secrets: str | Iterable[str] | None = None,
    sizes: Sizes = (),
    technology: str | None = None,
    soc: str = DEFAULT_SOC,
    backend: str = BACKENDS[0],
    gem5_aladdin: Path | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """One row for each point, in order. `points` is a CSV file, a table, or one or more dictionaries."""
    listed: Listed
    if isinstance(points, str | Path):
        listed = read_points(Path(points))
    elif isinstance(points, pd.DataFrame):
        listed = points_of_records([{str(k): v for k, v in row.items()} for row in points.to_dict("records")])
    else:
        listed = points_of_records(
            [points or {}] if points is None or isinstance(points, Mapping) else points
        )
    kernel = resolve_kernel(
        [inputs] if isinstance(inputs, str | Path) else list(inputs),
        top,
        cflags,
        args,
        secrets=secrets,
        sizes=sizes,
    )
    table = evaluate_listed(kernel, listed, backend, technology, soc, gem5_aladdin, jobs)
    schema = pa.schema(field for field in points_schema(list(table)) if field.name in table)
    return to_frame(pa.table(table, schema))
