"""What a model says of one point."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict, get_args

Row = dict[str, Any]
"""One line of a table, by column."""

LABEL_COLUMNS = ("kernel", "backend", "technology")


class Result(TypedDict, total=False):
    """The result columns, in table order. Time, energy and traffic are totals over the `invocations`."""

    status: str
    reason: str | None
    cycles: int
    latency_ns: float
    power_mw: float
    energy_nj: float
    area_um2: float
    area_kge: float
    fu_power_mw: float
    mem_power_mw: float
    leakage_mw: float
    fu_area_um2: float
    mem_area_um2: float
    multipliers: int
    adders: int
    bitwise: int
    shifters: int
    float_units: int
    registers: int
    cache_accesses: int | None
    cache_misses: int | None
    offload_host_cycles: int
    invocations: int
    limited_by: str
    constant_time: bool | None
    random_bits: int | None


RESULT_COLUMNS: dict[str, type] = {
    name: (get_args(kind) or [kind])[0] for name, kind in Result.__annotations__.items()
}
TOTALS = ("cycles", "latency_ns", "energy_nj", "cache_accesses", "cache_misses", "offload_host_cycles")
"""The columns that add up over the invocations."""


class Share(NamedTuple):
    """What the logic, or the memories, add to a design."""

    area_um2: float
    leakage_mw: float
    energy_pj: float  # leakage included


def simulated(
    cycles: int, clock_ns: float, logic: Share, memory: Share, gate_um2: float, details: Result
) -> Result:
    """Every model's totals are made here. `details` holds the other columns that the model knows."""
    latency_ns = cycles * clock_ns
    energy_pj, area_um2 = logic.energy_pj + memory.energy_pj, logic.area_um2 + memory.area_um2
    return {
        "status": "simulated",
        "cycles": cycles,
        "latency_ns": latency_ns,
        "power_mw": energy_pj / latency_ns,
        "energy_nj": energy_pj / 1000,
        "area_um2": area_um2,
        "area_kge": area_um2 / gate_um2 / 1000,
        "fu_power_mw": logic.energy_pj / latency_ns,
        "mem_power_mw": memory.energy_pj / latency_ns,
        "leakage_mw": logic.leakage_mw + memory.leakage_mw,
        "fu_area_um2": logic.area_um2,
        "mem_area_um2": memory.area_um2,
        **details,
    }


def failed(reason: object) -> Result:
    return {"status": "failed", "reason": str(reason)}


def one_call(result: Mapping[str, Any]) -> Row:
    """A row with the figures of its mean call. Counts stay whole numbers."""
    calls = result.get("invocations")
    if not calls or calls == 1:
        return dict(result)
    means = {name: result[name] / calls for name in TOTALS if result.get(name) is not None}
    counts = {name: round(mean) for name, mean in means.items() if RESULT_COLUMNS[name] is int}
    return {**result, **means, **counts, "invocations": 1}
