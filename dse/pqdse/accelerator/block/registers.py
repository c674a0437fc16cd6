"""The host's view of a block. The export turns this list into SystemRDL."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from pqdse._engine import NONE, Program, identifier, identifiers
from pqdse.accelerator.block.sram import Sram
from pqdse.accelerator.block.windows import Reach

WORD_BITS = 32
VIRTUAL_ADDRESS_BITS = 48
_FIXED = ("control", "status", "interrupt", "result")
_BOUNDS = {
    "first": "The first byte of the array that is reached through {}.",
    "limit": "The byte of the array past the last that is reached through {}.",
    "origin": "The byte of the array at which {} points.",
}
_AREAS = {
    "workspace": "The address of memory for the kernel's local arrays, at the start of a row of the SRAM.",
    "statics": "The address of the kernel's tables and state, at the start of a row of the SRAM.",
}


class Word(NamedTuple):
    name: str
    offset: int
    bits: int


class Register(NamedTuple):
    name: str
    role: str  # one of _FIXED, _BOUNDS or _AREAS, or argument, offset or base
    bits: int
    description: str
    parameter: int | None = None
    window: int | None = None
    array: int | None = None
    offset: int = 0  # bytes
    share: int | None = None  # which one it holds or points to, if it is masked
    secret: bool = False  # so it cannot be read back

    @property
    def is_setting(self) -> bool:
        return self.role not in _FIXED

    @property
    def access(self) -> str:
        return {"control": "write", "result": "read"}.get(
            self.role, "write" if self.secret else "read, write"
        )

    @property
    def words(self) -> list[Word]:
        if self.bits <= WORD_BITS:
            return [Word(self.name, self.offset, self.bits)]
        return [
            Word(f"{self.name}_low", self.offset, WORD_BITS),
            Word(f"{self.name}_high", self.offset + WORD_BITS // 8, self.bits - WORD_BITS),
        ]


def _call_registers(program: Program, placed: Container[int]) -> Iterator[Register]:
    top = program.functions[0]
    yield Register("control", "control", 1, "Write 1 to start a call.")
    yield Register(
        "status",
        "status",
        WORD_BITS,
        "Bit 0: busy. Bit 1: done; write 1 to acknowledge. Bit 2: a bus error. Bit 3: an access outside "
        "first and limit. Bit 4: a misaligned base. Bits 31 to 16: the code of a broken assumption.",
    )
    yield Register("interrupt", "interrupt", 1, "While this is 1, irq follows the done bit.")
    if top.result_width:
        yield Register("result", "result", top.result_width, "The return value, once done.")
    for position, parameter in enumerate(top.parameters):
        name = identifier(parameter.name or f"argument{position}")
        if parameter.array == NONE:
            yield Register(f"{name}_argument", "argument", parameter.width, f"The argument {name}.", position)
        elif position in placed:
            meaning = f"Bytes from the start of its array to where {name} points, with a sign."
            yield Register(f"{name}_offset", "offset", WORD_BITS, meaning, position)


def _window_registers(array: int, reach: Reach, address_bits: int, bound_bits: int) -> Iterator[Register]:
    subject = None if reach.parameter == NONE else reach.parameter, reach.number, array
    meaning = f"The address of the array's first byte, as {reach.symbol} sees it."
    yield Register(f"{reach.symbol}_base", "base", address_bits, meaning, *subject)
    for bound in reach.bounds:
        yield Register(
            f"{reach.symbol}_{bound}", bound, bound_bits, _BOUNDS[bound].format(reach.symbol), *subject
        )


def register_map(
    program: Program,
    placed: Container[int],
    moved: Iterable[tuple[int, Reach]],
    direct: Iterable[tuple[int, Reach]],
    address_bits: int,
    sram: Sram | None,
) -> tuple[Register, ...]:
    """`placed` has the pointers whose place in their array differs from call to call.

    The core reaches the `direct` arrays itself, in the SRAM or else through a cache.
    """
    listed = list(_call_registers(program, placed))
    for array, reach in moved:
        listed += _window_registers(array, reach, address_bits, program.arrays[array].bytes.bit_length())
    direct_bits = address_bits if sram else VIRTUAL_ADDRESS_BITS
    for array, reach in direct:
        listed += _window_registers(array, reach, direct_bits, program.arrays[array].bytes.bit_length())
    listed += [Register(role, role, address_bits, _AREAS[role]) for role in (sram.areas if sram else ())]
    located, offset = [], 0
    for register, name in zip(listed, identifiers([each.name for each in listed]), strict=True):
        located.append(register._replace(name=name, offset=offset))
        offset += len(register.words) * WORD_BITS // 8
    return tuple(located)
