"""A gamma distribution with shape and rate unknown.

Write Gamma(α, β) as an exponential family, and find its natural conjugate prior and the update. Under that prior, find
the law of each parameter given the other, and the marginal of α. For δ₁ = δ₂ = δ, when is the prior proper? Normalise
it for δ = 2, b₁ = 1 and b₂ = 4.
"""

import sympy as sp

from bayes_sym import Model, Sheet, exponential_family

alpha, beta, delta, delta_1, delta_2, b_1, b_2 = sp.symbols("alpha beta delta delta_1 delta_2 b_1 b_2")


def growth(kernel: sp.Expr) -> sp.Expr:
    """The r of a kernel ∝ r^α."""
    return sp.simplify(kernel.subs(alpha, alpha + 1) / kernel)


def solve(sheet: Sheet) -> None:
    family = exponential_family("x ~ Gamma(alpha, rate=beta)")
    sheet.add("form", family.result("Exponential form"), title="Exponential form")
    sheet.add("update", family.result("Conjugate update"), title="The conjugate prior, times the likelihood")

    kernel = family.analysis.conjugate_prior
    prior = f"(alpha, beta) ~ Kernel({kernel}, [0, oo], [0, oo])"
    model = Model(f"{prior}; assume delta_1, delta_2, b_2 > 0")
    rate = sheet.derive("rate", model, "beta | alpha", title="The rate, given the shape")

    falling = sp.gamma(alpha) ** -delta_2
    marginal = sp.simplify(kernel / rate.expression)
    gammas = sp.gamma(rate.parameters["shape"]) * falling
    named = Model(f"{model.text}; rho = {growth(kernel / falling)}; xi = {growth(marginal / gammas)}")
    step = f"p(alpha | beta) ∝ rho^alpha*{falling}", "the kernel of no named family"
    sheet.prove("shape", named, step, title="The shape, given the rate")
    constant = (marginal / gammas).subs(alpha, 0)
    step = f"integral({kernel} for beta in 0..oo) = {constant * gammas}*xi^alpha", "a gamma integral"
    sheet.prove("marginal", named, step, title="The kernel of the marginal of α")

    ratio, xi = (part.subs({delta_1: delta, delta_2: delta}) for part in (gammas, growth(marginal / gammas)))
    positive, back = sp.posify(sp.log(ratio) / alpha)
    slope = sp.limit(sp.expand_log(positive), alpha.subs({old: new for new, old in back.items()}), sp.oo).subs(back)
    step = f"limit(log({ratio})/alpha, alpha, oo) = {slope}", "Stirling's formula"
    sheet.prove("tail", named, step, assuming=["delta > 0"], title="Its tail, for δ₁ = δ₂ = δ")
    sheet.note("The tail falls geometrically, and the prior is proper, when this limit plus log ξ is negative.")
    (least,) = sp.solve(slope + sp.expand_log(sp.log(xi), force=True), b_2)
    proper = Model(f"{prior}; delta_1 = delta; delta_2 = delta; assume delta > 0, b_2 > {least}")
    density = sheet.derive("proper", proper, "alpha", title="The marginal, where it is proper", steps=False)

    example = {"delta": 2, "b_1": 1, "b_2": 4}
    sheet.derive("example", proper, "E[alpha]", example, title="Its mean in the example", steps=False)
    sheet.figure("example", density.at(example), "The marginal of α in the example, normalised numerically.")
