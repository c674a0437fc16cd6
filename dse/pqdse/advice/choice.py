"""Which functions to sweep, alone or joined, and why the others are passed over.

Area follows the code that is in hardware, and time the work that is left outside it. So functions are put in
the order of their gain for the code that they add, and each rung of that ladder is one joint kernel. The
highest rung that fits is found by bisection. A few lower ones and the busiest functions fill the front.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from pqdse.advice.names import Names
from pqdse.advice.survey import Survey
from pqdse.advice.trials import Trial, Workshop
from pqdse.base.messages import tell
from pqdse.host.build import RANDOM_SOURCES
from pqdse.host.functions import reached_from

MOST_TRIALS, MOST_STEPPED_OVER = 48, 1
LOWER_RUNGS, SINGLES, SINGLES_IF_NO_JOINTS = 2, 2, 8
LEAST_GAIN = 0.005  # of the time that is left
LEAST_SHARE = 0.0001
_SHORTEST_CALL = 3  # times its cost
_CODE_OF_AN_ENTRY = 20
_NO_ROOM = "It does not fit, or cannot be built, beside the functions that gain more for their size."

Rung = tuple[str, ...]


def _on_the_front(trials: Sequence[Trial]) -> list[Trial]:
    """Without the joint kernels that another beats. Functions alone may still complete a set."""
    return [
        each
        for each in trials
        if len(each.functions) == 1
        or not any(other.area_um2 <= each.area_um2 and other.speedup > each.speedup for other in trials)
    ]


class Choice:
    def __init__(self, survey: Survey, workshop: Workshop, taken: Collection[str], *, joins: bool) -> None:
        """`taken` are the names of the existing cores."""
        self._survey, self._workshop = survey, workshop
        self._joinable = {name for name, each in survey.functions.items() if joins and each.signature}
        self._names = Names(survey.functions, taken)
        self._judge_types = cache(workshop.judge_types)
        self._trials: dict[Rung, Trial] = {}
        self.passed_over = {name: why for name in survey.below if (why := self._objection(name))}
        self._open = [name for name in survey.below if name not in self.passed_over]
        self._stepped_over: set[str] = set()
        self._climb()
        # One that leaves room for lanes may overtake one that takes all of the budget.
        while self._first_too_high(self._ladder(), workshop.roomy_area_um2) is None:
            pass
        self._fill_the_front()
        self.trials = _on_the_front([each for each in self._trials.values() if not each.refusal])
        alone = {each.functions[0] for each in self.trials if len(each.functions) == 1}
        for name in set(self._open) - alone:
            bound = (
                f"Alone it could gain at most {survey.speedup({name}):.2f}x. Others gain more for their size."
            )
            self.passed_over[name] = _NO_ROOM if name in self._stepped_over else bound

    def _objection(self, name: str) -> str | None:
        survey = self._survey
        if name not in survey.functions:
            return "It is in a library, not in the sources."
        if random := survey.below[name].intersection(RANDOM_SOURCES):
            return f"It {'gives' if name in random else 'draws'} random bytes, which come from the platform."
        if survey.functions[name].has_namesake:
            return "Two functions have this name, so it can only go with a caller."
        if (cycles := survey.mean_call(name)) < _SHORTEST_CALL * survey.call_cycles:
            return (
                f"A call takes {cycles:,.0f} cycles, and starting an accelerator {survey.call_cycles:,.0f}."
            )
        if survey.share(name) < LEAST_SHARE:
            return f"It is under {LEAST_SHARE:.2%} of the time."
        return None

    def _pass_over(self, function: str, why: str) -> None:
        self.passed_over[function] = why
        self._open.remove(function)

    def _has_misfit(self, rung: Rung) -> bool:
        """Whether the types of its functions rule it out. Later ladders allow for that."""
        for name in rung:
            why, is_joinable = self._judge_types(name)
            if why:
                self._pass_over(name, why)
            if not is_joinable:
                self._joinable.discard(name)
        return not set(rung) <= (self._joinable if len(rung) > 1 else set(self._open))

    def _try(self, functions: Rung) -> Trial:
        if functions not in self._trials:
            ordered = tuple(sorted(functions, key=lambda name: -self._survey.share(name)))
            name = self._names.of(ordered)
            tell(f"Trying {name}, which could gain at most {self._survey.speedup(functions):,.1f}x.")
            trial = self._trials[functions] = self._workshop.attempt(name, ordered)
            start = f"At its smallest, {self._workshop.kge(trial.area_um2)} gain {trial.speedup:,.2f}x."
            tell(f"  {trial.refusal or start}")
            if trial.refusal and len(functions) == 1:
                self._pass_over(functions[0], trial.refusal)
        return self._trials[functions]

    def _ladder(self) -> list[Rung]:
        """Each rung has all the work of those below it."""
        survey, rungs = self._survey, list[Rung]([()])

        def above(rung: Rung) -> Iterator[tuple[float, Rung]]:
            speedup, size = survey.speedup(rung), survey.size(rung)
            for name in (each for each in self._open if each not in self._stepped_over):
                higher = survey.outermost({*rung, name})
                can_join = self._joinable.issuperset(higher)
                if (len(higher) == 1 or can_join) and (
                    gain := survey.speedup(higher) / speedup
                ) > 1 + LEAST_GAIN:
                    yield math.log(gain) / (survey.size(higher) - size + _CODE_OF_AN_ENTRY), higher

        while best := max(above(rungs[-1]), default=None):
            rungs.append(best[1])
        return rungs[1:]

    def _is_any_refused(self, suspects: Collection[str]) -> bool:
        """Alone. The smallest are tried first, as they are the quickest."""
        ordered = sorted(suspects, key=lambda name: (self._survey.size({name}), name))
        return any(self._may_try((name,)) and self._try((name,)).refusal for name in ordered)

    def _suspects(self, rung: Rung) -> list[str]:
        """Those that reach a place at which some trial was refused."""
        refusals = [each.refusal for each in self._trials.values() if not each.is_too_large]
        troubled = set(map(self._survey.function_at, refusals))
        return [name for name in rung if not troubled.isdisjoint(reached_from(name, self._survey.functions))]

    def _loses_a_function(self, rung: Rung) -> bool:
        """Tries it, and finds which of its functions is to blame if it is refused."""
        if self._has_misfit(rung) or (
            rung not in self._trials and self._is_any_refused(self._suspects(rung))
        ):
            return True
        trial = self._try(rung)
        if not trial.refusal or len(rung) == 1:
            return bool(trial.refusal)
        return not trial.is_too_large and self._is_any_refused(self._suspects(rung) or rung)

    def _may_try(self, rung: Rung) -> bool:
        return rung in self._trials or len(self._trials) < MOST_TRIALS

    def _first_too_high(self, rungs: Sequence[Rung], area_um2: float = math.inf) -> int | None:
        """The rung above the highest that fits. None if the ladder has lost a function."""

        def fits(at: int) -> bool:
            trial = self._trials[rungs[at]]
            return not trial.refusal and trial.area_um2 <= area_um2

        known = [at for at, rung in enumerate(rungs) if rung in self._trials]
        low = max((at + 1 for at in known if fits(at)), default=0)
        high = min((at for at in known if at >= low), default=len(rungs))
        at = high - 1 if high == len(rungs) else (low + high) // 2
        while low < high and self._may_try(rungs[at]):
            if self._loses_a_function(rungs[at]):
                return None
            low, high = (at + 1, high) if fits(at) else (low, at)
            at = (low + high) // 2
        return low

    def _climb(self) -> None:
        """A function that breaks the budget is stepped over, since smaller ones above it may still fit."""
        for _ in range(MOST_STEPPED_OVER + 1):
            while (at := self._first_too_high(rungs := self._ladder())) is None:
                pass
            if at in (0, len(rungs)):
                return
            added = set(rungs[at]) - set(rungs[at - 1])
            self._stepped_over |= {name for name in self._open if added & self._survey.below[name]}

    def _lower_rung(self, part: float) -> Rung | None:
        """The one whose gain is nearest to that part of the best kernel's, on a logarithmic scale."""
        built = [each for each in self._trials.values() if not each.refusal]
        if not built:
            return None
        best = max(built, key=lambda each: each.speedup)
        wanted = part * math.log(max(best.speedup, 1))
        lower = [
            each for each in self._ladder() if self._survey.size(each) < self._survey.size(best.functions)
        ]
        return min(lower, key=lambda each: abs(math.log(self._survey.speedup(each)) - wanted), default=None)

    def _fill_the_front(self) -> None:
        for part in range(1, LOWER_RUNGS + 1):
            while (rung := self._lower_rung(part / (LOWER_RUNGS + 1))) and self._has_misfit(rung):
                pass
            if rung and self._may_try(rung):
                self._try(rung)
        wanted = SINGLES if self._joinable else SINGLES_IF_NO_JOINTS
        for name in self._by_own_work():
            if wanted and self._may_try((name,)) and not self._try((name,)).refusal:
                wanted -= 1

    def _by_own_work(self) -> list[str]:
        """By what each adds to its busiest callee, which leaves out the mere wrappers."""
        survey = self._survey
        shares = {name: survey.share(name) for name in self._open}

        def own(name: str) -> float:
            callees = [each for each in survey.below[name] - {name} if each in shares]
            inside = max((shares[each] for each in callees), default=0)
            return (shares[name] - inside) / math.sqrt(survey.size({name}) + _CODE_OF_AN_ENTRY)

        return sorted(
            (name for name in shares if shares[name] >= LEAST_GAIN and own(name) > 0), key=own, reverse=True
        )
