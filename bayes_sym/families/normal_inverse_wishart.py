from sympy import Expr

from bayes_sym.expressions.conditions import Conditions, below
from bayes_sym.expressions.supports import POSITIVE, REALS, SIZES, PositiveDefinite, Support, Vectors
from bayes_sym.families.inverse_wishart import InverseWishart
from bayes_sym.families.law import Family, Parameter
from bayes_sym.families.multivariate_normal import MultivariateNormal


class NormalInverseWishart(Family):
    """(μ, Σ), where Σ is InverseWishart(ν, scale) and μ given Σ is normal with covariance Σ/κ."""

    parameters = (
        Parameter("mean", lambda size: Vectors(size, REALS)),
        Parameter("kappa", POSITIVE),
        Parameter("nu", POSITIVE),
        Parameter("scale", PositiveDefinite, keyword=True),
        Parameter("dim", SIZES),
    )
    notation = "NIW"

    def support(self) -> tuple[Support, ...]:
        _, _, _, _, d = self.values
        return (Vectors(d, REALS), PositiveDefinite(d))

    def constraints(self) -> Conditions:
        _, _, nu, _, d = self.values
        return (below(d - 1, nu),)

    def density(self, mu: Expr, cov: Expr) -> Expr:
        m, kappa, nu, scale, d = self.values
        return MultivariateNormal(m, cov / kappa, d).density(mu) * InverseWishart(nu, scale, d).density(cov)
