"""Marking samples and calculating again, the report that is signed, and the routine log."""

import hashlib
import json
import re
import shlex
from dataclasses import replace
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands, on_another_instrument, write

import wavesift as ws
from wavesift.assessment.division import divide
from wavesift.dataset.choosing import excluded_ids, meeting
from wavesift.phrasing import phrased

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}
WORDS = ["--target", "oil", "--method", "pls", "--preprocess", "none", "--jobs", 1]
X, Y, NM = bands(n=40, p=40)
ROWS = np.arange(40)
DAYS = [f"2024-03-{1 + row // 2:02}" for row in ROWS]
SPECTRA = as_spectra(X, Y, NM, year=2021 + ROWS % 4, site=["North", "south"] * 20, day=DAYS)


def kept(**options):
    return [int(name[1:]) for name in divide(SPECTRA, "oil", **options).data.ids]


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("site=north", ROWS % 2 == 0),
        ("Site != North", ROWS % 2 == 1),
        (["year=2021", "year=2022.0"], ROWS % 4 < 2),
        (["year>2021", "oil<=12"], (ROWS % 4 > 0) & (Y <= 12)),
        ("day<2024-03-11", ROWS < 20),
    ],
)
def test_where_keeps_the_rows_that_meet_every_condition(where, rows):
    assert kept(where=where) == list(ROWS[rows])


@pytest.mark.parametrize(("sign", "days"), [("<=", [1, 2]), (">", [3, 4]), ("=", [2])])
def test_a_date_stands_for_its_whole_day(sign, days):
    spectra = as_spectra(X, Y, NM, at=[f"2024-03-0{1 + row // 10} 09:{row:02}" for row in ROWS])
    rows = meeting(spectra, [f"at{sign}2024-03-02"])
    assert list(rows) == list(np.isin(1 + ROWS // 10, days))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("s3\r\ns17\r\n", "utf-16"),
        ("id;why\ns3;wet\ns17;\n\n", "utf-8-sig"),
        ("s3, s17", "utf-8"),
        ("Sample\ns3\ns17", "utf-8"),
        ('Spoilt in 2024\n\nlike,ID,why\ns1,s3,"wet,\nsour"\n,s17\n', "utf-8"),
    ],
)
def test_excluded_ids_come_from_a_list_or_a_file(text, encoding, tmp_path):
    (tmp_path / "out.txt").write_text(text, encoding)
    for exclude in "s3,s17", ["s3", "s17"], tmp_path / "out.txt":
        assert set(ROWS) - set(kept(exclude=exclude)) == {3, 17}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_short_list_of_ids_keeps_its_accents(encoding, tmp_path):
    (tmp_path / "out.txt").write_text("é12\né34", encoding)
    spectra = ws.Spectra(X, NM, [f"é{row}" for row in ROWS])
    assert excluded_ids(tmp_path / "out.txt", spectra) == ["é12", "é34"]


def test_a_mistyped_first_id_is_not_taken_for_a_heading(tmp_path):
    (tmp_path / "out.txt").write_text("s03\ns17\n", "utf-8")
    with pytest.raises(ws.InputError, match='exclude "s03"'):
        kept(exclude=tmp_path / "out.txt")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"exclude": "s3,s400"}, 'no sample or file to exclude "s400"'),
        ({"where": "site=nrth"}, "Did you mean North"),
        ({"where": "site"}, "is no condition"),
        ({"where": "day<01/03/2024"}, "dates such as"),
        ({"where": ["year=2021", "site=south"]}, "No spectrum meets"),
        ({"split": "year>2000"}, "but not all"),
    ],
)
def test_a_mistyped_choice_is_refused_and_not_ignored(options, cause):
    with pytest.raises(ws.InputError, match=cause):
        kept(**options)


def test_compare_tests_on_the_rows_that_calibrate_does():
    options = {"split": "year=2024", "preprocess": "none", "jobs": 1}
    (alone,) = ws.calibrate(SPECTRA, "oil", method="vip", **options).records()
    records = ws.compare(SPECTRA, "oil", "vip", repeats=1, **options).records()
    assert {r["method"]: r["rmsep"] for r in records} == pytest.approx(
        {"vip": alone["rmsep"], "pls": alone["rmsep_full"]}
    )
    assert alone["n_test"] == 10


