"""What the page says, against the Python rules."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pqdse_analytics import on_front, picks, ranking, recommend, run_front, select, sensitivity
from pqdse_analytics.labels import rounded_up


def assert_agrees_with_python(page, run, workload):
    assert page.picks() == picks(run).query("workload == @workload")["point_id"].tolist()
    best = recommend(run).set_index("workload").loc[workload]
    answer = page.locator(f"[data-workload={workload}]").inner_text()
    assert f"{best['speedup']:.2f}×" in answer
    assert rounded_up(best["area_um2"] / 1e6) in answer
    space = page.rows("design-space-area")
    assert set(space["id"]) == set(run.points["point_id"])
    assert set(space.loc[space["pareto"], "id"]) == set(run.points.loc[run_front(run), "point_id"])
    effects = page.rows("sensitivity-latency_ns").sort_values("order").groupby(["kernel", "title"])["effect"]
    expected = sensitivity(run).groupby(["kernel", "parameter"])["factor"]
    assert effects.ngroups == expected.ngroups
    for key, values in effects:
        np.testing.assert_allclose(10 ** (values - values.iloc[0]), expected.get_group(key), rtol=1e-6)
    ranked = page.rows("ranking").sort_values("title", kind="stable")
    np.testing.assert_allclose(ranked["swing"], ranking(run)["swing"], rtol=1e-6)
    assert ranked["parameter"].tolist() == ranking(run)["parameter"].tolist()


def test_filters_and_limits_reach_every_view_and_agree_with_python(opened, toy):
    page = opened(toy)
    assert page.locator("[data-chart^=sensitivity] .role-legend").first.text_content() == "ntthashcipher"
    assert page.locator("section > h2").first.inner_text() == "What to build"
    page.toggle("Workload", "server")
    assert_agrees_with_python(page, select(toy, workload="server"), "server")
    assert "Only one workload is chosen" in page.inner_text("[data-workload='all workloads']")

    page.toggle("cache_ports", "1")
    page.toggle("cache_ports", "2")
    unlimited = page.rows("sensitivity-latency_ns")
    page.fill("input[name=area]", "0.1")
    page.limit("power", 6)
    part = select(toy, workload="server", cache_ports=[1, 2], max_area=1e5, max_power=6)
    assert_agrees_with_python(page, part, "server")
    assert page.rows("sensitivity-latency_ns").equals(unlimited)
    assert page.inner_text("#passing") == f"{len(part.points)} of 270 points"
    assert page.rows("system-gain")["speedup"].max() == pytest.approx(part.system["speedup"].max())
    assert set(page.rows("by-parameter")["id"]) == set(part.points["point_id"])
    assert set(page.rows("profile")["workload"]) == {"server"}

    assert "No design within the filters" in page.limit("area", "0.000001").inner_text("#answer")
    page.press("Reset")
    assert page.inner_text("#passing") == "270 of 270 points"


def test_a_kernel_that_pays_only_outside_the_filters_has_the_narrowed_studys_picks(opened, make_run):
    run = select(make_run(), workload="server", kernel="hash", cache_size=4096, pipelining=False)
    slow = run.system["designs"].isin(run.points.query("unroll == 1")["point_id"])
    run = replace(run, system=run.system.assign(edp_gain=run.system["edp_gain"].mask(slow, 0.9)))
    page = opened(run, "#?unroll=1")
    assert page.picks() == picks(select(run, unroll=1))["point_id"].tolist() != []
    assert "Not worth offloading: hash" in page.inner_text("#answer")


@pytest.mark.slow
def test_parameters_that_change_together_are_ranked_as_one(opened, make_run):
    run = select(make_run(workloads=False), kernel="ntt")
    tied = replace(run, points=run.points.assign(banks=run.points["unroll"] * 2))
    page = opened(tied)
    pd.testing.assert_frame_equal(ranking(tied), ranking(run))
    np.testing.assert_allclose(page.rows("ranking")["swing"], ranking(run)["swing"], rtol=1e-6)
    assert "banks changes only together with unroll" in page.inner_text("#sensitivity")


def test_names_stay_text(opened, make_run):
    name = "</script><b>x</b><!--'\"=1+1&#?%"
    page = opened(select(make_run(name=name, ntt=name), workload="client"))
    page.locator(".design").first.click()
    page.press("Add to comparison")
    assert page.inner_text("h1") == page.inner_text("#detail h3") == name
    assert name in page.inner_text("#comparison")
    assert name in shlex.split(page.locator(".command code").first.inner_text())
    assert page.locator("b", has_text="x").count() == 0


def test_pruned_and_failed_points_are_accounted_for(opened, make_run, pruned):
    run = select(make_run(), workload="client")
    run = replace(run, points=run.points.assign(reason=np.where(run.points.index % 3 == 0, "sample", "")))
    run = pruned(run, ~run_front(run) & (run.points["reason"] == ""))
    run.points.loc[run.points["status"].eq("pruned").idxmax(), ["status", "reason"]] = ["failed", "timed out"]
    page = opened(run)
    counts = page.rows("outcomes").set_index("outcome")["count"]
    assert counts["pruned: dominated"] == (run.points["status"] == "pruned").sum()
    assert counts["simulated: sample"] == len(page.rows("by-parameter")) == 30
    assert "timed out" in page.inner_text("#pruning")
    assert "1 point failed" in page.inner_text(".notice")
    assert page.limit("area", 0.001).inner_text("#passing") == "0 of 90 points"
    page.toggle("cache_ports", "1")
    page.limit("area", "")
    assert "--exact" in page.inner_text("main")
    assert page.picks() == []
    assert "cannot choose" in page.inner_text("#answer")


@pytest.mark.slow
def test_sign_off_shows_both_simulators_and_follows_the_filters(opened, make_run):
    run = select(make_run(), workload="client")
    confirmed = run.points.iloc[[0, -1]].assign(
        embedded_cycles=[100, 70], cycles=[200, np.nan], cycles_error=[-0.5, np.nan], area_um2_error=0.021
    )
    whole = {"workload": "client", "kernels": "ntt", "cycles": 10, "speedup": 1.23, "embedded_speedup": 1.5}
    page = opened(replace(run, confirmed=confirmed, confirmed_system=pd.DataFrame([whole])))

    def cells():
        return [row.split("\t")[1:] for row in page.locator("#sign-off tbody tr").all_inner_texts()]

    finished = ["100", "200", "\N{MINUS SIGN}50.0%", "+2.1%", "–"]
    workload = ["–", "10", "–", "1.50×", "1.23×"]
    assert cells() == [finished, ["70", "–", "–", "+2.1%", "–"], workload]
    page.toggle("unroll", "1")
    assert cells() == [finished, workload]
    page.locator("#sign-off tbody tr").first.click()
    assert confirmed["point_id"].iloc[0] in page.inner_text("#detail")


@pytest.mark.slow
def test_an_unfinished_run_says_so_and_claims_no_effects(opened, make_run):
    run = make_run(workloads=False)
    page = opened(replace(run, points=run.points[:40], manifest={"complete": False}), width=390)
    assert "unfinished" in page.inner_text(".notice")
    assert page.locator(".notice").bounding_box()["y"] < 200
    assert "Add workloads" not in page.inner_text("#answer")
    assert page.rows("ranking").empty


@pytest.mark.slow
def test_a_run_of_over_40_000_points_is_thinned_but_keeps_every_front_point(opened, make_run):
    space = {
        "unroll": range(1, 101),
        "pipelining": [False, True],
        "cache_ports": range(1, 17),
        "cache_size": [512 << doublings for doublings in range(7)],
    }
    run = make_run(space=space, workloads=False)
    page = opened(run)
    kept = set(page.evaluate("report.points.map((point) => point.point_id)"))
    assert set(run.points.loc[on_front(run.points), "point_id"]) < kept
    assert len(kept) < 42_000
    assert page.picks() == picks(run)["point_id"].tolist()
    assert page.inner_text("#passing") == "67,200 of 67,200 points"
    assert "random part" in page.inner_text(".notice")
    page.get_by_label("unroll to").select_option("4")
    assert set(page.rows("sensitivity-latency_ns").query("title == 'unroll'")["value"]) == set("1234")
    assert page.picks() == []


@pytest.mark.parametrize(("size", "status"), [(0, "simulated"), (1, "simulated"), (2, "failed")])
def test_a_run_with_next_to_nothing_still_opens(opened, make_run, size, status):
    run = make_run(workloads=False)
    page = opened(replace(run, points=run.points[:size].assign(status=status)))
    assert page.inner_text("#passing") == f"{size} of {size} points"
    assert page.locator(".pick").count() == (3 if size == 1 else 0)


@pytest.mark.slow
def test_sign_off_shows_the_rtl_and_wrong_outputs(opened, make_run):
    run = select(make_run(), workload="client")
    right = {"workload": "client", "kernels": "ntt", "backend": "ibex-rtl", "outputs_match": True}
    right |= {"cycles": 10, "embedded_cycles": 9, "speedup": 1.23, "embedded_speedup": 1.5}
    wrong = right | {"outputs_match": False, "reason": "<b>x</b> differs"}
    page = opened(replace(run, confirmed_system=pd.DataFrame([right, wrong])))
    rows = [row.split("\t")[1:] for row in page.locator("#sign-off tbody tr").all_inner_texts()]
    figures = ["9", "10", "–", "1.50×", "1.23×"]
    assert rows == [[*figures, "match"], [*figures, "wrong: <b>x</b> differs"]]
    assert "gem5" not in page.inner_text("#sign-off")
