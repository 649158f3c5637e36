"""Lab values kept apart from the spectra, and spectra kept in many files."""

import numpy as np
import pytest

from wavesift.errors import InputError
from wavesift.io.readers import read, read_chunks


def table(*ids):
    rows = (f"{name},{k}.1,{k}.4,{k}.2\n" for k, name in enumerate(ids))
    return "id,1100,1102,1104\n" + "".join(rows)


def scan(start=1100, step=2, signal="Absorbance"):
    positions = start + step * np.arange(20)
    return f"Wavelength (nm),{signal}\n" + "".join(f"{x},{x / 1000}\n" for x in positions)


@pytest.fixture
def joined(file):
    def join(ids, lab, **options):
        return read(file(table(*ids)), reference=file(lab, "lab.csv"), **options)

    return join


def test_ids_join_as_text_and_the_unmatched_are_listed(joined):
    spectra = joined(["007", "7", "NA", "1E3"], "id,oil\nNA,3\n1000,4\n7,2\n007,1\n")
    np.testing.assert_array_equal(spectra.reference("oil"), [1, 2, 3, np.nan])
    notes = " ".join(spectra.notes)
    assert "no lab values for 1 id(s): 1E3" in notes
    assert "no spectrum for 1 id(s): 1000" in notes


@pytest.mark.parametrize(
    "lab",
    [
        "Sample;Oil\nB;2,5\na;1,5\n",
        "Report\n\noil,Sample ID\n%,\n2.5,b\n1.5,a\n",
        "Batch,12\nSample,oil\nb,2.5\na,1.5\nMean,2\n",
        "Tube,oil\nb,2.5\na,1.5\nb,2.5\n",
        "id,oil\nb,\na.spc,1.5\nb,2.5\n",
        "Date, Cup, id, oil\n2026-03-01, 302, b, 2.5\n2026-03-01, 301, a, 1.5\n",
        "oil\n1,5\n2,5\n",
        '"oil"\n"b",2.5\n"a",1.5\n',
    ],
)
def test_a_lab_table_may_be_written_in_many_ways(joined, lab):
    assert list(joined("ab", lab).reference("oil")) == [1.5, 2.5]


def test_whole_numbers_match_however_a_spreadsheet_formats_them(joined):
    assert list(joined(["1.00", "2.00"], "id,oil\n2,6\n1,5\n").reference("oil")) == [5, 6]


def test_scans_named_after_a_sample_get_its_value_and_become_replicates(joined):
    spectra = joined(["a_r1", "b_r1", "a_r2"], "id,oil\nb,2\na,1\n")
    assert (list(spectra.ids), list(spectra.reference("oil"))) == (["a", "b", "a"], [1, 2, 1])
    assert list(spectra.labels("scan")) == ["a_r1", "b_r1", "a_r2"]


def test_averaging_takes_the_mean_of_scans_and_of_lab_repeats(joined):
    spectra = joined("aba", "id,oil\na,1\nb,5\na,2\na,3\n", average=True)
    np.testing.assert_allclose(spectra.X, [[1.1, 1.4, 1.2]] * 2)
    assert list(spectra.reference("oil")) == [2, 5]


def test_pairing_by_position_is_said(joined):
    assert any("by position" in note for note in joined("ab", "oil\n1\n2\n").notes)


@pytest.mark.parametrize(
    ("ids", "lab", "message"),
    [
        ("ab", "id,oil\na,1\nb,2\na,3\n", 'row 4: the id "a" has the value "3" here and "1" in'),
        ("ab", "id,oil\nx,1\ny,2\n", "No id in .*lab.csv"),
        ("ab", "oil\n1\n2\n3\n", "has 3 rows and .* has 2 spectra"),
        ("012", "id,oil\n1,5\n2,6\n3,7\n", "one from 0 and one from 1"),
        ("ab", "id,oil\nb,1\n\na,<0.05\n", 'lab.csv, column "oil", row 4: "<0.05" is not a number'),
        ("ab", "id;oil\na;1,5\nb;1.234\n", '"1.234" is not a number'),
        ("ab", "id,oil,oil\na,1,2\nb,3,4\n", r"oil \(column 2\)"),
    ],
)
def test_a_doubtful_lab_value_is_refused(joined, ids, lab, message):
    with pytest.raises(InputError, match=message):
        joined(ids, lab).reference("oil")


def test_a_folder_is_read_in_natural_order_without_its_other_files(file, tmp_path):
    for name in "s10.csv", "s2.csv":
        file(scan(), name)
    file("Scanned on Monday.\n", "about.txt")
    file(b"\0\1", ".DS_Store")
    spectra = read(tmp_path, reference=file("id,oil\ns10,1\ns2,2\n", "lab.csv"))
    assert (list(spectra.ids), list(spectra.reference("oil"))) == (["s2", "s10"], [2, 1])
    assert any("about.txt: NOT read" in note for note in spectra.notes)


@pytest.mark.parametrize(
    "text",
    [scan(), "1100,1102,1104\n0.1,0.3,0.2\n0.2,0.1,0.4\n", table("0", "1").removeprefix("id")],
)
def test_made_up_ids_never_collide_across_files(file, text):
    ids = read([file(text, "monday/a.csv"), file(text, "friday/a.csv")]).ids
    assert len(set(ids)) == len(ids) > 1


def test_a_folder_that_mixes_signals_is_refused(file, tmp_path):
    file(scan(), "a.csv"), file(scan(signal="Reflectance"), "b.csv")
    for reader in read, read_chunks:
        with pytest.raises(InputError, match=r"a.csv holds absorbance but .*b.csv holds reflect"):
            list(reader(tmp_path))


def test_other_grids_are_refused_or_resampled_where_they_overlap(file):
    paths = file(scan(), "a.csv"), file(scan(1105), "b.csv")
    with pytest.raises(InputError, match=r"1100-1138 nm.*1105-1143 nm.*--interpolate"):
        read(*paths)
    spectra = read(*paths, interpolate=True)
    assert (spectra.axis[0], spectra.axis[-1]) == (1106, 1138)
    np.testing.assert_allclose(spectra.X, [spectra.axis.values / 1000] * 2)
    assert [chunk.axis[0] for chunk in read_chunks(*paths)] == [1100, 1105]


def test_each_spectrum_knows_its_file_after_joining_and_averaging(file):
    paths = [str(file(table("a", "a", "b"), "may.csv")), str(file(table("c"), "june.csv"))]
    lab = file("id,oil\nc,3\nb,2\na,1\n", "lab.csv")
    assert list(read(paths, reference=lab).files) == [paths[0]] * 3 + paths[1:]
    assert list(read(paths, average=True).files) == [paths[0]] * 2 + paths[1:]
    assert list(next(read_chunks(paths)).files) == [paths[0]] * 3 + paths[1:]
