"""A checked study, with every name and path in it found."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pqdse.base.errors import InputError, suggest
from pqdse.base.folders import CONFIGS
from pqdse.base.text import user_path
from pqdse.base.yaml_document import Document, Place
from pqdse.design.defaults import ALADDIN_TECHNOLOGY, DEFAULT_TECHNOLOGY
from pqdse.design.limits import area_um2, host_cycles, power_mw
from pqdse.design.parameters import Value, tidy_name
from pqdse.design.space import Axes, Space
from pqdse.explore.study.axes import axis_values
from pqdse.explore.study.baseline import resolve_baseline
from pqdse.explore.study.keys import (
    CoreEntry,
    KernelEntry,
    KeyMistakeError,
    Program,
    Search,
    StudyFile,
    WorkloadEntry,
)
from pqdse.explore.study.within import kernel_within
from pqdse.program.catalog import bundled_workload
from pqdse.program.kernel import Core, Kernel, Workload
from pqdse.program.resolve import existing_files, resolve_kernel, with_sizes
from pqdse.soc.preset import load_soc
from pqdse.technology import default_technology, load_technology

MAX_GRID_POINTS = 2_000_000
MAX_GRIDS, MAX_VALUES = 10_000, 200_000
STUDIES = CONFIGS / "studies"


@dataclass(frozen=True)
class Study:
    name: str
    kernels: dict[str, Kernel]
    spaces: dict[str, Space]
    workloads: dict[str, Workload]
    technology: str
    soc: str
    backend: str
    settings: StudyFile
    directory: Path
    document: Document

    @property
    def programs(self) -> list[Kernel | Workload]:
        return [*self.kernels.values(), *self.workloads.values()]

    def search(self, kernel: str) -> Search | None:
        entry = self.settings.kernels[kernel]
        return None if entry.core else entry.search or self.settings.search

    @property
    def asks_for_advice(self) -> bool:
        return all(kernel.core for kernel in self.kernels.values())

    def resolved(self) -> dict[str, Any]:
        """A study that gives the same points whatever the defaults become. How it ran is left out."""
        content = self.settings.model_dump(exclude={"cluster", "space"}, exclude_none=True)
        written = [*content["kernels"].values(), *content["workloads"]]
        for entry, program in zip(written, self.programs, strict=True):
            if entry["sources"]:
                entry |= {"sources": list(map(str, program.sources)), "directory": str(program.directory)}
        for name, space in self.spaces.items():
            content["kernels"][name]["space"] = [
                {parameter: list(values) for parameter, values in grid.axes.items()} for grid in space.grids
            ]
        return content | {key: getattr(self, key) for key in ("name", "technology", "soc", "backend")}


def study_names() -> list[str]:
    return sorted(path.stem for path in STUDIES.glob("*.yaml"))


def load_study(source: str | Path | Mapping[str, object], backend: str | None = None) -> Study:
    """`source` is a file, a bundled study's name, or the content of a file as a dictionary."""
    if isinstance(source, Mapping):
        return _resolve(Document("the study", dict(source)), "study", Path.cwd(), backend)
    path = user_path(source)
    if str(source) == path.stem and not path.is_file():
        if path.name not in study_names():
            raise InputError(
                f"there is no file or bundled study '{path}'. {suggest(path.name, study_names())}"
            )
        path = STUDIES / f"{path}.yaml"
    return _resolve(Document.read(path), path.stem, path.absolute().parent, backend)


def study_of(manifest: Mapping[str, Any]) -> Study:
    """The study of an earlier run."""
    document = Document("the run's study", manifest["study"])
    return _resolve(document, manifest["name"], Path(manifest["study_directory"]), None)


@contextmanager
def _at(document: Document, *place: str | int) -> Iterator[None]:
    """Say where in the file an error is."""
    try:
        yield
    except InputError as error:
        raise document.error(place, error) from None
    except ValidationError as error:
        where, message = _explain(error)
        raise document.error((*place, *where), message) from None


def _explain(error: ValidationError) -> tuple[Place, str]:
    first = error.errors()[0]
    where = first["loc"]
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, KeyMistakeError):
        return (*where, cause.key), str(cause)
    if first["type"] == "missing":
        return where, f"the key '{where[-1]}' is missing."
    key = ".".join(step for step in where if isinstance(step, str)) or "a study"
    if first["type"] in ("model_type", "dict_type"):
        return where, f"{key} must be a mapping, with a space after each colon: `key: value`."
    return where, f"{key}: {first['msg'].replace('Input', 'it', 1)}, not {str(first['input'])[:40]!r}."


