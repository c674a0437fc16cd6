"""The static compiler's passes, each on a few lines of C, judged by a text dump of the scheduled cells."""

from functools import cache
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from pqdse.design.model import COLD, Bound, Start
from pqdse.design.point import make_point
from pqdse.explore.models import open_embedded
from pqdse.program.resolve import resolve_kernel
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology


def fresh_model(top):
    kernel = resolve_kernel([str(Path(__file__).with_name("passes.c"))], top=top)
    return open_embedded(kernel, load_technology("nangate45"), load_soc(), ["static"]).models["static"]


model_of = cache(fresh_model)


def static(**changes):
    return make_point({"schedule": "static", "memory": "scratchpad", "pipelining": True, **changes})


def dump(top, **changes):
    """A line for each region: its interval if it repeats, and the cells of each of its cycles."""
    design = model_of(top).design(model_of(top).shape(static(**changes)))
    names, lines = [memory.name for memory in design.shape.memories], []
    for position, region in enumerate(design.regions):
        stages = [[] for _ in range(region.length)]
        for cell, cycle, array in design.scheduled_cells(position):
            stages[cycle].append(
                cell.kind.name.lower() + (f"{len(cell.bits)}" if array is None else f" {names[array]}")
            )
        lines.append(f"every {region.interval}: " * region.repeats + " | ".join(map(", ".join, stages)))
    return lines


def row_of(top, **changes):
    return model_of(top).evaluate([static(**changes)])[0]


def test_a_stored_word_is_not_loaded_again():
    assert dump("forwarded", unroll=3) == ["load a | xor8, store a, xor8, xor8, store b | store a | store a"]


def test_a_local_array_with_constant_indices_becomes_wires():
    assert dump("in_registers", unroll=4) == ["sum8, sum7, xor8"]


def test_a_dependence_two_passes_back_allows_two_cycles():
    quick, slow = (dump("two_back", scratchpad_ports=2, clock_ns=clock)[1] for clock in (2.5, 1.5))
    assert quick == "every 1: sum5, load a, sum6, less1, not1 | mul16, store a"
    assert slow.startswith("every 2: ")
    assert slow.count("mul") > 1  # it is split to fit the clock


def test_a_nest_is_one_pipeline_whatever_the_length_of_its_rows():
    _, nest, _ = dump("triangle", scratchpad_ports=2)
    assert nest.startswith("every 1: ")
    assert all(request in nest for request in ("load scales", "store cells", "store sums"))
    # The entry, 28 cells and the empty row, and the return beside the last pass's second stage.
    assert row_of("triangle", scratchpad_ports=2)["cycles"] == 1 + 29 + 1


def test_a_flattened_nest_keeps_the_order_of_its_runs():
    assert dump("ripple", scratchpad_ports=2)[1].startswith("every 2: ")


def test_ports_are_the_limit_only_if_more_would_help():
    for top, limit in [("two_back", "ports"), ("bump", "recurrence")]:
        one, two = row_of(top), row_of(top, scratchpad_ports=2)
        assert one["limited_by"] == limit
        assert (two["cycles"] < one["cycles"]) == (limit == "ports")


def test_lanes_that_share_a_multiplier_pay_for_every_product():
    one, eight = (row_of("square", unroll=lanes) for lanes in (1, 8))
    assert eight["fu_area_um2"] < 4 * one["fu_area_um2"]
    assert eight["energy_nj"] > 0.9 * one["energy_nj"]


@settings(max_examples=25, deadline=None)
@given(
    st.sampled_from(["triangle", "bump"]),
    st.sampled_from([COLD, Start((), True)]),
    st.lists(
        st.builds(
            static,
            unroll=st.integers(1, 5),
            pipelining=st.booleans(),
            memory=st.sampled_from(["dma", "cache", "scratchpad"]),
            banks=st.sampled_from([1, 2, 4]),
            bank_map=st.sampled_from(["cyclic", "block", "xor"]),
            scratchpad_ports=st.integers(1, 2),
            clock_ns=st.sampled_from([1, 1.5, 2, 10]),
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_bounds_hold_and_shared_work_changes_no_result(top, start, points):
    used, alone = model_of(top), fresh_model(top).evaluate(points[::-1], start)[::-1]
    for bound, result in zip(used.bounds(points, start), alone, strict=True):
        assert all(least <= real for least, real in zip(bound, Bound.of(result), strict=True))
    assert used.evaluate(points, start) == alone
