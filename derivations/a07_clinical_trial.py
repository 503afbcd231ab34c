"""A clinical trial, updated twice.

The chance θ that a treatment works has prior Beta(4.4, 6.6). It works for 34 of 70 patients, and then for 37 of 70
more. After each stage find the posterior, its mean and its variance, and compare the mean with the maximum likelihood
estimate. Show that updating in turn is the same as updating at once.
"""

from sympy import Rational

from bayes_sym import Model, Sheet

STAGES = "x ~ Binomial(70, theta); y ~ Binomial(70, theta)"


def solve(sheet: Sheet) -> None:
    trial, flat = Model(f"theta ~ Beta(4.4, 6.6); {STAGES}"), Model(f"theta ~ Uniform(0, 1); {STAGES}")
    densities = {"prior": trial.derive("theta")}

    for stage, data in (("first", "x = 34"), ("second", "x = 34, y = 37")):
        after = f"after the {stage} stage"
        densities[after] = sheet.derive(f"{stage}_posterior", trial, f"theta | {data}", title=f"Posterior {after}")
        mean = sheet.derive(f"{stage}_mean", trial, f"E[theta | {data}]", title="Its mean", steps=False)
        sheet.derive(f"{stage}_variance", trial, f"Var[theta | {data}]", title="Its variance", steps=False)
        title = "Maximum likelihood: the mode under a flat prior"
        mle = sheet.derive(f"{stage}_mle", flat, f"Mode[theta | {data}]", title=title, steps=False)

        exact = mean.expression, mle.expression
        rounded = (Rational(round(1000 * estimate), 1000) for estimate in exact)
        gap, rough_gap = (float(abs(bayes / classical - 1)) for bayes, classical in (exact, rounded))
        sheet.note(
            f"The mean differs from the maximum likelihood estimate by {gap:.2%} of the latter, "
            f"or by {rough_gap:.2%} if both are first rounded to three decimals."
        )
    sheet.figure("densities", densities, "The prior, and the posterior after each stage.")

    both = Model("theta ~ Beta(p, q); x ~ Binomial(n, theta); y ~ Binomial(m, theta)")
    a, b = both.derive("theta | x", verify=False).parameters.values()
    second = Model(f"theta ~ Beta({a}, {b}); y ~ Binomial(m, theta)")
    sheet.derive("in_turn", second, "theta | y", title="In turn: the first posterior is the second prior")
    sheet.derive("at_once", both, "theta | x, y")
