"""The moment generating function of the beta-binomial.

Let θ ~ Beta(p, q) and x | θ ~ Binomial(n, θ). Find M(t) = E e^(tx) by averaging that of the binomial over θ. Find the
mean and the variance of x from its derivatives at 0.
"""

from sympy import Symbol, factor

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q); x ~ Binomial(n, theta)")
    given = sheet.derive("conditional_mgf", model, "MGF[x | theta]", title="Given θ").expression
    sheet.prove(
        "average",
        model,
        ("MGF[x] = E[MGF[x | theta]]", "average over θ last"),
        (f"= integral(({given})*pdf(Beta(p, q), theta) for theta in 0..1)", "put in the result above"),
        title="Averaged over θ",
    )
    sheet.note("This is Euler's integral for the hypergeometric function.")
    mgf = sheet.derive("mgf", model, "MGF[x]", title="The moment generating function", steps=False).expression

    t = Symbol("t")
    first, second = (mgf.diff(t, order).subs(t, 0).simplify() for order in (1, 2))
    sheet.claim("mean", model, "E[x]", first, because="M′(0)")
    sheet.prove(
        "variance",
        model,
        (f"Var[x] = {factor(second)} - ({first})^2", "M″(0) − M′(0)²"),
        (f"= {factor(second - first**2)}", "simplify"),
    )
