import pytest


@pytest.fixture(autouse=True)
def _no_hidden_faults(monkeypatch):
    """A fault of ours inside a step would else be reported as an inconclusive step."""
    monkeypatch.setenv("BAYES_SYM_DEBUG", "1")
