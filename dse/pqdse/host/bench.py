"""One executable on one host: what is the same for every instruction set."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from pqdse import _host
from pqdse.base.errors import InputError, suggest
from pqdse.base.folders import KERNELS
from pqdse.base.messages import tell
from pqdse.host.image import Image
from pqdse.host.linux import Linux
from pqdse.host.record import Context, Execution
from pqdse.program.kernel import Kernel, Workload
from pqdse.program.native_run import time_limit
from pqdse.soc.preset import Soc

_TELL_SECONDS = 10


class Deadline:
    """The bundled programs are known to end, though some take minutes."""

    def __init__(self, program: Kernel | Workload) -> None:
        is_bundled = all(source.is_relative_to(KERNELS) for source in program.sources)
        self._end = math.inf if is_bundled else time.thread_time() + time_limit()
        self._name, self._began, self._told = program.name, time.thread_time(), 0

    def check(self) -> None:
        if (periods := int(time.thread_time() - self._began) // _TELL_SECONDS) > self._told:
            self._told = periods
            tell(f"Still running '{self._name}' on the host, after {periods * _TELL_SECONDS} CPU seconds.")
        if time.thread_time() > self._end:
            raise InputError(
                f"was still running on the host model after {time_limit():g} s. "
                "If it only needs longer, raise PQDSE_TIME_LIMIT"
            )


def report(program: Kernel | Workload, event: str, linux: Linux | None) -> str:
    said = linux.said.decode(errors="replace").strip() if linux else ""
    return f"The program of '{program.name}' {event}." + (f" Its last output:\n{said}" if said else "")


class Bench(ABC):
    instructions_for_seeds: int
    """Once it has executed these, which takes some tens of seconds, it tries no more seeds unasked."""

    def __init__(
        self, program: Kernel | Workload, top: str, image: Image, soc: Soc, kernels: Sequence[str]
    ) -> None:
        self.files_read: list[Path] = []
        self.warnings: list[str] = []  # of the last run
        self.used_seed = False
        self.executed = 0  # instructions, in all its runs
        self._program, self._image, self._soc, self._name = program, image, soc, top
        self._top = self._address(top)
        self._kernels = {name: self._address(name) for name in kernels}

    @abstractmethod
    def as_called(self, seed: int) -> Execution:
        """Every call of the top function as the program makes it."""

    def warm(self, seed: int) -> Execution:
        """With the caches and the predictor warm, if the host has any."""
        return self.as_called(seed)

    def _address(self, function: str) -> int:
        addresses = set(self._image.addresses_of(function))
        first, *others = self._program.sources
        where = f"The program of '{self._program.name}'" if others else first.name
        if len(addresses) > 1:
            raise InputError(
                f"{where} has {len(addresses)} functions named '{function}'. "
                "Give the one to time a name of its own."
            )
        if not addresses:
            cure = suggest(function, (symbol.name for symbol in self._image.functions))
            raise InputError(
                f"{where} has no function '{function}'. A static one is removed if nothing "
                f"uses its result. {cure if cure.startswith('Did') else ''}".strip()
            )
        return addresses.pop()

    def _ended(self, execution: Execution, linux: Linux | None) -> Execution:
        ending = f"exited with status {linux.status}" if linux else "reached its breakpoint"
        if not execution.calls:
            inlined = "" if linux else ". If the compiler inlined it, mark it noinline"
            raise InputError(
                report(self._program, f"{ending} and never called '{self._name}'{inlined}", linux)
            )
        if linux:
            self.files_read += linux.files_read
            self.used_seed |= linux.used_seed
        self.warnings = [report(self._program, ending, linux)] if linux and linux.status else []
        if execution.system_calls:
            self.warnings.append(
                f"'{self._name}' makes {execution.system_calls:,} system calls. "
                "The operating system's time for them is not in its cycles."
            )
        return execution

    def _named(self, contexts: Sequence[_host.Context]) -> list[Context]:
        names = {self._top: self._name} | {at: name for name, at in self._kernels.items()}
        return [
            Context(
                names.get(each.function) or self._image.name_at(each.function),
                each.parent,
                each.calls,
                each.recursive_calls,
                each.instructions,
                each.cycles,
            )
            for each in contexts
        ]
