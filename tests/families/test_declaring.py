"""A family of the user's own works everywhere, and one that is no distribution is refused where it is declared."""

import math
import pickle
import subprocess
import sys

import pytest
from sympy import Function, Rational, Sum, Symbol, exp, log, oo, pi, sqrt, symbols

import bayes_sym
from bayes_sym import Family, InputError, Integers, Interval, Model, Parameter
from bayes_sym.families import families, own_families

POSITIVE = Interval(0, oo)


@pytest.fixture(autouse=True)
def _forgotten_afterwards():
    with own_families():
        yield


@pytest.fixture
def maxwell():
    class Maxwell(Family):
        parameters = (Parameter("rate", POSITIVE),)
        notation = "Max"

        def support(self):
            return POSITIVE

        def density(self, x):
            (rate,) = self.values
            return sqrt(2 / pi) * rate ** (3 / 2) * x**2 * exp(-1 / 2 * rate * x**2)

        def scipy(self, stats, rate):
            return stats.maxwell(scale=rate**-0.5)

    return Maxwell


def declare(name="Mine", **changes):
    """An exponential distribution, with the changes. None leaves a part out."""
    body = {
        "parameters": (Parameter("a", POSITIVE),),
        "support": lambda self: POSITIVE,
        "density": lambda self, x: self.values[0] * exp(-self.values[0] * x),
    }
    return type(name, (Family,), {part: value for part, value in (body | changes).items() if value is not None})


def test_as_a_likelihood(maxwell):
    posterior = Model("r ~ Gamma(a, rate=b); x ~ Maxwell(r)").derive("r | x")
    a, b, x = symbols("a b x")
    assert posterior.verified
    assert posterior.parameters == {"shape": a + Rational(3, 2), "rate": b + x**2 / 2}


def test_as_a_prior_and_a_recognised_posterior(maxwell):
    posterior = Model("s ~ Maxwell(r); x ~ Exponential(rate=s^2)").derive("s | x > 2")
    assert posterior.verified
    assert posterior.law == maxwell(Symbol("r") + 4)
    assert r"\operatorname{Max}(r + 4)" in posterior.latex()
    assert posterior.at(r=5).to_scipy().mean() == pytest.approx(2 / 3 * math.sqrt(2 / math.pi))
    assert pickle.loads(pickle.dumps(posterior)).law == posterior.law


def test_pythons_fractions_stay_exact_at_numbers(maxwell):
    result = Model("x ~ Kernel(x^2*exp(-x^2), 0, oo)").derive("x")
    assert result.verified
    assert result.law == maxwell(2)


def test_in_a_document_a_divergence_and_a_claim(maxwell):
    assert "1 verified, 0 refuted" in str(bayes_sym.check_text(r"Let $x \sim \mathrm{Maxwell}(r)$. $$E[x^2] = 3/r$$"))
    assert bayes_sym.kl("Maxwell(a)", "Maxwell(b)").verified
    assert not Model("x ~ Maxwell(r)").claim("E[x^2]", "2/r").verified


def test_on_counts():
    def density(self, x):
        (p,) = self.values
        return -(p**x) / (x * log(1 - p))

    declare(parameters=(Parameter("p", Interval(0, 1)),), support=lambda self: Integers(1, oo), density=density)
    mean = Model("x ~ Mine(1/2)").derive("E[x]")
    assert mean.verified
    assert float(mean.value) == pytest.approx(1 / math.log(2))


def test_an_index_in_the_density_does_not_capture_a_name_of_the_model():
    k = Symbol("k")
    mine = declare(density=lambda self, x: Sum(k * self.values[0] * exp(-k * self.values[0] * x), (k, 1, 2)) / 2)
    assert k in mine(k).density(Symbol("x")).free_symbols


def test_in_an_exercise(tmp_path):
    (tmp_path / "mine.py").write_text(
        '''"""The Lindley distribution."""
from sympy import exp, oo
from bayes_sym import Family, Interval, Model, Parameter

class Lindley(Family):
    parameters = (Parameter("r", Interval(0, oo)),)
    def support(self):
        return Interval(0, oo)
    def density(self, x):
        (r,) = self.values
        return r**2 / (1 + r) * (1 + x) * exp(-r * x)

def solve(sheet):
    sheet.derive("posterior", Model("s ~ Lindley(r); x ~ Exponential(rate=s)"), "s | x > 1")
'''
    )
    command = [sys.executable, "-m", "bayes_sym", "regenerate", "mine.py", "--no-pdf"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert any(r"\operatorname{Lindley}(r + 1)" in page.read_text("utf-8") for page in tmp_path.glob("out/**/*.tex"))


def test_a_notebook_may_declare_it_again():
    declare()
    again = declare(density=lambda self, x: exp(-x / self.values[0]) / self.values[0])
    assert families()["Mine"] is again
    assert Model("x ~ Mine(4)").derive("E[x]").expression == 4


def test_own_families_forgets_it():
    with own_families():
        declare()
    assert "Mine" not in families()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"density": None}, "needs a method density"),
        ({"support": None}, "needs a method support"),
        ({"support": POSITIVE}, "needs a method support"),
        ({"support": lambda self: (0, oo)}, "support must be a set"),
        ({"name": "Gamma"}, "already has that name"),
        ({"name": "Kernel"}, "already has that name"),
        ({"name": "mine"}, "capital"),
        ({"aliases": ("Exp",)}, "Exp already stands for Exponential"),
        ({"parameters": Parameter("a", POSITIVE)}, "with the comma"),
        ({"parameters": (Parameter("a", POSITIVE),) * 2}, "a name of its own"),
        ({"parameters": (Parameter("a", (0, oo)),)}, "domain of a"),
        ({"density": lambda self, x: math.exp(-x)}, "not those of math"),
        ({"density": lambda self, x: Symbol("a") * exp(-Symbol("a") * x)}, "none of its parameters"),
        ({"density": lambda self, x: math.sqrt(2 / math.pi) * exp(-(x**2) / 2)}, "rounded number"),
        ({"density": lambda self, x: exp(-self.values[0] * x)}, "at a = 3, its mass is 0.333333, not 1"),
        ({"density": lambda self, x: (1 + Rational(1, 10**20)) * exp(-x)}, "only nearly 1"),
        ({"density": lambda self, x: 1 / (1 + x)}, "diverges"),
        ({"density": lambda self, x: (self.values[0] - 1) * (1 + x) ** -self.values[0]}, "diverges"),
        ({"density": lambda self, x: 8 * exp(-2 * x) - 3 * exp(-x)}, "negative"),
        ({"density": lambda self, x: Function("f")(x)}, "could not be confirmed"),
        ({"cdf": lambda self, x: exp(-self.values[0] * x)}, "cdf is not the integral"),
    ],
)
def test_a_bad_declaration_is_refused_and_not_registered(changes, cause):
    before = dict(families())
    with pytest.raises(InputError, match=cause):
        declare(**changes)
    assert families() == before
