"""Bayes estimators.

Let θ ~ Beta(p, q) and x | θ ~ Binomial(n, θ). Find the estimate d of least posterior expected loss: under quadratic
loss; under linear loss, which costs k₁ per unit too low and k₂ per unit too high; and under 0–1 loss. Compare with the
maximum likelihood estimate. What becomes of the posterior when x = rn and n → ∞?
"""

import sympy as sp

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q); x ~ Binomial(n, theta); assume k_1 > 0, k_2 > 0, 0 < d < 1")
    x, n, r, k_1, k_2, below = sp.symbols("x n r k_1 k_2 F")

    expected = "E[(theta - d)^2 | x] = Var[theta | x] + (E[theta | x] - d)^2"
    sheet.prove("quadratic_risk", model, (expected, "least where d is the mean"), title="Quadratic loss")
    mean = sheet.derive("quadratic", model, "E[theta | x]", title="The estimator under quadratic loss", steps=False)

    slope = k_2 * below - k_1 * (1 - below)
    loss = "k_1*E[max(theta - d, 0) | x] + k_2*E[max(d - theta, 0) | x]"
    step = f"diff({loss}, d) = {slope}".replace("F", "P[theta <= d | x]"), "Leibniz's rule"
    sheet.prove("linear_risk", model, step, title="Linear loss")
    sheet.note("This slope rises with d, so the expected loss is least where it vanishes.")
    (level,) = sp.solve(slope, below)
    sheet.derive("linear", model, f"Quantile({level})[theta | x]", title="The estimator under linear loss", steps=False)

    sheet.note(
        "Under 0–1 loss, a miss by more than ε costs 1. The expected loss is 1 − 2ε p(d | x) to first order in ε, "
        "which is least at the mode."
    )
    sheet.derive("zero_one", model, "Mode[theta | x]", title="The estimator under 0–1 loss")

    sheet.note("Under a flat prior the posterior is the likelihood, rescaled, so its mode maximises the likelihood.")
    flat = Model("theta ~ Uniform(0, 1); x ~ Binomial(n, theta)")
    sheet.derive("mle", flat, "Mode[theta | x]", title="Maximum likelihood", steps=False)

    variance = sheet.derive("variance", model, "Var[theta | x]", title="Posterior variance", steps=False)
    for name, moment in (("mean", mean), ("variance", variance)):
        large = moment.expression.subs(x, r * n)
        step = f"limit({large}, n, oo) = {sp.limit(large, n, sp.oo)}", "put x = rn"
        sheet.prove(f"limit_of_{name}", model, step, title=f"The {name} in a large sample")
