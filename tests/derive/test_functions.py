"""Values, steps and refusals for functions of the variables, and of the statistics of a plate."""

import pytest
from sympy import Rational

from bayes_sym import DoesNotExist, InputError, Model
from bayes_sym.render.text import text

TRIALS = "p ~ Beta(a, b); x[i] ~ Bernoulli(p) for i in 1..n"
BOUNDED = "x[i] ~ Uniform(0, theta) for i in 1..n"
GEOMETRIC = "x ~ Geometric(p, start=1)"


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
        ("x ~ Uniform(a, b); z = log(x)", "z"),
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


@pytest.mark.parametrize(
    ("function", "query", "where"),
    [("log(y) - log(x)", "z", "x < 0"), ("sqrt(1 - x)", "P[z > 1]", "x > 1"), ("y + log(x)", "Median[z]", "x < 0")],
)
def test_a_root_or_logarithm_of_what_can_be_negative_is_refused(function, query, where):
    with pytest.raises(DoesNotExist, match=f"no value for {where}"):
        Model(f"x ~ Normal(m, var=v); y ~ Gamma(3, rate=1); z = {function}").derive(query, verify=False)


@pytest.mark.parametrize("query", ["P[log(x) > 0 | x > 0]/2", "P[x > 0 and log(x) > 0]"])
def test_an_event_may_keep_a_logarithm_defined(query):
    # 1 − Φ(1).
    assert float(Model("x ~ Normal(0, 1)").derive(query, digits=10).value) == pytest.approx(0.1586552539, rel=1e-9)


def test_a_law_with_an_atom_gets_no_density():
    model = Model("x ~ Uniform(0, 1); y ~ Binomial(3, p); z = x*y")
    assert not model.derive("z", verify=False).closed_form
    assert model.derive("z | y > 0", digits=10).verified


def test_millions_of_counts_are_not_multiplied_out():
    model = Model("p ~ Dirichlet([1, 2, 3]); x ~ Multinomial(30000000, p)")
    data = "x = [9999999, 10000000, 10000001]"
    assert float(model.derive(f"E[p[1] | {data}]", verify=False).value) == pytest.approx(10000000 / 30000006)
    assert model.derive(f"p | {data}", verify=False).parameters["a"].args == (10000000, 10000002, 10000004)


@pytest.mark.parametrize(
    ("model", "query"), [("u ~ Uniform(1, 2)", "P[u > 2/diff(3, u)]"), ("u ~ Uniform(1, 2/diff(3, a))", "u")]
)
def test_a_derivative_that_is_a_zero_divisor_is_refused(model, query):
    with pytest.raises(InputError, match="undefined"):
        Model(model).derive(query)


def test_a_density_with_no_formula_still_has_a_value():
    result = Model("x ~ Normal(0, 1); k ~ Bernoulli(1/2); z = k*x").derive("z", at={"z": 1}, digits=10)
    assert float(result.value) == pytest.approx(0.2419707245 / 2, rel=1e-9)


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        # κ′ = 5, m′ = 2, a′ = 7/2 and b′ = 2 + 4·25/10 = 12.
        ("m | x = 6", (7, 2, Rational(24, 35))),
        ("y | x = 6", (7, 2, Rational(144, 35))),
        ("x", (6, 1, Rational(5, 6))),
    ],
)
def test_a_normal_gamma_model_in_numbers_gives_a_t(query, parameters):
    prior = "t ~ Gamma(3, rate=2); m ~ Normal(1, precision=4*t)"
    result = Model(f"{prior}; x ~ Normal(m, precision=t); y ~ Normal(m, precision=t)").derive(query, digits=10)
    assert result.verified
    assert (result.family, result.law.values) == ("StudentT", parameters)
