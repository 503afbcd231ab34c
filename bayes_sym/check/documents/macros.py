"""The document's own macros, and the files that it includes. Text is substituted; nothing is run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bayes_sym.check.documents.tokens import PARAGRAPH, Token, joined, spelled_tokens
from bayes_sym.check.limits import MOST_EXPANDED
from bayes_sym.errors import InputError

Include = Callable[[str, str, Token], list[Token]]
"""From a file's name, its usual suffix and the place of the request to its tokens."""

_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_INCLUDES = {r"\input": ".tex", r"\include": ".tex", r"\subfile": ".tex"}
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_KEPT = {r"\left", r"\right", r"\frac", r"\section", r"\subsection", r"\item", r"\sum", r"\prod", r"\int", r"\sqrt"}
"""A document that redefines one of these changes its look, not its meaning."""


class Macro(NamedTuple):
    body: list[Token]
    arity: int = 0
    default: list[Token] | None = None
    """Of the first argument, which is then optional."""
    starred: bool = False
    """Whether a star or a size may follow the name."""


class Expander:
    """Definitions last from one call to the next, as they do across the cells of a notebook."""

    def __init__(self, include: Include) -> None:
        self._include = include
        self._macros: dict[str, Macro] = {}
        self._pending: list[Token] = []
        self._produced = 0

    def expand(self, tokens: list[Token]) -> Iterator[Token]:
        self._pending = tokens[::-1]
        while self._pending:
            token = self._pending.pop()
            if token.text[0] != "\\":
                yield token
            elif token.text in self._macros and token.text not in _KEPT:
                if token.text.endswith("}"):
                    yield token
                self._use(token, self._macros[token.text])
            elif not self._define(token) and not self._read_file(token):
                yield token

    def _use(self, token: Token, macro: Macro) -> None:
        if macro.starred:
            self._take("*")
            self._optional()
        arguments = [] if macro.default is None else [self._optional() or macro.default]
        arguments += [self._argument() for _ in range(macro.arity - len(arguments))]
        produced, body = [], iter(macro.body)
        for part in body:
            if part.text != "#":
                produced.append(token.reading(part.text))
            elif (number := next(body, part).text) in tuple("123456789"[: len(arguments)]):
                produced += arguments[int(number) - 1]
            else:
                produced.append(token.reading(number))
            if self._produced + len(produced) > MOST_EXPANDED:
                break
        self._produced += len(produced) + 1
        if self._produced > MOST_EXPANDED:
            raise InputError(
                f"{token.source.path}:{token.line}: the macro {token.text} expands without end, "
                f"or past the limit of {MOST_EXPANDED:,} tokens."
            )
        self._pending += reversed(produced)

    def _define(self, token: Token) -> bool:
        if token.text in _COMMANDS:
            name = self._name()
            macro = self._declared()
            if token.text != r"\providecommand" or name not in self._macros:
                self._macros[name] = macro
        elif token.text in (r"\newenvironment", r"\renewenvironment"):
            name = self._name()
            self._macros[rf"\begin{{{name}}}"] = self._declared()
            self._macros[rf"\end{{{name}}}"] = Macro(self._argument())
        elif token.text == r"\DeclareMathOperator":
            name = self._name()
            self._macros[name] = Macro([*map(token.reading, (r"\operatorname", "{")), *self._argument(), _close(token)])
        elif token.text == r"\DeclarePairedDelimiter":
            name = self._name()
            body = [*self._argument(), *spelled_tokens("#1", token), *self._argument()]
            self._macros[name] = Macro(body, 1, starred=True)
        elif token.text in (r"\NewDocumentCommand", r"\RenewDocumentCommand"):
            name, kinds = self._name(), joined(self._argument())
            optional = kinds.lstrip().startswith(("o", "O"))
            self._macros[name] = Macro(self._argument(), kinds.count("m") + optional, [] if optional else None)
        elif token.text in (r"\def", r"\gdef", r"\edef"):
            name, count = self._name(), 0
            while self._pending and self._pending[-1].text not in ("{", PARAGRAPH):
                count += self._pending.pop().text == "#"
            self._macros[name] = Macro(self._argument(), min(count, 9))
        elif token.text == r"\let":
            name = self._name()
            self._take("=")
            self._alias(name, self._argument())
        else:
            return False
        return True

    def _alias(self, name: str, meaning: list[Token]) -> None:
        """``\\let`` keeps today's meaning. A space after a built-in command hides it from a later redefinition."""
        old = joined(meaning)
        if old == r"\relax":
            self._macros.pop(name, None)
        elif old in self._macros:
            self._macros[name] = self._macros[old]
        else:
            self._macros[name] = Macro([part.reading(f"{old} " if old[0] == "\\" else old) for part in meaning[:1]])

    def _declared(self) -> Macro:
        count = joined(self._optional() or []).strip()
        default = self._optional()
        return Macro(self._argument(), int(count) if count in tuple("123456789") else 0, default)

    def _read_file(self, token: Token) -> bool:
        suffix = _INCLUDES.get(token.text) or _PACKAGES.get(token.text)
        if suffix is None:
            return False
        self._optional()
        self._skip_spaces()
        name = self._argument() if self._pending and self._pending[-1].text == "{" else self._until_space()
        for part in reversed(joined(name).split(",")):
            self._pending += reversed(self._include(part.strip(), suffix, token))
        return True

    def _until_space(self) -> list[Token]:
        taken = []
        while self._pending and not self._pending[-1].text.isspace():
            taken.append(self._pending.pop())
        return taken

    def _name(self) -> str:
        self._take("*")
        return joined(self._argument()).strip().rstrip("*")

    def _skip_spaces(self) -> None:
        while self._pending and self._pending[-1].text in (" ", "\n"):
            self._pending.pop()

    def _take(self, text: str) -> bool:
        self._skip_spaces()
        return bool(self._pending and self._pending[-1].text == text and self._pending.pop())

    def _optional(self) -> list[Token] | None:
        return self._until("]") if self._take("[") else None

    def _argument(self) -> list[Token]:
        if self._take("{"):
            return self._until("}")
        if not self._pending:
            return []
        token = self._pending.pop()
        if token.text.isalpha() and len(token.text) > 1:
            self._pending.append(Token(token.text[1:], token.source, token.offset + 1))
            return [token.reading(token.text[0])]
        return [token]

    def _until(self, closing: str) -> list[Token]:
        taken, depth = [], 0
        while self._pending:
            token = self._pending.pop()
            if token.text == closing and depth == 0:
                break
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        self._produced += len(taken) // 8
        return taken


def _close(token: Token) -> Token:
    return token.reading("}")
