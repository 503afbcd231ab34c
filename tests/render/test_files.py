"""Files are written whole, and only over our own."""

import json
from pathlib import Path

import pytest

from bayes_sym.errors import InputError
from bayes_sym.render.files import MANIFEST, write_folder


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name != MANIFEST}


def test_our_own_files_are_replaced_and_the_rest_left(tmp_path):
    write_folder(tmp_path, {"a.tex": b"1", "figures/old.png": b"2", "edited.md": b"3"})
    (tmp_path / "notes.tex").write_bytes(b"mine")
    (tmp_path / "edited.md").write_bytes(b"mine too")
    write_folder(tmp_path, {"a.tex": b"new"})
    assert contents(tmp_path) == {"a.tex": b"new", "notes.tex": b"mine", "edited.md": b"mine too"}


@pytest.mark.parametrize("written_before", [False, True])
def test_a_file_that_is_not_ours_stops_everything(tmp_path, written_before):
    if written_before:
        write_folder(tmp_path, {"b.tex": b"ours"})
    (tmp_path / "b.tex").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"b\.tex"):
        write_folder(tmp_path, {"a.tex": b"1", "b.tex": b"2"})
    assert contents(tmp_path) == {"b.tex": b"mine"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    write_folder(tmp_path / "out", {"a.tex": b"same"})
    (tmp_path / "thesis.tex").write_bytes(b"same")
    manifest = tmp_path / "out" / MANIFEST
    manifest.write_text(json.dumps({"../thesis.tex": json.loads(manifest.read_text())["a.tex"]}))
    write_folder(tmp_path / "out", {})
    assert (tmp_path / "thesis.tex").exists()


def test_an_interrupted_run_leaves_whole_files_and_can_be_repeated(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a.tex": b"old", "b.tex": b"old"})
    replace = Path.replace

    def interrupted(partial, target):
        if target.name == "b.tex":
            raise KeyboardInterrupt
        return replace(partial, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        write_folder(tmp_path, {"a.tex": b"new", "b.tex": b"new"})
    assert contents(tmp_path) == {"a.tex": b"new", "b.tex": b"old"}
    write_folder(tmp_path, {"a.tex": b"newer", "b.tex": b"newer"})
    assert contents(tmp_path) == {"a.tex": b"newer", "b.tex": b"newer"}


def test_a_folder_that_cannot_be_made_is_an_error_of_ours(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match="Cannot write"):
        write_folder(tmp_path / "file", {"a.tex": b""})
