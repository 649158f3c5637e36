"""Instrument files, built here from their formats' layouts, sound and damaged."""

import io
import struct
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

from wavesift.errors import InputError
from wavesift.io.readers import read

AXIS = 1000.0 + 10 * np.arange(32)
Y = (np.arange(32) % 7 - 2) / 8
FLOATS = Y.astype("<f4").tobytes()


def opus(result=0x100F):
    def parameters(**values):
        data = b""
        for key, value in values.items():
            kind = [int, float, bytes].index(type(value))
            packed = struct.pack(["<i", "<d", "4s"][kind], value)
            data += struct.pack("<4shh", key.encode(), kind, len(packed) // 2) + packed
        return data + b"END\0\0\0\0\0"

    status = parameters(NPT=32, FXV=1000.0, LXV=1310.0, CSF=2.0, MNY=-0.25, MXY=0.5, DXU=b"WN")
    single_beam = 0x0407
    blocks = [(single_beam, bytes(128)), (single_beam | 0x10, status)]
    blocks += [(result, (Y / 2).astype("<f4").tobytes()), (result | 0x10, status)]
    head, body = struct.pack("<4sdiii", b"\n\n\xfe\xfe", 920622.0, 24, 4, 4), b""
    for kind, data in blocks:
        head += struct.pack("<iii", kind, len(data) // 4, 72 + len(body))
        body += data
    return head + body


def spc():
    head = struct.pack("<BBBbIddIBB", 0, 0x4B, 0, 2, 32, 1000, 1310, 1, 3, 2).ljust(544, b"\0")
    return head + (Y * 2**30).astype("<i4").tobytes()


def old_spc():
    head = struct.pack("<BBhfffBB", 0, 0x4D, 2, 32, 1000, 1310, 1, 2).ljust(256, b"\0")
    return head + b"".join(struct.pack("<hH", int(y * 2**14), 0) for y in Y)


def omnic():
    head = b"Spectral Data File".ljust(294, b"\0") + struct.pack("<H8x", 2)
    head += struct.pack("<HII6xHII6x", 2, 336, 24, 3, 360, 128)
    return head + struct.pack("<4xIIIff", 32, 1, 17, 1000, 1310) + FLOATS


def asd():
    head = (b"as7".ljust(186, b"\0") + struct.pack("<B4xffB4xH", 1, 1000, 10, 2, 32)).ljust(484)
    white = np.full(32, 400.0)
    return (
        head + (Y * white).tobytes() + struct.pack("<H16xH2s", 0xFFFF, 2, b"ok") + white.tobytes()
    )


def foss():
    head = struct.pack("<5H", 2, 1, 1, 32, 2).ljust(160, b"\0")
    head += struct.pack("<2H38xHf24xf", 1, 32, 1, 1000, 10)
    head = (head.ljust(384, b"\0") + struct.pack("16s16s", b"ash", b"oil")).ljust(896, b"\0")
    gone = struct.pack("<15s?", b"gone", True).ljust(512, b"\0")
    return head + gone + b"kept".ljust(256, b"\0") + FLOATS + struct.pack("<2f120x", 0, 12.3)


def perkinelmer():
    members = {
        -29838: struct.pack("<Hdd", 29981, 1310, 1000),
        -29835: struct.pack("<Hi", 29995, 32),
        -29833: struct.pack("<HH4s", 29987, 4, b"cm-1"),
        -29832: struct.pack("<HH2s", 29987, 2, b"%T"),
        -29828: struct.pack("<Hi", 29974, 256) + Y[::-1].tobytes(),
    }
    body = b"".join(struct.pack("<hi", tag, len(data)) + data for tag, data in members.items())
    return struct.pack("<44shi", b"PEPE2D constant interval", 120, len(body)) + body


def jcamp(table=None, points=32):
    table = table or "1000 " + " ".join(f"{8 * y:.1E}" for y in Y)
    return (
        "##TITLE=t\n##JCAMP-DX=4.24 $$ a remark\n##XUNITS=NANOMETERS\n##YUNITS=ABSORBANCE\n"
        f"##FIRSTX=1000\n##LASTX=1310\n##NPOINTS={points}\n##YFACTOR=0.125\n"
        f"##CONCENTRATIONS=(NCU)\n(<oil>,12.3,<%>)\n##XYDATA=(X++(Y..Y))\n{table}\n##END="
    ).encode()


def matlab(compressed=False, **more):
    data = io.BytesIO()
    variables = {"X": np.array([Y, Y]), "wavelengths": AXIS, "oil": [[12.3], [4.0]]}
    savemat(data, variables | more, do_compression=compressed)
    return data.getvalue()


FILES = {
    "opus.0": (opus(), "cm-1", "absorbance"),
    "new.spc": (spc(), "nm", "absorbance"),
    "old.spc": (old_spc(), "cm-1", "absorbance"),
    "a.spa": (omnic(), "cm-1", "absorbance"),
    "a.asd": (asd(), "nm", "reflectance"),
    "a.sp": (perkinelmer(), "cm-1", "transmittance"),
    "a.cal": (foss(), "nm", None),
    "a.jdx": (jcamp(), "nm", "absorbance"),
    "plain.mat": (matlab(), "nm", None),
    "packed.mat": (matlab(compressed=True), "nm", None),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_its_values_axis_and_signal(file, name):
    data, unit, signal = FILES[name]
    spectra = read(file(data, name))
    assert (list(spectra.X[0]), list(spectra.axis)) == (list(Y), list(AXIS))
    assert (spectra.axis.unit, spectra.signal) == (unit, signal)


@pytest.mark.parametrize("name", ["a.cal", "a.jdx", "plain.mat"])
def test_lab_values_in_the_file_come_with_it(file, name):
    assert read(file(FILES[name][0], name)).reference("oil")[0] == 12.3


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_is_refused_by_name(file, name):
    data = FILES[name][0]
    for length in 3, 40, len(data) // 2 + 1, len(data) - 3:
        with pytest.raises(InputError, match=name):
            read(file(data[:length], name))


@pytest.mark.parametrize("name", FILES)
def test_a_corrupted_file_neither_crashes_nor_takes_much_memory(file, name):
    data = FILES[name][0]
    read(file(data, name))  # so that its imports are not counted
    tracemalloc.start()
    try:
        for at in range(4, min(len(data), 380), 6):
            for damage in b"\xff\xff\xff\x7f", b"\xfc\xff":
                with suppress(InputError):
                    read(file(data[:at] + damage + data[at + len(damage) :], name))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "table",
    [
        "1 1 2 3 3 2\n6 1 0 -1 -2 -3",
        "1+1+2+3+3+2\n6+1+0-1-2-3",
        "1ABCCB\n6A@abc",
        "1AJJ%j\n5Bjjjjj\n10c",
        "1AJT%jX\n10c",
    ],
    ids=["AFFN", "PAC", "SQZ", "DIF", "DIFDUP"],
)
def test_every_jcamp_compression_decodes_alike(file, table):
    spectra = read(file(jcamp(table, points=10), "a.dx"))
    assert list(8 * spectra.X[0]) == [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]


@pytest.mark.parametrize(
    ("table", "message"),
    [("1AJJ%j\n5Cjjjjj", "check fails"), ("1ABC", "holds 3"), ("1As99999999", "more points")],
)
def test_jcamp_that_contradicts_itself_is_refused(file, table, message):
    with pytest.raises(InputError, match=message):
        read(file(jcamp(table, points=10), "a.dx"))


def test_blocks_on_two_grids_are_listed_and_read_on_request(file):
    path = file(jcamp() + b"\n" + jcamp("1ABC", points=3), "a.dx")
    with pytest.raises(InputError, match=r"32 points.*3 points.*--block"):
        read(path)
    assert len(read(path, block="2").axis) == 3


def test_an_eigenvector_dataset_brings_its_own_labels_and_axis(file):
    def cells(rows, columns):
        return np.array([[rows, ""], [columns, ""]], dtype=object)

    dataset = np.empty((1, 1), dtype=[("data", "O"), ("label", "O"), ("axisscale", "O")])
    dataset[0, 0] = np.array([Y, -Y]), cells(np.array(["p", "q"]), ""), cells("", AXIS + 5)
    path = file(matlab(scans=MatlabObject(dataset, "dataset")), "a.mat")
    with pytest.raises(InputError, match=r"X \(2 x 32\).*scans \(2 x 32\)"):
        read(path)
    spectra = read(path, block="scans")
    assert (list(spectra.ids), spectra.axis[0], list(spectra.X[1])) == (["p", "q"], 1005, list(-Y))


def test_what_a_dataset_excludes_is_left_out(file):
    fields = [(name, "O") for name in ("data", "label", "axisscale", "include")]
    dataset, include = np.empty((1, 1), dtype=fields), np.empty((2, 1), dtype=object)
    include[:, 0] = np.array([2.0]), np.arange(3.0, 33)
    dataset[0, 0] = np.array([Y, -Y]), "", "", include
    spectra = read(file(matlab(scans=MatlabObject(dataset, "dataset")), "a.mat"), block="scans")
    assert (spectra.X.tolist(), spectra.axis[0]) == ([list(-Y[2:])], 1020)
    assert list(spectra.reference("oil")) == [4]


def saved(**variables):
    savemat(data := io.BytesIO(), variables)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        saved(M=[[12.3, *Y], [4, *Y]], names=["oil", *(f"{x:g}" for x in AXIS)]),
        saved(M=[AXIS, Y, Y], oil=[12.3, 4]),
        saved(M=np.transpose([AXIS, Y, Y]), oil=[12.3, 4]),
        b"Another writer" + matlab()[14:],
    ],
    ids=["labels", "axis in a row", "axis in a column", "another writer"],
)
def test_a_matrix_keeps_its_axis_and_lab_values_apart_from_its_spectra(file, data):
    spectra = read(file(data, "a.mat"))
    assert (spectra.X.tolist(), list(spectra.axis)) == ([list(Y)] * 2, list(AXIS))
    assert list(spectra.reference("oil")) == [12.3, 4]


