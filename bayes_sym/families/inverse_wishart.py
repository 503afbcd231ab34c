from typing import Any

from sympy import Expr, exp, multigamma

from bayes_sym.expressions.arrays import Det, Dot, Inverted, Trace
from bayes_sym.expressions.conditions import Conditions, below
from bayes_sym.expressions.supports import POSITIVE, SIZES, PositiveDefinite, Support
from bayes_sym.families.law import Family, Parameter


class InverseWishart(Family):
    """|Ψ|^(ν/2) |X|^(−(ν + d + 1)/2) exp(−tr(ΨX⁻¹)/2)/(2^(νd/2) Γ_d(ν/2)), with scale Ψ."""

    parameters = (
        Parameter("nu", POSITIVE),
        Parameter("scale", PositiveDefinite, keyword=True),
        Parameter("dim", SIZES),
    )
    notation = "InvWishart"
    aliases = ("IW",)

    def support(self) -> Support:
        _, _, d = self.values
        return PositiveDefinite(d)

    def constraints(self) -> Conditions:
        nu, _, d = self.values
        return (below(d - 1, nu),)

    def density(self, x: Expr) -> Expr:
        nu, scale, d = self.values
        constant = Det(scale) ** (nu / 2) / (2 ** (nu * d / 2) * multigamma(nu / 2, d, evaluate=False))
        return constant * Det(x) ** (-(nu + d + 1) / 2) * exp(-Trace(Dot(scale, Inverted(x))) / 2)

    def scipy(self, stats: Any, nu: Any, scale: Any, d: Any) -> Any:
        return stats.invwishart(nu, scale)
