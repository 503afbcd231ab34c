"""A law from its mean and variance. SciPy's moments are the reference."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, Symbol

from bayes_sym import DoesNotExist, InputError, elicit

LAWS = [
    "Gamma(a, rate=b)",
    "Gamma(a, scale=s)",
    "InverseGamma(a, scale=b)",
    "InverseGaussian(a, b)",
    "Laplace(a, scale=s)",
    "LogNormal(a, sd=s)",
    "Lomax(a, s)",
    "NegativeBinomial(r, p)",
    "Normal(a, precision=t)",
    "Pareto(a, b)",
    "StudentT(5, a, scale=s)",
    "Uniform(a, b)",
]


@pytest.mark.parametrize("law", LAWS)
def test_in_symbols_and_then_at_numbers(law):
    general = elicit(f"x ~ {law}", mean="m", variance="v")
    assert general.verified
    assert general.at(m=2, v=5).to_scipy().stats() == pytest.approx((2, 5))


@pytest.mark.parametrize(
    ("law", "mean", "variance"),
    [
        ("Weibull(k, scale=s)", 2, 3),
        ("Binomial(n, p)", 2, 1),
        ("BetaBinomial(10, a, b)", 4, 5),
        ("DiscreteUniform(a, b)", 3, 2),
        ("Uniform(a, b)", -4, 3),
    ],
)
def test_from_numbers(law, mean, variance):
    found = elicit(f"x ~ {law}", mean, variance)
    assert found.verified
    assert found.to_scipy().stats() == pytest.approx((mean, variance))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(*[st.fractions(min_value=0.125, max_value=200, max_denominator=8).map(Rational)] * 2)
def test_a_beta_is_recovered_from_its_moments(p, q):
    found = elicit("theta ~ Beta(p, q)", p / (p + q), p * q / ((p + q) ** 2 * (p + q + 1)))
    assert found.verified
    assert found.parameters == {"a": p, "b": q}


def test_other_constants_stay_symbols():
    found = elicit("x ~ StudentT(nu, loc, scale2=s)", 0, Symbol("v", positive=True), parameters=["loc", "s"])
    nu, v = Symbol("nu"), Symbol("v")
    assert found.verified
    assert (found.definitions[Symbol("s")] - v * (nu - 2) / nu).cancel() == 0


@pytest.mark.parametrize(
    ("law", "mean", "variance", "cause"),
    [
        ("Beta(p, q)", 0.4, 0.24, r"variance < mean\*\(1 - mean\)"),
        ("Beta(p, q)", 1.5, 0.01, "mean < 1"),
        ("Gamma(a, rate=b)", 1, 0, "variance > 0"),
        ("NegativeBinomial(r, p)", 3, 2, "mean < variance|variance > mean"),
        ("Binomial(n, p)", 2, 1.3, "integer"),
        ("Cauchy(m, scale=s)", 0, 1, "does not exist"),
    ],
)
def test_moments_that_no_member_has(law, mean, variance, cause):
    with pytest.raises(DoesNotExist, match=cause):
        elicit(f"x ~ {law}", mean, variance)


@pytest.mark.parametrize(
    ("law", "mean", "variance", "cause"),
    [
        ("Poisson(r)", 1, 1, "two parameters"),
        ("Normal(m, var=v)", "m", 1, "in terms of m"),
        ("Normal(m, var=v)", [1, 2], 1, "number or a formula"),
        ("Normal(m, var=v)", "a > 1", 1, "number or a formula"),
        ("Normal(m, var=v)", "[1, 2]", 1, "number or a formula"),
        ("Normal(m, var=v)", 0, "oo", "number or a formula"),
        ("Weibull(k, scale=s)", "m", "v", "as numbers"),
    ],
)
def test_bad_input(law, mean, variance, cause):
    with pytest.raises(InputError, match=cause):
        elicit(f"x ~ {law}", mean, variance)
