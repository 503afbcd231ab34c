"""SymPy's standard form: the order of terms, their coefficients and bases, and nodes that are made as they stand.

This leans on how SymPy 1.14 stores a node. The tests compare what is built on it with SymPy's own results.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, TypeAlias

import sympy as sp
from flint import fmpq
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S
from sympy.core.basic import ordering_of_classes

from bayes_sym.expressions.arrays import Element, Greatest, Least
from bayes_sym.expressions.contents import Memory, free_symbols, remembered

Weight: TypeAlias = int | fmpq
UNUSUAL, NAMED, FREE, REAL, LOG, INSTANCE = 1, 2, 4, 8, 16, 32
"""Marks on an expression for what it holds: anything but fractions, π, e and symbols without assumptions, or a node
that SymPy would change; a symbol; a free one; a function such as |x| that SymPy knows to be real; a logarithm;
an entry, minimum or maximum."""

INSTANCES = (Element, sp.Max, sp.Min, Least, Greatest)
_RANKS = {name: rank for rank, name in enumerate(ordering_of_classes)}
_ARITHMETIC = frozenset((Add, Mul, Pow))
_COMMUTING = _ARITHMETIC | {sp.Sum, sp.Integral}
_MARKS = {**dict.fromkeys((sp.Abs, sp.re, sp.im, sp.arg), REAL), sp.log: LOG, sp.AccumBounds: UNUSUAL}
_MARKS |= dict.fromkeys(INSTANCES, INSTANCE)
_NOTHING: frozenset[Expr] = frozenset()
_OF_E = frozenset((S.Exp1,))
_ARITIES = {count: sp.FiniteSet(count) for count in (1, 2)}
"""SymPy notes these on each call of a function."""
_node_of, by_place = attrgetter("node"), attrgetter("place")


@cache
def _traits(kind: Any) -> tuple[int, str, int]:
    """The rank and name by which it sorts, and its own marks."""
    marks = _MARKS.get(kind, 0) if issubclass(kind, Expr) and not kind.is_Matrix else UNUSUAL
    return _RANKS.get(kind.__name__, len(_RANKS)), kind.__name__, marks


class Anatomy:
    """A node, with all that the constructors ask of it. Its keys are frozensets, which are quick to hash."""

    __slots__ = ("factors", "kin", "likeness", "marks", "node", "parts", "place", "power", "terms", "weight")

    node: Basic
    parts: Sequence[Anatomy]
    marks: int
    place: tuple
    """A key that sorts as ``Basic.compare`` does."""
    terms: Sequence[Anatomy] | None
    """Of a sum."""
    weight: Weight
    factors: Sequence[Anatomy] | None
    """Of a product or a fraction, all but its ``weight``."""
    likeness: frozenset[Expr]
    """Equal for terms that differ only in their weight."""
    kin: Hashable
    power: Weight
    """Where it is b^(c·e) for a fraction c: b and e as a key, and c."""

    def __init__(self, node: Basic, parts: Sequence[Anatomy]) -> None:
        kind: type = type(node)
        rank, name, marks = _traits(kind)
        self.node, self.terms, self.factors = node, None, None
        self.weight = self.power = 1
        self.parts = parts
        if kind in _ARITHMETIC:
            self.place = (rank, name, len(parts), *map(by_place, parts))
            for part in parts:
                marks |= part.marks
        else:
            own = node._hashable_content()
            self.place = (rank, name, len(own), *[anatomy(p).place if isinstance(p, Basic) else p for p in own])
            for part in parts:
                marks |= part.marks if isinstance(part.node, Expr) else part.marks & ~UNUSUAL
            if marks & FREE and hasattr(kind, "limits") and not free_symbols(node):
                marks &= ~FREE
        self.marks = marks
        if kind is Mul and self._as_product():
            return
        self.likeness = self.kin = frozenset((node,))
        if kind is Add:
            self.terms = parts
        elif kind is Pow or kind is sp.exp:
            self._as_power(_OF_E if kind is sp.exp else frozenset(node._args[:1]), parts[-1])
        elif not parts:
            self._as_leaf()

    def _as_product(self) -> bool:
        """False for one that SymPy was kept from working out, such as x·x or 2(x + y)."""
        first, skipped = self.parts[0], not self.parts[0].likeness
        factors, likeness = self.parts[skipped:], frozenset(self.node._args[skipped:])
        is_settled = len(likeness) == len(factors) and first.weight and (len(factors) > 1 or not factors[0].terms)
        for factor in factors:
            is_settled = is_settled and factor.factors is None
        if not is_settled:
            self.marks |= UNUSUAL
            return False
        self.weight, self.factors, self.likeness, self.kin = first.weight, factors, likeness, likeness
        return True

    def _as_power(self, base: frozenset[Expr], exponent: Anatomy) -> None:
        self.kin, self.power = (base, exponent.likeness) if exponent.likeness else base, exponent.weight
        if base is not _OF_E and not self.parts[0].likeness and not _is_settled(*self.node._args):
            self.marks |= UNUSUAL

    def _as_leaf(self) -> None:
        node = self.node
        if node.is_Symbol:
            self.marks |= NAMED | FREE | (0 if len(getattr(node, "_assumptions0", ())) == 1 else UNUSUAL)
        elif node.is_Rational:
            self.weight, self.factors, self.likeness = node.p if node.q == 1 else fmpq(node.p, node.q), (), _NOTHING
        elif node is not S.Pi and node is not S.Exp1:
            self.marks |= UNUSUAL

    @property
    def is_opaque(self) -> bool:
        """Whether SymPy can tell nothing of its value."""
        return self.marks & (UNUSUAL | REAL | FREE) == FREE


def _is_settled(base: Rational, exponent: Expr) -> bool:
    """Whether this power of a number, such as 2ˣ or √3, stays as it is in a product."""
    return base.p > 1 and (not exponent.is_Rational or (base.q == 1 and 0 < exponent.p < exponent.q))


@Memory
def _anatomies(node: Basic | int) -> Anatomy:
    if isinstance(node, Basic):
        return Anatomy(node, tuple(map(anatomy, node._args)))
    return number(node) if type(node) is int else anatomy(sp.sympify(node, strict=True))


anatomy: Callable[[Basic | int], Anatomy] = _anatomies.__getitem__
"""Equal nodes share one, and so become one object, which makes them quick to compare."""


def _node(kind: type, parts: tuple[Basic, ...]) -> Basic:
    node = Basic.__new__(kind, *parts)
    if kind in _COMMUTING:
        node.is_commutative = True
    elif isinstance(kind, sp.FunctionClass):
        node.nargs = _ARITIES[len(parts)]
    return node


@remembered
def as_written(kind: type, *parts: Basic) -> Basic:
    """The node with exactly these parts."""
    return _node(kind, parts)


@remembered
def assembled(kind: type, *parts: Anatomy) -> Anatomy:
    node = _node(kind, tuple(map(_node_of, parts)))
    return _anatomies.setdefault(node, Anatomy(node, parts))


@remembered
def extreme_as_written(kind: type, *values: Expr) -> Expr:
    """The maximum or minimum of different values, with no attempt to compare them."""
    node = Basic.__new__(kind, *sp.ordered(values))
    node._argset = frozenset(values)
    return node


@remembered
def _fraction(top: int, bottom: int) -> Anatomy:
    return anatomy(Rational.from_coprime_ints(top, bottom))


def number(weight: Weight) -> Anatomy:
    return _fraction(weight, 1) if type(weight) is int else _fraction(int(weight.numerator), int(weight.denominator))


def rational(weight: Weight) -> Rational:
    return number(weight).node


def reweighted(weight: Weight, term: Anatomy) -> Anatomy:
    """The term with this weight, which is not zero, in place of its own."""
    return product_of(weight, [term] if term.factors is None else term.factors)


def product_of(weight: Weight, factors: Sequence[Anatomy]) -> Anatomy:
    """For factors that are in order, no two of them kin, and a weight that is not zero."""
    if not factors:
        return number(weight)
    if weight == 1:
        return assembled(Mul, *factors) if len(factors) > 1 else factors[0]
    if len(factors) == 1 and (terms := factors[0].terms):
        return sum_of([reweighted(weight * term.weight, term) for term in terms])
    return assembled(Mul, number(weight), *factors)


def sum_of(terms: list[Anatomy]) -> Anatomy:
    """For terms of which no two are alike."""
    return assembled(Add, *sorted(terms, key=by_place)) if len(terms) > 1 else terms[0] if terms else number(0)


@remembered
def weighted(term: Expr) -> tuple[Weight, Expr]:
    """The term as a fraction times the rest."""
    whole = anatomy(term)
    return whole.weight, term if whole.weight == 1 else reweighted(1, whole).node
