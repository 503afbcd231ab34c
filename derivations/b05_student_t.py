"""Student's t as a scale mixture.

Let φ ~ Gamma(ν/2, ν/2) and u | φ ~ N(μ, σ²/φ). Find the law of u, and write its density by the scale σ and by the
precision λ = 1/σ². Find its mean and its variance, where they exist.
"""

from sympy import symbols

from bayes_sym import Family, Model, Sheet


def solve(sheet: Sheet) -> None:
    mixture = Model("phi ~ Gamma(nu/2, rate=nu/2); u ~ Normal(mu, var=sigma^2/phi); assume sigma > 0")
    law = sheet.derive("mixture", mixture, "u", title="The mixture").law
    assert isinstance(law, Family)

    u, sigma, precision = symbols("u sigma lambda")
    sheet.claim("by_scale", mixture, "p(u)", law.density(u), title="The density, by scale")
    sheet.claim(
        "by_precision",
        Model("phi ~ Gamma(nu/2, rate=nu/2); u ~ Normal(mu, precision=lambda*phi)"),
        "p(u)",
        law.density(u).subs(sigma**2, 1 / precision),
        because="put σ² = 1/λ",
        title="The density, by precision",
    )

    student = Model("u ~ StudentT(nu, mu, scale=sigma)")
    sheet.derive("mean", student, "E[u]", steps=False)
    sheet.derive("variance", student, "Var[u]", steps=False)
