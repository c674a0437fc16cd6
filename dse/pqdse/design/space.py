"""A design space: a union of grids whose points are numbered, so that it never has to be listed."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import prod
from typing import cast

from pqdse.design.memory_kinds import CACHED
from pqdse.design.parameters import Value
from pqdse.design.point import DEFAULTS, Point, check_cache_shape, parameter_columns, settle
from pqdse.design.result import Row

Axes = Mapping[str, Sequence[Value]]


class Grid:
    """Every combination of the values on its axes. The last parameter varies fastest."""

    def __init__(self, axes: Axes) -> None:
        self.axes = {name: tuple(axes[name]) for name in parameter_columns(axes) if name in axes}
        self.size = prod(map(len, self.axes.values()))
        self._first: Row = {**DEFAULTS, **{name: values[0] for name, values in self.axes.items()}}
        self._swept = [(name, values, len(values)) for name, values in self.axes.items() if len(values) > 1]
        self._swept.reverse()
        if any(
            CACHED.intersection(self.values(name))
            for name in self._first
            if name.partition(".")[0] == "memory"
        ):
            sizes, ways, lines = (
                cast("Sequence[int]", self.values(name))
                for name in ("cache_size", "cache_assoc", "cache_line")
            )
            check_cache_shape(min(sizes), max(ways), max(lines))

    def values(self, name: str) -> Sequence[Value]:
        return self.axes.get(name) or (DEFAULTS.get(name),)

    def point(self, number: int) -> Point:
        point = self._first.copy()
        for name, values, count in self._swept:
            number, digit = divmod(number, count)
            point[name] = values[digit]
        return settle(point)

    @property
    def shape(self) -> list[int]:
        """The length of each swept axis, fastest first. A number's digits count along these."""
        return [count for _, _, count in self._swept]

    def along_each_axis(self) -> Iterator[int]:
        """The numbers of a few points that between them use every value."""
        yield 0
        stride = 1
        for count in self.shape:
            yield from range(stride, stride * count, stride)
            stride *= count


class Space:
    def __init__(self, grids: Sequence[Axes]) -> None:
        self.grids = [Grid(axes) for axes in grids]
        *self.starts, self.size = accumulate((grid.size for grid in self.grids), initial=0)
        self.parameters = parameter_columns(name for grid in self.grids for name in grid.axes)

    def completed(self, defaults: Callable[[Axes], Mapping[str, Value]]) -> "Space":
        """With more settings in each grid. `defaults` is told the axes that the grid has."""
        return Space(
            [
                {**{name: [value] for name, value in defaults(each.axes).items()}, **each.axes}
                for each in self.grids
            ]
        )

    def point(self, number: int) -> Point:
        which = bisect_right(self.starts, number) - 1
        return self.grids[which].point(number - self.starts[which])

    def along_each_axis(self) -> list[int]:
        return [
            start + number
            for start, grid in zip(self.starts, self.grids, strict=True)
            for number in grid.along_each_axis()
        ]
