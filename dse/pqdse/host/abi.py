"""A kernel must mean on its host what it means to the tracer, which runs x86-64 code.

`char` can be made unsigned for both. `long` and pointers cannot be made 32 bits wide, so a kernel that
computes with the first, or shares memory that holds either, is refused.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import TypeVar

from pqdse.base.cache import cached
from pqdse.base.errors import InputError
from pqdse.base.fingerprint import HOST_TIMES, code_digest
from pqdse.host.build import target_flags
from pqdse.host.c_library import cxx_header_flags
from pqdse.host.debug_types import POINTERS, Node, Variable, debug_texts, held_pointer, variables
from pqdse.host.functions import HANDLE
from pqdse.host.instruction_set import InstructionSet
from pqdse.host.isa import MICROCONTROLLERS
from pqdse.program.compiler import CXX_SUFFIXES
from pqdse.program.kernel import Kernel, Workload
from pqdse.program.traces import load_trace
from pqdse.soc.preset import Soc

Program = TypeVar("Program", Kernel, Workload)

_UNSIGNED_CHAR = "-funsigned-char"
# A count of bytes has the same value in either width, as long as it stays within the kernel.
COUNTS = {"size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t"}


def with_hosts_char(program: Program, soc: Soc) -> Program:
    if not soc.host.is_microcontroller or program.top is None or _UNSIGNED_CHAR in program.cflags:
        return program
    return program._replace(cflags=(_UNSIGNED_CHAR, *program.cflags))


def for_host(kernel: Kernel, soc: Soc) -> Kernel:
    """The kernel as it must be traced for this SoC."""
    handles, kernel = check_types(kernel, soc), with_hosts_char(kernel, soc)
    if handles:
        _require_only_followed(kernel, handles, soc)
    return kernel


def check_types(kernel: Kernel, soc: Soc) -> set[str]:
    """Returns the parameters that point to handles, which only a trace can judge."""
    isa, source = MICROCONTROLLERS.get(soc.host.core.kind), kernel.hardware or kernel
    # Our own functions round a joint kernel's entries only pass their arguments on.
    own = source._replace(sources=source.sources[:-1]) if source.entries else source
    return {name for top in source.functions if isa for name in _check(kernel.name, own, top, isa, soc)}


def _require_only_followed(kernel: Kernel, handles: set[str], soc: Soc) -> None:
    """The driver reads a handle's pointer at the host's own width, so the hardware need not know that."""
    program = load_trace(kernel, inline=True).program
    parameters = program.functions[0].parameters
    touched = {each.parameter for each in program.windows if each.may_read or each.may_write}
    expressions = " ".join(each.expression for each in parameters)
    for position, each in enumerate(parameters):
        is_handle = each.c_type == HANDLE if kernel.entries else each.name in handles and not each.expression
        if is_handle and (position in touched or re.search(rf"\){each.name} \+ (?!0\b)", expressions)):
            raise InputError(
                f"the kernel '{kernel.name}' does not suit the 32-bit host '{soc.name}': '{each.name}' "
                "holds a pointer in memory that it shares with the host, and the kernel does more than "
                "follow it. Pass that pointer as an argument."
            )


def _check(name: str, source: Kernel, top: str, isa: InstructionSet, soc: Soc) -> list[str]:
    def check(output: Path, scratch: Path) -> list[Path]:
        (traced, inputs), (hosted, _) = (_variables(source, top, each, scratch) for each in (None, isa))
        handles = [each for each in traced if each.role == "parameter" and held_pointer(each.type)]
        # Any pointer may then lead into the caller's memory.
        has_opaque = any(each.role == "parameter" and _is_opaque(_outermost(each)) for each in traced)
        # A template's instances have one name and place, and come in the same order on both sides.
        twins: defaultdict[tuple[str, str], list[Node]] = defaultdict(list)
        for each in reversed(hosted):
            twins[each.name, each.place].append(_outermost(each))
        for each in traced:
            comparison, left = (
                _Comparison(each.role == "parameter" or has_opaque),
                twins[each.name, each.place],
            )
            if left and (found := comparison.of(_outermost(each), left.pop(), each.role == "global")):
                raise InputError(
                    f"{each.place}: the kernel '{name}' does not suit the 32-bit host '{soc.name}': "
                    f"{each.name} {found}. Use types of one width, such as uint32_t or uint64_t, and "
                    "pass pointers as arguments."
                )
        output.write_text(" ".join(each.name.strip("'") for each in handles))
        return inputs

    key = [source.sources, source.directory, source.cflags, top, isa.name, code_digest(*HOST_TIMES)]
    return cached("abi", key, check).read_text().split()


def _outermost(variable: Variable) -> Node:
    """A handle that is passed counts as the pointer in it."""
    return (variable.role == "parameter" and held_pointer(variable.type)) or variable.type


def _variables(
    kernel: Kernel, top: str, isa: InstructionSet | None, folder: Path
) -> tuple[list[Variable], list[Path]]:
    # With one C++ library on both sides, its classes have the same members.
    has_cxx = any(source.suffix in CXX_SUFFIXES for source in kernel.sources)
    target = target_flags(isa) if isa else cxx_header_flags(musl=False) if has_cxx else []
    texts, inputs = debug_texts(kernel, target, folder)
    return list(variables(texts, top)), inputs


def _is_opaque(kind: Node) -> bool:
    pointer, _ = kind.unwrapped()
    return pointer.field("tag") in POINTERS and not pointer.child("baseType").unwrapped()[0].text


class _Comparison:
    def __init__(self, points_at_shared: bool) -> None:
        self._points_at_shared = points_at_shared
        self._seen: set[tuple[str, bool]] = set()

    def of(self, traced: Node, hosted: Node, is_shared: bool, path: str = "") -> str | None:
        """How the two differ, if that matters. `is_shared` says that the host reads or writes these bytes."""
        (ours, names), (theirs, _) = traced.unwrapped(), hosted.unwrapped()
        tag, where = ours.field("tag"), f", in the member {path}," if path else ""
        if (not is_shared and COUNTS.intersection(names)) or (ours.text, is_shared) in self._seen:
            return None
        self._seen.add((ours.text, is_shared))
        if tag in POINTERS and is_shared:
            return f"holds a pointer{where} in memory that it shares with the host"
        if tag in POINTERS or tag == "DW_TAG_array_type":
            is_shared = self._points_at_shared if tag in POINTERS else is_shared
            return self.of(ours.child("baseType"), theirs.child("baseType"), is_shared, path)
        is_record = tag in ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
        for mine, other in (
            zip(ours.items("elements"), theirs.items("elements"), strict=False) if is_record else ()
        ):
            inner = f"{path}.{mine.field('name')}".strip(".")
            if found := self.of(mine.child("baseType"), other.child("baseType"), is_shared, inner):
                return found
            if is_shared and mine.field("offset") != other.field("offset"):
                return f"has the member {inner} at another offset there"
        sizes = [int(each.field("size") or 0) // 8 for each in (theirs, ours)]
        if sizes[0] == sizes[1] or (is_record and not is_shared):
            return None
        name = f"the type {names[0]}" if names else "a type"
        return f"uses {name}{where} which has {sizes[0]} bytes there and {sizes[1]} where it is traced"
