"""Several models of one kernel as one: each point goes to that of its schedule."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import TypeVar

from pqdse.base.errors import InputError
from pqdse.design.model import COLD, Bound, Model, Start
from pqdse.design.point import Point
from pqdse.design.result import Result

T = TypeVar("T")


class BySchedule(Model):
    """`refusals` says why the kernel has no model for each of the other schedules."""

    title = "the embedded back end"

    def __init__(self, models: Mapping[str, Model], refusals: Mapping[str, str]) -> None:
        self.models, self.refusals = models, refusals
        self.capabilities = reduce(and_, (model.capabilities for model in models.values()))
        self.choices = {"schedule": tuple(models)}
        self.trace = next(iter(models.values())).trace
        self.is_sampled = any(model.is_sampled for model in models.values())

    def __reduce__(self) -> tuple[object, ...]:
        return BySchedule, (self.models, self.refusals)

    @property
    def fingerprint(self) -> str:
        prints = " ".join(model.fingerprint for model in self.models.values())
        return hashlib.sha256(prints.encode()).hexdigest()[:32]

    def check(self, point: Point) -> None:
        self._model(point["schedule"]).check(point)

    def batch_key(self, point: Point) -> Hashable:
        return point["schedule"], self._model(point["schedule"]).batch_key(point)

    def evaluate(self, points: Sequence[Point], start: Start = COLD) -> list[Result]:
        return self._each(points, lambda model, own, _: model.evaluate(own, start))

    def bounds(self, points: Sequence[Point], start: Start = COLD) -> list[Bound]:
        return self._each(points, lambda model, own, _: model.bounds(own, start))

    def constant_time(self, points: Sequence[Point]) -> list[bool | None]:
        return self._each(points, lambda model, own, _: model.constant_time(own))

    def cycles_by_call(self, point: Point, start: Start = COLD) -> Sequence[int]:
        return self._model(point["schedule"]).cycles_by_call(point, start)

    def cheaper_twins(self, points: Sequence[Point]) -> list[int | None]:
        def twins(model: Model, own: Sequence[Point], positions: Sequence[int]) -> list[int | None]:
            return [None if twin is None else positions[twin] for twin in model.cheaper_twins(own)]

        return self._each(points, twins)

    def _model(self, schedule: object) -> Model:
        if (model := self.models.get(str(schedule))) is None:
            raise InputError(self.refusals[str(schedule)])
        return model

    def _each(
        self, points: Sequence[Point], ask: Callable[[Model, Sequence[Point], Sequence[int]], list[T]]
    ) -> list[T]:
        """`ask` gets each model, its points and their positions. The answers are put in order."""
        if len(self.models) == 1:
            return ask(next(iter(self.models.values())), points, range(len(points)))
        groups: dict[object, list[int]] = {}
        for position, point in enumerate(points):
            groups.setdefault(point["schedule"], []).append(position)
        answers: dict[int, T] = {}
        for schedule, positions in groups.items():
            found = ask(self._model(schedule), [points[at] for at in positions], positions)
            answers.update(zip(positions, found, strict=True))
        return [answers[position] for position in range(len(points))]
