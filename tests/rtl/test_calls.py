"""A callee that is built once for all its call sites."""

from pathlib import Path

import pytest

import pqdse

SOURCE = Path(__file__).with_name("calls.c")
POINT = {"schedule": "static", "memory": "scratchpad", "pipelining": True}


def row_of(cflags=(), **changes):
    return pqdse.evaluate(SOURCE, {**POINT, **changes}, top="nested", cflags=cflags).iloc[0]


def test_sharing_saves_the_copies():
    shared, inlined = row_of(), row_of(["-DINLINED=__attribute__((always_inline))"])
    assert shared["area_um2"] < 0.8 * inlined["area_um2"]
    assert shared["multipliers"] < inlined["multipliers"] / 2


def test_a_loop_with_a_call_has_one_lane():
    assert row_of(unroll=2)["status"] == "simulated"
    assert "calls.c:28" in (reason := row_of(**{"unroll.rounds": 2})["reason"])
    assert "Mark 'twice' always_inline" in reason


@pytest.mark.slow
def test_the_rtl_makes_the_calls_that_the_c_does(against_c):
    points = [POINT, {"unroll": 3, "banks": 2, "clock_ns": 4}, {**POINT, "memory": "dma", "operators": 1}]
    for spec in against_c([(SOURCE, "nested", point) for point in points]):
        assert sum(region["name"].startswith("stirring") for region in spec["schedule"]["regions"]) == 1
