"""Removing variables one at a time, in an order in which each has a closed form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.derive.arrays.matching import integrate_array
from bayes_sym.derive.integrand import Diverges, Piece, Variable
from bayes_sym.derive.naming import named
from bayes_sym.derive.nodes import Node, law_node
from bayes_sym.derive.ranges import range_of
from bayes_sym.derive.rules import MIXTURES_FIRST, RULES, Rule, integrate
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.substitution import transformed
from bayes_sym.derive.terms import Term, linear, terms_of, whole
from bayes_sym.derive.tidy import kernel_formula, tidy, total
from bayes_sym.expressions.arrays import Element, bound_in, fresh
from bayes_sym.expressions.conditions import ForAll, indicator
from bayes_sym.expressions.facts import Facts, margin
from bayes_sym.expressions.supports import INTEGERS, REALS, Range
from bayes_sym.families.composite import over

MOST_FAILURES = 24
MOST_TERMS = 3000


@dataclass(frozen=True)
class Branch:
    """A term, with the conditional laws of the variables that were taken out of it, children first."""

    term: Term
    nodes: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Stage:
    branches: tuple[Branch, ...]
    left: tuple[Variable, ...]
    scope: Scope
    reason: str = ""
    before: Stage | None = None

    @property
    def terms(self) -> list[Term]:
        return [branch.term for branch in self.branches]

    @property
    def history(self) -> list[Stage]:
        return [*(self.before.history if self.before else ()), self]


def attach(need: Boolean, active: Sequence[Expr], continuous: Sequence[Expr], facts: Facts) -> bool:
    """Whether a need can be met by a condition on the constants, or fails only with probability 0."""
    if not need.has(*active):
        return True
    while isinstance(need, ForAll):
        need = need.body
    found = margin(need)
    return need.has(*continuous) and (isinstance(need, sp.Ne) or bool(found and facts.nonnegative(found[0])))


class Elimination:
    """``free`` are the variables that stay. With ``laws``, a variable may go only as a known law's."""

    def __init__(
        self,
        free: Sequence[Variable] = (),
        laws: bool = False,
        sample: Expr | None = None,
        rules: tuple[Rule, ...] = RULES,
    ) -> None:
        self.free, self.laws, self.sample = tuple(free), laws, sample
        self.rules = MIXTURES_FIRST if laws else rules
        self.failures = 0

    def run(self, terms: Sequence[Term], variables: Sequence[Variable], scope: Scope) -> Stage:
        """The stage with the fewest variables left. They are tried in the order given. The scope is not changed."""
        start = Stage(tuple(Branch(term) for term in terms if not term.vanishes), tuple(variables), scope)
        best = self._search(start)
        if best.left and not self.laws:
            for other in self._decoupled(start):
                if not (found := self._search(other)).left:
                    return found
        return best

    def _search(self, stage: Stage) -> Stage:
        best = stage
        for variable in stage.left:
            if self.failures > MOST_FAILURES:
                break
            if (after := self._remove(stage, variable)) is None:
                self.failures += 1
            elif len((found := self._search(after)).left) < len(best.left) and not (best := found).left:
                break
        return best

    def _remove(self, stage: Stage, variable: Variable) -> Stage | None:
        scope, left = stage.scope.fork(), tuple(other for other in stage.left if other != variable)
        others = (*left, *self.free)
        active = [other.value for other in others]
        continuous = [other.value for other in others if not other.support.discrete]
        found: list[tuple[Branch, Piece]] = []
        for branch in stage.branches:
            try:
                if isinstance(variable.support, Range):
                    pieces = integrate(branch.term, variable, scope.facts, self.rules)
                else:
                    pieces = integrate_array(branch.term, variable, active, scope.facts)
            except Diverges:
                if len(stage.branches) == 1 or all(
                    scope.facts.also(t.region).nonnegative(t.formula) for t in stage.terms
                ):
                    raise
                return None
            if pieces is None or len(found) + len(pieces) > MOST_TERMS:
                return None
            for piece in pieces:
                facts = scope.facts.also(piece.term.region)
                if (self.laws and piece.law is None) or not all(
                    attach(n, active, continuous, facts) for n in piece.needs
                ):
                    return None
                scope.assume(need for need in piece.needs if not need.has(*active))
                found += [] if piece.term.vanishes else [(branch, piece)]
        if self.sample is not None and len(found) == 1 and found[0][1].law and not found[0][1].term.limits:
            always = bool(left or stage.before)
            found = [(found[0][0], named(found[0][1], variable.prior, active, self.sample, always, scope))]
        branches = (
            Branch(
                tidy(piece.term, scope.facts),
                (*branch.nodes, law_node(piece.law, [variable])) if self.laws and piece.law else (),
            )
            for branch, piece in found
        )
        verb = "sum" if variable.support.discrete else "integrate"
        reason = f"{verb} out `{variable.value}`" + (f": {found[0][1].reason}" if found else "")
        return Stage(tuple(branches), left, scope, reason, stage)

    def _decoupled(self, stage: Stage) -> Iterator[Stage]:
        """An event such as A > B is one in A − B, or in A/B, alone."""
        smooth = [v for v in stage.left if isinstance(v.support, Range) and not v.support.discrete]
        for bound in dict.fromkeys(bound for term in stage.terms for bound in term.bounds):
            found, present = margin(bound), [variable for variable in smooth if bound.has(variable.value)]
            if not found or len(present) < 2 or not linear(found[0], present[0].value, stage.scope.facts):
                continue
            first, second, *_ = (variable.value for variable in present)
            for function in (found[0].as_independent(*(v.value for v in present), as_Add=True)[1], first / second):
                scope = stage.scope.fork()
                new = Variable(scope.name("duw"), REALS)
                moved = [transformed(term, present[0], function, new.value, scope.facts) for term in stage.terms]
                if None not in moved:
                    left = (*(variable for variable in stage.left if variable != present[0]), new)
                    branches = tuple(Branch(term) for terms in moved for term in terms or ())
                    self.failures = 0
                    yield Stage(branches, left, scope, f"change variable from `{first}` to `{new.value}`", stage)


