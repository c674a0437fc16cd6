"""What the bundled studies of the schemes show."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import harness
import numpy as np
import pandas as pd
from harness import Figures, table

import pqdse
from pqdse.design.point import point_of_row
from pqdse.program.catalog import bundled_workload
from pqdse.results.sets import recommend
from pqdse.system.combine import best_shared
from pqdse_analytics import Run

PARTS = ("standards", "slhdsa", "dlp", "frodo", "ntru", "samplers", "shared")
SAMPLERS = {"CDT": "cdt", "Knuth-Yao": "knuth-yao", "Bernoulli": "bernoulli", "Ziggurat": "ziggurat"}
NTRU_PUBLISHED = {"encrypt": 2292, "decrypt": 2801}
# SAFEcrypto's overview: cycles on a Cortex-M4 and on a Spartan-6.
DLP_PUBLISHED = {
    "dlp512-encrypt": (972_744, 13_958),
    "dlp512-decrypt": (318_539, 9_530),
    "dlp1024-encrypt": (1_719_444, 28_586),
    "dlp1024-decrypt": (557_015, 19_535),
}
# One butterfly a cycle, with the polynomials in banks of its own.
DLP_POINT = {
    "memory": "shared",
    "pipelining": True,
    "private_bytes": 16384,
    "banks": 2,
    "bank_map": "xor",
    "scratchpad_ports": 2,
}
BUDGETS_UM2 = (60_000, 80_000, 100_000, 125_000, 150_000)


def mm2(area_um2: float) -> str:
    return f"{area_um2 / 1e6:.3f}"


def designs(run: Run, kernel: str) -> pd.DataFrame:
    return run.points[(run.points["kernel"] == kernel) & (run.points["status"] == "simulated")]


def fastest(points: pd.DataFrame) -> Any:
    return points.sort_values(["cycles", "area_um2"]).iloc[0]


def software(run: Run, workload: str, kernel: str | None = None, column: str = "cycles") -> float:
    rows = run.profile[run.profile["workload"] == workload]
    return float(rows.loc[rows["kernel"] == kernel, column].sum() if kernel else rows[column].sum())


def speedup(run: Run, workload: str, *chosen: Any) -> float:
    """With these designs attached. What each saves by itself adds up."""
    alone = run.system[(run.system["scope"] == "alone") & (run.system["workload"] == workload)]
    rows = alone.set_index("designs").loc[[design["point_id"] for design in chosen]]
    return float(1 / (1 - (1 - 1 / rows["speedup"]).sum()))


def in_place(design: Any) -> int:
    """The design's cycles if its data needed no transfer."""
    point = dict(point_of_row(design.dropna().to_dict())) | {"memory": "scratchpad"}
    return int(pqdse.evaluate(design["kernel"], point)["cycles"].iloc[0])


def standards(*runs: Run) -> str:
    rows = []
    for run in runs:
        sets = recommend(run).set_index("workload")
        for workload in run.profile["workload"].unique():
            best, total = sets.loc[workload], software(run, workload)
            kernels = bundled_workload(workload).kernels
            groups = [["keccak"], [name for name in kernels if name.endswith("ntt")], kernels]
            shares = [sum(software(run, workload, name) for name in group) / total for group in groups]
            keccak = speedup(run, workload, fastest(designs(run, "keccak")))
            cells = [f"{total:,.0f}", *(f"{share:.0%}" for share in shares), f"{keccak:.2f}"]
            rows.append([f"`{workload}`", *cells, f"{best['speedup']:.2f}", mm2(best["area_um2"])])
    header = ["Workload", "Software, cycles", "In Keccak", "In transforms", "In any kernel"]
    return table([*header, "Speed-up, Keccak alone", "Speed-up, recommended set", "Its mm²"], rows)


def slhdsa(run: Run) -> str:
    rows, sets = [], recommend(run).set_index("workload")
    for workload in run.profile["workload"].unique():
        called = bundled_workload(workload).kernels
        alone = [
            f"{speedup(run, workload, fastest(designs(run, kernel))):.1f}" if kernel in called else ""
            for kernel in ("keccak", "slhdsa_hash", "slhdsa_chain")
        ]
        best = [f"{sets.loc[workload, 'speedup']:.1f}", mm2(sets.loc[workload, "area_um2"])]
        rows.append([f"`{workload}`", f"{software(run, workload):,.0f}", *alone, *best])
    header = ["Workload", "Software, cycles", "Speed-up, permutation", "Hash", "Chain"]
    return table([*header, "Recommended set", "Its mm²"], rows)


