"""A callee that is built once for all its call sites."""

from pathlib import Path

import pytest

import pqdse
from pqdse.design.point import make_point
from pqdse.explore.models import open_embedded
from pqdse.program.resolve import resolve_kernel
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

SOURCE = Path(__file__).with_name("calls.c")
POINT = {"schedule": "static", "memory": "scratchpad", "pipelining": True}


def row_of(cflags=(), **changes):
    return pqdse.evaluate(SOURCE, {**POINT, **changes}, top="nested", cflags=cflags).iloc[0]


def test_sharing_saves_the_copies():
    shared, inlined = row_of(), row_of(["-DINLINED=__attribute__((always_inline))"])
    assert shared["area_um2"] < 0.85 * inlined["area_um2"]
    assert shared["multipliers"] < inlined["multipliers"] / 2


def test_the_dataflow_schedule_follows_the_calls():
    inlined = row_of(["-DINLINED=__attribute__((always_inline))"], schedule="dataflow")
    assert row_of(schedule="dataflow")["cycles"] == pytest.approx(inlined["cycles"], rel=0.5)


def test_a_loop_with_a_call_has_one_lane():
    assert row_of(unroll=2)["status"] == "simulated"
    assert "calls.c:28" in (reason := row_of(**{"unroll.rounds": 2})["reason"])
    assert "Mark 'twice' always_inline" in reason


def test_a_state_that_a_loop_takes_whole_has_one_set_of_registers_and_no_memory():
    kernel = resolve_kernel([str(SOURCE)], top="sponge")
    model = open_embedded(kernel, load_technology("nangate45"), load_soc(), ["static"]).models["static"]
    design = model.design(model.shape(make_point(POINT)))
    assert [design.shape.memories[array].name for array in design.core.used] == ["a", "b"]
    assert 9 * 32 <= design.core.register_bits < 2 * 8 * 32
    (entry,) = (region for region in design.regions if region.name == "permute")
    assert entry.length == 1


@pytest.mark.slow
def test_the_rtl_serves_a_register_file_like_a_memory(against_c):
    points = [POINT, {**POINT, "unroll": 2, "banks": 2, "scratchpad_ports": 3, "clock_ns": 2.5}]
    against_c([(SOURCE, "sponge", point) for point in points])


@pytest.mark.slow
def test_the_rtl_makes_the_calls_that_the_c_does(against_c):
    points = [POINT, {"unroll": 3, "banks": 2, "clock_ns": 4}, {**POINT, "memory": "dma", "operators": 1}]
    for spec in against_c([(SOURCE, "nested", point) for point in points]):
        assert sum(region["name"].startswith("stirring") for region in spec["schedule"]["regions"]) == 1
