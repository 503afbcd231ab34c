import pytest
import sympy

from bayes_sym import Model
from benchmarks.problems import POINT, PROBLEMS, in_sympy


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_closed_form_is_derived_and_verified(problem):
    result = Model(problem.model).derive(problem.query, digits=15)
    assert result.verified, result.verdict.reason
    assert result.closed_form
    point = {sympy.Symbol(name): sympy.Rational(value) for name, value in POINT.items()}
    got, wanted = (float(form.subs(point)) for form in (result.expression, in_sympy(problem.closed_form)))
    assert got == pytest.approx(wanted, rel=1e-12)
