"""How parameters and outcomes read to a person."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, Decimal
from typing import Any

import pandas as pd

from pqdse.design.parameters import KB, parameter_of
from pqdse.results.columns import BOUNDS, NO_GAIN, TWIN


def rounded_up(cost: float) -> str:
    """To three digits, so that a design is within a limit that is copied from it."""
    exact = Decimal(f"{cost:.14g}")
    step = Decimal(10) ** min(exact.adjusted() - 2, 0)
    return f"{exact.quantize(step, ROUND_CEILING).normalize():f}"


def value_label(name: str, value: Any) -> str:
    """A parameter's value with its unit."""
    if pd.isna(value):
        return "n/a"
    parameter = parameter_of(name)
    if parameter.type is bool:
        return "on" if value else "off"
    if parameter.type is str:
        return str(value)
    if parameter.unit == "bytes":
        return f"{value / KB:g} kB" if value >= KB else f"{value:g} B"
    return f"{value:g} {parameter.unit}".rstrip()


def value_phrase(name: str, value: Any) -> str:
    """A setting in the few words that an architect would use for it."""
    label = value_label(name, value)
    plural = "" if label == "1" else "s"
    phrases = {
        "unroll": f"{label} lane{plural}",
        "pipelining": "pipelined" if label == "on" else "not pipelined",
        "memory": label,
        "cache_ports": f"{label} port{plural}",
        "cache_size": f"{label} cache",
        "cache_assoc": f"{label}-way",
        "banks": f"{label} bank{plural}",
        "masking": "unmasked" if label == "0" else f"masked to order {label}",
        "fault_detection": "no fault detection" if label == "none" else label,
    }
    base, _, target = name.partition(".")
    if target and base in ("unroll", "banks"):
        return f"{phrases[base]} for {target}"
    return phrases.get(name, f"{name} {label}")


def design_label(point: "pd.Series[Any] | dict[str, Any]", names: Iterable[str]) -> str:
    """The named parameters of one design, as `pqdse eval --set` takes them."""
    settings = (f"{n}={value_label(n, point[n]).replace(' ', '')}" for n in names if pd.notna(point[n]))
    return " ".join(settings)


def outcomes(points: pd.DataFrame) -> "pd.Series[str]":
    """What became of each point: its status and, if it was pruned or sampled, the kind of reason."""
    kind = points["proof"].astype("string").map({BOUNDS: "dominated", TWIN: "dominated", NO_GAIN: NO_GAIN})
    status = points["status"].astype(str)
    status = status.mask(kind.notna() & (status != "failed"), "pruned: " + kind.astype(str))
    return status.mask(points["in_sample"].astype("boolean").fillna(False), "simulated: sample")
