"""A calibration in words."""

from collections import Counter

from wavesift.assessment.nested import HeldOut
from wavesift.assessment.verdict import has_signal
from wavesift.errors import counted, listing
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.jobs.wording import aligned, lay_out

SHOWN_BANDS = 10
SHOWN_SUSPECTS = 10
SHOWN_BATCHES = 30
DOMINATED = 1.25  # an error that mistakes raise by this factor tells more of them than of the model
FEW_SAMPLES = 12  # so few need a Q2 of about 0.5 to show a signal


def summarise(calibration: Calibration) -> str:
    """Return the verdict, the figures behind it, and the notes."""
    remarks = [*aligned(batch_table(calibration)), *notes(calibration)]
    return lay_out(calibration.target, verdict_in_words(calibration), facts(calibration), remarks)


def verdict_in_words(calibration: Calibration) -> str:
    if not calibration.has_signal and (cause := _cause_of_no_signal(calibration)):
        return cause
    judged, verdict, hidden = calibration.judged, calibration.verdict, calibration.hidden_batch
    if verdict == "no signal":
        return (
            "There is no predictive signal: the model does not clearly beat guessing the mean. "
            "Do not use it, or its wavelengths."
        )
    if hidden and not hidden.has_signal:
        return (
            f'The model does not carry over to another "{hidden.column}": with one left out, it no '
            f"longer beats guessing the mean. The error of {judged.rmse:.3g} holds only for those "
            f"in this table. Calibrate with --batch {_word(hidden.column)} before you use it."
        )
    batch, aim = calibration.division.batch, calibration.recipe.for_batch
    where = f' on {batch} "{aim}"' if aim else f' on a new "{batch}"' if batch else ""
    shown: HeldOut = calibration.nested
    if shown.rmse > DOMINATED * judged.rmse:
        mistakes = counted(int((~calibration.sound).sum()), "likely mistake")
        shown, where = judged, f"{where} without {mistakes} ({shown.rmse:.3g} with)"
    if calibration.recipe.method == "pls" and calibration.recipe.max_wavelengths is None:
        error = f"an error of about {shown.rmse:.3g}{where}"
        return f"Full-spectrum PLS predicts new samples with {error}."
    fit = calibration.fit
    selects = fit.selects and (not fit.support.all() or calibration.frequency.min() < 1)
    errors = f"the error{where} is {shown.rmse:.3g}, against {shown.rmse_baseline:.3g}"
    outcome = "made no clear difference" if verdict == "no clear difference" else verdict
    useless = " The model does not clearly beat guessing the mean. Do not use it; try --method pls."
    advice = _advice(calibration) if calibration.has_signal else useless
    subject = "Selection" if selects else "The method"
    return f"{subject} {outcome}: {errors} for the full spectrum.{advice}"


def _advice(calibration: Calibration) -> str:
    """Return what to run instead, if the model is worse than the full spectrum's."""
    if calibration.verdict != "hurt":
        return ""
    other = "" if calibration.recipe.method == "auto" else " or --method auto"
    if calibration.recipe.max_wavelengths is None:
        return f" Use --method pls{other} instead."
    return f" If that is too much, try a larger --max-wavelengths{other}."


def _cause_of_no_signal(calibration: Calibration) -> str | None:
    """Return the verdict if something other than the spectra may be to blame."""
    division, within = calibration.division, calibration.within.among(calibration.sound)
    if spoilers := calibration.spoilers:
        names = listing(dict.fromkeys(f'"{suspect.id}"' for suspect in spoilers), 3)
        return (
            f"The suspects hide the signal and spoil the model: {names}. For the worst, "
            f"{spoilers[0].reason}. Correct them or add --robust, and calibrate again."
        )
    if (aim := calibration.recipe.for_batch) and has_signal(within):
        return (
            f'The model does not work on {division.batch} "{aim}": its error there is '
            f"{calibration.judged.rmse:.3g}, no better than guessing the mean, against "
            f"{within.rmse:.3g} over all the batches. Check that batch's samples, or add more."
        )
    if division.batch and has_signal(within):
        return (
            f'The model does not carry over to another "{division.batch}": there it does not '
            f"clearly beat guessing the mean. The error is {calibration.judged.rmse:.3g}, against "
            f"{within.rmse:.3g} within the known ones. Do not use it on a new batch."
        )
    if division.guesses and (n := calibration.data.n_groups) < FEW_SAMPLES:
        return (
            f"There is no predictive signal to be shown with only {n} samples, which is what these "
            f"{len(calibration.data)} spectra seem to be by {' and '.join(division.guesses)}. If "
            "each id is a sample of its own, calibrate again with --group id."
        )
    return None


