"""What a point asks of a block against faults and left-over secrets."""

from collections.abc import Collection
from typing import NamedTuple

from pqdse._engine import Program
from pqdse.base.errors import InputError
from pqdse.design.point import Point


class Protection(NamedTuple):
    zeroises: bool = False
    fault_detection: str = "none"
    secret_arguments: frozenset[int] = frozenset()  # by position

    @property
    def detects(self) -> bool:
        return self.fault_detection != "none"

    @property
    def duplicates(self) -> bool:
        return self.fault_detection == "duplication"

    @property
    def recomputes(self) -> bool:
        return self.fault_detection == "recomputation"

    @property
    def copies(self) -> int:
        return 1 + self.duplicates

    @property
    def runs(self) -> int:
        """Of the kernel, in one call."""
        return 1 + self.recomputes


def secret_arguments(program: Program, secrets: Collection[str]) -> frozenset[int]:
    return frozenset(at for at, each in enumerate(program.functions[0].parameters) if each.name in secrets)


def protection_of(point: Point, arguments: frozenset[int], *, has_secrets: bool) -> Protection:
    detection, asked = str(point["fault_detection"]), point["zeroisation"]
    if asked == "never" and detection != "none":
        raise InputError(
            f"fault_detection {detection} compares state that only zeroisation makes equal. "
            "Set zeroisation to auto or always."
        )
    zeroises = asked == "always" or (asked == "auto" and (has_secrets or detection != "none"))
    return Protection(zeroises, detection, arguments)
