"""A run's recommended set as one block."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pqdse.api.export import export_pick
from pqdse.base.errors import InputError, suggest
from pqdse.base.messages import tell
from pqdse.base.owned_files import OwnedFiles
from pqdse.explore.reopen import reopen
from pqdse.explore.study import Study
from pqdse.export import system
from pqdse.export.cosim.program import read_handoff
from pqdse.export.driver import static_variables
from pqdse.export.hardware import Json
from pqdse.host.functions import exposable_statics
from pqdse.results.folder import load
from pqdse.results.run import Run, records
from pqdse.results.sets import recommend
from pqdse.soc.preset import load_soc
from pqdse.system.best_set import ALL_WORKLOADS, is_shared, members

_GAINS = ["workload", "baseline_cycles", "system_cycles", "speedup", "edp_gain"]


class Chosen(NamedTuple):
    """A recommended set, whose members can be joined."""

    run: Run
    study: Study
    workload: str  # or ALL_WORKLOADS
    points: list[Json]
    rows: list[Json]  # of the run's `system`, one for each workload that it serves


def recommended_set(directory: str | Path, workload: str | None) -> Chosen:
    run = load(directory)
    study = reopen(run)
    if not study.workloads:
        raise InputError(f"the study in {directory} has no workloads, so it recommends no set. Add some.")
    if workload is not None and workload not in study.workloads:
        raise InputError(f"the run has no workload '{workload}'. {suggest(workload, list(study.workloads))}")
    name = workload or (ALL_WORKLOADS if len(study.workloads) > 1 else next(iter(study.workloads)))
    sets = recommend(run)
    chosen = sets[sets["workload"] == name]
    if chosen.empty:
        others = ", ".join(each for each in sets["workload"] if each != ALL_WORKLOADS)
        cure = f"Choose one with --workload: {others}." if others else "No design beats the software."
        raise InputError(f"the run in {directory} recommends no set for {name}. {cure}")
    rows = run.system[run.system["designs"] == chosen["designs"].iloc[0]]
    rows = rows[is_shared(rows) if name == ALL_WORKLOADS else ~is_shared(rows) & (rows["workload"] == name)]
    points = records(run.points[run.points["point_id"].isin(members(chosen))])
    points.sort(key=lambda point: point["kernel"])
    if cores := [each["kernel"] for each in points if study.kernels[each["kernel"]].core]:
        raise InputError(
            f"the set has the existing core {cores[0]}, whose RTL pqdse lacks. "
            "Export its other designs with --point, or run the study without that core."
        )
    functions = {each["kernel"]: str(study.kernels[each["kernel"]].top) for each in points}
    soc = load_soc(study.soc)
    system.require_joinable(points, functions, soc.name, soc.offload.bus)
    return Chosen(run, study, name, points, records(rows.drop_duplicates("workload")))


def write_set(chosen: Chosen, out: Path) -> Json:
    """Nothing in `out` changes until all of the members are ready."""
    folder, run, specs = OwnedFiles(out, "export"), chosen.run, []
    folder.check([system.SPEC])
    assert run.folder
    with TemporaryDirectory(prefix="pqdse-system-") as draft:
        for point in chosen.points:
            tell(f"Exporting {point['kernel']}.")
            own = Path(draft, system.folder_of(str(chosen.study.kernels[point["kernel"]].top)))
            specs.append(export_pick(run.folder, own, point=point["point_id"], rtl=True))
        origin = {
            name: specs[0]["provenance"][name] for name in ("pqdse", "technology", "soc", "study", "run_id")
        }
        gains = [{name: row[name] for name in _GAINS} for row in chosen.rows]
        spec = system.compose(specs, gains, {**origin, "workload": chosen.workload})
        system.write_system(spec, Path(draft), folder)
    return spec


def export_system(directory: str | Path, out: str | Path, *, workload: str | None = None) -> dict[str, Any]:
    """Export the set that a run recommends for all its workloads, or for one. Returns its spec."""
    chosen = recommended_set(directory, workload)
    spec = write_set(chosen, Path(out))
    statics = []
    for member in spec["members"]:
        kernel, handoff = chosen.study.kernels[member["kernel"]], read_handoff(Path(out, member["folder"]))
        hidden = set[str]().union(*exposable_statics(kernel))
        statics += [*filter(hidden.__contains__, kernel.functions), *static_variables(handoff)]
    if statics:
        tell(f"To link the driver, delete `static` from: {', '.join(dict.fromkeys(statics))}.")
    return spec
