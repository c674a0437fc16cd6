"""The measured price of each kind of logic in one cell library: the `gates` section of technology.yaml."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pqdse._engine import Element, GateTable, element_keys
from pqdse.base.errors import InputError

# Chance that a net toggles in an operation. The data of cryptography are random, so it is one half.
ACTIVITY = 0.5
DEFAULT_SRAM_ACCESS_NS = 0.4

# Each is measured at one or more widths; technology/circuits.py has the circuits.
ELEMENTS = dict(zip(element_keys(), Element, strict=True))


class Cost(NamedTuple):
    area_um2: float = 0.0
    energy_pj: float = 0.0
    leakage_mw: float = 0.0

    def times(self, factor: float) -> "Cost":
        return Cost(self.area_um2 * factor, self.energy_pj * factor, self.leakage_mw * factor)


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


class Gates:
    """Rows are `[width, area_um2, energy_pj, leakage_mw, delay_ns]`; all but the delay are per bit."""

    def __init__(self, table: Mapping[str, Sequence[Sequence[float]]]) -> None:
        for name in ELEMENTS:
            if not table.get(name) or any(len(row) != 5 for row in table[name]):
                raise InputError(
                    f"The technology's `gates` has no rows of five figures for '{name}'. "
                    "Make it again with `pqdse tech characterize`."
                )
        self._table = table
        self.native = GateTable([table[name] for name in ELEMENTS])

    def __reduce__(self) -> tuple[object, ...]:
        return Gates, (self._table,)

    def cost(self, name: str, width: int, bits: float) -> Cost:
        """The price of `bits` bits of an element that is `width` wide."""
        return Cost(*self.native.cost(ELEMENTS[name], width, bits))

    def delay(self, name: str, width: int = 1) -> float:
        return self.native.delay(ELEMENTS[name], width)
