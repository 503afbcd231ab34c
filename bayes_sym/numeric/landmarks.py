"""The places at which an integrand may hide a narrow peak or a pole, read from its form."""

from __future__ import annotations

from flint import arb, fmpq, fmpq_poly

from bayes_sym.numeric.solving import polynomial, solve
from bayes_sym.numeric.terms import Linear, Scalar, Term, Variable, as_product, subterms, variables_of

MILD_DEGREE = 4


def _is_single_peaked(exponent: Scalar, variable: Variable) -> bool:
    coefficients = polynomial(exponent, variable)
    return coefficients is not None and max(coefficients, default=0) <= 2


def _turning_points(term: Term, variable: Variable) -> list[Scalar]:
    """Those of a polynomial that was multiplied out, and so no longer shows them as zeros."""
    coefficients = polynomial(term, variable)
    if not coefficients or min(coefficients) < 0 or max(coefficients) < 2:
        return []
    dense = [coefficients.get(degree, fmpq(0)) for degree in range(max(coefficients) + 1)]
    if any(isinstance(c, Term) or not arb(c).is_finite() for c in dense):
        return []
    slope = fmpq_poly([c if type(c) is fmpq else c.mid().fmpq() for c in dense]).derivative()
    return [root.real.mid() for root, _ in slope.complex_roots() if root.imag == 0]


def landmarks(body: Scalar, variable: Variable) -> list[Scalar]:
    """The zeros and turning points of the sums inside it. Gaussian exponents and mild polynomial factors have none."""
    _, powers, exponent = as_product(body)
    rough: list[Scalar] = [
        base
        for base, p in powers.items()
        if not (type(p) is fmpq and p.q == 1 and 0 < p <= MILD_DEGREE and _is_single_peaked(base, variable))
    ]
    if not _is_single_peaked(exponent, variable):
        rough.append(exponent)
    marks: list[Scalar] = []
    for term in dict.fromkeys(term for part in rough for term in subterms(part)):
        if term is variable:
            marks.append(fmpq(0))
        elif isinstance(term, Linear) and variable in variables_of(term):
            if sum(variable in part.variables for part in term.weights) == 1:
                marks += [root.at for root in solve(term, variable) or ()]
            else:
                marks += _turning_points(term, variable)
    return marks
