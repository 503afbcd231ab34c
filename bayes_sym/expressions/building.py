"""Sums, products, powers and functions, exactly as SymPy would build them, and many times sooner.

SymPy's constructors spend most of their time asking whether a part is zero, infinite or imaginary. Our symbols carry no
assumptions, so of an expression in them it never finds out. The constructors here do not ask, and hand every other
case to SymPy. Like its own, they take Python's integers too.
"""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from flint import fmpq
from sympy import Add, Basic, Expr, Integer, Mul, Pow, Rational, S, Symbol, sift

from bayes_sym.expressions.contents import atoms, contents, free_symbols, has, remembered
from bayes_sym.expressions.standard import (
    as_power,
    as_written,
    is_opaque,
    is_ordinary,
    place,
    rational,
    scaled,
    weighted,
)

_ZERO, _ONE, _MINUS_ONE, _E, _PI = S.Zero, S.One, S.NegativeOne, S.Exp1, S.Pi
_UNIT = fmpq(1)
_HIGHEST_POWER = 1000
"""Of a number, on FLINT, which cannot be interrupted."""
_INEQUALITIES = (sp.Lt, sp.Le, sp.Gt, sp.Ge)
_INERT = frozenset((sp.gamma, sp.factorial, sp.log, sp.exp, sp.beta, sp.binomial, sp.besselk, *_INEQUALITIES))


def _unusual(kind: type, *parts: Expr | int) -> Expr:
    if int in map(type, parts):
        return build(kind, *[Integer(part) if type(part) is int else part for part in parts])
    return kind(*parts)


@remembered
def add(*terms: Expr) -> Expr:
    if not all(map(is_ordinary, terms)):
        return _unusual(Add, *terms)
    if len(terms) == 1 or (len(terms) == 2 and terms[0] is _ZERO):
        return terms[-1]
    likes: dict[Expr, list[Expr]] = {}
    for term in terms:
        for part in term._args if term.is_Add else (term,):
            likes.setdefault(weighted(part)[1], []).append(part)
    constant = sum([weighted(number)[0] for number in likes.pop(_ONE, ())])
    parts = []
    for rest, group in likes.items():
        if len(group) == 1:
            parts.append(group[0])
        elif weight := sum([weighted(part)[0] for part in group]):
            parts.append(scaled(weight, rest))
    parts.sort(key=place)
    if constant:
        parts.insert(0, rational(constant))
    return as_written(Add, *parts) if len(parts) > 1 else parts[0] if parts else _ZERO


@remembered
def mul(*factors: Expr) -> Expr:
    if not all(map(is_ordinary, factors)):
        return _unusual(Mul, *factors)
    if len(factors) == 1 or (len(factors) == 2 and factors[0] is _ONE):
        return factors[-1]
    if len(factors) == 2 and factors[0].is_Rational and factors[0].p:
        weight, rest = weighted(factors[1])
        return scaled(weighted(factors[0])[0] * weight, rest) if weight else _ZERO
    weight = _UNIT
    likes: dict[tuple[Expr, Expr], list[Expr]] = {}
    for factor in factors:
        for part in factor._args if factor.is_Mul else (factor,):
            if part.is_Rational:
                weight *= fmpq(part.p, part.q)
            else:
                likes.setdefault(as_power(part)[0], []).append(part)
    if not weight:
        return _ZERO
    parts = [group[0] for group in likes.values() if len(group) == 1]
    if len(parts) < len(likes):
        totals = ((*key, sum([as_power(part)[1] for part in group])) for key, group in likes.items() if group[1:])
        return mul(rational(weight), *parts, *[raised(base, scaled(c, e)) for base, e, c in totals if c])
    if sum([base.is_Rational for base, _ in likes]) > 1:
        # √2·√3 is √6, and 2ˣ·3ˣ is 6ˣ.
        of_numbers = [part for part in parts if part.is_Pow and part.base.is_Rational]
        own, joined = weighted(Mul(*of_numbers))
        weight, parts = weight * own, [part for part in parts if part not in of_numbers]
        parts += () if joined is _ONE else Mul.make_args(joined)
    parts.sort(key=place)
    if len(parts) < 2:
        return scaled(weight, parts[0] if parts else _ONE)
    return as_written(Mul, *parts) if weight == 1 else as_written(Mul, rational(weight), *parts)


@remembered
def raised(base: Expr, exponent: Expr | int) -> Expr:
    if isinstance(exponent, int):
        exponent = Integer(exponent)
    if exponent is _ONE:
        return base
    if exponent is not _ZERO and is_ordinary(base):
        if exponent.is_Integer:
            built = _whole_power(base, exponent)
        else:
            is_plain = exponent.is_Rational or (is_opaque(exponent) and sp.log not in contents(exponent))
            built = _other_power(base, exponent) if is_plain else None
        if built is not None:
            return built
    return Pow(base, exponent)


def _has_no_rule(base: Expr) -> bool:
    """Whether SymPy leaves every power of it as it is."""
    return base is _PI or (
        (base.is_Symbol or base.is_Add or type(base)._eval_power is Expr._eval_power) and Symbol in contents(base)
    )


def _whole_power(base: Expr, exponent: Expr) -> Expr | None:
    if base.is_Rational:
        return rational(fmpq(base.p, base.q) ** exponent.p) if base.p and abs(exponent.p) <= _HIGHEST_POWER else None
    if base.is_Mul:
        return mul(*[raised(factor, exponent) for factor in base.args])
    if base.is_Pow:
        return raised(base.base, mul(base.exp, exponent))
    if isinstance(base, sp.exp):
        return build(sp.exp, mul(base.exp, exponent))
    return as_written(Pow, base, exponent) if _has_no_rule(base) else None


