"""The search for sets of accelerators, against trying every set."""

import itertools
import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pqdse.host.record import Context, Execution
from pqdse.soc.preset import load_soc
from pqdse.system.combine import Budget, Combiner, best_shared
from pqdse.system.timeline import Timeline

KERNELS = ("a", "b", "c")
REST = 1000
HOST = load_soc().host

cycles = st.integers(1, 30).map(lambda n: 100 * n)
design = st.tuples(cycles, cycles, st.integers(1, 9), st.integers(1, 9))  # in each workload; area; power
designs = st.fixed_dictionaries({name: st.lists(design, min_size=1, max_size=4) for name in KERNELS})
software = st.fixed_dictionaries(dict.fromkeys(KERNELS, cycles))
limit = st.none() | st.integers(3, 20)


def timeline(name, spent):
    contexts = [Context("top", 0, 1, 0, 1, REST), *(Context(k, 0, 1, 0, 1, spent[k]) for k in spent)]
    execution = Execution(contexts, {}, 0)
    return Timeline.of(name, HOST, execution, execution.cycles_per_call, {k: (k,) for k in spent})


def tables(listed):
    columns = ["call_cycles.x", "call_cycles.y", "area_um2", "power_mw"]
    rest = {"call_energy_nj.x": 1, "call_energy_nj.y": 1, "leakage_mw": 0, "backend": "embedded"}
    return {
        kernel: pd.DataFrame(rows, columns=columns).assign(
            **rest, point_id=[f"{kernel}{n}" for n in range(len(rows))]
        )
        for kernel, rows in listed.items()
    }


def sets_within(listed, budget):
    for chosen in itertools.product(*([None, *listed[kernel]] for kernel in KERNELS)):
        members = {kernel: each for kernel, each in zip(KERNELS, chosen, strict=True) if each}
        totals = (sum(each[column] for each in members.values()) for column in (2, 3))
        if all(most is None or total <= most for total, most in zip(totals, budget, strict=True)):
            yield members


@settings(max_examples=40)
@given(designs, software, limit, limit)
def test_the_fastest_set_within_a_budget_is_found(listed, spent, max_area, max_power):
    budget = Budget(max_area, max_power)
    combiner = Combiner([timeline("x", spent)], tables(listed), budget)
    rows = pd.concat([*combiner.alone(), *combiner.combined()])
    allowed = (rows["area_um2"] <= (max_area or math.inf)) & (rows["power_mw"] <= (max_power or math.inf))
    assert (allowed | (rows["scope"] == "alone")).all()
    best = min(
        REST + sum(members[k][0] if k in members else spent[k] for k in KERNELS)
        for members in sets_within(listed, budget)
    )
    assert min([REST + sum(spent.values()), *rows["system_cycles"][allowed]]) == best


@settings(max_examples=40)
@given(designs, software, software, st.integers(3, 20))
def test_the_best_shared_set_is_found(listed, first, second, max_area):
    del second["c"]
    spent = [first, second]
    combiner = Combiner([timeline("x", first), timeline("y", second)], tables(listed), Budget())

    def speedup(members, n):
        return (REST + sum(spent[n].values())) / (
            REST + sum(min(own, members[k][n]) if k in members else own for k, own in spent[n].items())
        )

    best = max(speedup(members, 0) * speedup(members, 1) for members in sets_within(listed, Budget(max_area)))
    found = list(combiner.shared())
    assert (best_shared(pd.concat(found), max_area)["speedup"].prod() if found else 1) == pytest.approx(best)


def test_an_idle_accelerator_leaks_for_the_whole_workload():
    designs = tables({"a": [(500, 500, 1, 1)]})
    designs["a"] = designs["a"].assign(**{"leakage_mw": HOST.power_mw, "call_energy_nj.x": 6000 * 250e-3})
    (row,) = next(Combiner([timeline("x", {"a": 2000})], designs, Budget()).alone()).to_dict("records")
    assert (row["system_cycles"], row["speedup"]) == (1500, 2)
    assert row["edp_gain"] == pytest.approx(2 * 2 / 2)
