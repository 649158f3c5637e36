"""Tables as instruments and people write them, and the messages for those that are wrong."""

import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wavesift.errors import InputError
from wavesift.io.csv_writer import write_csv
from wavesift.io.readers import read, read_chunks, sizes

HEADER = "id,oil,1100,1102,1104\n"
ROWS = "a,5,0.1,0.2,0.4\nb,6,0.3,0.5,0.6\n"
X = [[0.1, 0.2, 0.4], [0.3, 0.5, 0.6]]
AXIS = [1100.0 + 2 * k for k in range(40)]
VALUES = np.round(0.5 + 0.1 * np.sin(np.arange(40) / 9), 4).tolist()


def lines(form):
    return "".join(form.format(x=x, y=y) + "\n" for x, y in zip(AXIS, VALUES, strict=True))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ",%,,,\n" + ROWS,
        HEADER + "-,%,AU,AU,AU\n" + ROWS,
        ",,1100,1102,1104\nid,oil,abs,abs,abs\n" + ROWS,
        HEADER + ROWS + "Mean,5.5,0.2,0.35,0.5\nSD,1,0.1,0.1,0.1\n",
        HEADER + ROWS + "Exported by the lab,,,,\n",
        HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
        "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
        "# " + HEADER + ROWS,
        "1104,id,1100,oil,1102\n0.4,a,0.1,5,0.2\n0.6,b,0.3,6,0.5\n",
        ",id,oil,1100,1102,1104\n0,a,5,0.1,0.2,0.4\n1,b,6,0.3,0.5,0.6\n",
        'id,oil,"1,100","1,102","1,104"\n' + ROWS,
        "id,oil,1100,1102,1104\na,5 %,0.1,0.2,0.4\nb,6 %,0.3,0.5,0.6\n",
    ],
)
def test_what_surrounds_the_values_does_not_change_them(file, text):
    spectra = read(file(text))
    assert spectra.X.tolist() == X
    assert list(spectra.axis) == [1100, 1102, 1104]
    assert list(spectra.ids) == ["a", "b"]
    assert list(spectra.reference("oil")) == [5, 6]


@pytest.mark.parametrize(
    ("text", "signal"),
    [
        (lines("{x} {y}"), None),
        (lines("{x}\t{y}").replace(".", ","), None),
        (lines("{x}   {y}").replace(".", ","), None),
        ("40\n" + lines("{x},{y}"), None),
        ("Scans,32\nGain,1,2,4\n\nWavelength,%T\n" + lines("{x},{y}"), "transmittance"),
        (
            "TITLE,x\nXUNITS,NANOMETERS\nYUNITS,ABSORBANCE\nFIRSTX,1100\nNPOINTS,40\nXYDATA\n"
            + lines("{x},{y}")
            + "\n[Comments]\nSample name,\nAccumulation,16\n",
            "absorbance",
        ),
        ("Pixels: 40\n>>>>>Begin<<<<<\n" + lines("{x}\t{y}") + ">>>>>End<<<<<\n", None),
        ("Data:\nWvl\tRad. (Ref.)\tReflect. %\n" + lines("{x}\t9.5\t{y}"), "reflectance"),
    ],
)
def test_a_single_spectrum_is_found_below_any_preamble(file, text, signal):
    spectra = read(file(text, "leaf 1.txt"))
    assert spectra.X.tolist() == [VALUES]
    assert (list(spectra.axis), list(spectra.ids), spectra.signal) == (AXIS, ["leaf 1"], signal)


@pytest.mark.parametrize(
    "text",
    [
        "id,nm,value\n" + lines("a,{x},{y}") + lines("b,{x},{y}"),
        "a,,b,\nWavelength (nm),Abs,Wavelength (nm),Abs\n" + lines("{x},{y},{x},{y}"),
        "id," + ",".join(f"V{k}" for k in range(40)) + "\n" + "nm," + str(AXIS)[1:-1] + "\n"
        f"a,{str(VALUES)[1:-1]}\nb,{str(VALUES)[1:-1]}\n",
    ],
    ids=["long", "pairs of columns", "wavelengths in a second row"],
)
def test_less_usual_arrangements_give_their_two_spectra(file, text):
    spectra = read(file(text))
    assert (spectra.X.tolist(), list(spectra.axis)) == ([VALUES] * 2, AXIS)
    assert list(spectra.ids) == ["a", "b"]


def test_points_between_thousands_do_not_scramble_the_axis(file):
    spectra = read(file("id;996;998;1.000;1.002;1.004\na;0,1;0,3;0,2;0,5;0,4\n"))
    assert list(spectra.axis) == [996, 998, 1000, 1002, 1004]


def test_one_channel_of_one_sample_is_a_table(file):
    assert read(file("id,1100\na,0.5\n")).X.tolist() == [[0.5]]


