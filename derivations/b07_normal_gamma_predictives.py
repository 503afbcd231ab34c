"""The normal-gamma predictives.

Let (μ, τ) ~ NG(μ₀, κ, α, β), and let x₁, …, xₙ and y be normal with mean μ and precision τ. Find the law of y given τ
alone, the prior predictive, and the posterior predictive.
"""

from bayes_sym import Model, Sheet

MODEL = """
    tau ~ Gamma(alpha, rate=beta)
    mu ~ Normal(mu_0, precision=kappa*tau)
    x[i] ~ Normal(mu, precision=tau) for i in 1..n
    y ~ Normal(mu, precision=tau)
"""


def solve(sheet: Sheet) -> None:
    model = Model(MODEL)
    sheet.derive("given_precision", model, "y | tau", title="With μ integrated out")
    sheet.note("A normal whose precision has a gamma law is a scale mixture, and so a Student t, as in B5.")
    sheet.derive("prior_predictive", model, "y", steps=False)
    sheet.note("The posterior is normal-gamma too, so the same formula holds with the updated parameters of B4.")
    sheet.derive("posterior_predictive", model, "y | x", steps=False)