def whole_operation(name: str) -> tuple[int, float]:
    """The cycles in RTL and the kGE of one accelerator for all of it, whose outputs must be the C's."""
    workload = bundled_workload(name)
    sources = [workload.directory / source for source in workload.sources]
    program: dict[str, Any] = {"top": f"dlp_{name.partition('-')[2]}", "cflags": workload.cflags}
    with TemporaryDirectory() as folder:
        spec = pqdse.export_point(sources, folder, DLP_POINT, soc="iot", verify=True, calls=5, **program)
    return spec["verification"]["rtl_cycles"], spec["targets"]["area_kge"]


def dlp(run: Run) -> str:
    rows, sets = [], recommend(run).set_index("workload")
    for workload, (cortex_m4, fpga) in DLP_PUBLISHED.items():
        best, total = sets.loc[workload], software(run, workload)
        whole, kge = whole_operation(workload)
        with_set = f"{total / best['speedup']:,.0f}", mm2(best["area_um2"])
        alone = f"{whole:,}", f"{kge:.0f}", f"{fpga:,}"
        rows.append([f"`{workload}`", f"{total:,.0f}", f"{cortex_m4:,}", *with_set, *alone])
    header = ["Workload", "Our software", "Published, Cortex-M4", "With the recommended set", "Its mm²"]
    return table([*header, "As one accelerator", "Its kGE", "Published, FPGA"], rows)


class Frodo:
    def __init__(self, run: Run, n: int) -> None:
        self.run, self.n = run, n
        self.macs = designs(run, f"frodo{n}_mac").sort_values("banks.strip")
        shake, aes = designs(run, f"frodo{n}_shake"), designs(run, "aes128")
        self.generators = {"shake": fastest(shake), "aes": fastest(aes)}
        # A strip is n blocks, and the kernel's own program encrypts 128.
        self.generator_cycles = {
            "SHAKE, one round a cycle": fastest(shake[shake["unroll"] == 1])["cycles"],
            "SHAKE, two rounds a cycle": fastest(shake[shake["unroll"] == 2])["cycles"],
            "AES, one port a table": fastest(aes[aes["scratchpad_ports"] == 1])["cycles"] * n / 128,
            "AES, four ports a table": fastest(aes)["cycles"] * n / 128,
        }

    def multipliers(self) -> str:
        rows = []
        for _, mac in self.macs.iterrows():
            cycles = [f"{each / mac['invocations']:,.0f}" for each in (in_place(mac), mac["cycles"])]
            gains = [
                f"{speedup(self.run, f'frodo{self.n}-{name}', mac, generator):.2f}"
                for name, generator in self.generators.items()
            ]
            rows.append([mac["banks.strip"], mm2(mac["area_um2"]), *cycles, *gains])
        header = ["Banks of the strip", "mm²", "Cycles a strip, data in place", "With DMA"]
        return table([*header, "Speed-up, SHAKE", "Speed-up, AES"], rows)


def frodo_generators(*sizes: Frodo) -> str:
    rows = []
    for name in sizes[0].generator_cycles:
        cycles = [(size.generator_cycles[name], 64 * size.n) for size in sizes]
        rows.append(
            [name, *(cell for each, work in cycles for cell in (f"{each:,.0f}", f"{work / each:.0f}"))]
        )
    header = [cell for size in sizes for cell in (f"Cycles a strip, {size.n}", "Multipliers it feeds")]
    return table(["Generator", *header], rows)


def ntru_products(run: Run) -> str:
    rows, points = [], designs(run, "ntru1499_product")
    safe = points[points["constant_time"]]
    chosen = [fastest(safe[safe["scratchpad_ports"] == 1]), fastest(safe)]
    chosen += [fastest(each) for _, each in points[~points["constant_time"]].groupby("unroll")]
    for design in chosen:
        shape = [4 * design["unroll"], design["scratchpad_ports"], "yes" if design["constant_time"] else "no"]
        rows.append([*shape, mm2(design["area_um2"]), f"{in_place(design):,}", f"{design['cycles']:,}"])
    header = ["Coefficients at once", "Ports a bank", "Constant time", "mm²"]
    return table([*header, "Cycles, data in place", "With DMA"], rows)


