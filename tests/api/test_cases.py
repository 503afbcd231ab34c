"""Models and queries with reference values of 35 digits. The cases are model-written."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from bayes_sym import Model

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()]


def flat(value):
    return [Decimal(value)] if isinstance(value, str) else [number for part in value for number in flat(part)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    result = Model(case["model"]).derive(case["query"], at=case["at"])
    assert result.verified, result.verdict.reason
    for got, wanted in zip(flat(result.value), flat(case["value"]), strict=True):
        assert abs(got - wanted) <= abs(wanted) * Decimal("1e-25")
    assert case["family"] in (None, result.family)
    assert case["closed_form"] in (None, result.closed_form)
