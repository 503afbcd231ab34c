"""A uniform plus a Beta kernel.

Write the prior ∝ κ + λ θ^(a−1) (1 − θ)^(b−1) as a mixture. For the prior ∝ 1 + θ(1 − θ) and one success in three
trials, find the posterior and its mean.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    general = Model(
        "theta ~ Kernel(kappa + lambda*theta^(a - 1)*(1 - theta)^(b - 1), 0, 1); assume kappa, lambda, a, b > 0"
    )
    sheet.derive("prior", general, "theta", title="The prior as a mixture")

    example = Model("theta ~ Kernel(1 + theta*(1 - theta), 0, 1); x ~ Binomial(3, theta)")
    sheet.derive("posterior", example, "theta | x = 1")
    sheet.derive("mean", example, "E[theta | x = 1]", title="Posterior mean")
