"""What masking changes in the static model. Each share is an array or argument of its own."""

from collections.abc import Sequence

from pqdse._engine import NONE, MaskedKernel, Memory, Program, Scheme, Trace
from pqdse.accelerator.block.plan import Block, BlockPlanner, CoreBoundary
from pqdse.accelerator.block.registers import WORD_BITS, Register
from pqdse.accelerator.constant_time import resolve_secrets
from pqdse.base.errors import InputError
from pqdse.design.model import Start
from pqdse.design.point import Point
from pqdse.program.kernel import Kernel
from pqdse.soc.preset import Soc

_SEED = "Whenever its top bit changes, the others enter the generator of fresh randomness."


def check_masking(kernel: Kernel, point: Point) -> None:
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


class _Planner(BlockPlanner):
    """It says which registers hold shares, and adds those of the result."""

    def __init__(self, program: Program, soc: Soc, placed: Sequence[int], scheme: Scheme) -> None:
        super().__init__(program, soc, placed)
        self._scheme = scheme
        self._arguments, self._arrays = (
            {number: share for shares in kind for share, number in enumerate(shares)}
            for kind in (scheme.arguments, scheme.arrays)
        )

    def _marked(self, register: Register) -> Register:
        if register.role == "result":
            return register._replace(share=0 if self._scheme.result else None)
        if register.role != "argument":
            return register._replace(
                share=self._arrays.get(NONE if register.array is None else register.array)
            )
        if register.parameter == self._scheme.seed:
            return register._replace(description=_SEED, secret=True)
        share = self._arguments.get(NONE if register.parameter is None else register.parameter)
        return register._replace(share=share, secret=share is not None)

    def plan(self, memories: Sequence[Memory], core: CoreBoundary, bus_width: int) -> Block:
        block = super().plan(memories, core, bus_width)
        registers = list(map(self._marked, block.registers))
        for result in [each for each in registers if each.role == "result" and each.share == 0]:
            for share in range(1, self._scheme.shares):
                offset = registers[-1].words[-1].offset + WORD_BITS // 8
                registers.append(result._replace(name=f"return_share{share}", share=share, offset=offset))
        return block._replace(registers=tuple(registers))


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
        return _Planner(self.trace.program, soc, placed, self.scheme)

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
