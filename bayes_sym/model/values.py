"""The values that a user gives to symbols, from text or from Python, as exact numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real

from sympy import Basic, Float, Integer, Rational

from bayes_sym.errors import InputError
from bayes_sym.expressions.arrays import Vector
from bayes_sym.expressions.exact import Value
from bayes_sym.model.formulas import exact_number
from bayes_sym.model.network import Network
from bayes_sym.model.read import read_expression

IRRATIONAL_DIGITS = 120
_DECIMAL = r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?\s*"


def read_value(value: object, name: str) -> Value:
    """A float means the decimal that it prints as: 0.1 is 1/10. A number such as pi/4 is taken to 120 digits."""
    if isinstance(value, str):
        return _from_text(value.strip(), name)
    if isinstance(value, Basic):
        return _from_expression(value, name)
    if hasattr(value, "tolist"):
        # A float32 prints as 0.1 only while it is one.
        narrow = getattr(getattr(value, "dtype", None), "name", "") in ("float16", "float32")
        value = value.astype(str).tolist() if narrow else value.tolist()  # type: ignore[attr-defined]
        return read_value(value, name)
    if hasattr(value, "to_numpy"):
        return read_value(value.to_numpy(), name)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | set | frozenset | bytes):
        entries = tuple(
            _from_float(entry, name) if type(entry) is float else read_value(entry, name) for entry in value
        )
        if not entries:
            raise InputError(f"The value of {name} is empty.")
        return entries
    if isinstance(value, Integral):
        return Integer(int(value))
    if isinstance(value, Fraction):
        return Rational(value.numerator, value.denominator)
    if isinstance(value, Real | Decimal):
        return _from_float(value, name)
    raise InputError(f"The value of {name} must be a number or a list of numbers, not {type(value).__name__}.")


def _from_float(value: Real | Decimal | float, name: str) -> Rational:
    try:
        return Rational.from_coprime_ints(*Decimal(str(value)).as_integer_ratio())
    except (ValueError, OverflowError):
        raise InputError(f"The value of {name} holds {value}. Leave out what is missing or infinite.") from None


def _from_text(text: str, name: str) -> Value:
    # A long list of plain decimals need not pass through the grammar.
    entries = text[1:-1].split(",") if text.startswith("[") and text.endswith("]") else None
    if entries and all(len(entry) < 100 and re.fullmatch(_DECIMAL, entry) for entry in entries):
        return tuple(_from_float(Decimal(entry), name) for entry in entries)
    if "," in text and not re.search(r"[(\[]", text):
        raise InputError(f"The value of {name} holds a comma. Write a list as [1, 0, 2], and a decimal as 0.5.")
    return _from_expression(read_expression(text, Network(), f"value of {name}"), name)


def _from_expression(value: Basic, name: str) -> Value:
    if isinstance(value, Vector):
        return tuple(_from_expression(entry, name) for entry in value.args)
    if value.is_Rational:
        return value
    if isinstance(value, Float):
        return exact_number(str(value))
    if getattr(value, "is_number", False) and (number := value.evalf(IRRATIONAL_DIGITS)).is_Float:
        with suppress(ValueError):
            return exact_number(str(number))
    raise InputError(f"The value of {name} must be a finite number or a list of numbers, not {value}.")