def facts(calibration: Calibration) -> dict[str, str]:
    """Return the figures, each under its label."""
    fit, nested, test = calibration.fit, calibration.nested, calibration.test
    components = f", {counted(fit.n_components, 'component')}" if fit.n_components else ""
    own, batch = fit.facts(), calibration.division.batch
    folds = f'leaving out each "{batch}"' if batch else f"nested in {len(nested.folds)} folds"
    if aim := calibration.recipe.for_batch:
        folds = f'over the {nested.data.n_groups} samples of {batch} "{aim}", each held out'
    rows = {
        "Data": f"{len(calibration.data)} spectra, {fit.axis}",
        "Method": f"{calibration.recipe.method}{components}",
        "Preprocessing": own.pop("Preprocessing"),
        "RMSECV": f"{nested.rmse:.4g} (full spectrum {nested.rmse_baseline:.4g}), {folds}",
        "Q2": f"{nested.q2:.3f}",
    }
    if suspects := calibration.suspects:
        without = calibration.rmse_without_suspects
        rows["RMSECV"] += f"; {without:.4g} without {counted(len(suspects), 'suspect')}"
    if batch:
        within = calibration.within
        rows["Within batches"] = (
            f"{within.rmse:.4g} (Q2 {within.q2:.3f}), for new samples of all the known ones"
        )
    if test:
        rows["RMSEP"] = (
            f"{test.rmse:.4g} (full spectrum {test.rmse_baseline:.4g}), "
            f"on {len(test.data)} test spectra"
        )
    rows |= own
    label = "Bands" if len(calibration.bands) <= SHOWN_BANDS else "Main bands"
    rows[label] = ", ".join(main_bands(calibration))
    if by_budget := calibration.rmse_by_budget:
        rows["RMSECV by K"] = ", ".join(f"{size}: {rmse:.3g}" for size, rmse in by_budget.items())
    return rows


def batch_table(calibration: Calibration) -> list[dict[str, str]]:
    """Return a row for each batch; of very many, for those with the largest errors."""
    worst = sorted(calibration.batches, key=lambda batch: -batch.rmse)[:SHOWN_BATCHES]
    return [
        {
            "Left out": batch.batch,
            "Spectra": str(batch.n),
            "RMSE": f"{batch.rmse:.3g}",
            "Bias": f"{batch.bias:+.3g}",
        }
        for batch in calibration.batches
        if batch in worst
    ]


def notes(calibration: Calibration) -> list[str]:
    """Return what else the user should know."""
    remarks = [*calibration.division.notes, *calibration.fit.notes()]
    if (n := len(calibration.batches)) > SHOWN_BATCHES:
        remarks.append(f"The table has the worst {SHOWN_BATCHES} batches; the JSON has all {n}.")
    if (hidden := calibration.hidden_batch) and hidden.has_signal:
        remarks.append(
            f'The model does not carry over well to another "{hidden.column}": with one left out, '
            f"the error is about {hidden.factor:.2g} times as large. If future samples will have "
            f"another, calibrate with --batch {_word(hidden.column)}."
        )
    if failed := sum(fit.fallback for fit in calibration.nested.fits):
        remarks.append(f"No channel passed in {counted(failed, 'outer fold')}; they count as well.")
    remarks += suspects_in_words(calibration)
    if not calibration.recipe.is_robust and any(each.harmful for each in calibration.suspects):
        remarks.append("The model was fitted with the suspects. Check them, or add --robust.")
    return remarks


def suspects_in_words(calibration: Calibration) -> list[str]:
    """Return a sentence for each of the worst suspects."""
    suspects = sorted(calibration.suspects, key=lambda suspect: -suspect.size)
    lines = [
        f'Suspect "{suspect.id}"{" (set aside)" * calibration.sets_aside(suspect)}: '
        f"{suspect.reason}."
        for suspect in suspects
    ]
    lines = [line + f" ({n} scans)" * (n > 1) for line, n in Counter(lines).items()]
    if len(lines) > SHOWN_SUSPECTS:
        lines[SHOWN_SUSPECTS:] = [f"The JSON output lists all {len(suspects)} suspects."]
    return lines


def main_bands(calibration: Calibration) -> list[str]:
    """Return, in axis order, the bands with the highest total score."""
    fit = calibration.fit
    scores = fit.scores[fit.important]
    totals = [scores[run].sum() for run in fit.axis.take(fit.important).segments]
    bands = calibration.bands
    main = sorted(range(len(bands)), key=lambda band: -totals[band])[:SHOWN_BANDS]
    return [bands[band] for band in sorted(main)]


def _word(column: str) -> str:
    return column if column.isidentifier() else f'"{column}"'
