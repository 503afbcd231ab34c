import pytest

from bayes_sym import check_text


@pytest.fixture(autouse=True)
def _no_hidden_faults(monkeypatch):
    """A fault of ours inside a step would else be reported as an inconclusive step."""
    monkeypatch.setenv("BAYES_SYM_DEBUG", "1")


@pytest.fixture
def verdicts():
    """The first letter of each step's verdict, for a text in Markdown or with another suffix."""
    return lambda text, suffix="md": "".join(step.status.value[0] for step in check_text(text, suffix=suffix).steps)
