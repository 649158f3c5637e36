"""Inputs are never written over, and a lost terminal does no harm."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from examples import as_spectra, bands, write

import wavesift as ws
from wavesift.cli.console import command_line

SPECTRA = as_spectra(*bands(n=20))
QUICK = "--target", "oil", "--method", "pls", "--preprocess", "none", "--jobs", "1"


@pytest.fixture(scope="module")
def model():
    return ws.calibrate(SPECTRA, "oil", method="pls", preprocess="none", jobs=1).model


@pytest.fixture(autouse=True)
def files(cli, model):
    Path("scans").mkdir()
    write(SPECTRA, "scans/a.csv")
    model.save("m/model.json")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shell(line):
    command = f'"{sys.executable}" -m wavesift {line}'
    return subprocess.run(command, shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    "line",
    [
        "predict m scans/a.csv --out scans/../scans/a.csv",
        "predict m scans/a.csv --out link.csv",
        "predict m scans --out scans/a.csv",
        "predict m scans/*.csv --out scans/a.csv",
        "predict m scans --out m/model.json",
        "inspect scans --reference link.csv --out link.csv",
        "validate m scans --report scans/a.csv",
        "transfer m --source scans --dest scans --out m/model.json",
        "export m --out m/model.json",
        "calibrate scans --target oil --test m/wavelengths.csv --out m",
    ],
)
def test_an_output_that_is_an_input_is_refused_even_with_force(cli, line):
    os.link("scans/a.csv", "link.csv")
    write(SPECTRA, "m/wavelengths.csv")
    before = everything()
    result = cli(*line.split(), "--force")
    assert (result.status, everything()) == (2, before)
    assert "is an input" in result.err


def test_results_kept_among_the_scans_are_not_read_back(cli):
    for _ in range(2):
        assert cli("calibrate", "scans", *QUICK, "--out", "scans/oil", "--force").status == 0
        assert cli("predict", "m", "scans", "--out", "scans/new.csv", "--force").status == 0
        assert len(pd.read_csv("scans/new.csv")) == 20


def test_earlier_predictions_and_exports_among_the_scans_are_passed_over(cli):
    names = [f"{name}{end}" for name in "abcdef" for end in ("", "_lower", "_upper", "_flags")]
    pd.DataFrame(1.5, range(9), names).to_csv("scans/monday.csv", index_label="id")
    assert cli("export", "m", "--out", "scans/coefficients.csv").status == 0
    assert len(ws.read("scans")) == 20


def test_an_option_for_the_spectra_is_not_held_against_the_test_file(cli):
    table = pd.read_csv("scans/a.csv")
    table[:15].to_excel("a.xlsx", sheet_name="Cal", index=False)
    table[15:].to_csv("test.csv", index=False)
    assert cli("calibrate", "a.xlsx", "--sheet", "Cal", "--test", "test.csv", *QUICK).status == 0


def test_standard_output_is_never_an_input():
    before = everything()
    assert shell("predict m scans/a.csv >> scans/a.csv").returncode == 2
    assert everything() == before


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_without_standard_error_the_data_is_whole_and_holds_no_notes(cli, redirection):
    result = shell(f"predict m scans {redirection}")
    assert (result.returncode, result.stdout) == (0, cli("predict", "m", "scans").out)


@pytest.mark.parametrize(("redirection", "status"), [("<&- >&-", 0), (">/dev/full", 2)])
def test_without_standard_output_there_is_no_traceback(redirection, status):
    result = shell(f"predict m scans {redirection}")
    assert result.returncode == status
    assert "Traceback" not in result.stderr
    assert "Exception" not in result.stderr


def test_a_hang_up_leaves_no_partial_file():
    before = everything()
    code = (
        "import os, signal; from wavesift.cli import main; from wavesift.io import csv_writer\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"csv_writer.write_csv = lambda *_, **__: os.kill(os.getpid(), {int(signal.SIGHUP)})\n"
        "main.run()"
    )
    words = [sys.executable, "-c", code, "predict", "m", "scans", "--out", "new/p.csv"]
    result = subprocess.run(words, capture_output=True, text=True)
    assert (result.returncode, everything()) == (130, before)
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("word", "pasted"),
    [
        (r"C:\scans\a.csv", r"C:\scans\a.csv"),
        ("my scans\\", '"my scans\\\\"'),
        ("snv,savgol:15:2:1", '"snv,savgol:15:2:1"'),
        ("fat&oil", '"fat&oil"'),
        ("it's $x", "'it''s $x'"),
    ],
)
def test_printed_commands_are_quoted_as_windows_shells_need(word, pasted):
    assert command_line(["--out", word], "win32") == f"wavesift --out {pasted}"
