"""Transformations that are flat in places, and regions whose edges cannot be solved for."""

import pytest

from bayes_sym import Model
from bayes_sym.results import Status

RACE = "x ~ Exponential(rate=a); y ~ Exponential(rate=b)"
CENSORED = "r ~ Gamma(a, rate=b); x ~ Exponential(rate=r); z = min(x, 2)"
PAIR = "x ~ Gamma(4, rate=3); y ~ Exponential(rate=2)"


@pytest.mark.parametrize(
    ("model", "query", "right", "wrong"),
    [
        (f"{RACE}; z = min(x, y)", "z", "Exponential(rate=a + b)", "b*exp(-(a + b)*z)*indicator(z > 0)"),
        (f"{RACE}; z = min(x, y)", "P[x < y | z]", "a/(a + b)", "0"),
        (
            f"{RACE}; z = x*indicator(x < y) + y*indicator(x >= y)",
            "z",
            "Exponential(rate=a + b)",
            "Exponential(rate=a)",
        ),
        (
            f"{RACE}; d ~ Bernoulli(p); z = d*x + (1 - d)*y",
            "z",
            "p*Exponential(rate=a) + (1 - p)*Exponential(rate=b)",
            "Exponential(rate=b)",
        ),
        (CENSORED, "r | z = 2", "Gamma(a, rate=b + 2)", "Gamma(a + 1, rate=b + 2)"),
        (CENSORED, "r | z = 1", "Gamma(a + 1, rate=b + 1)", "Gamma(a, rate=b + 1)"),
        ("x ~ Exponential(rate=r); z = floor(x)", "z", "Geometric(1 - exp(-r), start=0)", "Poisson(1/r)"),
        ("x[i] ~ Uniform(0, 1) for i in 1..5", "E[max(x)]", "5/6", "4/5"),
        (PAIR, "P[x - floor(y) > 2]", "sum((1 - gammainc(4, 3*k + 6))*(1 - exp(-2))*exp(-2*k) for k in 0..oo)", "0"),
    ],
)
def test_the_right_answer_is_verified_and_a_part_of_it_refuted(model, query, right, wrong):
    statuses = [Model(model).claim(query, answer, digits=10).verdict.status for answer in (right, wrong)]
    assert statuses == [Status.VERIFIED, Status.REFUTED]


@pytest.mark.parametrize(
    ("model", "event"),
    [
        (PAIR, "x - y - exp(y) > 2"),
        (PAIR, "x + exp(x) - y - exp(y) > 9"),
        ("x ~ Normal(0, 1); y ~ Normal(0, 1)", "indicator(x + y >= 2/y) = 1"),
    ],
)
def test_a_region_that_is_hard_to_find_is_not_taken_for_empty(model, event):
    assert not Model(model).claim(f"P[{event}]", "0", digits=10).verified
