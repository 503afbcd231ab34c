"""Derivatives and limits of functions that can only be evaluated, with an estimate of the error."""

from __future__ import annotations

from collections.abc import Callable
from math import comb

from flint import arb, fmpq

from bayes_sym.numeric.arrays import Array, Quantity, scalar, total
from bayes_sym.numeric.balls import INFINITY, Number, is_finite, may_be_zero, widened
from bayes_sym.numeric.effort import Effort, Method, Undecided, Unevaluable
from bayes_sym.numeric.terms import Scalar, Term


def derivative(function: Callable[[Scalar], Quantity], x: Scalar, order: int, effort: Effort) -> Quantity:
    """By central differences at two steps, which differ by three times the error of the finer."""
    effort.methods.add(Method.DIFFERENCES)
    shift = effort.bits // 2 + 8
    step = fmpq(1, 2**shift)
    if not (isinstance(x, Term) or may_be_zero(x) or abs(x) > 1):
        step *= abs(arb(x)).mid().fmpq()

    def estimate(step: fmpq) -> Quantity:
        weights = ((-1) ** k * comb(order, k) / step**order for k in range(order + 1))
        return total([function(x + step * fmpq(order - 2 * k, 2)) * w for k, w in enumerate(weights)])

    with effort.raised(order * shift):
        fine = estimate(step)
        return fine if isinstance(fine, Term | Array) else widened(fine, arb(fine - estimate(2 * step)))


def limit(function: Callable[[Number], Quantity], x: Number, side: int, effort: Effort) -> Number:
    """From three values ever nearer to x. They tell the error of a function that settles as fast as a power."""
    shifts = (effort.bits, 3 * effort.bits // 2, 2 * effort.bits)
    with effort.raised(4 * effort.bits):
        places = (x + fmpq(side, 2**k) if is_finite(x) else fmpq(2**k if x > 0 else -(2**k)) for k in shifts)
        values = [scalar(function(place)) for place in places]
        if any(isinstance(value, Term) for value in values):
            raise Undecided("a limit inside an integral cannot be evaluated")
        far, nearer, nearest = map(arb, values)
        first, second = abs(nearer - far), abs(nearest - nearer)
        if nearest > nearer and nearer > far and second > first / 2 and second > 1:
            return INFINITY
        if nearest < nearer and nearer < far and second > first / 2 and second > 1:
            return -INFINITY
        if not all(value.is_finite() for value in (far, nearer, nearest)):
            raise Unevaluable("the function is undefined or too large on the way to its limit")
        if second > first / 1024:
            raise Undecided("the limit is approached too slowly, if at all")
        return widened(nearest, second)
