"""`advise` on a toy scheme, from its C to the recommended set."""

import math
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import pqdse
from pqdse.api.export_system import recommended_set
from pqdse.results.sets import recommend
from pqdse.system.best_set import ALL_WORKLOADS
from pqdse_analytics.advice import describe_advice, front, require_met
from pqdse_analytics.elastic.documents import documents

TOY = Path(__file__).with_name("toy.c")
KGE = 798


def chosen(run):
    """The kernels' functions, and the whole-workload rows."""
    found = recommended_set(run.folder, None)
    functions = {name for point in found.points for name in found.study.kernels[point["kernel"]].functions}
    return functions, pd.DataFrame(found.rows).set_index("workload")


def test_both_operations_share_one_accelerator_within_the_budget(advised):
    functions, rows = chosen(advised)
    assert functions == {"unseal", "digest", "scale"}
    assert rows["kernels"].nunique() == 1
    assert "+" not in rows["kernels"].iloc[0]
    assert (rows["area_um2"] <= 30 * KGE).all()
    assert (rows["speedup"] > 8).all()


def test_a_static_function_that_the_compiler_inlines_is_on_the_front(advised):
    assert "permute" not in set(pqdse.profile(TOY, top="unseal", soc="ibex").functions["function"])
    assert "permute" in set(front(advised)["kernels"])


def test_the_weights_enter_the_mean(advised):
    _, rows = chosen(advised)
    mean = recommend(advised).set_index("workload").loc[ALL_WORKLOADS, "speedup"]
    assert mean == pytest.approx((rows.loc["seal", "speedup"] ** 3 * rows.loc["unseal", "speedup"]) ** 0.25)


def test_it_says_what_stays_in_software_and_why(advised):
    assert "seal, " in (text := describe_advice(advised))
    assert "It draws random bytes" in text
    tree = advised.manifest["call_trees"]["seal"]
    assert tree[0]["cycles"] == chosen(advised)[1].loc["seal", "baseline_cycles"]
    assert {node["function"]: node["calls"] for node in tree}["permute"] == 36


def test_the_study_repeats_the_run_and_resumes_it(advised, tmp_path):
    again = pqdse.run(advised.folder / "study.yaml", tmp_path, report=False, jobs=2)
    pd.testing.assert_frame_equal(again.points, advised.points)
    pd.testing.assert_frame_equal(again.system, advised.system)
    pqdse.run(advised.folder / "study.yaml", tmp_path, report=False)
    counts = pqdse.status(tmp_path)["kernels"].values()
    assert sum(each["simulated"] for each in counts) == 0


