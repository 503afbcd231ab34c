"""Questions that cannot be answered as asked: the command exits with 2 and names the cause."""

import pytest
from typer.testing import CliRunner

from bayes_sym.cli.app import app

CASES = [
    pytest.param("r ~ Gamma(a, b); x ~ Poisson(r)", "r | x", {}, ["rate", "scale"], id="ambiguous-gamma"),
    pytest.param("x ~ Normal(m, s)", "Var[x]", {}, ["var", "sd", "precision"], id="ambiguous-normal"),
    pytest.param("theta ~ Betta(a, b)", "theta", {}, ["Betta", "Beta"], id="misspelt-family"),
    pytest.param("theta ~ Beta(a, b)", "thetta", {}, ["thetta"], id="unknown-variable"),
    pytest.param("left ~ Normal(right, var=1); right ~ Normal(left, var=1)", "left", {}, ["left", "right"], id="cycle"),
    pytest.param("hits ~ Poisson(1); hits ~ Poisson(2)", "hits", {}, ["hits"], id="defined-twice"),
    pytest.param("theta ~ Beta(a, b", "theta", {}, ["bracket"], id="unclosed-bracket"),
    pytest.param("x ~ Poisson(__import__('os').getpid())", "x", {}, ["__import__"], id="python-is-not-math"),
    pytest.param("x ~ Poisson(9^9^9^9)", "E[x]", {}, ["large"], id="huge-power"),
    pytest.param("theta ~ Beta(-1, 2)", "E[theta]", {}, ["Beta"], id="negative-shape"),
    pytest.param(
        "theta ~ Beta(p, q); hits ~ Binomial(n, theta)",
        "E[theta | hits]",
        {"p": "1", "q": "1", "n": "5", "hits": "7"},
        ["hits"],
        id="count-above-trials",
    ),
    pytest.param(
        "theta ~ Beta(1, 1); hits ~ Binomial(5, theta)", "theta | hits = 7", {}, ["hits"], id="impossible-event"
    ),
    pytest.param("x ~ StudentT(1, 0, scale=1)", "E[x]", {}, ["exist"], id="cauchy-mean"),
    pytest.param("x ~ StudentT(nu, 0, scale=1)", "Var[x]", {"nu": "1.5"}, ["nu > 2"], id="variance-needs-condition"),
    pytest.param(
        "x ~ Pareto(shape, m)", "E[x]", {"shape": "0.5", "m": "1"}, ["shape > 1"], id="pareto-mean-needs-condition"
    ),
    pytest.param(
        "theta ~ Kernel(1/(theta*(1 - theta)), 0, 1); x ~ Binomial(10, theta)",
        "theta | x = 0",
        {},
        ["improper"],
        id="improper-posterior",
    ),
    pytest.param("theta ~ 0.5*Beta(1, 2) + 0.6*Beta(2, 1)", "theta", {}, ["weights"], id="weights-do-not-sum"),
]


@pytest.mark.parametrize(("model", "query", "at", "words"), CASES)
def test_the_command_refuses(model, query, at, words):
    options = [f"--at={name}={value}" for name, value in at.items()]
    outcome = CliRunner().invoke(app, ["derive", model, query, *options], catch_exceptions=False)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert [word for word in words if word not in outcome.stderr] == []


@pytest.mark.parametrize(
    ("model", "query", "status"),
    [
        ("t ~ Beta(1, 2)", "E[log(oo - t)]", 2),
        ("u ~ Beta(1, 2); x ~ Geometric(1/2, start=0^u)", "u | x", 0),
        ("s ~ Kernel(diff(s^2, s), 0, 1)", "E[s]", 0),
        ("u ~ LogNormal(0, var=1)", "E[diff(u^2, u)]", 0),
        ("y ~ Bernoulli(p); x ~ Bernoulli(exp(-y))", "x", 0),
    ],
)
def test_odd_formulas_end_in_an_answer_or_in_an_error_of_our_own(model, query, status):
    outcome = CliRunner().invoke(app, ["derive", model, query], catch_exceptions=False)
    assert outcome.exit_code == status
    assert "bayes-sym failed" not in outcome.stderr
