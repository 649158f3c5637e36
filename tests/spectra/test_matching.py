import numpy as np
import pytest

from wavesift.errors import InputError
from wavesift.spectra import Axis
from wavesift.spectra.matching import on_axis

NM = 1100.0 + 2 * np.arange(50)


def moved(source, wanted, units=("nm", "nm"), **options):
    """Carry a spectrum whose values are its positions to another axis."""
    return on_axis(source[None], Axis.of(source, units[0]), Axis.of(wanted, units[1]), **options)[0]


def test_extra_channels_are_passed_over():
    assert list(moved(NM, NM[5:30:3])) == list(NM[5:30:3])


@pytest.mark.parametrize(("step", "decimals"), [(6.19435, 0), (0.4821, 1), (1.93, 0)])
def test_an_axis_written_with_fewer_digits_is_the_same_axis(step, decimals):
    exact = 308.1 + step * np.arange(50)
    assert list(moved(exact, exact.round(decimals))) == list(exact)


@pytest.mark.parametrize(("step", "shift"), [(2, 0.4), (2, 1), (100, 2)])
def test_a_shifted_grid_is_refused_or_interpolated_on_request(step, shift):
    source = 1100.0 + step * np.arange(20)
    with pytest.raises(InputError, match="interpolate=True"):
        moved(source, source[:-1] + shift)
    wanted = source[:-1] + shift
    np.testing.assert_allclose(moved(source, wanted, interpolate=True), wanted)


@pytest.mark.parametrize("source", [NM[1:], NM[:1], np.delete(NM, range(20, 30))])
def test_nothing_is_made_up_beyond_the_ends_or_across_a_hole(source):
    with pytest.raises(InputError, match="Nothing was measured"):
        moved(source, NM, interpolate=True)


def test_another_unit_is_refused_or_converted_on_request():
    wavenumbers = np.arange(8000.0, 9200, 4)
    with pytest.raises(InputError, match="units differ"):
        moved(wavenumbers, NM, ("cm-1", "nm"))
    found = moved(wavenumbers, NM, ("cm-1", "nm"), interpolate=True)
    np.testing.assert_allclose(found, 1e7 / NM, rtol=1e-6)


def test_a_missing_value_spoils_only_the_channels_that_need_it():
    X = np.array([[1.0, 2.0, np.nan]])
    found = on_axis(X, Axis.of(NM[:3]), Axis.of([1101, 1102, 1103]), interpolate=True)
    np.testing.assert_array_equal(found, [[1.5, 2, np.nan]])
