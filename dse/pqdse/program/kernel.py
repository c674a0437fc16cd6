"""What the tracer and the host model need to know about a C program."""

from pathlib import Path
from typing import NamedTuple

MAX_SEEDS = 10_000
MAX_ARRAY_BYTES = 2**31 - 1


class Core(NamedTuple):
    """Hardware that exists already."""

    cycles: int  # of one call, its transfers included
    area_um2: float
    power_mw: float | None = None


class Kernel(NamedTuple):
    """A function to accelerate, and a program whose `main` calls it."""

    name: str
    sources: tuple[Path, ...]  # C files, or one Aladdin trace
    top: str | None  # None only for an Aladdin trace
    directory: Path  # the program compiles and runs here
    cflags: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    secrets: tuple[str, ...] | None = None  # parameters or globals of `top`; None if nobody said
    sizes: tuple[tuple[str, int], ...] = ()  # the bytes behind pointers, where the user gives them
    hardware: "Kernel | None" = None  # whose `top` takes the place of the one in these sources
    within: tuple[str, ...] = ()  # functions of operations: the trace is a sample of the calls inside them
    entries: tuple[
        str, ...
    ] = ()  # a joint kernel's functions. Its last source defines `top`, which calls one
    core: Core | None = None  # takes the place of any design

    @property
    def functions(self) -> tuple[str, ...]:
        """Those of the program whose calls go to the accelerator."""
        return self.entries or ((self.top,) if self.top else ())


def door_of(entry: str) -> str:
    """The function that takes the calls of an entry to its joint kernel."""
    return f"pqdse_door_{entry}"


class Measured(NamedTuple):
    """A time that was taken elsewhere, such as on a board or with AVX2 on a server."""

    name: str
    cycles: float
    clock_mhz: float | None = None  # by default, the host's


class Workload(NamedTuple):
    """A whole operation. Only calls of `top` are timed, and their mean is reported."""

    name: str
    sources: tuple[Path, ...]
    top: str
    directory: Path
    kernels: tuple[str, ...]  # names of the kernels that it calls
    cflags: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    # What its speed-ups count against, if not its own software: a workload by name, a built one, or a figure.
    baseline: "str | Workload | Measured | None" = None
    seeds: int | None = None  # to run it under; by default as many as its spread calls for
    weight: float = 1  # among the workloads that share a set
    max_cycles: float | None = None  # of its mean call with accelerators
    max_tail_cycles: float | None = None  # of its 95th percentile
