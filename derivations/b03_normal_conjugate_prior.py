"""The conjugate prior of the normal.

Take the natural conjugate prior for the mean μ and precision τ, with its b written as (−b₁/2, b₂). Find its update.
Factor it into a law for τ and one for μ given τ, and express its hyperparameters by those of NG(μ₀, κ, α, β).
"""

import sympy as sp

from bayes_sym import Model, Sheet, exponential_family


def solve(sheet: Sheet) -> None:
    normal = exponential_family("x ~ Normal(mu, precision=tau)").analysis
    b_1 = sp.Symbol("b_1")
    kernel = normal.conjugate_prior.subs(b_1, -b_1 / 2)
    prior = f"(mu, tau) ~ Kernel({kernel}, [-oo, oo], [0, oo])"

    model = Model(f"{prior}; x[i] ~ Normal(mu, precision=tau) for i in 1..n; assume delta_2 > 0")
    joint = sheet.derive("prior", model, "mu, tau", title="The prior, factored")
    assert joint.law is not None

    update = {**normal.update, b_1: -2 * normal.update[b_1].subs(b_1, -b_1 / 2)}
    sheet.claim(
        "update",
        model,
        "mu, tau | x",
        joint.law.subs(update, simultaneous=True),
        because="add n to δ₁ and δ₂, Σxᵢ² to b₁, and Σxᵢ to b₂",
        assuming=joint.conditions,
        title="Its update",
    )

    usual = sp.symbols("mu_0 kappa alpha beta")
    equations = [found - name for found, name in zip(joint.parameters.values(), usual, strict=True)]
    (natural,) = sp.solve(equations, list(update), dict=True)
    definitions = "; ".join(f"{name} = {natural[name]}" for name in update)
    renamed = Model(f"{prior}; {definitions}; assume kappa, alpha, beta > 0")
    sheet.prove(
        "normal_gamma",
        renamed,
        (f"p(mu, tau) ∝ {kernel}", "the natural conjugate prior"),
        (f"mu, tau ~ NormalGamma{usual}", "match the parameters above, and solve"),
        title="In the usual hyperparameters",
    )
