"""Which names are vectors and which are matrices, from how they are written and what they are multiplied by."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bayes_sym.check.meaning import forms
from bayes_sym.check.meaning.usage import Usage, trees_of
from bayes_sym.check.notation.chains import Chain
from bayes_sym.check.notation.tree import Kind, Node, factors_of

VECTOR, MATRIX = 1, 2
Ranks = dict[tuple[str, int], int]
"""By a name's label and its number of indices."""

_NUMBERS = ("n", "N", "sigma", "tau", "kappa", "nu", "pi", "g", "K", "J")
_VECTOR_PARAMETERS = {"Dirichlet": (0,), "Multinomial": (1,), "Categorical": (0,), "DirichletMultinomial": (1,)}
_ROUNDS = 6


def has_matrix_notation(tree: Node) -> bool:
    for node in tree.walk():
        if (node.kind is Kind.POSTFIX and node.text == "⊤") or (node.kind is Kind.ROWS and node.text == "matrix"):
            return True
        if node.kind is Kind.PREFIX and node.text in ("tr", "det", "etr"):
            return True
        if (node.kind is Kind.BRACKET and node.text[0] == "‖") or (node.kind is Kind.NAME and node.text == "Sigma"):
            return True
        if node.kind is Kind.POWER and node.parts[1].kind is Kind.NEGATIVE and _is_plainly_matrix(node.parts[0]):
            return True
        if (
            node.kind is Kind.POWER
            and len(inner := factors_of(node.parts[0].bare)) > 1
            and node.parts[1].kind is Kind.NEGATIVE
            and all(_is_capital(factor) for factor in inner)
        ):
            return True
        family = forms.family_of(node) or ""
        if family in _VECTOR_PARAMETERS or "Wishart" in family or "Multivariate" in family:
            return True
    return False


def _is_capital(node: Node) -> bool:
    return node.kind is Kind.NAME and node.text[0].isupper() and forms.stem(node) not in (*_NUMBERS, "SSE", "RSS")


def _is_plainly_matrix(node: Node) -> bool:
    return _is_capital(node) and (node.bold or forms.stem(node) in ("Sigma", "Lambda", "Omega", "Psi"))


def infer_ranks(chains: Iterable[Chain], usage: Usage) -> Ranks:
    inference, listed = _Inference(usage), list(chains)
    for tree in (tree for chain in listed for tree in trees_of(chain)):
        inference.find_numbers(tree)
    for node in (node for chain in listed for tree in trees_of(chain) for node in tree.walk()):
        if (
            node.kind is Kind.POSTFIX
            and node.text == "⊤"
            and node.parts[0].kind is Kind.NAME
            and not _is_capital(node.parts[0])
        ):
            inference.want(node.parts[0], VECTOR)
    # Sums pass ranks on only once products have been closed, or the yᵀ of yᵀy would make vectors of numbers.
    for _ in range(_ROUNDS):
        known = len(inference.ranks)
        for spreading in (False, False, True):
            for chain in listed:
                inference.chain(chain, spreading)
        if len(inference.ranks) == known:
            break
    return {key: rank for key, rank in inference.ranks.items() if rank}


