"""Laws and moments of functions of the variables, and of the statistics of a plate. Each is a textbook result."""

import pytest

from bayes_sym import DoesNotExist, Model
from bayes_sym.render.text import text
from bayes_sym.results import Status
from bayes_sym.verify.judge import judge_step

RACE = "x ~ Exponential(rate=a); y ~ Exponential(rate=b)"
TRIALS = "p ~ Beta(a, b); x[i] ~ Bernoulli(p) for i in 1..n"
SAMPLE = "mu ~ Normal(m, var=w); x[i] ~ Normal(mu, var=v) for i in 1..n; xbar = mean(x)"
BOUNDED = "x[i] ~ Uniform(0, theta) for i in 1..n"
GEOMETRIC = "x ~ Geometric(p, start=1)"


@pytest.mark.parametrize(
    ("model", "query", "form"),
    [
        (f"{RACE}; z = min(x, y)", "z", "Exponential(rate=a + b)"),
        (RACE, "E[max(x, y)]", "1/a + a/(b*(a + b))"),
        (f"{GEOMETRIC}; y ~ Geometric(q, start=1); z = min(x, y)", "z", "Geometric(p + q - p*q, start=1)"),
        ("x ~ Uniform(0, 1); y ~ Uniform(0, 1); w ~ Uniform(0, 1); z = max(x, y, w)", "z", "Beta(3, 1)"),
        (f"a ~ Gamma(c, rate=d); {RACE.replace('=b', '=a')}; z = min(x, y)", "a | z", "Gamma(c + 1, rate=d + 2*z)"),
        ("x ~ Exponential(rate=r); z = floor(x)", "z", "Geometric(1 - exp(-r), start=0)"),
        ("x ~ Normal(m, var=1); z = indicator(x > 0)", "z", "Bernoulli(Phi(m))"),
        ("z ~ Normal(0, 1); v ~ ChiSquared(nu); t = z/sqrt(v/nu)", "t", "StudentT(nu, 0, scale2=1)"),
        ("x ~ Normal(0, 1); z = 2^(c*x)", "z", "LogNormal(0, var=c^2*log(2)^2)"),
        ("x ~ Normal(0, 1); z = abs(exp(x))", "z", "LogNormal(0, var=1)"),
        ("x ~ Normal(0, var=v)", "E[x^(2*k)]", "2^k*v^k*gamma(k + 1/2)/sqrt(pi)"),
        ("x ~ Normal(0, var=v)", "E[x^(2*k + 1)]", "0"),
        ("x ~ Uniform(0, 1)", "E[2^indicator(x < 1/3)]", "4/3"),
        ("p ~ Beta(a, b); x ~ Binomial(n, p); odds = p/(1 - p)", "E[x | odds]", "n*odds/(odds + 1)"),
        ("r ~ Gamma(a, rate=b); x ~ Poisson(r); u = log(r)", "x | u", "Poisson(exp(u))"),
        (GEOMETRIC, "P[x >= k]", "(1 - p)^(k - 1)"),
        (TRIALS, "p | sum(x) = k", "Beta(a + k, b + n - k)"),
        (f"{TRIALS}; s = sum(x)", "s", "BetaBinomial(n, a, b)"),
        (SAMPLE, "xbar", "Normal(m, var=(v + n*w)/n)"),
        (SAMPLE, "E[sum((x[i] - xbar)^2 for i in 1..n)]", "v*(n - 1)"),
        ("x[i] ~ Exponential(rate=r) for i in 1..2; s = sum(x)", "s", "Gamma(2, rate=r)"),
        ("x[i] ~ Geometric(p, start=1) for i in 1..3; s = sum(x)", "s", "Shifted(NegativeBinomial(3, p), 3, 1)"),
        ("x[i] ~ Poisson(r*t[i]) for i in 1..2; s = sum(x)", "s", "Poisson(r*sum(t[i] for i in 1..2))"),
        ("x[i] ~ Pareto(a, b) for i in 1..n; z = min(x)", "z", "Pareto(a*n, b)"),
        (BOUNDED, "E[max(x)]", "n*theta/(n + 1)"),
        (f"theta ~ Pareto(a, b); {BOUNDED}; t = max(x)", "theta | t", "Pareto(a + n, max(b, t))"),
        ("x[i] ~ DiscreteUniform(1, N) for i in 1..n; m = max(x)", "m", "(m/N)^n - ((m - 1)/N)^n"),
    ],
)
def test_form(model, query, form):
    result = Model(model).derive(query, digits=10)
    assert text(result.law or result.expression) == form
    assert result.verified, result.verdict.reason


