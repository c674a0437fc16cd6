"""What a program leaves behind, and how two builds of it differ in that."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pqdse.host.image import Image
from pqdse.host.linux import AddressSpace, Linux

_WORD = 4

Names = Sequence[tuple[str, bool]]
"""Of each variable that counts, and whether it is static."""


class Outputs(NamedTuple):
    status: int | None
    streams: dict[str, bytes]  # what it printed, and each file that it wrote
    variables: list[tuple[str, bytes]]  # at its end, by name
    image: range  # the addresses of its code and variables


def outputs_of(image: Image, memory: AddressSpace, linux: Linux, names: Names) -> Outputs:
    # The C library has statics of the same names, such as the compiler's .L_MergedGlobals. It is linked last.
    own, left = [], Counter(names)
    for each in image.variables:
        left[each.name, each.is_static] -= 1
        own += [each] * (left[each.name, each.is_static] >= 0)
    writable = [range(each.address, each.address + each.size) for each in image.segments if each.writable]
    variables = [
        (each.name, memory.read(each.address, each.size))
        for each in sorted(own, key=lambda each: (each.name, each.address))
        if any(each.address in span for span in writable)
    ]
    first, last = image.segments[0], image.segments[-1]
    return Outputs(
        linux.status, linux.outputs(), variables, range(first.address, last.address + last.size + 1)
    )


def differences(wanted: Outputs, found: Outputs) -> Iterator[str]:
    """The driver moves the program's code and variables, so a pointer to one of them may differ."""
    if found.status != wanted.status:
        yield f"it exits with status {found.status}, not {wanted.status}"
    for name in sorted(wanted.streams.keys() | found.streams.keys()):
        if wanted.streams.get(name) != found.streams.get(name):
            yield f"{name} differs"
    for (name, right), (_, got) in zip_longest(wanted.variables, found.variables, fillvalue=("", b"")):
        for at in range(0, max(len(right), len(got)), _WORD):
            old, new = (int.from_bytes(each[at : at + _WORD], "little") for each in (right, got))
            if old != new and not (old in wanted.image and new in found.image):
                yield f"the variable {name} differs in the word at byte {at}"
                break
