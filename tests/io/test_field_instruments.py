"""Exports that hold more than the sample: dark and white signals, overlaps, other scales."""

import json

import numpy as np
import pytest

from wavesift.errors import InputError
from wavesift.io.readers import read, read_chunks

AXIS = 900.0 + 4 * np.arange(40)
R = np.round(0.4 + 0.1 * np.sin(np.arange(40) / 9), 4)
DARK, WHITE = 100 + np.arange(40) % 3, 5000 + 40 * np.cos(np.arange(40))
TARGET = DARK + R * (WHITE - DARK)
AVANTES = "Data measured with spectrometer [name]: 17U1" + "\0" * 50 + "\n"


def export(preamble, *columns, separator="\t", axis=AXIS):
    rows = np.column_stack([axis, *columns]).tolist()
    return preamble + "\n" + "".join(separator.join(map(str, row)) + "\n" for row in rows)


def sed(heading, *columns):
    return export(f"Measurement: REFLECTANCE\nData:\nWvl\t{heading}", *columns)


EXPORTS = {
    "svc": (export("/*** Spectra Vista SIG Data ***/\ndata= ", WHITE, TARGET, 100 * R), 100),
    "sed": (sed("Rad. (Ref.)\tRad. (Target)\tTgt./Ref. %\tReflect. %", WHITE, TARGET, R, R), 1),
    "sed counts": (sed("Norm. DN (Ref.)\tNorm. DN (Target)", WHITE, R * WHITE), 1),
    "ocean": (
        export(">>>>>Begin Processed Spectral Data<<<<<\nW\tD\tR\tS\tP", DARK, WHITE, TARGET, R),
        1,
    ),
    "avantes": (
        export(
            AVANTES
            + "Wave ;Sample ;Dark ;Reference;Reflectance\n[nm];[counts];[counts];[counts];[%]",
            *(TARGET, DARK, WHITE, 100 * R),
            separator=";",
        ),
        100,
    ),
    "avantes counts": (
        export(AVANTES + "Wave;Sample;Dark;Reference", TARGET, DARK, WHITE, separator=";"),
        1,
    ),
    "uncertainty": (export("Wavelength\tReflectance\tReflectance std", R, R / 50), 1),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_one_result(file, name):
    text, factor = EXPORTS[name]
    spectra = read(file(text, "leaf.txt"))
    np.testing.assert_allclose(spectra.X, [factor * R])
    assert (list(spectra.ids), list(spectra.axis)) == (["leaf"], list(AXIS))


def test_dark_white_and_uncertainty_columns_are_no_samples_unless_asked_for(file):
    heading = "nm\tDark roast\tDark\tWhite reference\tS2\tS2_sd"
    path = file(export(heading, R, DARK, WHITE, R / 2, R / 50))
    assert list(read(path).ids) == ["Dark roast", "S2"]
    assert list(read(path, block="dark,S2").ids) == ["Dark", "S2"]


def test_percent_and_fractions_come_to_one_scale_in_either_order(file):
    paths = file(sed("Reflect. %", 100 * R), "a.sed"), file(sed("Reflect. [1.0]", R), "b.sed")
    for spectra in read(paths), read(paths[::-1]), *read_chunks(paths):
        np.testing.assert_allclose(spectra.X, [R, R])


def test_a_stream_does_not_change_its_scale_midway(file, monkeypatch):
    monkeypatch.setattr("wavesift.io.readers.CHUNK_VALUES", 1)
    paths = file(sed("Reflect. %", 100 * R), "a.sed"), file(sed("Reflect. [1.0]", R), "b.sed")
    with pytest.raises(InputError, match=r"holds percent but .* holds fractions"):
        list(read_chunks(paths))


@pytest.mark.parametrize(
    ("heading", "values"), [("Reflectance", 100 * R), ("y", TARGET), ("Counts", R)]
)
def test_scales_that_cannot_be_matched_are_refused(file, heading, values):
    paths = file(sed("Reflectance", R), "a.sed"), file(export(f"nm\t{heading}", values), "b.txt")
    with pytest.raises(InputError, match="Read them apart"):
        read(paths)


def test_a_dark_sample_and_a_failed_scan_are_no_other_scale(file):
    texts = [sed("Reflectance", factor * R) for factor in (2, 0.08, 0)]
    assert len(read([file(text, f"{n}.sed") for n, text in enumerate(texts)])) == 3


@pytest.mark.parametrize("direction", [1, -1])
def test_overlapping_detectors_are_cut_and_named(file, direction):
    axis = np.concatenate([AXIS[:20], AXIS[20:] - 18])
    values = np.repeat([0.4, 0.5], 20)
    spectra = read(file(export("nm\tAbs", values[::direction], axis=axis[::direction])))
    assert list(spectra.X[0]) == [0.4] * 18 + [0.5] * 18
    assert any("detectors overlap" in note for note in spectra.notes)


def test_a_step_is_named_with_the_preprocessing_that_closes_it(file, cli):
    smooth, stepped = (file(sed("Reflect.", R + s * (AXIS > 980)), f"{s}.sed") for s in (0, 0.1))
    assert json.loads(cli("inspect", smooth, "--json").out)["steps"] == []
    words = cli("inspect", stepped).out
    assert "step at 980 nm" in words
    assert "--preprocess with splice" in words


def test_a_block_of_dark_columns_gives_way_to_the_spectra_beside_it(file):
    header = [f"{kind}_{x:g}" for kind in ("dark", "refl") for x in AXIS]
    values = ",".join(map(str, [*DARK.tolist(), *R.tolist()]))
    spectra = read(file(f"id,{','.join(header)}\na,{values}\nb,{values}\n"))
    np.testing.assert_array_equal(spectra.X, [R, R])


def test_a_file_named_like_a_dark_scan_is_pointed_out(file, cli):
    paths = [file(sed("Reflect.", R), f"{name}.sed") for name in ("dark", "dark roast")]
    assert "dark or white scans (1): dark." in cli("inspect", *paths).out


def test_an_unnamed_uneven_second_axis_is_no_spectrum(file):
    with pytest.raises(InputError, match="second, different axis"):
        read(file(export("x1\ty1\tx2\ty2", R, AXIS + np.arange(40) ** 2 / 50, R)))
