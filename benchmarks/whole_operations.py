"""Build whole operations of unmodified PQClean, each as one accelerator, and compare the RTL with the C."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import Figures, run, table

import pqdse

POINT = {"schedule": "static", "memory": "shared", "pipelining": True}


class Operation(NamedTuple):
    name: str
    scheme: str
    top: str
    settings: Mapping[str, object] = {}
    calls: int = 20


# The loops are those in which `base_mul` looks up its table.
HQC = {"unroll.line50": 16, "unroll.line62": 16, "operators": 1, "shared_ports": 1, "private_bytes": 0}
OPERATIONS = [
    Operation("ML-KEM-768 encapsulation", "crypto_kem/ml-kem-768", "crypto_kem_enc_derand"),
    Operation("ML-KEM-768 decapsulation", "crypto_kem/ml-kem-768", "crypto_kem_dec"),
    Operation("ML-DSA-65 verification", "crypto_sign/ml-dsa-65", "crypto_sign_verify"),
    Operation("HQC-128 decapsulation", "crypto_kem/hqc-128", "crypto_kem_dec", HQC, 1),
]


def row(operation: Operation, checkout: Path, folder: Path) -> list[str]:
    """A wrong output ends the benchmark."""
    scheme, common = checkout / operation.scheme / "clean", checkout / "common"
    prefix = f"PQCLEAN_{scheme.parent.name.replace('-', '').upper()}_CLEAN_"
    is_kem = operation.scheme.startswith("crypto_kem")
    main = Path(__file__).with_name("nist_main.c")
    spec = pqdse.export_point(
        [*sorted(scheme.glob("*.c")), common / "fips202.c", common / "randombytes.c", main],
        folder / "handoff",
        {**POINT, **operation.settings},
        top=prefix + operation.top,
        cflags=[
            f"-I{scheme}",
            f"-I{common}",
            f"-DKEM={prefix}crypto_kem_" if is_kem else f"-DSIGNATURE={prefix}crypto_sign_",
        ],
        soc="ibex",
        verify=True,
        calls=operation.calls,
    )
    found, targets = spec["verification"], spec["targets"]
    um2_per_kge = targets["area_um2"] / targets["area_kge"]
    counts = [found["model_cycles"], found["rtl_cycles"], targets["fu_area_um2"] / um2_per_kge]
    counts += [targets["area_kge"], found["random_calls"], len(found["unreached"])]
    return [operation.name, *(f"{count:,.0f}" for count in counts)]


def figures(args: Namespace) -> Figures:
    rows = []
    for operation in OPERATIONS:
        if args.only in operation.name:
            with TemporaryDirectory() as folder:
                rows.append(row(operation, args.pqclean.resolve(), Path(folder)))
    header = ["Operation", "Cycles", "Cycles in RTL", "Logic, kGE", "With memories"]
    yield "whole_operations", table([*header, "Fresh calls that matched", "Lines not reached"], rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pqclean", type=Path, required=True, metavar="DIR", help="a checkout of PQClean")
    parser.add_argument("--only", default="", metavar="WORD", help="the operations whose name has this")
    run(figures, parser)
