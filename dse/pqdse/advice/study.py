"""From a study that names no kernels to one that does."""

from typing import Any

import yaml

from pqdse.advice.choice import Choice
from pqdse.advice.spaces import Axes, common_axes
from pqdse.advice.survey import Survey
from pqdse.advice.trials import Trial, Workshop
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.design.parameters import tidy_name
from pqdse.explore.study import Study
from pqdse.explore.study.axes import axis_values
from pqdse.explore.study.within import require_one_program
from pqdse.host.abi import with_hosts_char
from pqdse.soc.preset import load_soc

FILE = "study.yaml"
POINTS = 100  # of the search of a kernel that may be the recommendation
_FRONT_POINTS = 0.1  # of that, for one that only fills the front
_ROOM_FOR_LANES = 0.8  # a kernel that starts with more of the budget may lose to a smaller one
_NOTED_SHARE = 0.001
_HEADING = """\
# `pqdse advise` chose these kernels. To repeat or resume the run, edited or not: pqdse run {file} --out .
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


def _points(trials: list[Trial], study: Study) -> dict[str, int]:
    most = study.settings.search.budget if study.settings.search else POINTS
    points = {each.name: max(round(most * _FRONT_POINTS), 1) for each in trials}
    for rank, trial in enumerate(sorted(trials, key=lambda each: -each.speedup)[:2]):
        points[trial.name] = max(most // (rank + 1), 1)
        if trial.area_um2 <= _ROOM_FOR_LANES * float(study.settings.budget.max_area or "inf"):
            break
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


def advised(study: Study, jobs: int) -> str:
    """The text of the study with its kernels."""
    soc, given, settings = load_soc(study.soc), _given_axes(study), study.settings
    workloads = [with_hosts_char(each, soc) for each in study.workloads.values()]
    try:
        require_one_program(workloads)
    except InputError as error:
        raise study.document.error(["workloads"], error) from None
    tell(f"Profiling {', '.join(study.workloads)} on {soc.name}.")
    survey = Survey(workloads, soc, [each.weight for each in settings.workloads], jobs)
    common = common_axes(soc, given)
    workshop = Workshop(study, survey, common)
    choice = Choice(survey, workshop, [], joins=soc.host.is_microcontroller)
    ranked = sorted(choice.passed_over, key=lambda name: (-survey.share(name), name))
    notes = {name: choice.passed_over[name] for name in ranked if survey.share(name) >= _NOTED_SHARE}
    if not choice.trials:
        reasons = "".join(f"\n  {name}: {why}" for name, why in list(notes.items())[:8])
        raise InputError(f"no function of {', '.join(study.workloads)} can be an accelerator:{reasons}")
    points, resolved = _points(choice.trials, study), study.resolved()
    content = settings.model_dump(exclude_defaults=True, exclude={"kernels", "search", "passed_over"})
    for entry, whole in zip(content["workloads"], resolved["workloads"], strict=True):
        entry.pop("kernels", None)
        entry |= {key: whole[key] for key in ("sources", "directory") if whole["sources"]}
    content["workloads"] = [{"name": each["name"], **each} for each in content["workloads"]]
    if settings.budget.max_area:
        content["budget"]["max_area"] = workshop.written_area(float(settings.budget.max_area))
    for key in ("sources", "cflags"):  # one list, which YAML then writes once
        for entry in content["workloads"] if key in content["workloads"][0] else ():
            entry[key] = content["workloads"][0][key]
    content = {"name": study.name, "soc": study.soc, "technology": study.technology} | {
        key: value for key, value in content.items() if key not in ("name", "soc", "technology")
    }
    content |= {
        "space": _written(common),
        "kernels": {each.name: _entry(each, points[each.name], given) for each in choice.trials},
        "passed_over": notes,
    }
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=110, allow_unicode=True)
    return _HEADING.format(file=FILE) + text
