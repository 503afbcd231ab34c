"""The normal-gamma posterior.

Let τ ~ Gamma(α, β), let μ | τ be normal with mean μ₀ and precision κτ, and let x₁, …, xₙ be normal with mean μ and
precision τ. Find the posterior by completing the square, and again from the update of an exponential family. Find the
evidence.
"""

import sympy as sp

from bayes_sym import Family, Model, Sheet, exponential_family

MODEL = """
    tau ~ Gamma(alpha, rate=beta)
    mu ~ Normal(mu_0, precision=kappa*tau)
    x[i] ~ Normal(mu, precision=tau) for i in 1..n
"""


def solve(sheet: Sheet) -> None:
    model = Model(MODEL)
    sheet.derive("posterior", model, "mu, tau | x", title="By completing the square")

    normal = exponential_family(model)
    natural, update = dict(normal.analysis.checks)["Conjugate prior"].claim.law, normal.analysis.update
    assert isinstance(natural, Family)
    prior = model.derive("mu, tau", verify=False)
    equations = [a - b for a, b in zip(natural.values, prior.parameters.values(), strict=True)]
    (before,) = sp.solve(equations, list(update), dict=True)
    after = natural.subs({name: value.subs(before) for name, value in update.items()}, simultaneous=True)
    reason = "update δ and b, and convert back"
    sheet.claim("by_update", model, "mu, tau | x", after, because=reason, title="By the natural update")

    sheet.derive("evidence", model, "x", title="The evidence")
