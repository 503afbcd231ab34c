from typing import Any

from sympy import Expr, Product, Sum, gamma

from bayes_sym.expressions.arrays import Element, fresh_index
from bayes_sym.expressions.supports import POSITIVE, SIZES, Simplex, Support, Vectors
from bayes_sym.families.law import Family, Parameter


class Dirichlet(Family):
    """Γ(Σaⱼ) ∏ xⱼ^(aⱼ − 1)/Γ(aⱼ) on the simplex."""

    parameters = (
        Parameter("a", lambda size: Vectors(size, POSITIVE)),
        Parameter("dim", SIZES),
    )
    aliases = ("Dir", "Di")

    def support(self) -> Support:
        _, size = self.values
        return Simplex(size)

    def density(self, x: Expr) -> Expr:
        a, size = self.values
        j = fresh_index(self, x)
        entry = Element(a, j)
        return gamma(Sum(entry, (j, 1, size))) * Product(Element(x, j) ** (entry - 1) / gamma(entry), (j, 1, size))

    def scipy(self, stats: Any, a: Any, size: Any) -> Any:
        return stats.dirichlet(a)
