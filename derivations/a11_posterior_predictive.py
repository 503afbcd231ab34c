"""The posterior predictive.

Let θ ~ Beta(p, q), and let there be x successes in n trials. Predict the number y of successes in m further trials, and
the outcome z of a single one.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q); x ~ Binomial(n, theta); y ~ Binomial(m, theta); z ~ Bernoulli(theta)")
    sheet.derive("further_trials", model, "y | x")
    sheet.derive("one_trial", model, "z | x", steps=False)
    sheet.note("The chance of a further success is the posterior mean of θ.")
