"""Two integrals that are taken exactly when they are inner ones, where quadrature would multiply the work.

They read their coefficients from the joint density at the test point, and share nothing with the engine.
"""

from __future__ import annotations

from flint import arb, fmpq

from bayes_sym.numeric.balls import HALF, INFINITY, NAN, ONE, ZERO, is_exactly
from bayes_sym.numeric.effort import Method
from bayes_sym.numeric.functions import GAMMA
from bayes_sym.numeric.solving import Polynomial, collect, expanded, polynomial
from bayes_sym.numeric.terms import (
    LOG,
    Function,
    Scalar,
    Term,
    Variable,
    add,
    as_product,
    divide,
    exp,
    is_nonnegative,
    multiply,
    power,
    product,
    sqrt,
)

_DEFINED_IF_POSITIVE = Function(lambda value: ONE if value > 0 else NAN, rational=True, nonnegative=lambda _: True)


def _gaussian(exponent: Polynomial, weight: Polynomial) -> Scalar | None:
    """∫ w(v) exp(c + bv − v²/(2s)) dv = √(2πs) exp(c + b²s/2) E w(V), where V is normal with mean bs and variance s."""
    if not ({2} <= set(exponent) <= {0, 1, 2} and min(weight, default=0) >= 0):
        return None
    # Under a Wishart's Cholesky factor the precision multiplies out to a single product, which keeps it Gaussian.
    b, precision = expanded(exponent.get(1, ZERO)), expanded(-2 * exponent[2])
    if not (isinstance(precision, Term) or precision > 0):
        return None
    variance = divide(ONE, precision)
    moments = [ONE, b * variance]
    for k in range(1, max(weight, default=0)):
        moments.append(moments[1] * moments[k] + k * variance * moments[k - 1])
    mean = add(coefficient * moments[degree] for degree, coefficient in weight.items())
    peak = exp(expanded(exponent.get(0, ZERO) + HALF * b * b * variance))
    return multiply(((2 * arb.pi()).sqrt(), divide(ONE, sqrt(precision)), peak, mean))


def _euler(exponent: Polynomial, weight: Polynomial, shape: Scalar) -> Scalar | None:
    """∫₀^∞ v^(s − 1) exp(−rvᵏ) dv = Γ(s/k) r^(−s/k)/|k|, for each power of v in the weight."""
    degrees = set(exponent) - {0}
    if len(degrees) != 1:
        return None
    (k,) = degrees
    rate = -exponent[k]
    orders = {degree: (shape + degree) * fmpq(1, k) for degree in weight}
    # Quadrature is left to find a divergence.
    if not (isinstance(rate, Term) or rate > 0) or not all(
        is_nonnegative(order) and not is_exactly(order, 0) for order in orders.values()
    ):
        return None
    terms = (multiply((weight[degree], GAMMA(order), power(rate, -order))) for degree, order in orders.items())
    defined = ONE if is_nonnegative(rate) else _DEFINED_IF_POSITIVE(rate)
    return multiply((fmpq(1, abs(k)), defined, exp(exponent.get(0, ZERO)), add(terms)))


def shortcut(body: Scalar, variable: Variable) -> tuple[Scalar, Method] | None:
    """The integral over the variable's whole range, if it has one of the two forms."""
    if variable.discrete or not variable.hi == INFINITY:  # noqa: SIM201
        return None
    coefficient, powers, exponent = as_product(body)
    shape, on_half_line = ONE, variable.lo == 0
    if on_half_line:
        slope = collect(exponent, variable)[1].get(LOG(variable), ZERO)
        shape, exponent = 1 + powers.get(variable, ZERO) + slope, exponent - slope * LOG(variable)
        powers = {base: p for base, p in powers.items() if base is not variable}
    elif not variable.lo == -INFINITY:  # noqa: SIM201
        return None
    weight = polynomial(coefficient * product(powers), variable)
    if weight is None or (inside := polynomial(exponent, variable)) is None:
        return None
    result = _euler(inside, weight, shape) if on_half_line else _gaussian(inside, weight)
    return None if result is None else (result, Method.EULER if on_half_line else Method.GAUSSIAN)
