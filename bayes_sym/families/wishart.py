from typing import Any

from sympy import Expr, exp, multigamma

from bayes_sym.expressions.arrays import Det, Dot, Inverted, Trace
from bayes_sym.expressions.conditions import Conditions, below
from bayes_sym.expressions.supports import POSITIVE, SIZES, PositiveDefinite, Support
from bayes_sym.families.law import MATRIX_INVERSE, Family, Parameter


class Wishart(Family):
    """|X|^((ν − d − 1)/2) exp(−tr(V⁻¹X)/2)/(2^(νd/2) |V|^(ν/2) Γ_d(ν/2)), with scale V and mean νV."""

    parameters = (
        Parameter("nu", POSITIVE),
        Parameter("scale", PositiveDefinite, {"rate": MATRIX_INVERSE}),
        Parameter("dim", SIZES),
    )
    aliases = ("W", "Wi")

    def support(self) -> Support:
        _, _, d = self.values
        return PositiveDefinite(d)

    def constraints(self) -> Conditions:
        nu, _, d = self.values
        return (below(d - 1, nu),)

    def density(self, x: Expr) -> Expr:
        nu, scale, d = self.values
        constant = 2 ** (nu * d / 2) * Det(scale) ** (nu / 2) * multigamma(nu / 2, d, evaluate=False)
        return Det(x) ** ((nu - d - 1) / 2) * exp(-Trace(Dot(Inverted(scale), x)) / 2) / constant

    def scipy(self, stats: Any, nu: Any, scale: Any, d: Any) -> Any:
        return stats.wishart(nu, scale)
