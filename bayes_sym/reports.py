"""What a check of documents produces: frozen, picklable records, apart from their printing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bayes_sym.results import Status


class Written(NamedTuple):
    """A formula in the model language and in LaTeX. The LaTeX is empty for one that could not be read."""

    text: str
    latex: str = ""


@dataclass(frozen=True)
class Counterexample:
    """The two sides at a point. For ∝, ``left`` is their ratio there, and ``right`` their ratio at ``other``."""

    point: Written
    left: str
    right: str
    other: Written | None = None


@dataclass(frozen=True)
class Repair:
    """One edit that makes the step true, and the step after it."""

    edit: str
    formula: Written


@dataclass(frozen=True)
class StepReport:
    path: str
    """The file that holds the step, which may be one that the document includes."""
    line: int
    """Where the right side begins. In a notebook it counts from the start of the cell."""
    cell: int | None
    formula: Written
    """The step as it was understood."""
    status: Status
    reason: str = ""
    readings: tuple[str, ...] = ()
    """How notation that has several meanings was taken."""
    counterexample: Counterexample | None = None
    repair: Repair | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.cell is None else f"{self.path}:cell {self.cell}:{self.line}"


def counted(steps: Iterable[StepReport]) -> dict[Status, int]:
    counts = Counter(step.status for step in steps)
    return {status: counts[status] for status in Status}


@dataclass(frozen=True)
class FileReport:
    path: str
    steps: tuple[StepReport, ...] = ()
    notes: tuple[str, ...] = ()
    error: str = ""
    """Why the file could not be checked at all."""

    @property
    def counts(self) -> dict[Status, int]:
        return counted(self.steps)

    @property
    def status(self) -> Status:
        """A file in which no step was found is no pass."""
        counts = self.counts
        if counts[Status.REFUTED]:
            return Status.REFUTED
        return Status.INCONCLUSIVE if counts[Status.INCONCLUSIVE] or not self.steps else Status.VERIFIED


def worst(files: Iterable[FileReport]) -> Status:
    """Among several files, one without any step is of no account."""
    listed = list(files)
    statuses = {file.status for file in listed if file.steps or file.error} or {Status.INCONCLUSIVE}
    return next(status for status in (Status.REFUTED, Status.INCONCLUSIVE, Status.VERIFIED) if status in statuses)
