"""A masked hand-off: its RTL and driver against the C, and the leakage test's simulator against that RTL."""

import json
import random
import re
import subprocess
from itertools import pairwise

import jsonschema
import pytest
from masked_kernels import SOURCE, model_of, point, random_kernel, random_point

import pqdse
from pqdse._engine import Kind, run_experiment
from pqdse.export.leakage import THRESHOLD, prepare
from pqdse.export.verilator import build_simulator
from pqdse.export.verilog import core_source
from pqdse.program.traces import load_trace

pytestmark = pytest.mark.slow


def exported(top, folder, settings, **options):
    return pqdse.export_point([SOURCE], folder, settings, top=top, secrets="key", **options)


@pytest.mark.parametrize(
    ("top", "settings", "soc"),
    [
        ("rank", {"masking": 2}, "paper"),
        ("stream", {"masking": 1, "pipelining": True, "unroll": 2, "banks": 2}, "ibex"),
        ("varies", {"masking": 2, "zeroisation": "never"}, "paper"),
        ("ratchet", {"masking": 1, "fault_detection": "duplication"}, "ibex"),
        ("butterflies", {"masking": 2, "pipelining": True}, "iot"),
        ("remainder_of", {"masking": 1, "memory": "scratchpad"}, "paper"),
    ],
)
def test_a_masked_block_and_its_driver_equal_the_c(top, settings, soc, tmp_path):
    spec = exported(top, tmp_path, settings, soc=soc, leakage=True, traces=20_000, calls=60)
    jsonschema.validate(spec, json.loads((tmp_path / "spec.schema.json").read_text()))
    found = spec["verification"]
    assert found["outputs_match"]
    assert found["lint_clean"]
    assert found["rtl_cycles"] == found["model_cycles"]
    assert found["leakage_max_t"] < THRESHOLD
    assert spec["masking"]["random_bits"] == spec["targets"]["random_bits"]
    assert all(each["access"] == "write" for each in spec["interface"]["registers"] if each["role"] == "seed")


@pytest.mark.parametrize("seed", [100, 101])
def test_a_random_kernel_that_is_masked_equals_its_c(seed, tmp_path):
    rng = random.Random(seed)
    (source := tmp_path / "random.c").write_text(random_kernel(rng))
    settings = {**random_point(rng, 1 + seed % 2), "memory": "dma"}
    spec = pqdse.export_point(
        source, tmp_path / "out", settings, top="f", secrets="key,more", verify=True, calls=50
    )
    assert spec["verification"]["rtl_cycles"] == spec["verification"]["model_cycles"]


def test_a_program_can_keep_its_secrets_in_shares(tmp_path):
    exported("arx", tmp_path / "design", {"masking": 2})
    (program := tmp_path / "program.c").write_text(f"""#include <stdlib.h>
    #include "{tmp_path}/design/arx_accelerator.h"
    int main(void) {{
      int differed = 0;
      for (int call = 0; call < 30; call++) {{
        uint8_t key[3][2], out[3][2], whole[2], wanted[2];
        for (int at = 0; at < 6; at++) key[at / 2][at % 2] = rand();
        for (int at = 0; at < 2; at++) whole[at] = key[0][at] ^ key[1][at] ^ key[2][at];
        struct arx_shares shares = {{.out_shares = {{out[1], out[2]}}, .key_shares = {{key[1], key[2]}}}};
        arx_masked(out[0], key[0], &shares);
        arx(wanted, whole);
        for (int at = 0; at < 2; at++) if ((out[0][at] ^ out[1][at] ^ out[2][at]) != wanted[at]) return 1;
        differed += out[0][0] != wanted[0];
      }}
      return differed < 20 ? 2 : 0;
    }}""")
    done = pqdse.cosim(tmp_path / "design", [program])
    assert (done.status, done.calls) == (0, 60)


