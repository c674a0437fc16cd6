"""What it costs the host to call a joint kernel through one of its functions."""

import re
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from pqdse._engine import NONE, Program, Trace, Window
from pqdse.accelerator.block.driver_time import overlap_cycles
from pqdse.host.joint import entry_definitions
from pqdse.program.kernel import Kernel

_PARTING_CYCLES = 13  # for the driver to set and compare the bounds of two windows, on a RISC host


def _given_windows(door: str, program: Program) -> list[Window]:
    """Without those behind a pointer that this door's function lacks."""
    parameters = program.functions[0].parameters
    passed = door.rpartition("(")[2].partition(")")[0].split(", ")
    absent = {each.name for each, value in zip(parameters, passed, strict=False) if value == "0"}

    def is_given(window: Window) -> bool:
        own = None if window.parameter == NONE else parameters[window.parameter]
        return not own or absent.isdisjoint(re.findall(r"\w+", own.expression or own.name))

    return list(filter(is_given, program.windows))


def door_cycles(kernel: Kernel, trace: Trace, shares: Sequence[float]) -> float:
    """What the host spends on a mean call, over the driver's usual path for all the parameters.

    Each entry has its own copy of that path, less the tests of the pointers that it lacks. Where pointers
    share an array there is one for all, and a null pointer makes it part the windows.
    """
    program, windows = trace.program, trace.program.windows
    is_copied = len({each.array for each in windows}) == len(windows)
    passing = sum(not each.expression for each in program.functions[0].parameters)
    pairs = sum(bool(one.may_write or other.may_write) for one, other in combinations(windows, 2))

    def cycles(given: Sequence[Window]) -> int:
        absent = len(windows) - len(given)
        if is_copied:
            return overlap_cycles(given) - overlap_cycles(windows) - absent
        return passing + bool(absent) * _PARTING_CYCLES * pairs

    doors = [cycles(_given_windows(door, program)) for door in entry_definitions(kernel).values()]
    return fmean([doors[call.arguments[0]] for call in trace.invocations], shares)
