"""Total covariance and total variance.

In any model, split Cov(θ, φ) into a part that is left once x is seen and a part that x explains. Deduce that the
posterior variance is below the prior's on average. Can it be above for a particular x?
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    sheet.prove(
        "total_covariance",
        [
            Model("theta ~ Beta(p, q); phi ~ Bernoulli(theta); x ~ Binomial(2, theta)"),
            Model("x ~ Bernoulli(w); theta ~ Poisson(a + x); phi ~ Bernoulli(1/(2 + x + theta)); assume a > 0"),
        ],
        ("Cov[theta, phi] = E[theta*phi] - E[theta]*E[phi]", "expand the product"),
        ("= E[E[theta*phi | x]] - E[E[theta | x]]*E[E[phi | x]]", "average over x last"),
        (
            "= E[Cov[theta, phi | x] + E[theta | x]*E[phi | x]] - E[E[theta | x]]*E[E[phi | x]]",
            "the first line, given x",
        ),
        ("= E[Cov[theta, phi | x]] + Cov[E[theta | x], E[phi | x]]", "the first line, for the conditional means"),
    )
    sheet.prove(
        "total_variance",
        [
            Model("theta ~ Beta(p, q); x ~ Binomial(3, theta)"),
            Model("theta ~ Gamma(a, rate=b); x ~ Bernoulli(exp(-theta))"),
        ],
        ("Var[theta] = E[Var[theta | x]] + Var[E[theta | x]]", "put φ = θ"),
    )
    sheet.note(
        "The last term is never negative, so the posterior variance is on average at most the prior's. A surprising "
        "observation can still raise it, as does one success in one trial under a prior that expects failure."
    )

    surprise = Model("theta ~ Beta(1, 10); x ~ Bernoulli(theta)")
    sheet.derive("prior_variance", surprise, "Var[theta]", steps=False)
    sheet.derive("posterior_variance", surprise, "Var[theta | x = 1]", steps=False)