def test_a_failed_scan_is_kept_as_nan(file):
    spectra = read(file(HEADER + ROWS + "c,7,,,\nd,8,0.1,#NUM!,NA\n"))
    assert np.isnan(spectra.X).sum(axis=1).tolist() == [0, 0, 3, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,oil,1100,1102,1102\n" + ROWS, "channel 1102 appears twice"),
        (HEADER + ROWS + "c,7,0.1,high,0.3\n", 'row 4, column "1102": "high" is not a number'),
        (HEADER + ROWS + "c,7,0.1,0.2\n", "row 4 has 4 cells"),
        (HEADER + ROWS + "c,7,5,0.1,0.2,0.3\n", "row 4 has 6 cells"),
        (HEADER + ROWS + '"c,7,0.1,0.2,0.3\n' + ROWS, "row 4: a quotation mark"),
        ('id,1100,1102,1104\na,"1,234","1,250",987\n', "--decimal"),
        ("id,oil,protein\n" + "".join(f"{k},{k / 2},{k % 3}\n" for k in range(30)), "no spectra"),
        ("NPOINTS,50\n" + lines("{x},{y}"), "declares 50 points but holds 40"),
        (HEADER, "no spectra"),
        ("", "is empty"),
        ("\0\1\2\3" * 100, "binary format"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place_and_the_cause(file, text, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(file(text))


def test_a_bad_cell_far_down_is_named_by_its_line(file):
    path = file(HEADER + ROWS * 40_000 + "\nc,7,0.1,?,0.3\n")
    with pytest.raises(InputError, match='row 80003, column "1102"'):
        read(path)


def test_a_table_without_a_header_needs_its_channels_stated(file):
    values = np.random.default_rng(0).random((9, 20)).round(3)
    path = file("\n".join(",".join(map(str, row)) for row in values))
    with pytest.raises(InputError, match="--header 0 --channels"):
        read(path)
    spectra = read(path, header=0, channels="1-19", axis="1000-1180")
    assert (values[:, :19] == spectra.X).all()
    assert (spectra.reference("column20") == values[:, 19]).all()
    assert spectra.axis[1] == 1010


def test_each_guess_can_be_overridden(file):
    text = 'nm:1:2:3\n1100:"1,234":"1,5":3\n1102:4:5:6\n1104:7:8:9\n'
    path = file(text.encode("utf-32"))
    stated = {"encoding": "utf-32", "separator": ":", "decimal": ",", "header": 1}
    assert read(path, **stated).X[0].tolist() == [1.234, 4, 7]
    spectra = read(path, **stated, layout="rows", id="nm", unit="um", signal="absorbance")
    assert spectra.X[0].tolist() == [1.234, 1.5, 3]
    assert (spectra.ids[0], spectra.axis.unit, spectra.signal) == ("1100", "um", "absorbance")


def test_a_workbook_gives_its_spectra_the_lab_values_of_its_other_sheets(tmp_path):
    lab = "id,protein,oil\nb,12,99\na,11,99"
    path = workbook(tmp_path / "a.xlsx", About="Trial 7", Lab=lab, Scans=HEADER + ROWS)
    spectra = read(path)
    assert (list(spectra.reference("protein")), list(spectra.reference("oil"))) == (
        [11, 12],
        [5, 6],
    )


def test_a_second_sheet_of_spectra_is_named_and_read_on_request(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Cal=HEADER + ROWS, Test=HEADER + ROWS)
    assert any('NOT read, though they hold spectra too: "Test"' in n for n in read(path).notes)
    assert list(read(path, sheet=["cal", "test"]).labels("sheet")) == ["Cal"] * 2 + ["Test"] * 2


def test_files_past_the_limits_are_refused_unread(file, monkeypatch):
    monkeypatch.setattr(sizes, "TEXT_BYTES", 10**6)
    monkeypatch.setattr(sizes, "FILE_BYTES", 10**6)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", " " * 2 * 10**6)
    packed = file(gzip.compress((HEADER + ROWS * 40_000).encode()), "a.csv.gz")
    for path in packed, file(archive.getvalue(), "a.xlsx"):
        with pytest.raises(InputError, match="the limit is 1,000,000"):
            read(path)
    assert sum(map(len, read_chunks(packed))) == 80_000


def test_a_truncated_gzip_file_is_refused(file):
    with pytest.raises(InputError, match="damaged"):
        read(file(gzip.compress((HEADER + ROWS * 500).encode())[:-20], "a.csv.gz"))


awkward = st.text("=+-@'\",;#1aé\n", min_size=1).filter(lambda text: text == text.strip())


@given(st.lists(awkward, min_size=1, max_size=4))
def test_any_id_is_written_as_text_and_read_back_unchanged(tmp_path_factory, names):
    ids = ["=1+1", "-5", *names]
    table = pd.DataFrame({"id": ids, "900": 1 / 3, "902": -1e-20, "904": np.inf, "906": 7.0})
    path = tmp_path_factory.getbasetemp() / "ids.csv"
    with path.open("w", encoding="utf-8", newline="") as out:
        write_csv(table, out)
    assert path.read_text("utf-8").splitlines()[1].startswith("'=1+1,")
    spectra = read(path)
    assert list(spectra.ids) == ids
    assert spectra.X[0].tolist() == [1 / 3, -1e-20, np.inf, 7]


def test_reading_a_small_table_imports_nothing_heavy(file):
    code = "import sys, wavesift.io.readers as r; r.read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, file(HEADER + ROWS)], text=True)
    assert not {"scipy", "numba", "sklearn", "matplotlib"} & set(loaded.split())


def test_a_transposed_table_keeps_its_ids_above_a_sparse_lab_row(file):
    spectra = read(file("id,a,b,c,d\noil,5,,,\nash,1,2,3,4\n" + lines("{x},{y},{y},{y},{y}")))
    assert (list(spectra.ids), list(spectra.table)) == (list("abcd"), ["oil", "ash"])


def test_no_row_of_values_is_mistaken_for_the_header(file):
    rows = "a,n.d.,2.1,3.3,4.4\nb,1.5,7.2,1.1,3.9\nc,1.7,2.2,9.1,3.0\nd,1.1,5.2,1.3,3.5\n"
    with pytest.raises(InputError, match="no spectra"):
        read(file("Tube,oil,ash,fibre,starch\n" + rows))
