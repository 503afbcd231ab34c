"""A uniform distribution with both ends unknown.

Let x₁, …, xₙ ~ Uniform(θ₁, θ₂). Is this an exponential family? Find the likelihood, a sufficient statistic and the
maximum likelihood estimate. Under a bilateral Pareto prior, find the posterior, its marginals and their means.
"""

from bayes_sym import DoesNotExist, Model, Sheet, exponential_family

SAMPLE = "x[i] ~ Uniform(theta_1, theta_2) for i in 1..n"


def solve(sheet: Sheet) -> None:
    try:
        exponential_family(SAMPLE)
    except DoesNotExist:
        sheet.note("It is no exponential family, as its support depends on θ₁ and θ₂.")

    flat = Model(f"(theta_1, theta_2) ~ Kernel(1, [-oo, oo], [-oo, oo]); {SAMPLE}")
    sheet.derive("likelihood", flat, "x | theta_1, theta_2")
    sheet.derive("kernel", flat, "theta_1, theta_2 | x", title="The likelihood, normalised by a flat prior")
    sheet.note("So (x₍₁₎, x₍ₙ₎) is sufficient. Whatever one end is, the likelihood grows as the other closes in.")
    sheet.derive("mle_lower", flat, "Mode[theta_1 | theta_2, x]", title="The estimate of θ₁", steps=False)
    sheet.derive("mle_upper", flat, "Mode[theta_2 | theta_1, x]", title="The estimate of θ₂", steps=False)

    model = Model(f"(theta_1, theta_2) ~ BilateralPareto(alpha, b_1, b_2); {SAMPLE}")
    sheet.derive("posterior", model, "theta_1, theta_2 | x")
    for name, end, shown in (("lower", "theta_1", "θ₁"), ("upper", "theta_2", "θ₂")):
        sheet.derive(name, model, f"{end} | x", title=f"The marginal of {shown}", steps=False)
        sheet.derive(f"{name}_mean", model, f"E[{end} | x]", title="Its mean", steps=False)
