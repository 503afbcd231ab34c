"""The Beta integral and moments.

Write B(p, q) = ∫ θ^(p−1) (1 − θ)^(q−1) dθ in terms of Γ. For θ ~ Beta(p, q), find the k-th moment, and from it the mean
and the variance.
"""

from sympy import beta, factor, gamma, symbols

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q)")
    p, q = symbols("p q")

    sheet.note("In Γ(p)Γ(q) = ∫∫ s^(p−1) t^(q−1) e^(−s−t) ds dt put s = rθ and t = r(1 − θ), with Jacobian r.")
    sheet.prove(
        "beta_integral",
        model,
        (
            "gamma(p)*gamma(q) = integral(r^(p + q - 1)*exp(-r) for r in 0..oo)"
            " * integral(theta^(p - 1)*(1 - theta)^(q - 1) for theta in 0..1)",
            "the double integral separates",
        ),
        ("= gamma(p + q)*beta(p, q)", "the definitions of Γ and B"),
        (f"beta(p, q) = {beta(p, q).rewrite(gamma)}", "divide"),
        title="The Beta integral",
    )

    moment = sheet.derive("moment", model, "E[theta^k]", title="The k-th moment")
    sheet.note("Here (a)_k = Γ(a + k)/Γ(a) is the rising factorial.")
    first, second = (moment.at(k=k).expression for k in (1, 2))
    sheet.claim("mean", model, "E[theta]", first, because="put k = 1")
    sheet.prove(
        "variance",
        model,
        ("Var[theta] = E[theta^2] - E[theta]^2", "expand the square"),
        (f"= {second} - ({first})^2", "put k = 2 and k = 1"),
        (f"= {factor(second - first**2)}", "simplify"),
    )
