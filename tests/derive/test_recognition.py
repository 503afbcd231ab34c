"""An outline only spares work: it must never rule out the family that would have been found."""

from itertools import product

import pytest
from sympy import Rational, Symbol

from bayes_sym.derive.recognition import best_fit, template_of
from bayes_sym.derive.statistics import canonical
from bayes_sym.derive.terms import term_of
from bayes_sym.expressions.facts import Facts
from bayes_sym.families import families
from bayes_sym.families.outline import JOINT

OUTLINED = [family for family in families().values() if family.outline not in (None, JOINT)]
each = pytest.mark.parametrize("family", OUTLINED, ids=lambda family: family.name)
x = Symbol("x")


@each
def test_an_outline_admits_the_familys_own_density(family):
    template = template_of(family)
    assert family.outline.admits(template.form.outline(), template.supports[0].discrete)


@each
def test_the_same_law_is_found_without_outlines(family, monkeypatch):
    """At values such as 1 and 1/2, factors drop out and other families fit."""
    choices = [(Symbol(parameter.name), Rational(1), Rational(1, 2)) for parameter in family.parameters]
    laws = [law for values in product(*choices) if False not in (law := family(*values)).requirements()]

    def found(law):
        facts = Facts((*law.requirements(), *law.contains(x)))
        kernel = canonical(term_of(law.density(x), facts), [x], law.support().discrete, facts)
        return best_fit(kernel, law.supports, facts)

    with_outlines = list(map(found, laws))
    for other in OUTLINED:
        monkeypatch.setattr(other, "outline", None)
    assert any(with_outlines)
    assert with_outlines == list(map(found, laws))