def _resolve(document: Document, default_name: str, directory: Path, backend: str | None) -> Study:
    with _at(document):
        settings = StudyFile.model_validate(document.content or {})
        if not settings.kernels and not settings.workloads:
            raise InputError("the key 'kernels' is missing. Name some, or `workloads` to choose them from.")
    soc = _name_or_path(settings.soc, directory)
    common = _grids(document, settings.space, ("space",))
    kernels, spaces, workloads = {}, {}, {}
    for name, entry in settings.kernels.items():
        own = _grids(document, entry.space, ("kernels", name, "space"))
        with _at(document, "kernels", name):
            kernels[name] = _kernel(name, entry, directory, settings, soc)
        with _at(document, *(("kernels", name, "space") if entry.space else ("space",))):
            if len(common) * len(own) > MAX_GRIDS:
                raise InputError(
                    f"each of the study's {len(common):,} grids is crossed with each of the kernel's "
                    f"{len(own):,}, and the limit is {MAX_GRIDS:,} in all. List values within fewer grids."
                )
            grids = [{**general, **specific} for general in common for specific in own]
            if entry.core:
                clocks = grids[0].get("clock_ns") or [load_soc(soc).host.cycle_ns]
                grids = [{"schedule": ["static"], "clock_ns": clocks}]
            spaces[name] = Space(list({str(sorted(grid.items())): grid for grid in grids}.values()))
    for index, workload in enumerate(settings.workloads):
        with _at(document, "workloads", index):
            if workload.name in workloads:
                raise InputError(f"the workload '{workload.name}' is given twice. Keep one.")
            workloads[workload.name] = _required(workload, _calling(workload, settings, directory), soc)
        if workload.baseline:
            with _at(document, "workloads", index, "baseline"):
                names = [each.name for each in settings.workloads]
                baseline = resolve_baseline(workload.baseline, workloads[workload.name], names, directory)
                workloads[workload.name] = workloads[workload.name]._replace(baseline=baseline)
    listed = [
        space for name, space in spaces.items() if not (settings.kernels[name].search or settings.search)
    ]
    if (size := sum(space.size for space in listed)) > MAX_GRID_POINTS:
        raise document.error(
            ["space"],
            f"the grid has {size:,} points and the limit is {MAX_GRID_POINTS:,}. "
            "Add `search: {budget: 1000}` to search it instead.",
        )
    backend = backend or settings.backend
    defaults = {default_technology(backend, kernel) for kernel in kernels.values()}
    technology = (
        settings.technology or (DEFAULT_TECHNOLOGY, ALADDIN_TECHNOLOGY)[ALADDIN_TECHNOLOGY in defaults]
    )
    technology, budget = _name_or_path(technology, directory), settings.budget
    for name, entry in settings.kernels.items():
        if entry.core:
            with _at(document, "kernels", name, "core"):
                kernels[name] = kernels[name]._replace(core=_core(entry.core, technology))
    if budget.max_area is not None:
        with _at(document, "budget", "max_area"):
            budget.max_area = area_um2(budget.max_area, lambda: load_technology(technology).gate_um2)
    if budget.max_power is not None:
        with _at(document, "budget", "max_power"):
            budget.max_power = power_mw(budget.max_power)
    return Study(
        name=settings.name or default_name,
        kernels=kernels,
        spaces=spaces,
        workloads=workloads,
        technology=technology,
        soc=soc,
        backend=backend,
        settings=settings,
        directory=directory,
        document=document,
    )


def _name_or_path(written: str, directory: Path) -> str:
    path = directory / user_path(written)
    return str(path.resolve()) if path.exists() and path.stem != written else written


def _grids(document: Document, written: list[dict[str, Any]], place: Place) -> list[Axes]:
    grids: list[Axes] = []
    count = 0
    for index, grid in enumerate(written):
        axes: dict[str, list[Value]] = {}
        for key, values in grid.items():
            with _at(document, *place, index, key):
                if (name := tidy_name(key)) in axes:
                    raise InputError(f"'{name}' is given twice. Keep one.")
                axes[name] = axis_values(name, values)
                if (count := count + len(axes[name])) > MAX_VALUES:
                    raise InputError(
                        f"these grids list more than {MAX_VALUES:,} values, the limit. Use fewer."
                    )
        grids.append(axes)
    return grids or [{}]


