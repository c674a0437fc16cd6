"""Sign-off of a run's recommended set: each workload on Ibex's own RTL, with that set as one block."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pqdse.api.confirm import relative_error
from pqdse.api.export_system import Chosen, recommended_set, write_set
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.export.hardware import Json
from pqdse.export.ibex import rtl
from pqdse.export.ibex.workload import SRAM_BYTES, Outcome, Platform
from pqdse.host.abi import with_hosts_char
from pqdse.host.microcontroller import elf_of
from pqdse.host.profile import every, kernel_functions
from pqdse.results.folder import add_confirmed
from pqdse.soc.host import Ibex
from pqdse.soc.preset import Soc, load_soc
from pqdse.system.best_set import DESIGN

BACKEND = "ibex-rtl"
COLUMNS = ["workload", "baseline_cycles", "system_cycles", "rtl_cycles", "area_um2", "outputs_match"]
# The stored table calls the simulator's figure `cycles` and the model's `embedded_cycles`, as for gem5.
_STORED_AS = {"system_cycles": "embedded_cycles", "rtl_cycles": "cycles"}


def _require_runnable(chosen: Chosen, soc: Soc) -> None:
    if not isinstance(soc.host.core, Ibex) or soc.offload.address_bits != 32:
        raise InputError(
            f"only Ibex's RTL is at hand, with 32-bit addresses, and '{soc.name}' is another system. "
            "Run the study with `soc: ibex`."
        )
    for row in chosen.rows:
        if elf_of(chosen.study.workloads[row["workload"]]):
            raise InputError(
                f"'{row['workload']}' is an ELF file, so no driver can be linked into it. "
                "Choose another with --workload."
            )
    for point in chosen.points:
        if not math.isclose(point["clock_ns"], soc.host.cycle_ns, rel_tol=1e-3):
            raise InputError(
                f"the set's design of {point['kernel']} has a clock of {point['clock_ns']:g} ns, but the "
                f"block runs on the host's. Run the study with `clock_ns: {soc.host.cycle_ns:g}`."
            )


def _row(modelled: Json, outcome: Outcome) -> Json:
    cycles = None if outcome.cycles is None else round(outcome.cycles)
    speedup = modelled["baseline_cycles"] / cycles if cycles else None
    labels = ("workload", "kernels", "designs", "baseline_cycles", "area_um2")
    return {
        **{name: modelled[name] for name in labels},
        "system_cycles": round(modelled["system_cycles"]),
        "rtl_cycles": cycles,
        "outputs_match": outcome.fault is None,
        "cycles_error": relative_error(modelled["system_cycles"], cycles),
        "speedup": speedup,
        "embedded_speedup": modelled["speedup"],
        "speedup_error": relative_error(modelled["speedup"], speedup),
        "backend": BACKEND,
        "status": "failed" if outcome.fault else "simulated",
        "reason": outcome.fault,
        **{name: design for name, design in modelled.items() if name.startswith(DESIGN) and design},
    }


def confirm_rtl(directory: str | Path, *, workload: str | None = None) -> pd.DataFrame:
    """Run the workloads in RTL with the set for them all, or one with its own. The rows are also stored.

    `system_cycles` are the model's. Where `outputs_match` is false, `reason` says what differs.
    """
    chosen = recommended_set(directory, workload)
    study, soc, tables = chosen.study, load_soc(chosen.study.soc), []
    _require_runnable(chosen, soc)
    rtl.checkout()  # fail before the export, if it is missing
    with TemporaryDirectory(prefix="pqdse-confirm-") as name, ThreadPoolExecutor() as pool:
        spec = write_set(chosen, Path(name))
        if (width := spec["interface"]["data_bytes"]) != SRAM_BYTES:
            raise InputError(
                f"the set's data port has {width} bytes, but Ibex's SRAM has {SRAM_BYTES}. "
                f"Run the study with `bus_width: {SRAM_BYTES}`."
            )
        platform = Platform(Path(name), spec, soc)

        def outcome_of(modelled: Json) -> Outcome:
            program = with_hosts_char(study.workloads[modelled["workload"]], soc)
            tell(f"Running {program.name} on Ibex's RTL.")
            return platform.run(program, every(kernel_functions(program, study.kernels)))

        for modelled, outcome in zip(chosen.rows, pool.map(outcome_of, chosen.rows), strict=True):
            kinds = dict.fromkeys(["cycles_error", "speedup", "speedup_error"], "float64")
            table = pd.DataFrame([_row(modelled, outcome)])
            tables.append(table.astype({**kinds, "rtl_cycles": "Int64", "reason": "string"}))
            add_confirmed(directory, tables[-1].rename(columns=_STORED_AS), "confirmed_system")
    rows = pd.concat(tables, ignore_index=True)
    return rows[[*COLUMNS, *rows.columns.drop(COLUMNS)]]
