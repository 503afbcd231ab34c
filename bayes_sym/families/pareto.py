from typing import Any

from sympy import oo

from bayes_sym.expressions.operands import Operand
from bayes_sym.expressions.supports import POSITIVE, Interval, Support
from bayes_sym.families.law import Family, Parameter


class Pareto(Family):
    """a mᵃ/xᵃ⁺¹ for x ≥ m."""

    parameters = (
        Parameter("shape", POSITIVE),
        Parameter("minimum", POSITIVE),
    )
    aliases = ("Pa", "Par")

    def support(self) -> Support:
        _, m = self.values
        return Interval(m, oo, closed=(True, False))

    def density(self, x: Operand) -> Operand:
        a, m = self.operands
        return a * m**a * x ** (-a - 1)

    def cdf(self, x: Operand) -> Operand:
        a, m = self.operands
        return 1 - (m / x) ** a

    def scipy(self, stats: Any, a: float, m: float) -> Any:
        return stats.pareto(a, scale=m)
