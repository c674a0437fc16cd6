"""`pqdse advise` on unmodified libraries beside Ibex, from a cold cache, each confirmed on the RTL.

With --only, the table's other rows stay as the manual has them.
"""

import csv
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import PLACE, PQDSE, REPOSITORY, Figures, cold_cache, run, table, timed

from pqdse.technology import load_technology

MAIN = Path(__file__).with_name("nist_main.c")
PAGE = REPOSITORY / "docs/results/findings.md"
HEADER = [
    "Row",
    "Operation",
    "Budget, kGE",
    "Area, kGE",
    "Software",
    "Model",
    "RTL",
    "Error",
    "Speed-up",
    "CPU s",
]


class Scheme(NamedTuple):
    title: str
    folder: str  # of its sources, in its library
    macro: str  # that makes MAIN run it
    prefix: str
    operations: dict[str, str]  # by the end of the function's name


def _clean(title: str, folder: str, **operations: str) -> Scheme:
    kind, name = folder.split("/")
    prefix = f"PQCLEAN_{name.replace('-', '').upper()}_CLEAN_{kind}_"
    return Scheme(
        title, f"{folder}/clean", "KEM" if kind == "crypto_kem" else "SIGNATURE", prefix, operations
    )


ML_KEM = _clean("ML-KEM-768", "crypto_kem/ml-kem-768", enc="encaps", dec="decaps")
ML_DSA = _clean("ML-DSA-65", "crypto_sign/ml-dsa-65", verify="verify")
NATIVE = Scheme("mlkem-native 768", "mlkem/src", "KEM", "PQCP_MLKEM_NATIVE_MLKEM768_", ML_KEM.operations)
ROWS = {
    "mlkem": (130, [ML_KEM]),
    "mldsa": (130, [ML_DSA]),
    "both": (190, [ML_KEM, ML_DSA]),
    "sphincs": (
        110,
        [_clean("SPHINCS+-SHAKE-128f", "crypto_sign/sphincs-shake-128f-simple", signature="sign")],
    ),
    "hqc": (110, [_clean("HQC-128", "crypto_kem/hqc-128", dec="decaps")]),
    "native": (130, [NATIVE]),
    "falcon": (110, [_clean("Falcon-512", "crypto_sign/falcon-512", verify="verify")]),
    "root-of-trust": (200, []),
}


def _operations(schemes: list[Scheme]) -> dict[str, str]:
    return {
        each.prefix + end: f"{each.title} {name}" for each in schemes for end, name in each.operations.items()
    }


def _command(row: str, args: Namespace) -> list[str]:
    budget, schemes = ROWS[row]
    if not schemes:
        return ["run", row]
    root, option = (args.mlkem_native, "--mlkem-native") if NATIVE in schemes else (args.pqclean, "--pqclean")
    if root is None:
        raise SystemExit(f"the row {row} needs {option}.")
    flags = [f"-D{each.macro}={each.prefix}" for each in schemes]
    # A verification that is not timed would take long in RTL, and the signatures are compared anyway.
    flags += ["-DVERIFIES=0" for each in schemes if "signature" in each.operations]
    sources = [f"{root / each.folder}/*.c" for each in schemes]
    if NATIVE in schemes:
        flags += ["-DMLK_CONFIG_PARAMETER_SET=768", "-DRANDOMBYTES", f"-I{root / 'mlkem'}"]
        sources.append(f"{root / NATIVE.folder}/fips202/*.c")
    else:
        flags.append(f"-I{root / 'common'}")
        sources += [str(root / "common" / name) for name in ("fips202.c", "randombytes.c")]
    tops = [word for top in _operations(schemes) for word in ("--top", top)]
    needs = ["--soc", "ibex", "--max-area", f"{budget}kGE"]
    return ["advise", *sources, str(MAIN), "--cflags", " ".join(flags), *tops, *needs]


def measured(row: str, args: Namespace) -> Iterator[list[str]]:
    budget, schemes = ROWS[row]
    kge_um2 = 1000 * load_technology("nangate45").gate_um2
    with cold_cache() as cold, TemporaryDirectory() as scratch:
        out, env = (args.keep or Path(scratch)) / row, cold | {"PQDSE_TIME_LIMIT": "900"}
        advice = timed(*PQDSE, *_command(row, args), "--out", out, env=env)
        confirmed = timed(*PQDSE, "confirm", out, "--rtl", env=env)
    for each in csv.DictReader(confirmed.output.splitlines()):
        software, model, rtl = (
            int(each[name]) for name in ("baseline_cycles", "system_cycles", "rtl_cycles")
        )
        yield [
            f"`{row}`",
            _operations(schemes).get(each["workload"], f"`{each['workload']}`"),
            str(budget),
            f"{float(each['area_um2']) / kge_um2:.1f}",
            *(f"{cycles:,}" for cycles in (software, model, rtl)),
            f"{model / rtl - 1:+.1%}",
            f"{software / rtl:.1f}x",
            f"{advice.cpu:.0f}",
        ]


def written(row: str) -> list[list[str]]:
    text = next(at[0] for at in PLACE.finditer(PAGE.read_text()) if at["name"] == "advise")
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith(f"| `{row}` |")]


def figures(args: Namespace) -> Figures:
    fresh = {row: list(measured(row, args)) for row in args.only}
    rows = [line for row in ROWS for line in fresh.get(row) or (written(row) if args.write else [])]
    yield "advise", table(HEADER, rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for option, meaning in (
        ("--pqclean", "a checkout of PQClean"),
        ("--mlkem-native", "a checkout of mlkem-native"),
        ("--keep", "a folder to leave the runs in"),
    ):
        parser.add_argument(option, type=lambda text: Path(text).absolute(), metavar="DIR", help=meaning)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW")
    run(figures, parser)
