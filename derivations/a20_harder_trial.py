"""A further trial with chance θ/k.

Let θ ~ Beta(a, b) and x | θ ~ Binomial(n, θ). A further, harder trial z succeeds with chance θ/k, where k ≥ 1. Find the
posterior after each of its outcomes, and the two posterior means for n = 2, x = 1 and k = 2.
"""

from sympy import factor

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(a, b); x ~ Binomial(n, theta); z ~ Bernoulli(theta/k); assume k >= 1")
    sheet.derive("success", model, "theta | x, z = 1", title="After a success")
    sheet.note("A success counts as any other would, as 1/k is a constant. For a failure, k − θ = (k − 1) + (1 − θ).")
    sheet.derive("failure", model, "theta | x, z = 0", title="After a failure")

    example = Model("theta ~ Beta(a, b); x ~ Binomial(2, theta); z ~ Bernoulli(theta/2)")
    for outcome, z in (("success", 1), ("failure", 0)):
        query = f"E[theta | x = 1, z = {z}]"
        sheet.claim(f"mean_after_{outcome}", example, query, factor(example.derive(query, verify=False).expression))
