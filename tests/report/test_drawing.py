import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wavesift import Axis
from wavesift.charts import svg
from wavesift.charts.chart import Chart, Dots, Line, Panel, Scale
from wavesift.charts.ruler import ruler
from wavesift.charts.thinning import merge_dots, merge_stretches, outline
from wavesift.spectra.marks import along, shade


def drawn(*marks):
    return svg.draw(Chart("name", "title", "caption", Scale(), [Panel(Scale(), marks)]))


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e4), st.integers(-12, 12))
def test_tick_labels_read_as_their_values_at_any_magnitude(low, span, power):
    ends = np.array([low, low + span]) * 10.0**power
    ticks = ruler(Scale(), [ends], 5).ticks
    read = [float(label.replace("\N{MINUS SIGN}", "-")) for label in ticks.values()]
    assert len(ticks) >= 2
    np.testing.assert_allclose(read, list(ticks), rtol=0, atol=1e-4 * np.ptp(ends))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("values", [[2.0, 2.0], [1.0, np.nan, np.inf, 3.0], [1e-9, 1e9]])
def test_every_finite_value_has_a_place_inside_the_panel(values, log):
    places = ruler(Scale(log=log), [values], 5).place(values)
    assert ((places > 0) & (places < 1)).tolist() == np.isfinite(values).tolist()


def test_a_dot_is_drawn_in_proportion_with_larger_values_to_the_right_and_above():
    (panel,) = drawn(Dots(np.array([0.0, 1, 4]), np.array([10.0, 30, 20]))).panels
    x, y = np.array(re.findall(r'cx="([\d.]+)%" cy="([\d.]+)%"', panel), dtype=float).T
    np.testing.assert_allclose((x - x[0]) / (x[2] - x[0]), [0, 0.25, 1], atol=0.002)
    assert x[0] < x[2] and y[1] < y[2] < y[0]


def test_merged_dots_account_for_every_sample():
    rows, counts = merge_dots(*np.random.default_rng(0).beta(9, 9, (2, 30_000)))
    assert counts.sum() == 30_000 and len(rows) < 2000


def test_thirty_thousand_dots_stay_small_keep_their_outlier_and_say_so():
    x, y = np.random.default_rng(0).normal(size=(2, 30_000))
    y[12_345] = 6
    drawing = drawn(Dots(x, y, names=[f"s{row}" for row in range(len(x))]))
    assert 'data-name="s12345"' in drawing.panels[0]
    assert len(drawing.panels[0]) < 200_000 and "merged" in drawing.remarks[0]


def test_a_thinned_line_keeps_a_spike_a_dip_and_a_hole():
    x, y = np.linspace(0, 1, 20_000), np.random.default_rng(0).uniform(0.4, 0.6, 20_000)
    y[777], y[778], y[9000:9500] = 1, 0, np.nan
    rows = outline(x, y)
    assert {777, 778, 9000} <= set(rows) and len(rows) < 1700
    assert drawn(Line(x, y)).panels[0].count("M") == 2


def test_a_thinned_shade_covers_the_same_share_of_the_axis():
    edges, shares = np.linspace(0, 1, 20_001), np.random.default_rng(0).random(20_000) < 0.3
    starts, stops, merged = merge_stretches(edges[:-1], edges[1:], shares.astype(float))
    assert len(merged) <= 801 and (stops - starts) @ merged == pytest.approx(shares.mean())


def test_neither_a_line_nor_a_shade_crosses_a_hole_in_the_axis():
    axis = Axis.of([10, 12, 14, 16, 50, 52, 54, 56])
    kept = shade(axis, np.ones(8))
    assert kept.starts.tolist() == [9, 11, 13, 15, 49, 51, 53, 55]
    assert kept.stops.tolist() == [11, 13, 15, 17, 51, 53, 55, 57]
    assert np.flatnonzero(np.isnan(along(axis, np.ones(8)).y)).tolist() == [4]
