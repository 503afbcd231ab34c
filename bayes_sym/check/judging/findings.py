"""What was found about a step, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from bayes_sym.check.judging.attempts import Attempt
from bayes_sym.check.judging.candidates import Mend
from bayes_sym.check.judging.edits import Edit
from bayes_sym.check.notation.chains import Side
from bayes_sym.check.notation.tree import Node
from bayes_sym.results import Status


class Doubt(NamedTuple):
    reason: str
    yields_to_repair: bool = True
    """Whether it is dispelled by a single edit that makes the step true."""
    yields_to_next: bool = False
    """Whether it is dispelled by a next line that is right without this one."""
    yields_to_swap: bool = False
    """Whether it is dispelled if the edit is to put one symbol for another."""
    copy_will_do: bool = True
    """Whether an edit dispels it even if it only makes the right side a copy of the left."""

    def is_dispelled_by(self, edit: Edit, left: Node) -> bool:
        if edit.side == left and not self.copy_will_do:
            return False
        return (self.yields_to_repair and edit.is_telling) or (self.yields_to_swap and edit.is_swap)


@dataclass
class Finding:
    status: Status
    reason: str = ""
    attempt: Attempt | None = None
    mend: Mend | None = None
    notes: list[str] = field(default_factory=list)
    against: Side | None = None
    """The side that it was compared with, if that is not the one before it."""
    awaits_next: bool = False
    """Whether it is a slip after all, should the next line turn out right without it."""


def given(reason: str) -> Finding:
    return Finding(Status.GIVEN, reason)


def inconclusive(reason: str, attempt: Attempt | None = None) -> Finding:
    return Finding(Status.INCONCLUSIVE, reason, attempt)
