"""The columns of the points table and their types."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from pqdse.design.parameters import is_parameter, parameter_of
from pqdse.design.point import parameter_columns
from pqdse.design.result import LABEL_COLUMNS, RESULT_COLUMNS

BOUND_COLUMNS = ("min_latency_ns", "min_energy_nj", "min_area_um2")
# Whether the point is in the random sample; how it was ruled out, if it was; and by which point.
CONTROL_COLUMNS = {"in_sample": bool, "proof": str, "pruned_by": str}
BOUNDS, TWIN, NO_GAIN = "bounds", "twin", "no gain"
FAMILY_PARAMETERS = ("memory", "schedule", "masking", "fault_detection", "zeroisation")
"""A point is pruned only by one that agrees with it in these."""
_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}


def points_schema(names: Iterable[str] = ()) -> pa.Schema:
    """The fixed columns, and those of `names`: parameters of one loop or array, and further figures."""
    names = set(names)
    kinds: dict[str, type] = {
        **dict.fromkeys(LABEL_COLUMNS, str),
        **{name: parameter_of(name).type for name in parameter_columns(filter(is_parameter, names))},
        **RESULT_COLUMNS,
        "point_id": str,
        **CONTROL_COLUMNS,
    }
    kinds |= dict.fromkeys(sorted(names - set(kinds)), float)
    return pa.schema([(name, _ARROW_TYPES[kind]) for name, kind in kinds.items()])


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table with just these columns. Those that it lacks are empty."""
    if table.schema == schema:
        return table
    present = set(table.column_names)
    columns = [table[f.name] if f.name in present else pa.nulls(len(table), f.type) for f in schema]
    return pa.table(columns, schema=schema)


def join_points(tables: Sequence[pa.Table]) -> pa.Table:
    schema = points_schema(name for table in tables for name in table.column_names)
    return pa.concat_tables([schema.empty_table(), *(conform(table, schema) for table in tables)])
