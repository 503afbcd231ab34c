"""A document as a run of formulas, headings and comments addressed to us. A stray delimiter costs one formula."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bayes_sym.check.documents.tokens import DIRECTIVE, HEADING, PARAGRAPH, Token, joined
from bayes_sym.check.limits import DEEPEST_NESTING

_DISPLAYS = "equation align alignat flalign xalignat eqnarray gather multline displaymath dmath IEEEeqnarray math"
_INNER = "aligned split gathered"
_CLOSING = {
    "$": "$",
    "$$": "$$",
    r"\[": r"\]",
    r"\(": r"\)",
    **{rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in f"{_DISPLAYS} {_INNER}".split()},
}
_LEVELS = {r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3, r"\paragraph": 7}
_TASK = re.compile(
    r"\b(exerc|problem|question|task|example|aufgabe|übung|beispiel|ejerc|ejemplo|pregunta|exemp|eserc|esempio|quest"
    r"|opgave|zadanie|uppgift|άσκηση|θέμα|παράδειγμα|задач|упражнен|пример)|[问問习習例][题題]",
    re.IGNORECASE,
)
_LONGEST_LAW = 80
_FRAME_LEVEL = 6
_TASK_LEVEL = 8
_TASK_LINE = re.compile(rf"\s*(?:\\[a-z]+\s*|[*_{{]+)*(?:{_TASK.pattern})\w*[\s~]*\d", re.IGNORECASE)
_BOLD_NUMBER = re.compile(
    r"\s*(?:\\noindent\s*)?(?:\\textbf\s*\{|\{\\bf\s*|\*\*|__)\s*(?:Q\.?\s?)?\(?\d+(?:\.\d+)*[.):]?\s*[}*_]"
)
_PLAIN_NUMBER = re.compile(r"(?:\\noindent\s*)?(?:Q\d+[.):]?|\d+\.)\s")
_SENTENCE = re.compile(r"(?<![\\\w])(?=(?:\w+\s+){0,2}\w{4})[^\W\d_]{2,}(?:,?\s+[^\W\d_]{2,}){2}")


@dataclass
class Formula:
    tokens: list[Token]
    display: bool
    before: str
    """The prose since the formula before."""
    after: str = ""
    closed: bool = True


class Heading(NamedTuple):
    level: int
    task: bool
    """Whether it starts an exercise, which may give old names new meanings."""


class Directive(NamedTuple):
    """``% bayes-sym keyword: text``."""

    keyword: str
    text: str
    token: Token


Passage = Formula | Heading | Directive


def passages(tokens: list[Token]) -> list[Passage]:
    return list(_Scanner(tokens).scan())


class _Scanner:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.prose: list[str] = []
        self.last: Formula | None = None
        self.lists = 0
        self.has_setting = False
        """Whether a list would be the parts of something: an exercise, or a formula since the last heading."""
        self.is_list_of_tasks = False
        self.unclosed: set[str] = set()

    def scan(self) -> Iterator[Passage]:
        position, reading = 0, True
        while position < len(self.tokens) and self.tokens[position].text != r"\end{document}":
            token, opening = self.tokens[position], self._delimiter(position)
            position += 2 if opening == "$$" else 1
            if token.text.startswith(DIRECTIVE):
                keyword, _, text = token.text.removeprefix(DIRECTIVE).strip(": \n").partition(":")
                if keyword.strip() in ("on", "off"):
                    reading = keyword.strip() == "on"
                else:
                    yield Directive(keyword.strip(), text.strip(), token)
            elif not reading:
                continue
            elif opening in _CLOSING:
                formula, position = self._formula(opening, position)
                if formula:
                    self.has_setting = True
                    yield formula
            else:
                if heading := self._heading(position - 1):
                    self.has_setting = heading.task
                    yield heading
                self.prose.append(token.text)
        self._take_prose()

    def _delimiter(self, position: int) -> str:
        text = self.tokens[position].text
        return "$$" if text == "$" and joined(self.tokens[position : position + 2]) == "$$" else text

    def _take_prose(self) -> str:
        prose, self.prose = "".join(self.prose), []
        if self.last:
            self.last.after = prose
        return prose

    def _heading(self, position: int) -> Heading | None:
        token = self.tokens[position]
        if token.text == HEADING or token.text in _LEVELS:
            line = token.source.rest_of_line(token.offset).lstrip()
            level = _LEVELS.get(token.text, len(line) - len(line.lstrip("#")))
            title = line.removeprefix(token.text).strip("#*{} ")
            return Heading(level, bool(_TASK.search(title) or re.fullmatch(r"[\d.]+", title)))
        if token.text == r"\begin{frame}":
            return Heading(_FRAME_LEVEL, False)
        if token.text in (r"\begin{enumerate}", r"\end{enumerate}", r"\begin{itemize}", r"\end{itemize}"):
            if not self.lists:
                self.is_list_of_tasks = "enumerate" in token.text and not self.has_setting
            self.lists += 1 if "begin" in token.text else -1
        elif token.text == r"\item" and self.lists == 1:
            return Heading(_TASK_LEVEL + 1, self.is_list_of_tasks)
        elif (token.text.startswith("\\") and not token.text.startswith(r"\end") and _TASK.search(token.text)) or (
            token.text[0] == "\n" and _TASK_LINE.match(joined(self.tokens[position + 1 : position + 12]))
        ):
            return Heading(_TASK_LEVEL, True)
        elif token.text[0] == "\n" or token.text == PARAGRAPH or not position:
            opening = joined(self.tokens[position + bool(position) : position + 16])
            if _BOLD_NUMBER.match(opening):
                return Heading(_TASK_LEVEL, True)
            if (token.text == PARAGRAPH or not position) and _PLAIN_NUMBER.match(opening):
                return Heading(_TASK_LEVEL + 1, False)
        return None

    def _formula(self, opening: str, start: int) -> tuple[Formula | None, int]:
        """The formula that starts here, and where the prose goes on."""
        end = self._end(opening, start)
        closed = end is not None and not (opening in ("$", "$$") and self._is_prose(self.tokens[start:end]))
        if end is None or not closed:
            stops = (k for k in range(start, len(self.tokens)) if self.tokens[k].text in (PARAGRAPH, "$", *_CLOSING))
            end = next(stops, len(self.tokens))
            if (
                opening == "$"
                or self.tokens[start:end] == []
                or not re.search(r"[=∝≈]|\\propto", joined(self.tokens[start:end]))
            ):
                return None, start
        inside, onward = self.tokens[start:end], end + closed * (2 if opening == "$$" else 1)
        if opening == "$" and joined(inside).rstrip().endswith(r"\sim") and (law := self._law_in_prose(onward)):
            inside, onward = [*inside, *law[0]], law[1]
        self.last = Formula(inside, opening not in ("$", r"\("), self._take_prose(), closed=closed)
        return self.last, onward

    def _law_in_prose(self, start: int) -> tuple[list[Token], int] | None:
        """The rest of "$x \\sim$ Beta$(a, b)$" or "$x \\sim$ Poisson($\\lambda$)", and where it ends."""
        ahead = self.tokens[start : start + _LONGEST_LAW]
        if not re.match(r"\s*[^\W\d_][\w -]*\$?\(", joined(ahead)):
            return None
        depth, dollars = 0, 0
        for count, token in enumerate(ahead, 1):
            depth += (token.text == "(") - (token.text == ")")
            dollars += token.text == "$"
            if depth == 0 and dollars % 2 == 0 and "(" in joined(ahead[:count]):
                return [token for token in ahead[:count] if token.text != "$"], start + count
        return None

    def _end(self, opening: str, start: int) -> int | None:
        closing, depth = _CLOSING[opening], 0
        if opening in self.unclosed:
            return None
        for position in range(start, len(self.tokens)):
            text = self.tokens[position].text
            if text == closing and depth <= 0 and closing == "$":
                return position
            if closing != "$" and self._delimiter(position) == closing:
                return position
            if text == opening != closing or text in _LEVELS or (text == PARAGRAPH and opening in ("$", r"\(")):
                return None
            depth += (text == "{") - (text == "}")
            if closing == "$" and depth > DEEPEST_NESTING:
                return None
        self.unclosed.add(opening)
        return None

    def _is_prose(self, tokens: list[Token]) -> bool:
        """Whether these are words between two formulas, which a stray dollar has turned inside out."""
        outside, depth = [], 0
        for token in tokens:
            depth += (token.text == "{") - (token.text == "}")
            if depth <= 0 and token.text == "%":
                return False
            if depth <= 0:
                outside.append(token.text)
        text = "".join(outside)
        only_words = re.fullmatch(r"[\s.,:;]*(?:\s[^\W\d_]{2,}[.,:;]?)+\s+", text)
        return bool("$" in text or HEADING in outside or only_words or _SENTENCE.search(text))
