import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands, write

import wavesift as ws

X, Y, NM = bands(n=40)
QUICK = "--preprocess", "detrend:0,savgol:9:2:1", "--set", "n_resamples=50", "--jobs", "1"


@pytest.fixture
def fruit(tmp_path):
    return write(as_spectra(X, Y, NM, water=X[:, 50]), tmp_path / "fruit.csv")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    ws.calibrate(as_spectra(X, Y, NM), "oil", preprocess="savgol:9:2:1", jobs=1).model.save(path)
    return path


def predictions(run):
    assert run.status == 0, run.err
    return pd.read_csv(io.StringIO(run.out))


def test_several_targets_go_into_one_model_that_predicts_them(cli, fruit):
    run = cli(
        "calibrate", fruit, "--target", "oil", "--target", "water", *QUICK, "--out", "m", "--json"
    )
    oil, water = json.loads(run.out)
    assert (oil["target"], water["target"], oil["n_samples"]) == ("oil", "water", 40)
    assert {path.name for path in Path("m").iterdir()} == {
        "model.json",
        "wavelengths.csv",
        "samples.csv",
        "report.html",
    }
    kept = pd.read_csv("m/wavelengths.csv").query("target == 'oil' and selected == 1")
    assert kept["wavelength"].tolist() == oil["selected"]
    table = predictions(cli("predict", "m/model.json", fruit))
    assert np.corrcoef(table["oil"], Y)[0, 1] > 0.95
    np.testing.assert_allclose(
        table["water"],
        ws.load("m").predict(ws.read(fruit))["water"],
        atol=ws.load("m")["water"].rmsecv / 100,
    )


def test_output_is_replaced_only_with_force(cli, fruit):
    Path("m").mkdir()
    Path("m/report.html").write_text("mine")
    words = "calibrate", fruit, "--target", "oil", *QUICK, "--out", "m"
    assert cli(*words).status == 2
    assert [path.read_text() for path in Path("m").iterdir()] == ["mine"]
    assert cli(*words, "--force").status == 0
    assert Path("m/report.html").read_text(encoding="utf-8") != "mine"


def test_without_out_each_run_gets_a_new_folder(cli, fruit):
    for _ in range(2):
        assert " nm" in cli("calibrate", fruit, "--target", "oil", *QUICK).out
    assert {path.parent.name for path in Path().glob("*/model.json")} == {
        "wavesift-oil",
        "wavesift-oil-2",
    }


@pytest.mark.parametrize("out", [[], ["--out", "m/oil"], ["--out", "fruit.csv/oil"]])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(cli, fruit, monkeypatch, out):
    monkeypatch.setattr(
        "os.access", lambda path, _: Path(path).is_file()
    )  # root may write anywhere
    run = cli("calibrate", fruit, "--target", "absent", *out)
    assert run.status == 2 and "Cannot write" in run.err


@pytest.mark.parametrize("make", ["mkdir", "mkfifo"])
def test_force_replaces_only_a_file(cli, fruit, model, make):
    getattr(os, make, os.mkdir)("there")
    run = cli("predict", model, fruit, "--out", "there", "--force")
    assert run.status == 2 and "there is a" in run.err
    assert not Path("there").is_file()


def test_redirected_output_is_utf_8_in_any_locale(model, tmp_path):
    path = write(as_spectra(X[:2], Y[:2], NM, ["水分", "b"]), tmp_path / "new.csv")
    command = [sys.executable, "-m", "wavesift", "predict", model, path]
    run = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "\n水分," in run.stdout.decode("utf-8")


def test_a_test_file_on_another_grid_is_interpolated_on_request(cli, fruit):
    write(as_spectra(*bands(n=10, p=173, seed=1)), "test.csv")
    words = "calibrate", fruit, "--target", "oil", *QUICK, "--test", "test.csv", "--json"
    assert "--interpolate" in cli(*words).err
    assert json.loads(cli(*words, "--interpolate").out)[0]["rmsep"] < 0.1 * Y.std()


def test_python_names_the_function_that_gives_the_right_argument(fruit, model):
    loaded, spectra = ws.load(model), ws.read(fruit)
    assert repr(loaded) == "<Model: oil by mod-vip-mcuve on 1100-2290 nm (120 channels)>"
    for source, function, *arguments in [
        ("read", loaded.predict, fruit),
        ("read", ws.calibrate, X, "oil"),
        ("read", ws.transfer, loaded, spectra, fruit),
        ("load", ws.validate, model, spectra),
    ]:
        with pytest.raises(TypeError, match=f"wavesift.{source}"):
            function(*arguments)