@pytest.mark.slow
def test_a_cluster_climbs_the_same_way(advised, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        study = advised.folder / "study.yaml"
        again = pqdse.run(study, tmp_path, scheduler=cluster.scheduler_address, report=False)
    pd.testing.assert_frame_equal(again.points, advised.points)


def test_every_row_has_a_document(advised):
    assert sum(map(len, documents(advised, "now"))) == len(advised.points) + len(advised.system)


def test_an_edited_study_is_never_replaced(advise, tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    with pytest.raises(pqdse.InputError, match=r"study\.yaml was not written by pqdse"):
        advise(out=tmp_path)
    assert (tmp_path / "study.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("requirements", "message"),
    [
        ({"top": []}, "name the operation"),
        ({"top": "sael"}, "Did you mean 'seal'"),
        ({"weights": {"sael": 2}}, "'sael' is not one of the operations"),
        ({"weights": {"seal": -1}}, "weight"),
        ({"max_time": "soon"}, "'soon' is not a positive number of host cycles"),
        ({"max_area": "1kGE"}, r"(?s)no function .* over the budget"),
        ({"settings": {"unroll.line3": 2}}, "is of one kernel"),
        ({"constant_time": True, "public": ["cuont"]}, "Did you mean 'count'"),
        ({"cores": {"premute": {"cycles": 9, "area": 9}}}, "Did you mean 'permute'"),
    ],
)
def test_bad_requirements_are_named_and_nothing_is_written(advise, tmp_path, requirements, message):
    with pytest.raises(pqdse.InputError, match=message):
        advise(out=tmp_path / "out", **requirements)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_small_budget_gets_a_part_of_the_work(advise):
    run = advise(max_area="12kGE")
    functions, rows = chosen(run)
    assert "unseal" not in functions
    assert (rows["area_um2"] <= 12 * KGE).all()
    assert (rows["speedup"] > 2).all()


@pytest.mark.slow
def test_a_limit_on_time_gets_the_smallest_set_that_meets_it(advise, advised):
    run = advise(max_area="30kGE", max_time="0.12ms")
    _, rows = chosen(run)
    assert (rows["system_cycles"] <= 12_000).all()
    assert rows["area_um2"].iloc[0] < chosen(advised)[1]["area_um2"].iloc[0]
    late = advise(max_area="30kGE", max_tail_time={"seal": 100})
    assert "The fastest within the budget" in describe_advice(late)
    with pytest.raises(pqdse.PqdseError, match="fast enough for seal"):
        require_met(late)


@pytest.mark.slow
def test_a_limit_on_power_holds(advise, advised):
    limit = 0.7 * chosen(advised)[1]["power_mw"].iloc[0]
    _, rows = chosen(advise(max_power=limit))
    assert (rows["power_mw"] <= limit).all()
    assert (rows["speedup"] > 2).all()


@pytest.mark.slow
def test_what_branches_on_a_secret_stays_in_software(advise):
    run = advise("unseal", constant_time=True, public=["count"])
    assert chosen(run)[0] == {"digest", "scale"}
    assert "not constant-time" in run.manifest["study"]["passed_over"]["unseal"]
    assert chosen(advise("unseal", constant_time=True))[0] == {"permute", "scale"}


@pytest.mark.slow
def test_every_design_has_the_protection_that_is_required(advise):
    run = advise("unseal", masking=1, fault_detection="duplication", public=["count"], points=6)
    assert set(zip(run.points["masking"], run.points["fault_detection"], strict=True)) == {(1, "duplication")}
    assert (run.points["random_bits"].dropna() > 0).any()


@pytest.mark.slow
def test_an_existing_core_is_used_where_it_wins(advise):
    run = advise("seal", max_area="4kGE", cores={"permute": {"cycles": 10, "area": "3kGE"}})
    (row,) = run.system.to_dict("records")
    permute = next(node for node in run.manifest["call_trees"]["seal"] if node["function"] == "permute")
    call = run.points["offload_host_cycles"].item()
    assert 10 < call < 100
    assert row["system_cycles"] == row["baseline_cycles"] - permute["cycles"] + 36 * call
    assert math.isclose(row["area_um2"], 3 * KGE)
    with pytest.raises(pqdse.InputError, match="existing core permute_core"):
        pqdse.export_system(run.folder, run.folder / "block")


@pytest.mark.slow
def test_the_advice_holds_on_the_rtl(advised, tmp_path):
    rows = pqdse.confirm_rtl(advised.folder)
    assert rows["outputs_match"].all()
    assert (rows["cycles_error"].abs() < 0.03).all()
    (point,) = recommended_set(advised.folder, None).points
    spec = pqdse.export_pick(advised.folder, tmp_path, point=point["point_id"], verify=True, calls=20)
    assert spec["verification"]["random_calls"] >= 20
    command = [sys.executable, "-m", "pqdse", "cosim", tmp_path, TOY]
    printed = subprocess.run(command, capture_output=True, text=True, check=True)
    subprocess.run(["cc", TOY, "-o", tmp_path / "toy"], check=True)
    assert (
        printed.stdout
        == subprocess.run([tmp_path / "toy"], capture_output=True, text=True, check=True).stdout
    )
    assert "5 calls" in printed.stderr


@pytest.mark.slow
def test_the_command_advises_beside_the_default_host(tmp_path):
    words = ["advise", TOY, "--top", "seal", "--weight", "seal=2", "--points", "8", "--out", tmp_path]
    done = subprocess.run([sys.executable, "-m", "pqdse", *words], capture_output=True, text=True, check=True)
    assert "Trying digest" in done.stderr
    assert "\nIn hardware:\n" in done.stdout
    assert (tmp_path / "report.html").is_file()