def test_the_suspects_message_gives_the_option_that_drops_them_and_the_report_lists_them(cli):
    write(as_spectra(X, Y + 9 * np.isin(ROWS, [3, 17]), NM), "a.csv")
    option = re.search("--exclude .*", cli("calibrate", "a.csv", *WORDS).out)[0]
    run = cli("calibrate", "a.csv", *WORDS, *shlex.split(option), "--out", "again", "--json")
    (record,) = json.loads(run.out)
    assert (record["n_samples"], record["suspects"]) == (38, [])
    assert "s3, s17" in Path("again/report.html").read_text("utf-8").partition("<h3>Left out")[2]


@pytest.mark.parametrize(("transform", "curve"), [("log", np.exp), ("sqrt", np.square)])
def test_a_transform_straightens_a_curve_and_every_figure_is_in_the_labs_unit(transform, curve):
    spectra, (new_X, new_y, _) = as_spectra(X, curve(Y / 3), NM), bands(n=60, p=40, seed=1)
    new = as_spectra(new_X, curve(new_y / 3), NM)
    plain, bent = (ws.calibrate(spectra, "oil", transform=t, **QUICK) for t in (None, transform))
    (record,), check = bent.records(), ws.validate(bent.model, new)["oil"]
    assert record["rmsecv"] == pytest.approx(record["rmsecv_full"])
    assert check.agreement.rmsep == pytest.approx(record["rmsecv"], rel=0.5)
    assert record["rmsecv"] < plain.records()[0]["rmsecv"] / 4
    table = bent.model.export()
    total = table["coefficient"][0] + new_X @ table["coefficient"][1:]
    np.testing.assert_allclose(curve(total), check.predicted)
    moved = ws.transfer(bent.model, spectra, on_another_instrument(spectra)).model
    assert ws.validate(moved, on_another_instrument(new))["oil"].agreement.r2 > 0.98
    with pytest.raises(ws.InputError, match="sample s0"):
        ws.calibrate(as_spectra(X, np.r_[-1, Y[1:]], NM), "oil", transform=transform, **QUICK)


@pytest.mark.parametrize(
    ("noise", "words"),
    [(0.3, "Good enough to measure"), (1.2, "Good for screening"), (2, "Only good")],
)
def test_the_headline_says_first_what_the_model_is_good_for(noise, words):
    spectra, y, nm = bands(n=100, p=40)
    y = y + np.random.default_rng(0).normal(0, noise, 100)
    result = ws.calibrate(as_spectra(spectra, y, nm), "oil", **QUICK | {"method": "vip"})
    assert re.match(f"oil: {words}.*\\. Selection ", result.summary())


def test_the_report_can_be_checked_against_its_files_and_signed(cli):
    frame = pd.read_csv(write(SPECTRA, "both.csv"))
    frame.drop(columns="oil").to_csv("scans.csv", index=False)
    frame[["id", "oil"]].rename(columns={"oil": "oil (%)"}).to_csv("lab.csv", index=False)
    words = "--target", "oil (%)", *WORDS[2:], "--split", "year=2024", "--colour", "site"
    run = cli("calibrate", "scans.csv", "--reference", "lab.csv", *words, "--out", "m", "--json")
    (record,), page = json.loads(run.out), Path("m/report.html").read_text("utf-8")
    for name in "scans.csv", "lab.csv":
        assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in page
    assert all(text in page for text in ("Approved by", "Coefficients", "site North", "; in %"))
    table = pd.read_csv("m/samples.csv")
    held, test = (table[table["set"] == name] for name in ("cross-validation", "test"))
    errors = held["predicted"] - held["reference"]
    expected = {
        "rmsecv": np.mean(errors**2) ** 0.5,
        "rmsep": np.mean((test["predicted"] - test["reference"]) ** 2) ** 0.5,
        "rmsec": np.mean((held["fitted"] - held["reference"]) ** 2) ** 0.5,
        "bias": errors.mean(),
        "slope": np.polyfit(held["predicted"], held["reference"], 1)[0],
        "rpd": held["reference"].std() / errors.std(),
        "reference_sd": held["reference"].std(),
    }
    assert {name: record[name] for name in expected} == pytest.approx(expected)


def test_very_many_components_for_the_samples_are_said_so():
    few = ws.calibrate(SPECTRA.take(ROWS[:12]), "oil", settings={"n_components": 8}, **QUICK)
    assert "8 components are very many for 12 samples" in few.summary()


@pytest.fixture(scope="module")
def result():
    return ws.calibrate(SPECTRA, "oil", ranges="1200-2000", **QUICK)


