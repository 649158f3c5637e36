"""What the user states is obeyed or refused, and advice works when it is followed."""

import zipfile
from pathlib import PureWindowsPath

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from wavesift.errors import InputError
from wavesift.io.readers import read
from wavesift.io.readers.folders import distinct_names

TABLE = "id,1100,1102,1104\na,0.1,0.2,0.4\nb,0.3,0.5,0.6\nc,0.2,0.1,0.3\n"
X = np.random.default_rng(0).random((12, 12)).round(3)


@pytest.mark.parametrize(
    "options",
    [
        {"sheet": "Scans"},
        {"block": "AB"},
        {"reference_id": "Tube"},
        {"by_position": True},
        {"layout": "columns", "channels": "2-4"},
    ],
    ids=str,
)
def test_an_option_that_cannot_be_obeyed_is_refused_by_name(file, options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        read(file(TABLE), **options)


def test_the_clean_form_wins_over_a_lab_value_that_rises_evenly(file):
    table = pd.DataFrame(np.arange(12)[:, None] / 99 + X[0], columns=range(1100, 1112))
    table.insert(0, "conc", np.arange(1, 13) / 2)
    spectra = read(file(table.rename(index="s{}".format).to_csv(index_label="id")))
    assert (spectra.axis[0], list(spectra.table)) == (1100, ["conc"])


def test_two_equally_good_layouts_are_both_named_and_both_work(file):
    path = file(pd.DataFrame(X, range(1000, 1120, 10), range(2000, 2120, 10)).to_csv())
    with pytest.raises(InputError, match=r"--layout rows.*--layout columns"):
        read(path)
    assert (read(path, layout="rows").X == X).all()
    assert (read(path, layout="columns").X == X.T).all()


def test_columns_without_an_axis_are_all_spectra(file):
    path = file(pd.DataFrame(X).to_csv(header=False, index=False))
    with pytest.raises(InputError, match="--header 0"):
        read(path, layout="columns")
    assert (read(path, layout="columns", header=0, axis="1000-1110").X == X.T).all()


def test_positions_may_change_to_exponents_midway(file):
    path = file(TABLE.replace("1100,1102,1104", "990.00cm-1,1000.00cm-1,1.010e+03cm-1"))
    assert list(read(path).axis) == [990, 1000, 1010]


def test_numbered_ids_in_a_lab_report_are_no_axis(file):
    report = pd.DataFrame(X[:, :4] + np.arange(12)[:, None], [f"S{k:03}" for k in range(12)])
    with pytest.raises(InputError, match="no spectra"):
        read(file(report.to_csv(header=["fat", "ash", "oil", "dm"], index_label="SampleID")))


def test_a_second_shorter_axis_is_no_spectrum(file):
    rows = [f"{900 + k},{X[0, k]}" + f",{950 + k},{X[1, k]}" * (k < 9) for k in range(12)]
    with pytest.raises(InputError, match="second, different axis"):
        read(file("nm,a,nm,b\n" + "\n".join(row + ",," * (row.count(",") < 2) for row in rows)))


def test_a_short_lab_row_is_named_unless_only_a_remark_is_missing(file):
    with pytest.raises(InputError, match=r"lab.csv, row 3 has 2 cells"):
        read(file(TABLE), reference=file("id,fat,ash\na,1,2\nb,3\nc,4,5\n", "lab.csv"))
    lab = file("id,fat,remark\na,1,wet\nb,3\nc,4\n", "lab.csv")
    assert list(read(file(TABLE), reference=lab).reference("fat")) == [1, 3, 4]


def test_a_point_among_thousands_is_named_and_can_be_stated(file):
    lab = file("id;K\na;987\nb;1.147\nc;850\n", "lab.csv")
    with pytest.raises(InputError, match=r'row 3: "1.147".*--reference-decimal'):
        read(file(TABLE), reference=lab).reference("K")
    for mark, value in (",", 1147), (".", 1.147):
        assert read(file(TABLE), reference=lab, reference_decimal=mark).reference("K")[1] == value


@pytest.mark.parametrize("style", ["0%", "0.0%"])
def test_a_percentage_is_the_same_lab_value_in_a_workbook_as_in_csv(tmp_path, style):
    book = openpyxl.Workbook()
    for row in ["id", "dm", "ash", 1100, 1102], ["a", 0.853, 0.5, 0.41, 0.07]:
        book.active.append(row)
    book.active["B2"].number_format = book.active["E2"].number_format = style
    book.active["C2"].number_format = '0.0"%"'
    book.save(tmp_path / "a.xlsx")
    spectra = read(tmp_path / "a.xlsx")
    assert (spectra.table.to_numpy().tolist(), list(spectra.X[0])) == ([[85.3, 0.5]], [0.41, 0.07])


def test_a_percentage_in_ods_reads_as_it_is_shown(file, tmp_path):
    pd.DataFrame({"id": ["a"], "dm": [0.853]}).to_excel(
        tmp_path / "plain.ods", index=False, engine="odf"
    )
    with (
        zipfile.ZipFile(tmp_path / "plain.ods") as old,
        zipfile.ZipFile(tmp_path / "lab.ods", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"float"', b'"percentage"'))
    assert read(file(TABLE), reference=tmp_path / "lab.ods").reference("dm")[0] == 85.3


def test_a_stray_cell_in_the_last_row_is_left_out_and_named(tmp_path):
    book = openpyxl.Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    spectra = read(tmp_path / "a.xlsx")
    assert list(spectra.ids) == ["a", "b", "c"]
    assert any("row 1,048,576" in note for note in spectra.notes)


@pytest.mark.parametrize(
    ("name", "start", "called"),
    [
        ("a.jws", b"\xd0\xcf\x11\xe0", "JASCO"),
        ("a.ProcSpec", b"PK\x03\x04", "Ocean Optics"),
        ("a.npz", b"PK\x03\x04", "NumPy"),
        ("a.hdr", b"ENVI\nsamples = 9\n", "ENVI"),
        ("a.bin", b"PK\x03\x04", "binary format"),
    ],
)
def test_a_refused_binary_is_called_what_it_is(file, name, start, called):
    with pytest.raises(InputError, match=called) as refusal:
        read(file(start + bytes(600), name))
    assert "workbook" not in str(refusal.value)


def test_wildcards_are_expanded_in_natural_order_without_the_lab_table(file, tmp_path):
    for name in "10", "9":
        file(TABLE.replace("\na", f"\nx{name}"), f"[day]/{name}.csv")
    lab = file("id,fat\nb,1\n", "[day]/lab.csv")
    assert list(read(tmp_path / "[day]/*.csv", reference=lab).ids[::3]) == ["x9", "x10"]


def test_namesakes_on_two_drives_get_different_names():
    paths = [PureWindowsPath(name) for name in (r"C:\scans\a.csv", r"D:\scans\a.csv", r"D:\b.csv")]
    assert distinct_names(paths, ["a", "a", "b"]) == ["C:/scans/a.csv", "D:/scans/a.csv", "b"]


def test_the_last_row_of_a_matrix_can_be_its_axis(tmp_path):
    X, axis = np.random.default_rng(0).random((5, 20)), 900 + 4.0 * np.arange(20)
    savemat(tmp_path / "a.mat", {"M": np.vstack([X, axis])})
    spectra = read(tmp_path / "a.mat")
    np.testing.assert_array_equal(np.vstack([spectra.X, spectra.axis]), np.vstack([X, axis]))