def _other_power(base: Expr, exponent: Expr) -> Expr | None:
    if base is _E:
        return build(sp.exp, exponent)
    if base.is_Rational and exponent.is_Rational:
        if (base.p, base.q) not in ((2, 1), (1, 2)) or abs(exponent.p) > _HIGHEST_POWER:
            return None
        whole, part = divmod(exponent.p * (base.p - base.q), exponent.q)
        return scaled(fmpq(2) ** whole, as_written(Pow, Integer(2), Rational(part, exponent.q)))
    if base.is_Rational:
        return as_written(Pow, base, exponent) if base.p > 1 else None
    if base.is_Mul and exponent.is_Rational:
        return _root_of_product(base, exponent)
    if base.is_Pow:
        if base.base is _PI and base.exp.is_Rational and exponent.is_Rational:
            return raised(_PI, mul(base.exp, exponent))
        if not is_opaque(base.base) or not (base.exp.is_Rational or is_opaque(base.exp)):
            return None
        if base.exp.is_Rational and abs(base.exp.p) < base.exp.q:
            return raised(base.base, mul(base.exp, exponent))
    return as_written(Pow, base, exponent) if base.is_Mul or base.is_Pow or _has_no_rule(base) else None


def _root_of_product(product: Mul, exponent: Rational) -> Expr | None:
    """Positive numbers come out from under the root."""
    rest, numbers = sift(product.args, is_opaque, binary=True)
    if not all(number.p > 0 if number.is_Rational else as_power(number)[0] == (_PI, _ONE) for number in numbers):
        return None
    if not numbers:
        return as_written(Pow, product, exponent)
    return mul(*[raised(part, exponent) for part in (*numbers, mul(*rest))])


@remembered
def looks_negative(node: Expr) -> bool:
    """``node.could_extract_minus_sign()``: true of just one of a formula and its negative."""
    terms = [weighted(term) for term in Add.make_args(node)]
    if (signs := sum(-1 if weight < 0 else 1 for weight, _ in terms)) and is_ordinary(node):
        return signs < 0
    if _is_a_line(node):
        return min((term for term in terms if term[1] is not _ONE), key=lambda term: term[1].sort_key())[0] < 0
    if not signs and not all(map(free_symbols, atoms(node, sp.Sum, sp.Integral))):
        # SymPy would settle the tie by working out the numbers.
        return place(node) > place(negated(node))
    return node.could_extract_minus_sign()


@remembered
def negated(term: Expr) -> Expr:
    return mul(_MINUS_ONE, term)


@remembered
def minus(first: Expr, second: Expr) -> Expr:
    return add(first, mul(_MINUS_ONE, second))


@remembered
def divided(top: Expr, bottom: Expr) -> Expr:
    return mul(top, raised(bottom, _MINUS_ONE))


_ARITHMETIC: dict[type, Callable[..., Expr]] = {Add: add, Mul: mul, Pow: raised}


def build(function: type, *arguments: Basic) -> Basic:
    """``function(*arguments)``."""
    if own := _ARITHMETIC.get(function):
        return own(*arguments)
    if function is sp.exp and arguments[0] is _ZERO:
        return _ONE
    if function is sp.Abs and _is_a_line(line := arguments[0]):
        return as_written(sp.Abs, negated(line) if looks_negative(line) else line)
    if (function is sp.Max or function is sp.Min) and _cannot_be_compared(*arguments):
        return _extreme(function, *arguments)
    if function in _INERT and _is_inert(function, arguments):
        return as_written(function, *arguments)
    return function(*arguments)


def _may_be_a_log(term: Expr) -> bool:
    """Whether exp of it may be a plain power, as that of 2 log x is."""
    symbolic = [factor for factor in Mul.make_args(term) if free_symbols(factor)]
    return len(symbolic) < 2 and sp.log in contents(term)


def _cannot_be_compared(*values: Expr) -> bool:
    is_plain = all((value.is_Rational or is_opaque(value)) and not has(value, sp.Max, sp.Min) for value in values)
    return len(values) == 2 and is_plain and is_opaque(minus(*values))


@remembered
def _extreme(kind: type, *values: Expr) -> Expr:
    return kind(*values, evaluate=False)


def _is_a_line(node: Expr) -> bool:
    terms = map(weighted, node.args)
    return node.is_Add and is_ordinary(node) and all(rest is _ONE or rest.is_Symbol for _, rest in terms)


def _is_inert(function: type, arguments: tuple[Expr, ...]) -> bool:
    """Whether SymPy would leave this function of these arguments as it stands."""
    if function is sp.exp:
        (exponent,) = arguments
        is_plain = is_ordinary(exponent) and bool(free_symbols(exponent))
        return is_plain and not any(map(_may_be_a_log, Add.make_args(exponent)))
    if not all(part.is_Rational or is_opaque(part) for part in arguments):
        return False
    if function is sp.beta or function in _INEQUALITIES:
        return len(arguments) == 2 and not (arguments[0].is_Rational and arguments[1].is_Rational)
    if function is sp.besselk:
        return all(part.is_Symbol or part.is_Pow for part in arguments)
    if function is sp.binomial and arguments[0].is_Rational and arguments[0].p < 0:
        return False
    return len(arguments) == (2 if function is sp.binomial else 1) and not arguments[-1].is_Rational
