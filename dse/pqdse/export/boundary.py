"""The parts of the spec that say how the kernel is called: its signature, its windows and its assumptions."""

from pqdse._engine import NONE, AssumptionKind, Program, Window
from pqdse.export.hardware import Json


def _index(value: int) -> int | None:
    return None if value == NONE else value


def function_of(program: Program, source: str) -> Json:
    top, arrays = program.functions[0], program.arrays
    fixed = {each.parameter: each.offset + each.before for each in program.windows if each.offset != NONE}
    return {
        "name": top.name,
        "symbol": top.symbol,
        "source": source,
        "prototype": top.prototype,
        "declarations": list(program.declarations),
        "parameters": [
            {
                "name": each.name,
                "c_type": each.c_type,
                "declaration": each.declaration,
                "expression": each.expression or None,
                "bits": each.width,
                "array": None if each.array == NONE else arrays[each.array].name,
                "offset": fixed.get(position),
            }
            for position, each in enumerate(top.parameters)
        ],
        "result_type": top.result_type,
        "result_bits": top.result_width,
    }


def _always_touched(window: Window) -> list[int] | None:
    spans = [*window.always_read, *window.always_written]
    return [min(each.begin for each in spans), max(each.end for each in spans)] if spans else None


def c_name(symbol: str) -> str:
    """A static `s` of the function `f` is f.s to LLVM, or f.s.1."""
    return [part for part in symbol.split(".") if not part.isdecimal()][-1]


def windows_of(program: Program) -> list[Json]:
    arrays = program.arrays
    return [
        {
            "name": each.name,
            "array": arrays[each.array].name,
            "parameter": _index(each.parameter),
            "global": c_name(each.symbol) if each.parameter == NONE else None,
            "static": each.parameter == NONE and not each.external,
            "bytes": each.bytes,
            "before": each.before,
            "word_bytes": each.word_bytes,
            "size_from": each.size_source.name.lower(),
            "offset": _index(each.offset),
            "written": bool(each.may_write),
            "always_touched": _always_touched(each),
            "in_place": list(each.in_place),
        }
        for each in program.windows
    ]


def assumptions_of(program: Program) -> list[Json]:
    """Those that nothing can check have no error code."""
    listed = [
        (None if each.kind is AssumptionKind.Range else code, each.kind.name.lower(), each.place, each.text)
        for code, each in enumerate(program.assumptions, 1)
    ]
    return [dict(zip(("code", "kind", "place", "text"), each, strict=True)) for each in listed]
