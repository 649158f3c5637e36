"""Dark and white scans among the samples."""

import numpy as np
import pandas as pd
import pytest

from wavesift.io.readers import read, read_chunks

AXIS = 1000 + 10 * np.arange(20)
SAMPLE = 0.4 + 0.1 * np.sin(AXIS / 30)
FLAT = np.ones(20)


def table(name, spectrum, fat):
    rows = pd.DataFrame([spectrum, SAMPLE, 1.2 * SAMPLE], columns=AXIS)
    return rows.assign(id=[name, "a", "b"], fat=[fat, 2, 3])


@pytest.mark.parametrize(
    ("name", "spectrum", "fat", "is_sample"),
    [
        ("Dark", 0 * FLAT, None, False),
        ("white_02", FLAT, 0, False),
        ("WhiteRef", SAMPLE, None, False),
        ("Dark current", SAMPLE / 50, 21, False),
        ("white", 1.3 * SAMPLE, None, True),
        ("white raw", SAMPLE, None, True),
        ("Dark", SAMPLE / 5, 4, True),
        ("white wheat", FLAT, None, True),
        ("dark roast", SAMPLE / 5, None, True),
    ],
)
def test_a_row_is_left_out_on_more_than_its_name(name, spectrum, fat, is_sample):
    spectra = read(table(name, spectrum, fat))
    assert list(spectra.ids) == [name] * is_sample + ["a", "b"]
    assert is_sample or any(f"{name} (--all-scans)" in note for note in spectra.notes)
    assert len(read(table(name, spectrum, fat), all_scans=True)) == 3


def test_a_dark_file_is_no_sample_and_no_other_scale(file, tmp_path):
    levels = {"may/dark": 200, "may/s1": 50_000, "june/dark": 210, "june/s2": 60_000}
    for name, level in levels.items():
        text = pd.DataFrame({"nm": AXIS, "y": level * SAMPLE}).to_csv(index=False)
        file(text, f"{name}.csv")
    assert list(read(tmp_path).ids) == list(next(read_chunks(tmp_path)).ids) == ["s2", "s1"]
    assert list(read(tmp_path / "may/dark.csv").ids) == ["dark"]
