"""Errors that are found after parsing: quoting a formula in them, and finding their place in the text."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager
from dataclasses import replace
from textwrap import shorten

from sympy import Basic
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from bayes_sym.errors import InputError, Place

LONGEST_QUOTE = 80


class Misuse(InputError):
    """A fault in the use of a word, such as a name or a family. Its place is where the statement uses that word."""

    def __init__(self, cause: str, word: object) -> None:
        super().__init__(cause)
        self.word = str(word)


class placed(AbstractContextManager[None]):
    """Put any error that has no place yet in this statement."""

    def __init__(self, statement: Place | None) -> None:
        self.statement = statement

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            place = error.place or self.statement
            if place and isinstance(error, Misuse):
                word = re.compile(rf"\b{re.escape(error.word)}\b|(?=[;\n])").search(place.text, place.offset)
                place = replace(place, offset=word.start()) if word and word[0] else place
            raise InputError(error.cause, place) from None


class _Quoter(StrPrinter):
    """SymPy's printer, with arrays as the model language has them."""

    def _operand(self, node: Basic) -> str:
        return self.parenthesize(node, PRECEDENCE["Pow"])

    def _print_Element(self, node: Basic) -> str:
        return f"{self._operand(node.args[0])}[{self.stringify(node.args[1:], ', ')}]"

    def _print_Vector(self, node: Basic) -> str:
        return f"[{self.stringify(node.args, ', ')}]"

    def _print_Each(self, node: Basic) -> str:
        return f"[{self._print(node.args[0])} for ...]"

    def _print_Sum(self, node: Basic) -> str:
        return f"sum({self._print(node.args[0])} for ...)"

    def _print_Dot(self, node: Basic) -> str:
        return " @ ".join(map(self._operand, node.args))

    def _print_Transposed(self, node: Basic) -> str:
        return f"{self._operand(node.args[0])}'"

    def _print_Inverted(self, node: Basic) -> str:
        return f"inv({self._print(node.args[0])})"

    def _print_Dummy(self, node: Basic) -> str:
        return str(node.name)

    def _print_Rational(self, node: Basic) -> str:
        return super()._print_Rational(node) if max(abs(node.p), node.q) < 10**20 else str(node.evalf(6))

    _print_Integer = _print_Rational


def quoted(node: Basic) -> str:
    return shorten(_Quoter().doprint(node).replace("**", "^"), LONGEST_QUOTE, placeholder=" ...")
