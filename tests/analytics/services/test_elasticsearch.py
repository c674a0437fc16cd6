"""Publishing, and every Kibana panel, against a real server."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import elasticsearch
import numpy as np
import pandas as pd
import pytest
import vl_convert
from elasticsearch import helpers

import pqdse
from pqdse.base.errors import PqdseError
from pqdse.system.best_set import is_shared
from pqdse_analytics import design_space, picks, publish, run_front, select, sensitivity
from pqdse_analytics.effects import partial_effects, unbiased
from pqdse_analytics.elastic import panels, servers
from pqdse_analytics.elastic.kibana import saved_objects
from pqdse_analytics.labels import outcomes

pytestmark = pytest.mark.services

INDEX = servers.DEFAULT_INDEX
AWKWARD = "</script><b>x=1+1"
DRAWN = [
    *("panel", "kernel", "kernels", "workload", "role", "front_id", "setting", "outcome", "measure", "text"),
    *("count", "sum_count", "factor", "gain", "speedup", "latency_ns", "energy_nj", "power_mw", "area_um2"),
]
# A scene graph holds no data, so each mark is made to carry these fields of its datum as its description.
AS_JSON = """(isString(datum.{0}) ? '"' + datum.{0} + '"' : isValid(datum.{0}) ? datum.{0} : 'null')"""
DATUM_AS_JSON = "'[' + " + " + ',' + ".join(map(AS_JSON.format, DRAWN)) + " + ']'"
PANELS = {
    saved["id"].removeprefix(f"{INDEX}-"): json.loads(saved["attributes"]["visState"])["params"]["spec"]
    for saved in saved_objects()
    if saved["type"] == "visualization"
}


def stored(client, run, index=INDEX):
    query = {"query": {"term": {"run_id": run.manifest["run_id"]}}}
    return pd.DataFrame([hit["_source"] for hit in helpers.scan(client, index=index, query=query)])


@pytest.fixture(scope="module")
def paper(server, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    cli("run", "paper", "--out", folder, "--publish", "--elasticsearch", server.url)
    cli("publish", folder, "--elasticsearch", server.url)
    return pqdse.load(folder)


@pytest.fixture(scope="module")
def other(server, make_run):
    """A second user's run in the same index, with awkward names, a per-loop parameter and a sign-off."""
    run = make_run(name=AWKWARD, ntt=AWKWARD)
    run.points.insert(4, "unroll.rounds", run.points["unroll"])
    confirmed = run.points.head(3).assign(backend="gem5-aladdin", log="gem5.log")
    whole = pd.DataFrame(
        {"kernels": ["", AWKWARD], "designs": ["", confirmed["point_id"][0]], "speedup": [1, 1.5]}
    )
    whole = whole.assign(workload="server", cycles=1000.5, status="simulated")
    in_rtl = {"backend": "ibex-rtl", "outputs_match": True, "embedded_cycles": 990, "cycles_error": -0.01}
    whole = pd.concat(
        [whole.assign(backend="gem5-aladdin"), whole.tail(1).assign(**in_rtl)], ignore_index=True
    )
    run = replace(run, manifest={"run_id": "other"}, confirmed=confirmed, confirmed_system=whole)
    publish(run, server.url)
    return run


def test_publishing_twice_stores_each_row_once(client, paper, other):
    documents = stored(client, paper)
    points = documents[documents["kind"] == "point"].set_index("point_id").loc[paper.points["point_id"]]
    assert len(points) == len(paper.points) >= 4000
    np.testing.assert_allclose(points["energy_nj"].astype(float), paper.points["energy_nj"].astype(float))
    assert points["pareto"].tolist() == run_front(paper).tolist()
    picked = {(point, name) for point, names in points["pick"].dropna().items() for name in names}
    assert picked == set(picks(paper)[["point_id", "pick"]].itertuples(index=False, name=None))
    system = documents[documents["kind"] == "system"]
    key = ["workload", "designs", "scope"]
    assert sorted(system[key].values.tolist()) == sorted(paper.system[key].values.tolist()) != []


