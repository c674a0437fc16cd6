"""Golden inputs and outputs, from running the C kernel: one hexadecimal word a line, call after call."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pqdse._engine import Analysis, Memory, Trace, images_of

MAX_CALLS = 16


class HexFile(NamedTuple):
    path: str
    symbol: str
    words: int  # for each call
    text: str


class Vectors(NamedTuple):
    calls: int
    inputs: dict[int, HexFile]  # by array
    outputs: dict[int, HexFile]
    arguments: HexFile | None
    result: HexFile | None
    statics: HexFile | None  # the tables and state in the host's SRAM, a byte a line, once for all calls

    @property
    def given(self) -> list[HexFile]:
        return [*self.inputs.values(), *filter(None, [self.arguments, self.statics])]

    @property
    def expected(self) -> list[HexFile]:
        return [*self.outputs.values(), *filter(None, [self.result])]

    @property
    def files(self) -> list[HexFile]:
        return self.given + self.expected


def _array_file(memory: Memory, kind: str, images: Iterable[Sequence[int]]) -> HexFile:
    # Reversing all the bytes makes each little-endian word read from its most significant digit.
    words = b"".join(map(bytes, images))[::-1].hex("\n", memory.word_bytes).split("\n")
    text = "\n".join(reversed(words)) + "\n"
    return HexFile(f"vectors/{memory.symbol}.{kind}.hex", f"{memory.symbol}_{kind}", memory.words, text)


def _scalar_file(name: str, rows: Sequence[Sequence[int]]) -> HexFile:
    return HexFile(
        f"vectors/{name}.hex", name, len(rows[0]), "".join(f"{word:016x}\n" for row in rows for word in row)
    )


def golden_vectors(
    trace: Trace, analysis: Analysis, memories: Sequence[Memory], used: Sequence[int], statics: bytes
) -> Vectors:
    """`trace` has values. A word that a call does not read is given as zero."""
    calls = trace.invocations[:MAX_CALLS]
    images = [images_of(trace, call) for call in range(len(calls))]
    arrays, parameters = trace.program.arrays, trace.program.functions[0].parameters  # without further shares
    shared = [array for array in used if memories[array].shared and array < len(arrays)]
    has_scalars = len(analysis.fixed_offsets) < len(parameters)
    result_mask = (1 << analysis.code.top.result_width) - 1
    return Vectors(
        len(calls),
        {
            array: _array_file(memories[array], "input", (each[array].before for each in images))
            for array in shared
        },
        {
            array: _array_file(memories[array], "expected", (each[array].after for each in images))
            for array in shared
            if array in analysis.stored
        },
        _scalar_file("arguments", [call.arguments for call in calls]) if has_scalars else None,
        _scalar_file("result", [[call.result & result_mask] for call in calls]) if result_mask else None,
        HexFile("vectors/statics.hex", "statics", len(statics), statics.hex("\n") + "\n")
        if statics
        else None,
    )
