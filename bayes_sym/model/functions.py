"""The functions of the model language. A name here is a function only where it is called."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import Basic

from bayes_sym.expressions.arrays import Det, Each, Identity, Inverted, Trace, Transposed, fresh_index
from bayes_sym.expressions.conditions import IsInteger, IsPositiveDefinite, IsSimplex
from bayes_sym.expressions.exact import call
from bayes_sym.expressions.special import NormalCdf, RegularizedBeta, RegularizedGamma


def _of(count: int, function: type) -> tuple[int, Callable[..., Basic]]:
    return count, partial(call, function)


FUNCTIONS: dict[str, tuple[int | None, Callable[..., Basic]]] = {
    **{name: _of(1, getattr(sp, name)) for name in ("exp", "log", "sign", "floor", "erf", "erfc")},
    **{name: _of(1, getattr(sp, name)) for name in ("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")},
    **{name: _of(1, getattr(sp, name)) for name in ("gamma", "loggamma", "factorial")},
    **{name: _of(2, getattr(sp, name)) for name in ("beta", "binomial", "polygamma", "besseli", "besselk")},
    "atan2": _of(2, sp.atan2),
    "diff": (None, lambda f, *variables: sp.Derivative(f, *variables)),
    "limit": (3, sp.Limit),
    "ln": _of(1, sp.log),
    "sqrt": (1, sp.sqrt),
    "abs": _of(1, sp.Abs),
    "ceil": _of(1, sp.ceiling),
    "min": (None, sp.Min),
    "max": (None, sp.Max),
    "digamma": (1, partial(call, sp.polygamma, sp.S.Zero)),
    "rising": _of(2, sp.RisingFactorial),
    "multigamma": (2, partial(sp.multigamma, evaluate=False)),
    "Phi": _of(1, NormalCdf),
    "betainc": _of(3, RegularizedBeta),
    "gammainc": _of(2, RegularizedGamma),
    "hyp1f1": (3, lambda a, b, z: sp.hyper([a], [b], z)),
    "hyp2f1": (4, lambda a, b, c, z: sp.hyper([a, b], [c], z)),
    "logit": (1, lambda p: sp.log(p / (1 - p))),
    "expit": (1, lambda z: 1 / (1 + sp.exp(-z))),
    "integer": (1, IsInteger),
    "simplex": (1, IsSimplex),
    "positive_definite": (1, IsPositiveDefinite),
    "inv": (1, Inverted),
    "det": (1, Det),
    "tr": (1, Trace),
    "transpose": (1, Transposed),
    "eye": (1, Identity),
    "ones": (1, lambda size: Each(1, (fresh_index(size), 1, size))),
    "zeros": (1, lambda size: sp.S.Zero),
}
"""By name: the number of arguments (None for any), and the function."""