def test_awkward_names_loop_parameters_and_sign_offs_are_plain_fields(client, other):
    def count(**terms):
        query = {"bool": {"filter": [{"term": {name: value}} for name, value in terms.items()]}}
        return client.count(index=INDEX, query=query)["count"]

    assert count(study=AWKWARD, kernel=AWKWARD, kind="point", confirmed=False) == 90
    assert count(study=AWKWARD, kernel=AWKWARD, kind="system", confirmed=False) == 2 * 90 + 3
    assert count(study=AWKWARD, backend="gem5-aladdin", confirmed=True) == 3 + 2
    assert count(study=AWKWARD, backend="ibex-rtl", confirmed=True, outputs_match=True) == 1
    marks = rendered(
        client, json.loads(PANELS["system-gain"]), [{"match_phrase": {"backend": "gem5-aladdin"}}]
    )
    assert named(marks, "gains")[["kernels", "gain"]].values.tolist() == [[AWKWARD, 1.5]]
    assert count(kind="point", **{"unroll.rounds": 16}) == (other.points["unroll"] == 16).sum()


def rendered(client, spec, keep, drop=()):
    """The marks that a panel draws, as (name, datum). The clauses are replaced as Kibana replaces them."""
    context = {"must": [], "filter": list(keep), "must_not": list(drop)}
    url = spec["data"].pop("url")
    query = url["body"]["query"]["bool"]
    for clause, items in query.items():
        place = items.index(f"%dashboard_context-{clause}_clause%")
        items[place : place + 1] = context[clause]
    spec["data"]["values"] = client.search(index=url["index"], **url["body"]).body
    spec["layer"][0]["transform"].pop()  # the choice of one chart, so that all are drawn at once
    vega = vl_convert.vegalite_to_vega(spec)
    for mark in walk(vega, "marks"):
        if mark.get("type") in ("symbol", "rect", "text"):
            mark["encode"]["update"]["description"] = {"signal": DATUM_AS_JSON}
    scene = vl_convert.vega_to_scenegraph(vega)["scenegraph"]
    rows = [
        [mark["name"], *json.loads(item["description"])]
        for mark in walk(scene, "items")
        if mark.get("role") == "mark" and mark["marktype"] in ("symbol", "rect", "text")
        for item in mark["items"]
    ]
    return pd.DataFrame(rows, columns=["mark", *DRAWN])


def walk(node, children):
    yield node
    for child in node.get(children, []):
        yield from walk(child, children)


def named(marks, *names):
    return marks[marks["mark"].str.contains("|".join(names))]


def close(drawn, expected):
    drawn, expected = drawn.sort_index(), expected.sort_index()
    assert drawn.index.tolist() == expected.index.tolist() != []
    np.testing.assert_allclose(drawn.astype(float), expected.astype(float), rtol=1e-9)


def check_design_space(marks, run, passes, variant):
    cost = {"power": "power_mw", "area": "area_um2"}[variant]
    space = design_space(run)
    space = space[passes(space)].assign(front_id=lambda rows: rows["point_id"])
    key = ["workload", "front_id"]
    front = named(marks, "front").drop_duplicates(key).set_index(key)
    close(front[["latency_ns", cost]], space[space["pareto"]].set_index(key)[["latency_ns", cost]])
    others, rest = named(marks, "others"), space[~space["pareto"]]
    assert others["count"].sum() == len(rest)
    assert (others["count"] * others[cost]).sum() == pytest.approx(rest[cost].sum())
    chosen = picks(run)[lambda rows: passes(rows)]
    drawn = named(marks, "picks")[["workload", "front_id", "role"]]
    assert sorted(drawn.values.tolist()) == sorted(chosen[["workload", "point_id", "pick"]].values.tolist())
    return len(space)


def check_outcomes(marks, run, passes, _):
    points = run.points[passes(run.points)]
    expected = points.groupby([points["kernel"].astype(str), outcomes(points)]).size()
    close(marks.dropna(subset="outcome").set_index(["kernel", "outcome"])["sum_count"], expected)
    return len(points)


