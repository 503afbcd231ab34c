from typing import Any

from sympy import Expr, Product, Sum, factorial, gamma

from bayes_sym.expressions.arrays import Element, fresh_index
from bayes_sym.expressions.supports import NATURALS, POSITIVE, SIZES, Counts, Support, Vectors
from bayes_sym.families.law import Family, Parameter


class DirichletMultinomial(Family):
    """n! Γ(Σaⱼ)/Γ(n + Σaⱼ) ∏ Γ(aⱼ + xⱼ)/(Γ(aⱼ) xⱼ!) for counts that total n."""

    parameters = (
        Parameter("n", NATURALS),
        Parameter("a", lambda size: Vectors(size, POSITIVE)),
        Parameter("dim", SIZES),
    )
    notation = "DirMult"

    def support(self) -> Support:
        n, _, size = self.values
        return Counts(size, n)

    def density(self, x: Expr) -> Expr:
        n, a, size = self.values
        j = fresh_index(self, x)
        entry, count = Element(a, j), Element(x, j)
        total = Sum(entry, (j, 1, size))
        cells = Product(gamma(entry + count) / (gamma(entry) * factorial(count)), (j, 1, size))
        return factorial(n) * gamma(total) / gamma(n + total) * cells

    def scipy(self, stats: Any, n: Any, a: Any, size: Any) -> Any:
        return stats.dirichlet_multinomial(a, int(n))
