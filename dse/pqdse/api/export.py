"""Choosing what to export: a pick or point of a run, or a point of a kernel that is in no run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pqdse.accelerator.static.model import StaticModel
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.design.defaults import BACKENDS, DEFAULT_SOC
from pqdse.design.model import Model
from pqdse.design.parameters import tidy_name
from pqdse.design.point import make_point, point_id, point_of_row
from pqdse.explore.kernel_defaults import KernelDefaults
from pqdse.explore.models import on_host, open_embedded
from pqdse.export.cosim.random_calls import MAX_CALLS, Trial
from pqdse.export.handoff import Checks, Subject, write_export
from pqdse.export.leakage import LeakageTest
from pqdse.logic.liberty import LibertyPaths, Library
from pqdse.program.kernel import Kernel
from pqdse.program.resolve import Sizes, resolve_kernel, with_secrets
from pqdse.program.traces import load_trace
from pqdse.soc.preset import load_soc
from pqdse.technology import default_technology, load_technology

_GAINS = ("workload", "baseline_cycles", "system_cycles", "speedup", "edp_gain")
_USUAL, _USUAL_TEST = Trial(), LeakageTest()


def _open(kernel: Kernel, technology: str | None, soc: str) -> tuple[Model, StaticModel]:
    if kernel.core:
        raise InputError(
            f"{kernel.name} is an existing core, of which pqdse has only the cycles and the area. "
            "Export the other designs with --point, or run the study without it."
        )
    if kernel.top is None:
        raise InputError(
            "An export needs the kernel's C. An Aladdin trace has neither its code nor its data."
        )
    prices, system = load_technology(technology or default_technology(BACKENDS[0], kernel)), load_soc(soc)
    kernel = on_host(kernel, system)
    return open_embedded(kernel, prices, system), StaticModel(
        kernel, prices, system, load_trace(kernel, inline=True)
    )


def _checks(
    trial: Trial, liberty: LibertyPaths | None, dont_use: Sequence[str], test: LeakageTest | None
) -> Checks:
    if not (0 < trial.calls <= MAX_CALLS and 0 <= trial.seed < 1 << 64):
        raise InputError(f"Ask for 1 to {MAX_CALLS:,} random calls, with a seed of 0 to 2^64 - 1.")
    return Checks(trial, Library(liberty, dont_use) if liberty else None, test)


def _streams(interface: str, streams: Mapping[str, str] | None) -> Mapping[str, str] | None:
    if interface not in ("bus", "gmu"):
        raise InputError(f"there is no interface {interface!r}. It is bus or gmu.")
    if streams and interface != "gmu":
        raise InputError("only the GMU interface has streams. Add `--interface gmu`.")
    return (streams or {}) if interface == "gmu" else None


def export_pick(
    directory: str | Path,
    out: str | Path,
    *,
    kernel: str | None = None,
    pick: str = "balanced",
    workload: str | None = None,
    point: str | None = None,
    settings: Mapping[str, object] | None = None,
    secrets: str | Sequence[str] | None = None,
    interface: str = "bus",
    streams: Mapping[str, str] | None = None,
    rtl: bool | None = None,
    verify: bool = False,
    calls: int = _USUAL.calls,
    seed: int = _USUAL.seed,
    liberty: LibertyPaths | None = None,
    dont_use: Sequence[str] = (),
    leakage: bool = False,
    traces: int = _USUAL_TEST.traces,
    randomness: bool = True,
) -> dict[str, Any]:
    """Export a run's pick, or the point with this id, changed by `settings`. Returns spec.json's contents."""
    from pqdse.explore.reopen import reopen, require_same
    from pqdse.results.folder import load
    from pqdse.results.picks import find_point
    from pqdse.results.run import records
    from pqdse.system.agreement import as_called
    from pqdse.system.attached import area_column
    from pqdse.system.best_set import is_shared

    run = load(directory)
    study = reopen(run)
    found = find_point(run, kernel=kernel, pick=pick, workload=workload, point_id=point)
    (stored,) = records(run.points[run.points["point_id"] == found["point_id"]])
    model, static = _open(study.kernels[stored["kernel"]], study.technology, study.soc)
    original = point_of_row(stored)
    if stored["backend"] == BACKENDS[0]:
        require_same(model, stored)
    else:
        tell(f"The targets are the embedded engine's, not those that {stored['backend']} gave in the run.")
    areas = {name: stored.get(area_column(name)) or 0 for name in study.workloads}
    if max(areas.values(), default=0) > stored["area_um2"]:
        largest = study.workloads[max(areas, key=areas.__getitem__)]
        tell(f"The design is built for the calls of {largest.name}, whose arrays are larger.")
        own = study.kernels[stored["kernel"]]
        model, static = _open(as_called(own, largest)._replace(hardware=own), study.technology, study.soc)
    if secrets is not None:
        model, static = _open(with_secrets(static.kernel, secrets), study.technology, study.soc)
    chosen = make_point({**original, **{tidy_name(name): value for name, value in (settings or {}).items()}})
    system = []
    if not run.system.empty:
        alone = (run.system["designs"] == point_id(stored["kernel"], chosen)) & ~is_shared(run.system)
        system = records(run.system.loc[alone, list(_GAINS)])
        for gain in system:
            if host := run.manifest.get("hosts", {}).get(gain["workload"]):
                gain |= {"host": host["host"], "baseline": host["baseline"]}
    origin = {
        "study": run.name,
        "run_id": run.manifest["run_id"],
        "pick": None if point or chosen != original else pick,
    }
    test = LeakageTest(traces, randomness, seed) if leakage else None
    checks = _checks(Trial(calls, seed), liberty, dont_use, test) if verify or liberty or test else None
    subject = Subject(model, static, chosen, system, origin, _streams(interface, streams))
    return write_export(subject, Path(out), rtl=rtl, checks=checks)


def export_point(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    settings: Mapping[str, object] | None = None,
    *,
    top: str | None = None,
    cflags: str | Sequence[str] = (),
    args: str | Sequence[str] = (),
    secrets: str | Sequence[str] | None = None,
    sizes: Sizes = (),
    technology: str | None = None,
    soc: str = DEFAULT_SOC,
    interface: str = "bus",
    streams: Mapping[str, str] | None = None,
    rtl: bool | None = None,
    verify: bool = False,
    calls: int = _USUAL.calls,
    seed: int = _USUAL.seed,
    liberty: LibertyPaths | None = None,
    dont_use: Sequence[str] = (),
    leakage: bool = False,
    traces: int = _USUAL_TEST.traces,
    randomness: bool = True,
) -> dict[str, Any]:
    """Export one point of a bundled kernel or of C files, with no run and so with no system gain."""
    make_point(given := {tidy_name(name): value for name, value in (settings or {}).items()})
    if interface == "gmu":
        given.setdefault("memory", "scratchpad")
    files = [inputs] if isinstance(inputs, str | Path) else inputs
    model, static = _open(
        resolve_kernel(files, top, cflags, args, secrets=secrets, sizes=sizes), technology, soc
    )
    chosen = KernelDefaults(static.kernel.name, model, static.technology, static.soc).point(given)
    test = LeakageTest(traces, randomness, seed) if leakage else None
    checks = _checks(Trial(calls, seed), liberty, dont_use, test) if verify or liberty or test else None
    subject = Subject(model, static, chosen, streams=_streams(interface, streams))
    return write_export(subject, Path(out), rtl=rtl, checks=checks)
