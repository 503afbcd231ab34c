"""Questions about the form of a tree, which need no context: is it a density, a law, a plain variable?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bayes_sym.check.notation import vocabulary as words
from bayes_sym.check.notation.tree import DOTS, Kind, Node, bracketed, conditional, factors_of, name

DENSITY_LETTERS = ("p", "pi", "f", "p_star", "pi_star", "P", "Pr", "ℙ", "Prob", "prob", "pr", "PP")
FREE_INDICES = ("i", "j")
SPREADS = ("sigma", "tau", "s", "S", "omega")
"""The letters whose squares are variables in their own right."""
PARAMETER_LETTERS = ("theta", "lambda", "mu", "tau", "phi", "varphi", "sigma", "psi", "pi", "p", "q", "beta", "eta")
"""The letters that are likeliest to stand for an unknown, likeliest first."""


def stem(node: Node) -> str:
    """A name without its accents and subscripts."""
    return node.text.partition("_")[0]


def is_square(node: Node) -> bool:
    """σ², which may be a variable in its own right."""
    return node.kind is Kind.POWER and node.parts[0].kind is Kind.NAME and node.parts[1].text == "2"


def squared(label: str) -> str:
    """The name of a square: ``sigma2_0`` for σ₀²."""
    first, mark, rest = label.partition("_")
    return f"{first}2{mark}{rest}"


def reciprocal_of(node: Node) -> Node | None:
    node = node.bare
    is_ratio = node.kind is Kind.FRACTION or (node.kind is Kind.PRODUCT and [p.text for p in node.parts[1:-1]] == ["/"])
    return node.parts[-1] if is_ratio and node.parts[0].text == "1" else None


def variable_name(node: Node) -> Node | None:
    """The name in θ, σ², (θ) or y₁, …, yₙ."""
    node = node.bare
    if is_square(node):
        return node.parts[0]
    if node.kind is Kind.LIST and (run := listed_array(node.parts)):
        return run[0]
    return node if node.kind is Kind.NAME else None


def listed_array(items: tuple[Node, ...]) -> tuple[Node, Node] | None:
    """Of y₁, …, yₙ or Y₁ = y₁, …, Yₙ = yₙ: the name y and the size n."""
    ends = [item.parts[0] if item.kind is Kind.RELATION else item for item in items if item != DOTS]
    if DOTS not in items or len(ends) < 2 or not all(end.kind is Kind.NAME and end.parts for end in ends):
        return None
    first, last = ends[0], ends[-1]
    if first.text != last.text or len(first.parts) != len(last.parts):
        return None
    differing = [k for k, part in enumerate(first.parts) if part != last.parts[k]]
    if len(differing) != 1 or first.parts[differing[0]].text != "1":
        return None
    return first.having(*(part for k, part in enumerate(first.parts) if k != differing[0])), last.parts[differing[0]]


def _is_run(node: Node) -> bool:
    """A list, or y₁ … yₙ without its commas."""
    return node.kind is Kind.LIST or (node.kind is Kind.PRODUCT and listed_array(node.parts) is not None)


def grouped(items: tuple[Node, ...]) -> list[Node]:
    """The items of a list, with each run y₁, …, yₙ as one item."""
    found: list[Node] = []
    flat = [part for item in items for part in (item.bare.parts if _is_run(item.bare) else (item,))]
    while flat:
        length = next((k for k in (5, 4, 3) if flat[k - 2 : k - 1] == [DOTS] and listed_array(tuple(flat[:k]))), 1)
        length = length if len(flat) >= length else 1
        found.append(Node(Kind.LIST, "", tuple(flat[:length])) if length > 1 else flat[0])
        del flat[:length]
    return found


def arguments(call: Node) -> tuple[list[Node], list[Node]]:
    """Those before the bar, and those after."""
    before, after = conditional(call.parts[1].parts[0])
    return grouped(before), grouped(after)


def is_listing(call: Node) -> bool:
    """Whether the bracket holds what no factor could: a bar, a comma or a relation."""
    return call.parts[1].parts[0].kind in (Kind.LIST, Kind.GIVEN, Kind.RELATION, Kind.EVENT)


def is_density(node: Node) -> bool:
    """p(θ), f(y | θ), P(X = x), or any small letter before (θ | y)."""
    if node.kind is not Kind.CALL:
        return False
    head, content = node.parts[0], node.parts[1].parts[0]
    if head.text not in DENSITY_LETTERS:
        return head.is_name("g", "h", "q", "m", "xi") and content.kind is Kind.GIVEN and content.text == "|"
    before, _ = arguments(node)
    if head.parts:
        named = {part.text.lower() for subscript in head.parts for part in subscript.walk() if part.kind is Kind.NAME}
        inside = {part.text.lower() for item in before for part in item.walk()}
        return bool(named & inside or named & {"theta", "phi", "psi", "x", "y"})
    if head.text == "f" and content.kind is not Kind.GIVEN:
        return False
    return is_listing(node) or variable_name(content) is not None or head.text in ("Pr", "ℙ")


def density_of(subject: Node) -> Node:
    """p(θ | y), from the θ | y that stands before a ~."""
    return Node(Kind.CALL, "", (name("Pr"), bracketed(subject.bare)), subject.token)


def query_named(node: Node) -> str | None:
    """ "expectation" for E[...], and so on."""
    if node.kind is not Kind.CALL:
        return None
    head = node.parts[0]
    if head.text == "M" and head.parts and head.parts[0].kind in (Kind.NAME, Kind.GIVEN) and not is_listing(node):
        return "mgf"
    if head.text == "Q" and not head.parts:
        return None
    if head.text in ("V", "E") and (head.bold or (head.text == "V" and node.parts[1].bare.kind is Kind.SUM)):
        return None
    kind = words.QUERIES.get(head.text)
    return None if kind == "probability" else kind


def family_of(node: Node, after_tilde: bool = False) -> str | None:
    """The family in Beta(a, b), N(x | μ, σ²), t_ν or χ²_ν. After a ~, even one letter names one."""
    head = node.parts[0] if node.kind is Kind.CALL else node
    if is_square(head) and head.parts[0].text == "chi":
        return "ChiSquared"
    if head.kind is not Kind.NAME:
        return None
    if node.kind is not Kind.CALL:
        return "StudentT" if after_tilde and head.text == "t" and head.parts else None
    before, after = arguments(node)
    if head.text in ("B", "ℬ", "beta") and (after_tilde or (len(before), len(after)) == (1, 2)):
        size, chance = (after or before)[0], (after or before)[-1]
        is_chance = chance.text[:2] in ("0.", "0,") or chance.is_name("p")
        counts = head.text != "beta" and (size.is_name("n", "m", "N") or (size.text.isdigit() and is_chance))
        return "Binomial" if counts else "Beta"
    if head.text in ("Gamma", "gamma", "beta") and not (after or (after_tilde and len(before) > 1)):
        return None
    if head.text == "P" and after_tilde:
        return "Poisson"
    short = len(head.text) == 1 and head.text.isascii()
    if short and not after_tilde and not (len(after) > 1 or (head.text in "NU" and len(before) > 1)):
        return None
    return words.family_named(head.text)


def laws_in(node: Node) -> list[Node]:
    """The factors of a side that is nothing but named densities."""
    factors = [factor for factor in factors_of(node.bare) if factor.kind is not Kind.SIGN or factor.text != "·"]
    return factors if all(family_of(factor) for factor in factors) else []


def names_in(node: Node) -> Iterator[Node]:
    """Every name that stands for a value: not the heads of densities and laws, nor subscripts."""
    if node.kind is Kind.NAME:
        is_event = bool(node.parts) and node.parts[-1].bare.kind is Kind.RELATION
        yield from (name for part in node.parts for name in names_in(part)) if is_event else [node]
        return
    is_head = node.kind is Kind.CALL and (is_listing(node) or is_density(node) or query_named(node) or family_of(node))
    is_head = is_head or (node.kind is Kind.CALL and node.parts[0].text in ("Gamma", "Exp"))
    for part in node.parts[1:] if is_head else node.parts:
        yield from names_in(part)


def is_numeric(node: Node) -> bool:
    """Whether it is made of numbers alone."""
    return all(part.is_name("pi", "e") for part in names_in(node)) and DOTS not in node.walk()


def renamed(node: Node, stems: dict[str, str]) -> Node:
    if not stems or not (node.parts or node.kind is Kind.NAME):
        return node
    parts = tuple(renamed(part, stems) for part in node.parts)
    if node.kind is Kind.CALL and (is_listing(node) or is_density(node) or query_named(node)):
        parts = (node.parts[0].having(*parts[0].parts), parts[1])
    first, mark, rest = node.text.partition("_")
    text = stems.get(first, first) + mark + rest if node.kind is Kind.NAME else node.text
    return replace(node, text=text, parts=parts)


def numerals(side: Node) -> set[str]:
    """Those that come from data, and not from algebra."""
    found = (node for node in side.walk() if node.kind is Kind.NUMBER)
    return {node.text for node in found if node.text not in ("0", "1", "2", "0.5")}


def asked_by(head: Node) -> tuple[str | None, Node]:
    """What tells one density or expectation from another, however its letter and its brackets are written."""
    return query_named(head), head.parts[1].bare if head.kind is Kind.CALL else head
