"""SymPy's constructors, many times sooner. Like its own, they take Python's integers too."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from sympy import Add, Basic, Expr, Mul, Pow, S

from bayes_sym.expressions.combining import by_sympy, exponential, negative, power, product, reciprocals, total
from bayes_sym.expressions.contents import atoms, free_symbols, has, remembered
from bayes_sym.expressions.standard import UNUSUAL, Anatomy, anatomy, assembled, extreme_as_written

_INEQUALITIES = (sp.Lt, sp.Le, sp.Gt, sp.Ge)
_INERT = frozenset(
    (sp.gamma, sp.factorial, sp.log, sp.beta, sp.binomial, sp.besselk, sp.polygamma, sp.RisingFactorial, *_INEQUALITIES)
)
_KNOWN = _INERT | {sp.exp, sp.Abs, sp.Max, sp.Min}


@remembered
def add(*terms: Expr | int) -> Expr:
    return total(list(map(anatomy, terms))).node


@remembered
def mul(*factors: Expr | int) -> Expr:
    return product(list(map(anatomy, factors))).node


def raised(base: Expr, exponent: Expr | int) -> Expr:
    return power(anatomy(base), anatomy(exponent)).node


def negated(term: Expr) -> Expr:
    return negative(anatomy(term)).node


@remembered
def minus(first: Expr | int, second: Expr | int) -> Expr:
    return total((anatomy(first),), anatomy(second)).node


@remembered
def divided(top: Expr | int, bottom: Expr | int) -> Expr:
    return product((anatomy(top), *reciprocals(anatomy(bottom)))).node


def summands(node: Expr) -> tuple[Expr, ...]:
    """``Add.make_args(node)``."""
    return node._args if type(node) is Add else (node,)


def multiplicands(node: Expr) -> tuple[Expr, ...]:
    """``Mul.make_args(node)``."""
    return node._args if type(node) is Mul else (node,)


def _balance(whole: Anatomy) -> int:
    return sum([-1 if term.weight < 0 else 1 for term in whole.terms or (whole,)])


def leads_with_a_minus(node: Expr) -> bool:
    """Whether most terms have a minus sign or, in a tie, the first in the order of the alphabet has."""

    def alphabetical(term: Anatomy) -> list[tuple]:
        return [*sorted(factor.place[1:] for factor in term.factors or (term,)), ("~",)]

    whole = anatomy(node)
    if balance := _balance(whole):
        return balance < 0
    return min([term for term in whole.terms or () if term.likeness], key=alphabetical).weight < 0


@remembered
def looks_negative(node: Expr) -> bool:
    """``node.could_extract_minus_sign()``: true of just one of a formula and its negative."""
    whole = anatomy(node)
    if (_balance(whole) and not whole.marks & UNUSUAL) or _is_a_line(whole):
        return leads_with_a_minus(node)
    if not _balance(whole) and not all(map(free_symbols, atoms(node, sp.Sum, sp.Integral))):
        # SymPy would settle the tie by working out the numbers.
        return leads_with_a_minus(node)
    return node.could_extract_minus_sign()


_ARITHMETIC: dict[type, Callable[..., Expr]] = {Add: add, Mul: mul, Pow: raised}


def build(function: type, *arguments: Basic) -> Basic:
    """``function(*arguments)``."""
    if own := _ARITHMETIC.get(function):
        return own(*arguments)
    return applied(function, *map(anatomy, arguments)).node if function in _KNOWN else function(*arguments)


def applied(function: type, *arguments: Anatomy) -> Anatomy:
    """The same, of a function that is no sum, product or power."""
    first = arguments[0]
    if function is sp.exp:
        return exponential(*arguments)
    if function in _INERT and _is_inert(function, arguments):
        return assembled(function, *arguments)
    if function is sp.Abs and _is_a_line(first):
        return assembled(sp.Abs, negative(first) if looks_negative(first.node) else first)
    if (function is sp.Max or function is sp.Min) and _cannot_be_compared(*arguments):
        return anatomy(extreme_as_written(function, *[argument.node for argument in arguments]))
    return by_sympy(function, arguments)


def _cannot_be_compared(*values: Anatomy) -> bool:
    is_plain = all((value.is_opaque or not value.likeness) and not has(value.node, sp.Max, sp.Min) for value in values)
    return len(values) == 2 and is_plain and total(values[:1], values[1]).is_opaque


def _is_a_line(whole: Anatomy) -> bool:
    if not whole.terms or whole.marks & UNUSUAL:
        return False
    return all(len(term.likeness) < 2 and all(part.is_Symbol for part in term.likeness) for term in whole.terms)


def _is_inert(function: type, arguments: tuple[Anatomy, ...]) -> bool:
    """Whether SymPy would leave this function of these arguments as it stands."""
    if not all(part.is_opaque or not part.likeness for part in arguments):
        return False
    first, last = arguments[0], arguments[-1]
    if function is sp.beta or function in _INEQUALITIES:
        return len(arguments) == 2 and bool(first.likeness or last.likeness)
    if function is sp.besselk:
        return all(part.node.is_Symbol or part.node.is_Pow for part in arguments)
    if function is sp.polygamma:
        return first.node is S.Zero and bool(last.likeness)
    if function is sp.RisingFactorial:
        return bool(first.likeness and last.likeness)
    if function is sp.binomial and not first.likeness and first.weight < 0:
        return False
    return len(arguments) == (2 if function is sp.binomial else 1) and bool(last.likeness)
