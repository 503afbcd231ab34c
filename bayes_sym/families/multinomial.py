from typing import Any

from sympy import Expr, Product, factorial

from bayes_sym.expressions.arrays import Element, fresh_index
from bayes_sym.expressions.supports import NATURALS, SIZES, Counts, Simplex, Support
from bayes_sym.families.law import Family, Parameter


class Multinomial(Family):
    """n! ∏ pⱼ^xⱼ/xⱼ! for counts that total n."""

    parameters = (
        Parameter("n", NATURALS),
        Parameter("p", Simplex),
        Parameter("dim", SIZES),
    )
    aliases = ("Mult", "Multi", "Mn")

    def support(self) -> Support:
        n, _, size = self.values
        return Counts(size, n)

    def density(self, x: Expr) -> Expr:
        n, p, size = self.values
        j = fresh_index(self, x)
        return factorial(n) * Product(Element(p, j) ** Element(x, j) / factorial(Element(x, j)), (j, 1, size))

    def scipy(self, stats: Any, n: Any, p: Any, size: Any) -> Any:
        return stats.multinomial(int(n), p)