class _Inference:
    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.ranks: Ranks = {}

    def _key(self, node: Node) -> tuple[str, int]:
        label, indices = self.usage.split(node)
        return label, len(indices)

    def find_numbers(self, tree: Node) -> None:
        """Exponents, denominators, and whatever is under a root or raised to a power other than −1."""
        for node in tree.walk():
            scalars: tuple[Node, ...] = ()
            if node.kind is Kind.POWER:
                is_inverse = node.parts[1].label == "minus1" or any(map(_is_capital, forms.names_in(node.parts[0])))
                scalars = node.parts[is_inverse:]
            elif node.kind is Kind.FRACTION or (node.kind is Kind.CALL and node.parts[0].text == "Gamma"):
                scalars = node.parts[1:]
            elif node.kind is Kind.FUNCTION and node.text == "root":
                scalars = node.parts
            for term in (term for scalar in scalars for term in _terms(scalar)):
                factors = [factor.parts[0] if factor.kind is Kind.POWER else factor for factor in factors_of(term)]
                if all(factor.kind in (Kind.NAME, Kind.NUMBER, Kind.SIGN) for factor in factors) and not any(
                    map(_is_capital, factors)
                ):
                    self.ranks.update({self._key(f): 0 for f in factors if f.kind is Kind.NAME and not f.bold})

    def chain(self, chain: Chain, spreading: bool) -> None:
        trees = trees_of(chain)
        names = [node for tree in trees for node in forms.names_in(tree)]
        if not (any(map(has_matrix_notation, trees)) or any(self.rank(node) == MATRIX for node in names)) and not (
            spreading and any(map(self.rank, names))
        ):
            return
        subjects = forms.arguments(trees[0])[0] if forms.is_density(trees[0]) else []
        for tree in trees:
            for node in tree.walk():
                if spreading or node.kind is not Kind.SUM:
                    self._visit(node, subjects, "~" in chain.relations)
        for node in names:
            if _is_plainly_matrix(node) and forms.stem(node) != "Y":
                self.want(node, MATRIX)
            elif node.bold and not _is_capital(node):
                self.want(node, VECTOR)
        if spreading and set(chain.relations) <= {"=", ":="}:
            self._agree([tree for tree in trees if tree.bare.kind is not Kind.LIST])

    def _agree(self, nodes: Sequence[Node]) -> None:
        if (rank := next(filter(None, map(self.rank, nodes)), 0)) and not any(map(self._is_number, nodes)):
            for node in nodes:
                self.want(node, rank)

    def _is_number(self, node: Node) -> bool:
        """Whether it is known to be one, as an inner product is."""
        names = list(forms.names_in(node))
        return not self.rank(node) and (
            any(map(self.rank, names)) or (bool(names) and all(self._key(n) in self.ranks for n in names))
        )

    def _visit(self, node: Node, subjects: list[Node], after_tilde: bool) -> None:
        if node.kind is Kind.POSTFIX and node.text == "⊤":
            self._array(node.parts[0])
        elif node.kind is Kind.BRACKET and node.text[0] == "‖":
            self.want(node.parts[0], VECTOR)
        elif node.kind is Kind.BRACKET and node.text == "||" and any(map(_is_capital, forms.names_in(node))):
            self.want(node.parts[0], MATRIX)
        elif node.kind is Kind.POWER and node.parts[1].kind is Kind.NEGATIVE and node.parts[0].text != "||":
            if any(_is_capital(factor) for term in _terms(node.parts[0]) for factor in factors_of(term)):
                self.want(node.parts[0], MATRIX)
        elif node.kind is Kind.SUM:
            self._agree(node.parts)
        elif family := forms.family_of(node, after_tilde):
            self._law(node, family, subjects)
        elif node.kind is Kind.PRODUCT or (node.kind is Kind.CALL and self.rank(node.parts[0]) == MATRIX):
            self._product(self._factors(node))

    def _law(self, node: Node, family: str, subjects: list[Node]) -> None:
        before, after = forms.arguments(node) if node.kind is Kind.CALL else ([], [])
        values, parameters = (before, after) if after else (subjects, before)
        wanted: dict[int, int] = dict.fromkeys(_VECTOR_PARAMETERS.get(family, ()), VECTOR)
        rank = 0 if family == "Categorical" else VECTOR
        if family in ("Wishart", "InverseWishart"):
            wanted, rank = {1: MATRIX}, MATRIX
        elif family.endswith("Normal") and len(parameters) == 2:
            arrays = family != "Normal" or any(map(self.rank, (*values, *parameters)))
            wanted = {0: VECTOR, 1: MATRIX} if arrays or any(map(_is_plainly_matrix, parameters)) else {}
        if wanted and max(wanted) < len(parameters):
            for position, its_rank in wanted.items():
                self.want(parameters[position], its_rank)
            if rank and len(values) == 1:
                self.want(values[0], rank)

    def _factors(self, node: Node) -> list[Node]:
        """Those above the slash, with A(x + y) as two."""
        found: list[Node] = []
        for factor in factors_of(node):
            if factor.text == "/" and factor.kind is Kind.SIGN:
                break
            inner = factor.parts[0] if factor.kind in (Kind.POWER, Kind.POSTFIX) else factor
            if inner.kind is Kind.CALL and not _is_function(inner):
                rest = inner.parts[1] if inner is factor else factor.having(inner.parts[1], *factor.parts[1:])
                found += [inner.parts[0], rest]
            elif factor.kind is not Kind.SIGN:
                found.append(factor)
        return found

    def _product(self, factors: list[Node]) -> None:
        """What follows a row or a matrix is a matrix if it is a capital, and else the column that ends the product."""
        is_open = False
        for previous, factor in zip([None, *factors], factors, strict=False):
            if previous and previous.kind is Kind.PREFIX and previous.text in ("tr", "det", "etr"):
                self.want(factor, MATRIX)
            if factor.kind is Kind.PREFIX or (previous and previous.kind is Kind.PREFIX and previous.text not in "∑∏"):
                is_open = False
                continue
            if is_open and not self.rank(factor) and self._may_be_array(factor):
                self._array(factor)
            if rank := self.rank(factor):
                is_open = rank == MATRIX or _is_row(factor)

    def _may_be_array(self, node: Node) -> bool:
        if node.kind is Kind.BRACKET:
            return node.text[0] in "([{\\" and all(self._may_be_array(self._factors(t)[-1]) for t in _terms(node))
        if node.kind is Kind.POWER:
            return _is_capital(node.parts[0])
        return node.kind is Kind.NAME and forms.stem(node) not in _NUMBERS and self.ranks.get(self._key(node)) != 0

    def _array(self, node: Node) -> None:
        """It is a matrix if every term ends in a capital, and else a vector."""
        ends = [self._factors(term)[-1] for term in _terms(node)]
        ends = [end.parts[0] if end.kind in (Kind.POWER, Kind.POSTFIX) else end for end in ends]
        ranks = [self.rank(end) or (MATRIX if _is_capital(end) else VECTOR) for end in ends]
        if not self.rank(node):
            self.want(node, min(ranks))

    def want(self, node: Node, rank: int) -> None:
        node = node.bare
        if node.kind is Kind.LIST and (run := forms.listed_array(node.parts)):
            self.ranks.setdefault((run[0].label, 1), rank)
        elif node.kind is Kind.NAME:
            label, count = self._key(node)
            self.ranks.setdefault((label, count), rank)
            if rank == VECTOR and label.endswith("_bar") and label[:-4] in self.usage.arrays:
                self.ranks.setdefault((label[:-4], 1), rank)
            elif rank == VECTOR and count == 1:
                self.ranks.setdefault((f"{label}_bar", 0), rank)
        elif node.kind in (Kind.SUM, Kind.NEGATIVE):
            for part in node.parts:
                self.want(part, rank)
        elif node.kind in (Kind.FRACTION, Kind.POWER, Kind.POSTFIX) and not _is_determinant(node):
            self.want(node.parts[0], rank)
        elif node.kind is Kind.PRODUCT or (node.kind is Kind.CALL and not _is_function(node)):
            factors = self._factors(node)
            capitals = [factor for factor in factors if _is_capital(factor)]
            for capital in capitals if rank == MATRIX or len(factors) > 1 else ():
                self.want(capital, MATRIX)
            if self.rank(node) != rank and not (rank == MATRIX and any(map(self.rank, factors))):
                last = [factor for factor in factors if self._may_be_array(factor)][-1:]
                for factor in last:
                    self.want(factor, rank)

    def rank(self, node: Node) -> int:
        """0 for a number, and for what is not yet known."""
        node = node.bare
        if node.kind is Kind.NAME:
            return self.ranks.get(self._key(node), 0)
        if node.kind in (Kind.SUM, Kind.NEGATIVE):
            return max(map(self.rank, node.parts))
        if node.kind in (Kind.FRACTION, Kind.POWER, Kind.POSTFIX):
            return self.rank(node.parts[0])
        if node.kind is Kind.PRODUCT or (node.kind is Kind.CALL and not _is_function(node)):
            factors = self._factors(node)
            if any(factor.kind is Kind.PREFIX and factor.text != "∑" for factor in factors):
                return 0
            arrays = [(factor, rank) for factor in factors if (rank := self.rank(factor))]
            if not arrays:
                return 0
            has_rows = not (arrays[0][1] == VECTOR and _is_row(arrays[0][0]))
            has_columns = arrays[-1][1] == MATRIX or _is_row(arrays[-1][0])
            return has_rows + has_columns
        return 0


def _terms(node: Node) -> list[Node]:
    node = node.bare
    if node.kind in (Kind.SUM, Kind.NEGATIVE):
        return [term for part in node.parts for term in _terms(part)]
    return [node]


def _is_determinant(node: Node) -> bool:
    return node.parts[0].kind is Kind.BRACKET and node.parts[0].text == "||"


def _is_row(node: Node) -> bool:
    return all(
        any(factor.kind is Kind.POSTFIX and factor.text == "⊤" for factor in factors_of(term)) for term in _terms(node)
    )


def _is_function(call: Node) -> bool:
    plain = forms.variable_name(call.parts[1]) is not None or call.parts[0].text == "Gamma"
    return bool(plain or forms.is_listing(call) or forms.query_named(call) or forms.family_of(call))