def test_no_two_shares_of_a_word_follow_each_other_on_the_bus(tmp_path):
    """Keccak's state ends with one word in a line of its own, which the core waits for in both shares."""
    spec = pqdse.export_point("keccak", tmp_path, {"masking": 1, "banks": 25, "pipelining": True}, rtl=True)
    spy = """module spy; keccak_tb bench();
      always @(posedge bench.clk) begin
        if (bench.system.m_axi_rvalid && bench.system.m_axi_rready)
          $display("read %h", bench.system.m_axi_rdata);
        if (bench.system.m_axi_wvalid && bench.system.m_axi_wready)
          $display("wrote %h", bench.system.m_axi_wdata);
      end
    endmodule"""
    (tmp_path / "spy.sv").write_text(spy)
    (tmp_path / "build").mkdir()
    sources = ["spy.sv", *spec["files"]["rtl"], *spec["files"]["testbench"]]
    simulator = build_simulator(tmp_path, sources, tmp_path / "build")
    for skew in (0, 7):
        said = subprocess.run(
            [simulator, f"+skew={skew}"], cwd=tmp_path, capture_output=True, text=True
        ).stdout
        assert "PASS" in said
        for verb, kind in (("read", "input"), ("wrote", "expected")):
            secrets = {int(word, 16) for word in (tmp_path / f"vectors/state.{kind}.hex").read_text().split()}
            beats = [int(word, 16) for word in re.findall(rf"{verb} (\w+)", said)]
            assert len(beats) >= 50
            assert not secrets & {one ^ other for one, other in pairwise(beats)}


def _bench(core, name, witness):
    """It gives the core each cycle's inputs, and prints how many bits of its registers and gates change."""
    cells = [cell for cell in core.cells if cell.kind is not Kind.INPUT]
    text = core_source(core, name, "", {}, clears=False)
    names = {int(number): f"core.{stem}_{number}" for stem, number in re.findall(r"(\w+)_(\d+) <?= ", text)}
    lines = [f"module {name}_bench;", "logic clk = 0;"]
    lines += [f"logic [{len(cell.bits) - 1}:0] {port};" for port, cell in core.module.inputs.items()]
    lines += [f"logic [{len(bits) - 1}:0] {port};" for port, bits in core.module.outputs.items()]
    for group, wanted in (("registers", True), ("gates", False)):
        members = [(at, cell) for at, cell in enumerate(cells, 1) if (cell.kind is Kind.REGISTER) == wanted]
        width = sum(len(cell.bits) for _, cell in members)
        lines.append(f"wire [{width - 1}:0] {group} = {{{', '.join(names[at] for at, _ in members)}}};")
        lines.append(f"logic [{width - 1}:0] old_{group} = 0;")
    lines += [f"{name} core (.*);", "task cycle;", "#1;"]
    lines += [
        f'$display("{name} %0d %0d", $countones(registers ^ old_registers), $countones(gates ^ old_gates));'
    ]
    lines += [
        "old_registers = registers; old_gates = gates; clk = 1; #1 clk = 0;",
        "endtask",
        "initial begin",
    ]
    for moment in witness:
        lines += [*(f"{port} = 'b{bits};" for port, bits in moment.inputs.items()), "cycle();"]
    return text + "\n".join([*lines, "end", "endmodule\n"])


def test_the_leakage_test_counts_the_toggles_that_verilator_does(tmp_path):
    wanted = {}
    for top, order in (("rounds", 1), ("rank", 2), ("butterflies", 1), ("indexes", 0), ("rank", 0)):
        model = model_of(top)
        design, experiment = prepare(model, point(order), load_trace(model.kernel, inline=True, values=True))
        experiment.traces, experiment.is_witnessed = 1, True
        witness, name = run_experiment(design, experiment).witness, f"{top}{order}"
        (tmp_path / f"{name}.sv").write_text(_bench(design.core, name, witness))
        wanted[name] = [(moment.register_toggles, moment.gate_toggles) for moment in witness]
    benches = "".join(f"{name}_bench {name}();\n" for name in wanted)
    (tmp_path / "all.sv").write_text(f"module all;\n{benches}initial #1000 $finish;\nendmodule\n")
    (tmp_path / "build").mkdir()
    simulator = build_simulator(tmp_path, ["all.sv", *(f"{name}.sv" for name in wanted)], tmp_path / "build")
    said = subprocess.run([simulator], capture_output=True, text=True, check=True).stdout
    for name, toggles in wanted.items():
        assert [tuple(map(int, each)) for each in re.findall(rf"{name} (\d+) (\d+)", said)] == toggles
        assert sum(gates for _, gates in toggles) > 10