@pytest.mark.parametrize(
    ("model", "query", "at", "value"),
    [
        # ½ E max(y, 0) + ½ E max(y, 1) = φ(0)/2 + (Φ(1) + φ(1))/2.
        ("x ~ Normal(0, 1); y ~ Normal(0, 1)", "E[max(indicator(x < 0), y)]", {}, 0.7411288754),
        # 1 − P(x = 0) − P(y = 0) + P(both) − P(x = y = 1), and the slope of x·y may be zero.
        ("x ~ Binomial(2, 1/2); y ~ Poisson(1)", "P[x*y > 1]", {}, 0.2901506985),
        (GEOMETRIC, "P[x > m + k | x > m]", {"p": 0.5, "m": 3, "k": 2}, 0.25),
        ("x ~ Poisson(l); z = 2*x", "z", {"l": 1, "z": 3}, 0),
        ("p ~ Beta(2, 4); odds = p/(1 - p)", "odds", {"odds": 2}, 40 / 729),
        ("x[i] ~ Beta(1, 2) for i in 1..2; z = max(x)", "E[z]", {}, 7 / 15),
    ],
)
def test_value(model, query, at, value):
    result = Model(model).derive(query, at=at, digits=10)
    assert float(result.value) == pytest.approx(value, rel=1e-9)
    assert result.verified, result.verdict.reason


@pytest.mark.parametrize(("model", "query"), [(TRIALS, "p | sum(x) = k"), (BOUNDED, "E[max(x)]")])
def test_the_steps_through_a_statistic_hold_under_the_whole_model(model, query):
    derivation = Model(model).derive(query, verify=False).answer.derivation
    claim = derivation.claim
    assert len(derivation.steps) > 2
    for step in derivation.steps:
        verdict = judge_step(
            derivation.network, step, claim.conditions + claim.support, claim.definitions, 10, points=4
        )
        assert verdict.status is Status.VERIFIED, (step, verdict.reason)


def test_a_variable_of_integration_is_no_centre_of_symmetry():
    result = Model("x ~ Beta(a, b); y ~ Normal(0, 1); z = y - x").derive("Median[z]", verify=False)
    assert not result.closed_form


def test_a_sum_does_not_run_up_to_a_variable_that_is_gone():
    model = Model("u ~ NegativeBinomial(2, 1/2); x ~ Binomial(u, 1/4)")
    assert "u" not in map(str, model.derive("E[u | c*x^3 + x > 1]", verify=False).answer.claim.formula.free_symbols)


def test_a_cut_kernel_puts_no_cap_on_the_sample_size():
    result = Model("u ~ Rayleigh(b); x[i] ~ Uniform(0, u) for i in 1..n").derive("u | x", verify=False)
    assert "n < 2" not in map(text, result.conditions)


@pytest.mark.parametrize(
    ("model", "query"),
    [
        ("x ~ Normal(0, 1); k ~ Bernoulli(p); z = k*x", "z"),
        ("x ~ Normal(0, 1); z = log(x)", "z"),
        ("x ~ Poisson(5/2); z = 2*x", "Mode[z]"),
    ],
)
def test_no_formula_is_offered_where_the_change_of_variable_does_not_hold(model, query):
    assert "no formula was derived" in Model(model).derive(query, digits=10).verdict.reason


def test_a_count_at_a_pole_is_refused_unless_it_is_ruled_out():
    model = Model("k ~ Poisson(l); x ~ Binomial(k, p); z = 1/k")
    with pytest.raises(DoesNotExist, match="no value at k = 0"):
        model.derive("P[z > 1/3]")
    assert model.derive("E[z | x = 2]", digits=10).verified


def test_a_density_with_no_formula_still_has_a_value():
    result = Model("x ~ Normal(0, 1); k ~ Bernoulli(1/2); z = k*x").derive("z", at={"z": 1}, digits=10)
    assert float(result.value) == pytest.approx(0.2419707245 / 2, rel=1e-9)
