"""Integrals over several variables, taken one at a time in the order of the factor graph.

A variable is integrated over only the factors that hold it, so a plate of latent variables costs one level of nesting.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from math import prod

from flint import fmpq

from bayes_sym.numeric.balls import ONE, ZERO, is_exactly, is_finite, nearest_whole
from bayes_sym.numeric.effort import Effort, Method, Undecided
from bayes_sym.numeric.functions import IS_ZERO, is_below
from bayes_sym.numeric.integral import Integral
from bayes_sym.numeric.shortcuts import shortcut
from bayes_sym.numeric.solving import separate, solve
from bayes_sym.numeric.terms import (
    Call,
    Linear,
    Product,
    Scalar,
    Term,
    Variable,
    add,
    addends,
    as_product,
    divide,
    factors,
    in_order,
    multiply,
    substitute,
    variables_of,
)

FEW_VALUES = 8
"""A sum of so few terms is written out, which lets each be seen as a component of a mixture."""
MOST_COMBINATIONS = 32
SUBSTITUTION_COST = 2000


def _is_mixture(term: Term) -> bool:
    """Whether it is a sum of parts that may each have a peak or a support of their own."""

    def is_density(part: Term) -> bool:
        if not isinstance(part, Product):
            return isinstance(part, Call) and (part.is_guard or part.function.depth > 0)
        rough = (type(p) is not fmpq or p.q > 1 or not 0 < p < FEW_VALUES for p in part.powers.values())
        return isinstance(part.exponent, Term) or any(rough) or any(map(is_density, part.powers))

    return isinstance(term, Linear) and any(is_density(part) for part in term.weights)


def summands(body: Scalar, variables: Collection[Variable]) -> list[Scalar]:
    """Multiply out the mixtures among its factors, unless that gives too many terms."""
    _, powers, _ = as_product(body)
    sums = [
        base
        for base, p in powers.items()
        if p == 1 and isinstance(base, Linear) and not base.variables.isdisjoint(variables) and _is_mixture(base)
    ]
    if not sums or (len(sums) > 1 and prod(len(base.weights) for base in sums[1:]) > MOST_COMBINATIONS):
        return [body]
    first = max(sums, key=lambda base: len(base.weights))
    rest = divide(body, first)
    return [summand for part in addends(first) for summand in summands(part * rest, variables)]


def components(body: Scalar, variables: Iterable[Variable]) -> tuple[Scalar, list[tuple[Scalar, frozenset[Variable]]]]:
    """The factor that is free of the variables, and the independent integrands, each with its variables."""
    groups: dict[Variable, tuple[list[Scalar], set[Variable]]] = {v: ([], {v}) for v in in_order(variables)}
    free = []
    for factor in factors(body):
        held = in_order(variables_of(factor) & groups.keys())
        if not held:
            free.append(factor)
            continue
        group = groups[held[0]]
        group[0].append(factor)
        for variable in held:
            if (other := groups[variable]) is not group:
                group[0].extend(other[0])
                group[1].update(other[1])
                groups.update(dict.fromkeys(other[1], group))
    distinct = {id(group): group for group in groups.values()}.values()
    return multiply(free), [(multiply(parts), frozenset(held)) for parts, held in distinct]


def integrate(body: Scalar, variables: Collection[Variable], effort: Effort) -> Scalar:
    """The integral, or for discrete variables the sum, over their whole ranges."""
    if is_exactly(body, 0) or not variables:
        return body
    free, parts = components(body, variables)
    results = [free]
    for part, held in parts:
        results.append(add([_connected(summand, held, effort) for summand in summands(part, held)]))
        if is_exactly(results[-1], 0):
            return ZERO
    return multiply(results)


def _connected(body: Scalar, variables: frozenset[Variable], effort: Effort) -> Scalar:
    free, parts = components(body, variables) if len(variables) > 1 else (ONE, [])
    if len(parts) > 1:
        return multiply([free, *(integrate(part, held, effort) for part, held in parts)])
    if effort.shortcuts and len(variables_of(body)) > 1:
        order = in_order(variables)
        attempts = [_by_shortcuts(body, order[::-1])]
        if len(attempts[0][1]) > 1:
            attempts.append(_by_shortcuts(body, order))
        reduced, left, methods = min(attempts, key=lambda attempt: len(attempt[1]))
        if methods:
            effort.methods |= methods
            return integrate(reduced, left, effort)
    variable = _innermost(body, variables)
    free, bound = separate(body, variable)
    return integrate(free * _over(bound, variable, effort), variables - {variable}, effort)


def _by_shortcuts(body: Scalar, order: Sequence[Variable]) -> tuple[Scalar, list[Variable], set[Method]]:
    left, methods = [], set()
    for variable in order:
        free, bound = separate(body, variable)
        if len(variables_of(bound)) > 1 and (found := shortcut(bound, variable)):
            body = free * found[0]
            methods.add(found[1])
        else:
            left.append(variable)
    return body, left, methods


def _innermost(body: Scalar, variables: frozenset[Variable]) -> Variable:
    """The one with the fewest neighbours. Sums go outside on a tie, as their terms may peak in different places."""
    if len(variables) == 1:
        return next(iter(variables))
    neighbours: dict[Variable, set[Variable]] = {variable: set() for variable in variables}
    pinned: set[Variable] = set()
    for factor in factors(body):
        for variable in variables_of(factor) & variables:
            neighbours[variable] |= variables_of(factor)
            if isinstance(factor, Call) and factor.function is IS_ZERO:
                pinned.add(variable)
    return min(variables, key=lambda v: (len(neighbours[v] & variables), v not in pinned, v.discrete, -v.serial))


def _over(body: Scalar, variable: Variable, effort: Effort) -> Scalar:
    if variable.discrete and variable.hi - variable.lo < FEW_VALUES:
        effort.methods.add(Method.SUMMATION)
        values = range(nearest_whole(variable.lo), nearest_whole(variable.hi) + 1)
        effort.spend(len(values) * SUBSTITUTION_COST)
        return add([substitute(body, {variable: fmpq(k)}) for k in values])
    return Integral(body, variable, effort).value()


def integrate_on(body: Scalar, variables: Collection[Variable], equations: Sequence[Scalar], effort: Effort) -> Scalar:
    """The integral where the equations are all zero: a density of those that are continuous, a mass of the others."""
    if not equations:
        return integrate(body, variables, effort)
    equation, *others = equations
    continuous = [v for v in in_order(variables_of(equation) & set(variables)) if not v.discrete]
    if not continuous:
        return integrate_on(body * IS_ZERO(equation), variables, others, effort)
    for variable in reversed(continuous):
        if (roots := solve(equation, variable)) is None:
            continue
        terms = []
        for at, weight in roots:
            if not (isinstance(at, Term) or is_finite(at)) or is_exactly(weight, 0):
                continue
            if not is_exactly(inside := is_below(variable.lo, at) * is_below(at, variable.hi), 0):
                there, *rest = (substitute(term, {variable: at}) for term in (body, *others))
                terms.append(integrate_on(inside * weight * there, set(variables) - {variable}, rest, effort))
        return add(terms)
    raise Undecided("the transformation could not be inverted")
