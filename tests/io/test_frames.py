"""A DataFrame reads as its CSV does."""

import numpy as np
import pandas as pd
import pytest

from wavesift.errors import InputError
from wavesift.io.readers import read


def frame(n=320):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((n, 8)), columns=range(1100, 1116, 2))
    table.insert(0, "Sample", [f"s{k}" for k in range(n)])
    table["oil"] = rng.random(n).round(2)
    table["day"] = pd.date_range("2024-01-01", periods=n)
    table["tray"] = pd.array([*range(n - 1), None], dtype="Int64")
    table["kind"] = pd.Categorical(["a", "b"] * (n // 2))
    table["bands"] = [np.arange(2)] * n
    table.loc[[3, n - 2], ["oil", "kind", 1104]] = np.nan
    return table


@pytest.mark.parametrize(
    ("table", "has_index"),
    [
        (frame(), False),
        (frame(6), False),
        (frame().set_index("Sample"), True),
        (frame().set_index(["Sample", "kind"]), True),
        (frame().drop(columns="Sample").iloc[::-1], True),
        (frame().reindex([*range(310), -1, *range(310, 320)]).reset_index(drop=True), False),
        (frame(6).set_index("Sample").iloc[:, :8].T.rename_axis("nm"), True),
        (pd.DataFrame(frame().iloc[:, 1:3].to_numpy(), range(900, 1540, 2), ["a", "b"]), True),
    ],
)
def test_a_frame_gives_what_its_csv_gives(table, has_index, tmp_path):
    table.to_csv(path := tmp_path / "DataFrame.csv", index=has_index)
    ours, theirs = read(table), read(path)
    np.testing.assert_array_equal(ours.X, theirs.X)
    pd.testing.assert_frame_equal(ours.table, theirs.table)
    assert (list(ours.ids), list(ours.axis)) == (list(theirs.ids), list(theirs.axis))
    assert ours.notes == tuple(note.replace(str(path), "the DataFrame") for note in theirs.notes)
    assert ours.files is None


def test_a_frame_of_lab_values_joins_on_its_index():
    table = frame()
    lab = table.set_index("Sample")[["oil"]].iloc[::-1]
    joined = read(table.drop(columns="oil"), reference=lab)
    np.testing.assert_array_equal(joined.reference("oil"), table["oil"])


def test_lab_values_sorted_out_of_their_index_are_not_paired_by_position():
    spectra, lab = frame(6).iloc[:, 1:9], pd.DataFrame({"fat": np.arange(6) + 0.5})
    with pytest.raises(InputError, match="index that is out of order"):
        read(spectra, reference=lab[::-1])
    assert read(spectra, reference=lab[::-1], by_position=True).reference("fat")[0] == 5.5
    assert read(spectra, reference=lab["fat"]).reference("fat")[0] == 0.5


def test_a_fault_in_a_frame_is_named_as_in_a_file():
    table = frame().astype({1102: object})
    table.loc[310, 1102] = "high"
    with pytest.raises(InputError, match='the DataFrame, row 312, column "1102": "high"'):
        read(table)
    with pytest.raises(InputError, match="--separator does not apply to the DataFrame"):
        read(table, separator=";")
