import numpy as np
import pandas as pd
import pytest

from wavesift.errors import InputError
from wavesift.io.readers import read
from wavesift.spectra import Axis, Spectra


@pytest.fixture
def spectra(tmp_path):
    path = tmp_path / "lab.csv"
    path.write_text(
        "Sample,Dry matter,plot,ash,1100,1102\na,1.5,007,2,1,2\nb,NA,7,n.d.,3,4\nc,,1.10,4,5,6\n"
    )
    return read(path)


def test_names_match_regardless_of_case_and_spaces(spectra):
    assert spectra.column_name(" dry_MATTER") == "Dry matter"
    with pytest.raises(InputError, match="Did you mean Dry matter"):
        spectra.column_name("dry mater")


def test_empty_and_na_are_missing(spectra):
    np.testing.assert_array_equal(spectra.reference("drymatter"), [1.5, np.nan, np.nan])
    assert list(spectra.labels("drymatter")) == ["1.5", "", ""]


def test_numbers_are_numeric_in_the_table_but_keep_their_spelling_as_labels(spectra):
    assert list(spectra.table["plot"]) == [7, 7, 1.1]
    assert list(spectra.take(np.array([2, 0, 1])).labels("plot")) == ["1.10", "007", "7"]


def test_the_ids_are_labels_under_either_name(spectra):
    assert list(spectra.labels("id")) == list(spectra.labels("sample")) == ["a", "b", "c"]


def test_a_bad_cell_is_named_until_its_row_is_left_out(spectra):
    with pytest.raises(InputError, match=r'lab.csv, column "ash", row 3: "n.d." is not a number'):
        spectra.take(np.array([1, 2])).reference("ash")
    assert list(spectra.take(np.array([0, 2])).reference("ash")) == [2, 4]


def test_an_edit_to_the_table_counts(spectra):
    spectra.table.loc[0, "plot"] = 9
    spectra.table["ash"] = [2, 3, 4]
    assert (spectra.reference("plot")[0], list(spectra.reference("ash"))) == (9, [2, 3, 4])


def test_spectra_built_by_hand_name_a_bad_cell_by_its_sample():
    table = pd.DataFrame({"oil": [1, "<2"]})
    spectra = Spectra(np.ones((2, 3)), Axis.numbered(3), np.array(["a", "b"], object), table)
    with pytest.raises(InputError, match='sample b: "<2"'):
        spectra.reference("oil")
