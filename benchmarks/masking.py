"""Masked Keccak, ChaCha20 and ML-KEM's NTT: their cost, their RTL against the C, and their t-tests."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import Figures, run, table

import pqdse
from pqdse.accelerator.static.model import StaticModel
from pqdse.design.point import Point, make_point
from pqdse.export.leakage import LeakageTest, measure_leakage
from pqdse.program.resolve import resolve_kernel
from pqdse.program.traces import load_trace
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

DESIGNS: dict[str, dict[str, object]] = {
    "keccak": {"banks.state": 25},
    "chacha20": {"banks": 16},
    "mlkem_ntt": {"banks.a": 2, "bank_map": "xor", "scratchpad_ports": 2},
}
# From its README: first-order Keccak with the least area x cycles. It has no generator and no memory.
HADES_KGE, HADES_CYCLES = 42.769, 264
# A leak this plain needs no more.
CONTROL_TRACES = 5120


def model_of(name: str) -> StaticModel:
    kernel = resolve_kernel([name], None)
    return StaticModel(
        kernel, load_technology("nangate45"), load_soc("paper"), load_trace(kernel, inline=True)
    )


def point_of(name: str, masking: int, memory: str = "scratchpad") -> Point:
    usual = {"schedule": "static", "pipelining": True, "memory": memory}
    return make_point({**usual, **DESIGNS[name], "masking": masking})


def row_of(name: str, masking: int, memory: str = "scratchpad") -> Any:
    return model_of(name).evaluate([point_of(name, masking, memory)])[0]


def costs() -> str:
    rows = []
    for name in DESIGNS:
        for order in (0, 1, 2):
            row, moved = row_of(name, order), row_of(name, order, "dma")
            counts = (row["cycles"], moved["cycles"], round(row["area_kge"]), row["random_bits"] or 0)
            rows.append((f"`{name}`", order, *(f"{each:,}" for each in counts)))
    return table(("Kernel", "Order", "Cycles", "With `dma`", "kGE", "Fresh bits a cycle"), rows)


def against_hades() -> str:
    point, row = point_of("keccak", 1), row_of("keccak", 1)
    model = model_of("keccak").of(point)
    design, gate_um2 = model.delivery(point).design, model.technology.gate_um2
    regions, rest = design.costs(clears=False)
    alone = (sum(each[0] for each in (*regions, rest)) - design.generator_area_um2(False)) / gate_um2 / 1000
    designs = [
        ("HADES, without generator or memory", HADES_KGE, HADES_CYCLES),
        ("pqdse's core, likewise", alone, row["cycles"]),
        ("pqdse's row: with the generator, banks, registers and zeroisation", row["area_kge"], row["cycles"]),
    ]
    rows = [
        (title, f"{kge:.1f}", cycles, f"{kge * cycles / (HADES_KGE * HADES_CYCLES):.2f}")
        for title, kge, cycles in designs
    ]
    return table(("First-order Keccak", "kGE", "Cycles", "Area × cycles, against HADES"), rows)


def checked(name: str, args: Namespace) -> tuple[object, ...]:
    with TemporaryDirectory() as folder:
        options = {"calls": args.calls, "traces": args.traces, "liberty": args.liberty}
        found = pqdse.export_point(name, folder, point_of(name, 1, "dma"), leakage=True, **options)[
            "verification"
        ]
    controls = [
        measure_leakage(model_of(name), point_of(name, order), LeakageTest(CONTROL_TRACES, randomness=False))
        for order in (0, 1)
    ]
    area = f"{found['model_area_um2'] / found['rtl_area_um2'] - 1:+.1%}" if args.liberty else "not run"
    return (
        f"`{name}`",
        found["random_calls"],
        f"{found['model_cycles']:,} / {found['rtl_cycles']:,}",
        area,
        f"{found['leakage_max_t']:.1f}",
        *(f"{each['leakage_max_t']:.0f}" for each in controls),
    )


def figures(args: Namespace) -> Figures:
    yield "masking.costs", costs()
    yield "masking.hades", against_hades()
    header = ("Kernel", "Random calls equal", "Cycles, model / RTL", "Error of area", "Largest t")
    rows = [checked(name, args) for name in args.kernels]
    yield "masking.checks", table((*header, "Unmasked", "No randomness"), rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--liberty", type=Path, help="Nangate 45's, to synthesise the blocks too")
    parser.add_argument("--kernels", nargs="+", choices=DESIGNS, default=list(DESIGNS), help="to check")
    parser.add_argument("--calls", type=int, default=50)
    parser.add_argument("--traces", type=int, default=100_000)
    run(figures, parser)
