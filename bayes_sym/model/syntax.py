"""Text to syntax tree, with errors that point at the place."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from bayes_sym.errors import InputError, Place

LONGEST_TEXT = 200_000
DEEPEST_NESTING = 40

Node = Tree | Token

# What word processors and PDFs put for the plain characters. Each keeps its length, so that places stay right.
_TYPED = str.maketrans("−–—×·∗÷∼˜∣’′…\r\ufeff\u200b", "---***/~~|''…   ")
_CLOSERS = {"(": ")", "[": "]"}
_HINTS = {
    "{": "Use round brackets: x^(a - 1).",
    "\\": "Write names without a backslash: theta.",
    "…": "Write a range as 1..n.",
    ".": "Write a range as 1..n.",
    "&": "Join events with 'and' or a comma.",
}


@dataclass(frozen=True)
class Source:
    """A text of the user's, and what to call it."""

    text: str
    name: str

    def place(self, at: Node | int) -> Place:
        if isinstance(at, Tree):
            at = next(at.scan_values(lambda leaf: isinstance(leaf, Token)), 0)
        return Place(self.text, (at.start_pos or 0) if isinstance(at, Token) else at, self.name)

    def error(self, cause: str, at: Node | int) -> InputError:
        return InputError(cause, self.place(at))


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", start=["model", "claim"])


def parse(source: Source, start: str) -> Tree:
    if len(source.text) > LONGEST_TEXT:
        raise InputError(f"The {source.name} is too large: the limit is {LONGEST_TEXT:,} characters.")
    text = re.sub(r"#.*", lambda comment: " " * len(comment[0]), source.text.translate(_TYPED))
    text = _join_bracketed_lines(source, text if start == "model" else text.replace("\n", " "))
    if not text.strip(" \t\n;"):
        raise InputError(f"The {source.name} is empty.")
    try:
        tree = _parser().parse(text, start=start)
    except UnexpectedInput as error:
        raise _explain(source, text, error) from None
    level: list[Tree] = [tree]
    for _ in range(3 * DEEPEST_NESTING):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        raise source.error("This formula is nested too deeply.", level[0].children[0] or 0)
    return tree


def _join_bracketed_lines(source: Source, text: str) -> str:
    """Check that brackets match. A line goes on while a bracket is open, or after a final + or comma."""
    characters, opened = list(text), []
    for mark in re.finditer(r"[][()\n]", text):
        at = mark.start()
        if mark[0] in _CLOSERS:
            opened.append(at)
            if len(opened) > DEEPEST_NESTING:
                raise source.error(f"Brackets are nested too deeply: the limit is {DEEPEST_NESTING}.", at)
        elif mark[0] == "\n":
            if opened or text[max(0, at - 200) : at].rstrip().endswith(("+", ",")):
                characters[at] = " "
        elif not opened:
            raise source.error("This bracket closes nothing.", at)
        elif (wanted := _CLOSERS[text[opened.pop()]]) != mark[0]:
            raise source.error(f"This bracket does not match the open one: expected '{wanted}'.", at)
    if opened:
        raise source.error(f"This bracket is never closed: add '{_CLOSERS[text[opened[-1]]]}'.", opened[-1])
    return "".join(characters)


def _explain(source: Source, text: str, error: UnexpectedInput) -> InputError:
    at = error.pos_in_stream or 0
    if isinstance(error, UnexpectedCharacters):
        word = re.compile(r"\w+|.", re.S).match(text, at)
        found = word[0] if word else text[at:]
        hint = "A name begins with a letter." if found.startswith("_") else _HINTS.get(found, "")
        return source.error(f"Cannot read {found[:40]!r}. {hint}".strip(), at)
    assert isinstance(error, UnexpectedToken)
    token = error.token
    if token.type in ("$END", "_END"):
        return source.error("Something is missing at the end.", len(text.rstrip()) if token.type == "$END" else at)
    hint = ""
    if token.type in ("NAME", "NUMBER") and "TIMES" in error.expected:
        hint = " Write a product with *, and end a statement with ; or a new line."
    elif token.type == "COLON":
        hint = " Write a range as 1..n."
    return source.error(f"Did not expect {token[:40]!r} here.{hint}", at)


def is_tree(node: Node | None, kind: str) -> bool:
    return isinstance(node, Tree) and node.data == kind


def parts(node: Node) -> list:
    """The children of a tree."""
    assert isinstance(node, Tree)
    return node.children


def called(node: Node) -> str | None:
    """The name in ``name(...)``."""
    return str(parts(node)[0]) if is_tree(node, "call") and isinstance(parts(node)[0], Token) else None
