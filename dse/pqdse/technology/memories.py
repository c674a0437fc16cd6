"""Prices of caches, scratchpads and TLBs, from a technology's tables of CACTI results.

A measured shape has its measured price. Any other follows the power law through the two nearest measured
values of each dimension in turn, capacity first.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from pqdse.base.errors import InputError
from pqdse.technology.table_file import TableFile


class MemoryPrice(NamedTuple):
    area_um2: float
    leakage_mw: float
    read_pj: float
    write_pj: float


class Axis(NamedTuple):
    """A dimension of a table, and how prices continue outside the measured values."""

    column: str
    steepest: float = 1  # the largest exponent that is continued
    floor: bool = False  # anything below the smallest measured value costs as much as that value
    adds_area: bool = False  # at the same capacity, a larger value never takes less


# Each port adds wires across both sides of every cell, so area can grow with the square of their number.
PORTS = Axis("ports", steepest=2, adds_area=True)
CACHE_AXES = (Axis("line"), Axis("assoc", adds_area=True), PORTS, Axis("size"))
SCRATCHPAD_AXES = (Axis("word_bytes"), PORTS, Axis("bytes", floor=True))
TLB_AXES = (PORTS, Axis("entries"))

Tree: TypeAlias = "dict[int, Tree | MemoryPrice]"


class PriceTable:
    """One CSV file: a column for each axis, then MemoryPrice's."""

    def __init__(self, path: Path, axes: tuple[Axis, ...]) -> None:
        self._axes = axes
        self._tree: Tree = {}
        self._known: dict[tuple[int, ...], MemoryPrice] = {}
        self.measured = _read(path, axes)
        self._smallest = list({shape[:-1]: shape for shape in sorted(self.measured, reverse=True)}.values())
        for shape, price in self.measured.items():
            level = self._tree
            for value in shape[:-1]:
                child = level.setdefault(value, {})
                assert isinstance(child, dict)
                level = child
            level[shape[-1]] = price

    def price(self, *shape: int) -> MemoryPrice:
        if shape not in self._known:
            for axis, value in zip(self._axes, shape, strict=True):
                if value < 1:
                    raise InputError(f"cannot price a memory whose {axis.column} is {value}. Give 1 or more.")
            price = _interpolate(self._tree, self._axes, shape)
            areas = [self.price(*simpler).area_um2 for simpler in self._lower_limits(shape)]
            self._known[shape] = price._replace(area_um2=max([price.area_um2, *areas]))
        return self._known[shape]

    def _lower_limits(self, shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        """The shapes with fewer ways or ports, if this one's capacity is below all that resemble it.

        A law through two noisy rows, continued over several octaves, can undercut them by far.
        """
        places = [place for place, axis in enumerate(self._axes) if axis.adds_area]
        for row in self._smallest:
            if row[-1] <= shape[-1] and all(row[at] >= shape[at] for at in places):
                return
        for place in places:
            if fewer := [row[place] for row in self.measured if row[place] < shape[place]]:
                yield (*shape[:place], max(fewer), *shape[place + 1 :])


class Memories:
    """The tables caches.csv, scratchpads.csv and tlbs.csv of a technology's folder."""

    def __init__(self, folder: Path) -> None:
        self._caches = PriceTable(folder / "caches.csv", CACHE_AXES)
        self._scratchpads = PriceTable(folder / "scratchpads.csv", SCRATCHPAD_AXES)
        self._tlbs = PriceTable(folder / "tlbs.csv", TLB_AXES)

    def cache(self, size: int, assoc: int, ports: int, line: int) -> MemoryPrice:
        """Tags and data, without the TLB. A table with one line size prices every line size by it."""
        return self._caches.price(line, assoc, ports, size)

    def measured_cache(self, size: int, assoc: int, ports: int, line: int) -> MemoryPrice | None:
        return self._caches.measured.get((line, assoc, ports, size))

    def scratchpad(self, bytes_per_bank: int, word_bytes: int, ports: int) -> MemoryPrice:
        """One bank."""
        return self._scratchpads.price(word_bytes, ports, bytes_per_bank)

    def tlb(self, entries: int, ports: int) -> MemoryPrice:
        return self._tlbs.price(ports, entries)


def table_text(axes: tuple[Axis, ...], prices: Mapping[Any, MemoryPrice]) -> str:
    rows = [[*map(str, shape), *(f"{figure:.6g}" for figure in price)] for shape, price in prices.items()]
    return "".join(",".join(row) + "\n" for row in [_columns(axes), *rows])


def _columns(axes: tuple[Axis, ...]) -> list[str]:
    return [*(axis.column for axis in axes), *MemoryPrice._fields]


def _read(path: Path, axes: tuple[Axis, ...]) -> dict[tuple[int, ...], MemoryPrice]:
    file = TableFile(path, _columns(axes))
    table: dict[tuple[int, ...], MemoryPrice] = {}
    for place, cells in file.rows():
        values = file.numbers(place, cells, whole=len(axes))
        shape, price = tuple(map(int, values[: len(axes)])), MemoryPrice(*values[len(axes) :])
        if table.setdefault(shape, price) != price:
            raise InputError(f"{place}: an earlier row gives this shape another price. Keep one.")
    return table


def _interpolate(level: "Tree | MemoryPrice", axes: tuple[Axis, ...], shape: tuple[int, ...]) -> MemoryPrice:
    if isinstance(level, MemoryPrice):
        return level
    axis, value, measured = axes[0], shape[0], sorted(level)

    def at(key: int) -> MemoryPrice:
        return _interpolate(level[key], axes[1:], shape[1:])

    if value in level:
        return at(value)
    if len(measured) == 1 or (axis.floor and value < measured[0]):
        return at(measured[0])
    above = min(max(bisect_left(measured, value), 1), len(measured) - 1)
    near, far = measured[above - 1], measured[above]
    if value > far:
        near, far = far, near
    prices = []
    for near_price, far_price in zip(at(near), at(far), strict=True):
        exponent = math.log(far_price / near_price) / math.log(far / near)
        # CACTI may change the array's organisation between two shapes; such a step is not a trend.
        if not measured[0] < value < measured[-1]:
            exponent = min(max(exponent, 0), axis.steepest)
        prices.append(near_price * (value / near) ** exponent)
    return MemoryPrice(*prices)
