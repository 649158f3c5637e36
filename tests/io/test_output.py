"""A result changes whole or not at all."""

import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wavesift.errors import InputError
from wavesift.io.output import all_or_none, atomic, claimed, refuse_overwrite

NAMES = "model.json", "table.csv", "page.html"


def save(folder, text):
    with all_or_none(folder, NAMES, force=True) as scratches:
        for scratch in scratches:
            with atomic(scratch) as inner:
                inner.write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("failure", [PermissionError, KeyboardInterrupt])
@pytest.mark.parametrize("move", range(6))
def test_a_failure_at_any_move_leaves_the_old_folder(tmp_path, monkeypatch, failure, move):
    save(tmp_path, "old")
    replace, moves = Path.replace, iter(range(99))

    def failing(source, target):
        if {source.name, target.name} & {*NAMES} and next(moves) == move:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((InputError, KeyboardInterrupt)):
        save(tmp_path, "new")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "old")


def test_a_file_that_another_program_holds_is_found_beforehand(tmp_path, monkeypatch):
    def held(path, mode):
        raise PermissionError

    save(tmp_path, "old")
    monkeypatch.setattr(Path, "open", held)
    with pytest.raises(InputError, match=r"table.csv .*Excel"):
        refuse_overwrite(tmp_path / "table.csv", force=True)


def test_permissions_survive_a_replacement(tmp_path):
    save(tmp_path, "old")
    (tmp_path / "model.json").chmod(0o640)
    save(tmp_path, "new")
    assert stat.S_IMODE((tmp_path / "model.json").stat().st_mode) == 0o640
    assert contents(tmp_path) == dict.fromkeys(NAMES, "new")


def test_of_two_runs_to_one_folder_the_second_is_refused(tmp_path):
    with ThreadPoolExecutor(1) as other, claimed(tmp_path / "a/b", is_folder=True):
        with pytest.raises(InputError, match="Another run"):
            other.submit(save, tmp_path / "a/b", "theirs").result()
        save(tmp_path / "a/b", "ours")
    assert contents(tmp_path / "a/b") == dict.fromkeys(NAMES, "ours")


def test_a_failed_run_leaves_no_empty_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), all_or_none(tmp_path / "a/b", NAMES, force=False):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
