import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands, on_another_instrument
from msgspec.structs import replace
from scipy import signal, stats

import wavesift as ws
from wavesift.model.predictor import Term
from wavesift.model.radial import Radial, RadialTerm
from wavesift.preprocessing.chain import parse

NEW = as_spectra(*bands(n=8, seed=1))


def calibrated(preprocess, method="vip"):
    spectra = as_spectra(*bands(n=20))
    return ws.calibrate(spectra, "oil", method=method, preprocess=preprocess, jobs=1).model


def by_hand(table, spectra):
    """Follow the table's instructions, with none of the package's arithmetic."""
    measured, total = pd.DataFrame(spectra.X, columns=spectra.axis.values), 0
    for steps, block in table.groupby("preprocess"):
        block = block.dropna(axis=1, how="all")
        if steps == "intercept":
            total += block["coefficient"].item()
            continue
        if "offset" in block:
            windows = zip(block.filter(like="from_"), block.filter(like="weight_"), strict=True)
            parts = (measured[block[at]].to_numpy() * block[by].to_numpy() for at, by in windows)
            x = block["offset"].to_numpy() + sum(parts)
        else:
            x = measured[block["wavelength"]].to_numpy()
        for number, step in enumerate(steps.split(","), 1):
            if step == "snv":
                x = stats.zscore(x, axis=1, ddof=1)
            elif step == "absorbance":
                x = -np.log10(x)
            elif step == "bin:4":  # even bins, so each row may take its bin's value at once
                x = x.reshape(len(x), -1, 4).mean(axis=2).repeat(4, axis=1)
            elif step == "msc":
                reference = block[f"reference_{number}"]
                slopes = np.polyfit(reference, x.T, 1)[0]
                x = (x - x.mean(axis=1)[:, None]) / slopes[:, None] + reference.mean()
            elif step != "none":
                x = signal.savgol_filter(x, *map(int, step.split(":")[1:]))
        total += x @ block["coefficient"].to_numpy()
    return total


@pytest.mark.parametrize(
    ("preprocess", "left"),
    [
        ("none", "none"),
        ("detrend:2,savgol:7:2:1", "none"),
        ("snv,savgol:9:2:2", "snv"),
        ("absorbance,msc,detrend:1", "absorbance,msc"),
        ("savgol:7:2:1,snv", "savgol:7:2:1,snv"),
        ("splice,bin:7,gap:3:2:1,bin:2", "none"),
        ("snv,bin:3,savgol:5:2:1", "snv"),
        ("bin:4,msc,gap:3:1:2", "bin:4,msc"),
    ],
)
def test_the_table_gives_the_predictions_with_final_filters_folded_in(preprocess, left):
    model = calibrated(preprocess)
    table = model.export()
    assert list(table["preprocess"].unique()) == ["intercept", left]
    np.testing.assert_allclose(by_hand(table, NEW), model.predict(NEW)["oil"], rtol=1e-10)


def test_channels_that_a_model_ignores_are_not_listed():
    model = calibrated("none")
    assert list(model.export()["wavelength"][1:]) == list(model["oil"].selected)


def changed(model, **fields):
    target = model["oil"]
    return replace(model, targets=(replace(target, predictor=replace(target.predictor, **fields)),))


def test_terms_that_need_the_same_preprocessing_share_a_block():
    coefs = np.random.default_rng(0).normal(size=(4, 120))
    chains = map(parse, ["snv", "savgol:7:2:1", "snv,savgol:5:2:2", "none"])
    model = changed(calibrated("none"), terms=tuple(map(Term, chains, coefs)))
    table = model.export()
    assert len(table) == 1 + 2 * 120
    np.testing.assert_allclose(by_hand(table, NEW), model.predict(NEW)["oil"], rtol=1e-10)


@pytest.mark.parametrize("preprocess", ["savgol:7:2:1", "snv"])
def test_a_transferred_and_corrected_model_exports_for_the_second_instrument(preprocess):
    there = on_another_instrument(NEW, np.arange(1097.0, 2300, 8))
    moved = ws.transfer(calibrated(preprocess), NEW, there).model
    model = ws.validate(moved, there).corrected("slope")
    np.testing.assert_allclose(by_hand(model.export(), there), model.predict(there)["oil"], 1e-9)


def test_a_non_linear_model_is_refused_with_the_way_out():
    radial = Radial(NEW.X, (RadialTerm((), np.ones(120), np.ones(8)),))
    with pytest.raises(ws.InputError, match=r"non-linear.*auto-linear"):
        changed(calibrated("none"), radial=radial).export()
