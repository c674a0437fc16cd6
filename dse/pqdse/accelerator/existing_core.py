"""A core that the user already has, known only by its cycles and its area."""

import hashlib
from collections.abc import Hashable, Sequence
from types import MappingProxyType
from typing import cast

from pqdse.base.fingerprint import ROWS, code_digest
from pqdse.design.memory_kinds import MEMORY_KINDS
from pqdse.design.model import COLD, Capability, Model, Start
from pqdse.design.point import Point
from pqdse.design.result import Result, Share, simulated
from pqdse.program.kernel import Core
from pqdse.soc.preset import Soc
from pqdse.technology import Technology


class ExistingCore(Model):
    """It has one design, and no trace."""

    title = "an existing core"
    parameters = frozenset({"clock_ns", "schedule", "memory"})
    choices = MappingProxyType({"schedule": ("static",), "memory": tuple(MEMORY_KINDS)})
    capabilities = Capability.STARTS
    is_traced = False

    def __init__(self, core: Core, technology: Technology, soc: Soc) -> None:
        self._core, self._technology, self._soc = core, technology, soc

    @property
    def fingerprint(self) -> str:
        identity = self._core, self._technology.digest, self._soc, code_digest(*ROWS)
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]

    def batch_key(self, point: Point) -> Hashable:
        return None

    def constant_time(self, points: Sequence[Point]) -> list[bool | None]:
        """Every call takes the same cycles."""
        return [True] * len(points)

    def evaluate(self, points: Sequence[Point], start: Start = COLD) -> list[Result]:
        return [self._result(cast("float", point["clock_ns"])) for point in points]

    def _result(self, clock_ns: float) -> Result:
        """Unless its power is given, it draws what the same area of working flip-flops would."""
        core, bit = self._core, self._technology.operators.register_bit(clock_ns)
        bits = core.area_um2 / bit.area_um2
        power_mw = core.power_mw or bits * (bit.energy_pj / clock_ns + bit.leakage_mw)
        logic = Share(core.area_um2, min(bits * bit.leakage_mw, power_mw), power_mw * core.cycles * clock_ns)
        details: Result = {
            "invocations": 1,
            "offload_host_cycles": self._soc.offload_host_cycles(core.cycles, clock_ns, 1),
            "constant_time": True,
        }
        return simulated(core.cycles, clock_ns, logic, Share(0, 0, 0), self._technology.gate_um2, details)
