"""Sampling from a mixture.

Draw θ from its prior, and then y given θ. Show that y has the distribution function of the mixture. Draw such a sample
with θ ~ Beta(2, 3) and y | θ ~ Binomial(10, θ), and test it against the beta-binomial.
"""

import numpy as np

from bayes_sym import Model, Sheet

P, Q, TRIALS = 2, 3, 10
DRAWS, SEED = 10_000, 13


def solve(sheet: Sheet) -> None:
    sheet.prove(
        "mixture_cdf",
        [
            Model("theta ~ Beta(p, q); y ~ Binomial(n, theta); assume 0 < t < n"),
            Model("theta ~ Gamma(a, rate=b); y ~ Exponential(rate=theta); assume t > 0"),
        ],
        ("P[y <= t] = E[indicator(y <= t)]", "a probability is the mean of an indicator"),
        ("= E[E[indicator(y <= t) | theta]]", "θ is drawn first"),
        ("= integral(p(theta)*P[y <= t | theta] for theta in -oo..oo)", "write out the outer mean"),
        title="The distribution function of y",
    )

    model = Model(f"theta ~ Beta({P}, {Q}); y ~ Binomial({TRIALS}, theta)")
    mixture = sheet.derive("mixture", model, "y", title="The law to be sampled", steps=False)

    generator = np.random.default_rng(SEED)
    sample = generator.binomial(TRIALS, generator.beta(P, Q, size=DRAWS))
    observed = np.bincount(sample, minlength=TRIALS + 1)
    expected = DRAWS * mixture.to_numpy()(y=np.arange(TRIALS + 1))
    pearson = np.sum((observed - expected) ** 2 / expected)
    sheet.note(
        f"Of {DRAWS} draws, the numbers at y = 0, 1, …, {TRIALS} are {', '.join(map(str, observed))}. "
        f"The law expects {', '.join(f'{count:.0f}' for count in expected)}. Pearson's statistic T is {pearson:.2f}."
    )
    null = Model(f"T ~ ChiSquared({TRIALS})")
    test = sheet.derive("p_value", null, f"P[T > {pearson:.2f}]", title="The p-value", steps=False)
    sheet.note(f"At the 5% level the sample is {'rejected' if float(str(test.value)) < 0.05 else 'not rejected'}.")
