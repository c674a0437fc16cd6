"""Picks and recommendations of real runs: like with like, for one call, and the same however a run is cut."""

import pytest

import pqdse
from pqdse_analytics import recommend, select

SOURCE = """#include <stdint.h>
__attribute__((noinline)) void blend(uint32_t out[8], const uint32_t in[8], const uint8_t map[8]) {
  for (int i = 0; i < 8; i++) out[i] = in[map[i] & 7] % 3329 * in[i] % 7681;
  for (int i = 0; i < 8; i++) out[7 - i] = out[i] % 12289 * in[0] % 3329;
}
static uint32_t out[8], in[8] = {9, 99, 999, 9999, 99999};
static uint8_t map[8] = {3, 1, 4, 1, 5};
__attribute__((noinline)) void job(void) { for (int i = 0; i < 20; i++) blend(out, in, map); }
int main(void) { in[7] = map[7] = 6; job(); return FAILS; }
"""
SPACE = {
    "schedule": "dataflow",
    "memory": ["scratchpad", "dma", "cache"],
    "unroll": [1, 2, 8],
    "cache_ports": [1, 4],
    "cache_misses_in_flight": [1, 16],
    "clock_ns": [1, 2.5],
}
FIGURES = ["designs", "speedup", "area_um2"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("choices")
    (folder / "blend.c").write_text(SOURCE)

    def run(name, fails=0, **changes):
        program = {"sources": str(folder / "blend.c"), "cflags": f"-DFAILS={fails}"}
        study = {"kernels": {"blend": program}, "workloads": [{"name": "job", "top": "job", **program}]}
        return pqdse.run(study | {"space": SPACE, "sample": 0} | changes, folder / name, report=False)

    return run


@pytest.fixture(scope="module")
def pruned(run):
    return run("pruned")


@pytest.fixture(scope="module")
def whole(run):
    return run("whole", prune=False)


def test_pruning_changes_no_recommendation(pruned, whole):
    assert (pruned.points["status"] == "pruned").any()
    for limits in [{}, *({"max_power": limit} for limit in whole.points["power_mw"].quantile([0.3, 0.7]))]:
        assert recommend(pruned, **limits)[FIGURES].equals(recommend(whole, **limits)[FIGURES])
    assert len(recommend(whole)) == 1


def test_a_narrowed_run_recommends_what_the_narrowed_study_does(run, pruned):
    narrowed = run("narrowed", space=SPACE | {"memory": "cache", "cache_ports": 1}, prune=False)
    found = recommend(select(pruned, memory="cache", cache_ports=1))
    assert found[FIGURES].to_dict() == recommend(narrowed)[FIGURES].to_dict()


def test_data_that_arrive_for_nothing_compete_only_with_their_like(whole):
    assert "scratchpad" not in set(pqdse.pick(whole)["memory"])
    chosen = whole.points[whole.points["point_id"].isin(recommend(whole)["designs"])]
    assert list(chosen["memory"]) in (["dma"], ["cache"])
    assert set(pqdse.pick(select(whole, memory="scratchpad"))["memory"]) == {"scratchpad"}


def test_a_pick_gives_one_call(whole):
    pick = pqdse.pick(whole).iloc[0]
    row = whole.points.set_index("point_id").loc[pick["point_id"]]
    assert (row["invocations"], pick["invocations"]) == (20, 1)
    assert (pick["cycles"], pick["energy_nj"]) == (round(row["cycles"] / 20), row["energy_nj"] / 20)


def test_a_dataflow_choice_has_its_buildable_design_beside_it(run, whole, cli):
    pick = pqdse.pick(whole).query("buildable_id.notna()").iloc[0]
    (clock,) = set(whole.buildable.loc[whole.buildable["point_id"] == pick["buildable_id"], "clock_ns"])
    static = run("static", space=SPACE | {"schedule": "static", "clock_ns": clock}, prune=False)
    twin = static.points.set_index("point_id").loc[pick["buildable_id"]]
    gain = static.system.set_index("designs").loc[pick["buildable_id"], "speedup"]
    assert (pick["buildable_cycles"], pick["buildable_area_um2"]) == (
        round(twin["cycles"] / 20),
        twin["area_um2"],
    )
    assert pick["buildable_speedup"] == pytest.approx(gain)
    assert pqdse.pick(static)["buildable_id"].isna().all()
    assert "as built: " in cli("pick", whole.folder).stdout


def test_a_failed_self_check_stays_with_the_run(run, whole, cli):
    failing = run("failing", fails=3, space={})
    assert "status 3" in failing.manifest["failed_checks"]["blend"]
    assert "The self-check of blend failed" in cli("pick", failing.folder).stdout
    assert not whole.manifest["failed_checks"]