def check_effect(marks, run, passes, name):
    expected, total = {}, 0
    for kernel, rows in unbiased(run).groupby("kernel", observed=True):
        effects = partial_effects(rows, "latency_ns")
        if name in effects and passes(rows).any():
            means = effects.loc[passes(rows), name].groupby(rows[name]).mean()
            expected |= {(kernel, value): 10 ** (mean - means.iloc[0]) for value, mean in means.items()}
            total += passes(rows).sum()
    close(named(marks, "effects").set_index(["kernel", "setting"])["factor"], pd.Series(expected))
    return total


def check_by(marks, run, passes, name):
    rows, drawn = unbiased(run)[lambda rows: passes(rows)], marks.dropna(subset="setting")
    sums = (drawn["count"] * drawn["power_mw"]).groupby([drawn["kernel"], drawn["setting"]]).sum()
    close(sums, rows.groupby([rows["kernel"].astype(str), name])["power_mw"].sum())
    return len(rows)


def check_system(marks, run, passes, variant):
    rows = run.system[~is_shared(run.system)].astype({"workload": str, "kernels": str})
    rows = rows[passes(rows)]
    best = rows.groupby(["workload", "kernels"])[["speedup", "edp_gain"]].max()
    marks = marks.assign(workload=marks["panel"].str.split(" · ").str[0])
    if variant == "gain":
        drawn = named(marks, "gains").pivot_table("gain", ["workload", "kernels"], "measure")
        close(drawn[["speed-up", "EDP gain"]], best)
    else:
        steps = named(marks, "steps")
        close(steps.groupby(["workload", "kernels"])["speedup"].max(), best.query("speedup >= 1")["speedup"])
        for step in steps.itertuples():
            same = rows[(rows["workload"] == step.workload) & (rows["kernels"] == step.kernels)]
            reached = same.loc[same["area_um2"] <= step.area_um2 * (1 + 1e-9), "speedup"].max()
            assert step.speedup == pytest.approx(reached)
    return len(rows)


def check_comparison(marks, run, passes, variant):
    columns = ["latency_ns", {"area": "area_um2", "energy": "energy_nj"}[variant]]
    front = run.points[run_front(run) & passes(run.points)]
    close(named(marks, "front").set_index("front_id")[columns], front.set_index("point_id")[columns])
    return len(front)


CHECKS = {
    "design-space": check_design_space,
    "outcomes": check_outcomes,
    "effect": check_effect,
    "by": check_by,
    "system": check_system,
    "comparison": check_comparison,
}


def coverage(marks):
    return named(marks, "coverage")["text"].item()


@pytest.mark.parametrize("name", PANELS)
def test_panel_draws_what_pandas_computes_under_dashboard_filters(client, paper, other, name):
    limit = float(paper.points["area_um2"].quantile(0.8)) * 1.0001
    keep = [{"match_phrase": {"run": f"paper ({paper.manifest['run_id'][:8]})"}}]
    marks = rendered(client, json.loads(PANELS[name]), keep, drop=[{"range": {"area_um2": {"gt": limit}}}])
    kind = next(kind for kind in CHECKS if name.startswith(kind))

    def passes(rows):
        return ~(rows["area_um2"].astype(float) > limit)

    total = CHECKS[kind](marks, paper, passes, name.removeprefix(f"{kind}-"))
    assert coverage(marks) == f"All {total:,} matching rows"


def test_unfiltered_effects_equal_the_api_and_awkward_names_stay_text(client, other):
    marks = rendered(client, json.loads(PANELS["effect-unroll"]), [{"match_phrase": {"study": AWKWARD}}])
    expected = sensitivity(other).query("parameter == 'unroll'").set_index(["kernel", "value"])["factor"]
    close(named(marks, "effects").set_index(["kernel", "setting"])["factor"], expected)


