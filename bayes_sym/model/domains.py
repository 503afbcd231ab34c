"""The domains of a model's constants, from where they are used: θ/k is a probability, so k ≥ 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import sympy as sp
from sympy import Add, Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.errors import InputError
from bayes_sym.expressions.arrays import Element, Identity, Inverted, Vector
from bayes_sym.expressions.conditions import (
    Conditions,
    ForAll,
    IsInteger,
    IsPositiveDefinite,
    IsSimplex,
    below,
    conjuncts,
    for_all,
)
from bayes_sym.expressions.facts import Facts, margin
from bayes_sym.expressions.supports import Range, Shape
from bayes_sym.model.network import Draw
from bayes_sym.model.shapes import shape_of


class Unsatisfiable(InputError):
    """A requirement that no values of the constants meet."""

    def __init__(self) -> None:
        super().__init__("The conditions on the constants cannot all hold.")


def at_least_zero(excess: Expr, strict: bool) -> Boolean:
    """excess > 0 or ≥ 0, with the negative terms moved across."""
    negative = Add(*(-term for term in Add.make_args(excess) if term.as_coeff_Mul()[0] < 0))
    return below(negative, excess + negative, strict)


def interior(condition: Boolean, draw: Draw) -> Boolean:
    """A continuous variable is almost surely off the ends of its support."""
    if any(support.discrete for support in draw.law.supports):
        return condition
    return condition.replace(lambda node: isinstance(node, sp.Le), lambda node: below(node.lhs, node.rhs))


def well_defined(formula: Basic) -> Iterator[Boolean]:
    """What logarithms, roots and gamma functions ask of their arguments."""
    for node in sp.preorder_traversal(formula):
        if isinstance(node, sp.log | sp.gamma | sp.beta):
            yield from (below(0, argument) for argument in node.args)
        elif node.is_Pow and not node.exp.is_Integer and not node.base.is_number:
            yield below(0, node.base)


class Domains:
    """Conditions on the constants, gathered one requirement at a time."""

    def __init__(self, draws: Sequence[Draw] = (), shapes: Mapping[Symbol, Shape] | None = None) -> None:
        self._draw_of = {symbol: draw for draw in draws for symbol in draw.symbols}
        self._shapes = shapes or {}
        self._memberships = {s: [interior(c, draw) for c in draw.membership()] for s, draw in self._draw_of.items()}
        self._found: list[Boolean] = []

    def _facts(self, about: Basic, without: Boolean | None = None) -> Facts:
        """The conditions that are linked to these symbols."""
        symbols, linked = set(about.free_symbols), {}
        while True:
            near = [c for s in sorted(symbols & self._memberships.keys(), key=str) for c in self._memberships[s]]
            near += [c for c in self._found if c is not without and c.free_symbols & symbols]
            if len(near := dict.fromkeys(near)) == len(linked):  # type: ignore[assignment]
                return Facts(linked)
            linked = dict.fromkeys(near)
            symbols = symbols.union(*(condition.free_symbols for condition in linked))

    def conditions(self) -> Conditions:
        """What has been found, less any condition that the others imply."""
        for condition in self._found[::-1]:
            if self._facts(condition, without=condition).holds(condition):
                self._found.remove(condition)
        return tuple(self._found)

    def assume(self, condition: Boolean) -> None:
        truth = self._facts(condition).holds(condition)
        if truth is False:
            raise Unsatisfiable
        if truth is None:
            self._found.append(condition)

    def require(self, requirement: Boolean, plates: tuple[sp.Tuple, ...] = ()) -> None:
        """Add conditions on the constants that make the requirement hold for all values of the variables."""
        if isinstance(requirement, ForAll):
            _, lo, hi = requirement.limits
            if requirement.has(Vector) and hi.is_Integer:
                for position in range(lo, hi + 1):
                    self.require(requirement.at(S(position)), plates)
            else:
                self.require(requirement.body, (*plates, requirement.limits))
            return
        for condition in conjuncts(self._sufficient(requirement)):
            self.assume(for_all(condition, plates))

    def _random(self, expression: Basic) -> list[Expr]:
        entries = [entry for entry in expression.atoms(Element) if entry.array in self._draw_of]
        whole = [s for s in expression.free_symbols & self._draw_of.keys() if s not in self._shapes]
        order = list(self._draw_of)
        return sorted((*entries, *whole), key=lambda v: (-order.index(_symbol(v)), str(v)))

    def _sufficient(self, requirement: Boolean) -> Iterator[Boolean]:
        if found := margin(requirement):
            yield from self._positive(*found)
        elif isinstance(requirement, IsInteger):
            yield from self._whole(requirement.subject)
        elif isinstance(requirement, IsPositiveDefinite):
            yield from self._definite(requirement.subject)
        elif isinstance(requirement, IsSimplex) and isinstance(requirement.subject, Vector):
            entries = requirement.subject.args
            yield from (condition for entry in entries for condition in self._positive(entry, True))
            if (total := sp.expand(Add(*entries))) != 1 and not self._random(total):
                yield sp.Eq(total, 1)
        elif not requirement.free_symbols & self._draw_of.keys():
            yield requirement

    def _whole(self, value: Expr) -> Iterator[Boolean]:
        random = self._random(value)
        if not random:
            sums = value.is_Add and all(term.as_coeff_Mul()[0].is_Integer for term in value.args)
            yield from (IsInteger(term.as_coeff_Mul()[1]) for term in value.args) if sums else [IsInteger(value)]
        elif value.is_Add or value.is_Mul:
            yield from (condition for part in value.args for condition in self._whole(part))
        elif value in random and not self._draw_of[_symbol(value)].support(_symbol(value)).discrete:
            raise Unsatisfiable

    def _definite(self, matrix: Expr) -> Iterator[Boolean]:
        if matrix.is_Mul or matrix.is_Add or isinstance(matrix, Inverted):
            for part in matrix.args:
                yield from self._definite(part) if shape_of(part, self._shapes) else self._positive(part, True)
        elif isinstance(matrix, Vector) and not matrix.free_symbols:
            explicit = sp.Matrix([row.args for row in matrix.args])
            yield sp.sympify(bool(explicit.is_symmetric() and explicit.is_positive_definite))
        elif not (isinstance(matrix, Identity) or matrix.free_symbols & self._draw_of.keys()):
            yield IsPositiveDefinite(matrix) if matrix != 0 else S.false

    def _positive(self, excess: Expr, strict: bool) -> Iterator[Boolean]:
        facts = self._facts(excess)
        truth = facts.holds(below(0, excess, strict))
        if truth is not None:
            yield S.true if truth else S.false
        elif excess.is_Mul and excess.as_coeff_Mul()[0] > 0:
            unknown = [factor for factor in excess.args if not facts.positive(factor)]
            for factor in unknown:
                yield from self._positive(factor, strict)
        elif excess.is_Pow and (excess.base.is_Atom or isinstance(excess.base, Element) or not excess.exp.is_even):
            if not (excess.exp.is_even and self._random(excess)):
                yield from self._positive(excess.base, strict or not excess.exp.is_positive)
        elif random := self._random(excess):
            yield from self._positive_throughout(excess, random[0], strict, facts)
        elif not excess.free_symbols & self._draw_of.keys():
            numerator, denominator = excess.as_numer_denom()
            yield at_least_zero(numerator if facts.positive(denominator) else excess, strict)

    def _positive_throughout(self, excess: Expr, variable: Expr, strict: bool, facts: Facts) -> Iterator[Boolean]:
        """A function that is monotone in a variable is least at an end of its support."""
        draw = self._draw_of[_symbol(variable)]
        support = draw.support(_symbol(variable))
        if not isinstance(support, Range) or excess.has(sp.Sum, sp.Product, sp.Abs, sp.Max, sp.Min):
            return
        slope = excess.diff(variable)
        direction, linear = facts.sign(slope), not slope.has(variable)
        ends = [support.lo, support.hi]
        if direction is None and linear and support.hi is S.Infinity and support.lo.is_finite is not False:
            yield from self._positive(slope, True)
            direction = 1
        if direction is None and not linear:
            if excess.is_Add and all(term.as_coeff_Mul()[0] > 0 for term in excess.args):
                scales = (term.as_independent(*self._draw_of, as_Add=False)[0] for term in excess.args)
                yield from (condition for scale in scales for condition in self._positive(scale, False))
            return
        place = dict(zip((plate.symbol for plate in draw.plates), variable.args[1:], strict=False))
        for end in ends if direction is None else [ends[direction < 0]]:
            if end.is_infinite and linear:
                raise Unsatisfiable
            least = excess.xreplace({variable: end.xreplace(place)})
            if not least.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity):
                yield from self._positive(least, strict and support.discrete)


def _symbol(value: Expr) -> Symbol:
    return value.array if isinstance(value, Element) else value


def infer_conditions(requirements: Iterable[Boolean], draws: Sequence[Draw] = ()) -> Conditions:
    """Conditions on the constants under which the requirements hold. Raises InputError if there are none."""
    domains = Domains(draws)
    for requirement in conjuncts(requirements):
        domains.require(requirement)
    return domains.conditions()
