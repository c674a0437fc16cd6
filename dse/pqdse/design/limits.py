"""Areas, powers and times as people write them."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from operator import truediv

from pqdse.base.errors import InputError

Quantity = float | str


def _parse(written: Quantity, units: Mapping[str, Callable[[], float]], examples: str) -> float:
    text = "".join(str(written).lower().split()).translate(str.maketrans("²µμ", "2uu", "^"))
    unit = next((unit for unit in units if text.endswith(unit)), None)
    try:
        value = float(text.removesuffix(unit or ""))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError(f"'{written}' is not a positive number {examples}, with a decimal point if any.")
    return value * units[unit]() if unit else value


def area_um2(written: Quantity, gate_um2: Callable[[], float]) -> float:
    """The size of a gate is asked for only if the area is in gates."""
    units = {
        "um2": lambda: 1.0,
        "mm2": lambda: 1e6,
        "kge": lambda: 1e3 * gate_um2(),
        "mge": lambda: 1e6 * gate_um2(),
        "ge": gate_um2,
    }
    return _parse(written, units, "of µm², or one such as 0.5mm2 or 70kGE")


def host_cycles(written: Quantity, cycle_ns: float) -> float:
    nanoseconds = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
    units = {"cycles": lambda: 1.0} | {
        unit: partial(truediv, ns, cycle_ns) for unit, ns in nanoseconds.items()
    }
    return _parse(written, units, "of host cycles, or one such as 2ms")


def power_mw(written: Quantity) -> float:
    return _parse(
        written, {"uw": lambda: 1e-3, "mw": lambda: 1.0, "w": lambda: 1e3}, "of mW, or one such as 0.2W"
    )
