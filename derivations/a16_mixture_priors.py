"""Mixture priors.

A prior Σ wⱼ πⱼ(θ) is that of choosing a component j with chance wⱼ, and then θ from πⱼ. Show that in any model the
posterior is a mixture of the components' posteriors, and find its weights. Do the same for a continuous mixture over φ.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    finite = [
        Model("j ~ Categorical(w); theta ~ Beta(p[j], q[j]); x ~ Binomial(n, theta)"),
        Model("j ~ Categorical(w); theta ~ Gamma(a[j], rate=b[j]); x ~ Poisson(theta)"),
    ]
    sheet.prove(
        "finite_mixture",
        finite,
        ("p(theta | x) = sum(p(theta, j | x) for j in 1..K)", "the law of total probability"),
        ("= sum(p(j | x)*p(theta | j, x) for j in 1..K)", "the product rule"),
        title="A finite mixture",
    )
    sheet.prove(
        "weights",
        finite,
        ("p(j | x) = p(j)*p(x | j)/p(x)", "Bayes' theorem"),
        ("= w[j]*p(x | j)/sum(w[k]*p(x | j = k) for k in 1..K)", "the law of total probability"),
        title="Its weights",
    )
    sheet.note("Each weight is multiplied by the evidence under its component, and the weights are then normalised.")

    sheet.prove(
        "continuous_mixture",
        [
            Model("phi ~ Gamma(a, rate=b); theta ~ Exponential(rate=phi); x ~ Bernoulli(exp(-theta))"),
            Model("phi ~ Beta(p, q); theta ~ Binomial(3, phi); x ~ Normal(theta, var=1)"),
        ],
        ("p(theta | x) = integral(p(theta, phi | x) for phi in -oo..oo)", "the law of total probability"),
        ("= integral(p(phi | x)*p(theta | phi, x) for phi in -oo..oo)", "the product rule"),
        title="A continuous mixture",
    )
