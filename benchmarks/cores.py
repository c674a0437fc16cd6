"""Cores from unmodified reference code, beside hand-written ones in the same synthesis flow.

Each design is exported, checked against its C in RTL on random calls, and synthesised. As with the
hand-written cores, the area is that of the core and its ROMs, without data memories or a bus interface.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import Figures, run, table

import pqdse
from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.static.model import StaticModel
from pqdse.design.point import make_point
from pqdse.export.rtl_files import private_banks
from pqdse.logic.liberty import Library
from pqdse.logic.synthesis import synthesise
from pqdse.program.resolve import resolve_kernel
from pqdse.program.traces import load_trace
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

USUAL = {"schedule": "static", "memory": "scratchpad", "pipelining": "true"}
RANDOM_CALLS = 50

# Each gives the outside code a `main`, and a top where that is not one of its functions.
ML_KEM = """
#include "ntt.c"
#include "reduce.c"
#include "poly.c"
void transforms(uint8_t which, poly *r, const poly *a, const poly *b) {
  if (which == 0) PQCLEAN_MLKEM768_CLEAN_ntt(r->coeffs);
  else if (which == 1) PQCLEAN_MLKEM768_CLEAN_invntt(r->coeffs);
  else PQCLEAN_MLKEM768_CLEAN_poly_basemul_montgomery(r, a, b);
}
#include "cbd.c"
#include "verify.c"
#include "symmetric-shake.c"
#include "fips202.c"
int main(void) {
  static poly r, a, b;
  for (int which = 0; which < 3; which++) transforms(which, &r, &a, &b);
}
"""
ML_DSA = """
#include "ntt.c"
#include "reduce.c"
int main(void) {
  static int32_t a[256];
  PQCLEAN_MLDSA65_CLEAN_ntt(a);
}
"""
SHA_256 = """
#include "sha2.c"
void compress(uint8_t state[32], const uint8_t block[64]) { crypto_hashblocks_sha256(state, block, 64); }
int main(void) {
  static uint8_t state[32], block[64];
  compress(state, block);
}
"""
CHACHA_20 = """
#include "crypto_stream_chacha20.c"
void block(uint8_t out[64], const uint8_t in[16], const uint8_t key[32]) {
  crypto_core_chacha20(out, in, key, sigma);
}
int main(void) {
  static uint8_t out[64], in[16], key[32];
  block(out, in, key);
}
"""


class Core(NamedTuple):
    title: str
    main: str
    top: str
    settings: str
    rival: tuple[float, int, float] | None = None  # the hand-written core's µm², cycles and ns


TRANSFORMS = "bank_map=xor scratchpad_ports=2"
CORES = [
    Core("ML-KEM NTT", ML_KEM, "PQCLEAN_MLKEM768_CLEAN_ntt", f"banks.r=2 {TRANSFORMS} clock_ns=2.2"),
    Core("ML-DSA NTT", ML_DSA, "PQCLEAN_MLDSA65_CLEAN_ntt", f"unroll=4 banks=8 {TRANSFORMS} clock_ns=8"),
    Core(
        "ML-KEM NTT, inverse, product",
        ML_KEM,
        "transforms",
        f"operators=1 banks.r=2 {TRANSFORMS} clock_ns=2.25",
        (9061, 905, 1.39),
    ),
    Core("SHA-256", SHA_256, "compress", "banks.state=32 banks.block=64 clock_ns=2.5", (16220, 66, 2.25)),
    Core("ChaCha20", CHACHA_20, "block", "banks=64 clock_ns=4", (20765, 23, 3.17)),
]


def with_roms(delivery: Delivery, core: str) -> str:
    """The module `measured`: the core and its ROMs, with the core's other ports."""
    module, banks = delivery.design.core.module, list(private_banks(delivery))
    signals = {name: ("input", len(cell.bits)) for name, cell in module.inputs.items()}
    signals |= {name: ("output", len(bits)) for name, bits in module.outputs.items()}
    lines = []
    for bank in banks:
        if bank.kind != "rom":
            raise SystemExit(f"{bank.name} is a memory that the hand-written cores do not have.")
        pins = [f"{bank.name}_{pin}" for pin in ("enable", "address", "rdata")]
        lines += [f"logic [{signals.pop(pin)[1] - 1}:0] {pin};" for pin in pins]
        sizes = f"{bank.words}, {bank.width}, {bank.ports}, {max((bank.words - 1).bit_length(), 1)}"
        contents = ", ".join(reversed(bank.contents))
        lines += [f"{delivery.name}_rom #({sizes}, {{{contents}}}) {bank.name} (clk, {', '.join(pins)});"]
    ports = ", ".join(f"{way} logic [{bits - 1}:0] {name}" for name, (way, bits) in signals.items())
    return "\n".join(
        [f"module measured (input logic clk, {ports});", *lines, f"{core} core (.*);", "endmodule"]
    )


