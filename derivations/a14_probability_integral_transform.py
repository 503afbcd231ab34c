"""The probability integral transform.

Let z have an invertible distribution function F, and let u ~ U(0, 1). Show that y = F⁻¹(u) has distribution function
F, and that v = F(z) is uniform.
"""

from sympy import symbols

from bayes_sym import Model, Sheet


def transformed(law: str) -> Model:
    """With y = F⁻¹(u) and v = F(z) written out for this law."""
    model = Model(f"z ~ {law}; assume t > 0, 0 < s < 1")
    s, t, u, z = symbols("s t u z")
    cdf, inverse = (model.derive(query, verify=False).expression for query in ("P[z <= t]", "Quantile(s)[z]"))
    return Model(f"{model.text}; u ~ Uniform(0, 1); y = {inverse.subs(s, u)}; v = {cdf.subs(t, z)}")


def solve(sheet: Sheet) -> None:
    models = [transformed("Exponential(rate=a)"), transformed("Lomax(a, scale=b)")]
    sheet.note("Below, F(t) is written as the probability of z ≤ t, and F⁻¹(s) as the s quantile of z.")
    sheet.prove(
        "inverse_transform",
        models,
        ("P[y <= t] = P[u <= P[z <= t]]", "apply F, which is increasing, to both sides of F⁻¹(u) ≤ t"),
        ("= P[z <= t]", "u is uniform"),
        title="From a uniform variable to any other",
    )
    sheet.prove(
        "uniformity",
        models,
        ("P[v <= s] = P[z <= Quantile(s)[z]]", "apply F⁻¹ to both sides of F(z) ≤ s"),
        ("= s", "F(F⁻¹(s)) = s"),
        title="From any variable to a uniform one",
    )
