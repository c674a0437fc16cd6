from pathlib import Path

import pytest

import pqdse
from pqdse.design.point import make_point
from pqdse.explore.models import open_model
from pqdse.program.resolve import resolve_kernel

SHAPES = Path(__file__).with_name("shapes.c")
UNANNOTATED_NTT = Path(__file__).parents[1] / "reference" / "kernels" / "ntt1024.c"


def static(**settings):
    return make_point({"schedule": "static", "memory": "scratchpad", "pipelining": True, **settings})


def row_of(source, top, technology=None, **settings):
    evaluator = open_model("embedded", resolve_kernel([source], top, (), ()), technology)
    return evaluator.evaluate([static(**settings)])[0]


def intervals(folder, top, **settings):
    spec = pqdse.export_point(SHAPES, folder, static(**settings), top=top)
    return [region["interval"] for region in spec["schedule"]["regions"] if region["interval"]]


def test_the_interval_follows_ports_and_recurrences(tmp_path):
    assert intervals(tmp_path, "scale") == [2]
    assert intervals(tmp_path, "scale", scratchpad_ports=2) == [1]
    assert intervals(tmp_path, "scale", unroll=4, banks=2) == [4]
    assert intervals(tmp_path, "prefix", scratchpad_ports=3) == [1]  # its dependence is three passes long
    assert intervals(tmp_path, "histogram", scratchpad_ports=2) == [2]


def test_lanes_with_banks_of_their_own_never_stall():
    row = row_of(SHAPES, "scale", unroll=4, banks=4, scratchpad_ports=2)
    assert row["cycles"] == 3 * (
        1 + 32 // 4 + 1
    )  # three calls of entry, passes, and the return while they drain


def test_a_nest_that_is_proved_independent_fills_its_pipeline():
    point = {"banks": 2, "bank_map": "xor", "scratchpad_ports": 2}
    assert row_of("ntt1024", None, **point)["cycles"] < 5400
    unannotated = row_of(UNANNOTATED_NTT, "ntt1024", **point)
    assert 5120 < unannotated["cycles"] < 5120 * 1.01


def test_bank_conflicts_and_the_memory_system_stall():
    free = row_of("ntt1024", None, banks=2, bank_map="xor", scratchpad_ports=2)
    conflicting = row_of("ntt1024", None, banks=2, bank_map="block", scratchpad_ports=2)
    assert conflicting["cycles"] > 1.2 * free["cycles"]
    moved = row_of("ntt1024", None, banks=2, bank_map="xor", scratchpad_ports=2, memory="dma")
    assert moved["cycles"] >= free["cycles"] + 1024 // 2  # two words a cycle leave after the last stage
    roomy, tight = (row_of("ntt1024", None, memory="cache", cache_size=size) for size in (8192, 512))
    assert roomy["cache_accesses"] == 5 * 5120
    assert tight["cache_misses"] > roomy["cache_misses"] >= 3 * 1024 // 64
    assert tight["cycles"] > roomy["cycles"] > free["cycles"]


def test_a_local_array_with_constant_indices_becomes_registers(tmp_path):
    def arrays(unroll):
        spec = pqdse.export_point(SHAPES, tmp_path, static(unroll=unroll), top="rounds")
        return {memory["name"] for memory in spec["memories"]}

    assert arrays(1) == {"words", "state", "next"}
    assert arrays(4) == {"words"}


def test_both_schedules_are_swept_together_in_either_technology():
    points = [static(), static(schedule="dataflow"), static(unroll=2)]
    for technology in ("nangate45", "aladdin-40nm"):
        evaluator = open_model("embedded", resolve_kernel(["chacha20"], None, (), ()), technology)
        rows = evaluator.evaluate(points)
        assert rows == [evaluator.evaluate([point])[0] for point in points]
        assert rows[0]["fu_area_um2"] < rows[2]["fu_area_um2"]
        for bound, row in zip(evaluator.bounds(points), rows, strict=True):
            assert 0 < bound.latency_ns <= row["latency_ns"]
            assert 0 < bound.area_um2 <= row["area_um2"]


@pytest.mark.parametrize(
    ("top", "settings", "line", "reason"),
    [
        ("halve", {}, "x * 0.5f", "floating point"),
        ("rounds", {"unroll.round": 2}, "r < 9", "still a loop"),
        ("wide", {"clock_ns": 1}, "(unsigned __int128)a[i]", "Raise clock_ns"),
    ],
)
def test_what_has_no_static_design_fails_with_its_line(top, settings, line, reason):
    number = next(at for at, text in enumerate(SHAPES.read_text().splitlines(), 1) if line in text)
    row = row_of(SHAPES, top, **settings)
    assert row["status"] == "failed"
    assert row["reason"].startswith(f"shapes.c:{number}: ")
    assert reason in row["reason"]