def test_a_weeks_log_keeps_files_and_columns_and_prints_digits_that_suit_the_error(result, cli):
    result.save("m")
    for day in "mon", "tue":
        write(SPECTRA.take(ROWS[:3]), f"{day}.csv")
    run = cli(
        "predict", "m", "mon.csv", "tue.csv", "--keep", "site", "--keep", "oil", "--distances"
    )
    log = pd.read_csv(StringIO(run.out), dtype={"oil": str})
    assert list(log["file"]) == ["mon.csv"] * 3 + ["tue.csv"] * 3 and run.err == ""
    assert list(log["site"][:2]) == ["North", "south"]
    assert log["oil"].str.fullmatch(r"\d+\.\d{1,4}").all() and (log["oil_q"] < 1).all()
    np.testing.assert_allclose(log["oil"].astype(float), log["oil_reference"], atol=0.2)
    assert "file" not in cli("predict", "m", "mon.csv").out


def test_frames_and_arrays_give_what_files_give(result, tmp_path):
    frame = pd.read_csv(write(SPECTRA, tmp_path / "a.csv"))
    again = ws.calibrate(frame, "oil", ranges="1200-2000", **QUICK)
    assert again["oil"].nested.rmse == pytest.approx(result["oil"].nested.rmse)
    assert isinstance(again.model, ws.Model)
    expected = result.model.predict(SPECTRA)["oil"]
    for given in frame, X, ws.Spectra(X[:, ::-1], NM[::-1]):
        np.testing.assert_allclose(again.model.predict(given)["oil"], expected)
    with pytest.raises(ws.InputError, match="array has 39 channels"):
        again.model.predict(X[:, 1:])


@pytest.mark.parametrize("keyed", [lambda lab: lab, lambda lab: lab.set_index("id")])
def test_a_lab_table_is_matched_to_arrays_by_its_ids(keyed):
    lab = pd.DataFrame({"id": [7, 5, 6], "oil": [70.0, 50, 60]})
    spectra = ws.Spectra(X[:4], NM, ids=[5, 6, 6, 8], table=keyed(lab))
    np.testing.assert_array_equal(spectra.reference("oil"), [50, 60, 60, np.nan])
    with pytest.raises(ws.InputError, match="3 rows for 4 spectra"):
        ws.Spectra(X[:4], NM, table=lab[["oil"]])


def test_spectra_on_another_stated_scale_are_refused():
    model = ws.calibrate(replace(SPECTRA, scale="fractions"), "oil", **QUICK).model
    with pytest.raises(ws.InputError, match="are fractions, but these are percent"):
        model.predict(replace(SPECTRA, X=100 * X, scale="percent"))


@pytest.mark.parametrize(
    ("text", "in_python"),
    [
        ("differ; --interpolate resamples them.", "differ; interpolate=True resamples them."),
        ("again with --group id.", 'again with group="id".'),
        ("give --range 1100-1850,1980.5-2400", 'give ranges="1100-1850,1980.5-2400"'),
        ("Give --reference-id too (--header 0)", "Give `reference_id` too (header=0)"),
        ('sample "--a" and b--c', 'sample "--a" and b--c'),
    ],
)
def test_python_is_told_keywords(text, in_python):
    assert phrased(text) == str(ws.InputError(text)) == in_python


def test_spectra_draw_themselves():
    X = np.arange(12.0).reshape(3, 4)
    (axes,) = ws.Spectra(X, [1300, 1200, 1100, 1000]).plot().axes
    assert [line.get_ydata().tolist() for line in axes.lines] == X[:, ::-1].tolist()


def test_a_frames_whole_number_ids_come_back_so(result):
    frame = pd.DataFrame(X, columns=NM).assign(id=ROWS + 100)
    assert frame["id"].isin(ws.pick(frame, 5, exclude=100)["id"]).sum() == 5
    assert len(frame.merge(result.model.predict(frame), on="id")) == len(frame)


def test_compare_takes_frames_and_says_when_the_test_set_fares_worse(tmp_path):
    frame = pd.DataFrame(X, columns=NM).assign(oil=Y + 5 * (ROWS >= 30), late=ROWS // 30)
    options = {"split": "late=1", "preprocess": "none", "repeats": 1, "jobs": 1}
    said = " ".join(ws.compare(frame, "oil", "vip", **options).summary().split())
    assert "from 10 test spectra" in said
    assert "times its RMSECV" in said


def test_a_list_of_exclusions_is_among_the_signed_files(tmp_path):
    (listed := tmp_path / "drop.txt").write_text(SPECTRA.ids[3])
    assert str(listed) in ws.calibrate(SPECTRA, "oil", exclude=listed, **QUICK).files
