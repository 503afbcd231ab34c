"""The flat prior.

Let θ ~ Beta(1, 1) and x | θ ~ Binomial(n, θ). Name the prior. Find the posterior, the prior predictive, and the chance
that a further trial y succeeds, which is Laplace's rule of succession.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(1, 1); x ~ Binomial(n, theta); y ~ Bernoulli(theta)")
    sheet.derive("prior", model, "theta")
    sheet.derive("posterior", model, "theta | x")
    sheet.derive("predictive", model, "x", title="Prior predictive")
    sheet.note("Given θ the further trial succeeds with chance θ, so given x it succeeds with chance E[θ | x].")
    sheet.derive("succession", model, "P[y = 1 | x]", title="The rule of succession", steps=False)
