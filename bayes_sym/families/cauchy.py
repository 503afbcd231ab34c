from typing import Any

from sympy import S, atan

from bayes_sym.expressions.operands import Operand, pi
from bayes_sym.expressions.supports import POSITIVE, REALS, Support
from bayes_sym.families.law import Family, Parameter


class Cauchy(Family):
    """s/(π(s² + (x − loc)²)), with scale s."""

    parameters = (
        Parameter("loc", REALS),
        Parameter("scale", POSITIVE),
    )
    aliases = ("Ca",)

    def support(self) -> Support:
        return REALS

    def density(self, x: Operand) -> Operand:
        loc, s = self.operands
        return s / (pi * (s**2 + (x - loc) ** 2))

    def cdf(self, x: Operand) -> Operand:
        loc, s = self.operands
        return S.Half + atan((x - loc) / s) / pi

    def scipy(self, stats: Any, loc: float, s: float) -> Any:
        return stats.cauchy(loc, s)
