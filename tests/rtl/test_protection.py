"""Fault detection and zeroisation: their rows, their refusals, and their RTL with its driver."""

import re
import runpy
from pathlib import Path

import pytest

import pqdse
from pqdse.accelerator.block.protection_price import SIGNATURE_BITS, SIGNATURE_TAPS
from pqdse.base.errors import InputError
from pqdse.export.verify import lint
from pqdse.logic import tools

Bench = runpy.run_path(str(Path(__file__).with_name("stored_bits.py")))["Bench"]
SOURCE = Path(__file__).with_name("secrets.c")
SECRETS = {"blend": "state,key,pin", "ratchet": "pin"}
POINT = {"schedule": "static", "memory": "dma", "pipelining": True}
# With a seed: from 2 on the memory is noisy, and an early ending comes after that many cycles.
ENDINGS = [("command", 1), ("reset", 2), ("early_command", 9), ("early_reset", 17)]
GADGETS = """
#include <stdint.h>
uint8_t gadgets(uint8_t words[32], uint8_t pin) {
  for (int i = 0; i < 32; i++) pin = words[i] = (words[i] & pin >> 1) ^ words[i] << 1;
  return pin;
}
int main(void) {
  static uint8_t words[32] = {1, 2, 3};
  gadgets(words, 77);
}
"""


def rows(*points, top="blend", named=True, soc="ibex"):
    secrets = SECRETS[top] if named else None
    table = pqdse.evaluate(SOURCE, [POINT | each for each in points], top=top, secrets=secrets, soc=soc)
    return [row for _, row in table.iterrows()]


def bench(folder, top, soc, **settings):
    spec = pqdse.export_point(
        SOURCE, folder / "block", POINT | settings, top=top, secrets=SECRETS[top], soc=soc
    )
    assert lint(folder / "block", spec["files"]["rtl"]) == []
    return Bench(folder / "block", spec, folder / "bench")


def test_only_a_kernel_with_secrets_pays_for_zeroisation_by_default():
    choices = [{"zeroisation": each} for each in ("auto", "always", "never")]
    auto, always, never = rows(*choices)
    assert auto.area_um2 == always.area_um2 > never.area_um2
    assert auto.energy_nj > never.energy_nj
    assert auto.cycles == never.cycles
    assert [row.area_um2 for row in rows(*choices, named=False)] == [
        never.area_um2,
        always.area_um2,
        never.area_um2,
    ]


def test_duplication_costs_area_and_recomputation_time():
    plain, twice, again = rows(
        *({"fault_detection": each} for each in ("none", "duplication", "recomputation"))
    )
    assert (twice.cycles, again.cycles) == (plain.cycles, 2 * plain.cycles)
    assert twice.mem_area_um2 == pytest.approx(2 * plain.mem_area_um2)
    assert 2 * plain.fu_area_um2 < twice.fu_area_um2 < 2.1 * plain.fu_area_um2
    assert plain.area_um2 < again.area_um2 < 1.1 * plain.area_um2
    assert min(twice.energy_nj, again.energy_nj) > 2 * plain.energy_nj
    assert plain.offload_host_cycles < twice.offload_host_cycles < again.offload_host_cycles


@pytest.mark.parametrize("memory", ["cache", "shared"])
def test_two_copies_share_the_memory_outside(memory):
    point = {"memory": memory, "private_bytes": 0} if memory == "shared" else {"memory": memory}
    plain, twice = rows(point, point | {"fault_detection": "duplication"})
    assert twice.fu_area_um2 == pytest.approx(2 * plain.fu_area_um2, rel=0.1)
    assert twice.mem_area_um2 <= 1.1 * plain.mem_area_um2


@pytest.mark.parametrize(
    ("top", "settings", "reason"),
    [
        ("blend", {"fault_detection": "recomputation", "memory": "cache"}, "in the caller's memory"),
        ("blend", {"fault_detection": "recomputation", "memory": "shared"}, "in the caller's memory"),
        ("ratchet", {"fault_detection": "recomputation"}, "chain' twice"),
        ("blend", {"fault_detection": "duplication", "memory": "cache", "clock_ns": 3}, "Raise clock_ns"),
    ],
)
def test_what_cannot_be_protected_is_refused(top, settings, reason):
    (row,) = rows(settings, top=top)
    assert row.status == "failed"
    assert reason in row.reason


