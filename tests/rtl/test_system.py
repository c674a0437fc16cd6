"""A recommended set as one block, and a whole program on Ibex's RTL with it."""

import csv
import io
import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import pqdse
from pqdse.api.export_system import recommended_set
from pqdse.export import system
from pqdse.export.ibex.outputs import Outputs, differences, outputs_of
from pqdse.export.ibex.workload import Platform
from pqdse.host.abi import with_hosts_char
from pqdse.host.image import Segment, Symbol
from pqdse.logic import tools
from pqdse.soc.preset import load_soc
from pqdse_analytics.elastic.documents import documents

SHORT_CALLS = runpy.run_path(str(Path(__file__).with_name("short_calls.py")))
KERNELS, MAIN, write_study = (SHORT_CALLS[name] for name in ("KERNELS", "MAIN", "write_study"))


def command(*words):
    return subprocess.run([sys.executable, "-m", "pqdse", *map(str, words)], capture_output=True, text=True)


def run_study(folder, clock_ns, changed=()):
    pqdse.run(write_study(folder, clock_ns=clock_ns, last_memory="dma", changed=changed), out=folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_study(tmp_path_factory.mktemp("system"), 10)


@pytest.fixture(scope="module")
def block(run):
    done = command("export", run, "--system", "--out", run.with_name("block"))
    assert done.returncode == 0, done.stderr
    return run.with_name("block")


@pytest.mark.parametrize(
    ("change", "bus", "message"),
    [
        ({}, "axi", "only on OBI"),
        ({"schedule": "dataflow"}, "obi", "design of b is a dataflow point"),
        ({"memory": "cache"}, "obi", "design of b has a cache"),
        ({"memory.table": "cache"}, "obi", "design of b has a cache"),
        ({"clock_ns": 2.5}, "obi", "a has 10 ns, b has 2.5 ns"),
    ],
)
def test_what_cannot_be_joined_is_named(change, bus, message):
    point = {"kernel": "a", "schedule": "static", "memory": "dma", "clock_ns": 10.0}
    with pytest.raises(pqdse.InputError, match=message):
        system.require_joinable([point, {**point, "kernel": "b", **change}], {"a": "f", "b": "g"}, "soc", bus)


def test_a_static_of_the_library_does_not_count_as_the_programs_namesake():
    variables = [
        Symbol(0x20, 1, "state", True),
        Symbol(0x10, 1, "state", True),
        Symbol(0x30, 1, "state", False),
    ]
    image = SimpleNamespace(variables=variables, segments=[Segment(0, 0x40, b"", False, True, 0)])
    memory = SimpleNamespace(read=lambda address, _size: bytes([address]))
    found = outputs_of(image, memory, SimpleNamespace(status=0, outputs=dict), [("state", True)])
    assert found.variables == [("state", b"\x20")]


def test_only_a_pointer_into_the_program_may_differ():
    def outputs(word, status=0, printed=b""):
        variables = [("v", bytes(4) + word.to_bytes(4, "little"))]
        return Outputs(status, {"what it prints": printed}, variables, range(0x1000, 0x2000))

    assert not list(differences(outputs(0x1004), outputs(0x1104)))
    assert list(differences(outputs(0x1004), outputs(5, 1, b"x"))) == [
        "it exits with status 1, not 0",
        "what it prints differs",
        "the variable v differs in the word at byte 4",
    ]


@pytest.mark.slow
def test_the_block_is_lint_clean_and_keeps_edits(run, block):
    spec = json.loads((block / "system.json").read_text())
    assert [(each["kernel"], each["offset"], each["moves"], each["shares"]) for each in spec["members"]] == [
        ("blend", 0, False, True),
        ("reverse", 0x1000, True, False),
        ("stir", 0x2000, False, False),
    ]
    tools.output_of(tools.verilator(), ["--lint-only", "-Wall", "-f", "rtl/files.f"], block)
    (document := block / "system.md").write_text("mine")
    assert pqdse.export_system(run, block, workload="job") == spec
    assert document.read_text() == "mine"


@pytest.mark.slow
def test_the_program_is_right_in_rtl_and_the_run_keeps_that(run):
    done = command("confirm", run, "--rtl")
    assert done.returncode == 0, done.stderr
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert list(row) == [
        "workload",
        "baseline_cycles",
        "system_cycles",
        "rtl_cycles",
        "area_um2",
        "outputs_match",
    ]
    assert row["outputs_match"].lower() == "true"
    cycles = int(row["rtl_cycles"])
    assert int(row["system_cycles"]) == pytest.approx(cycles, rel=0.03)
    assert cycles < int(row["baseline_cycles"]) / 3
    published = documents(pqdse.load(run), "2026-01-01T00:00:00Z")[-1]
    assert published[["backend", "system_cycles", "outputs_match"]].to_numpy().tolist() == [
        ["ibex-rtl", cycles, True]
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("member", "sabotage", "fault"),
    [
        ("reverse", "#define PQDSE_BUS_ADDRESS(at) ((at) + 0x100000)", "the variable mixed differs"),
        ("stir", "#define PQDSE_ACQUIRE() x++\n#define PQDSE_RELEASE()", "what it prints differs"),
        (
            "reverse",
            "#define PQDSE_BUS_ADDRESS(at) ((at) + 1)",
            "error status from reverse: a pointer is not",
        ),
        ("blend", "#define PQDSE_SYSTEM_BASE 0xe0003000u", "control port refused"),
        ("blend", "#define PQDSE_FENCE() __builtin_trap()", "trapped at the instruction"),
        ("blend", '#define PQDSE_FENCE() __asm__ volatile("wfi")', "still running"),
    ],
)
def test_a_wrong_system_is_found_out(run, block, member, sabotage, fault):
    driver, soc = block / "driver" / f"{member}.c", load_soc("ibex")
    workload = with_hosts_char(recommended_set(run, None).study.workloads["job"], soc)
    platform = Platform(block, json.loads((block / "system.json").read_text()), soc)
    driver.write_text(f"{sabotage}\n{(text := driver.read_text())}")
    try:
        assert fault in platform.run(workload, workload.kernels).fault
    finally:
        driver.write_text(text)


@pytest.mark.slow
def test_conflicts_are_those_of_the_workloads_own_addresses(tmp_path):
    kernels = KERNELS.replace("in[i] ^ key[i & 3]", "in[i]")
    # In two calls of three, `blend` stores into the bank from which it loads the next word.
    main = MAIN.replace("plain[64],", "plain[256],").replace(
        "blend(mixed, plain)", "blend(plain + 129 - pass / 2, plain)"
    )
    pqdse.run(
        write_study(tmp_path, changed={"kernels.c": kernels, "main.c": main}), tmp_path / "run", report=False
    )
    (blend,) = pqdse.load(tmp_path / "run").points.query("kernel == 'blend'").to_dict("records")
    in_step = blend["offload_host_cycles"] / blend["invocations"]
    assert blend["call_cycles.job"] == pytest.approx(in_step + 2 / 3 * 63, abs=2)
    (row,) = pqdse.confirm_rtl(tmp_path / "run").to_dict("records")
    assert row["outputs_match"]
    assert abs(row["cycles_error"]) < 0.02


@pytest.mark.slow
def test_another_clock_than_the_hosts_is_refused(tmp_path):
    with pytest.raises(pqdse.InputError, match=r"blend has a clock of 5 ns.*`clock_ns: 10`"):
        pqdse.confirm_rtl(run_study(tmp_path, 5))


@pytest.mark.slow
def test_a_static_kernel_is_replaced_too(tmp_path):
    kernels = KERNELS.replace("void reverse(", "static void reverse(") + MAIN.replace("void reverse(", "// (")
    folder = run_study(tmp_path, 10, {"kernels.c": kernels, "main.c": ""})
    rows = pqdse.confirm_rtl(folder)
    assert rows["outputs_match"].all()
    assert (rows["rtl_cycles"] < rows["baseline_cycles"]).all()


@pytest.mark.slow
def test_ml_kem_gives_the_right_bytes_in_the_models_cycles(tmp_path):
    pqdse.run("mlkem-ibex", tmp_path, report=False)
    rows = pqdse.confirm_rtl(tmp_path)
    assert list(rows["outputs_match"]) == [True] * 3
    assert rows["cycles_error"].abs().max() < 0.03
