"""Public files from real instruments and labs."""

import numpy as np
import pandas as pd
import pytest

from wavesift.errors import InputError
from wavesift.io.readers import read


@pytest.fixture
def files(shared):
    return shared / "files"


def test_every_listed_file_reads_right_with_no_option(files):
    for row in pd.read_csv(files / "expected.csv").itertuples():
        spectra = read(files / row.file)
        first, last = (0, -1) if row.first_x < row.last_x else (-1, 0)
        assert spectra.X.shape == (row.spectra, row.channels), row.file
        found = spectra.axis[first], spectra.axis[last], spectra.X[0, first]
        assert found == pytest.approx((row.first_x, row.last_x, row.first_value), 1e-6), row.file


@pytest.mark.parametrize(
    ("data", "reference", "target", "first"),
    [
        ("csv/datspir_X.csv", "csv/datspir_Y.csv", "cp", 8.26),
        ("micronir/Micronir1700rep1.CSV", "micronir/References.csv", "cp", 7.03),
        ("csv/finals.csv", "csv/finals_ref.csv", "brix", 9.0),
        ("csv/train_spectra.csv", "csv/train_hplc.csv", "glucose", 1.6647),
        ("xlsx/datspir.xlsx", None, "cp", 8.2634),
    ],
)
def test_every_spectrum_finds_its_lab_value(files, data, reference, target, first):
    y = read(files / data, reference=reference and files / reference).reference(target)
    assert y[0] == pytest.approx(first, abs=1e-4)
    assert np.isfinite(y).all()


@pytest.mark.parametrize(
    ("name", "message", "options", "shape"),
    [
        ("csv/Vdata1.csv", "--channels", {"header": 0, "channels": "1-650"}, (40, 650)),
        ("jcamp/compound.jdx", "block 5", {"block": "3,5"}, (2, 3951)),
        ("mat/NITSingleSeed.MAT", "Validation_X", {"block": "calibration_x"}, (415, 100)),
    ],
)
def test_an_ambiguous_file_says_what_to_give(files, name, message, options, shape):
    with pytest.raises(InputError, match=message):
        read(files / name)
    assert read(files / name, **options).X.shape == shape


def test_the_corn_dataset_object_equals_the_corn_table(shared, files):
    table = read(shared / "data/corn_m5.csv.gz")
    spectra = read(files / "mat/eigenvector_corn.mat", block="m5spec")
    np.testing.assert_allclose(spectra.X, table.X, rtol=1e-6)
    np.testing.assert_allclose(spectra.reference("oil"), table.reference("oil"))
    assert list(spectra.axis) == list(table.axis)


def test_asd_counts_become_reflectance(files):
    spectra = read(files / "asd")
    assert spectra.signal == "reflectance"
    assert 0 < spectra.X[:, 50:2000].min() < spectra.X[:, 50:2000].max() < 1


@pytest.mark.parametrize(
    ("name", "position", "value"),
    [
        ("svc/BNL13001_000_laptop.sig", 338.2, 8.56),
        ("sed/counts_only.sed", 350, 1.922703 / 5.282287),
        ("ocean/jazspec.jaz", 886.439331, 13.679238),
        ("avantes/avantes_export.ttt", 300, 3.1487),
    ],
)
def test_a_field_instrument_s_file_is_one_spectrum(files, name, position, value):
    spectra = read(files / name)
    assert spectra.X[:, spectra.axis.values == position].ravel() == pytest.approx([value])