def test_a_panel_says_when_it_is_cut_short_and_survives_an_empty_filter(client, other, monkeypatch):
    monkeypatch.setattr(panels, "MOST_GROUPS", 10)
    panel = panels.dashboards()["design space"][0]
    assert coverage(rendered(client, panels.kibana_spec(panel, INDEX), [])).startswith("INCOMPLETE")
    nothing = [{"match_phrase": {"kernel": "absent"}}]
    assert coverage(rendered(client, panels.kibana_spec(panel, INDEX), nothing)) == "All 0 matching rows"


def test_rows_that_a_run_no_longer_has_are_removed(server, client, toy):
    run = replace(toy, manifest={"run_id": "shrinking"})
    before = publish(run, server.url, index="shrinking")
    after = publish(select(run, kernel="ntt"), server.url, index="shrinking")
    assert len(stored(client, run, "shrinking")) == after.documents == before.documents - after.removed == 270


def test_an_edited_template_is_kept_unless_overwriting_is_asked_for(server, client, toy):
    def template():
        (found,) = client.indices.get_index_template(name="edited")["index_templates"]
        return found["index_template"]

    run = select(toy, kernel="cipher")
    publish(run, server.url, index="edited")
    ours = template()
    edited = ours | {"template": ours["template"] | {"settings": {"index": {"number_of_replicas": "0"}}}}
    client.indices.put_index_template(name="edited", body=edited)
    publish(run, server.url, index="edited")
    assert template() == edited
    publish(run, server.url, index="edited", overwrite=True)
    assert template() == ours


def test_rejected_documents_fail_with_their_count_and_cause(server, toy):
    points = toy.points.astype({"multipliers": object})
    points.loc[:4, "multipliers"] = "many"
    with pytest.raises(PqdseError, match=r"rejected 5 of 633 documents: 5 for document_parsing.*multipliers"):
        publish(replace(toy, points=points), server.url, index="rejecting")


def test_an_unknown_certificate_and_a_wrong_password_are_refused(server, toy, monkeypatch):
    monkeypatch.setenv(servers.PASSWORD, "not-the-password")
    with pytest.raises(PqdseError, match="refused the login") as refusal:
        publish(toy, server.url)
    assert "not-the-password" not in str(refusal.value)
    monkeypatch.delenv(servers.CA_CERTS)
    with pytest.raises(PqdseError, match="failed the TLS check"):
        publish(toy, server.url)


def test_a_user_with_the_documented_privileges_can_publish(server, client, toy, monkeypatch):
    monkeypatch.setenv(servers.USERNAME, "publisher")
    assert publish(toy, server.url, index="granted").documents == client.count(index="granted")["count"]
    with pytest.raises(PqdseError, match="unauthorized"):
        publish(toy, server.url, index="forbidden")


def test_a_server_killed_in_mid_publish_is_a_clear_error_and_a_retry_completes(server, client, make_run):
    space = {
        "unroll": range(1, 501),
        "pipelining": [False, True],
        "cache_ports": [1, 2, 3, 4],
        "cache_size": [1024, 2048],
    }
    run = replace(make_run(space=space, workloads=False), manifest={"run_id": "large"})

    def indexed():
        try:
            return client.indices.stats(index="large")["_all"]["primaries"]["indexing"]["index_total"]
        except (elasticsearch.NotFoundError, KeyError):
            return 0

    with ThreadPoolExecutor(1) as pool:
        attempt = pool.submit(publish, run, server.url, index="large")
        while not attempt.done() and indexed() < 3000:
            time.sleep(0.05)
        server.kill()
        with pytest.raises(PqdseError, match=r"does not answer.*publish again"):
            attempt.result()
    server.start()
    client.indices.refresh(index="large")
    assert client.count(index="large")["count"] < len(run.points)
    publish(run, server.url, index="large")
    assert sorted(stored(client, run, "large")["point_id"]) == sorted(run.points["point_id"])
    marks = rendered(client, panels.kibana_spec(panels.dashboards()["design space"][0], "large"), [])
    assert coverage(marks) == "All 24,000 matching rows"
    assert named(marks, "others")["count"].sum() + named(marks, "front")["front_id"].nunique() == 24_000
