import pytest

from docs.conjugate_models import PAGE, TABLE, results, section

WITHOUT_CLOSED_FORM = {"Gamma, unknown shape", "Gamma, both unknown", "Beta, unknown first shape"}


@pytest.mark.parametrize(("title", "model", "unknowns"), TABLE, ids=[row[0] for row in TABLE])
def test_the_page_holds_what_the_engine_derives(title, model, unknowns):
    found = results(model, unknowns, digits=10)
    for heading, result in found.items():
        assert result.verified, (heading, result.verdict.reason)
        assert result.closed_form == (title not in WITHOUT_CLOSED_FORM), heading
    assert section(title, model, found) in PAGE.read_text(encoding="utf-8")
