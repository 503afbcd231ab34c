"""A law as a frozen SciPy distribution. A family gives its own; the others are built here from their parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import integrate, special, stats
from scipy.stats.sampling import NumericalInversePolynomial
from sympy import Basic, Integer

from bayes_sym.expressions.arrays import Each
from bayes_sym.expressions.exact import substitute
from bayes_sym.families.composite import Component, Mixture, Shifted, Truncated
from bayes_sym.families.law import Family, Law
from bayes_sym.render.extent import Axis, bulk

Floats = Callable[[Basic], Any]
"""An expression's value as a float or an array."""


def frozen(law: Law, floats: Floats) -> Any:
    """None if SciPy has no such family."""
    if isinstance(law, Family):
        return law.scipy and law.scipy(stats, *map(floats, law.values))
    if isinstance(law, Mixture):
        parts = [(weight, frozen(part, floats)) for weight, part in _components(law, floats)]
        return (
            _mixture([(w, part) for w, part in parts if w]) if all(_is_univariate(part) for _, part in parts) else None
        )
    if isinstance(law, Shifted | Truncated) and _is_univariate(inner := frozen(law.law, floats)):
        return (_shifted if isinstance(law, Shifted) else _truncated)(inner, *map(floats, law.args[1:]))
    return None


def _components(law: Mixture, floats: Floats) -> Iterator[tuple[float, Law]]:
    """One by one. The weights of a run of them are computed together, since they share their denominator."""
    for component in law.components:
        if not component.limits:
            yield floats(component.weight), component.law
            continue
        *inner, (index, *ends) = component.limits
        lo, hi = (round(floats(end)) for end in ends)
        runs = (
            substitute(Component(component.weight, component.law, *inner), {index: Integer(k)})
            for k in range(lo, hi + 1)
        )
        if inner:
            yield from _components(Mixture(*runs), floats)
        else:
            weights = floats(Each(component.weight.xreplace({index: index + lo - 1}), (index, 1, hi - lo + 1)))
            yield from zip(weights, (run.law for run in runs), strict=True)


def _is_univariate(distribution: Any) -> bool:
    return isinstance(getattr(distribution, "dist", None), stats.rv_continuous | stats.rv_discrete)


def _is_discrete(distribution: Any) -> bool:
    return isinstance(distribution.dist, stats.rv_discrete)


def _log_density(distribution: Any) -> Callable[[Any], Any]:
    return distribution.logpmf if _is_discrete(distribution) else distribution.logpdf


def _built(name: str, support: Axis, log_density: Callable[[Any], Any], **methods: Callable[..., Any]) -> Any:
    """SciPy derives whatever else a distribution offers from the private methods that it is given."""
    density = "pmf" if support.discrete else "pdf"
    methods |= {f"log{density}": log_density, density: lambda x: np.exp(log_density(x))}
    if "ppf" in methods and not support.discrete:
        methods.setdefault("stats", partial(_central_moments, methods["ppf"]))
    members: dict[str, Any] = {f"_{key}": staticmethod(method) for key, method in methods.items()}
    # SciPy reads a distribution's shape parameters from the signatures of these two.
    members[f"_{density}"] = lambda _, x: methods[density](x)
    if "cdf" in methods:
        members["_cdf"] = lambda _, x: methods["cdf"](x)
    kind = type(name, (stats.rv_discrete if support.discrete else stats.rv_continuous,), members)
    return kind(a=support.lo, b=support.hi, name=name)()


def _central_moments(quantile: Callable[[float], Any]) -> tuple[Any, ...]:
    """SciPy's own variance is E X² − (E X)², which cancels far from 0."""
    mean = integrate.quad(quantile, 0, 1)[0]
    return mean, integrate.quad(lambda level: (quantile(level) - mean) ** 2, 0, 1)[0], None, None


