"""What the driver must know about a microcontroller's instruction set. Each folder of isa/ gives one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pqdse import _host
from pqdse.host.linux import SystemCalls


class InstructionSet(NamedTuple):
    name: str
    elf_machine: str
    presets: tuple[str, ...]  # the bundled SoCs that run it
    breakpoint: str  # the instruction that ends a bare-metal program
    make_core: Callable[[Any, _host.Layout], _host.Microcontroller]  # from a preset's `core`
    is_wide: Callable[[int], bool]  # whether this halfword starts an instruction of two

    clang_flags: tuple[str, ...]
    headers: tuple[str, ...]  # the C library's folders that differ by instruction set
    zig_target: str  # for which the C library is built
    zig_cpu: str
    library: tuple[Path, ...]  # our own sources, in place of the C library's

    parameter_registers: range  # of a function
    aligns_pairs: bool  # whether 64 bits start in an even one of those
    stack_register: int
    thread_register: int
    argument_registers: tuple[int, ...]  # of a system call; the result takes the first
    system_call_register: int
    system_calls: SystemCalls
