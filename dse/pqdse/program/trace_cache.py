"""From a C program to the trace of one of its functions."""

from pathlib import Path

from pqdse.base.cache import cached
from pqdse.base.errors import InputError
from pqdse.base.fingerprint import TRACES, code_digest
from pqdse.program.kernel import Kernel


def trace_file(kernel: Kernel, *, inline: bool, values: bool = False) -> Path:
    """The trace of every call of `kernel.top`, made now unless nothing that it depends on has changed.

    `inline` keeps only the callees that are worth sharing; without it, the code is optimised as Aladdin's.
    `values` also records what each access reads or writes.
    """
    if not kernel.top:
        raise InputError(
            f"'{kernel.name}' has no top function. Name the one to accelerate with --top or 'top:'."
        )

    def build(trace: Path, scratch: Path) -> list[Path]:
        from pqdse.program.recording import record

        return record(kernel, trace, scratch, inline=inline, values=values)

    program = [
        kernel.directory.absolute(),
        kernel.sources,
        kernel.top,
        kernel.cflags,
        kernel.args,
        kernel.sizes,
        kernel.hardware,
        kernel.within,
        kernel.entries,
    ]
    return cached("traces", [code_digest(*TRACES), program, inline, values], build)
