"""Judge a claim: the query, by its definition under the model, against the formula."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from sympy import Basic, Eq, Symbol

from bayes_sym.errors import BayesSymError, DoesNotExist
from bayes_sym.expressions.conditions import conjuncts
from bayes_sym.expressions.exact import Point
from bayes_sym.expressions.queries import Density
from bayes_sym.families.law import Pdf
from bayes_sym.model.network import Network
from bayes_sym.numeric.arrays import entries
from bayes_sym.numeric.effort import WORK, Divergent
from bayes_sym.numeric.evaluator import Scope, key, scope_of, with_lengths
from bayes_sym.numeric.points import Style
from bayes_sym.results import Claim, Verdict
from bayes_sym.verify.comparison import Finding, Outcome, Standard, compare, side
from bayes_sym.verify.meaning import Meaning
from bayes_sym.verify.tally import FEWEST_POINTS, Tally
from bayes_sym.verify.trials import Trials, is_inequality, opposite, styles
from bayes_sym.verify.values import with_definitions

POINTS = 9
ATTEMPTS = 40
AMPLE_WORK = WORK // 100
"""Past this, the fewest points will do."""
LONG_DATA = 200
"""An array with more entries is verified through short ones."""


class ClaimJudge:
    def __init__(self, network: Network, claim: Claim, standard: Standard) -> None:
        self.meaning, self.standard = Meaning(network), standard
        self.query = with_definitions(network, claim.query)
        read = network.free(self.query) & network.definitions.keys()
        definitions = {name: value for name, value in network.definitions.items() if name not in read}

        def expand(part: Basic) -> Basic:
            return claim.expand(part).xreplace(definitions)

        self.formula = claim.formula.xreplace(definitions)
        self.support = conjuncts(map(expand, claim.support))
        items = self.query.subject if isinstance(self.query, Density) else ()
        values = [item.rhs if isinstance(item, Eq) else item for item in items]
        self.targets: set[Symbol] = {getattr(value, "array", value) for value in values} & network.free(self.query)
        self.named = Pdf(expand(claim.law), *values) if claim.law is not None and values else None
        parts = [self.query, self.formula, *([self.named] if self.named is not None else [])]
        self.trials = Trials(self.meaning, parts, conjuncts(map(expand, claim.conditions)))
        self.tally = Tally(self.trials, standard)
        self.undefined = 0

    def _compare(self, left: Basic, right: Basic, scope: Scope) -> Finding:
        return compare(side(self.meaning, left, scope), side(self.meaning, right, scope), self.standard)

    def _try(self, scope: Scope) -> Verdict | None:
        """A refutation, if this point gives one."""
        return self._weigh(self._compare(self.query, self.formula, scope), scope)

    def _weigh(self, finding: Finding, scope: Scope) -> Verdict | None:
        truth, claimed = (isinstance(value, BayesSymError) for value in finding.sides)
        if finding.outcome is Outcome.DIFFER:
            return self.tally.refuted("the formula differs from the value under the model", finding, scope)
        if finding.outcome is Outcome.NO_VALUE:
            if isinstance(finding.sides[0], Divergent) and not claimed:
                cause = finding.sides[0].cause
                return self.tally.refuted(
                    f"the formula has a value where {cause}; a condition is missing", finding, scope
                )
            if claimed and not truth:
                # Once may be a coincidence, such as a + b = 1 under a removable singularity.
                self.undefined += 1
                if self.undefined > 1:
                    return self.tally.refuted("the formula has no value where the quantity has one", finding, scope)
                return self._again(scope)
        if finding.outcome in (Outcome.AGREE, Outcome.VANISH) and self.named is not None:
            by_name = self._compare(self.named, self.formula, scope)
            if by_name.outcome in (Outcome.DIFFER, Outcome.NO_VALUE):
                return self.tally.refuted("the named distribution does not have this density", by_name, scope)
        self.tally.record(finding, scope)
        return None

    def _again(self, scope: Scope) -> Verdict | None:
        """With the same counts and lengths, and other real values."""
        wholes = {name: value for name, value in scope.items() if all(entry.q == 1 for entry in entries(value))}
        other = self.trials.draw(Style.LOW, wholes, (*self.trials.conditions, *self.support))
        return None if other is None else self._try(other)

    def _probes(self) -> Iterator[Scope | None]:
        """Points on both sides of each of the formula's cases, and of each edge of the support."""
        trials = self.trials
        edges = [c for c in trials.memberships if c.free_symbols & self.targets and is_inequality(c)]
        loose = tuple(c for c in trials.conditions if c not in edges)
        for switch in trials.switches([self.formula]):
            if switch in self.support:
                outside = trials.draw(Style.ORDINARY, None, (*trials.conditions, opposite(switch)))
                yield outside or trials.draw(Style.ORDINARY, None, (*loose, opposite(switch)))
            else:
                for case in (switch, opposite(switch)):
                    yield trials.draw(Style.ORDINARY, None, (*trials.conditions, *self.support, case))
        if self.support or self.named is not None:
            for edge in edges:
                if edge not in self.support:
                    yield trials.draw(Style.ORDINARY, None, (*loose, *self.support, opposite(edge)))

    def _at(self, at: Point) -> Verdict | None:
        """At the user's values, with the rest drawn. A quantity that has no value there is an error."""
        short = {s: v for s, v in at.items() if not isinstance(v, tuple) or _size(v) <= LONG_DATA}
        lengths = (size for s in at.keys() - short.keys() for size in self.meaning.network.shapes.get(s, ()))
        dropped = set().union(*(size.free_symbols for size in lengths))
        shapes = self.trials.sampler.shapes
        for symbol, shape in shapes.items():
            if symbol not in short:
                dropped |= {size for size in shape if size in short and short[size] > LONG_DATA}
        tied = {symbol for symbol, shape in shapes.items() if any(size.free_symbols & dropped for size in shape)}
        fixed = with_lengths(
            scope_of({s: short[s] for s in (short.keys() & self.trials.symbols) - dropped - tied}), shapes
        )
        if not fixed:
            return None
        given = {symbol for symbol in self.trials.symbols if key(symbol) in fixed}
        is_whole = self.trials.shown - self.targets <= given
        conditions = tuple(c for c in self.trials.conditions if not c.free_symbols <= given)
        inside = tuple(c for c in self.support if not c.free_symbols <= given)
        scope = fixed if self.trials.shown <= given else self.trials.draw(Style.ORDINARY, fixed, conditions + inside)
        if scope is None:
            return None
        finding = self._compare(self.query, self.formula, scope)
        if is_whole and finding.outcome is Outcome.NO_VALUE:
            if isinstance(finding.sides[0], DoesNotExist):
                raise finding.sides[0]
            return self.tally.inconclusive("the formula has no value at the given point")
        self.tally.is_new(scope)
        return self._weigh(finding, scope)

    def judge(self, at: Point) -> Verdict:
        tally = self.tally
        if at and (verdict := self._at(at)):
            return verdict
        start, repeats = len(tally.agreed), 0
        for style in islice(styles(), ATTEMPTS if self.trials.shown else 1):
            if len(tally.agreed) - start >= (POINTS if tally.work < AMPLE_WORK else FEWEST_POINTS + 1):
                break
            if len(tally.undecided) > max(2, len(tally.agreed)) or tally.work > 4 * WORK:
                break
            scope = self.trials.draw(style, None, (*self.trials.conditions, *self.support))
            if scope is None:
                continue
            if not tally.is_new(scope):
                repeats += 1
            elif verdict := self._try(scope):
                return verdict
        verdict = tally.verdict(FEWEST_POINTS, exhausted=repeats > ATTEMPTS // 2 or not self.trials.shown)
        if not verdict.digits:
            return verdict
        for scope in self._probes():
            if scope is not None and tally.is_new(scope) and (refutation := self._try(scope)):
                return refutation
        return tally.verdict(0, exhausted=False)


def _size(value: object) -> int:
    return len(value) * _size(value[0]) if isinstance(value, tuple) and value else 1
