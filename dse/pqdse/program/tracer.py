"""Builds the tracer from the sources in this package, once per version of them."""

import shutil
import subprocess
from pathlib import Path

from pqdse.base.errors import PqdseError
from pqdse.base.fingerprint import TRACER, code_digest, digest
from pqdse.base.folders import DATA
from pqdse.base.messages import tell
from pqdse.program import compiler

SOURCES = DATA / "tracer"

# Unoptimised bitcode with the type information of -O1. Calls of the C library stay calls.
BITCODE_FLAGS = [
    *("-O1", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-fno-discard-value-names"),
    *("-fno-builtin", "-fno-inline", "-fno-finite-loops", "-fcommon"),
    *("-ffp-contract=off", "-fno-math-errno", "-fcx-limited-range"),
]


def tracer_folder() -> Path:
    """Holds `tracer`, and the `runtime.o`, `objects.o` and `library.bc` that go into the user's program."""
    prefix = compiler.llvm()
    version = code_digest(*TRACER)[:16] + digest([Path(__file__)])[:8]
    folder = prefix.with_name(f"tracer-{version}-{prefix.name}")
    if not folder.exists():
        from filelock import FileLock

        try:
            with FileLock(f"{folder}.lock"):
                if not folder.exists():
                    _build(prefix, Path(f"{folder}.partial")).rename(folder)
        except OSError as error:
            raise PqdseError(f"could not build the tracer in {folder}: {error}") from error
    return folder


def _build(prefix: Path, folder: Path) -> Path:
    tell("Building the tracer (first use only)")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    c: list[str | Path] = [prefix / "bin/clang", "-w", "-I", DATA, "-c"]
    cxx: list[str | Path] = [prefix / "bin/clang++", "-w", "-I", DATA, "-std=c++20", "-DNDEBUG"]
    # One unit parses LLVM's headers once. Only the other has loops worth optimising.
    for unit, parts in {
        "ir": ["ir", "specialise"],
        "replay": ["replay", "prove", "finish", "repeats"],
    }.items():
        paths = [path for part in parts for path in sorted((SOURCES / part).glob("*.cpp"))]
        lines = [f'#include "tracer/{path.parent.name}/{path.name}"\n' for path in paths]
        (folder / f"{unit}.cpp").write_text("".join(lines))
    _run_together(
        folder,
        [*cxx, "-O0", "-c", "ir.cpp"],
        [*cxx, "-O2", "-c", "replay.cpp"],
        [*c, "-O2", "-fPIC", "-fno-builtin", SOURCES / "target/runtime.c", SOURCES / "target/objects.c"],
        [*c, *BITCODE_FLAGS, SOURCES / "target/library.c", "-o", "library.bc"],
    )
    _run_together(folder, [*cxx, "ir.o", "replay.o", "-lLLVM-21", "-s", "-o", "tracer"])
    for leftover in [*folder.glob("ir.*"), *folder.glob("replay.*")]:
        leftover.unlink()
    return folder


def _run_together(folder: Path, *commands: list[str | Path]) -> None:
    running = [subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE) for command in commands]
    complaints = b"".join(process.communicate()[1] for process in running)
    if any(process.returncode for process in running):
        raise PqdseError(f"could not build the tracer:\n{complaints.decode(errors='replace')}")
