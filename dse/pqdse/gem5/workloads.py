"""A whole workload in gem5, in software or with accelerators, and with its output checked."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from pqdse.base.errors import InputError, PqdseError
from pqdse.design.point import Point
from pqdse.gem5 import outputs
from pqdse.gem5.accelerator import Accelerator, TracedKernel
from pqdse.gem5.simulator import FILES, run_folder, simulate
from pqdse.gem5.stand_ins import glue_source
from pqdse.gem5.system import PROGRAM, PROGRAM_OUTPUT, describe_system
from pqdse.host.build import host_objects, link
from pqdse.program.compiler import run_clang
from pqdse.program.kernel import Kernel, Workload
from pqdse.program.native_run import run_program
from pqdse.program.traces import load_trace
from pqdse.soc.preset import Soc

# gem5-Aladdin takes a store to the start of a line for a load of that line that is in flight, and loses it.
# One byte further on in the trace, no store of a word is at the start of a line. Real addresses do not move.
TRACE_SKEW = 1


def host_cycles(
    binary: Path, program: Kernel | Workload, soc: Soc, designs: Mapping[Kernel, Point] | None = None
) -> float:
    """The mean time of a call of the program's top function. Each kernel in `designs` is accelerated."""
    if program.top is None:
        raise InputError("an Aladdin trace cannot run on the host. Give the C files.")
    accelerators = [
        Accelerator(_as_called_by(program, kernel), point, soc, number)
        for number, (kernel, point) in enumerate((designs or {}).items())
    ]
    memories = [accelerator.memory for accelerator in accelerators]
    system = describe_system(soc, program.args, memories, program.directory.absolute())
    with run_folder(program.name) as folder:
        (folder / "glue.c").write_text(glue_source(program.top, accelerators))
        expected = _build(program, [each.kernel.program.functions[0].name for each in accelerators], folder)
        described = [accelerator.write(folder, skew=TRACE_SKEW, priced=False) for accelerator in accelerators]
        simulate(binary, folder, system | {"accelerators": described})
        if (folder / PROGRAM_OUTPUT).read_bytes() != expected:
            raise PqdseError(f"the output of '{program.name}' in gem5 differs from that of a native run")
        for accelerator in accelerators:
            outputs.summaries(folder, accelerator)
        if not (cycles := outputs.host_cycles(folder)):
            raise PqdseError(f"'{program.name}' never called {program.top}")
        return fmean(cycles)


def _as_called_by(program: Kernel | Workload, kernel: Kernel) -> TracedKernel:
    """The accelerator replays these very calls, the set-up's too, and writes the values that they stored."""
    called = Kernel(kernel.name, program.sources, kernel.top, program.directory, program.cflags, program.args)
    return TracedKernel(kernel.name, load_trace(called, inline=False, values=True))


def _build(program: Kernel | Workload, replaced: list[str], folder: Path) -> bytes:
    """Link the program for gem5, and return what it prints when it runs natively and unchanged."""
    with TemporaryDirectory() as name:
        scratch = Path(name)
        objects = host_objects(program, list(replaced), scratch).outputs
        whole, native, printed = scratch / "whole.o", scratch / "native", scratch / "printed"
        run_clang(
            program, ["-r", "-nostdlib", *objects, f"-Wl,--defsym=pqdse_timed={program.top}", "-o", whole]
        )
        link(program, objects, native)
        run_program(program, ["sh", "-c", 'exec "$@" >"$0"', printed, native])
        glue = scratch / "glue.o"
        run_clang(program, ["-O2", "-I", FILES, "-c", folder / "glue.c", "-o", glue])
        link(program, [glue, whole], folder / PROGRAM)
        return printed.read_bytes()
