"""Formulas written with the usual operators, and put together by the constructors of ``building``."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S

from bayes_sym.expressions.arithmetic import power, product, reciprocals, total
from bayes_sym.expressions.building import applied
from bayes_sym.expressions.standard import Anatomy, anatomy, number


class Operand:
    """An expression on its way through a formula. SymPy's own functions take it too."""

    __slots__ = ("_factors",)
    _op_priority = Expr._op_priority + 1

    def __init__(self, *factors: Anatomy) -> None:
        """A product is put together only once it is complete."""
        self._factors = factors

    @property
    def whole(self) -> Anatomy:
        return product(self._factors) if len(self._factors) > 1 else self._factors[0]

    def _sympy_(self) -> Expr:
        return self.whole.node

    def __neg__(self) -> Operand:
        return Operand(number(-1), *self._factors)

    def under(self, function: type, *earlier: Any) -> Operand:
        """The function's value, with this as its last argument."""
        return Operand(applied(function, *[operand(other).whole for other in earlier], self.whole))

    @staticmethod
    def _operators(operation: Callable[[Operand, Operand], Operand]) -> tuple[Callable[..., Any], Callable[..., Any]]:
        return lambda self, other: operation(self, operand(other)), lambda self, other: operation(operand(other), self)

    __add__, __radd__ = _operators(lambda a, b: Operand(total((a.whole, b.whole))))
    __sub__, __rsub__ = _operators(lambda a, b: Operand(total((a.whole,), b.whole)))
    __mul__, __rmul__ = _operators(lambda a, b: Operand(*a._factors, *b._factors))
    __truediv__, __rtruediv__ = _operators(lambda a, b: Operand(*a._factors, *chain(*map(reciprocals, b._factors))))
    __pow__, __rpow__ = _operators(lambda a, b: Operand(power(a.whole, b.whole)))


def operand(value: Operand | Expr | int) -> Operand:
    return value if isinstance(value, Operand) else Operand(anatomy(value))


def expression_of(value: Operand | Expr | int) -> Expr:
    return value if isinstance(value, Basic) else operand(value).whole.node


def _function(function: type) -> Callable[..., Operand]:
    return lambda *arguments: operand(arguments[-1]).under(function, *arguments[:-1])


def sqrt(value: Operand) -> Operand:
    return operand(value) ** S.Half


pi = operand(sp.pi)
cos, besseli = map(_function, (sp.cos, sp.besseli))
exp, log, gamma, beta = map(_function, (sp.exp, sp.log, sp.gamma, sp.beta))
factorial, binomial, besselk, Abs = map(_function, (sp.factorial, sp.binomial, sp.besselk, sp.Abs))
