"""Assembling the page."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pqdse.design.parameters import parameter_of
from pqdse.results.columns import FAMILY_PARAMETERS
from pqdse.results.folder import own_files
from pqdse.results.picks import KNEE_WEIGHTS
from pqdse.results.run import Run, one_call_each, parameter_names, plain, records, simulated, swept_parameters
from pqdse.results.sets import attached_sets, break_even, gain_kept
from pqdse.system.best_set import ALL_WORKLOADS
from pqdse.system.combine import MAX_COMPARED_IN_FULL, MAX_DESIGNS, MAX_PARTIAL_SETS

from ..advice import NO_CANDIDATE, NOT_CHOSEN, NOTED_SHARE, PLAIN_SAVING, functions_alone, is_advice
from ..charts import chart
from ..effects import FIT_ROUNDS, METRICS, POINTS_PER_EFFECT, sampled_kernels
from ..explanation import LIMITS, WORTH_NAMING
from ..labels import value_label, value_phrase
from .payload import call_columns, kept_points, pack, page_tables
from .scripts import import_map, libraries

HERE = Path(__file__).parent
MOST_FAILURES = 10
_PROTECTION = [
    *("kernel", "stands_for", "protection", "status", "reason"),
    *("area_um2", "cycles", "energy_nj", "offload_host_cycles", "random_bits"),
]


def _parameters(points: pd.DataFrame) -> list[dict[str, Any]]:
    found = []
    for name in parameter_names(points):
        values = plain(points[name].drop_duplicates().sort_values())
        labels = [value_label(name, value) for value in values]
        phrases = [value_phrase(name, value) for value in values]
        declared = parameter_of(name)
        about = {"name": name, "help": declared.help, "needsCache": declared.needs_cache}
        found.append({**about, "values": values, "labels": labels, "phrases": phrases})
    return found


def _gate_area(points: pd.DataFrame) -> float | None:
    """The µm² of a kGE in the run's technology, if any point tells."""
    ratios = (points["area_um2"] / points["area_kge"]).dropna()
    return float(ratios.iloc[0]) if len(ratios) else None


def _specs(kernels: list[str]) -> dict[str, Any]:
    return {
        **{
            name: chart(name)
            for name in ("profile", "ranking", "by-parameter", "system-gain", "system-tradeoff", "outcomes")
        },
        "front": chart("front"),
        **{f"design-space-{cost}": chart("design-space", cost) for cost in ("power", "area")},
        **{f"sensitivity-{metric}": chart("sensitivity", metric, kernels) for metric in METRICS},
    }


def _pruned_within(run: Run) -> list[str]:
    """The parameters in which a pruned design and the one that beat it always agree."""
    if run.manifest.get("format_version") == 1:
        return []
    return [name for name in parameter_names(run.points) if name.partition(".")[0] in FAMILY_PARAMETERS]


def _set_facts(run: Run, workloads: list[str]) -> dict[str, Any]:
    """What the page needs to combine sets again."""
    timelines = [each for each in run.manifest.get("timelines", []) if each["workload"] in workloads]
    return {
        "timelines": [{"weight": 1, **each, "columns": call_columns(each["workload"])} for each in timelines],
        "budget": run.manifest.get("study", {}).get("budget", {}),
        "combining": {
            "designs": MAX_DESIGNS,
            "partialSets": MAX_PARTIAL_SETS,
            "comparedInFull": MAX_COMPARED_IN_FULL,
        },
        "buildable": [] if run.buildable.empty else records(one_call_each(simulated(run.buildable))),
    }


def _advice(run: Run) -> dict[str, Any]:
    return {
        "trees": run.manifest["call_trees"],
        "passedOver": run.manifest["study"]["passed_over"],
        "alone": functions_alone(run),
        "notedShare": NOTED_SHARE,
        "plainSaving": PLAIN_SAVING,
        "notChosen": NOT_CHOSEN,
        "noCandidate": NO_CANDIDATE,
    }


def _facts(run: Run, shown: pd.DataFrame, sets: pd.DataFrame) -> dict[str, Any]:
    """All that the page needs besides the large tables."""
    points = run.points
    kernels = plain(points["kernel"].drop_duplicates())
    failed = points.loc[points["status"] == "failed", ["kernel", "reason"]].astype(str)
    workloads = [*run.profile.get("workload", []), *sets["workload"].unique()]
    return {
        "name": run.name,
        "complete": run.manifest.get("complete", True),
        "failedChecks": run.manifest.get("failed_checks", {}),
        "hosts": [
            {
                "workload": workload,
                "against": host["against"],
                "text": f"{host['against']} {host['software']}",
            }
            for workload, host in run.manifest.get("hosts", {}).items()
        ],
        "advice": _advice(run) if is_advice(run) and not sets.empty else None,
        "loopPlaces": run.manifest.get("loops", {}),  # of the kernels that were climbed
        "prunedWithin": _pruned_within(run),
        **_set_facts(run, workloads),
        "kgeUm2": _gate_area(points),
        "kernels": kernels,
        "workloads": [name for name in dict.fromkeys(workloads) if name != ALL_WORKLOADS],
        "parameters": _parameters(points),
        "swept": [swept_parameters(rows) for _, rows in points.groupby("kernel", sort=False, observed=True)],
        "sampled": sampled_kernels(run),
        "total": len(points),
        "shown": len(shown),
        "profile": records(run.profile),
        "breakEven": records(break_even(replace(run, points=one_call_each(run.points)))),
        "failures": records(failed.value_counts().head(MOST_FAILURES).reset_index()),
        "protection": records(one_call_each(run.protection).filter(_PROTECTION)),
        "confirmed": records(run.confirmed.filter(regex="^point_id$|^(embedded_)?cycles$|_error$")),
        "confirmedSystem": records(run.confirmed_system),
        "specs": _specs(kernels),
        "limits": LIMITS,
        "allWorkloads": ALL_WORKLOADS,
        "kneeWeights": KNEE_WEIGHTS,
        "gainKept": gain_kept(run),
        "pointsPerEffect": POINTS_PER_EFFECT,
        "fitRounds": FIT_ROUNDS,
        "worthNaming": WORTH_NAMING,
    }


def write_report(run: Run, path: Path | str, *, every_point: bool = False) -> Path:
    """Write the page. The commands that it shows take its folder as the run's.

    Of a very large run it holds only a part, unless `every_point` is set.
    """
    path = Path(path)
    sets = attached_sets(run)
    points = kept_points(run, sets, every_point)
    templates = Environment(loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("page.html").render(
        run=run,
        counts=run.points["status"].value_counts(),
        models=[*run.points["backend"].unique(), *run.points["technology"].unique()],
        facts=_facts(run, points, sets),
        tables=pack(page_tables(points, sets)),
        libraries=libraries(),
        style=(HERE / "page.css").read_text(encoding="utf-8"),
        import_map=import_map(),
    )
    own_files(path.parent).write({path.name: page})
    return path
