"""A side made of numbers and the probabilities of events, as it was written. SymPy would show only its value."""

from __future__ import annotations

from collections.abc import Callable

from bayes_sym.check.meaning import forms
from bayes_sym.check.notation.tree import Kind, Node
from bayes_sym.reports import Written

_LOOSE = (Kind.SUM, Kind.PRODUCT, Kind.FRACTION, Kind.NEGATIVE)
_FORMS = {
    (Kind.NEGATIVE, ""): ("-{}", "-{}"),
    (Kind.FRACTION, ""): ("{}/{}", r"\frac{{{}}}{{{}}}"),
    (Kind.POWER, ""): ("{}^{}", "{}^{{{}}}"),
    (Kind.POSTFIX, "!"): ("{}!", "{}!"),
    (Kind.POSTFIX, "%"): ("{}%", r"{}\%"),
    (Kind.FUNCTION, "binomial"): ("binomial({}, {})", r"\binom{{{}}}{{{}}}"),
}


_JOINS = {"∪": (" or ", r" \cup "), "|": (" | ", r" \mid ")}


def _event(node: Node, is_inner: bool = False) -> Written:
    node = node.bare
    if node.kind is Kind.NAME:
        stem, lowered = forms.stem(node), ",".join(part.label for part in node.parts)
        latex = (rf"\text{{{stem}}}" if len(stem) > 1 else stem) + "^+" * ("_plus" in node.text)
        latex = rf"\overline{{{latex}}}" if "_bar" in node.text else f"{{{latex}}}'" if "_prime" in node.text else latex
        return Written(node.label, f"{{{latex}}}_{{{lowered}}}" if lowered else latex)
    parts = [_event(part, node.kind is not Kind.GIVEN) for part in node.parts]
    if node.text in ("¬", "average"):
        return Written("-", "-") if parts[0].text == "+" else Written(f"not {parts[0].text}", f"{{{parts[0].latex}}}^c")
    signs = _JOINS.get(node.text, (" and ", r" \cap "))
    joined = (sign.join(texts) for sign, texts in zip(signs, zip(*parts, strict=True), strict=True))
    return Written(*(f"({text})" if is_inner else text for text in joined))


def arithmetic(node: Node, is_of_events: Callable[[Node], bool]) -> Written | None:
    """None if it holds anything but numbers, events, the four operations, powers, roots, factorials and Γ."""
    if is_of_events(node):
        return Written(*(f"P({inside})" for inside in _event(node.parts[1])))
    if node.kind is Kind.NUMBER:
        return Written(node.text, node.text.replace(",", "{,}"))
    is_gamma = node.kind is Kind.CALL and node.parts[0].is_name("Gamma")
    is_root = node.kind is Kind.FUNCTION and node.text == "root" and node.parts[1].text == "2"
    nodes = [node.parts[1].bare] if is_gamma else [node.parts[0]] if is_root else node.parts
    found = [
        arithmetic(part, is_of_events) for part in nodes if part.kind is not Kind.SIGN or part.text not in ("·", "/")
    ]
    parts = [part for part in found if part is not None]
    if not parts or len(parts) < len(found):
        return None
    if is_gamma or is_root:
        text, latex = ("gamma({})", r"\Gamma({})") if is_gamma else ("sqrt({})", r"\sqrt{{{}}}")
        return Written(text.format(parts[0].text), latex.format(parts[0].latex))
    if node.kind is Kind.BRACKET and node.text[0] in "([{\\":
        return Written(f"({parts[0].text})", rf"\left({parts[0].latex}\right)")
    if node.kind is Kind.SUM:
        return Written(*(" + ".join(terms).replace("+ -", "- ") for terms in zip(*parts, strict=True)))
    if node.kind is Kind.PRODUCT and not any(part.text == "/" for part in node.parts[:-2]):
        is_ratio = node.parts[-2].text == "/"
        signs = [("*", r" \cdot ")] * (len(parts) - 2) + [("/", "/") if is_ratio else ("*", r" \cdot "), ("", "")]
        return Written(*("".join(part[k] + sign[k] for part, sign in zip(parts, signs, strict=True)) for k in (0, 1)))
    if (form := _FORMS.get((node.kind, node.text))) is None:
        return None
    loose = [node.kind is not Kind.FUNCTION and inner.kind in _LOOSE for inner in nodes]
    texts = [f"({part.text})" if is_loose else part.text for part, is_loose in zip(parts, loose, strict=True)]
    return Written(form[0].format(*texts), form[1].format(*(part.latex for part in parts)))
