"""What a workload's speed-ups are counted against, and the words that go with every one of them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pqdse.host.abi import with_hosts_char
from pqdse.host.profile import every, kernel_functions
from pqdse.host.record import Execution
from pqdse.host.timing import execute
from pqdse.program.catalog import bundled_workload
from pqdse.program.kernel import Kernel, Measured, Workload
from pqdse.soc.preset import Soc


class Baseline(NamedTuple):
    name: str
    cycles: float  # of the study's host


def baseline_of(
    workload: Workload,
    own: Execution,
    others: Mapping[str, Workload],
    kernels: Mapping[str, Kernel],
    soc: Soc,
) -> Baseline:
    if (given := workload.baseline) is None:
        return Baseline("its own C", own.cycles_per_call)
    if isinstance(given, Measured):
        clock = f" at {given.clock_mhz:g} MHz" if given.clock_mhz else ""
        cycles = given.cycles * soc.host.clock_mhz / (given.clock_mhz or soc.host.clock_mhz)
        return Baseline(f"{given.name} (measured: {given.cycles:,.0f} cycles{clock})", cycles)
    if isinstance(given, Workload):
        built = execute(given, soc).spread
        error = f" ±{built.error / built.mean:.1%}" if built.error else ""
        return Baseline(f"{given.name} ({built.mean:,.0f} cycles{error})", built.mean)
    program = others.get(given) or with_hosts_char(bundled_workload(given), soc)
    execution = execute(program, soc, every(kernel_functions(program, kernels)))
    return Baseline(f"the C of {given}", execution.cycles_per_call)


def describe_host(soc: Soc, baseline: Baseline, execution: Execution) -> dict[str, Any]:
    """A workload's entry in a run's manifest."""
    host, spread = soc.host, execution.spread
    area = f", {host.area_um2 / 1e6:.3f} mm²" if host.area_um2 else ""
    return {
        "host": soc.name,
        "host_area_um2": host.area_um2 or None,
        "baseline": baseline.name,
        **spread._asdict(),
        "against": f"On {soc.name} ({host.clock_mhz:g} MHz{area}), against {baseline.name}.",
        "software": f"Its software takes {spread.mean:,.0f} cycles: {spread.describe()}.",
    }
