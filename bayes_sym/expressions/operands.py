"""Formulas written with the usual operators, and put together by the constructors of ``building``."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S

from bayes_sym.expressions.building import applied
from bayes_sym.expressions.combining import power, product, reciprocals, total
from bayes_sym.expressions.standard import Anatomy, anatomy, number


class Operand:
    """An expression on its way through a formula. SymPy's own functions take it too."""

    __slots__ = ("factors",)
    _op_priority = Expr._op_priority + 1

    def __init__(self, *factors: Anatomy) -> None:
        """A product is put together only once it is complete."""
        self.factors = factors

    def _sympy_(self) -> Expr:
        return _whole(self).node

    def under(self, function: type, *earlier: Any) -> Operand:
        """The function's value, with this as its last argument."""
        return Operand(applied(function, *map(_whole, earlier), _whole(self)))

    def __neg__(self) -> Operand:
        return Operand(number(-1), *self.factors)

    def __add__(self, other: Any) -> Operand:
        return Operand(total((_whole(self), _whole(other))))

    def __sub__(self, other: Any) -> Operand:
        return Operand(total((_whole(self),), _whole(other)))

    def __rsub__(self, other: Any) -> Operand:
        return Operand(total((_whole(other),), _whole(self)))

    def __mul__(self, other: Any) -> Operand:
        return Operand(*self.factors, *operand(other).factors)

    def __truediv__(self, other: Any) -> Operand:
        return Operand(*self.factors, *chain(*map(reciprocals, operand(other).factors)))

    def __rtruediv__(self, other: Any) -> Operand:
        return operand(other) / self

    def __pow__(self, other: Any) -> Operand:
        return Operand(power(_whole(self), _whole(other)))

    def __rpow__(self, other: Any) -> Operand:
        return operand(other) ** self

    __radd__, __rmul__ = __add__, __mul__


def _whole(value: Operand | Expr | int) -> Anatomy:
    if not isinstance(value, Operand):
        return anatomy(value)
    return product(value.factors) if len(value.factors) > 1 else value.factors[0]


def operand(value: Operand | Expr | int) -> Operand:
    return value if isinstance(value, Operand) else Operand(anatomy(value))


def expression_of(value: Operand | Expr | int) -> Expr:
    return value if isinstance(value, Basic) else _whole(value).node


def _function(function: type) -> Callable[..., Operand]:
    return lambda *arguments: operand(arguments[-1]).under(function, *arguments[:-1])


def sqrt(value: Operand) -> Operand:
    return operand(value) ** S.Half


pi = operand(sp.pi)
cos, besseli = map(_function, (sp.cos, sp.besseli))
exp, log, gamma, beta = map(_function, (sp.exp, sp.log, sp.gamma, sp.beta))
factorial, binomial, besselk, Abs = map(_function, (sp.factorial, sp.binomial, sp.besselk, sp.Abs))
