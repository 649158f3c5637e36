"""A calibration in words."""

from collections import Counter

from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.jobs.wording import lay_out
from wavesift.methods.budget import skips_savgol

SHOWN_BANDS = 10
SHOWN_SUSPECTS = 10


def summarise(calibration: Calibration) -> str:
    """Return the verdict, the figures behind it, and the notes."""
    verdict = verdict_in_words(calibration)
    return lay_out(calibration.target, verdict, facts(calibration), notes(calibration))


def verdict_in_words(calibration: Calibration) -> str:
    nested, verdict = calibration.nested, calibration.verdict
    if calibration.suspects_hide_signal:
        return (
            f"The suspects hide the signal: the error is {nested.rmse:.3g} with them and "
            f"{calibration.rmse_without_suspects:.3g} without. Check them, and calibrate again."
        )
    if verdict == "no signal":
        return (
            "There is no predictive signal: the model does not clearly beat guessing the mean. "
            "Do not use it, or its wavelengths."
        )
    if calibration.recipe.method == "pls" and not calibration.fit.budget:
        return f"Full-spectrum PLS predicts new samples with an error of about {nested.rmse:.3g}."
    selects = not calibration.fit.selection.support.all() or calibration.frequency.min() < 1
    subject = "Selection" if selects and not calibration.fit.ensemble else "The method"
    errors = f"the error is {nested.rmse:.3g}, against {nested.rmse_baseline:.3g}"
    outcome = "made no clear difference" if verdict == "no clear difference" else verdict
    useless = " The model does not clearly beat guessing the mean. Do not use it; try --method pls."
    advice = "" if calibration.has_signal else useless
    return f"{subject} {outcome}: {errors} for the full spectrum.{advice}"


def facts(calibration: Calibration) -> dict[str, str]:
    """Return the figures, each under its label."""
    fit, nested, test = calibration.fit, calibration.nested, calibration.test
    components = f", {_count(fit.n_components, 'component')}" if fit.n_components else ""
    rows = {
        "Data": f"{len(calibration.samples)} spectra, {fit.axis}",
        "Method": f"{calibration.recipe.method}{components}",
        "Preprocessing": fit.preprocess,
        "RMSECV": f"{nested.rmse:.4g} (full spectrum {nested.rmse_baseline:.4g}), "
        f"nested in {len(nested.folds)} folds",
        "Q2": f"{nested.q2:.3f}",
    }
    if suspects := calibration.suspects:
        without = calibration.rmse_without_suspects
        rows["RMSECV"] += f"; {without:.4g} without {_count(len(suspects), 'suspect')}"
    if test:
        rows["RMSEP"] = (
            f"{test.rmse:.4g} (full spectrum {test.rmse_baseline:.4g}), "
            f"on {len(test.samples)} test spectra"
        )
    bands = calibration.bands
    if ensemble := fit.ensemble:
        if (n_views := len(ensemble.members)) > 1:
            rows["Preprocessing"] = f"a blend of {n_views} views, led by {fit.preprocess}"
        rows["Weights"] = f"above the average in {_count(len(bands), 'band')}"
    else:
        kept = _count(len(calibration.selected), "channel")
        rows["Kept"] = f"{kept} in {_count(len(bands), 'band')}"
    rows["Bands" if len(bands) <= SHOWN_BANDS else "Main bands"] = ", ".join(
        main_bands(calibration)
    )
    if by_budget := calibration.rmse_by_budget:
        rows["RMSECV by K"] = ", ".join(f"{size}: {rmse:.3g}" for size, rmse in by_budget.items())
    return rows


def notes(calibration: Calibration) -> list[str]:
    """Return what else the user should know."""
    remarks = list(calibration.notes)
    if not len(calibration.selected):
        remarks.append("No channel varies after preprocessing, so the model predicts the mean.")
    elif calibration.fit.selection.fallback:
        remarks.append("No channel passed the cut-off, so the model uses only the best one.")
    if failed := sum(fit.selection.fallback for fit in calibration.nested.fits):
        remarks.append(f"No channel passed in {_count(failed, 'outer fold')}; they count as well.")
    if calibration.fit.budget and skips_savgol(calibration.recipe.preprocess):
        remarks.append("savgol reads neighbours that the budget leaves out, so the model skips it.")
    remarks += [*linearity_in_words(calibration), *suspects_in_words(calibration)]
    if not calibration.recipe.is_robust and any(each.harmful for each in calibration.suspects):
        remarks.append("The model was fitted with the suspects. Check them, or add --robust.")
    return remarks


def linearity_in_words(calibration: Calibration) -> list[str]:
    """Return a sentence on whether a non-linear term was needed, if the method tried one."""
    ensemble = calibration.fit.ensemble
    if ensemble is None or ensemble.nonlinear_gain is None:
        return []
    if ensemble.needs_nonlinear:
        return ["A non-linear term was needed. It fades away outside the calibration range."]
    if calibration.fit.predictor.radial:
        return ["No non-linear term was clearly needed, so auto-linear should do about as well."]
    return ["No non-linear term was needed: the model is linear."]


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
    selection = calibration.fit.selection
    scores = selection.scores[selection.important]
    totals = [scores[run].sum() for run in calibration.fit.axis.take(selection.important).segments]
    bands = calibration.bands
    main = sorted(range(len(bands)), key=lambda band: -totals[band])[:SHOWN_BANDS]
    return [bands[band] for band in sorted(main)]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
