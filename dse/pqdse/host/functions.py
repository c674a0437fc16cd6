"""The functions that a program's sources define, before any compiler inlines them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pqdse.host.debug_types import POINTERS, Module, Node, debug_texts, held_pointer, parse_module
from pqdse.program.kernel import Kernel, Workload

HANDLE = "void **"
_COUNTS = ("size_t", "ptrdiff_t", "uintptr_t", "intptr_t")  # whose width is the target's


class Signature(NamedTuple):
    """In types that need only the standard headers, and that are passed as the source's own are."""

    result: str
    parameters: tuple[tuple[str, str], ...]  # a type and a name


class Function(NamedTuple):
    name: str
    file: str  # its name alone
    line: int
    has_namesake: bool  # another function, or this one as another file's macros make it
    callees: frozenset[str]  # all that it names, the C library's too
    has_loop: bool
    instructions: int  # unoptimised
    signature: Signature | None  # None if it takes or gives anything but integers and pointers to data


def _modules(program: Kernel | Workload) -> list[Module]:
    with TemporaryDirectory() as folder:
        return list(map(parse_module, debug_texts(program, [], Path(folder))[0]))


def exposable_statics(program: Kernel | Workload) -> list[set[str]]:
    """For each source, the functions and variables whose `static` could be deleted without a clash."""
    modules, functions = _modules(program), source_functions(program)
    copies = Counter(symbol for module in modules for symbol in module.definitions)
    return [
        {
            symbol
            for symbol, text in module.definitions.items()
            if re.match(r"(define|\S+ =) internal ", text)
            and (not functions[symbol].has_namesake if symbol in functions else copies[symbol] == 1)
        }
        for module in modules
    ]


def variable_names(program: Kernel | Workload) -> set[str]:
    """Of all its parameters, locals and globals."""
    nodes = (module.node(number) for module in _modules(program) for number in module.nodes)
    return {each.field("name") for each in nodes if each.field("scope") and each.field("type")} - {""}


def source_functions(program: Kernel | Workload) -> dict[str, Function]:
    found: defaultdict[str, list[Function]] = defaultdict(list)
    modules = _modules(program)
    names = {
        symbol: module.described(symbol).field("name") for module in modules for symbol in module.definitions
    }
    homes: defaultdict[str, list[tuple[Module, str]]] = defaultdict(list)
    for module in modules:
        for symbol, each in _functions_of(module, names):
            found[each.name].append(each)
            homes[each.name].append((module, symbol))
    return {
        name: first._replace(
            has_namesake=bool(others) and len({_code_of(*home) for home in homes[name]}) > 1,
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


def _code_of(module: Module, symbol: str) -> tuple[str, ...]:
    """With all that it reaches in its own file, and without what is numbered by the file."""
    reached = [symbol]
    for each in reached:
        own = [name for name in module.mentioned(each) if name in module.definitions and name not in reached]
        reached += own
    return tuple(re.sub(r"[!#]\d+", "", module.definitions[each]) for each in reached)


def _functions_of(module: Module, names: dict[str, str]) -> Iterator[tuple[str, Function]]:
    for symbol, text in module.definitions.items():
        described = module.described(symbol)
        if not module.is_function(symbol) or not (name := described.field("name")):
            continue
        yield (
            symbol,
            Function(
                name=name,
                file=Path(described.child("file").field("filename")).name,
                line=int(described.field("line") or 0),
                has_namesake=False,
                callees=frozenset(names.get(each) or each for each in module.mentioned(symbol)) - {name},
                has_loop="!llvm.loop" in text,
                instructions=len(re.findall(r"^  [^ #]", text, re.M)),
                signature=_signature(module, text, described) if symbol == name else None,
            ),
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
        if held_pointer(written):
            return HANDLE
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
