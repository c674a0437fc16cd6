"""The static model beside its own RTL: outputs and cycles in Verilator, and the synthesised block."""

import runpy
import statistics
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness import REPOSITORY, Figures, run, table

import pqdse
from pqdse.results.sets import recommend
from pqdse.system.best_set import members

TESTS = REPOSITORY / "tests"
SHAPES, STREAMS = TESTS / "rtl" / "shapes.c", TESTS / "rtl" / "streams.c"
HEADER = ["Kernel", "Point", "Cycles, RTL / model", "Yosys µm²", "Area error", "Power error"]
HEADER += ["Longest path, OpenSTA / model, ns"]
USUAL = {"schedule": "static", "memory": "dma", "pipelining": "1", "bank_map": "xor", "clock_ns": "2"}
SHOWN = ("memory", "unroll", "banks", "scratchpad_ports", "clock_ns")
RANDOM_CALLS = 20
Measured = tuple[list[str], dict[str, float]]
DESIGNS = [
    ("keccak", None, "banks=4 clock_ns=1.25"),
    ("keccak", None, "memory=cache cache_ports=4"),
    ("mlkem_ntt", None, "unroll=4 banks=8 scratchpad_ports=2 clock_ns=1.5"),
    ("mlkem_intt", None, "unroll=2 banks=4 scratchpad_ports=2 clock_ns=1.5"),
    ("mlkem_basemul", None, "banks=4 clock_ns=1.5"),
    ("mlkem_noise", None, "banks=4 scratchpad_ports=2 clock_ns=1.5"),
    ("mlkem_uniform", None, "banks=16"),
    ("mldsa_ntt", None, "unroll=2 banks=4 scratchpad_ports=2"),
    ("mldsa_intt", None, "banks=2 scratchpad_ports=2 soc=ibex clock_ns=10"),
    ("sha256", None, "clock_ns=3"),
    ("keccak", None, "memory=shared shared_ports=1 soc=ibex clock_ns=10"),
    ("mlkem_ntt", None, "memory=shared soc=ibex clock_ns=10"),
    ("mlkem_uniform", None, "memory=shared unroll=2 shared_ports=2 shared_width=16 clock_ns=4"),
    (SHAPES, "matrix", "unroll=7 banks=3 bank_map=cyclic clock_ns=4"),
    (SHAPES, "histogram", "unroll=2 banks=4 bus_width=16"),
    (STREAMS, "squeeze", "clock_ns=1.5 soc=ibex"),
    (STREAMS, "look_back", "banks=2 bus_width=4"),
]


def random_designs(folder: Path, count: int) -> Iterator[tuple[Path, str, str]]:
    """The property test's kind of kernel, at clocks that leave little slack."""
    generate = runpy.run_path(str(TESTS / "rtl" / "test_against_c.py"))["random_designs"]
    for seed in range(200, 200 + count):
        source, top, point = next(generate(folder, seed))
        point = {"bank_map": "cyclic", **point, "memory": "dma", "unroll": min(point["unroll"], 3)}
        point["clock_ns"] = (2, 2.5, 3)[seed % 3]
        yield source, top, " ".join(f"{name}={value}" for name, value in point.items())


def compared(name: str, settings: str, found: Mapping[str, Any]) -> Measured:
    """A design's row, and its errors by name. `found` is its spec's `verification`."""
    errors = {
        "Area": found["model_area_um2"] / found["rtl_area_um2"] - 1,
        "Power": found["model_busy_power_mw"] / found["rtl_busy_power_mw"] - 1,
    }
    cycles = f"{found['rtl_cycles']:,} / {found['model_cycles']:,}" if found["cycles_comparable"] else "cache"
    paths = f"{found['rtl_critical_path_ns']:.2f} / {found['model_critical_path_ns']:.2f}"
    cells = [name, f"`{settings}`", cycles, f"{found['rtl_area_um2']:,.0f}"]
    return [*cells, *(f"{error:+.0%}" for error in errors.values()), paths], errors


def measure(source: str | Path, top: str | None, settings: str, liberty: Path) -> Measured:
    point = USUAL | dict(each.split("=") for each in settings.split())
    export = partial(pqdse.export_point, source, settings=point, top=top, soc=point.pop("soc", "paper"))
    with tempfile.TemporaryDirectory() as folder:
        found = export(folder, liberty=liberty, calls=RANDOM_CALLS)["verification"]
        by_class = export(folder, technology="aladdin-40nm", rtl=False)["targets"]
    row, errors = compared(str(source) if top is None else f"{Path(source).name}: {top}", settings, found)
    return row, errors | {"Area by `aladdin-40nm`": by_class["fu_area_um2"] / found["rtl_area_um2"] - 1}


def measure_recommended(results: Path, only: str, liberty: Path) -> Iterator[Measured]:
    loaded = pqdse.load(results)
    chosen = loaded.points[loaded.points["point_id"].isin(members(recommend(loaded)))]
    for kernel, point in zip(chosen["kernel"], chosen["point_id"], strict=True):
        if only in kernel:
            with tempfile.TemporaryDirectory() as folder:
                spec = pqdse.export_pick(results, folder, point=point, liberty=liberty, calls=RANDOM_CALLS)
            settings = " ".join(f"{name}={spec['parameters'][name]}" for name in SHOWN)
            yield compared(kernel, settings, spec["verification"])


def figures(args: Namespace) -> Figures:
    if args.recommended:
        found = list(measure_recommended(args.recommended, args.only, args.liberty))
        yield f"rtl.{args.recommended.name}", table(HEADER, (row for row, _ in found))
        return
    with tempfile.TemporaryDirectory() as folder:
        designs = list(random_designs(Path(folder), args.random)) or DESIGNS
        found = [measure(*design, args.liberty) for design in designs if args.only in str(design)]
    if not args.random:
        yield "rtl.designs", table(HEADER, (row for row, _ in found))
    yield "rtl.random" if args.random else "rtl.errors", summary([errors for _, errors in found])


def summary(errors: Sequence[Mapping[str, float]]) -> str:
    sizes = {name: [abs(each[name]) for each in errors] for name in errors[0]}
    rows = ([name, f"{statistics.median(each):.1%}", f"{max(each):.1%}"] for name, each in sizes.items())
    return table(["Absolute error", "Median", "Worst"], rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("liberty", type=Path)
    parser.add_argument("--only", default="", help="the designs whose kernel or settings contain this")
    parser.add_argument("--random", type=int, default=0, metavar="N", help="random kernels instead")
    parser.add_argument("--recommended", type=Path, metavar="RUN", help="what this run recommends instead")
    run(figures, parser)
