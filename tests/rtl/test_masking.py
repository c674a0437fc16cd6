"""Masked designs compute what the C does, and their toggles tell nothing of the secrets."""

import random

import pytest
from masked_kernels import SOURCE, model_of, point, random_kernel, random_point, shares_at_registers

import pqdse
from pqdse._engine import Residues, run_experiment
from pqdse.export.leakage import THRESHOLD, LeakageTest, measure_leakage, outputs_of, prepare
from pqdse.program.traces import load_trace


def row(top, masking, **settings):
    return model_of(top).evaluate([point(masking, **settings)])[0]


def largest_t(top, masking, *, randomness=True):
    """It raises an error unless the simulated outputs are the C's."""
    return measure_leakage(model_of(top), point(masking), LeakageTest(10_000, randomness))["leakage_max_t"]


@pytest.mark.parametrize("top", ["rounds", "arx", "butterflies"])
def test_only_a_masked_design_with_its_randomness_passes_the_t_test(top):
    assert largest_t(top, 0) > 10
    for order in (1, 2):
        assert largest_t(top, order) < THRESHOLD
        assert largest_t(top, order, randomness=False) > 10


def test_two_shares_leak_in_their_variances_and_three_do_not():
    model, largest = model_of("butterflies"), []
    for order in (1, 2):
        design, experiment = prepare(model, point(order), load_trace(model.kernel, inline=True, values=True))
        experiment.traces, experiment.order = 200_000, 2
        largest.append(max(map(abs, run_experiment(design, experiment).registers[1])))
    assert largest[0] > 10
    assert largest[1] < THRESHOLD


@pytest.mark.parametrize(
    ("top", "modulus", "residues"),
    [
        ("butterflies", 3329, Residues.Unreduced),
        ("subtracts", 7681, Residues.Least),
        ("overflows", 0, Residues.Least),
        *(
            pytest.param(*each, marks=pytest.mark.slow)
            for each in [
                ("centred", 3329, Residues.Centred),
                ("scaled", 3329, Residues.Unreduced),
                ("remainder_of", 12289, Residues.Least),
                ("wraps", 65536, Residues.Least),
                *((top, 0, Residues.Least) for top in ("squares", "adds_one", "widens", "rarely")),
            ]
        ),
    ],
)
def test_arithmetic_shares_are_for_linear_code_alone(top, modulus, residues):
    found = model_of(top).of(point(1)).masking.scheme.modulus
    assert (found.value, found.residues) == (modulus, residues)
    assert (row(top, 1)["random_bits"] == 0) == bool(modulus)
    assert largest_t(top, 1) < THRESHOLD


def test_arithmetic_shares_cost_no_cycle_and_can_be_refused():
    plain, shared = row("butterflies", 0), row("butterflies", 1)
    assert plain["random_bits"] is None
    assert shared["cycles"] == plain["cycles"]
    assert plain["area_um2"] < shared["area_um2"] < 2.2 * plain["area_um2"]
    assert row("butterflies", 1, arithmetic_shares=False)["random_bits"] > 0


def test_a_round_of_one_gadget_takes_one_cycle_at_first_order():
    assert row("rounds", 1)["cycles"] == row("rounds", 0)["cycles"]
    assert row("rounds", 2)["cycles"] == row("rounds", 0)["cycles"] + 5
    # Each of 24 gadgets feeds itself, and so takes five bits for two.
    assert row("rounds", 1)["random_bits"] == 24 * 5
    assert row("rounds", 2)["random_bits"] == 24 * 6


def test_shares_never_go_through_a_cache_or_the_hosts_sram():
    rows = [row("arx", 1, memory=memory) for memory in ("dma", "cache", "shared")]
    assert rows[0] == rows[1] == rows[2]


@pytest.mark.parametrize(
    ("top", "reason"),
    [("branches", "a branch on"), ("indexes", "an address"), ("overlaps", "pointers overlap")],
)
def test_what_cannot_be_masked_is_refused_with_its_line(top, reason):
    lines = SOURCE.read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if f" {top}(" in line)
    marked = next(at for at, line in enumerate(lines[start:], start + 1) if "refused" in line)
    assert row(top, 0)["status"] == "simulated"
    assert row(top, 1)["reason"].startswith(f"masked.c:{marked}: ")
    assert reason in row(top, 1)["reason"]


def test_masking_needs_secrets_and_a_datapath_of_its_own():
    with pytest.raises(pqdse.InputError, match="--secrets"):
        model_of("arx", secrets=None).check(point(1))
    with pytest.raises(pqdse.InputError, match="prices no gates"):
        model_of("arx", technology="aladdin-40nm").check(point(1))
    for settings in ({"operators": 1}, {"fault_detection": "recomputation"}):
        with pytest.raises(pqdse.InputError, match="masked design"):
            model_of("arx").check(point(1, **settings))


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 40))]
)
def test_masked_logic_equals_unmasked_logic_on_fresh_inputs(seed, tmp_path):
    rng = random.Random(seed)
    (source := tmp_path / "random.c").write_text(random_kernel(rng))
    model = model_of("f", source, "key,more")
    trace = load_trace(model.kernel, inline=True, values=True)
    points = [random_point(rng, order) for order in (0, 1, 1, 2)]
    designs = [prepare(model, each, trace) for each in points]
    out = [array.name for array in trace.program.arrays].index("out")
    for trial in range(8):
        contents = [list(rng.randbytes(array.bytes)) for array in trace.program.arrays]
        arguments, results = [0, 0, 0, rng.getrandbits(16)], []
        for design, experiment in designs:
            experiment.contents, experiment.arguments = contents, arguments
            experiment.traces, experiment.seed = 1, trial
            found = run_experiment(design, experiment)
            first, *further = found.result
            for share in further:
                first ^= share
            results.append((outputs_of(design, found, out), first))
        assert results == results[:1] * len(results), points
    assert all(max(map(len, shares_at_registers(design))) <= 1 for design, _ in designs[1:])
    for each in points[1:]:
        # Many tests are made here, so chance alone would sometimes pass the usual threshold.
        assert measure_leakage(model, each, LeakageTest(5000))["leakage_max_t"] < 6


@pytest.mark.parametrize(("top", "order"), [("rounds", 1), ("arx", 1), ("arx", 2), ("butterflies", 2)])
def test_no_wire_of_a_core_sees_two_shares(top, order):
    chosen = point(order, banks=2, unroll=2)
    seen = shares_at_registers(model_of(top).of(chosen).delivery(chosen).design)
    assert max(map(len, seen)) == 1
    assert set().union(*seen) == set(range(order + 1))
