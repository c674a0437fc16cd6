"""The one interface between the driver and a model of an accelerator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Flag, auto
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from pqdse.base.errors import InputError
from pqdse.design.parameters import PARAMETERS, Value
from pqdse.design.point import Point
from pqdse.design.result import Result

if TYPE_CHECKING:
    from pqdse._engine import Trace


class Capability(Flag):
    BOUNDS = auto()  # it gives lower bounds, so its points can be pruned
    STARTS = auto()  # it can begin a call in any Start, as whole workloads need


class Start(NamedTuple):
    """The state in which a call begins. By default the host has just written the arrays that it reads."""

    arrays: tuple[tuple[str, str], ...] = ()  # a name, and "host", "dram" or "accelerator"
    tlb_warm: bool = False
    skews: tuple[
        tuple[str, int], ...
    ] = ()  # a name, and the bytes by which it starts after a row of the SRAM


COLD = Start()


class Bound(NamedTuple):
    """No simulation of the point gives less."""

    latency_ns: float
    energy_nj: float
    area_um2: float
    offload_host_cycles: float

    @classmethod
    def of(cls, least: Result) -> "Bound":
        """From a result whose every figure is a lower bound. Nothing is claimed of one that failed."""
        if least["status"] != "simulated":
            return cls(0, 0, 0, 0)
        return cls(least["latency_ns"], least["energy_nj"], least["area_um2"], least["offload_host_cycles"])


class Model(ABC):
    """One traced kernel, ready to simulate with one technology and SoC.

    It is safe to share between threads, and it pickles with its trace, for workers that have neither the
    sources nor a compiler. A parameter, a choice or a capability that it does not declare is refused by name.
    """

    title: str
    """What messages call it."""
    parameters: frozenset[str]
    choices: Mapping[str, tuple[str, ...]]
    """For each of its parameters that has choices, those that it models."""
    capabilities: Capability
    trace: "Trace"
    is_traced = True
    """Whether it has that trace."""
    is_sampled = False
    """Whether each call of its trace stands for many."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Changes with anything but the point that could change a result."""

    @abstractmethod
    def batch_key(self, point: Point) -> Hashable:
        """Points with equal keys share work when they are evaluated in one call."""

    @abstractmethod
    def evaluate(self, points: Sequence[Point], start: Start = COLD) -> list[Result]:
        """In order. It uses one core and releases the GIL."""

    @abstractmethod
    def constant_time(self, points: Sequence[Point]) -> list[bool | None]:
        """That column of the results, without simulating."""

    def bounds(self, points: Sequence[Point], start: Start = COLD) -> list[Bound]:
        """For a model with Capability.BOUNDS."""
        raise InputError(f"{self.title} has no bounds. Set `prune: false`.")

    def cycles_by_call(self, point: Point, start: Start = COLD) -> Sequence[int]:
        """For a model that `is_sampled`, and a point that it could evaluate."""
        raise InputError(f"{self.title} cannot weigh the calls of a sample. Leave out `within`.")

    def cheaper_twins(self, points: Sequence[Point]) -> list[int | None]:
        """For each point, the position of one that dominates it from every start, if that can be proved."""
        return [None] * len(points)

    def check(self, point: Point) -> None:
        """Raise InputError if the point cannot be modelled. A model adds what depends on its kernel."""
        limited = self._limited(point) if len(point) == len(PARAMETERS) else None
        if limited in self._accepted:
            return
        for name in point:
            allowed = self._limits.get(name.partition(".")[0])
            if allowed is not None and point[name] not in allowed:
                raise InputError(f"{self.title} cannot model {name} {point[name]}. Change it, or the model.")
        if limited is not None:
            self._accepted.add(limited)

    def require(self, capability: Capability, purpose: str) -> None:
        if capability not in self.capabilities:
            raise InputError(f"{self.title} cannot {purpose}. Use the embedded back end.")

    @cached_property
    def _accepted(self) -> set[Hashable]:
        """A sweep has few settings of the limited parameters, so each is checked once."""
        return set()

    @cached_property
    def _limited(self) -> Callable[[Point], Hashable]:
        return itemgetter("schedule", *self._limits)

    @cached_property
    def _limits(self) -> dict[str, tuple[Value, ...]]:
        """The values that it takes, of each parameter that has others."""
        limits: dict[str, tuple[Value, ...]] = {}
        for name, parameter in PARAMETERS.items():
            if name not in self.parameters:
                limits[name] = (parameter.default,)
            elif parameter.choices and set(parameter.choices) != set(self.choices[name]):
                limits[name] = self.choices[name]
        return limits
