"""A design point: one value for every parameter."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import cast

from pqdse.base.errors import InputError
from pqdse.design.memory_kinds import CACHED
from pqdse.design.parameters import (
    PARAMETERS,
    SHARED_PARAMETERS,
    Value,
    is_parameter,
    parameter_of,
    parse_value,
    tidy_name,
)
from pqdse.design.result import Row

Point = Mapping[str, Value]
"""Every parameter, validated and with defaults filled in. None leaves it to the SoC preset."""

DEFAULTS: Point = {name: parameter.default for name, parameter in PARAMETERS.items()}
# Of a point whose kernel and SoC are not known yet. KernelDefaults gives these two.
OPEN: Point = {**DEFAULTS, "schedule": None, "memory": None}
_CACHE_DEFAULTS = {name: parameter.default for name, parameter in PARAMETERS.items() if parameter.needs_cache}
_SHARED_DEFAULTS = {name: DEFAULTS[name] for name in SHARED_PARAMETERS}
_DEFAULT_SETTINGS = frozenset(DEFAULTS.items())
_NO_CACHE = dict.fromkeys(_CACHE_DEFAULTS)
_BLANKS = ("", "None", "nan", "<NA>")  # an empty cell, as Python and pandas print it


def is_blank(written: object) -> bool:
    return str(written).strip() in _BLANKS


def has_cache(point: Point) -> bool:
    if point["memory"] in CACHED:
        return True
    return len(point) > len(DEFAULTS) and not CACHED.isdisjoint(point.values())


def shares_sram(point: Point) -> bool:
    return point["memory"] == "shared" or (len(point) > len(DEFAULTS) and "shared" in point.values())


def check_cache_shape(size: int, assoc: int, line: int) -> None:
    if size < assoc * line:
        raise InputError(
            f"a cache of {size} bytes cannot have {assoc} ways of {line}-byte lines. "
            f"Raise cache_size to {assoc * line}, or lower cache_assoc or cache_line."
        )


def settle(point: Row) -> Row:
    """Check parsed values against each other. A design without a cache, or the SRAM, has one spelling."""
    is_open = point["memory"] is None
    if not (is_open or shares_sram(point)):
        point.update(_SHARED_DEFAULTS)
    if not point["masking"]:
        point["arithmetic_shares"] = DEFAULTS["arithmetic_shares"]
    if is_open or has_cache(point):
        shape = point["cache_size"], point["cache_assoc"], point["cache_line"]
        check_cache_shape(*cast("tuple[int, int, int]", shape))
    else:
        point.update(_CACHE_DEFAULTS)
    return point


def make_point(settings: Mapping[str, object], defaults: Point = DEFAULTS) -> Point:
    """Validate settings and fill in the defaults. A blank value means the default."""
    point: Row = dict(defaults)
    for written_name, written in settings.items():
        name = tidy_name(written_name)
        parameter_of(name)
        if not is_blank(written):
            point[name] = parse_value(name, written)
    return settle(point)


def point_of_row(row: Mapping[str, object], defaults: Point = DEFAULTS) -> Point:
    """The point that a row of a results table describes."""
    return make_point({name: value for name, value in row.items() if is_parameter(name)}, defaults)


def shown(point: Point) -> Point:
    """The point as tables give it: what does not apply is empty."""
    return point if has_cache(point) else {**point, **_NO_CACHE}


def point_id(kernel: str, point: Point) -> str:
    """Sixteen hex digits. Defaults are left out, so ids outlive the addition of a parameter."""
    changes = sorted([setting for setting in point.items() if setting not in _DEFAULT_SETTINGS])
    return blake2b(repr((kernel, changes)).encode(), digest_size=8).hexdigest()


def parameter_columns(names: Iterable[str]) -> list[str]:
    """All parameters in table order, each followed by those of `names` that narrow it."""
    scoped = sorted(set(names) - set(PARAMETERS))
    return [name for base in PARAMETERS for name in (base, *(n for n in scoped if n.startswith(f"{base}.")))]
