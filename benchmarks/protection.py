"""Flip stored bits of protected blocks, look for secrets after zeroisation, and run NTRU on GMU's streams.

With --liberty the blocks are also synthesised. It exits with 1 if a fault spoils an output of a protected
block unnoticed, or if a secret outlasts zeroisation.
"""

import runpy
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import REPOSITORY, Figures, run, table

import pqdse

Bench = runpy.run_path(str(REPOSITORY / "tests" / "rtl" / "stored_bits.py"))["Bench"]
PROTECTIONS: dict[str, dict[str, object]] = {
    "none": {"zeroisation": "never"},
    "duplication": {"fault_detection": "duplication"},
    "recomputation": {"fault_detection": "recomputation"},
}
BUTTERFLY = {"banks": 2, "bank_map": "xor", "scratchpad_ports": 2}
# A kernel, its SoC, its point, and the protections that this memory allows.
DESIGNS: list[tuple[str, str, dict[str, object], list[str]]] = [
    ("keccak", "ibex", {"memory": "dma"}, list(PROTECTIONS)),
    ("mlkem_ntt", "iot", {"memory": "dma", **BUTTERFLY}, list(PROTECTIONS)),
    ("mlkem_ntt", "ibex", {"memory": "dma", "masking": 1, **BUTTERFLY}, ["duplication"]),
    ("chacha20", "ibex", {"memory": "shared"}, ["none", "duplication"]),
]
# With a seed, which also says after how many cycles an early ending comes.
ENDINGS = [("command", 1), ("reset", 2), ("early_command", 9), ("early_reset", 13)]
OUTCOMES = {
    "No effect": ("harmless",),
    "Alarm": ("alarm", "alarm_after_wrong_store", "port_only", "driver_only"),
    "Other error": ("error_status", "refused_access"),
    "Never ends": ("hang",),
    "Wrong, unnoticed": ("wrong",),
}
NTRU = {"ntru1499_product": {"out": "public"}, "ntru1499_indices": {"seed": "random"}}


def verified(kernel: str, folder: Path, point: dict[str, object], **options: Any) -> dict[str, Any]:
    with redirect_stderr(StringIO()):
        return pqdse.export_point(kernel, folder, {"pipelining": True, **point}, verify=True, **options)


def error(found: dict[str, Any], figure: str) -> str:
    measured = found[f"rtl_{figure}"]
    return f"{found[f'model_{figure}'] / measured - 1:+.1%}" if measured else ""


def campaigns(args: Namespace, missed: list[str]) -> Figures:
    faults, costs = [], []
    for kernel, soc, point, protections in DESIGNS:
        for protection in protections if kernel in (args.kernels or [kernel]) else ():
            with TemporaryDirectory() as folder:
                block, settings = Path(folder, "block"), point | PROTECTIONS[protection]
                spec = verified(kernel, block, settings, soc=soc, calls=20, liberty=args.liberty)
                bench = Bench(block, spec, Path(folder, "bench"))
                bits, outcomes, _ = bench.faults(args.faults)
                endings = ENDINGS if protection != "none" else [("reset", 1)]
                left = max(sum(bench.left_over(*each).values()) for each in endings)
            labels = [f"`{kernel}`, `{point['memory']}`" + ", masked" * ("masking" in point), protection]
            counts = [sum(outcomes[each] for each in kinds) for kinds in OUTCOMES.values()]
            faults.append([*labels, *(f"{count:,}" for count in (bits, *counts, left))])
            print(*labels, dict(outcomes), file=sys.stderr)
            found, targets = spec["verification"], spec["targets"]
            figures = f"{targets['cycles']:,}", f"{targets['area_kge']:.1f}", f"{targets['energy_nj']:.1f}"
            costs.append([*labels, *figures, error(found, "cycles"), error(found, "area_um2")])
            if protection != "none" and (outcomes["wrong"] or left):
                missed.append(" with ".join(labels))
    header = ["Design", "Detection"]
    yield "protection.faults", table([*header, "Stored bits", *OUTCOMES, "Secret bits left"], faults)
    yield (
        "protection.costs",
        table([*header, "Cycles", "kGE", "nJ", "Error in cycles", "In logic area"], costs),
    )


def streams(args: Namespace) -> Figures:
    rows = []
    for kernel, named in NTRU.items():
        with TemporaryDirectory() as folder:
            point: dict[str, object] = {"scratchpad_ports": 2}
            spec = verified(
                kernel, Path(folder), point, interface="gmu", streams=named, calls=2, liberty=args.liberty
            )
        gmu = spec["gmu"]
        fields = ", ".join(f"`{each['name']}` on `{each['port']}`" for each in gmu["fields"])
        areas = gmu["rtl_area_um2"], spec["verification"]["rtl_area_um2"]
        counts = spec["targets"]["cycles"], gmu["rtl_cycles"], *areas
        rows.append([f"`{kernel}`", fields, *(f"{each:,.0f}" if each else "" for each in counts)])
    header = ["Kernel", "Streams", "Core's cycles", "With the streams", "Logic, µm²", "With the bus instead"]
    yield "protection.gmu", table(header, rows)


def figures(args: Namespace) -> Figures:
    missed: list[str] = []
    yield from campaigns(args, missed)
    yield from streams(args)
    if missed:
        sys.exit(f"Not protected: {'; '.join(missed)}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=10_000, help="for each block (default: %(default)s)")
    parser.add_argument("--kernels", nargs="+", choices=sorted({each[0] for each in DESIGNS}))
    parser.add_argument("--liberty", type=Path, metavar="LIB.lib", help="Nangate's 45 nm library")
    run(figures, parser)