def _kernel(name: str, entry: KernelEntry, directory: Path, settings: StudyFile, soc: str) -> Kernel:
    kernel = (
        _part(name, entry, directory, settings, soc) if entry.within else _with_main(name, entry, directory)
    )
    return kernel._replace(
        name=name, secrets=kernel.secrets if entry.secrets is None else tuple(entry.secrets)
    )


def _with_main(name: str, entry: KernelEntry, directory: Path) -> Kernel:
    if not entry.sources and Path(name).stem != name:
        raise InputError(f"give '{name}' its `sources` and `top`, as in mine: {{sources: [a.c], top: f}}.")
    if entry.core:
        raise InputError("an existing core needs `within`: the workloads that call its function.")
    if len(entry.top) > 1:
        raise InputError("several functions as one `top` need `within`: the workloads that call them.")
    top = entry.top[0] if entry.top else name if entry.sources and name.isidentifier() else None
    kernel = resolve_kernel(
        entry.sources or [name], top, entry.cflags, entry.args, directory, sizes=entry.sizes
    )
    return kernel._replace(directory=_working_directory(entry, directory)) if entry.sources else kernel


def _part(name: str, entry: KernelEntry, directory: Path, settings: StudyFile, soc: str) -> Kernel:
    if entry.sources or entry.cflags or entry.args:
        raise InputError("a kernel `within` workloads has their program. Give it no sources, cflags or args.")
    if entry.core and len(entry.top) > 1:
        raise InputError("an existing core has one time, and so one `top`. List each function as a core.")
    written = {each.name: each for each in settings.workloads}
    for workload in entry.within:
        if workload not in written:
            raise InputError(f"the study has no workload '{workload}'. {suggest(workload, written)}")
    workloads = [_workload(written[each], directory) for each in entry.within]
    return with_sizes(kernel_within(name, entry.top or [name], workloads, load_soc(soc)), entry.sizes)


def _core(entry: CoreEntry, technology: str) -> Core:
    area = area_um2(entry.area, lambda: load_technology(technology).gate_um2)
    return Core(entry.cycles, area, None if entry.power is None else power_mw(entry.power))


def _workload(entry: WorkloadEntry, directory: Path) -> Workload:
    cflags, args = tuple(entry.cflags), tuple(entry.args)
    if not entry.sources:
        bundled = bundled_workload(entry.name)
        return bundled._replace(
            top=entry.top or bundled.top, cflags=bundled.cflags + cflags, args=args or bundled.args
        )
    if not entry.top:
        raise InputError(f"give the workload '{entry.name}' a `top`: the function whose calls are timed.")
    sources = existing_files(entry.sources, directory)
    return Workload(entry.name, sources, entry.top, _working_directory(entry, directory), (), cflags, args)


def _calling(entry: WorkloadEntry, settings: StudyFile, directory: Path) -> Workload:
    """With the kernels that it calls."""
    kernels, workload = settings.kernels, _workload(entry, directory)
    for name in entry.kernels:
        if name not in kernels:
            raise InputError(f"the study has no kernel '{name}'. {suggest(name, kernels)}")
        if kernels[name].within and entry.name not in kernels[name].within:
            raise InputError(f"the kernel '{name}' is not `within` '{entry.name}'. Add it there.")
    own = [name for name, each in kernels.items() if not each.within]
    parts = [name for name, each in kernels.items() if entry.name in each.within]
    usual = own if entry.sources else workload.kernels if own else ()
    return workload._replace(kernels=tuple(entry.kernels or dict.fromkeys([*usual, *parts])))


def _required(entry: WorkloadEntry, workload: Workload, soc: str) -> Workload:
    mean, tail = (
        None if limit is None else host_cycles(limit, load_soc(soc).host.cycle_ns)
        for limit in (entry.max_time, entry.max_tail_time)
    )
    return workload._replace(seeds=entry.seeds, weight=entry.weight, max_cycles=mean, max_tail_cycles=tail)


def _working_directory(entry: Program, directory: Path) -> Path:
    folder = (directory / user_path(entry.directory)).resolve()
    if not folder.is_dir():
        raise InputError(f"the directory {folder} does not exist.")
    return folder
