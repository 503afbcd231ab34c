"""Eliciting a Beta prior.

An expert states a mean μ and a variance σ² for θ. Which Beta distribution has them, and when is there one? Take μ = 0.4
and σ² = 0.02.
"""

from bayes_sym import Sheet, elicit


def solve(sheet: Sheet) -> None:
    prior = "theta ~ Beta(p, q)"
    sheet.add("prior", elicit(prior, mean="mu", variance="sigma^2"), title="The prior with given moments")
    sheet.add("example", elicit(prior, mean=0.4, variance=0.02))
