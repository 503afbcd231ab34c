"""Formulas written with the usual operators, and put together by the constructors of ``building``."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, sympify

from bayes_sym.expressions.building import add, build, divided, minus, mul, negated, raised


class Operand:
    """An expression on its way through a formula. SymPy's own functions take it too."""

    __slots__ = ("expression",)
    _op_priority = Expr._op_priority + 1

    def __init__(self, expression: Expr) -> None:
        self.expression = expression

    def _sympy_(self) -> Expr:
        return self.expression

    def __neg__(self) -> Operand:
        return Operand(negated(self.expression))

    @staticmethod
    def _operators(operation: Callable[[Expr, Expr], Expr]) -> tuple[Callable[..., Any], Callable[..., Any]]:
        return (
            lambda self, other: Operand(operation(self.expression, expression_of(other))),
            lambda self, other: Operand(operation(expression_of(other), self.expression)),
        )

    __add__, __radd__ = _operators(add)
    __sub__, __rsub__ = _operators(minus)
    __mul__, __rmul__ = _operators(mul)
    __truediv__, __rtruediv__ = _operators(divided)
    __pow__, __rpow__ = _operators(raised)


def expression_of(value: Operand | Expr | int) -> Expr:
    if isinstance(value, Basic):
        return value
    return value.expression if isinstance(value, Operand) else sympify(value, strict=True)


def _function(function: type) -> Callable[..., Operand]:
    return lambda *arguments: Operand(build(function, *map(expression_of, arguments)))


def sqrt(value: Operand) -> Operand:
    return Operand(raised(expression_of(value), S.Half))


pi = Operand(sp.pi)
exp, log, gamma, beta = map(_function, (sp.exp, sp.log, sp.gamma, sp.beta))
factorial, binomial, besselk, Abs = map(_function, (sp.factorial, sp.binomial, sp.besselk, sp.Abs))
