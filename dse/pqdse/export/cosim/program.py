"""Running a user's program with the kernel's function replaced by the driver on the RTL."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from pqdse.base.cache import cached
from pqdse.base.errors import InputError, PqdseError
from pqdse.base.fingerprint import digest, files_in
from pqdse.export.cosim.linking import HARDWARE, bitcode_of, link
from pqdse.export.cosim.simulator import NATIVE, compile_design, libraries, system_sources
from pqdse.export.driver import meaning_of
from pqdse.export.hardware import Json
from pqdse.program.compiler import run_clang
from pqdse.program.flags import own_flags
from pqdse.program.kernel import Kernel


class Cosimulation(NamedTuple):
    status: int  # the program's exit status, or 128 plus the signal that ended it
    calls: int  # that ran in RTL
    cycles: int  # of them all, as a row counts them


def read_handoff(handoff: Path) -> Json:
    path = handoff / "spec.json"
    if not path.is_file():
        raise InputError(f"{handoff} has no spec.json. Name a folder that `pqdse export` wrote.")
    try:
        spec: Json = json.loads(path.read_bytes())
        has_rtl, is_current = bool(spec["files"]["rtl"]), "driver" in spec["files"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not from `pqdse export`. Name a folder that it wrote.") from None
    if not is_current:
        raise InputError(f"{handoff} is from an earlier release. Export the design again.")
    if not has_rtl:
        raise InputError(f"{handoff} has no RTL. Export a point that has `schedule: static`.")
    for name in (*system_sources(spec), *spec["files"]["driver"], *spec["files"]["header"]):
        if not (handoff / name).is_file():
            raise InputError(f"{handoff / name} is missing. Export the design again.")
    return spec


def _design(handoff: Path, spec: Json) -> Path:
    """Kept until a file of the RTL changes."""
    sources = [*files_in(handoff / "rtl"), *(handoff / name for name in system_sources(spec))]

    def build(output: Path, scratch: Path) -> list[Path]:
        compile_design(handoff, spec, output, scratch, optimise=True)
        return sources

    return cached("simulators", [sources, spec["interface"], digest(files_in(NATIVE))], build)


def _build(handoff: Path, spec: Json, program: Kernel, folder: Path) -> Path:
    bitcode, driver = bitcode_of(program, [], folder), handoff / spec["files"]["driver"][0]
    module, kernels, _ = link(program, bitcode, spec, driver, handoff)
    module.redirect(dict.fromkeys(kernels, HARDWARE))
    (folder / "program.ll").write_text(module.text)
    inputs = [folder / "program.ll", _design(handoff, spec), "-O1", *own_flags(program), *libraries("cosim")]
    run_clang(program, [*inputs, "-o", folder / "program"])
    return folder / "program"


def run_against_rtl(handoff: Path, spec: Json, program: Kernel, output: IO[Any] | None) -> Cosimulation:
    with TemporaryDirectory(prefix="pqdse-cosim-") as name:
        executable = _build(handoff.absolute(), spec, program, Path(name))
        (log := Path(name, "calls")).touch()
        environment = {**os.environ, "PQDSE_CALLS": str(log)}
        done = subprocess.run([executable, *program.args], env=environment, stdout=output, check=False)
        cycles, _, failure = log.read_text().partition("status")
    calls = list(map(int, cycles.split()))
    if failure:
        raise PqdseError(
            f"call {len(calls):,} of {spec['function']['name']} ended with an error status in the RTL: "
            + meaning_of(int(failure.split()[0]), spec)
        )
    return Cosimulation(
        done.returncode if done.returncode >= 0 else 128 - done.returncode, len(calls), sum(calls)
    )
