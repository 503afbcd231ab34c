"""Two unequal trials.

Let θ have a flat prior. A trial x with chance θ succeeds, and a trial z with chance θ/3 fails. Find the posterior, its
mean, and the chance that a further trial y with chance θ succeeds.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Uniform(0, 1); x ~ Bernoulli(theta); z ~ Bernoulli(theta/3); y ~ Bernoulli(theta)")
    sheet.derive("posterior", model, "theta | x = 1, z = 0")
    mean = sheet.derive("mean", model, "E[theta | x = 1, z = 0]", title="Posterior mean")
    sheet.prove(
        "prediction",
        model,
        ("P[y = 1 | x = 1, z = 0] = E[theta | x = 1, z = 0]", "given θ, the chance is θ"),
        (f"= {mean.expression}", "from above"),
    )
