"""Text as TeX sees it: commands, words, spaces and single characters. Comments and verbatim code are left out."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

PARAGRAPH = "\n\n"
DIRECTIVE = "%bayes-sym"
HEADING = "\\heading"

_CODE = "verbatim|Verbatim|lstlisting|minted|comment|alltt|tikzpicture|Schunk|knitrout|filecontents"
_SHARED = rf"""
    (?P<hidden>\\begin\{{(?P<code>{_CODE})\*?\}}.*?(?:\\end\{{(?P=code)\*?\}}|\Z)
        |\\iffalse\b.*?(?:\\fi\b|\Z)
        |\\(?:verb\*?|lstinline)(?P<fence>[^a-zA-Z\s\[{{])[^\n]{{0,999}}?(?P=fence)
        |\\(?:url|href|lstinline|Sexpr)\{{[^{{}}\n]*\}})
    |(?P<environment>\\(?:begin|end)\ ?\{{[\w*]+\}})
    |(?P<space>\s+)
    |\\[a-zA-Z]+|\\.|[^\W\d_]+|."""
_LATEX = re.compile(
    r"%+[ \t]*bayes-sym\b(?P<directive>[^\n]*)"
    r"|(?P<comment>%[^\n]*(?:\n[ \t]*(?=\S))?|^<<[^\n]*>>=.*?(?:^@|\Z))|" + _SHARED,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"<!--+\s*bayes-sym\b(?P<directive>.*?)(?:-->|\Z)|(?P<comment><!--.*?(?:-->|\Z))"
    r"|(?P<heading>^\ {0,3}\#{1,6}(?=\s))|" + _SHARED,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook."""

    path: str
    text: str
    markdown: bool = False
    cell: int | None = None

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def rest_of_line(self, offset: int) -> str:
        return self.text[offset : offset + 200].partition("\n")[0]


class Token(NamedTuple):
    """A token, and where it was written. What a macro produces is placed at the macro's use."""

    text: str
    source: Source
    offset: int

    @property
    def line(self) -> int:
        return self.source.line(self.offset)

    def reading(self, text: str) -> Token:
        """Another token at the same place."""
        return Token(text, self.source, self.offset)


def tokenise(source: Source) -> list[Token]:
    tokens = []
    for match in (_MARKDOWN if source.markdown else _LATEX).finditer(source.text):
        kind, text = match.lastgroup, match[0]
        if kind in ("comment", "hidden"):
            continue
        if kind == "directive":
            text = DIRECTIVE + match[kind]
        elif kind == "heading":
            text = HEADING
        elif kind == "environment":
            text = text.replace(" ", "").replace("*", "")
        elif kind == "space":
            text = (" ", "\n", PARAGRAPH)[min(text.count("\n"), 2)]
        tokens.append(Token(text, source, match.start()))
    return tokens


def spelled_tokens(text: str, place: Token) -> list[Token]:
    """The tokens of a piece of LaTeX, all at one place."""
    return [place.reading(token.text) for token in tokenise(Source("", text))]


def joined(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)
