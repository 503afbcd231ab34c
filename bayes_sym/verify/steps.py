"""Judge one step. Points at which a side has no value are passed over, as steps seldom state all their conditions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from sympy import Basic, Expr

from bayes_sym.errors import BayesSymError
from bayes_sym.expressions.arrays import Element
from bayes_sym.expressions.conditions import Conditions
from bayes_sym.numeric.arrays import Quantity, entries, scalar
from bayes_sym.numeric.balls import INFINITY, is_exactly, precision
from bayes_sym.numeric.effort import Divergent, Effort, Undefined
from bayes_sym.numeric.evaluator import Scope, key
from bayes_sym.numeric.points import Style
from bayes_sym.numeric.terms import divide
from bayes_sym.results import Verdict
from bayes_sym.verify.comparison import Finding, Outcome, Side, Standard, compare, side
from bayes_sym.verify.meaning import Meaning
from bayes_sym.verify.tally import FEWEST_POINTS, Tally
from bayes_sym.verify.trials import Trials, opposite, styles

ATTEMPTS = 40
ROUND_ATTEMPTS = 6


class StepJudge:
    """``left = right``, or with ``variables``, that left/right is free of them."""

    def __init__(
        self,
        meaning: Meaning,
        sides: tuple[Basic, Basic],
        variables: tuple[Expr, ...] | None,
        conditions: Conditions,
        standard: Standard,
    ) -> None:
        self.meaning, self.sides, self.variables, self.standard = meaning, sides, variables, standard
        self.trials = Trials(meaning, [*sides, *(variables or ())], conditions)
        self.tally = Tally(self.trials, standard)

    def _moved(self, scope: Scope, style: Style) -> Scope | None:
        """The same point but for the variables."""
        assert self.variables is not None
        moving = {key(v.array if isinstance(v, Element) else v) for v in self.variables}
        hidden = {key(symbol) for symbol in self.trials.symbols - self.trials.shown - self.trials.sampler.lengths}
        fixed = {name: value for name, value in scope.items() if name not in moving | hidden}
        for manner in (style, Style.ORDINARY, Style.MIXED, Style.MIXED, Style.HIGH):
            if (drawn := self.trials.draw(manner, fixed)) is None:
                continue
            other = scope | {name: drawn[name] for name in hidden}
            with precision(64):
                for variable in self.variables:
                    other = self.meaning.assign(other, variable, self.meaning(variable, drawn))
            if other != scope and (other == drawn or self.trials.draw(manner, other)):
                return other
        return None

    def _ratio(self, scope: Scope) -> Side:
        def ratio(effort: Effort) -> Quantity:
            left, right = (scalar(side(self.meaning, part, scope)(effort)) for part in self.sides)
            if is_exactly(left, 0) and is_exactly(right, 0):
                raise Undefined("both sides are zero")
            return INFINITY if is_exactly(right, 0) else divide(left, right)

        return ratio

    def _find(self, scope: Scope, style: Style) -> tuple[Finding, Scope, Scope | None] | None:
        if self.variables is None:
            left, right = (side(self.meaning, part, scope) for part in self.sides)
            return compare(left, right, self.standard), scope, None
        if (other := self._moved(scope, style)) is None:
            return None
        finding = compare(self._ratio(scope), self._ratio(other), self.standard)
        # A ratio of zero is no constant of proportionality.
        return None if finding.outcome is Outcome.VANISH else (finding, scope, other)

    def _refuted(self, found: tuple[Finding, Scope, Scope | None]) -> Verdict:
        for _ in range(ROUND_ATTEMPTS if self.trials.shown else 0):
            scope = self.trials.draw(Style.ROUND)
            simpler = None if scope is None else self._find(scope, Style.ROUND)
            if simpler and simpler[0].outcome is Outcome.DIFFER and not self._is_tied(simpler[1]):
                found = simpler
                break
        names = ", ".join(map(str, self.variables or ()))
        reason = "the two sides differ" if self.variables is None else f"the ratio of the sides depends on {names}"
        return self.tally.refuted(reason, *found)

    def _is_tied(self, scope: Scope) -> bool:
        """Whether the step has cases and two values coincide: it may then differ only by an end of a range."""
        values = [str(entry) for value in scope.values() for entry in entries(value)]
        return len(set(values)) < len(values) and bool(self.trials.switches(self.sides))

    def _points(self, wanted: int) -> Iterator[tuple[Scope | None, Style]]:
        tally = self.tally
        for style in islice(styles(), ATTEMPTS if self.trials.shown else 1):
            if len(tally.agreed) >= wanted or len(tally.undecided) > max(1, len(tally.agreed)):
                break
            yield self.trials.draw(style), style
        for switch in self.trials.switches(self.sides) if tally.agreed else ():
            for case in (switch, opposite(switch)):
                yield self.trials.draw(Style.ORDINARY, None, (*self.trials.conditions, case)), Style.ORDINARY

    def judge(self, points: int) -> Verdict:
        repeats, diverging = 0, []
        for scope, style in self._points(points):
            if scope is None:
                continue
            if self.variables is None and not self.tally.is_new(scope):
                repeats += 1
            elif found := self._find(scope, style):
                finding = found[0]
                if finding.outcome is Outcome.DIFFER:
                    return self._refuted(found)
                errors = [value for value in finding.sides if isinstance(value, BayesSymError)]
                if len(errors) == 1 and isinstance(errors[0], Divergent) and finding.outcome is Outcome.NO_VALUE:
                    if self.variables is None and not self.standard.where_finite:
                        return self.tally.refuted("one side diverges and the other is finite", *found)
                    diverging.append(found)
                self.tally.record(*found)
        if diverging and len(diverging) == len(self.tally.skipped) and not (self.tally.agreed or self.tally.undecided):
            return self.tally.refuted("one side diverges at every point tried, and the other is finite", *diverging[0])
        return self.tally.verdict(min(points, FEWEST_POINTS), repeats > ATTEMPTS // 2 or not self.trials.shown)
