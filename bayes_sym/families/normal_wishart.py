from sympy import Expr

from bayes_sym.expressions.conditions import Conditions, below
from bayes_sym.expressions.supports import POSITIVE, REALS, SIZES, PositiveDefinite, Support, Vectors
from bayes_sym.families.law import MATRIX_INVERSE, Family, Parameter
from bayes_sym.families.multivariate_normal import MultivariateNormal
from bayes_sym.families.wishart import Wishart


class NormalWishart(Family):
    """(μ, Λ), where Λ is Wishart(ν, scale) and μ given Λ is normal with precision κΛ."""

    parameters = (
        Parameter("mean", lambda size: Vectors(size, REALS)),
        Parameter("kappa", POSITIVE),
        Parameter("nu", POSITIVE),
        Parameter("scale", PositiveDefinite, {"rate": MATRIX_INVERSE}),
        Parameter("dim", SIZES),
    )
    notation = "NW"

    def support(self) -> tuple[Support, ...]:
        _, _, _, _, d = self.values
        return (Vectors(d, REALS), PositiveDefinite(d))

    def constraints(self) -> Conditions:
        _, _, nu, _, d = self.values
        return (below(d - 1, nu),)

    def density(self, mu: Expr, precision: Expr) -> Expr:
        m, kappa, nu, scale, d = self.values
        mean = MultivariateNormal(m, kappa * precision, d, spelled="precision")
        return mean.density(mu) * Wishart(nu, scale, d).density(precision)
