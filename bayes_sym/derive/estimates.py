"""Modes, quantiles and regions of a derived distribution."""

from __future__ import annotations

import sympy as sp
from sympy import Dummy, Expr, S, Symbol

from bayes_sym.derive.algebra import factored, factors, is_zero, simplest
from bayes_sym.derive.densities import Distribution
from bayes_sym.derive.inversion import invert
from bayes_sym.derive.ranges import truth
from bayes_sym.derive.recurrence import score, step_ratio
from bayes_sym.derive.scope import Declined, Scope
from bayes_sym.derive.terms import linear, polynomial, term_of
from bayes_sym.derive.tidy import plain_roots, tidied
from bayes_sym.errors import DoesNotExist
from bayes_sym.expressions.conditions import Indicator, below
from bayes_sym.expressions.facts import Facts
from bayes_sym.expressions.queries import Density, Query, Under
from bayes_sym.expressions.supports import Circle, Interval, Range
from bayes_sym.families.composite import DiscreteKernel, Kernel
from bayes_sym.results import Relation

NO_FORMULA = "this has no formula: it is found numerically from the distribution"


def _span(found: Distribution) -> Range:
    if found.span is None:
        raise Declined("the range of the variable was not found")
    return found.span


def numerically(query: Query, found: Distribution, scope: Scope) -> Expr:
    """The query, put to the derived distribution alone."""
    (target,), span = found.targets, _span(found)
    v = target if isinstance(target, Symbol) else scope.name([f"{target.array}_{target.indices[0]}"])
    constant, kernel = (part.formula for part in term_of(found.formula, scope.facts).split([target]))
    kernel = (kernel if scope.facts.positive(constant) else found.formula).xreplace({target: v})
    law = found.law or (DiscreteKernel if span.discrete else Kernel)(kernel, (v, span.lo, span.hi))
    result = Under(query.func(*query.args[:-2], v, ()), v, law)
    scope.step(query, Relation.EQUAL, result, NO_FORMULA)
    return result


def quantile(query: Query, found: Distribution, scope: Scope) -> Expr:
    level, (v,), span = query.args[0], found.targets, _span(found)
    scope.assume([below(0, level), below(level, 1)])
    facts = scope.facts.also(found.support)
    if span.discrete:
        return numerically(query, found, scope)
    cdf = found.law and found.law.cdf(v)
    cdf = cdf and plain_roots(cdf, facts)
    root, reason = cdf and invert(cdf, level, v, facts), "invert the distribution function"
    if root is None and level == S.Half:
        root, reason = _centre(found, span, facts), "the density is symmetric"
    if root is None:
        return numerically(query, found, scope)
    scope.step(query, Relation.EQUAL, result := simplest(root, facts), reason)
    return result


def _centre(found: Distribution, span: Range, facts: Facts) -> Expr | None:
    """The point about which the density is symmetric."""
    (v,), w = found.targets, Dummy()
    if span.lo.is_infinite != span.hi.is_infinite:
        return None
    centres = [(span.lo + span.hi) / 2]
    if span.lo.is_infinite:
        lines = (linear(node.args[0], v, facts) for node in found.formula.atoms(sp.Pow, sp.Abs))
        centres = [-line[0] / line[1] for line in lines if line]
    for centre in centres:
        right, left = (found.formula.xreplace({v: centre + sign * w}) for sign in (1, -1))
        if right == left and not right.has(Indicator):
            return centre
    return None


