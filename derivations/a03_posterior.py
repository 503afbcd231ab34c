"""The posterior of a proportion.

Let θ ~ Beta(p, q) and x | θ ~ Binomial(n, θ). Find the posterior. Show that it makes no difference to see the n trials
one by one. Write the posterior mean as a weighted mean of the prior mean and x/n. How many trials is the prior worth?
"""

import sympy as sp

from bayes_sym import Model, Sheet

COUNT = "theta ~ Beta(p, q); x ~ Binomial(n, theta)"


def solve(sheet: Sheet) -> None:
    model = Model(COUNT)
    sheet.derive("posterior", model, "theta | x")
    mean = sheet.derive("mean", model, "E[theta | x]", title="Posterior mean").expression

    w, x, n = sp.symbols("w x n")
    prior_mean = model.derive("E[theta]", verify=False).expression
    (weight,) = sp.solve(w * prior_mean + (1 - w) * x / n - mean, w)
    sheet.prove(
        "weighted_mean",
        Model(f"{COUNT}; w = {weight}; assume n >= 1"),
        ("E[theta | x] = w*E[theta] + (1 - w)*x/n", "solve for the weight w"),
        title="The posterior mean as a weighted mean",
    )
    worth = sp.factor(n * weight / (1 - weight))
    sheet.note(f"The weights w and 1 − w are as {worth} to n, so the prior is worth {worth} trials.")

    trials = Model(f"{COUNT}; y[i] ~ Bernoulli(theta) for i in 1..n")
    ratio = "p(x = sum(y[i] for i in 1..n) | theta)/p(y | theta)"
    sheet.derive("likelihood_ratio", trials, ratio, title="The trials one by one", steps=False)
    sheet.note("The ratio of the two likelihoods is free of θ, so the posterior is the same, with x = Σyᵢ.")
    sheet.derive("posterior_from_trials", trials, "theta | y", title="The posterior from the trials")
