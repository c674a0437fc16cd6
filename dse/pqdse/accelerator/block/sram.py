"""A block's share of the host's SRAM: its ports, and the areas that its driver lends it there."""

from collections.abc import Sequence
from typing import NamedTuple

from pqdse._engine import NONE, Array, SramDesign, SramPorts

WORD_BYTES = SramDesign.WORD_BYTES


class Sram(NamedTuple):
    widths: tuple[int, ...]  # of each port, in bytes
    places: tuple[tuple[int, int], ...]  # an array of the kernel's own, and its offset in its area
    workspace_bytes: int
    static_bytes: int

    @classmethod
    def of(cls, ports: SramPorts) -> "Sram | None":
        if not (widths := ports.widths):
            return None
        places = tuple((array, place) for array, place in enumerate(ports.places) if place != NONE)
        return cls(tuple(widths), places, ports.workspace_bytes, ports.static_bytes)

    @property
    def areas(self) -> list[str]:
        """The roles of the registers that hold their addresses."""
        sizes = {"workspace": self.workspace_bytes, "statics": self.static_bytes}
        return [role for role, size in sizes.items() if size]

    def statics(self, arrays: Sequence[Array]) -> bytes:
        area = bytearray(self.static_bytes)
        for array, place in self.places:
            contents = bytes(arrays[array].contents)  # a local has none
            area[place : place + len(contents)] = contents
        return bytes(area)


def row_bits(banks: int, address_bits: int) -> int:
    """Of the address that a bank is given."""
    return address_bits - (banks * WORD_BYTES - 1).bit_length()
