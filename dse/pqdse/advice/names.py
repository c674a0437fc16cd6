"""The names of chosen kernels."""

from collections.abc import Collection, Sequence
from itertools import count

from pqdse.system.namespaces import short_names


class Names:
    def __init__(self, functions: Collection[str], taken: Collection[str] = ()) -> None:
        self._short, self._taken = short_names(functions), set(taken)

    def of(self, functions: Sequence[str]) -> str:
        """The busiest comes first. A joint kernel's name is also that of a new C function."""
        first, *others = (self._short[name] for name in functions)
        stem = f"{first}_and_{len(others)}_more" if len(others) > 1 else "_and_".join([first, *others])
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        of_others = self._short.keys() - (() if others else functions)
        name = next(each for each in names if each not in self._taken and each not in of_others)
        self._taken.add(name)
        return name
