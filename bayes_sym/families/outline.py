"""The outline of a density: enough to rule a family out for a kernel, without building its formula."""

from __future__ import annotations

from collections.abc import Callable
from operator import add, ge
from types import SimpleNamespace
from typing import Any, NamedTuple

import sympy as sp

from bayes_sym.expressions.operands import Operand


class Counts(NamedTuple):
    """Of the factors in the variable: powers of lines and of quadratics, and gamma functions above and under."""

    lines: float = 0
    quadratics: int = 0
    above: int = 0
    under: int = 0


_NONE = Counts()


def _varies(part: Any) -> bool:
    return part is not CONSTANT and isinstance(part, Outline)


class Outline(Operand):
    """What a formula does with its variable. A family's density finds its own when it is run on these."""

    __slots__ = ("counts", "has_exponent")

    def __init__(self, counts: Counts = _NONE, has_exponent: bool = False) -> None:
        self.counts, self.has_exponent = counts, has_exponent

    def admits(self, kernel: Outline, discrete: bool) -> bool:
        """Whether a density with this outline may be that kernel. Of counts, 1ˣ is no exponent any more."""
        if self is JOINT or kernel is JOINT:
            return self is kernel
        if not all(map(ge, self.counts, kernel.counts)) or ((self.counts.above or self.counts.under) and not discrete):
            return False
        return self.has_exponent == kernel.has_exponent or (discrete and self.has_exponent)

    def __neg__(self) -> Outline:
        return self

    def __add__(self, other: Any) -> Outline:
        whole = self._with(other, max)
        return Outline(Counts(quadratics=1), whole.has_exponent) if whole.counts.lines == 2 else whole

    def __mul__(self, other: Any) -> Outline:
        return self._with(other, add)

    def __truediv__(self, other: Any) -> Outline:
        if not _varies(other):
            return self
        lines, quadratics, above, under = other.counts
        return self * Outline(Counts(lines, quadratics, under, above), other.has_exponent)

    def __rtruediv__(self, other: Any) -> Outline:
        return CONSTANT / self

    def _with(self, other: Any, join: Callable[[Any, Any], Any]) -> Outline:
        if not _varies(other):
            return self
        if self is CONSTANT:
            return other
        return Outline(Counts(*map(join, self.counts, other.counts)), self.has_exponent or other.has_exponent)

    def __pow__(self, other: Any) -> Outline:
        if _varies(other):
            return Outline(self.counts, True)
        return self * self if other == 2 else self

    def __rpow__(self, other: Any) -> Outline:
        return CONSTANT**self

    __radd__ = __sub__ = __rsub__ = __add__
    __rmul__ = __mul__

    def under(self, function: type, *earlier: Any) -> Outline:
        if function is sp.exp:
            return CONSTANT**self
        varies = list(map(_varies, (*earlier, self)))
        if function not in (sp.gamma, sp.factorial, sp.beta, sp.binomial) or not any(varies):
            return self
        if function is sp.binomial:
            return Outline(Counts(above=varies[0], under=varies[1] + 1))
        return Outline(Counts(above=sum(varies), under=len(earlier)))


CONSTANT = Outline()
JOINT = Outline()
"""Of several variables, of which no more is noted."""


def outline_of(density: Callable[..., Outline], parameters: int) -> Outline:
    """Of a family's method, written on ``self.operands``."""
    if density.__code__.co_argcount > 2:
        return JOINT
    return density(SimpleNamespace(operands=(CONSTANT,) * parameters), Outline(Counts(lines=1)))
