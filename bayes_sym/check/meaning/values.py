"""The numbers that a document gives to symbols, for a step that has put them in."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from sympy import Expr, Rational, Symbol

from bayes_sym.check.meaning import draws
from bayes_sym.check.meaning.definitions import Definition
from bayes_sym.check.meaning.outline import Distance
from bayes_sym.check.meaning.problems import Problem
from bayes_sym.check.meaning.reading import Reading
from bayes_sym.check.meaning.translator import Source, Translator
from bayes_sym.errors import InputError
from bayes_sym.expressions.arrays import Vector
from bayes_sym.expressions.exact import Value

LARGEST_SAMPLE = 2000


def _exact(number: Expr) -> Value | None:
    if isinstance(number, Vector):
        entries = tuple(map(_exact, number.args))
        return None if None in entries else tuple(entry for entry in entries if entry is not None)
    return number if number.is_Rational else Rational(str(number.evalf(30))) if number.is_comparable else None


def _number(t: Translator, found: Definition | None) -> Value | None:
    if found is None:
        return None
    with suppress(InputError):
        value = _exact(Translator(t.context, Reading(), Source.ANY_LAW)(found.value))
        if value is not None and t.context.line.distance(found.line) is not Distance.NEAR:
            t.trace.guesses.append(f"the value of {found.key} on line {found.line.number} may not be meant")
        return value
    return None


def value_of_symbol(t: Translator, symbol: Symbol) -> Value | None:
    context = t.context
    if symbol in (stated := {context.settings.label(name): value for name, value in context.settings.values.items()}):
        return stated[symbol]
    value = _number(t, context.number(symbol.name))
    if value is None and (root := draws.label_of(t, symbol).replace("2", "", 1)) != symbol.name:
        value = (
            (deviation := _number(t, context.number(root))) and isinstance(deviation, Rational) and deviation**2 or None
        )
    if value is None and isinstance(
        square := _number(t, context.number(symbol.name.replace("_", "2_", 1) + "2" * ("_" not in symbol.name))),
        Rational,
    ):
        value = _exact(square ** Rational(1, 2))
    if value is None and symbol.name.endswith("_bar"):
        total, size = _number(t, context.number(f"∑{symbol.name[:-4]}")), _number(t, context.number("n"))
        value = total / size if isinstance(total, Rational) and isinstance(size, Rational) and size else None
    if value is None and symbol.name == "n":
        size = context.usage.size("", 0, "i", context.line.position)
        sizes = (size, *(context.usage.size(label, 0, "i", context.line.position) for label in ("x", "y")))
        value = next((Rational(size.text) for size in sizes if size.text.isdigit()), None)
    shape = t.trace.shapes.get(symbol, ())
    if len(shape) == 1 and not isinstance(value, tuple):
        return _sample(t, symbol, shape[0])
    return value if isinstance(value, tuple) == bool(shape) else None


def _sample(t: Translator, symbol: Symbol, length: Expr) -> Value | None:
    """The entries as listed one by one, or else data that have the stated size and sum."""
    listed = []
    while (entry := _number(t, t.context.number(f"{symbol}[]{len(listed) + 1}"))) is not None:
        listed.append(entry)
    size = length if length.is_Integer else value_of_symbol(t, length) if length.is_Symbol else None
    if len(listed) > 1 and size in (None, len(listed)):
        return tuple(listed)
    if not isinstance(size, Rational) or not size.is_Integer or not 0 < size <= LARGEST_SAMPLE:
        return None
    total, mean = (_number(t, t.context.number(key)) for key in (f"∑{symbol}", f"{symbol}_bar"))
    total = total if isinstance(total, Rational) else mean * size if isinstance(mean, Rational) else None
    if total is None:
        return None
    draw = t.trace.draws.get(symbol)
    if not draw or sum(bool(t.trace.draws.get(parent)) for parent in draw.inputs) > 1:
        t.trace.guesses.append(f"only the sum of {symbol} is stated")
    if draw and draw.law.supports[0].discrete:
        share, extra = divmod(int(round(total)), int(size))
        return tuple(Rational(share + (k < extra)) for k in range(size))
    return tuple(total / size * (1 + Rational(2 * k + 1 - size, 4 * size)) for k in range(size))


def put_in(problem: Problem, symbols: Iterable[Symbol]) -> bool:
    """Fix those of the symbols that have a value, and say whether there were any."""
    t = problem.translator
    found = {symbol: value_of_symbol(t, symbol) for symbol in sorted(symbols, key=str)}
    problem.at = {symbol: value for symbol, value in found.items() if value is not None}
    for symbol, value in list(problem.at.items()):
        if isinstance(value, tuple) and (size := t.trace.shapes[symbol][0]).is_Symbol:
            problem.at = {**problem.at, size: Rational(len(value))}
    return bool(problem.at)
