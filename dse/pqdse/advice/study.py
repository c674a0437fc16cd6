"""From a study that names no kernels to one that does."""

import textwrap
from collections.abc import Mapping
from typing import Any

import yaml

from pqdse.advice.choice import Choice
from pqdse.advice.spaces import Axes, common_axes
from pqdse.advice.survey import Survey
from pqdse.advice.trials import Trial, Workshop
from pqdse.base.errors import InputError, suggest
from pqdse.base.messages import tell
from pqdse.base.text import user_path
from pqdse.design.parameters import tidy_name
from pqdse.explore.study import Study
from pqdse.explore.study.axes import axis_values
from pqdse.explore.study.within import require_one_program
from pqdse.host.abi import with_hosts_char
from pqdse.host.functions import variable_names
from pqdse.soc.preset import load_soc

FILE = "study.yaml"
POINTS = 300  # of the search of a kernel that may be the recommendation
_FRONT_POINTS = 0.06  # of that, for one that only fills the front
GAIN_KEPT = 0.99  # a climb takes no step that gains little, so nearly all of its gain is worth having
_NOTED_SHARE = 0.005  # of the time that is left with the best kernel
_WIDTH = 100
_HEADING = f"""\
# `pqdse advise` chose these kernels. To repeat or resume the run, edited or not: pqdse run {FILE} --out .
# The search starts from the first value of each parameter. Without `kernels`, they are chosen anew.
"""


def _given_axes(study: Study) -> Axes:
    if len(study.settings.space) > 1:
        raise study.document.error(["space"], "give one grid, since no kernels are named. List values in it.")
    names = [(tidy_name(key), values) for grid in study.settings.space for key, values in grid.items()]
    if narrowed := [name for name, _ in names if "." in name]:
        raise study.document.error(
            ["space"],
            f"{narrowed[0]} is of one kernel, and none is named. Set it in the {FILE} that is written.",
        )
    return {name: axis_values(name, values) for name, values in names}


def _written(axes: Axes) -> dict[str, Any]:
    return {name: values if len(values) > 1 else values[0] for name, values in axes.items()}


def _points(trials: list[Trial], study: Study, roomy_area_um2: float) -> dict[str, int]:
    most = study.settings.search.budget if study.settings.search else POINTS
    points = {each.name: max(round(most * _FRONT_POINTS), 1) for each in trials}
    for rivals in (trials, [each for each in trials if each.area_um2 <= roomy_area_um2]):
        if rivals:
            points[max(rivals, key=lambda each: each.speedup).name] = most
    return points


def _entry(trial: Trial, points: int, given: Axes) -> dict[str, Any]:
    own = {name: values for name, values in trial.axes.items() if name.partition(".")[0] not in given}
    return {
        "top": list(trial.functions) if len(trial.functions) > 1 else trial.functions[0],
        "within": list(trial.workloads),
        **({} if trial.secrets is None else {"secrets": list(trial.secrets)}),
        "search": {"method": "climb", "budget": points},
        "space": _written(own),
    }


def _core_entry(name: str, study: Study, survey: Survey) -> dict[str, Any]:
    entry, function = study.settings.kernels[name], str(study.kernels[name].top)
    covers = dict(zip(study.workloads, survey.covers({function}), strict=True))
    if not (callers := [each for each in entry.within if covers[each].calls]):
        message = f"no operation calls '{function}'. {suggest(function, survey.below)}"
        raise study.document.error(["kernels", name], message)
    return entry.model_dump(exclude_defaults=True) | {"top": function, "within": callers}


def _requirements(study: Study, workshop: Workshop) -> dict[str, Any]:
    """All that the user asked for, with paths that hold wherever the file is."""
    settings, program = study.settings, next(iter(study.workloads.values()))
    # Each list is one object, which YAML then writes once.
    build = {"sources": [*map(str, program.sources)], "cflags": [*program.cflags], "args": [*program.args]}
    build = {key: words for key, words in build.items() if words}
    workloads: list[dict[str, Any]] = [
        {"name": each.name, **each.model_dump(exclude_defaults=True, exclude={"kernels"})}
        | ({**build, "directory": str(program.directory)} if each.sources else {})
        for each in settings.workloads
    ]
    for entry in workloads:
        if "elf" in (baseline := entry.get("baseline", {})):
            baseline["elf"] = str(study.directory / user_path(baseline["elf"]))
    budget = {"gain_kept": GAIN_KEPT} | settings.budget.model_dump(exclude_none=True)
    if settings.budget.max_area:
        budget["max_area"] = workshop.written_area(float(settings.budget.max_area))
    ours = {"name": study.name, "soc": study.soc, "technology": study.technology, "budget": budget}
    others = settings.model_dump(
        exclude_defaults=True, exclude={*ours, "kernels", "search", "space", "passed_over"}
    )
    return ours | others | {"workloads": workloads}


def _yaml(content: object, flow: bool | None = None) -> str:
    return yaml.safe_dump(content, sort_keys=False, default_flow_style=flow, width=_WIDTH, allow_unicode=True)


def _with_notes(content: object, notes: Mapping[str, str]) -> str:
    """Each as a comment beside its key."""
    lines = _yaml(content).splitlines()
    beside = (notes.get(line.strip().partition(":")[0]) for line in lines)
    return "".join(
        f"{line}  # {note}\n" if note and note.isprintable() else f"{line}\n"
        for line, note in zip(lines, beside, strict=True)
    )


def advised(study: Study, jobs: int) -> str:
    """The text of the study with its kernels."""
    soc, given, settings = load_soc(study.soc), _given_axes(study), study.settings
    workloads = [with_hosts_char(each, soc) for each in study.workloads.values()]
    try:
        require_one_program(workloads)
    except InputError as error:
        raise study.document.error(["workloads"], error) from None
    known = variable_names(workloads[0]) if settings.public else set()
    for name in (each for each in settings.public if each not in known):
        raise study.document.error(["public"], f"the sources have no '{name}'. {suggest(name, known)}")
    tell(f"Profiling {', '.join(study.workloads)} on {soc.name}.")
    survey = Survey(
        workloads,
        soc,
        [each.weight for each in settings.workloads],
        [str(each.top) for each in study.kernels.values()],
        jobs,
    )
    common = common_axes(soc, given)
    cores = {name: _core_entry(name, study, survey) for name in study.kernels}
    workshop = Workshop(study, survey, common)
    choice = Choice(survey, workshop, study.kernels, joins=soc.host.is_microcontroller)
    least = _NOTED_SHARE / max((each.speedup for each in choice.trials), default=1)
    ranked = sorted(choice.passed_over, key=lambda name: (-survey.share(name), name))
    notes = {name: choice.passed_over[name] for name in ranked if survey.share(name) >= least}
    if not choice.trials and not cores:
        reasons = "".join(f"\n  {name}: {why}" for name, why in list(notes.items())[:8])
        raise InputError(f"no function of {', '.join(study.workloads)} can be an accelerator:{reasons}")
    points = _points(choice.trials, study, workshop.roomy_area_um2)
    chosen = [
        _with_notes({each.name: _entry(each, points[each.name], given)}, each.notes) for each in choice.trials
    ]
    kernels = textwrap.indent("".join([_yaml(cores) if cores else "", *chosen]), "  ")
    head = _yaml(_requirements(study, workshop) | {"space": _written(common)})
    return f"{_HEADING}{head}kernels:\n{kernels}{_yaml({'passed_over': notes}, flow=False)}"