def test_fault_detection_without_zeroisation_is_a_contradiction():
    with pytest.raises(pqdse.InputError, match="only zeroisation makes equal"):
        rows({"fault_detection": "duplication", "zeroisation": "never"})


def test_recomputation_brings_a_memory_that_suits_it():
    table = pqdse.evaluate(SOURCE, {"fault_detection": "recomputation"}, top="blend", soc="ibex")
    assert table[["memory", "status"]].to_numpy().tolist() == [["dma", "simulated"]]


def test_a_dataflow_point_has_no_protection():
    with pytest.raises(InputError, match="cannot model fault_detection duplication"):
        rows({"schedule": "dataflow", "fault_detection": "duplication"})


def test_the_signature_has_a_primitive_polynomial():
    modulus, order = sum(1 << tap for tap in (SIGNATURE_BITS, *SIGNATURE_TAPS)), 2**SIGNATURE_BITS - 1

    def power_of_x(exponent):
        value = 1
        for digit in f"{exponent:b}":
            value = int("0".join(f"{value:b}"), 2) << int(digit)
            while value >> SIGNATURE_BITS:
                value ^= modulus << value.bit_length() - modulus.bit_length()
        return value

    assert power_of_x(order) == 1
    assert all(power_of_x(order // prime) != 1 for prime in (3, 5, 17, 257, 65537))


@pytest.mark.slow
def test_without_protection_faults_spoil_outputs_and_secrets_outlast_a_reset(tmp_path):
    block = bench(tmp_path, "blend", "iot", zeroisation="never")
    assert block.faults(300).outcomes["wrong"] > 10
    assert sum(block.left_over("reset").values()) > 500


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "soc", "settings"),
    [
        ("blend", "iot", {"fault_detection": "duplication", "banks": 3}),
        ("blend", "paper", {"fault_detection": "duplication", "memory": "cache"}),
        ("blend", "ibex", {"fault_detection": "duplication", "memory": "shared", "private_bytes": 0}),
        ("ratchet", "ibex", {"fault_detection": "duplication"}),
        ("blend", "paper", {"fault_detection": "recomputation", "banks": 2}),
        ("blend", "ibex", {"fault_detection": "recomputation", "scratchpad_ports": 2}),
    ],
)
def test_no_fault_spoils_an_output_unnoticed_and_no_secret_outlasts_zeroisation(tmp_path, top, soc, settings):
    block = bench(tmp_path, top, soc, **settings)
    found = block.faults(3000, seed=4, evenly="variables")
    assert found.outcomes.total() == 3000
    assert found.outcomes["alarm"] > 50
    duplicates = settings["fault_detection"] == "duplication"
    allowed = {"port_only"} if duplicates else {"alarm_after_wrong_store", "hang", "refused_access"}
    assert set(found.outcomes) <= {"harmless", "alarm", *allowed}, found.places
    assert block.left_over("none")
    for ending in ENDINGS:
        assert block.left_over(*ending) == {}, ending


@pytest.mark.slow
@pytest.mark.parametrize(("fault_detection", "soc"), [("duplication", "ibex"), ("recomputation", "paper")])
def test_random_calls_raise_no_false_alarm(tmp_path, fault_detection, soc):
    point = POINT | {"fault_detection": fault_detection}
    spec = pqdse.export_point(SOURCE, tmp_path, point, top="blend", secrets="pin", soc=soc, verify=True)
    assert spec["verification"]["rtl_cycles"] == spec["verification"]["model_cycles"]


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["mlkem_ntt", "gadgets"])
def test_no_share_mask_or_seed_outlasts_zeroisation(tmp_path, kernel):
    (source := tmp_path / "gadgets.c").write_text(GADGETS)
    program = (
        {"inputs": source, "top": kernel, "secrets": "words,pin"}
        if kernel == "gadgets"
        else {"inputs": kernel}
    )
    spec = pqdse.export_point(out=tmp_path / "block", settings=POINT | {"masking": 1}, soc="ibex", **program)
    block = Bench(tmp_path / "block", spec, tmp_path / "bench")
    assert block.left_over("none")
    for ending in ENDINGS:
        assert block.left_over(*ending) == {}, ending


