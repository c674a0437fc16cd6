"""GMU's streams. The words here are written from the protocol, and the answers computed in Python."""

import json
import runpy
import struct
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import pqdse
from pqdse.base.errors import InputError
from pqdse.export import verilator
from pqdse.export.verify import lint
from pqdse.logic import tools

SOURCE = Path(__file__).with_name("secrets.c")
ACTIVATE, LOAD, CALL, ZEROISE = (bytes([code, 0, 0, 0]) for code in (0x70, 0x40, 0x20, 0x10))
SUCCESS, FAILURE = b"\xe0\0\0\0", b"\xf0\0\0\0"
KEY, PLAIN, CIPHER, MORE, END, LAST = 0xC0, 0x40, 0x50, 0, 2, 3

STORED = runpy.run_path(str(Path(__file__).with_name("stored_bits.py")))
PRINTING_MAIN = f"""
#include "{Path(__file__).with_name("stored_bits.hpp")}"
#include "Vbench.h"
int main(int count, char** words) {{
  VerilatedContext context;
  context.commandArgs(count, words);
  Vbench bench(&context);
  for (bench.eval(); !context.gotFinish(); bench.eval()) context.time(bench.nextTimeSlot());
  print(public_variables(context));
}}
"""
LARGE = """
#include <stdint.h>
uint8_t spread(uint8_t out[33001], const int16_t in[5], int8_t step) {
  for (int i = 0; i < 33001; i += 3) out[i] = (uint8_t)(in[i % 5] + step * i);
  return (uint8_t)step;
}
int main(void) {
  static uint8_t out[33001];
  static int16_t in[5] = {1, -2, 3, 400, 5};
  return spread(out, in, -3) + spread(out, in, 7) == 0;
}
"""


def segment(kind, flags, data):
    return struct.pack(">BxH", kind | flags, len(data)) + data + bytes(-len(data) % 4)


def export(folder, inputs=SOURCE, settings=(), **options):
    options = {"top": "blend", "secrets": "key,pin"} | options if inputs == SOURCE else options
    return pqdse.export_point(
        inputs, folder, {"pipelining": True, **dict(settings)}, interface="gmu", **options
    )


def write_words(folder, ports):
    for port in ("pdi", "sdi", "rdi", "pdo", "sdo"):
        words = ports.get(port, b"").hex("\n", 4).split()
        (folder / f"gmu/KAT/{port}.txt").write_text("".join(f"DAT = {word}\n" for word in words))


def simulator(folder, spec):
    """A function that runs the test bench on these bytes of each port, or else on the exported ones."""
    assert lint(folder, spec["gmu"]["rtl"]) == []
    (folder / "build").mkdir()
    program = verilator.build_simulator(
        folder, (folder / "gmu/files.f").read_text().split(), folder / "build"
    )

    def passes(**ports):
        if ports:
            write_words(folder, ports)
        runs = [
            tools.run(program, ["+verilator+rand+reset+2", *noise], folder) for noise in ([], ["+noise=5"])
        ]
        return all("PASS" in done.stdout for done in runs)

    return passes