def test_an_interrupted_save_leaves_nothing(cli, fruit, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("wavesift.jobs.calibrate.result.write_csv", interrupt)
    assert cli("calibrate", fruit, "--target", "oil", *QUICK, "--out", "m").status == 130
    assert not list(Path().glob("m/*"))


def test_reversed_shuffled_and_extra_channels_give_the_same_predictions(cli, fruit, model):
    expected = predictions(cli("predict", model, fruit))
    table = pd.read_csv(fruit).copy().assign(**{"2300": 1.0, "2310": 2.0})
    channels = table.columns[3:]
    for order in channels[::-1], np.random.default_rng(0).permutation(channels):
        table[["id", *order]].to_csv("new.csv", index=False)
        np.testing.assert_allclose(
            predictions(cli("predict", model, "new.csv"))["oil"], expected["oil"]
        )


@pytest.mark.parametrize(
    ("nm", "shown"), [(NM + 2, "1102-2292"), (NM[:-5], "1100-2240"), (NM / 1000, "1.1-2.29")]
)
def test_another_grid_is_refused_showing_both_axes(cli, model, nm, shown):
    write(as_spectra(X[:, : len(nm)], Y, nm), "new.csv")
    run = cli("predict", model, "new.csv", "--out", "p.csv")
    assert run.status == 2 and shown in run.err and "1100-2290" in run.err
    assert not Path("p.csv").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--target", "oill"], "Did you mean oil"),
        (["--target", "oil", "--method", "mcuv"], "Did you mean mcuve"),
        (["--target", "oil", "--set", "gamma=7"], "gamma=7"),
        (["--target", "oil", "--set", "gamma"], "KEY=VALUE"),
        (["--target", "oil", "--range", "1-2"], "no channel"),
        (["--target", "oil", "--jobs", "0"], "jobs"),
        (["--target", "oil", "--test", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(cli, fruit, words, cause):
    run = cli("calibrate", fruit, *words)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_the_simulation_is_calibrated_to_its_true_variables(cli):
    true = json.loads(cli("simulate", "--out", "s.csv", "--json").out)["true_variables"]
    run = cli("calibrate", "s.csv", "--target", "y", "--split", "set", "--jobs", 1, "--json")
    (record,) = json.loads(run.out)
    assert set(true) <= set(record["selected"]) and len(record["selected"]) < 13
    assert record["rmsep"] < 0.2


def test_the_demo_shows_its_commands_and_predicts_its_fruit(cli):
    run = cli("demo", "--out", "d")
    assert "$ wavesift calibrate" in run.out and "$ wavesift predict" in run.out
    predicted = predictions(cli("predict", "d/oil", "d/today.csv"))["oil"]
    np.testing.assert_allclose(
        predicted, pd.read_csv("d/today.csv")["oil"], atol=2.5
    )  # RMSECV is 1


def test_help_and_predict_load_no_heavy_library(fruit, model):
    def loaded(*words):
        command = [sys.executable, "-X", "importtime", "-m", "wavesift", *words]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return {line.rpartition("|")[2].strip() for line in lines.splitlines()}

    assert "numpy" not in loaded("--help")
    by_predict = loaded("predict", model, fruit)
    assert "numpy" in by_predict
    assert not by_predict & {"numba", "sklearn", "scipy", "matplotlib"}


def test_a_test_file_never_gets_the_calibrations_lab_values_by_position(cli):
    write(as_spectra(*bands(n=40, seed=1)), "test.csv")
    for name, table in ("scans", pd.DataFrame(X, columns=NM)), ("lab", pd.DataFrame({"oil": Y})):
        table.to_csv(f"{name}.csv", index=False)
    pd.read_csv("test.csv").drop(columns="oil").to_csv("bare.csv", index=False)
    words = "calibrate", "scans.csv", "--reference", "lab.csv", "--target", "oil", *QUICK, "--json"
    assert json.loads(cli(*words, "--test", "test.csv").out)[0]["rmsep"] < 0.3
    assert "shares no ids" in cli(*words, "--test", "bare.csv").err
