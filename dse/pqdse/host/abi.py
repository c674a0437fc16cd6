"""A kernel must mean on its host what it means to the tracer, which runs x86-64 code.

`char` can be made unsigned for both. `long` and pointers cannot be made 32 bits wide, so a kernel is
refused if that changes what it computes, or where its hardware finds something in shared memory.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from pqdse._engine import Program as Code
from pqdse.base.cache import cached
from pqdse.base.errors import InputError
from pqdse.base.fingerprint import HOST_TIMES, code_digest
from pqdse.host.build import target_flags
from pqdse.host.c_library import cxx_header_flags
from pqdse.host.debug_types import POINTERS, Node, Variable, debug_texts, held_pointer, variables
from pqdse.host.functions import HANDLE
from pqdse.host.instruction_set import InstructionSet
from pqdse.host.isa import MICROCONTROLLERS
from pqdse.host.same_code import code_difference
from pqdse.program.compiler import CXX_SUFFIXES
from pqdse.program.kernel import Kernel, Workload
from pqdse.soc.preset import Soc

Program = TypeVar("Program", Kernel, Workload)

_UNSIGNED_CHAR = "-funsigned-char"
# A count of bytes has the same value in either width, as long as it stays within the kernel. So has a signed
# long, which may not overflow. `code_difference` looks at what is done with them.
COUNTS = {"size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t"}
_WIDE_BYTES = 8


def with_hosts_char(program: Program, soc: Soc) -> Program:
    if not soc.host.is_microcontroller or program.top is None or _UNSIGNED_CHAR in program.cflags:
        return program
    return program._replace(cflags=(_UNSIGNED_CHAR, *program.cflags))


class Concession(NamedTuple):
    """A shared variable whose layout differs, which matters only if the hardware goes where it does."""

    name: str
    agreed_bytes: int
    is_count: bool  # the driver widens it
    is_handle: bool  # a joint kernel can pass it on
    refusal: str


def for_host(kernel: Kernel, soc: Soc) -> Kernel:
    """The kernel as it must be traced for this SoC. `check_shared` has the last word."""
    check_types(kernel, soc)
    return with_hosts_char(kernel, soc) if (kernel.hardware or kernel).top else kernel


def check_shared(kernel: Kernel, soc: Soc, traced: Callable[[], Code]) -> None:
    """Refuses a kernel whose hardware would touch bytes that the host lays out otherwise."""
    concessions = check_types(kernel, soc)
    for concession in concessions:
        program, names = traced(), [concession.name]
        if kernel.entries:
            names = [each.name for each in program.functions[0].parameters if each.c_type == HANDLE]
        # Two counts could be the same variable, which the driver's two copies are not.
        is_one_of_several = concession.is_count and sum(each.is_count for each in concessions) > 1
        is_passed = concession.is_handle or not kernel.entries
        if (
            is_one_of_several
            or not is_passed
            or not all(_keeps_to(concession, name, program) for name in names)
        ):
            raise InputError(concession.refusal)


def _keeps_to(concession: Concession, name: str, program: Code) -> bool:
    windows = [each for each in program.windows if each.name == name]
    if any(each.before for each in windows):
        return False
    if concession.is_count:
        return all(each.bytes == _WIDE_BYTES and each.offset == 0 for each in windows)
    # The driver reads a pointer at the host's own width.
    expressions = " ".join(each.expression for each in program.functions[0].parameters)
    pointers_read = map(int, re.findall(rf"\(char \*\){name} \+ (\d+)", expressions))
    ends = [span.end for each in windows for span in (*each.may_read, *each.may_write)]
    return max([0, *ends, *pointers_read]) <= concession.agreed_bytes


def check_types(kernel: Kernel, soc: Soc) -> list[Concession]:
    """Refuses what needs no trace to judge, and returns the rest."""
    isa, source = MICROCONTROLLERS.get(soc.host.core.kind), kernel.hardware or kernel
    if isa is None or source.top is None:
        return []
    # Our own functions round a joint kernel's entries only pass their arguments on.
    own = source._replace(sources=source.sources[:-1]) if source.entries else source
    own = own._replace(cflags=tuple(flag for flag in own.cflags if flag != _UNSIGNED_CHAR))
    unfit = f"the kernel '{kernel.name}' does not suit the 32-bit host '{soc.name}'"
    found = []
    for top in source.functions:
        key = [own.sources, own.directory, own.cflags, top, isa.name, unfit, code_digest(*HOST_TIMES)]
        found += json.loads(cached("abi", key, partial(_check, own, top, isa, unfit)).read_text())
    return [Concession(*each) for each in found]


def _check(
    kernel: Kernel, top: str, isa: InstructionSet, unfit: str, output: Path, scratch: Path
) -> list[Path]:
    # With one C++ library on both sides, its classes have the same members.
    has_cxx = any(source.suffix in CXX_SUFFIXES for source in kernel.sources)
    native = [_UNSIGNED_CHAR, *(cxx_header_flags(musl=False) if has_cxx else [])]
    traced, inputs = debug_texts(kernel, native, scratch)
    hosted, _ = debug_texts(kernel, target_flags(isa), scratch)
    concessions = list(_compare_variables(list(variables(traced, top)), variables(hosted, top), unfit))
    if found := code_difference(kernel, top, (traced, hosted), inputs, target_flags(isa)):
        (file, line), cause = found
        raise InputError(
            f"{file}:{line}: {unfit}: {cause}. Use types and literals of one width, such as uint32_t or "
            "UINT64_C(1), and the same code for every target."
        )
    output.write_text(json.dumps(concessions))
    return inputs


def _compare_variables(
    traced: list[Variable], hosted: Iterable[Variable], unfit: str
) -> Iterator[Concession]:
    # Any pointer may then lead into the caller's memory.
    has_opaque = any(each.role == "parameter" and _is_opaque(each.type) for each in traced)
    # A template's instances have one name and place, and come in the same order on both sides.
    twins: defaultdict[tuple[str, str], list[Node]] = defaultdict(list)
    for each in hosted:
        twins[each.name, each.place].append(each.type)
    for each in traced:
        if not (left := twins[each.name, each.place]):
            continue
        ours, theirs = each.type, left.pop(0)
        # Bytes that are read as a count may be anyone's.
        puns = each.role == "cast" and not ours.child("baseType").unwrapped()[0].field("tag")
        found = _Comparison(each.role == "parameter" or has_opaque or puns).of(
            ours, theirs, each.role == "global"
        )
        if not found:
            continue
        refusal = (
            f"{each.place}: {unfit}: {each.name} {found}. Use types of one width, such as uint32_t or "
            "uint64_t, and pass pointers as arguments."
        )
        is_pointer = each.role == "parameter" and ours.unwrapped()[0].field("tag") in POINTERS
        if is_pointer:
            ours, theirs = (kind.unwrapped()[0].child("baseType") for kind in (ours, theirs))
        agreed = _agreed_bytes(ours, theirs) if is_pointer or each.role == "global" else None
        if agreed is None:
            raise InputError(refusal)
        is_count = is_pointer and not {"size_t", "ptrdiff_t"}.isdisjoint(ours.unwrapped()[1])
        yield Concession(
            each.name.strip("'"), agreed, is_count, is_pointer and bool(held_pointer(each.type)), refusal
        )


def _agreed_bytes(traced: Node, hosted: Node) -> int | None:
    """How many lie alike at the start of a type that differs. None if it points to another such."""
    (ours, _), (theirs, _) = traced.unwrapped(), hosted.unwrapped()
    if ours.field("tag") in POINTERS:
        differs = _Comparison(True).of(ours.child("baseType"), theirs.child("baseType"), True)
        return None if differs or _is_opaque(ours) else 0
    is_struct = ours.field("tag") == "DW_TAG_structure_type"
    for mine, other in (
        zip(ours.items("elements"), theirs.items("elements"), strict=False) if is_struct else ()
    ):
        offsets = [int(each.field("offset") or 0) // 8 for each in (mine, other)]
        if offsets[0] != offsets[1]:
            return min(offsets)
        if _Comparison(True).of(mine.child("baseType"), other.child("baseType"), True):
            inside = _agreed_bytes(mine.child("baseType"), other.child("baseType"))
            return None if inside is None else offsets[0] + inside
    return 0 if is_struct or not ours.field("baseType") else None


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
        is_count = COUNTS.intersection(names[:-1]) or names[-1:] == ["long"] == hosted.unwrapped()[1][-1:]
        if (not is_shared and is_count) or (ours.text, is_shared) in self._seen:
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
