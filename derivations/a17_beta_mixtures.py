"""Mixtures of Beta priors.

Let x | θ ~ Binomial(n, θ). Find the posterior and its mean when the prior is a mixture of two Beta distributions, when
it is a mixture of K, and when it is proportional to a sum of K Beta kernels.
"""

from bayes_sym import Model, Sheet

PRIORS = {
    "two": ("Two components", "w*Beta(p_1, q_1) + (1 - w)*Beta(p_2, q_2)"),
    "many": ("K components", "sum(w[j]*Beta(p[j], q[j]) for j in 1..K)"),
    "kernels": (
        "A sum of kernels",
        "Kernel(sum(theta^(p[j] - 1)*(1 - theta)^(q[j] - 1) for j in 1..K), 0, 1);"
        "assume p[j] > 0, q[j] > 0 for j in 1..K",
    ),
}


def solve(sheet: Sheet) -> None:
    for name, (title, prior) in PRIORS.items():
        model = Model(f"theta ~ {prior}; x ~ Binomial(n, theta)")
        sheet.derive(f"{name}_posterior", model, "theta | x", title=title)
        sheet.derive(f"{name}_mean", model, "E[theta | x]", title=f"{title}: the mean", steps=False)
    sheet.note("The sum of kernels has prior weights ∝ B(pⱼ, qⱼ), which is why that constant cancels.")
