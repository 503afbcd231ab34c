"""Answers set out on a page: the model, the steps with their reasons, the result, and what it rests on."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sympy import Basic, preorder_traversal

from bayes_sym.expressions.exact import Value, as_expression
from bayes_sym.families.law import Family
from bayes_sym.model.network import Network
from bayes_sym.render import summary
from bayes_sym.render.breaking import unmarked, width
from bayes_sym.render.displays import LEFT_SHARE, Equation, Row, displays, equations, formula
from bayes_sym.render.latex import LatexPrinter, parameter_name
from bayes_sym.render.models import model_rows, model_text, relevant
from bayes_sym.render.notation import Notation
from bayes_sym.render.prose import pieces
from bayes_sym.render.text import TextPrinter, text
from bayes_sym.results import Answer, Claim, Derivation, Status, Step

COLUMN = 34.0
"""The width, in ems, of LaTeX's standard article, and about that of a notebook's cell."""
_LONGEST_COMMENTED = 200
_LETTER = 0.37
"""The mean width of a letter in a reason."""


def printer_for(network: Network, notation: Notation, room: float = COLUMN) -> LatexPrinter:
    return LatexPrinter(notation.of(network), room * (1 - LEFT_SHARE) - 3)


def result_formula(answer: Answer, notation: Notation, room: float = COLUMN) -> str:
    """The result alone, with the names that it uses, for use inside any mathematics."""
    write = printer_for(answer.derivation.network, notation, room)
    steps = summary.evaluation(answer) or summary.result(answer)
    steps = steps[:1] if answer.value is None else steps
    written = equations(steps, write)
    names = equations(summary.definitions(answer.claim, steps), write)
    names[:1] = [replace(first, left=rf"\text{{where }} {first.left}") for first in names[:1]]
    return formula(written + names, room)


def _is_short(value: Value) -> bool:
    return not isinstance(value, tuple) or (len(value) <= _LONGEST_COMMENTED and all(map(_is_short, value)))


def _said(step: Step) -> tuple[Basic, ...]:
    return (step.left, step.relation, step.right)


@dataclass
class _Seen:
    """What a page has shown of one model. A name may mean something else in a later result, so names are put in."""

    steps: set[tuple[Basic, ...]] = field(default_factory=set)
    names: dict[Basic, Basic] = field(default_factory=dict)
    conditions: set[Basic] = field(default_factory=set)

    def _key(self, step: Step, claim: Claim) -> tuple[Basic, ...]:
        return (*_said(step), *map(_said, summary.definitions(claim, [step])))

    def has(self, steps: Iterable[Step], claim: Claim) -> bool:
        return all(self._key(step, claim) in self.steps for step in steps)

    def add(self, steps: Iterable[Step], claim: Claim) -> None:
        self.steps |= {self._key(step, claim) for step in steps}
        self.conditions = set(claim.conditions)


class Page:
    """Blocks of markup, in order. Comments tell ``bayes-sym check`` the model and the conditions of each result."""

    def __init__(self, notation: Notation, room: float = COLUMN) -> None:
        self.notation = replace(notation, keywords=False)
        self.room = room
        self.blocks: list[str] = []
        self._stated: list[Equation] = []
        self._seen: dict[str, _Seen] = {}
        self._explained: set[type[Family]] = set()

    def __str__(self) -> str:
        return "\n\n".join(self.blocks) + "\n"

    def escape(self, text: str) -> str:
        raise NotImplementedError

    def comment(self, text: str) -> str:
        raise NotImplementedError

    def display(self, rows: list[Row]) -> str:
        raise NotImplementedError

    def aside(self, markup: str) -> str:
        raise NotImplementedError

    def heading(self, level: int, text: str) -> None:
        raise NotImplementedError

    def figure(self, path: str, caption: str) -> None:
        raise NotImplementedError

    def loosely(self, markup: str) -> str:
        """A paragraph that is mostly formulas, and so has few places to break."""
        return markup

    def prose(self, text: str) -> str:
        return "".join(
            f"${piece}$" if is_formula else self.escape(piece) for is_formula, piece in pieces(text, self.notation)
        )

    def unchecked(self, markup: str) -> str:
        """Formulas in a sentence are not steps of a derivation."""
        return (
            "\n".join((self.comment("bayes-sym off"), markup, self.comment("bayes-sym on")))
            if "$" in markup
            else markup
        )

    def paragraphs(self, text: str) -> None:
        if parts := [self.prose(part) for part in re.split(r"\n\s*\n", text) if part.strip()]:
            self.blocks.append(self.unchecked("\n\n".join(parts)))

    def _displays(self, written: list[Equation]) -> list[str]:
        return [self.display(rows) for rows in displays(written, self.room)]

    def reason_lines(self, row: Row) -> tuple[bool, list[str]]:
        """Whether the reason fits beside its row, and its lines."""
        if len(row.reason) * _LETTER + 1 <= row.spare:
            return True, [row.reason] if row.reason else []
        return False, textwrap.wrap(row.reason, int(0.6 * self.room / _LETTER), break_on_hyphens=False)

    def model(self, derivations: Iterable[Derivation], lead: str = "Model:", keywords: bool = False) -> None:
        """As much of it as the derivations are about, unless the page has just said the same."""
        network = relevant(list(derivations))
        write = printer_for(network, replace(self.notation, keywords=keywords), self.room)
        rows = [Equation(*row) for row in model_rows(network, write)]
        if rows == self._stated and not keywords:
            return
        self._stated = rows
        write.in_script = True
        inline = [Equation(*row).inline for row in model_rows(network, write)]
        if rows and max(map(width, inline)) < 0.6 * self.room and sum(map(width, inline)) < 1.5 * self.room:
            self.blocks.append(self.unchecked(f"{lead} {'; '.join(f'${row}$' for row in inline)}."))
        elif rows:
            off, on = (self.comment(f"bayes-sym {word}") for word in ("off", "on"))
            self.blocks.append("\n".join([off, lead, *self._displays(rows), on]))

    def answer(self, answer: Answer, with_steps: bool = True, boxed: bool = False) -> None:
        """What the page has already shown for the same model is left out."""
        network, claim = answer.derivation.network, answer.derivation.claim
        write = printer_for(network, self.notation, self.room)
        seen = self._seen.setdefault(model_text(network), _Seen())
        result = summary.result(answer)
        restated = bool(answer.point) and seen.has(result, claim)
        steps = [summary.with_own_conditions(step, claim) for step in answer.derivation.steps if with_steps]
        steps = [step for chain in summary.chains(steps) if not seen.has(chain, claim) for step in chain]
        result = [] if restated else result
        definitions = summary.definitions(claim, steps + result)
        fresh = [
            step for step in definitions if not (seen.has([step], claim) and seen.names.get(step.left) == step.right)
        ]
        lines = self._context(answer)
        lines += self._derivation(steps, result, write, boxed)
        if fresh:
            lines += ["where", *self._displays(equations(fresh, write))]
        shown = [side for step in steps + result for side in (step.left, step.right)]
        notes = [
            self._conditions(claim, write) if set(claim.conditions) != seen.conditions else "",
            self._legend([*shown, *(draw.law for draw in relevant([answer.derivation]).draws)], write),
        ]
        lines += [self.unchecked(self.loosely(" ".join(filter(None, notes))))] if any(notes) else []
        self.blocks.append("\n".join(lines + self._evaluation(answer, write, boxed and restated)))
        seen.add(steps + result + definitions, claim)
        seen.names |= {step.left: step.right for step in definitions}

    def theorem(self, answers: Sequence[Answer]) -> None:
        """The steps once, and then each model on which they were tried."""
        first = answers[0]
        write = printer_for(first.derivation.network, self.notation, self.room)
        steps = [replace(step, conditions=()) for step in first.derivation.steps]
        self.blocks.append("\n".join([*self._context(first), *self._displays(equations(steps, write))]))
        for answer in answers:
            lead = "Each step was tried on this model:" if answer is first else "And on this one:"
            self.model([answer.derivation], lead, keywords=True)
            self.verdict(answer)

    def _context(self, answer: Answer) -> list[str]:
        derivation, write = answer.derivation, TextPrinter()
        conditions = (*derivation.claim.conditions, *(c for step in derivation.steps for c in step.conditions))
        assumed = write.conditions(tuple(c for c in conditions if c not in derivation.network.conditions))
        lines = [f"model: {model_text(derivation.network)}", *([f"assume: {', '.join(assumed)}"] if assumed else [])]
        return [self.comment(f"bayes-sym {line}") for line in lines]

    def _derivation(self, steps: list[Step], result: list[Step], write: LatexPrinter, boxed: bool) -> list[str]:
        if not (boxed and result):
            said = {_said(replace(run[-1], left=run[0].left)) for run in summary.chains(steps)}
            return self._displays(equations(steps + [step for step in result if _said(step) not in said], write))
        # A last step that is the result itself is shown once, in the box.
        *_, last = summary.chains(steps) or [[]]
        is_result = bool(last) and _said(replace(last[-1], left=last[0].left)) in map(_said, result)
        lines = self._displays(equations(steps[:-1] if is_result else steps, write))
        return [*lines, self._box(result, write, last[-1].reason if is_result else "")]

    def _box(self, steps: list[Step], write: LatexPrinter, reason: str = "") -> str:
        content = formula(equations(steps, write), self.room - 1.5)
        return self.display([Row("", rf"\boxed{{{content}}}", self.room - width(content), reason)])

    def _evaluation(self, answer: Answer, write: LatexPrinter, boxed: bool) -> list[str]:
        steps = summary.evaluation(answer)
        if not steps:
            return []
        given = ", ".join(f"${equation.inline}$" for equation in equations(summary.given_values(answer), write))
        names = summary.definitions(answer.claim, steps)
        exact = ", ".join(
            f"{text(name)} = {text(as_expression(value))}" for name, value in answer.point.items() if _is_short(value)
        )
        lines = [
            self.comment(f"bayes-sym at: {exact}"),
            self.unchecked(f"At {given}:"),
            *([self._box(steps, write, steps[0].reason)] if boxed else self._displays(equations(steps, write))),
        ]
        return lines + (["where", *self._displays(equations(names, write))] if names else [])

    def _conditions(self, claim: Claim, write: LatexPrinter) -> str:
        listed = ", ".join(f"${unmarked(condition)}$" for condition in write.conditions(claim.conditions))
        return listed and f"This holds for {listed}."

    def _legend(self, shown: Sequence[Basic], write: LatexPrinter) -> str:
        """The order of the parameters of each family on which books differ, where the page first uses it."""
        used = {
            type(node)
            for part in shown
            for node in preorder_traversal(part)
            if isinstance(node, Family) and not node.spelled
        }
        entries = []
        for family in sorted(used - self._explained, key=lambda family: family.name):
            parameters = [parameter for parameter in family.parameters if parameter.name not in ("dim", "start")]
            if any(p.needs_keyword or (len(parameters) > 2 and len(p.name) > 1) for p in parameters):
                names = r",\, ".join(parameter_name(parameter.name) for parameter in parameters)
                entries.append(f"${write.family_name(family)}({names})$")
        self._explained |= used
        return f"The parameters are written {', '.join(entries)}." if entries else ""

    def verdict(self, answer: Answer, quiet: bool = False) -> None:
        """A quiet verdict is a comment, unless it is one that the reader must not miss."""
        sentence = summary.verdict_sentence(answer.verdict)
        if quiet and answer.verdict.status is Status.VERIFIED:
            self.blocks[-1] += "\n" + self.comment(sentence)
        else:
            self.blocks.append(self.unchecked(self.aside(self.prose(sentence))))
