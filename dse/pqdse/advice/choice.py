"""Which functions to sweep, alone or joined, and why the others are passed over.

Area follows the code that is in hardware, and time the work that is left outside it. So functions are put in
the order of their gain for the code that they add, and each rung of that ladder is one joint kernel. The
highest rung that fits is found by bisection. A few lower ones and the busiest functions fill the front.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from pqdse.advice.names import Names
from pqdse.advice.survey import Survey
from pqdse.advice.trials import Trial, Workshop
from pqdse.base.messages import tell
from pqdse.host.build import RANDOM_SOURCES

MOST_TRIALS = 40
LOWER_RUNGS, SINGLES, SINGLES_IF_NO_JOINTS = 2, 2, 8
LEAST_GAIN = 0.005  # of the time that is left
LEAST_SHARE = 0.0001
_SHORTEST_CALL = 2  # times its cost
_CODE_OF_AN_ENTRY = 20

Rung = tuple[str, ...]


class Choice:
    def __init__(self, survey: Survey, workshop: Workshop, given: Sequence[str], *, joins: bool) -> None:
        """`given` are the functions that have an existing core."""
        self._survey, self._workshop, self._joins = survey, workshop, joins
        self._names = Names(survey.functions)
        self._misfit = cache(workshop.misfit)
        self._trials: dict[Rung, Trial] = {}
        self.passed_over = {name: why for name in survey.below if (why := self._objection(name))}
        self._open = [name for name in survey.below if name not in self.passed_over and name not in given]
        self._climb()
        self._fill_the_front()
        self.trials = [each for each in self._trials.values() if not each.refusal]
        alone = {each.functions[0] for each in self.trials if len(each.functions) == 1}
        for name in set(self._open) - alone:
            self.passed_over[name] = (
                f"Alone it could gain at most {survey.speedup({name}):.2f}x. Others gain more for their size."
            )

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
        """Passes over those of its functions whose types rule them out."""
        misfits = {name: why for name in rung if name in self._open and (why := self._misfit(name))}
        for name, why in misfits.items():
            self._pass_over(name, why)
        return bool(misfits)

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
            for name in self._open:
                higher = survey.outermost({*rung, name})
                can_join = self._joins and all(survey.functions[each].signature for each in higher)
                if (len(higher) == 1 or can_join) and (
                    gain := survey.speedup(higher) / speedup
                ) > 1 + LEAST_GAIN:
                    yield math.log(gain) / (survey.size(higher) - size + _CODE_OF_AN_ENTRY), higher

        while best := max(above(rungs[-1]), default=None):
            rungs.append(best[1])
        return rungs[1:]

    def _has_culprit(self, rung: Rung) -> bool:
        """Whether one of a refused joint kernel's functions is refused alone too."""
        suspects = sorted(rung, key=lambda name: -self._survey.size({name}))
        return any(self._may_try((name,)) and self._try((name,)).refusal for name in suspects)

    def _may_try(self, rung: Rung) -> bool:
        return rung in self._trials or len(self._trials) < MOST_TRIALS

    def _climb(self) -> None:
        """Leaves in `_rungs` those up to the highest that fits."""
        self._rungs = rungs = self._ladder()
        low, high, at = 0, len(rungs), len(rungs) - 1
        while low < high and self._may_try(rungs[at]):
            if self._has_misfit(rungs[at]):
                return self._climb()
            trial = self._try(rungs[at])
            if (
                trial.refusal
                and not trial.is_too_large
                and (len(rungs[at]) == 1 or self._has_culprit(rungs[at]))
            ):
                return self._climb()
            # The first is in all the others, which need not be so.
            if trial.refusal and at == 0 and len(rungs[at]) == 1:
                return self._climb()
            low, high = (low, at) if trial.refusal else (at + 1, high)
            at = (low + high) // 2
        self._rungs = rungs[:low]
        return None

    def _fill_the_front(self) -> None:
        survey = self._survey
        if self._rungs:
            bounds = [math.log(survey.speedup(rung)) for rung in self._rungs]
            reached = math.log(max(self._trials[self._rungs[-1]].speedup, 1))
            # Just below a rise in size, a rung has all that its code can give.
            sizes = [survey.size(rung) for rung in self._rungs]
            rises = [(higher - size) / size for size, higher in pairwise(sizes)]
            for part in range(1, LOWER_RUNGS + 1):
                lower = [at for at in range(len(rises)) if bounds[at] <= reached * part / (LOWER_RUNGS + 0.5)]
                if lower and self._may_try(rung := self._rungs[max(lower[-3:], key=rises.__getitem__)]):
                    self._try(rung)
        wanted = SINGLES if self._joins else SINGLES_IF_NO_JOINTS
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
