"""A count known only to be at most r.

Let θ ~ Beta(p, q) and x | θ ~ Binomial(n, θ). We learn only that x ≤ r. Find the posterior and its mean. Take the prior
Beta(4, 4), with n = 10 and r = 2.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q); x ~ Binomial(n, theta)")
    sheet.derive("posterior", model, "theta | x <= r")
    sheet.derive("mean", model, "E[theta | x <= r]", title="Posterior mean")

    example = Model("theta ~ Beta(4, 4); x ~ Binomial(10, theta)")
    sheet.derive("example_posterior", example, "theta | x <= 2", title="The posterior in the example", steps=False)
    sheet.derive("example_mean", example, "E[theta | x <= 2]", title="Its mean", steps=False)
