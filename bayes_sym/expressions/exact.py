"""Exact substitution that never starts a calculation too large to finish."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Function,
    Pow,
    Rational,
    Rel,
    RisingFactorial,
    atan2,
    besseli,
    beta,
    binomial,
    cos,
    exp,
    factorial,
    gamma,
    harmonic,
    log,
    loggamma,
    multigamma,
    polygamma,
    sin,
)

from bayes_sym.expressions.arrays import Vector, bound_in

LARGEST_FACTORIAL = 400
LARGEST_BITS = 20_000
_FACTORIALS = (gamma, loggamma, factorial, binomial, beta, RisingFactorial, polygamma, harmonic, multigamma)
_EVALUATING = (Pow, Rel, atan2, besseli, sin, cos, exp, log)

Value: TypeAlias = Rational | tuple["Value", ...]
Point = Mapping[Expr, Value]
"""Exact values by symbol. A vector is a tuple, and a matrix a tuple of rows."""


def too_large(function: type, arguments: list[Basic]) -> bool:
    """Whether SymPy would work out an enormous number on being handed these arguments."""
    if function is Pow:
        base, exponent = arguments[0].as_coeff_Mul()[0], arguments[1]
        if not (base.is_Rational and exponent.is_Rational) or (abs(base) in (0, 1) and arguments[0].is_Rational):
            return False
        return abs(exponent) * max(base.p.bit_length(), base.q.bit_length()) > LARGEST_BITS
    return function in _FACTORIALS and any(part.is_Rational and abs(part) > LARGEST_FACTORIAL for part in arguments)


class Held(Function):
    """A number that is left as written, such as Γ(10⁷), so that SymPy does not work it out."""

    is_commutative = True
    is_number = False


def _is_intricate(argument: Basic) -> bool:
    """A number such as sin 1 + cos 2, about which SymPy would think for a long time."""
    return argument.has(sin, cos) and argument.has(Add) and not argument.free_symbols


def call(function: type, *arguments: Basic) -> Basic:
    """``function(*arguments)``, left unevaluated where its exact value would be enormous."""
    if issubclass(function, _EVALUATING) and any(map(_is_intricate, arguments)):
        return function(*arguments, evaluate=False)
    if not too_large(function, list(arguments)):
        if function is beta and all(part.is_Rational and part > 0 for part in arguments):
            a, b = sorted(arguments, key=lambda part: (not part.is_Integer, part))
            if a.is_Integer:
                return factorial(a - 1) / RisingFactorial(b, a)
        return function(*arguments)
    return Held(Pow(*arguments, evaluate=False)) if function is Pow else function(*arguments, evaluate=False)


def guarded(formula: Callable[..., Expr | None], *arguments: Basic) -> Expr | None:
    """``formula(*arguments)``, with large numbers kept out of SymPy's sight until the formula is built."""
    numbers = {part for argument in arguments for part in (argument, *argument.args) if part.is_Rational}
    masks = {number: Dummy() for number in numbers if abs(number) > LARGEST_FACTORIAL}
    built = formula(*(argument.xreplace(masks) for argument in arguments))
    return built if built is None or not masks else substitute(built, {mask: n for n, mask in masks.items()})


def substitute(expression: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """Replace subexpressions, all at once. The variable of a sum, integral or kernel is left alone inside it."""
    done = dict(values)

    def visit(node: Basic) -> Basic:
        if node not in done and (hidden := values.keys() & bound_in(node)):
            inside = {old: new for old, new in values.items() if old not in hidden}
            done[node] = substitute(node, inside)
        if node not in done:
            arguments = [visit(argument) for argument in node.args]
            if all(new is old for new, old in zip(arguments, node.args, strict=True)):
                done[node] = node
            else:
                done[node] = call(node.func, *arguments)
        return done[node]

    return visit(expression)


def as_expression(value: Value) -> Expr:
    return Vector(*map(as_expression, value)) if isinstance(value, tuple) else value