def test_secrets_and_all_that_they_reach_keep_to_the_secret_streams(tmp_path):
    def ports(**streams):
        spec = export(tmp_path, streams=streams)
        jsonschema.validate(spec, json.loads((tmp_path / "spec.schema.json").read_text()))
        return " ".join(f"{each['port']}:{each['name']}" for each in spec["gmu"]["fields"])

    assert ports() == "sdi:key sdi:pin_argument pdi:state sdo:state sdo:marks sdo:result"
    named = ports(key="random", marks="public", **{"return": "public"})
    assert named == "sdi:pin_argument pdi:state rdi:key sdo:state pdo:marks pdo:result"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"streams": {"keys": "secret"}}, "named 'keys'.*key"),
        ({"streams": {"key": "private"}}, "key=public, secret or random"),
        ({"streams": {"marks": "random"}}, "only an output"),
        ({"settings": {"memory": "cache"}}, "memory=scratchpad"),
        ({"settings": {"fault_detection": "duplication"}}, "no fault_detection duplication"),
        ({"settings": {"schedule": "dataflow"}}, "schedule=static"),
    ],
)
def test_what_the_streams_cannot_carry_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        export(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_ntru_multiplies_fresh_polynomials_and_fails_on_what_breaks_the_protocol(tmp_path):
    passes = simulator(tmp_path, export(tmp_path, "ntru1087_product", streams={"out": "public"}))
    assert passes()
    n, d, q, random = 1087, 63, 2048, np.random.default_rng(1)
    places, a = random.permutation(n)[: 2 * d].astype("<u2"), random.integers(q, size=n, dtype="<u2")

    def product(a):
        rolled = np.array([np.roll(a.astype(int), place) for place in places])
        out = (rolled[:d].sum(0) - rolled[d:].sum(0)) % q
        return segment(CIPHER, LAST, np.resize(out, n + 1).astype("<u2").tobytes()) + SUCCESS

    key, whole = LOAD + segment(KEY, LAST, places.tobytes()), np.resize(a, n + 5).tobytes()
    call, split = CALL + segment(PLAIN, LAST, whole), segment(PLAIN, MORE, whole[:100])
    # The key stays, and an input may come in several segments or end early.
    pdi = (
        ACTIVATE + call + CALL + split + segment(PLAIN, LAST, whole[100:]) + CALL + segment(PLAIN, LAST, b"")
    )
    assert passes(pdi=pdi, sdi=key, pdo=2 * product(a) + product(0 * a))
    assert not passes(pdi=ACTIVATE + call, sdi=key, pdo=product(a[::-1]))
    wrong = [
        b"\x90\0\0\0",
        CALL + segment(PLAIN, LAST, whole + bytes(8)),
        CALL + segment(PLAIN, LAST, whole[:10]),
        CALL + segment(KEY, LAST, whole),
    ]
    pdi = call + ACTIVATE + b"".join(wrong) + call + ZEROISE + call
    assert passes(pdi=pdi, sdi=key, pdo=5 * FAILURE + product(a) + FAILURE)
    out_of_range = LOAD + segment(KEY, LAST, b"\xff" * 4 * d)
    assert passes(pdi=2 * (ACTIVATE + call), sdi=out_of_range + key, pdo=FAILURE + product(a))


@pytest.mark.slow
def test_ntru_draws_its_places_from_the_random_stream(tmp_path):
    spec = export(tmp_path, "ntru1499_indices", streams={"seed": "random"})
    assert [each["port"] for each in spec["gmu"]["fields"]] == ["pdi", "rdi", "sdo"]
    assert simulator(tmp_path, spec)()


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"banks": 3}, {"banks": 4, "bank_map": "xor", "scratchpad_ports": 2}])
def test_scalars_results_and_every_width_of_word_pass(tmp_path, settings):
    spec = export(tmp_path, settings=settings, verify=True, calls=1)
    assert spec["gmu"]["rtl_cycles"] > spec["targets"]["cycles"]


@pytest.mark.slow
def test_a_long_output_is_split_and_its_unwritten_words_are_zero(tmp_path):
    (source := tmp_path / "spread.c").write_text(LARGE)
    passes = simulator(tmp_path / "out", export(tmp_path / "out", source, top="spread"))
    assert passes()
    out = bytes((9 - 5 * at) % 256 * (at % 3 == 0) for at in range(33001))
    pdi = CALL + segment(PLAIN, END, struct.pack("<5h", *[9] * 5)) + segment(PLAIN, LAST, b"\xfb")
    pdo = (
        segment(CIPHER, MORE, out[:32768])
        + segment(CIPHER, END, out[32768:])
        + segment(CIPHER, LAST, b"\xfb")
    )
    assert passes(pdi=pdi, pdo=pdo + SUCCESS)


@pytest.mark.slow
def test_the_instruction_zeroise_leaves_nothing_of_a_key(tmp_path):
    gmu = export(tmp_path, top="ratchet", secrets="pin")["gmu"]
    lines = ["`verilator_config", *set(STORED["public_lines"](tmp_path, gmu["rtl"], tmp_path)), ""]
    (tmp_path / "public.vlt").write_text("\n".join(lines))
    (tmp_path / "main.cpp").write_text(PRINTING_MAIN)
    sources = ["public.vlt", *gmu["rtl"], gmu["testbench"]]
    verilator.verilate(["--prefix", "Vbench", "--timing", *sources], tmp_path, tmp_path)
    flags = ["-o", "bench", "-Wl,--no-as-needed", verilator.runtime()]
    verilator.compile_verilated(tmp_path, "verilated_timing.h", "-O0", flags, [tmp_path / "main.cpp"])

    def state(pin, ending):
        chain = [1, 2, 3, 4]
        for i in range(24):
            chain[i % 4] = (chain[(i + 1) % 4] * 33 + pin) % 2**32
        key, answer = (struct.pack("<I", each) for each in (pin, chain[0]))
        inputs = {"pdi": ACTIVATE + CALL + ending + b"\x90\0\0\0", "sdi": LOAD + segment(KEY, LAST, key)}
        write_words(tmp_path, inputs | {"pdo": SUCCESS + FAILURE, "sdo": segment(CIPHER, LAST, answer)})
        return tools.output_of(tmp_path / "bench", [], tmp_path).splitlines()

    assert STORED["differing"](state(5, b""), state(123456, b""))
    assert STORED["differing"](state(5, ZEROISE), state(123456, ZEROISE)) == {}
