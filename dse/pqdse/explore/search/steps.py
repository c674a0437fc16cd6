"""The steps that a climb can take from a place in a grid."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from pqdse.design.space import Grid
from pqdse.explore.search.loops import LoopWork

Place = Mapping[str, int]
"""For each swept parameter, the position of its value."""
_Part = tuple[tuple[str, int], ...]


class Step(NamedTuple):
    to: _Part  # of a Place
    promise: float  # the share of the kernel's first time that it may change

    @property
    def is_of_lanes_alone(self) -> bool:
        return len(self.to) == 1 and self.to[0][0].startswith("unroll.")


class Steps:
    def __init__(self, grid: Grid, loops: Sequence[LoopWork]) -> None:
        self.axes = {name: values for name, values in grid.axes.items() if len(values) > 1}
        self._grid, self._loops = grid, {f"unroll.{loop.label}": loop for loop in loops}

    def _value(self, name: str, place: Place) -> object:
        values = self._grid.axes.get(name) or self._grid.values(name.partition(".")[0])
        return values[place.get(name, 0)]

    def _lanes(self, name: str, place: Place) -> int:
        return int(str(self._value(name, place)))

    def _on(self, names: Sequence[str], place: Place, distance: int = 1) -> _Part:
        """So far along each of these axes, or to its end."""
        ends = {name: len(self.axes[name]) - 1 for name in names if name in self.axes}
        return tuple(
            (name, min(place[name] + distance, end)) for name, end in ends.items() if place[name] < end
        )

    def _is_innermost(self, loop: LoopWork, place: Place) -> bool:
        inner = [f"unroll.{label}" for label in loop.inner]
        return all(0 < self._loops[name].trips <= self._lanes(name, place) for name in inner)

    def _has_banks(self, array: str, place: Place) -> bool:
        return f"memory.{array}" not in self.axes or self._value(f"memory.{array}", place) != "shared"

    def _promise(self, name: str, place: Place) -> float:
        if loop := self._loops.get(name):
            return loop.share / self._lanes(name, place)
        if not (array := name.partition(".")[2]):
            return 1
        reaching = [each for each, loop in self._loops.items() if array in loop.arrays]
        return sum(self._promise(each, place) for each in reaching) / 2

    def _of_loop(self, name: str, place: Place, weak: Container[Step]) -> Iterator[_Part]:
        loop, values = self._loops[name], self.axes[name]
        yield (ahead := self._on([name], place))
        # A loop with a lane for every iteration vanishes, and the one around it is pipelined.
        if loop.trips in values[place[name] + 2 :]:
            yield ((name, values.index(loop.trips)),)
        if Step(ahead, self._promise(name, place)) not in weak:
            return
        # Lanes may gain nothing until they fill a word, or until banks or operators can keep them busy.
        yield (further := self._on([name], place, 2))
        banked = [f"banks.{array}" for array in sorted(loop.arrays) if self._has_banks(array, place)]
        if banks := self._on(banked, place):
            yield ahead + banks
        if loop.multiplies and (
            operators := self._on(["operators"], place, len(self.axes.get("operators", ())))
        ):
            yield further + operators

    def ahead(self, place: Place, weak: Container[Step]) -> list[Step]:
        """The most promising first. There are more for a loop whose next lanes are among the `weak` steps."""
        steps = []
        for name in self.axes:
            base, _, array = name.partition(".")
            if not (ahead := self._on([name], place)):
                continue
            if name in self._loops:
                parts = (
                    [*self._of_loop(name, place, weak)]
                    if self._is_innermost(self._loops[name], place)
                    else []
                )
            elif array and base in ("banks", "bank_map") and not self._has_banks(array, place):
                parts = []
            elif base == "bank_map" and not place.get(f"banks.{array}", 1):
                parts = [self._on([f"banks.{array}"], place) + ahead]
            else:
                parts = [ahead]
            steps += [Step(part, self._promise(name, place)) for part in dict.fromkeys(parts)]
        return sorted(steps, key=lambda step: -step.promise)

    def back(self, place: Place) -> list[Step]:
        return [Step(((name, at - 1),), 0) for name, at in place.items() if at]
