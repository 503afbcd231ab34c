"""SymPy's standard form: the order of terms, their coefficients and bases, and nodes that are made as they stand.

This leans on how SymPy 1.14 stores a node. The tests compare what is built on it with SymPy's own results.
"""

from __future__ import annotations

from functools import cache

import sympy as sp
from flint import fmpq
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S
from sympy.core.basic import ordering_of_classes

from bayes_sym.expressions.contents import contents, free_symbols, remembered

_ONE, _E, _PI = S.One, S.Exp1, S.Pi
_UNIT = fmpq(1)
_RANKS = {name: rank for rank, name in enumerate(ordering_of_classes)}
_COMMUTING = frozenset((Add, Mul, Pow, sp.Sum, sp.Integral))
_REAL = (sp.Abs, sp.re, sp.im, sp.arg)


@remembered
def place(node: Basic) -> tuple:
    """A key that sorts as ``Basic.compare`` does."""
    name, parts = type(node).__name__, node._hashable_content()
    return _RANKS.get(name, len(_RANKS)), name, len(parts), *[place(p) if isinstance(p, Basic) else p for p in parts]


@remembered
def is_ordinary(node: Basic) -> bool:
    """Made of fractions, π, e and symbols without assumptions, and left as it is by SymPy."""
    if not isinstance(node, Expr) or isinstance(node, sp.AccumBounds) or node.is_Matrix:
        return False
    if not node._args:
        return node.is_Rational or node is _PI or node is _E or (node.is_Symbol and len(node._assumptions0) == 1)
    if node.is_Pow and node._args[0].is_Rational and not _is_settled(*node._args):
        return False
    return all(is_ordinary(part) for part in node._args if isinstance(part, Expr))


def _is_settled(base: Rational, exponent: Expr) -> bool:
    """Whether this power of a number, such as 2ˣ or √3, stays as it is in a product."""
    return base.p > 1 and (not exponent.is_Rational or (base.q == 1 and 0 < exponent.p < exponent.q))


@remembered
def is_opaque(node: Expr) -> bool:
    """Whether SymPy can tell nothing of its value."""
    return contents(node).isdisjoint(_REAL) and is_ordinary(node) and bool(free_symbols(node))


@cache
def _arities(count: int) -> sp.FiniteSet:
    """SymPy notes these on each call of a function."""
    return sp.FiniteSet(count)


@remembered
def as_written(kind: type, *parts: Basic) -> Basic:
    """The node with exactly these parts. Equal ones are one object, which makes them quick to compare."""
    node = Basic.__new__(kind, *parts)
    if kind in _COMMUTING:
        node.is_commutative = True
    elif isinstance(kind, sp.FunctionClass):
        node.nargs = _arities(len(parts))
    return node


@remembered
def _rational(top: int, bottom: int) -> Rational:
    return Rational(top, bottom)


def rational(number: fmpq) -> Rational:
    return _rational(int(number.p), int(number.q))


@remembered
def weighted(term: Expr) -> tuple[fmpq, Expr]:
    """The term as a fraction times the rest."""
    if term.is_Rational:
        return fmpq(term.p, term.q), _ONE
    if not (term.is_Mul and (first := term.args[0]).is_Rational):
        return _UNIT, term
    rest = term.args[1:]
    return fmpq(first.p, first.q), rest[0] if len(rest) == 1 else as_written(Mul, *rest)


def scaled(weight: fmpq, term: Expr) -> Expr:
    """For a term that has no coefficient, and a weight that is not zero."""
    if weight == 1:
        return term
    if term is _ONE:
        return rational(weight)
    if term.is_Add:
        parts = [scaled(weight * own, rest) for own, rest in map(weighted, term._args)]
        constant = [parts.pop(0)] if parts[0].is_Rational else []
        return as_written(Add, *constant, *sorted(parts, key=place))
    return as_written(Mul, rational(weight), *(term._args if term.is_Mul else (term,)))


@remembered
def as_power(factor: Expr) -> tuple[tuple[Expr, Expr], fmpq]:
    """The factor as (base, e) and c, where it is base^(c·e)."""
    if factor.is_Pow or type(factor) is sp.exp:
        base, exponent = factor.args if factor.is_Pow else (_E, *factor.args)
        weight, rest = weighted(exponent)
        return (base, rest), weight
    return (factor, _ONE), _UNIT