@pytest.mark.slow
def test_zeroising_restores_kept_state_and_a_secret_cannot_be_read_back(tmp_path, capfd):
    pqdse.export_point(SOURCE, tmp_path, POINT, top="ratchet", secrets="pin", soc="ibex")
    (program := tmp_path / "program.c").write_text(f"""
        #include <stdio.h>
        #include "{tmp_path}/ratchet_accelerator.h"
        uint32_t pqdse_read(uint32_t offset);
        int main(int count, char **words) {{
          uint32_t first = ratchet(7), second = ratchet(7);
          if (count > 1) return pqdse_read(RATCHET_REG_PIN_ARGUMENT) == 7;
          ratchet_zeroise();
          return first == second || pqdse_read(RATCHET_REG_RESULT) != 0 || ratchet(7) != first;
        }}""")
    done = pqdse.cosim(tmp_path, program)
    assert (done.status, done.calls) == (0, 3)
    pqdse.cosim(tmp_path, program, args="read")
    assert "refused an access" in capfd.readouterr().err


@pytest.mark.slow
def test_synthesis_keeps_both_copies_and_the_barrier_between_them(tmp_path):
    def flip_flops_and_barriers(**settings):
        spec = pqdse.export_point(
            SOURCE, tmp_path, POINT | settings, top="ratchet", secrets="pin", soc="ibex"
        )
        script = f"read_slang --keep-hierarchy -D SYNTHESIS {' '.join(spec['files']['rtl'])}; "
        script += "synth -flatten -noabc; opt -share_all; select -count t:$_*DFF*; select -count t:*barrier*"
        printed = tools.output_of(tools.yosys(), ["-p", script], tmp_path)
        return [int(count) for count in re.findall(r"(\d+) objects", printed)]

    one, _ = flip_flops_and_barriers()
    assert flip_flops_and_barriers(fault_detection="duplication") == [2 * one + 1, 1]


JOB = """
#include <stdint.h>
#include <stdio.h>
uint32_t blend(uint64_t state[24], uint8_t marks[96], const uint8_t key[8], uint32_t pin);
uint32_t ratchet(uint32_t pin);
__attribute__((weak)) void blend_zeroise(void) {}
uint64_t state[24];
uint8_t marks[96], key[8] = {9, 8, 7};
uint32_t job(void) {
  uint32_t pin = 1;
  for (int pass = 0; pass < 4; pass++) pin = blend(state, marks, key, ratchet(pin));
  return pin;
}
int main(void) {
  printf("%u\\n", job());
  blend_zeroise();
  printf("%u\\n", job());
}
"""


@pytest.mark.slow
def test_a_protected_set_runs_on_ibex_with_one_alarm(tmp_path):
    (tmp_path / "kernels.c").write_text(SOURCE.read_text().partition("int main")[0])
    (tmp_path / "job.c").write_text(JOB)
    sources = [str(tmp_path / "kernels.c"), str(tmp_path / "job.c")]
    spaces = {
        "blend": {"fault_detection": "recomputation", "memory": "dma"},
        "ratchet": {"fault_detection": "duplication", "memory": "shared"},
    }
    kernels = {
        top: {"sources": sources, "top": top, "secrets": SECRETS[top].split(","), "space": space}
        for top, space in spaces.items()
    }
    workload = {"name": "job", "sources": sources, "top": "job", "kernels": list(spaces)}
    study = {"soc": "ibex", "space": {"pipelining": True}, "kernels": kernels, "workloads": [workload]}
    pqdse.run(study, tmp_path / "run", report=False)
    spec = pqdse.export_system(tmp_path / "run", tmp_path / "block")
    assert [(each["has_alarm"], each["zeroises"]) for each in spec["members"]] == [(True, True)] * 2
    tools.output_of(tools.verilator(), ["--lint-only", "-Wall", "-f", "rtl/files.f"], tmp_path / "block")
    assert "pqdse_system_zeroise" in (tmp_path / "block/driver/pqdse_system.h").read_text()
    (row,) = pqdse.confirm_rtl(tmp_path / "run").itertuples()
    assert row.outputs_match
    assert row.system_cycles == pytest.approx(row.rtl_cycles, rel=0.15)
