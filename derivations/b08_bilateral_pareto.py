"""The bilateral Pareto distribution.

Let (x, y) have a density proportional to (y − x)^(−α−2) on x < b₁ < b₂ < y. Find its constant and its two marginals.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("(x, y) ~ Kernel((y - x)^(-alpha - 2), [-oo, b_1], [b_2, oo]); assume alpha > 0, b_1 < b_2")
    sheet.derive("joint", model, "x, y", title="The joint law")
    sheet.derive("constant", model, "p(x, y)*(y - x)^(alpha + 2)", title="Its constant", steps=False)
    sheet.derive("lower", model, "x", title="The marginal of x")
    sheet.derive("upper", model, "y", title="The marginal of y", steps=False)
