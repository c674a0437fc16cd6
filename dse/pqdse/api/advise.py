"""The call behind `pqdse advise`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pqdse.api.run import run
from pqdse.base.errors import InputError, suggest
from pqdse.design.defaults import DEFAULT_SOC
from pqdse.design.limits import Quantity
from pqdse.program.resolve import existing_files, split_words
from pqdse.results.run import Run

ForEach = Quantity | Mapping[str, Quantity] | None
"""One value for all the operations, or a value for some of them by name."""


def _listed(names: str | Path | Iterable[str | Path]) -> list[str]:
    return [str(names)] if isinstance(names, str | Path) else list(map(str, names))


def _workloads(
    inputs: list[str], tops: list[str], cflags: list[str], args: list[str]
) -> list[dict[str, Any]]:
    build = {key: words for key, words in (("cflags", cflags), ("args", args)) if words}
    if not tops and all(name == Path(name).stem and "*" not in name for name in inputs):
        return [{"name": name, **build} for name in dict.fromkeys(inputs)]
    sources = list(map(str, existing_files(inputs, Path.cwd())))
    if not tops:
        raise InputError("name the operation to speed up with --top, such as --top crypto_kem_dec.")
    return [{"name": top, "top": top, "sources": sources, **build} for top in dict.fromkeys(tops)]


def _name(operations: list[str]) -> str:
    first, *others = operations
    return f"{first} and {len(others)} more" if others else first


def _set_each(workloads: list[dict[str, Any]], key: str, given: ForEach) -> None:
    by_name = {each["name"]: each for each in workloads}
    values = given if isinstance(given, Mapping) else {} if given is None else dict.fromkeys(by_name, given)
    for name, value in values.items():
        if name not in by_name:
            raise InputError(f"{key}: '{name}' is not one of the operations. {suggest(name, by_name)}")
        by_name[name][key] = value


def advise(
    inputs: str | Path | Iterable[str | Path],
    top: str | Iterable[str] = (),
    *,
    out: str | Path | None = None,
    soc: str | Path = DEFAULT_SOC,
    technology: str | Path | None = None,
    cflags: str | Iterable[str] = (),
    args: str | Iterable[str] = (),
    max_area: Quantity | None = None,
    max_power: Quantity | None = None,
    max_time: ForEach = None,
    max_tail_time: ForEach = None,
    weights: Mapping[str, float | str] | None = None,
    constant_time: bool = False,
    public: Iterable[str] = (),
    masking: int = 0,
    fault_detection: str | None = None,
    cores: Mapping[str, Mapping[str, Quantity]] | None = None,
    settings: Mapping[str, object] | None = None,
    points: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: bool = True,
) -> Run:
    """Choose accelerators for the operations `top` of a C program, or for bundled workloads, and sweep them.

    `cores` has the `cycles`, `area` and perhaps `power` of existing hardware, by its function. `settings` are
    further parameters of every design, such as `{"clock_ns": 5}`.
    """
    workloads = _workloads(_listed(inputs), _listed(top), [*split_words(cflags)], [*split_words(args)])
    for key, given in (("weight", weights), ("max_time", max_time), ("max_tail_time", max_tail_time)):
        _set_each(workloads, key, given)
    protection = {"masking": masking, "fault_detection": fault_detection}
    space = {name: value for name, value in protection.items() if value} | dict(settings or {})
    names = [each["name"] for each in workloads]
    study = {
        "name": _name(names),
        "soc": str(soc),
        "technology": technology and str(technology),
        "budget": {"max_area": max_area, "max_power": max_power, "constant_time": constant_time or None},
        "public": _listed(public),
        "workloads": workloads,
        "space": space or None,
        "kernels": {
            f"{function}_core": {"top": function, "within": names, "core": dict(core)}
            for function, core in (cores or {}).items()
        },
        "search": None if points is None else {"budget": points},
    }
    return run(study, out, jobs=jobs, scheduler=scheduler, report=report)
