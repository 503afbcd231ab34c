"""A search for values at which a requirement fails, for where it could not be proved to hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice

from sympy import Not, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from bayes_sym.errors import BayesSymError
from bayes_sym.expressions.exact import as_expression
from bayes_sym.model.domains import NEAREST, Domains
from bayes_sym.model.limits import turns
from bayes_sym.model.sufficiency import is_long
from bayes_sym.model.wording import quoted
from bayes_sym.numeric.arrays import to_value
from bayes_sym.numeric.evaluator import Evaluator, key
from bayes_sym.numeric.points import Sampler, Style

_STYLES = (Style.ROUND, Style.MIXED, Style.HIGH, Style.EDGE)
_ATTEMPTS = 2
_MOST_TURNS = 200


def witness(requirement: Boolean, domains: Domains, also: Sequence[Boolean] = ()) -> Mapping[Symbol, str] | None:
    """Values of its symbols that the model and ``also`` allow, and that break it. None if none are found."""
    sizes = (size for symbol in requirement.free_symbols for size in domains.shapes.get(symbol, ()))
    about = Tuple(requirement, *sizes)
    known = tuple(islice(domains.linked(about), NEAREST + 1))
    whole = Tuple(about, *known)
    if len(known) > NEAREST or is_long(requirement) or turns(whole) > _MOST_TURNS:
        return None
    lengths = Tuple(*(size for s in whole.free_symbols for size in domains.shapes.get(s, ()))).free_symbols
    symbols = whole.free_symbols | lengths
    order = [*sorted(symbols - domains.draw_of.keys(), key=str), *(s for s in domains.draw_of if s in symbols)]
    # Taken as dimensions, the lengths stay short.
    sampler = Sampler(order, domains.shapes, lengths, Evaluator())
    for style in _STYLES:
        try:
            scope = sampler.draw((*known, *also, Not(requirement, evaluate=False)), style, {}, _ATTEMPTS)
        except BayesSymError:
            return None
        if scope is not None:
            return {s: quoted(as_expression(to_value(scope[key(s)]))) for s in order if s in requirement.free_symbols}
    return None
