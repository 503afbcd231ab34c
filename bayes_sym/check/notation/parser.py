"""The grammar of one side of a step, by recursive descent. It consumes every atom or says "cannot read".

given    = list [("|" | ";" | "‖") given]          term    = {factor | prefix | "·" | "/"}
list     = relation {"," relation}                 factor  = primary {"^" script | "_" script | "!" | "'" | bracket}
relation = sum {("=" | "<" | ...) sum}             primary = number | name | bracket | "|" sum "|" | \\frac | ∫ ...
sum      = ["-"] term {("+" | "-") term}           prefix  = ∑ | ∏ | log | lim | d/dx ...
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from bayes_sym.check.limits import DEEPEST_NESTING
from bayes_sym.check.notation import sets
from bayes_sym.check.notation import vocabulary as words
from bayes_sym.check.notation.atoms import Atom, Unreadable
from bayes_sym.check.notation.calculus import derivative, integral, is_slashed_derivative, slashed_derivative
from bayes_sym.check.notation.cursor import ENDS_TERM, Cursor
from bayes_sym.check.notation.literals import numeral, rows
from bayes_sym.check.notation.scripts import raised, subscripts
from bayes_sym.check.notation.tree import ABSENT, DOTS, Kind, Node, bracketed, name, number, product


def parse(atoms: Sequence[Atom], depth: int = 0) -> Node:
    return Parser(atoms, depth).whole()


class Parser(Cursor):
    def __init__(self, atoms: Sequence[Atom], depth: int = 0, listing: bool = False) -> None:
        super().__init__(atoms, depth)
        self.listing = listing
        """Whether a comma between digits parts two numbers."""
        self.bar = ""
        self.integrals = 0

    def inner(self, atoms: Sequence[Atom] | None, listing: bool = False) -> Node:
        return Parser(atoms or (), self.depth + 1, listing).whole()

    def whole(self) -> Node:
        for position, atom in enumerate(self.atoms):
            if atom.text in (r"\choose", r"\over"):
                above, below = self.inner(self.atoms[:position]), self.inner(self.atoms[position + 1 :])
                if atom.text == r"\over":
                    return Node(Kind.FRACTION, "", (above, below))
                return Node(Kind.FUNCTION, "binomial", (above, below))
        node = self.given()
        if self.text():
            raise self.unexpected()
        return node

    def given(self) -> Node:
        before = self.listed()
        if bar := self.take("|", "∣", ";", "‖", ":"):
            return Node(Kind.GIVEN, bar.text.replace("∣", "|"), (before, self.deeper(self.given)))
        return before

    def listed(self) -> Node:
        items = [self.relation()]
        while self.take(",", "∧", *["∪"] * (self.text(-1) == self.text(1) == "[")) or (
            "…" in (self.text(), self.text(-1)) and self.text() not in (*ENDS_TERM, "|")
        ):
            items.append(self.relation())
        return items[0] if len(items) == 1 else Node(Kind.LIST, "", tuple(items))

    def relation(self) -> Node:
        sides, signs = [self.sum()], []
        while sign := self.take(*words.RELATIONS):
            signs.append(sign.text)
            sides.append(self.sum())
        return Node(Kind.RELATION, " ".join(signs), tuple(sides)) if signs else sides[0]

    def sum(self) -> Node:
        terms = [self.signed(self.term)]
        while self.text() in ("+", "-"):
            terms.append(self.signed(self.term))
        return terms[0] if len(terms) == 1 else Node(Kind.SUM, "", tuple(terms))

    def signed(self, rule: Callable[[], Node]) -> Node:
        if sign := self.take("+", "-"):
            rest = self.deeper(lambda: self.signed(rule))
            return Node(Kind.NEGATIVE, "", (rest,), sign.token) if sign.text == "-" else rest
        return rule()

    def term(self) -> Node:
        factors: list[Node] = []
        while not self._ends_term(factors):
            if sign := self.take("·", "/"):
                if not factors and self.text() in (*ENDS_TERM, "|"):
                    return name("dot")
                if not factors or (factors[-1].kind is Kind.SIGN and factors[-1].text != "…"):
                    self.position -= 1
                    raise self.unexpected()
                factors += [Node(Kind.SIGN, sign.text), self.signed(self.factor)]
            else:
                factors.append(self.factor())
        if not factors:
            raise self.unexpected()
        if factors[-1].kind is Kind.PREFIX:
            if self.text() != "-" or factors[-1].text not in ("∑", "∏"):
                raise Unreadable(f"nothing follows {factors[-1].text}")
            factors.append(self.deeper(lambda: self.signed(self.term)))
        if self.text() == "|" and self.text(1) == "_" and not self.bar:
            self.next()
            below, above = self.scripts()
            return Node(Kind.BETWEEN, "", (product(factors), below, above))
        return product(factors)

    def _ends_term(self, factors: list[Node]) -> bool:
        text = self.text()
        if factors == [DOTS] and self.text(-2) == ",":
            return True
        if text in ("|", "‖") and factors and factors[-1].kind is not Kind.PREFIX:
            bars = sum(atom.text == text for atom in self.atoms[self.position :])
            return self.bar == text or bars % 2 == 1 or self.text(1) == "_"
        if text == "∣" and not factors:
            return False
        return text in ENDS_TERM or (self.integrals > 0 and self.at_differential())

    def at_differential(self) -> bool:
        following = self.atoms[self.position + 1 : self.position + 2]
        variable = following and (following[0].kind == "letter" or following[0].text in ("(", "{", *words.ACCENTS))
        return self.text() == "d" and bool(variable)

    def scripts(self) -> tuple[Node, Node]:
        """What stands below and above an operator."""
        found = {"_": ABSENT, "^": ABSENT}
        while mark := self.take("_", "^"):
            atoms = self.script()
            if mark.text == "_" and len(atoms) > 1 and atoms[-2].text == "^" and _is_one_sided(atoms[-1]):
                atoms = atoms[:-2]
            found[mark.text] = self.inner([_comma(atom) for atom in atoms], True) if atoms else ABSENT
        return found["_"], found["^"]

    def factor(self) -> Node:
        node = self.deeper(self.primary)
        for _ in range(DEEPEST_NESTING):
            if node.kind is Kind.PREFIX or (longer := self.postfix(node)) is None:
                return node
            node = longer
        raise Unreadable("it is nested too deeply")

    def postfix(self, node: Node) -> Node | None:
        text, stem = self.text(), node.parts[0] if node.kind in (Kind.POWER, Kind.POSTFIX) else node
        if node.kind is Kind.BRACKET and node.text[0] in "[(" and self._has_both_limits():
            below, above = self.scripts()
            return Node(Kind.BETWEEN, "", (node.parts[0], below, above))
        if self.take("^"):
            return raised(node, self.script(), self.inner)
        if self.take("_"):
            atoms = self.script()
            if stem.kind is Kind.NAME:
                lowered = stem.having(*stem.parts, *subscripts(atoms, self.inner))
                return lowered if stem is node else node.having(lowered, *node.parts[1:])
            kind = {"⟨": "mean", "‖": "norm"}.get(stem.text[:1], "lowered")
            lowered = Node(Kind.FUNCTION, kind, (stem, self.inner(atoms, True)))
            return lowered if stem is node else node.having(lowered, *node.parts[1:])
        if prime := self.take("'"):
            if stem.kind is Kind.NAME and stem is node:
                return replace(node, text=node.text + "_prime")
            return Node(Kind.POSTFIX, "⊤", (node,), prime.token)
        if sign := self.take("!", "%"):
            return Node(Kind.POSTFIX, sign.text, (node,))
        if (
            node.kind is Kind.NAME
            and text in ("(", "[", r"\{")
            and self.atoms[self.position].kind not in ("", "brace")
            and not (text == "[" and self._has_both_limits(1))
        ):
            is_chance = node.text in sets.HEADS and not node.parts
            if is_chance and (event := sets.read(self.atoms[self.position].inside or (), self.inner)):
                self.next()
                return Node(Kind.CALL, "", (node, bracketed(event)), node.token)
            return Node(Kind.CALL, "", (node, self.primary()), node.token)
        if node.kind is Kind.NAME and text == "{" and (node.text == "Gamma" or words.is_function_word(node.text)):
            return Node(Kind.CALL, "", (node, bracketed(self.primary().bare)), node.token)
        return None

    def _has_both_limits(self, ahead: int = 0) -> bool:
        start, marks = self.position, set()
        self.position += ahead
        while mark := self.take("_", "^"):
            marks.add(mark.text)
            self.script()
        self.position = start
        return len(marks) == 2

    def primary(self) -> Node:
        atom = self.next()
        text = atom.text
        if atom.inside is not None:
            return self._group(atom)
        if (text.isdigit() and text.isascii()) or (text == "." and self.text().isdigit()):
            return numeral(self, atom)
        if text in ("Sigma", "Pi") and self._is_indexed():
            return Node(Kind.PREFIX, "∑" if text == "Sigma" else "∏", self.scripts(), atom.token)
        if text == "d" and is_slashed_derivative(self):
            return slashed_derivative(self, "d")
        if atom.kind in ("letter", "word"):
            return self._word(atom)
        if text in ("∞", "…"):
            return Node(Kind.SIGN, text)
        if text in ("|", "‖", "∣"):
            outer, self.bar = self.bar, text
            content = self.sum()
            self.bar = outer
            if not self.take(text):
                raise Unreadable(f"the bar {text} has no partner")
            return Node(Kind.BRACKET, text.replace("∣", "|") * 2, (content,))
        if text in ("∑", "∏"):
            return Node(Kind.PREFIX, text, self.scripts(), atom.token)
        if text == "∫":
            return integral(self)
        if text in words.ACCENTS:
            return _accented(self.inner(self.script()), words.ACCENTS[text])
        if text == r"\frac":
            above, below = self.script(), self.script()
            return derivative(above, below, self.inner) or Node(
                Kind.FRACTION, "", (self.inner(above), self.inner(below))
            )
        if text == r"\binom":
            return Node(Kind.FUNCTION, "binomial", (self.inner(self.script()), self.inner(self.script(), True)))
        if text == r"\sqrt":
            degree = self.inner(self.next().inside) if self.text() == "[" else number(2)
            return Node(Kind.FUNCTION, "root", (self.inner(self.script()), degree))
        if text in ("∂", r"\nabla") and self.text() == "_":
            return Node(Kind.PREFIX, "∂", (self.scripts()[0], ABSENT))
        if text == "∂":
            return slashed_derivative(self, "∂")
        self.position -= 1
        raise self.unexpected()

    def _is_indexed(self) -> bool:
        """Whether a Σ or Π stands for the operator, as in Σ_{i=1} and Σ yᵢ."""
        following = self.atoms[self.position : self.position + 3]
        texts = [
            part.text for atom in following for part in (atom.inside if atom.text == "{" and atom.inside else (atom,))
        ]
        is_entry = len(texts) > 2 and texts[0] in "xyXYt" and texts[1:3] == ["_", "i"]
        return is_entry or (texts[:1] == ["_"] and "=" in texts[2:3] and following[1].text == "{")

    def _group(self, atom: Atom) -> Node:
        inside = atom.inside or ()
        if atom.text[1:] in ("cases", "matrix", "determinant"):
            return rows(self, atom.text[1:], inside)
        if atom.text != "{":
            return Node(Kind.BRACKET, atom.text + atom.kind.replace("brace", ")"), (self.inner(inside, True),))
        if not inside and self.take("_"):
            upper, _, _, lower = self.inner(self.script()), self.take("F"), self.take("_"), self.next()
            return name("hyper", upper, self.inner(lower.inside or (lower,)))
        if not inside:
            return self.primary() if self.text() not in ENDS_TERM else number(1)
        node = self.inner(inside)
        plain = node.kind in (Kind.NAME, Kind.NUMBER, Kind.BRACKET, Kind.FUNCTION, Kind.FRACTION, Kind.SIGN)
        return node if plain else Node(Kind.BRACKET, "{}", (node,))

    def _word(self, atom: Atom) -> Node:
        text = atom.text.replace(" ", "").rstrip(".")
        if text == "arg" and self.text() in ("max", "min"):
            text += self.next().text
        if text == "exp" and self.text() == "^":
            return name("e")
        if atom.kind == "word" and (text in words.FUNCTIONS or text in words.OPERATORS):
            return Node(Kind.PREFIX, words.FUNCTIONS.get(text, text), self.scripts(), atom.token)
        if (
            atom.kind == "word"
            and self.text() == "-"
            and self.atoms[self.position + 1 :]
            and words.family_named(text + self.text(1))
        ):
            self.next()
            text += "-"
        if text.endswith("-") and self.text():
            text += self.next().text
        if atom.kind == "word" and text in ("Gamma", "gamma", "beta"):
            text = text.upper()
        return Node(Kind.NAME, text, (), atom.token, atom.bold)


def _is_one_sided(atom: Atom) -> bool:
    return [part.text for part in atom.inside or (atom,)] in (["+"], ["-"])


def _comma(atom: Atom) -> Atom:
    return replace(atom, text=",") if atom.text == "\\\\" else atom


def _accented(node: Node, accent: str) -> Node:
    if node.kind is Kind.NAME:
        return replace(node, text=f"{node.text}_{accent}")
    if accent == "bar":
        return Node(Kind.FUNCTION, "average", (node,))
    if node.kind is Kind.POWER:
        return node.having(_accented(node.parts[0], accent), node.parts[1])
    raise Unreadable("an accent stands on a whole formula")
