"""The functions that a program's sources define, before any compiler inlines them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pqdse.host.debug_types import POINTERS, Module, Node, debug_texts, parse_module
from pqdse.program.kernel import Kernel, Workload

_COUNTS = ("size_t", "ptrdiff_t", "uintptr_t", "intptr_t")  # whose width is the target's


class Signature(NamedTuple):
    """In types that need only the standard headers, and that are passed as the source's own are."""

    result: str
    parameters: tuple[tuple[str, str], ...]  # a type and a name


class Function(NamedTuple):
    name: str
    place: str  # its file and line
    is_static: bool
    has_namesake: bool  # another function, in another place
    callees: frozenset[str]  # all that it names, the C library's too
    has_loop: bool
    instructions: int  # unoptimised
    signature: Signature | None  # None if it takes or gives anything but integers and pointers to data


def source_functions(program: Kernel | Workload) -> dict[str, Function]:
    with TemporaryDirectory() as folder:
        texts, _ = debug_texts(program, [], Path(folder))
    found: defaultdict[str, list[Function]] = defaultdict(list)
    modules = list(map(parse_module, texts))
    names = {
        symbol: module.described(symbol).field("name") for module in modules for symbol in module.definitions
    }
    for module in modules:
        for each in _functions_of(module, names):
            found[each.name].append(each)
    return {
        name: first._replace(
            has_namesake=any(each.place != first.place for each in others),
            callees=first.callees.union(*(each.callees for each in others)),
        )
        for name, (first, *others) in found.items()
    }


def reached_from(name: str, functions: dict[str, Function]) -> set[str]:
    """It, and all that it may call."""
    reached = [name]
    for each in reached:
        reached += functions[each].callees.difference(reached) if each in functions else ()
    return set(reached)


def _functions_of(module: Module, names: dict[str, str]) -> Iterator[Function]:
    for symbol, text in module.definitions.items():
        described = module.described(symbol)
        if not module.is_function(symbol) or not (name := described.field("name")):
            continue
        heading = text.partition("\n")[0]
        file = described.child("file")
        path = Path(file.field("directory"), file.field("filename")).resolve()
        yield Function(
            name=name,
            place=f"{path}:{described.field('line')}",
            is_static=bool(re.match(r"define (internal|available_externally) ", heading)),
            has_namesake=False,
            callees=frozenset(names.get(each) or each for each in module.mentioned(symbol)) - {name},
            has_loop="!llvm.loop" in text,
            instructions=len(re.findall(r"^  [^ #]", text, re.M)),
            signature=_signature(module, text, described) if symbol == name else None,
        )


def _signature(module: Module, text: str, described: Node) -> Signature | None:
    declared = map(module.node, re.findall(r"#dbg_declare\([^!]*!(\d+)", text))
    parameters = sorted(
        (int(each.field("arg")), each.field("name")) for each in declared if each.field("arg")
    )
    result, *types = map(_plain_type, described.child("type").items("types"))
    kinds: Sequence[str] = [each for each in types if each and each != "void"]
    if result is None or "*" in result or not len(kinds) == len(types) == len(parameters):
        return None
    return Signature(result, tuple(zip(kinds, (name for _, name in parameters), strict=True)))


def _plain_type(written: Node) -> str | None:
    kind, names = written.unwrapped()
    if not kind.text:
        return "void"
    if kind.field("tag") in POINTERS:
        target = kind.child("baseType")
        if target.unwrapped()[0].field("types"):
            return None
        return "const uint8_t *" if target.field("tag") == "DW_TAG_const_type" else "uint8_t *"
    if count := next((name for name in names if name in _COUNTS), None):
        return count
    if kind.field("tag") == "DW_TAG_enumeration_type":
        return _plain_type(kind.child("baseType"))
    encoding, bits = kind.field("encoding").removeprefix("DW_ATE_"), kind.field("size")
    if encoding == "boolean":
        return "_Bool"
    if names[-1:] == ["char"]:
        return "char"
    if encoding.endswith(("signed", "signed_char")) and bits in ("8", "16", "32", "64"):
        return f"{'u' * encoding.startswith('un')}int{bits}_t"
    return None
