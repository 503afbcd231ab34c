"""The marginals of the normal-gamma posterior.

Let (μ, τ) ~ NG(μ₀, κ, α, β), and let x₁, …, xₙ be normal with mean μ and precision τ. Find the posterior of τ and its
mean, and the posterior of μ with its mean and variance.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("(mu, tau) ~ NormalGamma(mu_0, kappa, alpha, beta); x[i] ~ Normal(mu, precision=tau) for i in 1..n")
    sheet.derive("precision", model, "tau | x", title="The posterior of τ")
    sheet.derive("precision_mean", model, "E[tau | x]", title="Its mean", steps=False)

    sheet.derive("location", model, "mu | x", title="The posterior of μ")
    sheet.derive("location_mean", model, "E[mu | x]", title="Its mean", steps=False)
    sheet.derive("location_variance", model, "Var[mu | x]", title="Its variance", steps=False)
