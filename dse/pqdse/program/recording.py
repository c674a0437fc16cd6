"""Compiles, instruments and runs a kernel's program, with the tracer listening."""

import os
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pqdse.base.cache import WARNING, variable
from pqdse.base.errors import InputError, PqdseError, suggest
from pqdse.program import compiler
from pqdse.program.flags import own_flags
from pqdse.program.kernel import Kernel, door_of
from pqdse.program.native_run import ExitStatusError, run_program
from pqdse.program.pragmas import find_pragmas
from pqdse.program.prototype import find_prototype
from pqdse.program.substitution import substituted
from pqdse.program.tracer import BITCODE_FLAGS, tracer_folder

READY = b"ready \0"
_ENTROPY = ("getrandom", "getentropy", "syscall")
Reports = dict[str, list[str]]


def record(kernel: Kernel, trace: Path, scratch: Path, *, inline: bool, values: bool) -> list[Path]:
    """Write the kernel's trace, and return every file that it depends on."""
    tools = tracer_folder()
    compiled, declared = _bitcode(kernel, scratch)
    command: list[str | Path] = [tools / "tracer", *compiled.outputs, tools / "library.bc"]
    command += [f"--top={kernel.top}", f"--program={scratch / 'program.bc'}", f"--trace={trace}"]
    command += [
        f"--flatten={inline:d}",
        f"--values={values:d}",
        f"--failure={scratch / 'failure'}",
        *declared,
    ]
    command += [f"--size={name}={size}" for name, size in kernel.sizes]
    command += [f"--within={name}" for name in kernel.within]
    command += [f"--entry={name}={door_of(name)}" for name in kernel.entries]
    failure = None
    with (
        (scratch / "log").open("wb") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as tracer,
        ThreadPoolExecutor(1) as listener,
    ):
        assert tracer.stdin
        assert tracer.stdout
        first = tracer.stdout.read(len(READY))
        rest = listener.submit(tracer.stdout.read)
        try:
            if first == READY:
                _link_and_run(kernel, tools, scratch, tracer.stdin.fileno())
        except InputError as error:
            failure = error
            (scratch / "failure").write_text(str(error))
        finally:
            tracer.stdin.close()
    reports = _parse(first + rest.result())
    _raise_user_errors(kernel, reports, failure)
    if tracer.returncode:
        details = (scratch / "log").read_text(errors="replace")[:2000]
        raise PqdseError(f"the tracer failed on '{kernel.name}' with status {tracer.returncode}. {details}")
    if warnings := [*([str(failure)] if failure else []), *reports["note"]]:
        (scratch / WARNING).write_text("\npqdse: warning: ".join(warnings))
    return [*compiled.inputs, *map(Path, reports["read"]), *map(variable, reports["variable"])]


def _bitcode(kernel: Kernel, folder: Path) -> tuple[compiler.Compiled, list[str]]:
    """And the tracer's options for what the source says and the bitcode does not."""
    # Ours come last, so that a project's own -O3 or -g0 changes nothing.
    traced = kernel._replace(cflags=(*kernel.cflags, *BITCODE_FLAGS, "-g", "-DPQDSE_TRACING"))
    compiled = compiler.compile_once(traced, [], folder)
    if kernel.hardware:
        (folder / "hardware").mkdir()
        own, declared = _bitcode(kernel.hardware, folder / "hardware")
        linked = substituted(compiled.outputs, own.outputs, str(kernel.top), folder)
        return compiler.Compiled([linked], compiled.inputs + own.inputs), declared
    name = os.fsencode(str(kernel.top))
    outputs = zip(compiler.source_files(kernel), compiled.outputs, strict=True)
    prototype = find_prototype(traced, (source for source, output in outputs if name in output.read_bytes()))
    lengths = [f"--length={position}={length}" for position, length in prototype.lengths.items()]
    return compiled, [
        f"--prototype={prototype.text}",
        *lengths,
        *(f"--pragma={each}" for each in find_pragmas(traced, compiled.inputs)),
    ]


def _link_and_run(kernel: Kernel, tools: Path, scratch: Path, events: int) -> None:
    program = scratch / "program"
    inputs: list[str | Path] = [scratch / "program.bc", tools / "runtime.o", tools / "objects.o"]
    if any(name.encode() in (scratch / "program.bc").read_bytes() for name in _ENTROPY):
        inputs += [Path(__file__).with_name("fixed_entropy.c"), *(f"-Wl,--wrap={name}" for name in _ENTROPY)]
    # The user's flags may name libraries. -O0 comes after them, so that the kernel runs as it was described.
    compiler.run_clang(kernel, [*inputs, *own_flags(kernel), "-O0", "-lm", "-pthread", "-o", program])
    run_program(kernel, [program], {"PQDSE_EVENTS": str(events)}, descriptors=[events])


def _parse(output: bytes) -> Reports:
    reports: Reports = defaultdict(list)
    for line in output.split(b"\0"):
        kind, _, text = os.fsdecode(line).partition(" ")
        reports[kind].append(text)
    return reports


def _raise_user_errors(kernel: Kernel, reports: Reports, failure: InputError | None) -> None:
    """The tracer's reason comes first: when it stops listening, the program dies of that."""
    if reports["replayed"] and failure and not isinstance(failure, ExitStatusError):
        raise failure
    if reports["error"]:
        raise InputError(reports["error"][0])
    if reports["missing"]:
        names = ", ".join(source.name for source in kernel.sources)
        if not reports["function"]:
            raise InputError(
                f"there is no code in {names}. Give the files that define '{kernel.top}' and main."
            )
        raise InputError(
            f"there is no function '{kernel.top}' in {names}, or it is static and never called. "
            + suggest(str(kernel.top), reports["function"])
        )
    if reports["unfinished"]:
        what = failure or "the program exited, but the top function must return."
        raise InputError(f"near {reports['unfinished'][0]}, inside '{kernel.top}': {what}")
    if reports["uncalled"]:
        cure = "Call it from main, or check the program's arguments."
        raise InputError(f"'{kernel.top}' is never called" + (f": {failure}" if failure else f". {cure}"))
