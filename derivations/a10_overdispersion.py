"""Overdispersion.

Let θ ~ Beta(p, q) and x | θ ~ Binomial(n, θ). Compare the variance of x with that of a binomial count y of the same
mean.
"""

from sympy import Symbol, factor

from bayes_sym import Model, Sheet

MIXED = "theta ~ Beta(p, q); x ~ Binomial(n, theta)"


def solve(sheet: Sheet) -> None:
    chance = Model(MIXED).derive("E[theta]", verify=False).expression
    model = Model(f"{MIXED}; y ~ Binomial(n, {chance}); assume n >= 1")

    mixed = sheet.derive("mixed", model, "Var[x]", title="The variance of x", steps=False).expression
    fixed = sheet.derive("fixed", model, "Var[y]", title="The variance of y", steps=False).expression
    ratio = sheet.claim("ratio", model, "Var[x]/Var[y]", factor(mixed / fixed), title="Their ratio").expression

    sheet.claim("excess", model, "Var[x]/Var[y] - 1", factor(ratio - 1), title="Its excess over 1")
    sheet.note(
        f"The ratio is {factor(ratio.subs(Symbol('n'), 1))} at n = 1, where both laws are Bernoulli. "
        "For n > 1 the excess is positive: trials that share an unknown θ are positively correlated."
    )
