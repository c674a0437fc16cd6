"""The C types of the variables in a function and in all that it reaches, from LLVM's text with debug data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pqdse.program.compiler import compile_once
from pqdse.program.kernel import Kernel, Workload

POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")
_AS_TEXT = ("-O0", "-g", "-fstandalone-debug", "-Xclang", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
_NAME = r'@("[^"]+"|[\w.$-]+)'
_DEFINITION = re.compile(rf"^define [^@\n]*{_NAME}.*?^}}$|^{_NAME} = (?!external)[^\n]*", re.M | re.S)
_NODE = re.compile(r"^!(\d+) = (?:distinct )?!(\w*)[({](.*)[)}]$", re.M)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,]+)')
_QUALIFIERS = {f"DW_TAG_{name}_type" for name in ("const", "volatile", "restrict", "atomic")}


@lru_cache(1 << 14)
def _fields(text: str) -> dict[str, str]:
    return dict(_FIELD.findall(text))


class Node(NamedTuple):
    """One of LLVM's metadata nodes, such as a DIDerivedType."""

    text: str
    module: Mapping[str, str]

    def field(self, name: str) -> str:
        return _fields(self.text).get(name, "").strip('"')

    def child(self, name: str) -> "Node":
        """An empty node stands for void."""
        return self._at(self.field(name))

    def items(self, name: str) -> list["Node"]:
        return [self._at(each) for each in self.child(name).text.split(", ")]

    def unwrapped(self) -> tuple["Node", list[str]]:
        """The type behind qualifiers and typedefs, and all its names from the outermost in."""
        node, names = self, []
        while True:
            names += [name] if (name := node.field("name")) else []
            if node.field("tag") not in (*_QUALIFIERS, "DW_TAG_typedef"):
                return node, names
            node = node.child("baseType")

    def _at(self, reference: str) -> "Node":
        return Node(self.module.get(reference.removeprefix("!"), ""), self.module)


class Variable(NamedTuple):
    name: str
    place: str  # its file and line
    role: str  # "parameter" (of the top function), "global", "cast" or "private"
    type: Node


class Module(NamedTuple):
    definitions: dict[str, str]
    nodes: dict[str, str]

    def node(self, number: str) -> Node:
        return Node(self.nodes[number], self.nodes)

    def is_function(self, symbol: str) -> bool:
        return self.definitions[symbol].startswith("define")

    def described(self, symbol: str) -> Node:
        found = re.search(r"!dbg !(\d+)", self.definitions[symbol].partition("\n")[0])
        return self.node(found[1]) if found else Node("", {})

    def mentioned(self, symbol: str) -> list[str]:
        return list(dict.fromkeys(re.findall(_NAME, self.definitions[symbol])))


def debug_texts(
    program: Kernel | Workload, target: Sequence[str], folder: Path
) -> tuple[list[str], list[Path]]:
    """The unoptimised IR of each source, and the files behind it."""
    compiled = compile_once(program._replace(cflags=program.cflags + _AS_TEXT), target, folder)
    return [path.read_text(errors="replace") for path in compiled.outputs], compiled.inputs


@lru_cache(256)
def parse_module(text: str) -> Module:
    return Module(
        {found[1] or found[2]: found[0] for found in _DEFINITION.finditer(text)},
        {number: body for number, _, body in _NODE.findall(text)},
    )


def _tops(modules: Sequence[Module], top: str) -> list[tuple[int, str]]:
    return [
        (number, symbol)
        for number, module in enumerate(modules)
        for symbol in module.definitions
        if top in (symbol, module.described(symbol).field("name"))
    ]


def reached_from(modules: Sequence[Module], top: str) -> list[tuple[int, str]]:
    """Functions and variables, each by its module's number and its symbol."""
    reached = _tops(modules, top)
    for number, symbol in reached:
        for name in modules[number].mentioned(symbol):
            homes = [at for at, each in enumerate(modules) if name in each.definitions]
            reached += [
                (at, name) for at in ([number] if number in homes else homes) if (at, name) not in reached
            ]
    return reached


def variables(texts: Sequence[str], top: str) -> Iterator[Variable]:
    """`texts` has the unoptimised IR of each source. A function's result counts as a variable."""
    modules = list(map(parse_module, texts))
    tops, reached = _tops(modules, top), reached_from(modules, top)
    for number, symbol in reached:
        yield from _variables_of(modules[number], symbol, (number, symbol) in tops)
    for number in dict.fromkeys(number for number, symbol in reached if modules[number].is_function(symbol)):
        yield from _pointer_casts(modules[number])


def _pointer_casts(module: Module) -> Iterator[Variable]:
    """Debug data lists them by file, so these include those of its other functions."""
    units = [module.node(number) for number, text in module.nodes.items() if text.startswith("language:")]
    for unit in units:
        for kind in unit.items("retainedTypes"):
            if kind.field("tag") == "DW_TAG_pointer_type":
                name = next(iter(kind.child("baseType").unwrapped()[1]), "void")
                yield Variable(f"a cast to {name} *", unit.child("file").field("filename"), "cast", kind)


def held_pointer(kind: Node) -> Node | None:
    """Of a pointer to a *handle*, which is a struct that has one member, a pointer: that member's type."""
    pointer, _ = kind.unwrapped()
    record, _ = pointer.child("baseType").unwrapped()
    if pointer.field("tag") not in POINTERS or record.field("tag") != "DW_TAG_structure_type":
        return None
    first, *others = record.items("elements")
    held = first.child("baseType")
    return held if not others and held.unwrapped()[0].field("tag") in POINTERS else None


def _variables_of(module: Module, symbol: str, is_top: bool) -> Iterator[Variable]:
    def variable(node: Node, role: str, name: str = "", kind: Node | None = None) -> Variable:
        at = node if node.field("line") else described  # `this` has no line
        place = f"{at.child('file').field('filename')}:{at.field('line')}"
        return Variable(name or f"'{node.field('name')}'", place, role, kind or node.child("type"))

    text, described = module.definitions[symbol], module.described(symbol)
    if not module.is_function(symbol):
        yield variable(described.child("var"), "private" if " constant " in text[:200] else "global")
        return
    result = described.child("type").items("types")[0]
    yield variable(described, "private", f"the result of {described.field('name')}", result)
    for node in map(module.node, re.findall(r"#dbg_declare\([^!]*!(\d+)", text)):
        if not node.field("name").startswith("__vla_expr"):  # the compiler's own count of an array's length
            yield variable(node, "parameter" if is_top and node.field("arg") else "private")