def measure(core: Core, includes: list[Path], library: Library, folder: Path) -> list[str]:
    source, flags = folder / "main.c", [f"-I{each}" for each in includes]
    source.write_text(core.main)
    settings = USUAL | dict(each.split("=") for each in core.settings.split())
    spec = pqdse.export_point(
        source, folder / "out", settings, top=core.top, cflags=flags, verify=True, calls=RANDOM_CALLS
    )
    if (checked := spec["verification"])["rtl_cycles"] != checked["model_cycles"]:
        raise SystemExit(f"{core.title}: the RTL's cycles are not the model's: {checked}")
    kernel, point = resolve_kernel([source], core.top, flags), make_point(settings)
    model = StaticModel(
        kernel, load_technology("nangate45"), load_soc("paper"), load_trace(kernel, inline=True)
    )
    design, cycles = model.design(model.shape(point)), model.simulate(point)[1].cycles
    rtl = {path.stem.rpartition("_")[2]: path.read_text() for path in (folder / "out" / "rtl").iterdir()}
    name, clock_ns = f"{core.top}_core", design.shape.clock_ns
    whole = rtl["core"] + rtl.get("rom", "") + with_roms(model.delivery(point), name)
    found = synthesise(whole, library, {"measured": clock_ns}, design.compiler.sram_access_ns)["measured"]
    if found.slack_ns is None:
        raise SystemExit("OpenSTA's `sta` is not on the PATH.")
    area, path_ns = found.area_um2, clock_ns - found.slack_ns
    # The model prices a ROM as a macro, so it is judged on the core alone.
    alone = synthesise(rtl["core"], library, {name: clock_ns})[name] if "rom" in rtl else found
    regions, rest = design.costs()
    error = (rest[0] + sum(region[0] for region in regions)) / alone.area_um2 - 1
    row = [core.title, f"`{core.settings}`", " / ".join(f"{each:,}" for each in cycles)]
    row += [f"{area:,.0f}", f"{path_ns:.2f}", f"{error:+.0%}"]
    if core.rival is None:
        return [*row, "", ""]
    theirs = core.rival[0] * core.rival[1] * core.rival[2]
    return [*row, "{:,} × {} × {}".format(*core.rival), f"{area * cycles[0] * path_ns / theirs:.2f}"]


def rows(args: Namespace) -> Iterator[list[str]]:
    library, common = Library(args.liberty), args.pqclean / "common"
    folders = {
        ML_KEM: args.pqclean / "crypto_kem/ml-kem-768/clean",
        ML_DSA: args.pqclean / "crypto_sign/ml-dsa-65/clean",
        SHA_256: common,
        CHACHA_20: args.newhope / "ref",
    }
    for core in CORES:
        if args.only in core.title:
            with TemporaryDirectory() as folder:
                yield measure(core, [folders[core.main], common], library, Path(folder))


def figures(args: Namespace) -> Figures:
    header = ["Core", "Point", "Cycles", "Yosys µm²", "Longest path, ns", "Model's area error"]
    yield "cores", table([*header, "Hand-written, µm² × cycles × ns", "Ours over theirs"], rows(args))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("liberty", type=Path, help="NanGate45's")
    for option, what in (("--pqclean", "PQClean/PQClean"), ("--newhope", "newhopecrypto/newhope-usenix")):
        parser.add_argument(
            option, type=lambda text: Path(text).absolute(), required=True, help=f"a checkout of {what}"
        )
    parser.add_argument("--only", default="", help="the cores whose title contains this")
    run(figures, parser)
