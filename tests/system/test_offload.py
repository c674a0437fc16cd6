"""A user's own workload with accelerators attached."""

import pickle
from functools import partial

import pandas as pd
import pytest

from pqdse.base.errors import InputError
from pqdse.design.model import COLD
from pqdse.design.point import make_point
from pqdse.explore.models import open_model
from pqdse.program.catalog import bundled_kernel, bundled_workload
from pqdse.program.kernel import Kernel, Workload
from pqdse.soc.preset import load_soc
from pqdse.system.combine import Budget, system_rows
from pqdse.system.workloads import System

OPENER = partial(open_model, "embedded", technology="aladdin-40nm")
POINTS = [
    make_point({"unroll": lanes, "pipelining": True, "cache_ports": ports, "clock_ns": clock})
    for lanes, ports, clock in [(1, 1, 10), (8, 4, 10), (8, 4, 1), (32, 8, 1)]
]
LIBRARY = """
void mix(unsigned *a, const unsigned *key, int n) {
  for (int i = 0; i < n; i++) a[i] = (a[i] * a[i] + key[i]) % 12289;
}
void twice(unsigned *a, const unsigned *key, int n) { mix(a, key, n); mix(a, key, n); }
"""
MAIN = """
void mix(unsigned *, const unsigned *, int), twice(unsigned *, const unsigned *, int);
_Alignas(4096) unsigned a[4096], key[4096];
volatile unsigned *const seen = a, sink;
void job(void) {{ for (int call = 0; call < {calls}; call++) {{ {body} }} }}
int main(void) {{ job(); }}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A System, from the bodies of its workloads' loops."""
    folder = tmp_path_factory.mktemp("offload")
    (folder / "library.c").write_text(LIBRARY)

    def sources(name, body, calls):
        (folder / f"{name}.c").write_text(MAIN.format(body=body, calls=calls))
        return folder / "library.c", folder / f"{name}.c"

    def build(bodies, kernels=("mix",), calls=20, baselines=None):
        own = {
            name: Kernel(name, sources(name, f"{name}(a, key, 128);", 1), name, folder) for name in kernels
        }
        workloads = [
            Workload(
                name, sources(name, body, calls), "job", folder, kernels, baseline=(baselines or {}).get(name)
            )
            for name, body in bodies.items()
        ]
        return System(workloads, own, load_soc(), 2)

    return build


def rows_of(system, points):
    return system_rows(points, list(system.timelines.values()), Budget())


def table(attached):
    rows = pd.DataFrame(attached.evaluate(POINTS))
    return rows.assign(
        kernel=attached.kernel, backend="embedded", point_id=[f"{attached.kernel}{n}" for n in rows.index]
    )


@pytest.fixture(scope="module")
def habits(study):
    system = study(
        {
            "leaves": "mix(a, key, 128);",
            "reads": "mix(a, key, 128); for (int i = 0; i < 128; i += 16) sink += seen[i + (sink >> 31)];",
            "writes": "for (int i = 0; i < 128; i += 16) seen[i] = i; mix(a, key, 128);",
        }
    )
    return system, system.attach("mix", OPENER)


def test_a_call_starts_where_the_host_left_the_lines(habits):
    starts = {name: [dict(start.arrays) for start in use.starts] for name, use in habits[1].uses.items()}
    assert starts["leaves"] == starts["reads"] == [{"a": "accelerator", "key": "accelerator"}]
    assert starts["writes"] == [{"a": "host", "key": "accelerator"}]


def test_the_host_pays_for_the_lines_that_it_takes_back(habits):
    overheads = {name: timeline.overheads["mix"] for name, timeline in habits[0].timelines.items()}
    eight_misses = 8 * 2 * 50
    assert overheads["leaves"] < 60
    assert overheads["reads"] > 0.8 * eight_misses


def test_a_row_is_the_workload_less_the_kernel_plus_its_calls(habits):
    system, attached = habits
    points = table(attached)
    rows = rows_of(system, points).query("workload == 'leaves' and scope == 'alone'")
    # Nearly all of this workload is the kernel, and a warm call beats a cold one.
    assert rows["system_cycles"].to_numpy() == pytest.approx(20 * points["call_cycles.leaves"], rel=0.15)
    assert (points["call_cycles.leaves"] < points["offload_host_cycles"]).all()
    assert rows["edp_gain"].to_numpy() == pytest.approx(rows["speedup"] ** 2, rel=0.05)


def test_the_break_even_test_never_drops_a_design_that_gains(habits):
    system, attached = habits
    copy = pickle.loads(pickle.dumps(attached))
    gains, hopes = copy.standing(copy.evaluate(POINTS)).gains, copy.outlook(POINTS).gains
    rows = rows_of(system, table(attached)).query("scope == 'alone'")
    assert copy.fingerprint == attached.fingerprint
    assert gains.T.ravel().tolist() == (rows["edp_gain"] > 1).tolist()
    assert gains.any()
    assert not hopes.all()
    assert (hopes | ~gains).all()


def test_calls_of_another_size_are_traced_as_the_workload_makes_them(study):
    system = study(
        {"same": "mix(a, key, 128);", "larger": "mix(a, key, 512);"}, calls=2, baselines={"same": "larger"}
    )
    points = table(system.attach("mix", OPENER))
    assert points["call_cycles.larger"][0] == pytest.approx(4 * points["call_cycles.same"][0], rel=0.15)
    assert rows_of(system, points)["baseline_cycles"].nunique() == 1


def test_too_many_calls_of_another_size_are_refused(study):
    with pytest.raises(InputError, match="'huge' calls the kernel 'mix' with other sizes"):
        study({"huge": "mix(a, key, 4096);"}, calls=150).attach("mix", OPENER)


def test_a_kernel_inside_an_offloaded_one_is_not_counted_again(study):
    system = study({"nested": "twice(a, key, 128);"}, kernels=("mix", "twice"))
    timeline = system.timelines["nested"]
    assert timeline.callers() == {"twice"}
    assert timeline.exchange("mix", ["mix"])[0] == 40
    assert timeline.exchange("mix", ["mix", "twice"]) == (0, 0)


def test_a_long_call_is_priced_from_the_cold_row():
    system = System([bundled_workload("newhope-server")], {"ntt1024": bundled_kernel("ntt1024")}, load_soc())
    assert system.attach("ntt1024", OPENER).uses["newhope-server"].starts == {COLD: pytest.approx(1)}
