"""The one set that a run recommends for all its workloads: what moves to hardware, what stays, and why.

The report's rules/advice.js takes the same steps, so that they follow its filters.
"""

import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pqdse.base.errors import PqdseError
from pqdse.results.run import Run, records, simulated, swept_parameters
from pqdse.results.sets import affordable_sets, attached_sets, budget_of, recombined, recommend
from pqdse.system.best_set import ALL_WORKLOADS, is_shared, members, merits

from .labels import design_label

Row = dict[str, Any]
NOTED_SHARE = 0.01
"""Of the time with accelerators, for a function in software to be listed."""
PLAIN_SAVING = 0.02
"""Of the time, for a larger set to be named ahead of those that cost less."""
NOT_CHOSEN = "Its accelerator would gain too little beside the others, or does not fit with them."
NO_CANDIDATE = "It is no kernel of this study."
_FRONT_ROWS, _MOST_LEFT, _WIDTH = 12, 6, 110


def is_advice(run: Run) -> bool:
    """Whether its kernels are parts of its workloads, as those that `pqdse advise` chooses are."""
    kernels = run.manifest.get("study", {}).get("kernels", {})
    return bool(kernels) and all(entry.get("within") for entry in kernels.values())


def functions_alone(run: Run) -> list[str]:
    """Those that have a kernel to themselves."""
    tops = [entry["top"] or [name] for name, entry in run.manifest["study"]["kernels"].items()]
    return [top[0] for top in tops if len(top) == 1]


def _subject(run: Run) -> str:
    workloads = [each["workload"] for each in run.manifest["timelines"]]
    return ALL_WORKLOADS if len(workloads) > 1 else str(workloads[0])


def _own(run: Run, sets: pd.DataFrame) -> pd.DataFrame:
    return sets[sets["workload"] == _subject(run)]


def front(run: Run) -> pd.DataFrame:
    """The sets that no smaller one matches, smallest first, over the budget too."""
    unlimited = {**run.manifest["study"], "budget": {**budget_of(run), "max_area": None}}
    rows = recombined(replace(run, manifest={**run.manifest, "study": unlimited}))
    sets = pd.concat([attached_sets(run), merits(rows)], ignore_index=True)
    sets = _own(run, sets).sort_values(["area_um2", "speedup"], ascending=[True, False])
    return sets[sets["speedup"] > sets["speedup"].cummax().shift(fill_value=1).clip(lower=1)]


def time_in_software(tree: list[Row], kernels: Collection[str]) -> Counter[str]:
    """The cycles that each function still spends on the host, without its callees'."""
    cycles: Counter[str] = Counter()
    moved: list[bool] = []
    for at, node in enumerate(tree):
        inside = bool(at) and moved[node["parent"]]
        moved.append(inside or any(kernel in kernels for kernel in node["kernels"]))
        if at and not inside:
            cycles[tree[node["parent"]]["function"]] -= node["cycles"]
        if not moved[at]:
            cycles[node["function"]] += node["cycles"]
    return cycles


def why_in_software(run: Run, function: str) -> str:
    noted = run.manifest["study"]["passed_over"].get(function, NO_CANDIDATE)
    return NOT_CHOSEN if function in functions_alone(run) else str(noted)


def _rows_of(run: Run, chosen: Row) -> list[Row]:
    rows = run.system[run.system["designs"] == chosen["designs"]]
    rows = rows[is_shared(rows) == (chosen["workload"] == ALL_WORKLOADS)]
    return records(rows.drop_duplicates("workload"))


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2))


