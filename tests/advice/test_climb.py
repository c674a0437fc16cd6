"""The climb against trying every point, and the choice under requirements against trying every set."""

import itertools
import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqdse
from pqdse.host.record import Context, Execution
from pqdse.soc.preset import load_soc
from pqdse.system.best_set import best_sets, merits
from pqdse.system.combine import Budget, system_rows
from pqdse.system.timeline import Timeline

pytestmark = pytest.mark.slow

LOOPS = """
void work(short a[256], const short b[256], unsigned char packed[64]) {
products:
  for (int i = 0; i < 256; i++) a[i] = a[i] * b[i] >> 3;
sums:
  for (int i = 0; i < 256; i++) a[i] += b[i];
packing:
  for (int i = 0; i < 64; i++) packed[i] = a[i] ^ b[i];
}
int main(void) { static short a[256], b[256]; static unsigned char packed[64]; work(a, b, packed); }
"""
LANES = [1, 2, 4, 8]
SPACE = {
    "pipelining": True,
    "shared_ports": [1, 2, 4],
    "shared_width": [8, 16],
    **{f"unroll.{loop}": LANES for loop in ("products", "sums", "packing")},
}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    (source := tmp_path_factory.mktemp("loops") / "loops.c").write_text(LOOPS)

    def points(**keys):
        study = {"soc": "ibex", "kernels": {"work": {"sources": [str(source)]}}, "space": SPACE, **keys}
        return pqdse.run(study, tmp_path_factory.mktemp("run"), jobs=1, report=False).points

    return points, points(prune=False)


@pytest.mark.parametrize("quantile", [0.15, 0.5, 0.85])
def test_a_fifth_of_the_points_come_near_the_best_within_a_budget(sweep, quantile):
    points, every = sweep
    area = every["area_um2"].quantile(quantile)
    climbed = points(search={"method": "climb", "budget": len(every) // 5}, budget={"max_area": area})
    assert len(climbed) <= len(every) // 5
    assert climbed["point_id"].is_unique
    found, best = (each.loc[each["area_um2"] <= area, "cycles"].min() for each in (climbed, every))
    assert found <= 1.05 * best


# `outer` calls `inner`, which the top calls too. `both` is a joint kernel of `inner` and `other`.
FUNCTIONS = {"outer": ("outer",), "inner": ("inner",), "other": ("other",), "both": ("inner", "other")}
cycles = st.integers(1, 20).map(lambda n: 100 * n)
software = st.tuples(cycles, cycles, cycles, cycles)  # outer's own, inner within it, inner beside it, other
designs = st.fixed_dictionaries(
    {name: st.tuples(st.integers(1, 40), st.integers(1, 9)) for name in FUNCTIONS}
)


def timeline(name, spent, **required):
    calls = [("outer", 0), ("inner", 1), ("inner", 0), ("other", 0)]
    contexts = [Context(f, parent, 1, 0, 1, own) for (f, parent), own in zip(calls, spent, strict=True)]
    execution = Execution([Context("top", 0, 1, 0, 1, 100), *contexts], {}, 0)
    return Timeline.of(name, load_soc().host, execution, execution.cycles_per_call, FUNCTIONS)._replace(
        **required
    )


def time_with(members, spent):
    """Every design is quicker than its software."""
    inner = members.get("both", members.get("inner"))
    other = members.get("both", members.get("other", spent[3]))
    return 100 + members.get("outer", spent[0] + (inner or spent[1])) + (inner or spent[2]) + other


@settings(max_examples=15, deadline=None)
@given(designs, software, software, st.integers(1, 5), st.integers(200, 3000), st.integers(5, 20))
def test_the_best_set_that_is_in_time_is_found(listed, first, second, weight, limit, max_area):
    rows = [{"kernel": name, "point_id": name, "area_um2": area} for name, (_, area) in listed.items()]
    calls = dict.fromkeys(["call_cycles.x", "call_cycles.y"], [call for call, _ in listed.values()])  # noqa: RUF024
    rest = {"call_energy_nj.x": 0, "call_energy_nj.y": 0, "leakage_mw": 0, "power_mw": 1}
    points = pd.DataFrame(rows).assign(**calls, **rest, status="simulated", backend="embedded")
    timelines = [timeline("x", first, weight=weight), timeline("y", second, max_cycles=limit)]
    sets = merits(system_rows(points, timelines, Budget(max_area)))
    found = best_sets(sets[sets["workload"] == "all workloads"])["speedup"].tolist()

    speedups = []
    for names in (each for size in range(1, 5) for each in itertools.combinations(FUNCTIONS, size)):
        members = {name: listed[name][0] for name in names}
        if sum(listed[name][1] for name in names) <= max_area and time_with(members, second) <= limit:
            x, y = (time_with({}, spent) / time_with(members, spent) for spent in (first, second))
            speedups.append(math.pow(x**weight * y, 1 / (weight + 1)))
    assert found == pytest.approx(sorted(speedups)[-1:])
