"""Syntax tree to SymPy: numbers, names, operators, functions and events."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

import sympy as sp
from lark import Token, Tree
from sympy import Basic, Expr, Rational, S, Symbol
from sympy.logic.boolalg import Boolean

from bayes_sym.errors import InputError, did_you_mean
from bayes_sym.expressions.arrays import Dot, Each, Element, Greatest, Least, Transposed, Vector
from bayes_sym.expressions.conditions import ForAll, Indicator
from bayes_sym.expressions.exact import call, too_large
from bayes_sym.model.functions import FUNCTIONS
from bayes_sym.model.syntax import Node, Source, is_tree, parts

LONGEST_NUMBER = 1000

_RELATIONS = {
    **dict.fromkeys(("=", "=="), sp.Eq),
    **dict.fromkeys(("!=", "≠"), sp.Ne),
    **dict.fromkeys(("<=", "≤"), sp.Le),
    **dict.fromkeys((">=", "≥"), sp.Ge),
    "<": sp.Lt,
    ">": sp.Gt,
}
_OVER_AN_INDEX = {
    "sum": sp.Sum,
    "prod": sp.Product,
    "integral": sp.Integral,
    "min": Least,
    "max": Greatest,
    "all": ForAll,
}
_CONSTANTS = {"pi": sp.pi, "π": sp.pi, "oo": S.Infinity, "∞": S.Infinity}


def symbol_named(name: str) -> Symbol:
    """μ₀ is μ_0, and the micro sign is μ."""
    return Symbol(unicodedata.normalize("NFKC", re.sub(r"(?<![_₀-₉])[₀-₉]+", r"_\g<0>", name)))


def exact_number(text: str) -> Rational:
    """A decimal, exactly. Raises ValueError past the limit on its size."""
    mantissa, _, exponent = text.lower().partition("e")
    if len(text) > LONGEST_NUMBER or (exponent and abs(int(exponent)) + len(mantissa) > LONGEST_NUMBER):
        raise ValueError(f"This number is too large or too long: the limit is {LONGEST_NUMBER:,} digits.")
    return Rational(*Fraction(text).as_integer_ratio())


class Formulas:
    """Builds the formulas of one text."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def error(self, cause: str, at: Node) -> InputError:
        return self.source.error(cause, at)

    def any(self, node: Node) -> Basic:
        """A formula or an event."""
        if isinstance(node, Token):
            return self._leaf(node)
        try:
            return getattr(self, f"_{node.data}")(*node.children)
        except (TypeError, ValueError, ZeroDivisionError) as error:
            # SymPy refuses things like max(sqrt(-1), 0) in its own words.
            raise self.error(f"This has no value: {error}", node) from None

    def value(self, node: Node) -> Expr:
        built = self.any(node)
        if not isinstance(built, Expr):
            raise self.error("Expected a formula here, not a condition. For 1 or 0, write indicator(...).", node)
        if any(part in (S.ComplexInfinity, S.NaN, S.ImaginaryUnit) for part in (built, *built.args)):
            raise self.error("This is undefined, or no real number.", node)
        return built

    def event(self, node: Node) -> Boolean:
        built = self.any(node)
        if isinstance(built, Expr):
            raise self.error("Expected a condition here, such as x > 0.", node)
        return built

    def name(self, node: Node) -> Symbol:
        built = self.any(node)
        if not isinstance(built, Symbol):
            raise self.error("Expected a name here. Only pi and oo are reserved.", node)
        return built

    def loops(self, node: Tree) -> list[tuple[Symbol, Expr, Expr]]:
        """``for i in lo..hi``, outermost first."""
        return [(self.name(name), self.value(lo), self.value(hi)) for name, lo, hi in map(parts, parts(node))]

    def listed(self, conditional: Node) -> list[Node]:
        """The items in brackets, where no ``|`` may stand."""
        items, given = parts(conditional)
        if given is not None:
            raise self.error("A '|' cannot stand here. For an absolute value, write abs(...).", given)
        return parts(items)

    def _leaf(self, token: Token) -> Expr:
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if token.type == "NAME":
            return symbol_named(str(token))
        try:
            return exact_number(token)
        except ValueError as error:
            raise self.error(str(error), token) from None

    def _item(self, *events: Node) -> Boolean:
        return sp.Or(*map(self.event, events))

    def _conjunction(self, *events: Node) -> Boolean:
        return sp.And(*map(self.event, events))

    def _negation(self, _: Token, event: Node) -> Boolean:
        return sp.Not(self.event(event))

    def _comparison(self, *chain: Token) -> Boolean:
        sides, relations = [self.value(side) for side in chain[::2]], []
        for left, sign, right in zip(sides, chain[1::2], sides[1:], strict=False):
            if sign not in _RELATIONS:
                raise self.error(f"'{sign}' cannot stand in a condition.", sign)
            relations.append(_RELATIONS[sign](left, right, evaluate=left.is_Number and right.is_Number))
        return sp.And(*relations) if len(relations) > 1 else relations[0]

    def _sum(self, first: Node, *rest: Node) -> Expr:
        terms = (self._signed(sign, term) for sign, term in zip(rest[::2], rest[1::2], strict=True))
        return sp.Add(self.value(first), *terms)

    def _signed(self, sign: Node, operand: Node) -> Expr:
        return -self.value(operand) if sign == "-" else self.value(operand)

    def _product(self, first: Node, *rest: Node) -> Expr:
        factors = [self.value(first)]
        for operator, node in zip(rest[::2], rest[1::2], strict=True):
            factor = self.value(node)
            if operator == "@":
                factors[-1] = Dot(factors[-1], factor)
            elif operator == "/" and factor is S.Zero:
                raise self.error("This divides by zero.", operator)
            else:
                factors.append(factor if operator == "*" else 1 / factor)
        return sp.Mul(*factors)

    def _power(self, base: Node, exponent: Node) -> Expr:
        arguments = [self.value(base), self.value(exponent)]
        if too_large(sp.Pow, arguments):
            raise self.error("This power is too large.", base)
        if arguments[0].is_Number and arguments[0].is_negative and arguments[1].is_integer is False:
            raise self.error("This is no real number.", base)
        return sp.Pow(*arguments)

    def _postfix(self, operand: Node, mark: Token) -> Expr:
        value = self.value(operand)
        if mark in "²³":
            return call(sp.Pow, value, sp.Integer(unicodedata.digit(mark)))
        return call(sp.factorial, value) if mark == "!" else Transposed(value)

    def _group(self, items: Tree) -> Basic:
        if len(items.children) > 1:
            raise self.error("A comma cannot stand here. Write a vector as [a, b], and a decimal as 0.5.", items)
        return self.any(items.children[0])

    def _vector(self, items: Tree, loops: Tree) -> Expr:
        entries, limits = [self.value(item) for item in items.children], self.loops(loops)
        if not limits:
            return Vector(*entries)
        if len(entries) > 1 or len(limits) > 1 or limits[0][1] != 1:
            raise self.error("Write a vector as [formula for j in 1..K].", items)
        return Each(entries[0], limits[0])

    def _subscript(self, array: Node, conditional: Tree) -> Expr:
        base, indices = self.value(array), [self.value(index) for index in self.listed(conditional)]
        if any(index.is_Number and not (index.is_Integer and index > 0) for index in indices):
            raise self.error("An index is a whole number, counted from 1.", conditional)
        return Element(base, *indices)

    def _call(self, function: Node, conditional: Tree, loops: Tree) -> Basic:
        if not isinstance(function, Token) or function.type != "NAME":
            raise self.error("Write a product with *.", conditional)
        name, items = str(function), self.listed(conditional)
        if limits := self.loops(loops):
            if name not in _OVER_AN_INDEX or len(items) > 1:
                raise self.error(f"A 'for' follows one formula, in one of {', '.join(_OVER_AN_INDEX)}.", function)
            body = self.event(items[0]) if name == "all" else self.value(items[0])
            for limit in reversed(limits):
                body = _OVER_AN_INDEX[name](body, limit)
            return body
        if name == "indicator" and len(items) == 1:
            return Indicator(self.event(items[0]))
        if name in _OVER_AN_INDEX and (name not in FUNCTIONS or len(items) == 1):
            raise self.error(f"Give the range, as in {name}(x[i] for i in 1..n).", function)
        if name not in FUNCTIONS:
            hint = did_you_mean(name, FUNCTIONS) if len(name) > 1 else ""
            raise self.error(f"{name} is no function.{hint} For a product, write {name}*(...).", function)
        count, build = FUNCTIONS[name]
        if count not in (None, len(items)):
            raise self.error(f"{name} takes {count} argument{'' if count == 1 else 's'}.", function)
        return build(*map(self.value, items))


def keyword_of(item: Node) -> tuple[Token, Node] | None:
    """``name=value`` as its two parts."""
    if is_tree(item, "comparison") and len(parts(item)) == 3:
        name, sign, value = parts(item)
        if sign == "=" and isinstance(name, Token) and name.type == "NAME":
            return name, value
    return None