def ntru_operations(run: Run) -> str:
    rows = []
    for n in (1499, 1087):
        for step, published in NTRU_PUBLISHED.items():
            workload = f"ntru{n}-{step}"
            best = [fastest(designs(run, kernel)) for kernel in bundled_workload(workload).kernels]
            parts = [software(run, workload, each["kernel"], "calls") * in_place(each) for each in best]
            cells = [f"{cycles:,.0f}" for cycles in (*parts, sum(parts))]
            whole = [f"{software(run, workload):,.0f}", f"{speedup(run, workload, *best):.2f}"]
            rows.append([f"`{workload}`", *cells, f"{published:,}" if n == 1499 else "", *whole])
    header = ["Workload", "Products", "Indices", "Other SHA-256", "Sum", "Published"]
    return table([*header, "Software, host cycles", "Speed-up"], rows)


def samplers(run: Run) -> str:
    rows = []
    for title, name in SAMPLERS.items():
        workload = f"rlwe-{name}"
        kernel = bundled_workload(workload).kernels[0]
        samples, points = 512 * software(run, workload, kernel, "calls"), designs(run, kernel)
        bits = 512 * software(run, workload, "chacha20", "calls") / samples
        row = [title, f"{bits:.0f}", f"{software(run, workload, kernel) / samples:.0f}"]
        for design in (points.sort_values(["area_um2", "cycles"]).iloc[0], fastest(points)):
            row.append(f"{design['cycles'] / 512:.1f} in {mm2(design['area_um2'])} mm²")
        best = run.system.loc[run.system["workload"] == workload, "system_cycles"].min()
        safe = "yes" if points["constant_time"].any() else "no"
        rows.append([*row, safe, f"{software(run, workload):,.0f}", f"{best:,.0f}"])
    header = ["Sampler", "Random bits", "Host cycles", "Cycles, smallest", "Cycles, fastest", "Constant time"]
    return table([*header, "Encryption in software", "With its best set"], rows)


def shared(run: Run) -> str:
    workloads, rows = list(run.profile["workload"].unique()), []
    for budget in BUDGETS_UM2:
        best = best_shared(run.system, budget).set_index("workload")
        gains = best.loc[workloads, "speedup"]
        kernels = ", ".join(f"`{name}`" for name in best["kernels"].iloc[0].split("+"))
        mean = np.exp(np.log(gains).mean())
        rows.append([mm2(budget), kernels, *(f"{gain:.2f}" for gain in gains), f"**{mean:.2f}**"])
    own = run.system[(run.system["scope"] != "shared") & (run.system["area_um2"] <= BUDGETS_UM2[-1])]
    gains = own.groupby("workload", observed=True)["speedup"].max()[workloads]
    mean = np.exp(np.log(gains).mean())
    rows.append(
        [f"{mm2(BUDGETS_UM2[-1])} each", "a set of its own", *(f"{g:.2f}" for g in gains), f"**{mean:.2f}**"]
    )
    return table(["Budget, mm²", "Best set", *(f"`{name}`" for name in workloads), "Geometric mean"], rows)


def figures(args: Namespace) -> Figures:
    def study(name: str) -> Run:
        return pqdse.run(name, args.out / name, report=False)

    wanted = args.only or PARTS
    if "standards" in wanted:
        yield "schemes.standards", standards(study("mlkem"), study("mldsa"))
    if "slhdsa" in wanted:
        yield "schemes.slhdsa", slhdsa(study("slhdsa"))
    if "dlp" in wanted:
        yield "schemes.dlp", dlp(study("dlp"))
    if "frodo" in wanted:
        sizes = [Frodo(study(f"frodo{n}"), n) for n in (640, 976)]
        yield "schemes.generators", frodo_generators(*sizes)
        for size in sizes:
            yield f"schemes.frodo{size.n}", size.multipliers()
    if "ntru" in wanted:
        ntru = study("ntru")
        yield "schemes.ntru_operations", ntru_operations(ntru)
        yield "schemes.ntru_products", ntru_products(ntru)
    if "samplers" in wanted:
        yield "schemes.samplers", samplers(study("samplers"))
    if "shared" in wanted:
        yield "schemes.shared", shared(study("shared"))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder for the runs")
    parser.add_argument("--only", nargs="+", choices=PARTS)
    harness.run(figures, parser)