def mode(query: Query, found: Distribution, scope: Scope) -> Expr:
    """Where the density turns from rising to falling; at an end of the support if it never does."""
    (v,), span = found.targets, _span(found)
    facts = scope.facts.also(Facts(found.support).conditions).also(type(span)(span.lo, span.hi).contains(v))
    kernel = term_of(found.formula, facts).split([v])[1]
    centre = _centre(found, span, facts) if found.law and found.law.cdf(v) is not None and kernel.has(sp.Abs) else None
    if (isinstance(span, Circle) and found.law) or (centre is not None and not found.formula.is_Add):
        scope.step(
            query,
            Relation.EQUAL,
            peak := simplest((span.lo + span.hi) / 2, facts) if centre is None else centre,
            "the density is symmetric about its one peak",
        )
        return peak
    if (
        kernel.bounds
        or kernel.formula.has(sp.Abs, sp.Max, sp.Min, sp.Integral, Indicator)
        or any(s.has(v) for s in kernel.formula.atoms(sp.Sum))
    ):
        return numerically(query, found, scope)
    slope = step_ratio(kernel, v, facts) - 1 if span.discrete else score(kernel, v)
    if is_zero(slope):
        raise DoesNotExist(f"The density of {v} is flat, so it has no single mode.")
    if span.discrete:
        facts = facts.also([below(v + 1, span.hi, strict=False)])
    coefficient, parts = factors(slope, facts)
    doubtful = [(factor, power) for factor, power in parts if not facts.positive(factor)]
    trend = sp.sign(coefficient) * sp.Mul(*(factor**power for factor, power in doubtful))
    coefficients = polynomial(trend, v, facts)
    if coefficients and len(coefficients) <= 2:
        peak = _peak_of_line(coefficients, span, scope)
    else:
        peak = None if span.discrete else _peak_of_curve(trend, coefficients, v, span, facts, scope)
    if peak is None:
        return numerically(query, found, scope)
    if not span.discrete:
        log_density = sp.log(Density([v], query.given))
        scope.step(sp.Derivative(log_density, v), Relation.EQUAL, slope, "the slope of the log density")
    inner = peak not in (span.lo, span.hi)
    scope.step(
        query,
        Relation.EQUAL,
        peak,
        "the density rises up to here, and falls after"
        if inner
        else "the density is monotone, so the mode is at the boundary",
    )
    return peak


def _peak_of_curve(
    trend: Expr, coefficients: list[Expr] | None, v: Expr, span: Range, facts: Facts, scope: Scope
) -> Expr | None:
    """The one root of a trend that falls: a parabola that starts above zero, or a function that can be inverted."""
    if span != Interval(0, S.Infinity):
        return None
    if coefficients and len(coefficients) == 3 and facts.positive(coefficients[0]) and facts.positive(-coefficients[2]):
        c, b, a = coefficients
        return simplest(plain_roots((b + sp.sqrt(factored(b**2 - 4 * a * c, facts))) / (-2 * a), facts), facts)
    root = invert(trend, S.Zero, v, facts) if facts.sign(factored(trend.diff(v), facts)) == -1 else None
    if root is not None:
        scope.assume(below(0, power.base) for power in root.atoms(sp.Pow) if not power.exp.is_Integer)
    return root and tidied(root, scope.facts)


def _peak_of_line(trend: list[Expr], span: Range, scope: Scope) -> Expr | None:
    """The trend has the sign of the density's slope."""
    facts, (intercept, slope) = scope.facts, (*trend, S.Zero)[:2]

    def at(end: Expr, side: int) -> Expr:
        return (
            (side * slope if slope != 0 else intercept) if end.is_infinite else simplest(intercept + slope * end, facts)
        )

    rises, falls = below(0, at(span.lo, -1)), below(at(span.hi, 1), 0)
    if span.discrete:
        if truth(below(slope, 0), facts) is not True:
            return None
        # Of two equal masses, the first.
        return facts.greatest([span.lo, facts.least([span.hi, sp.ceiling(simplest(-intercept / slope, facts))])])
    known = truth(rises, facts), truth(falls, facts)
    if known == (False, False) and facts.positive(-at(span.lo, -1)) and facts.positive(at(span.hi, 1)):
        return None
    if False in known:
        falling = (
            truth(below(at(span.hi, 1), 0, strict=False), facts) is not False
            and known[0] is False
            and known[1] is not False
        )
        scope.assume([falls] if falling else [rises])
        end = span.lo if falling else span.hi
        return None if end.is_infinite else end
    if slope == 0:
        return None
    scope.assume([rises, falls])
    return simplest(-intercept / slope, scope.facts)
