"""Short names for functions, whose own may begin with a long namespace."""

import re
from collections import Counter
from collections.abc import Collection

_LEAST_IN_A_NAMESPACE = 5


def _prefixes(name: str) -> list[str]:
    return [name[: found.end()] for found in re.finditer(r"_(?=[A-Za-z])", name)]


def short_names(functions: Collection[str]) -> dict[str, str]:
    """Each without that one of its prefixes which takes the most letters in all of them."""
    uses = Counter(prefix for name in functions for prefix in _prefixes(name))
    names = {}
    for name in functions:
        common = [each for each in _prefixes(name) if uses[each] >= _LEAST_IN_A_NAMESPACE]
        namespace = max(common, key=lambda each: len(each) * uses[each], default="")
        # One word, such as poly_ or shake128_, is part of the meaning.
        names[name] = name.removeprefix(namespace) if namespace.count("_") > 1 else name
    return names