def unevaluated(term: Term, variables: Sequence[Variable], facts: Facts) -> Term:
    """The term under integral and sum signs, the first variable innermost."""
    for position, variable in enumerate(variables):
        v, support = variable.value, variable.support
        if not isinstance(support, Range):
            raise Declined(f"no closed form was found for the integral over the array {v}")
        if any(limit.has(v) for limit in term.limits):
            term = Term(powers={whole(replace(term, bounds=())): S.One}, bounds=term.bounds)
        span, rest = range_of(term.bounds, v, support, facts.also(replace(term, bounds=()).region)) or (None, ())
        if span is None:
            gone = [other.value for other in variables[:position]]
            span = (
                (INTEGERS if support.discrete else REALS)
                if any(e.has(*gone) for e in (support.lo, support.hi))
                else support
            )
            rest = (
                tuple(
                    bound for bound in term.bounds if bound not in span.contains(v) and bound not in support.contains(v)
                )
                if span is support
                else term.bounds
            )
        outside, inside = replace(term, bounds=rest).split([v])
        body = kernel_formula(inside, [v], facts.also(term.bounds)) * indicator(inside.bounds)
        name = (
            fresh([f"{v.array}_{v.indices[0]}".replace(" ", "")], body.atoms(Symbol)) if isinstance(v, Element) else v
        )
        term = outside * Term(powers={over(body.xreplace({v: name}), name, span): S.One})
    return term


def sum_of(stage: Stage) -> Expr:
    """What the stage is worth, with integral signs for what it has left."""
    facts = stage.scope.facts
    return total((unevaluated(term, stage.left, facts) for term in stage.terms), facts)


def closed(expression: Basic, scope: Scope, facts: Facts) -> Basic:
    """The expression with those of its integrals and sums worked out that can be, with no new condition."""

    def work_out(node: Expr) -> Expr:
        kind = INTEGERS if isinstance(node, sp.Sum) else REALS
        spans = {v: type(kind)(lo, hi) for v, lo, hi in node.limits}
        bounds = [bound for v, span in spans.items() for bound in span.contains(v)]
        inner = scope.fork()
        inner.facts, inner.assumed = Facts((c for c in facts.conditions if not c.has(*spans)), facts.shapes), ()
        terms = [term.within(bounds) for term in terms_of(node.function, inner.facts.also(bounds))]
        stage = Elimination().run(terms, [Variable(v, span) for v, span in spans.items()], inner)
        if (
            stage.left
            or any(term.limits for term in stage.terms)
            or any(c.has(*scope.network.variables) for c in stage.scope.assumed)
        ):
            return node.xreplace({v: scope.name("uvwz") for v in spans if v in scope.network.variables})
        scope.assume(stage.scope.assumed)
        return sum_of(stage)

    def is_open(node: Basic) -> bool:
        """A sum over the entries of an array is a statistic, and no sum to be done."""
        indices = (
            {index for entry in node.atoms(Element) for index in entry.indices} if isinstance(node, sp.Sum) else ()
        )
        return isinstance(node, sp.Integral | sp.Sum) and not bound_in(node).intersection(indices)

    return expression.replace(is_open, work_out) if expression.has(sp.Integral, sp.Sum) else expression