def _mixture(parts: list[tuple[float, Any]]) -> Any:
    weights, laws = np.array([weight for weight, _ in parts]), [law for _, law in parts]
    ends = np.array([law.support() for law in laws], dtype=float)

    def average(of: Callable[[Any], Any]) -> Any:
        return sum(weight * of(law) for weight, law in parts)

    def log_density(x: Any) -> Any:
        return special.logsumexp([np.log(weight) + _log_density(law)(x) for weight, law in parts], axis=0)

    def moments() -> tuple[Any, ...]:
        mean = average(lambda law: law.mean())
        return mean, average(lambda law: law.var() + (law.mean() - mean) ** 2), None, None

    def draw(size: Any = None, random_state: Any = None) -> Any:
        chosen = np.asarray(random_state.choice(len(laws), size=size, p=weights / weights.sum()))
        sample = np.empty(chosen.shape)
        for k in np.unique(chosen):
            sample[chosen == k] = laws[k].rvs(size=int((chosen == k).sum()), random_state=random_state)
        return sample

    return _built(
        "mixture",
        Axis(ends.min(), ends.max(), _is_discrete(laws[0])),
        log_density,
        cdf=lambda x: average(lambda law: law.cdf(x)),
        sf=lambda x: average(lambda law: law.sf(x)),
        munp=lambda order: average(lambda law: law.moment(order)),
        stats=moments,
        rvs=draw,
    )


def _shifted(inner: Any, shift: float, scale: float) -> Any:
    discrete = _is_discrete(inner)
    lo, hi = sorted(shift + scale * end for end in inner.support())
    below, above = (inner.cdf, inner.sf) if scale > 0 else (inner.sf, inner.cdf)
    # Reflected, X ≤ x becomes Y ≥ y, which for a count is Y > y − 1.
    step = discrete and scale < 0
    methods = {} if step else {"ppf": lambda level: shift + scale * (inner.ppf if scale > 0 else inner.isf)(level)}
    return _built(
        "shifted",
        Axis(lo, hi, discrete),
        lambda x: _log_density(inner)((x - shift) / scale) - np.log(abs(scale)),
        cdf=lambda x: below(((np.floor(x) if discrete else x) - shift) / scale - step),
        sf=lambda x: above(((np.floor(x) if discrete else x) - shift) / scale - step),
        stats=lambda: (shift + scale * inner.mean(), scale**2 * inner.var(), None, None),
        rvs=lambda size=None, random_state=None: shift + scale * inner.rvs(size=size, random_state=random_state),
        **methods,
    )


def _truncated(inner: Any, lo: float, hi: float) -> Any:
    discrete = _is_discrete(inner)
    lo, hi = max(lo, inner.support()[0]), min(hi, inner.support()[1])
    lo, hi = (np.ceil(lo), np.floor(hi)) if discrete else (lo, hi)
    # In the upper tail the CDF rounds to 1, so the survival function is used there.
    tail, inverse = (inner.sf, inner.isf) if inner.cdf(lo) > 0.5 else (inner.cdf, inner.ppf)
    start = tail(lo - discrete)
    span = tail(hi) - start
    if not span:
        return None
    return _built(
        "truncated",
        Axis(lo, hi, discrete),
        lambda x: _log_density(inner)(x) - np.log(abs(span)),
        cdf=lambda x: (tail(x) - start) / span,
        ppf=lambda level: np.clip(inverse(start + level * span), lo, hi),
    )


def of_density(log_density: Callable[[Any], Any], support: Axis) -> Any:
    """For a density of one variable that belongs to no family of SciPy's."""
    if support.discrete:
        return _built("derived", support, log_density)
    table = _Table(log_density, support)
    return _built(
        "derived", support, log_density, cdf=lambda x: table.inverse.cdf(x), ppf=lambda level: table.inverse.ppf(level)
    )


class _Table:
    """SciPy's own CDF integrates from the end of the support, and steps over a narrow peak."""

    def __init__(self, log_density: Callable[[Any], Any], support: Axis) -> None:
        self.log_density, self.support = log_density, support

    def logpdf(self, x: float) -> float:
        return float(self.log_density(x))

    @cached_property
    def inverse(self) -> NumericalInversePolynomial:
        points = bulk(self.log_density, [self.support])[0].points(200)
        mass = np.cumsum(np.exp(self.log_density(points)))
        median = points[np.searchsorted(mass, mass[-1] / 2)]
        return NumericalInversePolynomial(self, center=median, domain=(self.support.lo, self.support.hi))
