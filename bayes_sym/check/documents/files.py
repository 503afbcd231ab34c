"""The formats that people write in: LaTeX, Markdown and its dialects, and notebooks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path

from bayes_sym.check.documents.macros import Expander
from bayes_sym.check.documents.tokens import Source, Token, tokenise
from bayes_sym.check.limits import DEEPEST_INPUT, LARGEST_FILE, LONGEST_TEXT
from bayes_sym.errors import InputError

LATEX = (".tex", ".ltx", ".latex", ".rnw", ".rtex")
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
SUFFIXES = (*LATEX, *MARKDOWN, ".ipynb")
CODE = "\N{OBJECT REPLACEMENT CHARACTER}"
"""Stands where a piece of inline code was."""

_INLINE_CODE = re.compile(r"(?<![`\\])(`+)(?!`)(?:[^`\n]|\n(?![ \t]*\n)){1,999}?\1(?!`)")
_HTML_CODE = re.compile(r"<(script|style|pre|code)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_DISPLAY = re.compile(r"\$\$|\\(begin|frac|propto|\[)|&\s*=")


def documents_in(paths: Iterable[str | Path]) -> list[tuple[Path, Path]]:
    """Each file named or in a folder named, with the folder that it may include files from.

    Hidden folders, and links that lead out of a folder, are passed over.
    """
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.is_dir():
            if not path.exists():
                raise InputError(f"There is no file or folder {path}.")
            found.setdefault(path, path.parent)
            continue
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and file.is_file()
            and file.resolve().is_relative_to(path.resolve())
        ]
        if not inside:
            raise InputError(f"The folder {path} holds no document ({', '.join(SUFFIXES)}).")
        found |= dict.fromkeys(inside, path)
    return list(found.items())


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = "" if path.stat().st_size > LARGEST_FILE else file.read(LARGEST_FILE + 1)
        if max(len(text), path.stat().st_size) > LARGEST_FILE:
            raise InputError(f"{path} is too large: the limit is {LARGEST_FILE // 10**6} MB.")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return text


class Reader:
    """The tokens of one document. It may include files from ``folder``, and from nowhere else."""

    def __init__(self, path: str, folder: Path | None = None) -> None:
        self.path = path
        self.folder = folder
        self.notes: list[str] = []
        self._length = 0
        self._depths: dict[Source, int] = {}

    def tokens(self, text: str) -> list[Token]:
        if "\0" in text:
            raise InputError(f"{self.path} is not UTF-8 text. Save it as UTF-8.")
        expander = Expander(self._include)
        tokens: list[Token] = []
        for source in self._sources(text.replace("\r\n", "\n").replace("\r", "\n")):
            tokens += expander.expand(tokenise(source))
            tokens.append(Token("\n\n", source, len(source.text)))
        return tokens

    def _sources(self, text: str) -> list[Source]:
        suffix = Path(self.path).suffix.lower()
        if suffix == ".ipynb" or (suffix not in SUFFIXES and re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text)):
            return [self._source(self.path, cell, True, number) for number, cell in self._cells(text)]
        latex = suffix in LATEX or (
            suffix not in MARKDOWN
            and bool(re.search(r"^[ \t]*%|\\(documentclass|section|begin\{document)", text, re.M))
        )
        return [self._source(self.path, text, not latex)]

    def _source(self, path: str, text: str, markdown: bool, cell: int | None = None) -> Source:
        self._length += len(text) + 100
        if self._length > LONGEST_TEXT:
            raise InputError(f"{self.path} is too long: the limit is {LONGEST_TEXT:,} characters of text.")
        return Source(path, _without_code(text) if markdown else text, markdown, cell)

    def _cells(self, text: str) -> list[tuple[int, str]]:
        try:
            cells = enumerate(json.loads(text)["cells"], 1)
            return [(number, "".join(cell["source"])) for number, cell in cells if cell["cell_type"] == "markdown"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(f"{self.path} is not a Jupyter notebook: it has no readable list of cells.") from None

    def _include(self, name: str, suffix: str, request: Token) -> list[Token]:
        place, depth = f"{request.source.path}:{request.line}", self._depths.get(request.source, 0) + 1
        if depth > DEEPEST_INPUT:
            raise InputError(f"{place}: files include each other more than {DEEPEST_INPUT} deep.")
        if (file := self._find(name, suffix, request)) is None:
            if suffix == ".tex":
                self.notes.append(f"{place}: {name[:80]} was not read, as it is not in the folder being checked.")
            return []
        source = self._source(str(file), read_text(file), False)
        self._depths[source] = depth
        return [token for token in tokenise(source) if token.text != r"\end{document}"]

    def _find(self, name: str, suffix: str, request: Token) -> Path | None:
        if self.folder is None:
            return None
        for beside in (self.path, request.source.path):
            file = Path(beside).parent / (name if name.endswith((suffix, ".sty", ".tex")) else name + suffix)
            try:
                if file.resolve().is_relative_to(self.folder.resolve()) and file.is_file():
                    return file
            except (OSError, RuntimeError):
                return None
        return None


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _without_code(text: str) -> str:
    """Markdown with its code and quotation marks blanked, so that all else stays where it was."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    for block in MarkdownIt("commonmark").disable(["inline", "html_block", "lheading"]).parse(text):
        if block.map is None:
            continue
        first, end = block.map
        if block.type == "fence" and block.info.strip() in ("math", "{math}", "{=latex}", "{=tex}"):
            fence = "$$" if "math" in block.info else ""
            for number in (first, end - 1):
                lines[number] = fence.ljust(len(lines[number]))
        elif block.type == "fence" or (block.type == "code_block" and not _DISPLAY.search(block.content)):
            lines[first:end] = map(_blank, lines[first:end])
        elif block.type == "blockquote_open":
            lines[first:end] = (re.sub(r"^[ >]*>", lambda mark: _blank(mark[0]), line) for line in lines[first:end])
    text = re.sub(r"\$`([^`\n]+)`\$", r"$ \1 $", "\n".join(lines))
    text = _HTML_CODE.sub(lambda code: _blank(code[0]), text)
    return _INLINE_CODE.sub(lambda code: CODE + _blank(code[0][1:]), text)
