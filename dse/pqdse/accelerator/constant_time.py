"""The constant-time check: where a kernel's secrets reach a branch or an address, and what that rules out."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import reduce
from operator import or_
from pathlib import Path

from pqdse import _engine
from pqdse._engine import NONE, ArrayKind, Opcode, OperandKind
from pqdse.accelerator import native_design
from pqdse.base.errors import InputError, suggest
from pqdse.design.point import Point
from pqdse.design.result import Row
from pqdse.program.kernel import Kernel

_DIVISIONS = {Opcode.UDiv, Opcode.SDiv, Opcode.URem, Opcode.SRem, Opcode.FDiv, Opcode.FRem}


class Leaks:
    """Found once for a trace. They hold for every back end and schedule.

    The tracer has followed every input through all the code. Following the secrets along the traced path
    adds how often each place leaked there, and is all that an Aladdin trace allows.
    """

    def __init__(self, kernel: Kernel, trace: _engine.Trace) -> None:
        self._checked, self._trace = kernel.secrets is not None, trace
        self._times: Counter[tuple[int, int]] = Counter()  # by instruction and array
        self._divisions: list[int] = []
        self._in_every_design = False
        self._indexed: list[_engine.Array] = []
        if not kernel.secrets:
            return
        program = trace.program
        instructions, arrays, parameters = (
            program.instructions,
            program.arrays,
            program.functions[0].parameters,
        )
        named, positions = resolve_secrets(kernel, program)
        self._times.update(
            {
                (each.instruction, each.array): each.times
                for each in _engine.find_leaks(trace, named, positions)
            }
        )
        seen = {number for number, _ in self._times}
        secret = reduce(
            or_, [arrays[at].source for at in named] + [parameters[at].source for at in positions]
        )
        for number, instruction in enumerate(instructions):
            if instruction.sources & secret and instruction.opcode in _DIVISIONS:
                self._divisions.append(number)
            elif instruction.sources & secret and number not in seen:
                self._times[number, instruction.array] = 0
        # A secret that may choose between arrays is as good as a branch. Aladdin's traces do not say.
        self._in_every_design = any(
            array == NONE or (kernel.top is not None and instructions[number].array == NONE)
            for number, array in self._times
        )
        self._indexed = [arrays[number] for number in {array for _, array in self._times} - {NONE}]

    def constant_time(self, point: Point, in_sram: Container[str] = ()) -> bool | None:
        """None if no secrets were declared.

        Only a fixed schedule on a private memory of one bank hides an address. A dataflow schedule merges and
        orders accesses by their addresses, a cache hits or misses, banks collide, and a word may not have
        arrived yet. The host's SRAM hides it too if there is one port, which meets no other in a bank.
        """
        if not self._checked:
            return None
        return not self._in_every_design and all(
            point["shared_ports"] == 1
            if array.name in in_sram
            else point["schedule"] == "static"
            and (memory == "scratchpad" or array.kind == ArrayKind.Constant or array.internal)
            and native_design.array_banks(array, point) == 1
            for array, memory in zip(
                self._indexed, native_design.array_memories(self._indexed, point), strict=True
            )
        )

    def rows(self) -> list[Row]:
        """One for each source line and array, in the order of the source."""
        program, runs = self._trace.program, _engine.take_census(self._trace).block_runs
        instructions, arrays, files = program.instructions, program.arrays, program.files
        divisions = {(number, NONE): runs[instructions[number].block] for number in self._divisions}
        times: Counter[tuple[str, int, str, str]] = Counter()
        for (number, array), count in {**self._times, **divisions}.items():
            opcode, place = instructions[number].opcode, _with_line(instructions[number], instructions)
            file = "" if place.file == NONE else Path(files[place.file]).name
            kind = "division" if opcode in _DIVISIONS else opcode.name.lower().replace("switch", "branch")
            times[file, place.line, kind, "" if array == NONE else arrays[array].name] += count
        return [
            {
                "leak": kind,
                "source": f"{file}:{line}" if file else f"line {line}",
                "array": array or None,
                "executed": count,
            }
            for (file, line, kind, array), count in sorted(times.items())
        ]


def _with_line(
    start: _engine.Instruction, instructions: Sequence[_engine.Instruction]
) -> _engine.Instruction:
    """An instruction merged from several lines has none, so the nearest of its inputs speaks for it."""
    queue, seen = [start], set()
    for instruction in queue:
        if instruction.line:
            return instruction
        for operand in reversed(instruction.operands):
            if operand.kind == OperandKind.Instruction and operand.index not in seen:
                seen.add(operand.index)
                queue.append(instructions[operand.index])
    return start


def resolve_secrets(kernel: Kernel, program: _engine.Program) -> tuple[list[int], list[int]]:
    """The arrays and the scalar parameters that the secrets name."""
    top, all_arrays = program.functions[0], program.arrays
    arrays = {each.name: number for number, each in enumerate(all_arrays) if each.kind != ArrayKind.Local}
    scalars = {}
    for position, parameter in enumerate(top.parameters):
        if parameter.array != NONE:
            arrays.setdefault(parameter.name, parameter.array)
        else:
            scalars[parameter.name] = position
    secrets = kernel.secrets or ()
    for name in secrets:
        if name in arrays and all_arrays[arrays[name]].kind == ArrayKind.Constant:
            raise InputError(
                f"{kernel.name}: the secret '{name}' is a constant, which the compiler may fold into the "
                "code. Pass it as a parameter, or have main write it."
            )
        if name not in arrays and name not in scalars:
            raise InputError(
                f"{kernel.name}: the secret '{name}' is no parameter of {top.name}, nor a global "
                f"variable that it uses. {suggest(name, [*arrays, *scalars])}"
            )
    # What a secret struct points to is as secret as the rest of it.
    held = [
        each.array
        for each in top.parameters
        if each.array != NONE and set(re.findall(r"\w+", each.expression)) & set(secrets)
    ]
    return (
        [arrays[name] for name in secrets if name in arrays] + held,
        [scalars[name] for name in secrets if name in scalars],
    )
