"""Opening the model of a kernel that a back end names. Each model is imported only if it is used."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from pqdse.base.errors import InputError, suggest
from pqdse.design.by_schedule import BySchedule
from pqdse.design.defaults import BACKENDS, DEFAULT_SOC
from pqdse.design.model import Model
from pqdse.design.parameters import PARAMETERS
from pqdse.program.kernel import Kernel
from pqdse.program.traces import load_trace
from pqdse.soc.preset import Soc, load_soc
from pqdse.technology import Technology, default_technology, load_technology

SCHEDULES = PARAMETERS["schedule"].choices


def open_model(
    backend: str,
    kernel: Kernel,
    technology: Technology | str | None = None,
    soc: str = DEFAULT_SOC,
    gem5_aladdin: Path | None = None,
    schedules: Collection[object] = SCHEDULES,
) -> Model:
    """Trace the kernel, unless that is cached, and make it ready to simulate points of these schedules."""
    if backend not in BACKENDS:
        raise InputError(f"there is no back end '{backend}'. {suggest(backend, BACKENDS)}")
    prices = technology or default_technology(backend, kernel)
    prices = load_technology(prices) if isinstance(prices, str) else prices
    if kernel.core:
        from pqdse.accelerator.existing_core import ExistingCore

        return ExistingCore(kernel.core, prices, load_soc(soc))
    if backend == "embedded":
        return open_embedded(kernel, prices, load_soc(soc), schedules)
    from pqdse.gem5.model import open_gem5

    return open_gem5(kernel, prices, load_soc(soc), gem5_aladdin)


def on_host(kernel: Kernel, soc: Soc) -> Kernel:
    """The kernel as it must be traced to agree with that SoC's host."""
    if not soc.host.is_microcontroller:
        return kernel
    from pqdse.host.abi import for_host

    return for_host(kernel, soc)


def open_embedded(
    kernel: Kernel, technology: Technology, soc: Soc, schedules: Collection[object] = SCHEDULES
) -> BySchedule:
    """Every trace is made now, so that no later edit of the sources can reach a result."""
    kernel = on_host(kernel, soc)
    trace = cache(partial(load_trace, kernel))
    if soc.host.is_microcontroller:
        from pqdse.host.abi import check_shared

        check_shared(kernel, soc, lambda: trace(inline=True).program)
    models: dict[str, Model] = {}
    refusals = {}
    if kernel.within:
        refusals["dataflow"] = "a kernel with `within` needs `schedule: static`. Leave out one of the two."
    elif "dataflow" in schedules:
        from pqdse.accelerator.dataflow.model import DataflowModel

        models["dataflow"] = DataflowModel(kernel, technology, soc, trace(inline=not technology.keeps_calls))
    if "static" in schedules:
        try:
            if kernel.top is None:
                raise InputError(
                    "schedule: static needs the kernel's C. An Aladdin trace lacks its control flow."
                )
            from pqdse.accelerator.static.model import StaticModel

            models["static"] = StaticModel(kernel, technology, soc, trace(inline=True))
        except InputError as error:
            if not models:
                raise
            refusals["static"] = str(error)
    return BySchedule(models, refusals)
