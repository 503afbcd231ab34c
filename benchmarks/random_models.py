"""Random models built from the families, with parameters scaled, shifted and inverted.

The tests use a few. ``python -m benchmarks random_models`` puts many to the engine and the verifier.
"""

import random
import signal
from collections import Counter

from bayes_sym import BayesSymError, Model
from benchmarks.timing import Row

MODELS = 600
SECONDS = 60

PRIORS = {
    "unit": [
        "Beta(a, b)",
        "Uniform(0, 1)",
        "Beta(2, b)",
        "Truncated(Beta(a, b), 0, 1/2)",
        "Kernel(1 + u*(1 - u), 0, 1)",
    ],
    "positive": [
        "Gamma(a, rate=b)",
        "Gamma(a, scale=b)",
        "InverseGamma(a, scale=b)",
        "Exponential(mean=b)",
        "Pareto(a, b)",
        "Lomax(a, b)",
        "ChiSquared(a)",
        "ScaledInverseChiSquared(a, b)",
        "InverseGaussian(a, b)",
        "GeneralizedInverseGaussian(m, a, b)",
        "Rayleigh(b)",
        "HalfNormal(sd=b)",
        "Weibull(a, scale=b)",
        "LogNormal(m, var=b)",
        "BetaPrime(a, b)",
        "Uniform(1, 1 + b)",
    ],
    "real": [
        "Normal(m, var=b)",
        "Normal(m, precision=b)",
        "Normal(0, sd=b)",
        "Laplace(m, scale=b)",
        "Uniform(m, m + b)",
    ],
    "count": [
        "Poisson(a)",
        "Binomial(N, 1/3)",
        "NegativeBinomial(a, 1/2)",
        "Geometric(1/3, start=1)",
        "BetaBinomial(N, a, b)",
    ],
}
SLOTS = {
    "unit": [
        "Bernoulli({})",
        "Binomial(k, {})",
        "Geometric({}, start=0)",
        "Geometric({}, start=1)",
        "NegativeBinomial(r, {})",
    ],
    "positive": [
        "Poisson({})",
        "Exponential(rate={})",
        "Exponential(mean={})",
        "Gamma(r, rate={})",
        "Gamma(r, scale={})",
        "InverseGamma(r, scale={})",
        "Normal(h, var={})",
        "Normal(h, precision={})",
        "Normal(h, sd={})",
        "LogNormal(h, precision={})",
        "Uniform(0, {})",
        "Pareto({}, r)",
        "Pareto(r, {})",
        "Lomax({}, r)",
        "Beta({}, 1)",
        "Laplace(h, scale={})",
        "Rayleigh(sqrt({}))",
        "Weibull(r, scale=({})^(1/r))",
        "InverseGaussian(r, {})",
        "HalfNormal(precision={})",
    ],
    "real": [
        "Normal({}, var=r)",
        "Normal({}, precision=r)",
        "LogNormal({}, sd=r)",
        "Shifted(Exponential(rate=r), {}, 1)",
    ],
    "count": ["Binomial({}, 1/4)", "Poisson({} + r)", "Gamma({} + 1, rate=r)"],
}
LINKS = {
    "unit": [
        ("unit", "u"),
        ("unit", "1 - u"),
        ("unit", "u/2"),
        ("unit", "(1 + u)/2"),
        ("positive", "u/(1 - u)"),
        ("positive", "-log(u)"),
    ],
    "positive": [("positive", link) for link in ("u", "u", "c*u", "u/3", "1/u", "c/u", "u + c", "u^2")]
    + [("unit", "exp(-u)"), ("unit", "u/(1 + u)"), ("real", "u"), ("real", "log(u)")],
    "real": [("real", link) for link in ("u", "-u", "c*u", "u + c", "2*u - 1")],
    "count": [("count", "u")],
}
QUERIES = [
    "u | x",
    "u | x",
    "u | x",
    "x",
    "y | x",
    "E[u | x]",
    "Var[u | x]",
    "E[y | x]",
    "E[u^2]",
    "Mode[u | x]",
    "P[u > 1/3 | x]",
    "u | y > 1",
    "Median[u | x]",
]


def random_case(rng: random.Random) -> tuple[str, str]:
    """A prior on u, data x that depend on it through a link, a further draw y, and a query."""
    kind = rng.choice(["unit", "positive", "positive", "positive", "real", "count"])
    prior = rng.choice(PRIORS[kind])
    if rng.random() < 0.1 and "Kernel" not in prior:
        prior = f"1/4*{prior} + 3/4*{rng.choice([other for other in PRIORS[kind] if 'Kernel' not in other])}"
    slot, link = rng.choice(LINKS[kind])
    likelihood = rng.choice(SLOTS[slot]).format(f"({link})")
    data = rng.choice([f"x ~ {likelihood}", f"x[i] ~ {likelihood} for i in 1..n"])
    return f"u ~ {prior}; {data}; y ~ {likelihood}", rng.choice(QUERIES)


def outcome(model: str, query: str) -> str:
    try:
        result = Model(model).derive(query, digits=15)
    except BayesSymError:
        return "refused"
    return f"{result.verdict.status}, {'closed form' if result.closed_form else 'numerical'}"


def _give_up(*_: object) -> None:
    raise TimeoutError


def run() -> list[Row]:
    counts: Counter[str] = Counter()
    signal.signal(signal.SIGALRM, _give_up)
    for seed in range(MODELS):
        signal.alarm(SECONDS)
        try:
            counts[outcome(*random_case(random.Random(seed)))] += 1
        except TimeoutError:
            counts[f"no answer in {SECONDS} s"] += 1
        signal.alarm(0)
    return [Row(f"{MODELS} random models and queries", str(count), "", name) for name, count in counts.most_common()]
