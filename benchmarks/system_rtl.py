"""Whole workloads with their recommended sets: the model against the RTL of Ibex and the block."""

import runpy
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import REPOSITORY, Figures, run, table

import pqdse

STUDIES = ["mlkem-ibex", "mldsa-ibex"]
SHORT_CALLS = runpy.run_path(str(REPOSITORY / "tests" / "rtl" / "short_calls.py"))


def confirmed(study: str | Path) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        pqdse.run(study, Path(folder), report=False)
        return pqdse.confirm_rtl(folder)


def short_calls(soc: str) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        return confirmed(SHORT_CALLS["write_study"](Path(folder), soc=soc)).assign(workload=f"job` on `{soc}")


def figures(_args: Namespace) -> Figures:
    rows = []
    for found in [*map(confirmed, STUDIES), *map(short_calls, ["ibex", "ibex-fast"])]:
        for each in found.itertuples():
            cycles = (each.baseline_cycles, each.system_cycles, each.rtl_cycles)
            gains = f"{each.cycles_error:+.1%}", f"{each.speedup:.2f}x", f"{each.area_um2 / 1e6:.3f}"
            rows.append([f"`{each.workload}`", *(f"{n:,}" for n in cycles), *gains, each.outputs_match])
    header = ["Workload", "Software", "Model", "RTL", "Error", "Speed-up in RTL", "Set, mm²", "Outputs"]
    yield "system_rtl", table(header, [[*row[:-1], "match" if row[-1] else "**wrong**"] for row in rows])


if __name__ == "__main__":
    run(figures, ArgumentParser(description=__doc__))
