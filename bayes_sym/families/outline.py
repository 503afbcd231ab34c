"""The outline of a density: enough to rule a family out for a kernel, without building its formula."""

from __future__ import annotations

from collections.abc import Callable
from operator import add
from types import SimpleNamespace
from typing import Any

import sympy as sp

from bayes_sym.expressions.operands import Operand


class Outline(Operand):
    """What a formula does with its variable. A family's density finds its own when it is run on these."""

    __slots__ = ("gammas", "has_exponent", "roots")

    def __init__(self, roots: float = 0, gammas: int = 0, has_exponent: bool = False) -> None:
        """The counts are at least those of its roots and poles, and of its gamma functions of the variable."""
        self.roots, self.gammas, self.has_exponent = roots, gammas, has_exponent

    def admits(self, kernel: Outline, discrete: bool) -> bool:
        """Whether a density with this outline may be that kernel. Of counts, 1ˣ is no exponent any more."""
        if self is JOINT or kernel is JOINT:
            return self is kernel
        if self.roots < kernel.roots or self.gammas < kernel.gammas or (self.gammas and not discrete):
            return False
        return self.has_exponent == kernel.has_exponent or (discrete and self.has_exponent)

    def __neg__(self) -> Outline:
        return self

    def __add__(self, other: Any) -> Outline:
        return other if self is CONSTANT and type(other) is Outline else self._with(other, max)

    def __mul__(self, other: Any) -> Outline:
        return other if self is CONSTANT and type(other) is Outline else self._with(other, add)

    def _with(self, other: Any, join: Callable[[Any, Any], Any]) -> Outline:
        if other is CONSTANT or type(other) is not Outline:
            return self
        return Outline(
            join(self.roots, other.roots), self.gammas + other.gammas, self.has_exponent | other.has_exponent
        )

    def __pow__(self, other: Any) -> Outline:
        if type(other) is Outline and other is not CONSTANT:
            return Outline(self.roots, self.gammas, True)
        if type(other) is int and self is not CONSTANT:
            return Outline(self.roots * abs(other), self.gammas * abs(other), self.has_exponent)
        return self

    def __rpow__(self, other: Any) -> Outline:
        return CONSTANT**self

    __radd__ = __sub__ = __rsub__ = __add__
    __rmul__ = __truediv__ = __rtruediv__ = __mul__

    def under(self, function: type, *earlier: Any) -> Outline:
        if function is sp.exp:
            return CONSTANT**self
        count = sum([part is not CONSTANT for part in (*earlier, self) if type(part) is Outline])
        if not count or function not in _GAMMAS:
            return self
        # B(a, b) and C(n, k) have a third gamma function, of a sum or difference.
        return Outline(gammas=count + len(earlier))


_GAMMAS = (sp.gamma, sp.factorial, sp.beta, sp.binomial)
CONSTANT = Outline()
JOINT = Outline()
"""Of several variables, of which no more is noted."""


def outline_of(density: Callable[..., Outline], parameters: int) -> Outline:
    """Of a family's method, written on ``self.operands``."""
    if density.__code__.co_argcount > 2:
        return JOINT
    return density(SimpleNamespace(operands=(CONSTANT,) * parameters), Outline(1))
