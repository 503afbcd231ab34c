"""The outline of a density: enough to rule a family out for a kernel, without building its formula."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import sympy as sp

from bayes_sym.expressions.operands import Operand


class Outline(Operand):
    """What a formula does with its variable. A family's density finds its own when it is run on these."""

    __slots__ = ("degree", "has_exponent")

    def __init__(self, degree: int = 0, has_exponent: bool = False) -> None:
        self.degree = degree
        """At least the number of its roots, poles and gamma functions of the variable."""
        self.has_exponent = has_exponent

    @property
    def varies(self) -> bool:
        return self.degree > 0 or self.has_exponent

    def __neg__(self) -> Outline:
        return self

    def __add__(self, other: Any) -> Outline:
        if other is CONSTANT or not isinstance(other, Outline):
            return self
        return Outline(max(self.degree, other.degree), self.has_exponent or other.has_exponent)

    def __mul__(self, other: Any) -> Outline:
        if other is CONSTANT or not isinstance(other, Outline):
            return self
        return Outline(self.degree + other.degree, self.has_exponent or other.has_exponent)

    def __pow__(self, other: Any) -> Outline:
        if self is not CONSTANT and isinstance(other, int):
            return Outline(self.degree * abs(other), self.has_exponent)
        return Outline(self.degree, True) if isinstance(other, Outline) and other.varies else self

    def __rpow__(self, other: Any) -> Outline:
        return CONSTANT**self

    __radd__ = __sub__ = __rsub__ = __add__
    __rmul__ = __truediv__ = __rtruediv__ = __mul__

    def under(self, function: type, *earlier: Any) -> Outline:
        if function is sp.exp:
            return CONSTANT**self
        if not earlier:
            return self
        # B(a, b) and C(n, k) have a third gamma function, of a sum or difference.
        (other,) = earlier
        return self * other * (self + other)


CONSTANT = Outline()


def outline_of(density: Callable[..., Outline], parameters: int) -> Outline:
    """Of a family's method, written on ``self.operands``."""
    return density(SimpleNamespace(operands=(CONSTANT,) * parameters), Outline(1))
