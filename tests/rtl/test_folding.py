from functools import cache
from pathlib import Path

import pytest

import pqdse
from pqdse._engine import Kind
from pqdse.accelerator.static.model import StaticModel
from pqdse.design.point import make_point
from pqdse.export.cosim.random_calls import Trial, random_calls
from pqdse.export.verify import lint
from pqdse.program.resolve import resolve_kernel
from pqdse.program.traces import load_trace
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

FOLDING = Path(__file__).with_name("folding.c")
AMPLE = {"schedule": "static", "memory": "scratchpad", "pipelining": True, "scratchpad_ports": 4}


@cache
def model(top):
    kernel = resolve_kernel([FOLDING], top)
    return StaticModel(
        kernel, load_technology("nangate45"), load_soc("paper"), load_trace(kernel, inline=True)
    )


def design(top, **settings):
    return model(top).design(model(top).shape(make_point(AMPLE | settings)))


def cells(top, kind, width=1, **settings):
    return sum(cell.kind is kind and len(cell.bits) >= width for cell in design(top, **settings).core.cells)


def area(top, **settings):
    regions, rest = design(top, **settings).costs()
    return rest[0] + sum(region[0] for region in regions)


def intervals(top, **settings):
    return [region.interval for region in design(top, **settings).regions if region.repeats]


@pytest.mark.parametrize("clock_ns", [10, 2.5])
def test_three_loops_share_one_multiplier_and_its_reduction(clock_ns):
    assert cells("three_loops", Kind.MUL, clock_ns=clock_ns) == 1
    assert area("three_loops", clock_ns=clock_ns) < 1.5 * area("one_product", clock_ns=clock_ns)
    assert design("three_loops", clock_ns=clock_ns).critical_path_ns <= 0.9 * clock_ns
    assert intervals("three_loops", clock_ns=clock_ns) == [1, 1, 1]


def test_a_limit_on_operators_trades_cycles_for_multipliers():
    for limit, multipliers in (({}, 4), ({"operators": 2}, 2), ({"operators": 1}, 1)):
        assert cells("complex_products", Kind.MUL, **limit) == multipliers
        assert intervals("complex_products", **limit) == [4 // multipliers]
    assert area("complex_products", operators=1) < 0.5 * area("complex_products")


def test_a_limit_on_operators_gives_one_multiplier_at_every_clock():
    clocks = [step / 20 for step in range(44, 64)]
    assert {cells("complex_products", Kind.MUL, operators=1, clock_ns=clock) for clock in clocks} == {1}


def test_two_loops_share_the_rows_of_a_shifter():
    assert cells("two_shifts", Kind.MUX, 32) <= 6 + 2  # and one each before it and before the memory


def test_rounds_that_are_written_out_become_a_loop_that_unroll_opens_again():
    (loop,) = model("compress").program.loops
    assert loop.trip_count == 16
    assert area("compress") < 0.4 * area("compress", unroll=16)
    assert "round_constants" in [array.name for array in model("compress").program.arrays]


def test_two_rounds_an_iteration_become_two_iterations_unless_the_loop_has_a_label():
    assert [loop.trip_count for loop in model("permute").program.loops] == [10]
    assert [loop.trip_count for loop in model("permute_labelled").program.loops] == [5]
    assert area("permute") < 0.75 * area("permute_labelled")
    assert cells("permute_some", Kind.SUM, 29) == cells("permute", Kind.SUM, 29)
    assert design("permute").core.register_bits < 6 * 32 + 24


def test_lanes_run_on_into_the_next_outer_iteration():
    point = make_point(AMPLE | {"unroll": 4, "banks": 8, "bank_map": "xor", "scratchpad_ports": 2})
    row, outcome = model("transform").simulate(point)
    assert max(outcome.passes) == 6 * 32 // 4
    assert row["cycles"] <= 6 * (32 // 4 + 2) + 2


def test_lanes_that_share_a_request_are_not_packed():
    assert cells("rows", Kind.WIRE, 16, unroll=4, memory="shared", shared_ports=8) < 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "settings"),
    [
        ("permute", {}),
        ("permute_some", {"unroll": 3}),
        ("compress", {"clock_ns": 2.5}),
        ("three_loops", {"clock_ns": 1.6}),
        ("complex_products", {"operators": 1, "clock_ns": 2, "scratchpad_ports": 1, "memory": "dma"}),
        ("crossed", {"clock_ns": 20}),
        ("two_shifts", {}),
        ("transform", {"unroll": 3, "banks": 4, "bank_map": "xor"}),
    ],
)
def test_folded_hardware_matches_the_c_on_fresh_inputs(tmp_path, top, settings):
    spec = pqdse.export_point(FOLDING, tmp_path, AMPLE | settings, top=top)
    found = random_calls(tmp_path, spec, resolve_kernel([FOLDING], top), Trial())
    assert not found.fault
    assert found.matched >= Trial().calls
    assert lint(tmp_path, spec["files"]["rtl"]) == []  # which includes combinational loops


def test_a_region_starts_while_the_one_before_it_drains():
    row, outcome = model("transform").simulate(make_point(AMPLE))
    regions = design("transform").regions
    (nest,) = (region for region in regions if region.repeats)
    assert nest.overlap == nest.length - 1 == 1
    assert row["cycles"] == sum(outcome.passes)  # every region has one stage, or hides its second
    assert not any(region.overlap for region in design("transform", pipelining=False).regions)
