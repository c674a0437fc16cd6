"""Short names for kernels, from functions whose own may begin with a long namespace."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count

_LEAST_IN_A_NAMESPACE = 5


def _prefixes(name: str) -> list[str]:
    return [name[: found.end()] for found in re.finditer(r"_(?=[A-Za-z])", name)]


class Names:
    def __init__(self, functions: Collection[str]) -> None:
        self._functions, self._taken = functions, set[str]()
        self._uses = Counter(prefix for name in functions for prefix in _prefixes(name))

    def _short(self, function: str) -> str:
        """Without the prefix that takes the most letters in the whole program."""
        common = [each for each in _prefixes(function) if self._uses[each] >= _LEAST_IN_A_NAMESPACE]
        namespace = max(common, key=lambda each: len(each) * self._uses[each], default="")
        # A short one, such as poly_ or shake128_, is part of the meaning.
        return function.removeprefix(namespace) if namespace.count("_") > 1 else function

    def of(self, functions: Sequence[str]) -> str:
        """The busiest comes first. A joint kernel's name is also that of a new C function."""
        first, *others = map(self._short, functions)
        stem = f"{first}_and_{len(others)}_more" if len(others) > 1 else "_and_".join([first, *others])
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        others_own = set(self._functions) - (set() if others else set(functions))
        name = next(each for each in names if each not in self._taken and each not in others_own)
        self._taken.add(name)
        return name
