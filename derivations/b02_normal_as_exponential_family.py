"""The normal as an exponential family.

Write the normal density with mean μ and precision τ in exponential form. For n draws with mean x̄ and variance
S² = Σ(xᵢ − x̄)²/(n − 1), show that the sums of squares depend on the data only through x̄ and S².
"""

from bayes_sym import Model, Sheet, exponential_family

SAMPLE = """
    x[i] ~ Normal(mu, precision=tau) for i in 1..n
    x_bar = sum(x[i] for i in 1..n)/n
    S = sqrt(sum((x[i] - x_bar)^2 for i in 1..n)/(n - 1))
    assume n >= 2
"""


def solve(sheet: Sheet) -> None:
    normal = exponential_family("x ~ Normal(mu, precision=tau)")
    sheet.add("form", normal.result("Exponential form"), title="Exponential form")

    sample = Model(SAMPLE)
    sheet.prove(
        "about_mu",
        sample,
        (
            "sum((x[i] - mu)^2 for i in 1..n) = sum((x[i] - x_bar)^2 for i in 1..n)"
            " + 2*(x_bar - mu)*sum(x[i] - x_bar for i in 1..n) + n*(x_bar - mu)^2",
            "add and subtract x̄",
        ),
        ("= (n - 1)*S^2 + n*(x_bar - mu)^2", "deviations from the mean sum to 0"),
        title="The squares about μ",
    )
    sheet.prove(
        "about_zero",
        sample,
        ("(n - 1)*S^2 = sum(x[i]^2 for i in 1..n) - n*x_bar^2", "put μ = 0"),
        title="The squares about 0",
    )
