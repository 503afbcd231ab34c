"""What was found at the test points so far, and the verdict that follows from it."""

from __future__ import annotations

from dataclasses import dataclass, field

from bayes_sym.numeric.effort import Method
from bayes_sym.numeric.evaluator import Scope
from bayes_sym.results import Comparison, Status, Verdict
from bayes_sym.verify.comparison import Finding, Outcome, Standard
from bayes_sym.verify.trials import Trials

FEWEST_POINTS = 5


@dataclass
class Tally:
    trials: Trials
    standard: Standard
    agreed: list[Comparison] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    methods: set[str] = field(default_factory=set)
    work: int = 0
    _seen: set[str] = field(default_factory=set)

    def is_new(self, scope: Scope) -> bool:
        """Whether no point with these values has been tried. Counts have few values to choose from."""
        name = str([scope[symbol.name] for symbol in sorted(self.trials.shown, key=str) if symbol.name in scope])
        return name not in self._seen and not self._seen.add(name)

    def comparison(self, finding: Finding, scope: Scope, other: Scope | None = None) -> Comparison:
        left, right = finding.shown(self.standard.digits)
        return Comparison(self.trials.point(scope), left, right, finding.digits, other and self.trials.point(other))

    def record(self, finding: Finding, scope: Scope, other: Scope | None = None) -> None:
        self.work += finding.work
        if finding.outcome in (Outcome.AGREE, Outcome.VANISH):
            self.agreed.append(self.comparison(finding, scope, other))
            self.methods |= finding.methods
        elif finding.outcome is Outcome.UNDECIDED:
            self.undecided.append(finding.reason)
        else:
            self.skipped += [side.cause for side in finding.sides if isinstance(side, Exception)][:1]

    def _method(self, methods: set[str]) -> str:
        named = [method.value for method in Method if method in methods] + sorted(methods - set(Method))
        return ", ".join(named) or "evaluation"

    def refuted(self, reason: str, finding: Finding, scope: Scope, other: Scope | None = None) -> Verdict:
        counterexample = self.comparison(finding, scope, other)
        method = self._method(set(finding.methods))
        return Verdict(Status.REFUTED, reason, finding.digits, method, tuple(self.agreed), counterexample)

    def inconclusive(self, reason: str = "") -> Verdict:
        causes = self.undecided or self.skipped or ["no test point meets the conditions"]
        return Verdict(Status.INCONCLUSIVE, reason or max(causes, key=causes.count), comparisons=tuple(self.agreed))

    def verdict(self, needed: int, exhausted: bool) -> Verdict:
        """``exhausted`` says that the points ran out: every one that could be drawn has been tried."""
        enough = len(self.agreed) >= needed or (exhausted and self.agreed and not self.undecided)
        if not enough or len(self.undecided) > len(self.agreed) // 3:
            return self.inconclusive()
        digits = min(comparison.digits for comparison in self.agreed)
        return Verdict(Status.VERIFIED, "", digits, self._method(self.methods), tuple(self.agreed))
