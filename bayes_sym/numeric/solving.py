"""A term as a function of one variable: its coefficients, its roots, and where it is not smooth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from bayes_sym.numeric.balls import HALF, ONE, ZERO, is_exactly
from bayes_sym.numeric.functions import ABS, GREATER, is_below
from bayes_sym.numeric.terms import (
    LOG,
    Call,
    Linear,
    Product,
    Scalar,
    Term,
    Variable,
    add,
    addends,
    as_linear,
    as_product,
    divide,
    exp,
    linear,
    log,
    multiply,
    power,
    product,
    sqrt,
    substitute,
    subterms,
    variables_of,
)

HIGHEST_DEGREE = 12
LONGEST_EXPANSION = 2000

Polynomial = dict[int, Scalar]
"""Coefficients by degree, which may be negative."""


def separate(value: Scalar, variable: Variable) -> tuple[Scalar, Scalar]:
    """The factor that is free of the variable, and the rest."""
    if variables_of(value) == {variable} and not isinstance(value, Linear):
        return ONE, value
    coefficient, powers, exponent = as_product(value)
    weights = as_linear(exponent)[1]

    def part(inside: bool) -> Scalar:
        return product(
            {base: p for base, p in powers.items() if (variable in base.variables) == inside},
            linear(ZERO, {term: w for term, w in weights.items() if (variable in term.variables) == inside}),
        )

    return coefficient * part(False), part(True)


def collect(value: Scalar, variable: Variable) -> tuple[Scalar, dict[Term, Scalar]]:
    """As rest + Σ coefficient·term, where only the terms hold the variable."""
    constant, weights = as_linear(value)
    rest = linear(constant, {term: w for term, w in weights.items() if variable not in term.variables})
    collected: dict[Term, Scalar] = {}
    for term, weight in weights.items():
        if variable in term.variables:
            free, bound = separate(term, variable)
            collected[bound] = collected[bound] + weight * free if bound in collected else weight * free
    return rest, collected


def _sum(terms: list[tuple[int, Scalar]]) -> Polynomial:
    grouped: dict[int, list[Scalar]] = {}
    for degree, coefficient in terms:
        grouped.setdefault(degree, []).append(coefficient)
    return {degree: total for degree, parts in grouped.items() if not is_exactly(total := add(parts), 0)}


def polynomial(value: Scalar, variable: Variable) -> Polynomial | None:
    """The coefficients, if it is a Laurent polynomial of low degree in the variable."""
    done: dict[Term, Polynomial | None] = {variable: {1: ONE}}

    def visit(term: Scalar) -> Polynomial | None:
        if variable not in variables_of(term):
            return {0: term}
        if term not in done:
            done[term] = of_sum(term) if isinstance(term, Linear) else of_product(term)
        return done[term]

    def of_sum(term: Linear) -> Polynomial | None:
        terms = [(0, term.constant)]
        for part, weight in term.weights.items():
            if (inner := visit(part)) is None:
                return None
            terms += [(degree, weight * coefficient) for degree, coefficient in inner.items()]
        return _sum(terms)

    def of_product(term: Term) -> Polynomial | None:
        if not isinstance(term, Product) or variable in variables_of(term.exponent):
            return None
        free, bound = separate(term, variable)
        result = {0: free}
        for base, p in as_product(bound)[1].items():
            if not (type(p) is fmpq and p.q == 1 and abs(p) <= HIGHEST_DEGREE) or (inner := visit(base)) is None:
                return None
            if p < 0:
                if len(inner) != 1:
                    return None
                inner = {-degree: power(coefficient, -ONE) for degree, coefficient in inner.items()}
            for _ in range(abs(int(p.p))):
                result = _sum([(i + j, a * b) for i, a in result.items() for j, b in inner.items()])
            if len(result) > HIGHEST_DEGREE + 1:
                return None
        return result

    return visit(value)


def expanded(value: Scalar) -> Scalar:
    """With products of sums multiplied out, so that what cancels is seen to. One too long is left as it is."""
    done: dict[Term, Scalar] = {}

    def visit(term: Scalar) -> Scalar:
        if not isinstance(term, Linear | Product):
            return term
        if term not in done:
            if isinstance(term, Linear):
                done[term] = add((term.constant, *(visit(part) * weight for part, weight in term.weights.items())))
            else:
                done[term] = of_product(term)
        return done[term]

    def of_product(term: Product) -> Scalar:
        sums = {base: p for base, p in term.powers.items() if isinstance(base, Linear) and (p == 1 or p == 2)}
        result = product({base: p for base, p in term.powers.items() if base not in sums}, term.exponent)
        for base, p in sums.items():
            right = addends(visit(base))
            for _ in range(1 if p == 1 else 2):
                left = addends(result)
                if len(left) * len(right) > LONGEST_EXPANSION:
                    return term
                result = add([a * b for a in left for b in right])
        return result

    return visit(value)


class Root(NamedTuple):
    """A candidate solution. Where it is no solution it is undefined, or its weight is zero."""

    at: Scalar
    weight: Scalar
    """1/|slope| there: the factor in a change of variable."""


def solve(value: Scalar, variable: Variable, target: Scalar = ZERO) -> list[Root] | None:
    """Every solution of value = target, by undoing one operation at a time. None if that fails."""
    if value is variable:
        return [Root(target, ONE)]
    if variable not in variables_of(value):
        return []
    if isinstance(value, Linear):
        rest, collected = collect(value, variable)
        if len(collected) > 1:
            slopes = [slope for slope in collected.values() if not isinstance(slope, Term)]
            if len(slopes) == len(collected) and all(isinstance(t, Call) and t.function is LOG for t in collected):
                # As for a logit. Scaled so that the first has the power ±1.
                scale = 1 / abs(slopes[0])
                level = exp(scale * (target - rest))
                return _chain(variable, (exp(scale * (value - rest)), level, scale * level))
            return _solve_polynomial(value - target, variable)
        ((inner, slope),) = collected.items()
        return _chain(variable, (inner, divide(target - rest, slope), divide(ONE, ABS(slope))))
    if isinstance(value, Product):
        return _solve_product(value, variable, target)
    assert isinstance(value, Call)
    first = value.parts[0]
    if value.function is LOG:
        return _chain(variable, (first, exp(target), exp(target)))
    if value.function is ABS:
        return _chain(variable, *((first, side, is_below(ZERO, target)) for side in (target, -target)))
    if value.function is GREATER:
        found = [(solve(one, variable, target), other) for one, other in (value.parts, value.parts[::-1])]
        if all(roots is not None for roots, _ in found):
            return [
                Root(at, weight * is_below(substitute(other, {variable: at}), target))
                for roots, other in found
                for at, weight in roots or ()
            ]
    return None


def _chain(variable: Variable, *branches: tuple[Scalar, Scalar, Scalar]) -> list[Root] | None:
    """The solutions of inner = target on each branch (inner, target, weight)."""
    roots = []
    for inner, target, weight in branches:
        if is_exactly(weight, 0):
            continue
        if (found := solve(inner, variable, target)) is None:
            return None
        roots += [Root(root.at, root.weight * weight) for root in found]
    return roots


def _solve_product(value: Product, variable: Variable, target: Scalar) -> list[Root] | None:
    free, bound = separate(value, variable)
    if bound is not value:
        return _chain(variable, (bound, divide(target, free), divide(ONE, ABS(free))))
    if is_exactly(target, 0):
        return _chain(variable, *((base, ZERO, ONE) for base in value.powers))
    if not value.powers:
        return _chain(variable, (value.exponent, log(target), is_below(ZERO, target) * divide(ONE, target)))
    if isinstance(value.exponent, Term):
        return None
    if len(value.powers) == 1:
        ((base, p),) = value.powers.items()
        size = power(ABS(target), 1 / p)
        slope = divide(size, abs(p) * ABS(target))
        branches = [(base, size, slope * is_below(ZERO, target))]
        if type(p) is fmpq and p.q == 1 and not base.nonnegative:
            branches.append((base, -size, slope * is_below(ZERO, -target if p.p % 2 else target)))
        return _chain(variable, *branches)
    denominator = product({base: -p for base, p in value.powers.items() if p < 0})
    roots = _solve_polynomial(value * denominator - target * denominator, variable)
    return roots and [Root(at, weight * ABS(substitute(denominator, {variable: at}))) for at, weight in roots]


def _solve_polynomial(value: Scalar, variable: Variable) -> list[Root] | None:
    coefficients = polynomial(value, variable)
    if coefficients is None or not set(coefficients) <= {0, 1, 2}:
        return None
    c, b, a = (coefficients.get(degree, ZERO) for degree in range(3))
    if 2 not in coefficients:
        return [Root(divide(-c, b), divide(ONE, ABS(b)))] if 1 in coefficients else []
    discriminant = b * b - 4 * a * c
    root = sqrt(discriminant)
    weight = multiply((is_below(ZERO, discriminant), divide(ONE, root)))
    return [Root(divide(HALF * (side - b), a), weight) for side in (root, -root)]


def breaks(value: Scalar, variable: Variable) -> Iterator[Term]:
    """The terms at whose zeros it jumps or has a kink, as the variable moves."""
    for term in subterms(value):
        if isinstance(term, Call) and variable in term.variables:
            yield from (margin for margin in term.function.breaks(*term.parts) if variable in variables_of(margin))
