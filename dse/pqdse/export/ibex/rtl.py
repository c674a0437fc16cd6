"""Building Ibex's RTL with bench.cpp, which loads an ELF file and times one of its functions."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from pqdse.base.cache import cached
from pqdse.base.errors import InputError, PqdseError
from pqdse.base.fingerprint import digest, files_in
from pqdse.base.messages import tell
from pqdse.export import verilator
from pqdse.host.image import Image
from pqdse.logic import tools

VARIABLE = "PQDSE_IBEX"
CORE, SOC, _BENCH = (Path(__file__).with_name(name) for name in ("system.sv", "soc.sv", "bench.cpp"))
_MULTIPLIERS = ["RV32MNone", "RV32MSlow", "RV32MFast", "RV32MSingleCycle"]  # Ibex's rv32m_e
_BREAKPOINTS = (0x00100073, 0x9002)

Parameters = Mapping[str, int]


class Measured(NamedTuple):
    """The bench's last line."""

    calls: int
    cycles: int  # of those calls, from the retirement of each call to that of its return
    all_cycles: int
    last_instruction: int
    result: int  # a0 at the end


def checkout() -> Path:
    if named := os.environ.get(VARIABLE):
        if not Path(named, "rtl/ibex_core.sv").is_file():
            raise InputError(
                f"{VARIABLE} is {named}, which has no rtl/ibex_core.sv. Name a checkout of Ibex."
            )
        return Path(named).absolute()
    try:
        return Path(import_module("pythondata_cpu_ibex").data_location)
    except ImportError:
        raise InputError(
            f"this needs Ibex's RTL: pip install 'pqdse[ibex]', or name a checkout in {VARIABLE}."
        ) from None


def core_parameters(multiplier: str, branch_target_alu: int, writeback_stage: int) -> dict[str, int]:
    return {
        "Multiplier": _MULTIPLIERS.index(multiplier),
        "BranchTargetALU": int(branch_target_alu),
        "WritebackStage": int(writeback_stage),
    }


def design_arguments(parameters: Parameters) -> list[str]:
    """For Verilator or slang."""
    ibex = checkout()
    vendor = ibex / "vendor/lowrisc_ip"
    primitives = vendor / "ip/prim/rtl"
    packages = [
        *sorted(ibex.rglob("prim_pkg.sv"))[:1],
        *(primitives / f"prim_{name}_pkg.sv" for name in ("cipher", "secded")),
    ]
    return [
        *(f"-I{each}" for each in (ibex / "rtl", primitives, vendor / "dv/sv/dv_utils")),
        *(f"-G{name}={value}" for name, value in parameters.items()),
        *map(str, [*packages, ibex / "rtl/ibex_pkg.sv", CORE]),
    ]


def simulator(parameters: Parameters, block: Sequence[Path] = (), banks: int | None = None) -> Path:
    """Of the core, and of the set whose sources are `block`, with its `banks`. It is kept while they last."""
    design = design_arguments(parameters)
    design += ["-DPQDSE_BLOCK"] * bool(block) + [f"-DPQDSE_BANKS={banks}"] * bool(banks)

    def build(output: Path, scratch: Path) -> list[Path]:
        tell("Building the simulator of Ibex" + " and the block" * bool(block) + " (kept for the next time).")
        options = ["--prefix", "Vsystem", "--top-module", "soc"]
        options += ["-DRVFI", "-DSYNTHESIS", "-Wno-fatal", "-Wno-lint"]
        verilator.verilate([*options, *design, *block, SOC], scratch, scratch)
        flags: verilator.Words = ["-o", output, "-Wl,--no-as-needed", verilator.runtime()]
        verilator.compile_verilated(scratch, "verilated_dpi.h", "-O1", flags, [_BENCH])
        return [CORE, SOC, _BENCH, *files_in(checkout() / "rtl")]

    key = [design, [digest([path]) for path in block], tools.VERILATOR_SPECS, verilator.runtime()]
    return cached("simulators", key, build)


def command(built: Path, program: Path, function: str) -> list[str | Path]:
    return [built, program, str(Image(program).addresses_of(function)[0])]


def measure(parameters: Parameters, program: Path, function: str) -> Measured:
    """A bare-metal program on the core alone, from its entry to `ebreak`."""
    printed = subprocess.check_output(command(simulator(parameters), program, function))
    measured = Measured(*map(int, printed.split()[-len(Measured._fields) :]))
    if measured.last_instruction not in _BREAKPOINTS:
        raise PqdseError(f"{program} trapped at the instruction {measured.last_instruction:#x}")
    return measured
