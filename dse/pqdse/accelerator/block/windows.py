"""What the mover may assume of the caller's memory. None of it depends on the design point."""

from collections.abc import Sequence
from typing import NamedTuple

from pqdse._engine import NONE, Bounds, Program, SizeSource, Span, Window, bounds_of, identifiers

# The mover's own signals begin with these.
_RESERVED = ("fetch", "drain", "read", "write", "bus_read", "bus_write")
BOUNDS = {Bounds.Known: (), Bounds.Limit: ("limit",), Bounds.FirstAndLimit: ("first", "limit")}


class Reach(NamedTuple):
    """The memory behind one pointer, in bytes."""

    number: int  # among the program's windows
    symbol: str
    parameter: int  # NONE for a global
    origin: int  # where in its array the pointer is, if the array is its alone
    before: int  # how far the kernel may reach on each side of the pointer
    after: int
    certain: int  # every caller's object reaches this far into the array
    bounds: tuple[str, ...]  # what each call must tell the block, besides an address
    old_contents_matter: bool
    written_whole: bool
    in_place: tuple[int, ...]  # arrays that may be the very same memory

    @property
    def descends(self) -> bool:
        return "first" in self.bounds


def _covered(spans: Sequence[Span]) -> int:
    """How far they reach from the start without a gap."""
    end = 0
    for span in spans:
        end = max(end, span.end) if span.begin <= end else end
    return end


def touched_bytes(window: Window) -> int:
    """How far every call reaches."""
    return max((span.end for span in (*window.always_read, *window.always_written)), default=0)


def _reach(program: Program, number: int, symbol: str, owners: Sequence[int]) -> Reach:
    """`owners` has the array of each window."""
    window, bounds = program.windows[number], BOUNDS[bounds_of(program, number)]
    shares = owners.count(window.array) > 1
    touched = touched_bytes(window)
    certain = 0 if shares else window.bytes if window.size_source is SizeSource.Declaration else touched
    return Reach(
        number,
        symbol,
        window.parameter,
        origin=window.before if window.offset == NONE else window.offset + window.before,
        before=window.before,
        after=window.bytes - window.before,
        certain=certain if certain > window.before else 0,
        bounds=(*bounds, "origin") if shares else bounds,
        old_contents_matter=bool(window.may_read),
        written_whole=not bounds and _covered(window.always_written) >= window.bytes,
        in_place=tuple(owners[other] for other in window.in_place),
    )


def reaches_by_array(program: Program) -> dict[int, tuple[Reach, ...]]:
    symbols = identifiers([*_RESERVED, *(window.name for window in program.windows)])[len(_RESERVED) :]
    owners = [window.array for window in program.windows]
    reaches = [_reach(program, number, symbol, owners) for number, symbol in enumerate(symbols)]
    return {array: tuple(reach for reach in reaches if owners[reach.number] == array) for array in owners}
