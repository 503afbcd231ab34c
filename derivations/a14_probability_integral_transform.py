"""The probability integral transform.

Let z have an invertible distribution function F, and let u ~ Uniform(0, 1). Show that y = F⁻¹(u) has distribution
function F, and that v = F(z) is uniform.
"""

from sympy import Symbol

from bayes_sym import Model, Sheet

LAWS = ("z ~ Exponential(rate=a)", "z ~ Lomax(a, scale=b)")


def solve(sheet: Sheet) -> None:
    sheet.note("Below, F(t) is written as the probability of z ≤ t, and F⁻¹(s) as the s quantile of z.")

    inverses = {law: Model(law).derive("Quantile(u)[z]", verify=False).expression for law in LAWS}
    sheet.prove(
        "inverse_transform",
        [Model(f"{law}; u ~ Uniform(0, 1); y = {inverse}; assume t > 0") for law, inverse in inverses.items()],
        ("P[y <= t] = P[u <= P[z <= t]]", "apply F, which is increasing, to both sides of F⁻¹(u) ≤ t"),
        ("= P[z <= t]", "u is uniform"),
        title="From a uniform variable to any other",
    )

    cdfs = {law: Model(law).derive("P[z <= t]", verify=False).expression.subs(Symbol("t"), Symbol("z")) for law in LAWS}
    sheet.prove(
        "uniformity",
        [Model(f"{law}; v = {cdf}; assume 0 < s < 1") for law, cdf in cdfs.items()],
        ("P[v <= s] = P[z <= Quantile(s)[z]]", "apply F⁻¹ to both sides of F(z) ≤ s"),
        ("= s", "F(F⁻¹(s)) = s"),
        title="From any variable to a uniform one",
    )
