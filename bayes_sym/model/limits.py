"""The limits on a model or query. Each lies far above what people write, and is checked before the work begins."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr

from bayes_sym.errors import InputError

LONGEST_TEXT = 200_000
MOST_STATEMENTS = 1_000
DEEPEST_NESTING = 40
LONGEST_NUMBER = 1_000
"""In digits, as it is written."""
LONGEST_RESULT = 6_000
"""In digits, for a number that is worked out exactly, such as 2^10000."""
LARGEST_FORMULA = 10_000
"""In symbols and operations, with the definitions put in."""
LARGEST_MODEL = 100_000
MOST_ARGUMENTS = 50
MOST_VALUES = 20_000_000

BITS_PER_DIGIT = 10 / 3


class Extent(NamedTuple):
    size: int
    depth: int


class Gauge:
    """Measures formulas, a shared part only once: definitions that double are found out before they are written out."""

    def __init__(self) -> None:
        self._extents: dict[Basic, Extent] = {}

    def extent(self, node: Basic) -> Extent:
        if not node.args:
            return Extent(1, 0)
        if node not in self._extents:
            sizes, depths = zip(*map(self.extent, node.args), strict=True)
            self._extents[node] = Extent(1 + sum(sizes), 1 + max(depths))
        return self._extents[node]

    def check(self, node: Basic) -> None:
        size, depth = self.extent(node)
        if size > LARGEST_FORMULA:
            raise InputError(f"This formula is too large: the limit is {LARGEST_FORMULA:,} symbols and operations.")
        if depth > DEEPEST_NESTING:
            raise InputError(f"This formula is nested too deeply: the limit is {DEEPEST_NESTING} levels.")


def _bits(value: Expr) -> float:
    """Roughly, the length of the exact numbers that a power of this value would raise."""
    if value.is_Rational:
        return 0 if abs(value) in (0, 1) else max(value.p.bit_length(), value.q.bit_length()) - 1
    if value.is_Mul:
        return sum(map(_bits, value.args))
    return _bits(value.base) * _reach(value.exp) if value.is_Pow else 0


def _reach(exponent: Expr) -> float:
    """The largest coefficient once the exponent is multiplied out."""
    if exponent.is_Rational:
        return min(abs(exponent.p) // exponent.q, 10**100)
    if exponent.is_Add:
        return max(map(_reach, exponent.args))
    if exponent.is_Mul:
        coefficient, rest = exponent.as_coeff_Mul()
        return _reach(coefficient) * max(map(_reach, sp.Mul.make_args(rest)))
    return 1


def _exponential_bits(exponent: Expr) -> float:
    """SymPy takes exp(k log b) for bᵏ."""
    bases = (logarithm.args[0] for logarithm in exponent.atoms(sp.log))
    return max(map(_bits, bases), default=0) * _reach(exponent)


def _denominator_bits(terms: Iterable[Expr]) -> int:
    return sum(q.bit_length() for q in {term.as_coeff_Mul()[0].as_numer_denom()[1].p for term in terms})


def check_operation(function: object, arguments: Sequence[Basic]) -> None:
    """Refuse what would have SymPy work out an enormous number, now or on multiplying out: 9^9^9, or 2^(10^9*x)."""
    if function is sp.Pow:
        base, exponent = arguments
        bits = _bits(base) * _reach(exponent)
        if isinstance(base, sp.exp) or base is sp.E:
            bits = _exponential_bits(base.as_base_exp()[1] * exponent)
    elif function is sp.exp:
        bits = _exponential_bits(*arguments)
    elif function is sp.Mul:
        bits = sum(map(_bits, arguments))
    elif function is sp.Add:
        bits = _denominator_bits(arguments)
    else:
        return
    if bits > LONGEST_RESULT * BITS_PER_DIGIT:
        raise InputError(f"This makes too large a number: the limit is {LONGEST_RESULT:,} digits.")