class _Telling:
    def __init__(self, run: Run) -> None:
        self._run, self._points = run, simulated(run.points)
        trees = run.manifest["call_trees"].values()
        self._labels = {node["function"]: node["label"] for tree in trees for node in tree}
        self._kge_um2 = float((self._points["area_um2"] / self._points["area_kge"]).astype(float).mean())

    def _area(self, row: Mapping[str, Any]) -> str:
        return f"{row['area_um2'] / self._kge_um2:,.1f} kGE"

    def front(self, sets: pd.DataFrame, chosen: Row | None) -> Iterator[str]:
        rows = records(sets)
        speedups = np.log(sets["speedup"].to_numpy(dtype=float))
        shown = set(speedups.searchsorted(np.linspace(speedups[0], speedups[-1], _FRONT_ROWS) - 1e-12))
        limit = budget_of(self._run).get("max_area", np.inf)
        yield "The front of area and time:"
        for at, row in enumerate(rows):
            is_chosen = bool(chosen and row["designs"] == chosen["designs"])
            if is_chosen or at in shown:
                mark = "*" if is_chosen else " "
                kernels = row["kernels"].replace("+", " + ") + " (over the budget)" * (
                    row["area_um2"] > limit
                )
                yield f" {mark}{self._area(row):>12}{row['speedup']:>9,.2f}x  {kernels}"

    def chosen(self, heading: str, sets: pd.DataFrame) -> Iterator[str]:
        run, (chosen,) = self._run, records(sets)
        power = f"{chosen['power_mw']:.3g} mW"
        yield f"{heading}: {chosen['speedup']:,.2f}x faster, with {self._area(chosen)} and {power}"
        rows = _rows_of(run, chosen)
        for row in rows:
            limit = f", of at most {row['max_cycles']:,.0f}" if row.get("max_cycles") else ""
            cycles = f"from {row['baseline_cycles']:,} cycles to {row['system_cycles']:,}"
            yield f"  {row['workload']}: {cycles}{limit}"
        designs = records(self._points[self._points["point_id"].isin(members(sets))])
        yield "In hardware:"
        for design in designs:
            yield from self._design(design)
        yield from self._left(rows, [design["kernel"] for design in designs])

    def _design(self, design: Row) -> Iterator[str]:
        name, points = design["kernel"], self._points[self._points["kernel"] == design["kernel"]]
        functions = self._run.manifest["study"]["kernels"][name].get("top", [])
        yield f"  {name}, {self._area(design)}"
        if len(functions) > 1:
            yield _wrapped(
                f"one accelerator for {', '.join(self._labels.get(each, each) for each in functions)}", 4
            )
        if raised := [each for each in swept_parameters(points) if design[each] != points[each].iloc[0]]:
            yield _wrapped(design_label(design, raised), 4)

    def _left(self, rows: list[Row], kernels: list[str]) -> Iterator[str]:
        shares: dict[str, float] = {}
        for row in rows:
            left = time_in_software(self._run.manifest["call_trees"][row["workload"]], kernels)
            shares |= {
                name: max(shares.get(name, 0), cycles / row["system_cycles"]) for name, cycles in left.items()
            }
        listed = [
            (name, share) for name, share in Counter(shares).most_common(_MOST_LEFT) if share >= NOTED_SHARE
        ]
        yield (
            "In software, by its share of the time that is left:"
            if listed
            else (f"No function that stays in software takes {NOTED_SHARE:.0%} of the time that is left.")
        )
        for name, share in listed:
            yield _wrapped(f"{self._labels[name]}, {share:.0%}. {why_in_software(self._run, name)}", 2)

    def next_step(self, sets: pd.DataFrame, chosen: Row) -> str:
        larger = sets[(sets["area_um2"] > chosen["area_um2"]) & (sets["speedup"] > chosen["speedup"])]
        if larger.empty:
            return "No larger set that was tried is faster."
        saved = 1 - chosen["speedup"] / larger["speedup"]
        more = (larger["area_um2"] - chosen["area_um2"]) / self._kge_um2
        best = (saved / more)[saved >= (PLAIN_SAVING if saved.max() >= PLAIN_SAVING else 0)].idxmax()
        return f"The next {more[best]:,.1f} kGE would save {saved[best]:.1%} of the time."


def describe_advice(run: Run) -> str:
    if simulated(run.points).empty:
        return "No design could be built. `pqdse table` gives the reasons."
    telling, sets, chosen = _Telling(run), front(run), _own(run, recommend(run))
    heading = "Recommended"
    if chosen.empty:
        within = _own(run, affordable_sets(run))
        chosen, heading = (
            within[within["speedup"] > 1].nlargest(1, "speedup"),
            "The fastest within the budget",
        )
    row = records(chosen)[0] if len(chosen) else None
    lines = [*telling.front(sets, row), ""] if len(sets) else []
    if row:
        lines += [*telling.chosen(heading, chosen), telling.next_step(sets, row)]
    else:
        lines.append("No set within the budget beats the software.")
    for workload, host in run.manifest["hosts"].items():
        lines += ["", f"{workload}: {host['against']}", _wrapped(host["software"], 2)]
    for said in set(run.manifest.get("failed_checks", {}).values()):
        lines += [
            "",
            f"The program's self-check failed, so these designs may compute the wrong thing: {said}",
        ]
    return "\n".join(lines)


def require_met(run: Run) -> None:
    """A limit on time is a requirement, so a run that finds no set to meet it has failed."""
    timed = [each["workload"] for each in run.manifest.get("timelines", []) if each.get("max_cycles")]
    if timed and _own(run, recommend(run)).empty:
        raise PqdseError(
            f"no set within the budget is fast enough for {', '.join(timed)}. "
            f"Raise the limit on time or on area. The designs that were tried are in {run.folder}."
        )
