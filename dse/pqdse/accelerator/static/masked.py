"""What masking changes in the static model. Each share is an array or argument of its own."""

from collections.abc import Sequence

from pqdse._engine import MaskedKernel, Trace
from pqdse.accelerator.block.plan import BlockPlanner
from pqdse.accelerator.block.shares import MaskedPlanner
from pqdse.accelerator.constant_time import resolve_secrets
from pqdse.base.errors import InputError
from pqdse.design.model import Start
from pqdse.design.point import Point
from pqdse.program.kernel import Kernel
from pqdse.soc.preset import Soc
from pqdse.technology import Technology
from pqdse.technology.synthesised import SynthesisedOperators


def check_masking(kernel: Kernel, technology: Technology, point: Point) -> None:
    if not isinstance(technology.operators, SynthesisedOperators):
        raise InputError(f"{technology.name} prices no gates, so it cannot price masking. Use nangate45.")
    if kernel.secrets is None:
        raise InputError(f"masking needs the secrets of {kernel.name}. Give `secrets` or --secrets.")
    if point["fault_detection"] == "recomputation":
        raise InputError("two runs of a masked design differ, so they cannot be compared. Use duplication.")
    if point["operators"]:
        raise InputError(
            "a masked design shares no operator, lest two shares meet in one. Set `operators` or `masking`."
        )


def in_banks(point: Point) -> Point:
    """All arrays share the ports of a cache or of the host's SRAM, where two shares of a word would meet."""
    return {
        name: "dma" if name.partition(".")[0] == "memory" and value in ("cache", "shared") else value
        for name, value in point.items()
    }


class Masking:
    """One kernel at one order. Raises InputError, with the line, for what cannot be masked."""

    def __init__(self, kernel: Kernel, trace: Trace, order: int, *, allows_arithmetic: bool) -> None:
        native = MaskedKernel(trace, *resolve_secrets(kernel, trace.program), order, allows_arithmetic)
        self.plain = trace.program
        self.trace, self.analysis, self.scheme = native.trace, native.analysis, native.scheme
        names = [array.name for array in self.trace.program.arrays]
        self._further = {
            names[shares[0]]: [names[share] for share in shares[1:]]
            for shares in self.scheme.arrays
            if shares
        }

    def planner(self, soc: Soc, placed: Sequence[int]) -> BlockPlanner:
        return MaskedPlanner(self.trace.program, soc, placed, self.scheme)

    def start(self, start: Start) -> Start:
        """The host has just written the further shares."""
        further = tuple((share, "host") for shares in self._further.values() for share in shares)
        return start._replace(arrays=start.arrays + further)

    def memory_settings(self, point: Point) -> Point:
        """What is set for one array holds for all its shares."""
        settings = dict(in_banks(point))
        for name, value in list(settings.items()):
            base, _, array = name.partition(".")
            settings |= {f"{base}.{share}": value for share in self._further.get(array, ())}
        return settings
