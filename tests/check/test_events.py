"""A formula for the probability of an event is meant at the values that the variable can take."""

import pytest

from bayes_sym import check_claim, check_text


@pytest.mark.parametrize(
    ("model", "right", "wrong"),
    [
        ("x ~ Binomial(n, p)", "P[x = k] = binomial(n, k)*p^k*(1 - p)^(n - k)", "P[x = k] = p^k*(1 - p)^(n - k)"),
        ("x ~ Poisson(l)", "P[x = k + 1] = P[x = k]*l/(k + 1)", "P[x = k + 1] = P[x = k]*l/k"),
        ("x ~ Uniform(0, s)", "P[x <= t] = t/s", "P[x <= t] = t^2/s^2"),
        ("x ~ Uniform(0, s)", "P[x <= t] = max(0, min(t/s, 1))", "P[x <= t] = max(0, min(t/s, 2))"),
        ("x ~ Beta(a, 1)", "P[u < x < v] = v^a - u^a", "P[u < x < v] = u^a - v^a"),
        ("x ~ Beta(a, 1)", "P[x^2 < c] = c^(a/2)", "P[x^2 < c] = c^(2*a)"),
        ("x ~ Uniform(0, 1); y ~ Uniform(0, 1)", "P[x*y <= z] = z - z*log(z)", "P[x*y <= z] = z + z*log(z)"),
        ("x ~ Uniform(0, 1); y ~ Uniform(0, 1)", "P[min(x, y) > z] = (1 - z)^2", "P[min(x, y) > z] = 1 - z^2"),
        ("x ~ Beta(a, 1)", "1 - P[x^2 > c] = c^(a/2)", "1 - P[x^2 > c] = c^a"),
        ("x ~ Bernoulli(p)", "P[x <= k] = 1 - p + k*p", "P[x <= k] = 1 - p"),
        (
            "x ~ Poisson(a); y ~ Poisson(b)",
            "P[x + y = r] = exp(-a - b)*(a + b)^r/factorial(r)",
            "P[x + y = r] = exp(-a - b)*(a*b)^r/factorial(r)",
        ),
        ("x ~ Exponential(rate=l)", "P[x > t] = exp(-l*t)", "P[x > t] = 1 - exp(-l*t)"),
    ],
)
def test_claims(model, right, wrong):
    assert check_claim(right, model).status.value == "verified"
    assert check_claim(wrong, model).status.value == "refuted"


@pytest.mark.parametrize(
    ("law", "right", "wrong"),
    [
        (r"\text{Uniform}(0, \theta)", r"P(X \le t) = t/\theta", r"P(X \le t) = \theta/t"),
        (r"\text{Geometric}(p)", "P(X > t) = (1-p)^t", "P(X > t) = p^t"),
        (r"\text{Geometric}(p)", r"P(X > s + t \mid X > s) = (1-p)^t", r"P(X > s + t \mid X > s) = (1-p)^s"),
    ],
)
def test_documents(law, right, wrong):
    verdicts = [check_text(rf"Let $X \sim {law}$. Then $${step}$$").status.value for step in (right, wrong)]
    assert verdicts == ["verified", "refuted"]


def test_a_stated_value_outside_the_support_is_still_judged():
    assert check_claim("P[x <= t] = t/s", "x ~ Uniform(0, s)", assume="t > s").status.value == "refuted"


def test_the_range_is_shown_with_the_verdict():
    assert "t within the range of the event" in check_claim("P[x <= t] = t/s", "x ~ Uniform(0, s)").text(True)


def test_a_formula_for_part_of_the_range_is_refuted():
    assert check_claim("P[x + y <= s] = s^2/2", "x ~ Uniform(0, 1); y ~ Uniform(0, 1)").status.value == "refuted"
