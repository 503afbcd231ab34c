"""The prior predictive.

Let θ ~ Beta(p, q) and x | θ ~ Binomial(n, θ). Find the law of x, by mixing over θ and again from Bayes' theorem. What
is it for one trial? Find the joint law of x and θ, and that of two counts that share θ.
"""

from sympy import powsimp

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q); x ~ Binomial(n, theta)")
    sheet.derive("predictive", model, "x", title="By mixing")

    prior, likelihood, posterior = (
        model.derive(q, verify=False).expression for q in ("theta", "x | theta", "theta | x")
    )
    sheet.prove(
        "from_bayes_theorem",
        model,
        ("p(x) = p(theta)*p(x | theta)/p(theta | x)", "Bayes' theorem, at any θ"),
        (f"= {powsimp(prior * likelihood / posterior)}", "the powers of θ and 1 − θ cancel"),
        title="As prior times likelihood over posterior",
    )
    sheet.derive("joint", model, "x, theta", title="The joint law of x and θ")

    sheet.derive("one_trial", Model("theta ~ Beta(p, q); x ~ Binomial(1, theta)"), "x", steps=False)
    sheet.derive("two_counts", Model(f"{model.text}; y ~ Binomial(m, theta)"), "x, y")
    sheet.note("This is no product of a function of x and one of y: the counts are independent only given θ.")