def test_a_matrix_wider_than_its_axis_needs_its_channels_stated(file):
    path = file(saved(M=[[*Y, 12.3], [*Y, 4]], wavelengths=AXIS), "a.mat")
    with pytest.raises(InputError, match="--channels"):
        read(path)
    spectra = read(path, channels="1-32")
    assert (list(spectra.axis), spectra.reference("column 33")[0]) == (list(AXIS), 12.3)


@pytest.mark.parametrize("kind", [11, 17, 19])
def test_an_opus_result_of_any_kind_comes_before_the_single_beam(file, kind):
    assert list(read(file(opus(kind << 10 | 0xF), "a.0")).X[0]) == list(Y)


def test_jcamp_whose_lines_start_off_its_axis_is_refused(file):
    with pytest.raises(InputError, match="X values fail their check"):
        read(file(jcamp("1000 1 2 3 4 5\n1290 6 7 8 9 10", points=10), "a.dx"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_jcamp_title_keeps_its_accents(file, encoding):
    path = file(jcamp().decode().replace("=t\n", "=Öl Nº2\n").encode(encoding), "a.dx")
    assert read(path).labels("sample name")[0] == "Öl Nº2"


def test_a_dark_block_is_no_sample(file):
    blocks = (jcamp().replace(b"=t\n", b"=%b\n" % title) for title in (b"Dark", b"a", b"b"))
    assert list(read(file(b"\n".join(blocks), "a.dx")).ids) == ["a", "b"]


def test_a_missing_extra_gives_the_install_line(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "brukeropus.file", None)
    with pytest.raises(InputError, match=r'pip install "\.\[instruments\]"'):
        read(file(opus(), "a.0"))


def test_a_buchi_project_is_refused_with_the_export_to_use(file):
    with pytest.raises(InputError, match=r"BUCHI.*JCAMP-DX"):
        read(file(b"NIRCAL Project File\0", "a.nir"))
