"""Exponential families.

A density h(x) ∏ gⱼ(θ) exp(c(θ)·t(x)) belongs to an exponential family, with A(θ) = −Σ log gⱼ(θ). Find these parts for
the Poisson distribution, with the likelihood of n draws and its sufficient statistic. Show that the prior ∝ ∏ gⱼ^δⱼ
exp(c·b) is conjugate, and find its update. Is Uniform(0, θ) such a family?
"""

from bayes_sym import DoesNotExist, Sheet, exponential_family


def solve(sheet: Sheet) -> None:
    poisson = exponential_family("x ~ Poisson(theta)")
    sheet.add("form", poisson.result("Exponential form"), title="The Poisson as an exponential family")
    sheet.add("log_partition", poisson.result("Log-partition function"), title="The function A")
    sheet.add("likelihood", poisson.result("Likelihood"), title="The likelihood of n draws")
    sheet.note(
        "In any such family, n draws raise each gⱼ to the power n and turn t(x) into Σt(xᵢ), which is therefore "
        "sufficient. The prior has the same factors, so multiplying adds n to each δⱼ and Σt(xᵢ) to b."
    )
    sheet.add("update", poisson.result("Conjugate update"), title="Prior times likelihood")
    sheet.add("prior", poisson.result("Conjugate prior"), title="The natural conjugate prior")

    try:
        exponential_family("x ~ Uniform(0, theta)")
    except DoesNotExist:
        sheet.note(
            "Uniform(0, θ) is no exponential family. The form above vanishes only where h(x) does, whatever θ is, "
            "so it needs a support that is free of θ."
        )
