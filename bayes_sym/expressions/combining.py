"""Sums, products and powers, exactly as SymPy would build them, on the anatomies of their parts.

SymPy's constructors spend most of their time asking whether a part is zero, infinite or imaginary. Our symbols carry no
assumptions, so of an expression in them it never finds out. These do not ask, and hand every other case to SymPy.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

import sympy as sp
from flint import fmpq
from sympy import Add, Expr, Mul, Pow, S

from bayes_sym.expressions.contents import once_for_each, remembered
from bayes_sym.expressions.standard import (
    FREE,
    LOG,
    NAMED,
    UNUSUAL,
    Anatomy,
    Weight,
    anatomy,
    assembled,
    by_place,
    number,
    product_of,
    reweighted,
    sum_of,
)

_E, _PI = S.Exp1, S.Pi
_HIGHEST_POWER = 1000
"""Of a number, on FLINT, which cannot be interrupted."""


def by_sympy(kind: type, parts: Iterable[Anatomy]) -> Anatomy:
    return anatomy(kind(*[part.node for part in parts]))


def total(summands: Sequence[Anatomy], subtracted: Anatomy | None = None, times: Weight = 1) -> Anatomy:
    """The sum, less a multiple of something."""
    likes: dict[frozenset[Expr], Anatomy] = {}
    weights: dict[frozenset[Expr], Weight] = {}
    for summand in (*summands, subtracted) if subtracted else summands:
        if summand.marks & UNUSUAL:
            return by_sympy(Add, (*summands, scaled(-times, subtracted)) if subtracted else summands)
    for summand in summands:
        for term in summand.terms or (summand,):
            if (key := term.likeness) in likes:
                weights[key] = weights.get(key, likes[key].weight) + term.weight
            elif term.weight:
                likes[key] = term
    for term in subtracted.terms or (subtracted,) if subtracted else ():
        key = term.likeness
        weights[key] = (weights.get(key, likes[key].weight) if key in likes else 0) - times * term.weight
        likes.setdefault(key, term)
    for key, weight in weights.items():
        if weight:
            likes[key] = reweighted(weight, likes[key])
        else:
            del likes[key]
    return sum_of(list(likes.values()))


def product(multiplicands: Sequence[Anatomy], weight: Weight = 1) -> Anatomy:
    kin: dict[Hashable, Anatomy] = {}
    powers: dict[Hashable, Weight] = {}
    coefficient, of_numbers = weight, []
    for multiplicand in multiplicands:
        if multiplicand.marks & UNUSUAL:
            return by_sympy(Mul, multiplicands if weight == 1 else (number(weight), *multiplicands))
        coefficient *= multiplicand.weight
        for factor in (multiplicand,) if multiplicand.factors is None else multiplicand.factors:
            if (key := factor.kin) in kin:
                powers[key] = powers.get(key, kin[key].power) + factor.power
            else:
                kin[key] = factor
                if type(factor.node) is Pow and not factor.parts[0].likeness:
                    of_numbers.append(factor)
    if not coefficient:
        return number(0)
    if powers:
        joined = [_with_power(kin[key], power) for key, power in powers.items() if power]
        return product([factor for key, factor in kin.items() if key not in powers] + joined, coefficient)
    factors = list(kin.values())
    if len(of_numbers) > 1:
        # √2·√3 is √6, and 2ˣ·3ˣ is 6ˣ.
        one = by_sympy(Mul, of_numbers)
        factors = [factor for factor in factors if factor not in of_numbers]
        factors += (one,) if one.factors is None else one.factors
        coefficient *= one.weight
    factors.sort(key=by_place)
    return product_of(coefficient, factors)


def _with_power(factor: Anatomy, multiple: Weight) -> Anatomy:
    """b^(c·e) with another c."""
    if type(factor.node) is sp.exp:
        return exponential(reweighted(multiple, factor.parts[0]))
    if type(factor.node) is Pow:
        return power(factor.parts[0], reweighted(multiple, factor.parts[1]))
    return power(factor, number(multiple))


def scaled(weight: Weight, whole: Anatomy) -> Anatomy:
    """For a weight that is not zero."""
    if whole.marks & UNUSUAL or not whole.weight:
        return product((whole,), weight)
    return reweighted(weight * whole.weight, whole)


@once_for_each
def negative(whole: Anatomy) -> Anatomy:
    return scaled(-1, whole)


def reciprocals(whole: Anatomy) -> list[Anatomy]:
    """The factors of 1 over it."""
    minus_one = number(-1)
    parts = whole.parts if whole.factors and not whole.marks & UNUSUAL else (whole,)
    return [power(part, minus_one) for part in parts]


@remembered
def power(base: Anatomy, exponent: Anatomy) -> Anatomy:
    if exponent.node is S.One:
        return base
    built = None
    if exponent.weight and not base.marks & UNUSUAL:
        if exponent.likeness:
            built = _other_power(base, exponent) if exponent.is_opaque and not exponent.marks & LOG else None
        else:
            built = (_whole_power if isinstance(exponent.weight, int) else _other_power)(base, exponent)
    return built or by_sympy(Pow, (base, exponent))


def _has_no_rule(base: Anatomy) -> bool:
    """Whether SymPy leaves every power of it as it is."""
    node = base.node
    if not base.marks & NAMED:
        return node is _PI
    return bool(base.terms or not base.parts or type(node)._eval_power is Expr._eval_power)


def _whole_power(base: Anatomy, exponent: Anatomy) -> Anatomy | None:
    times = exponent.weight
    if base.factors is not None:
        if not base.weight or (abs(times) > _HIGHEST_POWER and base.weight != 1):
            return None
        weight = base.weight if base.weight == 1 else fmpq(base.weight) ** times
        return product([power(factor, exponent) for factor in base.factors], weight)
    if type(base.node) is Pow:
        return power(base.parts[0], scaled(times, base.parts[1]))
    if type(base.node) is sp.exp:
        return exponential(scaled(times, base.parts[0]))
    return assembled(Pow, base, exponent) if _has_no_rule(base) else None


def _other_power(base: Anatomy, exponent: Anatomy) -> Anatomy | None:
    is_fraction = not exponent.likeness
    if base.node is _E:
        return exponential(exponent)
    if not base.likeness:
        if is_fraction:
            return _root_of_two(base.node, exponent.node)
        return assembled(Pow, base, exponent) if base.node.p > 1 else None
    if base.factors:
        return _root_of_product(base, exponent) if is_fraction else assembled(Pow, base, exponent)
    if type(base.node) is not Pow:
        return assembled(Pow, base, exponent) if _has_no_rule(base) else None
    inner, own = base.parts
    if inner.node is _PI and is_fraction and not own.likeness:
        return power(inner, scaled(own.weight, exponent))
    if not inner.is_opaque or (own.likeness and not own.is_opaque):
        return None
    if not own.likeness and abs(own.weight) < 1:
        return power(inner, scaled(own.weight, exponent))
    return assembled(Pow, base, exponent)


def _root_of_two(base: sp.Rational, exponent: sp.Rational) -> Anatomy | None:
    if (base.p, base.q) not in ((2, 1), (1, 2)) or abs(exponent.p) > _HIGHEST_POWER:
        return None
    whole, part = divmod(exponent.p * (base.p - base.q), exponent.q)
    return reweighted(fmpq(2) ** whole, assembled(Pow, number(2), number(fmpq(part, exponent.q))))


def _root_of_product(base: Anatomy, exponent: Anatomy) -> Anatomy | None:
    """Positive numbers come out from under the root."""
    rest = [part for part in base.parts if part.is_opaque]
    numbers = [part for part in base.parts if not part.is_opaque]
    if base.weight < 0 or any(part.likeness and part.kin != anatomy(_PI).kin for part in numbers):
        return None
    if not numbers:
        return assembled(Pow, base, exponent)
    return product([power(part, exponent) for part in (*numbers, product_of(1, rest))])


def _may_be_a_log(term: Anatomy) -> bool:
    """Whether exp of it may be a plain power, as that of 2 log x is."""
    return bool(term.marks & LOG) and sum(bool(factor.marks & FREE) for factor in term.factors or ()) < 2


def exponential(exponent: Anatomy) -> Anatomy:
    if not exponent.weight:
        return number(1)
    if exponent.marks & (UNUSUAL | FREE) == FREE and not any(map(_may_be_a_log, exponent.terms or (exponent,))):
        return assembled(sp.exp, exponent)
    return by_sympy(sp.exp, (exponent,))
