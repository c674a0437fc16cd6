"""Build RTL from unmodified PQClean and CHStone, and compare it with the C on fresh inputs."""

import resource
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import Figures, run, table

import pqdse

POINT = {"schedule": "static", "memory": "dma", "pipelining": True, "scratchpad_ports": 2}
MAIN = """#include <stddef.h>
#include <stdint.h>
{includes}
static _Alignas(8) uint8_t a[32768], b[4096], c[4096];
int main(void) {{
  uint32_t seed = 1;
  for (size_t i = 0; i < sizeof b; i++) {{
    b[i] = (seed = seed * 1664525 + 1013904223) >> 24;
    c[i] = seed >> 16;
  }}
  {call}
}}
"""
SPHINCS, DSA = "crypto_sign/sphincs-shake-128f-simple", "crypto_sign/ml-dsa-65"
KEM, HQC, FALCON = "crypto_kem/ml-kem-768", "crypto_kem/hqc-128", "crypto_sign/falcon-512"


class Function(NamedTuple):
    name: str
    scheme: str
    top: str
    headers: str
    call: str  # of `top`, written F, on the arrays a, b and c
    sizes: str = ""


PQCLEAN = [
    Function(
        "ML-KEM-768 `gen_matrix`",
        KEM,
        "PQCLEAN_MLKEM768_CLEAN_gen_matrix",
        "indcpa.h",
        "F((polyvec*)a, b, 0); F((polyvec*)a, c, 1);",
        "a=4608",
    ),
    Function(
        "ML-DSA-65 `poly_uniform`",
        DSA,
        "PQCLEAN_MLDSA65_CLEAN_poly_uniform",
        "poly.h",
        "F((poly*)a, b, 258);",
    ),
    Function(
        "SPHINCS+-SHAKE-128f `thash`",
        SPHINCS,
        "PQCLEAN_SPHINCSSHAKE128FSIMPLE_CLEAN_thash",
        "thash.h",
        "F(a, b, 1, (spx_ctx*)c, (uint32_t*)(c + 32)); F(a, b, 35, (spx_ctx*)c, (uint32_t*)(c + 32));",
        "in=560,buf=608",
    ),
    Function(
        "SPHINCS+-SHAKE-128f `wots_gen_leafx1`, 561 hashes",
        SPHINCS,
        "PQCLEAN_SPHINCSSHAKE128FSIMPLE_CLEAN_wots_gen_leafx1",
        "wotsx1.h params.h",
        "static uint32_t steps[SPX_WOTS_LEN] = {3, 15, 7}; static uint8_t signature[SPX_WOTS_BYTES];"
        "static struct leaf_info_x1 info = {signature, 5, steps}; F(a, (spx_ctx*)c, 5, &info);",
    ),
    Function(
        "HQC-128 `vect_mul`",
        HQC,
        "PQCLEAN_HQC128_CLEAN_vect_mul",
        "gf2x.h",
        "F((uint64_t*)a, (uint64_t*)b, (uint64_t*)c);",
    ),
    Function(
        "Falcon-512 `hash_to_point_vartime`",
        FALCON,
        "PQCLEAN_FALCON512_CLEAN_hash_to_point_vartime",
        "inner.h",
        "inner_shake256_context s; inner_shake256_init(&s); inner_shake256_inject(&s, b, 72);"
        "inner_shake256_flip(&s); F(&s, (uint16_t*)a, 9);",
        "x=1024",
    ),
    Function("`sha256`, 200 bytes", KEM, "sha256", "sha2.h", "F(a, b, 200);", "in=256"),
]
# The top is what `main` calls for the work, so that the inputs can vary.
CHSTONE = {
    "adpcm/adpcm.c": "adpcm_main",
    "aes/aes.c": "encrypt",
    "blowfish/bf.c": "blowfish_main",
    "dfadd/dfadd.c": "float64_add",
    "dfdiv/dfdiv.c": "float64_div",
    "dfmul/dfmul.c": "float64_mul",
    "dfsin/dfsin.c": "local_sin",
    "gsm/gsm.c": "Gsm_LPC_Analysis",
    "jpeg/main.c": "jpeg2bmp_main",
    "motion/mpeg2.c": "motion_vectors",
    "sha/sha_driver.c": "sha_stream",
}


class Case(NamedTuple):
    name: str
    sources: list[Path]
    top: str
    cflags: list[str]
    sizes: str = ""


def pqclean_case(checkout: Path, function: Function, main: Path) -> Case:
    scheme, common = checkout / function.scheme / "clean", checkout / "common"
    includes = "\n".join(f'#include "{name}"' for name in function.headers.split())
    main.write_text(MAIN.format(includes=includes, call=function.call.replace("F(", f"{function.top}(")))
    shared = [common / name for name in ("fips202.c", "sha2.c", "randombytes.c")]
    sources = [*sorted(scheme.glob("*.c")), *shared, main]
    return Case(function.name, sources, function.top, [f"-I{scheme}", f"-I{common}"], function.sizes)


def cases(pqclean: Path | None, chstone: Path | None, folder: Path) -> Iterator[Case]:
    if pqclean:
        for number, function in enumerate(PQCLEAN):
            yield pqclean_case(pqclean.resolve(), function, folder / f"main{number}.c")
    if chstone:
        for source, top in CHSTONE.items():
            yield Case(f"CHStone {Path(source).parent} `{top}`", [chstone.resolve() / source], top, [])


def cpu_seconds() -> float:
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, whose))


def row(case: Case, out: Path, calls: int) -> list[str]:
    """A wrong output ends the benchmark."""
    began = cpu_seconds()
    spec = pqdse.export_point(
        case.sources, out, POINT, top=case.top, cflags=case.cflags, sizes=case.sizes, verify=True, calls=calls
    )
    found = spec["verification"]
    counts = [found[key] for key in ("model_cycles", "rtl_cycles", "model_area_um2", "random_calls")]
    cells = [case.name, *(f"{count:,.0f}" for count in counts)]
    print(*cells, f"{cpu_seconds() - began:.0f} CPU s", sep="  ", file=sys.stderr)
    return cells


def figures(args: Namespace) -> Figures:
    header = ["Function", "Cycles", "Cycles in RTL", "Logic, µm²", "Fresh calls that matched"]
    with TemporaryDirectory() as name:
        folder = Path(name)
        chosen = [case for case in cases(args.pqclean, args.chstone, folder) if args.only in case.name]
        rows = [row(case, folder / str(number), args.calls) for number, case in enumerate(chosen)]
    yield "outside_code", table(header, rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pqclean", type=Path, metavar="DIR", help="a checkout of PQClean")
    parser.add_argument("--chstone", type=Path, metavar="DIR", help="a checkout of CHStone")
    parser.add_argument("--only", default="", metavar="WORD", help="the functions whose row has this")
    parser.add_argument("--calls", type=int, default=5, help="random calls of each, at least")
    run(figures, parser)
