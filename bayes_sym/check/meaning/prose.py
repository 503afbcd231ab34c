"""The little that is taken from the words between formulas. A document in any language is checked without it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bayes_sym.check.documents.passages import Formula
from bayes_sym.check.documents.tokens import joined, spelled_tokens
from bayes_sym.check.meaning import forms
from bayes_sym.check.notation.atoms import Unreadable
from bayes_sym.check.notation.cursor import trimmed
from bayes_sym.check.notation.parser import parse
from bayes_sym.check.notation.tree import Node
from bayes_sym.check.notation.typography import atoms
from bayes_sym.check.notation.vocabulary import family_named

SHORT = 120
"""Characters in a formula that is only a name or a law."""
LONGEST_SENTENCE = 400


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({words})\b[^.!?]*$", re.IGNORECASE)


SUPPOSING = _ending(
    r"let|set|setting|put|defin\w+|denot\w+|assum\w+|suppos\w+|if|when|solv\w+|requir\w+|such that|subject to|want\w*|"
    r"satisf\w+|equal wh\w+|fixed point|roots? of|"
    r"constraint|condition|equat\w+ing|sei|setze\w*|falls|wenn|soit|posons|sea|seja|sia|έστω|θέτ\w+|αν|пусть|если"
)
ANEW = _ending(r"let|now|instead|redefin\w+|if|when|case|alternativ\w+|or|while|whereas|for|nun|sei|soit|sea|έστω")
GROUNDS = re.compile(
    r"\b(if|when\w*|since|because|provided|assum\w+|suppos\w+|means?\s+that|says|requires?|symmetr\w+|sufficien\w+|"
    r"(?:for|with)\s+(?!any|all|each|every|example|instance|the\b)\w+\s+(?:data|priors?|variables?|\w+ed)|"
    r"identically|markov|exchangeab\w+|independen\w+|uncorrelated|unbiased|stationar\w+|balance|reversib\w+|"
    r"wenn|falls|weil|da|si|puisque|se|αν|если)\b",
    re.IGNORECASE,
)
INDEPENDENT = re.compile(r"\b(ind[eé]pend[eai]n|indipenden|unabhängig|ανεξάρτητ|независим)", re.IGNORECASE)
NOT_INDEPENDENT = re.compile(r"\b(not|non|nicht|no|pas|conditional\w*|given|general|dependent|without)\b|n't", re.I)
APPROXIMATELY = re.compile(
    r"(?-i:\\(to|rightarrow|longrightarrow))\b|→|\b(approximat\w+|asymptotic\w*|large|limit\w*|tends?|CLT|roughly|"
    r"näherungsweise|aproximad\w+)\b",
    re.IGNORECASE,
)
OTHER_DATA = re.compile(
    r"\b(more|additional|further|another|next|second|instead|new|had|would|different|weitere\w*)\b|(?<![\w\\{(.:-])\d+\s+[^\W\d_]{3}",
    re.IGNORECASE,
)
OTHER_CASE = re.compile(
    r"\b(now|instead|second|again|another|updat\w+|new|if|suppos\w+|repeat\w*|nun)\b", re.IGNORECASE
)
CONCLUDING = _ending(r"then|hence|thus|therefore|so|get|gives?|find|obtain|follows|also|donc|entonces")
DISOWNED = re.compile(
    r"\b(mistake\w*|wrong\w*|incorrect\w*|false\w*|fallacy|tempt\w+|erroneous\w*|naive\w*|not true|not the case|"
    r"(?:not|n't) (?:hold|have|write|imply|mean)|"
    r"(?-i:claims|argues|believes) that|confus\w+|falsch|faux)\b|\b(?-i:claims|argues|believes)\s*$",
    re.IGNORECASE,
)
OTHER_PRIOR = re.compile(
    r"\b(jeffreys\S*|haldane\S*|flat|uniform|improper|reference|\w*-?informative|vague|diffuse)\s+priors?\b",
    re.IGNORECASE,
)
DEPENDENT = re.compile(
    r"\b(correlat\w+|dependent|not independent|without replacement|jointly|bivariate)\b", re.IGNORECASE
)
CUT_SHORT = re.compile(r"\b(truncat\w+|censor\w+|only (?:if|when)|restricted|constrained|conditioned)\b", re.IGNORECASE)
_GOING_ON = re.compile(
    r"(?:^|\b(?:is|which|and|so|thus|hence|or|this|that|it|equals|then|also|i\.e)|\\\w+)[\W\d_]*$", re.I
)
_QUANTITY = re.compile(
    r"\b(mean|variance|mode|median|odds|sd|deviation|likelihood|prior|posterior|probability|ratio|factor|estimate|risk)\s*$",
    re.IGNORECASE,
)
HYPOTHESIS = re.compile(r"\b(under|if|when|unter|sous|bajo)\s+(the\s+)?(null|alternative|hypoth|H_)", re.IGNORECASE)
LOOSELY = re.compile(
    r"\b(ignor\w+|up to|dropp\w+|neglect\w+|omitt\w+|discard\w+|(first|second|leading).order|"
    r"for small|taylor|bis auf)\b",
    re.IGNORECASE,
)
_PROVISO = re.compile(r"[\s,(]*(if|for|when\w*|because|since|provided|only|by|to|up|ignoring)\b[^.;]{0,60}")
FLAT_PRIOR = re.compile(r"\b(uniform|flat|constant)\W+(improper\W+)?prior", re.IGNORECASE)
SPECIAL_CASE = re.compile(
    r"\b(unit|standard|zero|one|uniform|flat|improper|special|particular|limit\w*)\b", re.IGNORECASE
)
_RESULT = _ending(r"posterior|predictive|marginal\w*|conditional|then|hence|thus|therefore|so")
_IS_DRAWN = re.compile(
    r"\s*(be|is|are|has|have|follows?)\s+(an?\s+|the\s+)?"
    r"(i\.?i\.?d\.?|independent(ly)?|distributed( as)?|drawn|(random\s+)?sample|prior)?\s*(from\s+)?(an?\s+|the\s+)?",
    re.IGNORECASE,
)
_IS_PRIOR = re.compile(r"\s*prior(\s+distribution)?\s+(on|for)\s*", re.IGNORECASE)
_ROLES = {
    "rate": r"rate|inverse scale|taux|tasa|taxa|tasso|ρυθμ\w+",
    "scale": r"scale|skalen\w*|échelle|escala|scala|κλίμακ\w+",
    "var": r"varian[cz]\w*|διασπορά|διακύμανση",
    "precision": r"pr[eéä][cz]isi[oó]n\w*|precisão|ακρίβεια",
    "sd": r"standard deviation|standardabweichung|écart.type|desviación \w+",
    "mean": r"mean",
}
_ROLE = "|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items())
_ROLE_BEFORE = re.compile(rf"\b(?:{_ROLE})(?:[\s-]+param\w+)?[\s(~]*$", re.IGNORECASE)
_ROLE_AFTER = re.compile(rf"\s*(?:is|being|as|ist|est|es)\s+(?:\w+\s+){{0,2}}?(?:{_ROLE})\b", re.IGNORECASE)
_GAMMA = re.compile(
    r"shape\W+(?:and\s+)?(rate|scale)\b(?!\s*$)|\b(rate|scale)\W+(?:parametri|parameteri|convention)", re.I
)


def proviso(formula: Formula) -> str:
    """The words such as "for small x" or "if they are independent" that come just after a formula of one row."""
    source = joined(formula.tokens)
    inside = re.findall(r"\\text\w*\{([^{}]*)", source) if "\\\\" not in source else []
    found = (_PROVISO.match(words) for words in (*inside, *[formula.after] * (source_of(formula) != ". ")))
    return " ".join(match[0] for match in found if match)


def names_quantity(formula: Formula) -> bool:
    """Whether the word before a formula that begins with = is its left side, as in "median $= 3$"."""
    words = formula.before[-40:]
    return bool(_QUANTITY.search(words) if formula.display else not _GOING_ON.search(words))


def last_sentence(text: str) -> str:
    return re.split(r"[.!?]\s|\\\\|\\item|\n\s*[-*]\s|\n\s*\n(?=\s*[A-Z#(])", text[-LONGEST_SENTENCE:])[-1]


def source_of(formula: Formula) -> str:
    """As a part of its sentence, which a full stop inside it ends. Of a display, no more than that."""
    source = joined(formula.tokens)
    ends = re.search(r"\.\s*(\\end\{\w+\*?\}\s*)*$", source)
    return ". " if ends else " " if formula.display else f" {source[:SHORT].replace('. ', ' ')} "


def _tree(formula: Formula) -> Node | None:
    try:
        return parse(trimmed(atoms(formula.tokens))) if len(joined(formula.tokens)) < SHORT else None
    except Unreadable:
        return None


def roles(formulas: Sequence[Formula]) -> Iterator[tuple[tuple[int, Node], str]]:
    """From "with rate $b$" or "$b$ is the scale": the role, by the identity of a formula near it and the parameter."""
    for position, formula in enumerate(formulas):
        found = _ROLE_BEFORE.search(formula.before[-60:]) or _ROLE_AFTER.match(formula.after[:60])
        if found and found.lastgroup and (tree := _tree(formula)):
            for near in formulas[max(position - 4, 0) : position + 3]:
                yield (id(near), tree.parts[0] if tree.text in ("=", ">") else tree), found.lastgroup


def gamma_convention(formulas: Sequence[Formula]) -> str | None:
    """From "the shape–rate parametrisation", unless the document speaks of both."""
    found = {(m[1] or m[2]).lower() for f in formulas for text in (f.before, f.after) for m in _GAMMA.finditer(text)}
    return found.pop() if len(found) == 1 else None


def _with_family(formula: Formula) -> Formula:
    """Beta$(a, b)$ has its name in the prose."""
    word = re.search(r"([^\W\d_][\w-]+) ?$", formula.before[-40:])
    if not (word and joined(formula.tokens).lstrip().startswith(("(", r"\left(")) and family_named(word[1])):
        return formula
    name = spelled_tokens(rf"\text{{{word[1]}}}", formula.tokens[0])
    return replace(formula, tokens=[*name, *formula.tokens], before=formula.before[: -len(word[0])])


def stated_law(earlier: Formula, later: Formula) -> Formula | None:
    """ "Let $x_1, …, x_n$ be iid $N(θ, 1)$" and "a Beta$(a, b)$ prior on $θ$", as statements with a ~."""
    if earlier.display or later.display or len(later.before) > 60 or _RESULT.search(earlier.before[-80:]):
        return None
    if _IS_PRIOR.fullmatch(later.before):
        variable, law = later, _with_family(earlier)
    elif _IS_DRAWN.fullmatch((law := _with_family(later)).before):
        variable = earlier
    else:
        return None
    subject, family = _tree(variable), _tree(law)
    if not (subject and family and forms.family_of(family) and forms.variable_name(subject)):
        return None
    later.tokens = [*variable.tokens, later.tokens[0].reading(r"\sim"), *law.tokens]
    return later
