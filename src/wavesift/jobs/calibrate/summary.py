"""A calibration in words."""

from collections import Counter

import numpy as np

from wavesift.assessment.nested import HeldOut
from wavesift.errors import counted, listing
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.jobs.calibrate.headline import verdict_in_words
from wavesift.jobs.calibrate.statistics import reference_facts
from wavesift.jobs.wording import aligned, as_word, lay_out
from wavesift.preprocessing.chain import describe

SHOWN_BANDS, SHOWN_IN_A_BUDGET = 10, 40
SHOWN_SUSPECTS = 10
SHOWN_BATCHES = 30
SAMPLES_A_COMPONENT = 4  # with fewer, a model leans on the accidents of its samples


def summarise(calibration: Calibration) -> str:
    """Return the verdict, the figures behind it, and the notes."""
    remarks = [*aligned(batch_table(calibration)), *notes(calibration)]
    return lay_out(calibration.target, verdict_in_words(calibration), facts(calibration), remarks)


def facts(calibration: Calibration) -> dict[str, str]:
    """Return the figures, each under its label."""
    fit, nested, test = calibration.fit, calibration.nested, calibration.test
    components = f", {counted(fit.n_components, 'component')}" if fit.n_components else ""
    scale = f", on the {calibration.recipe.transform} scale" * bool(calibration.recipe.transform)
    own, batch = fit.facts(), calibration.division.batch
    folds = f'leaving out each "{batch}"' if batch else f"nested in {len(nested.folds)} folds"
    if aim := calibration.recipe.for_batch:
        folds = f'over the {nested.data.n_groups} samples of {batch} "{aim}", each held out'
    is_full = calibration.recipe.method == "pls" and not calibration.recipe.budget

    def beside_full(held: HeldOut) -> str:
        return f"{held.rmse:.4g}" + f" (full spectrum {held.rmse_baseline:.4g})" * (not is_full)

    rows = {
        "Data": f"{len(calibration.data)} spectra, {fit.axis}",
        **reference_facts(calibration),
        "Method": f"{calibration.recipe.method}{components}{scale}",
        "Preprocessing": own.pop("Preprocessing"),
        "RMSECV": f"{beside_full(nested)}, {folds}",
        "Q2": f"{nested.q2:.3f}",
    }
    if suspects := [each for each in calibration.suspects if nested.folds.tested[each.row]]:
        without = calibration.rmse_without_suspects
        rows["RMSECV"] += f"; {without:.4g} without {counted(len(suspects), 'suspect')}"
    if batch:
        within = calibration.within
        rows["Within batches"] = (
            f"{within.rmse:.4g} (Q2 {within.q2:.3f}), for new samples of all the known ones"
        )
    if test:
        rows["RMSEP"] = f"{beside_full(test)}, on {len(test.data)} test spectra"
    rows |= own
    rows |= _band_facts(calibration)
    if by_budget := calibration.rmse_by_budget:
        rows["RMSECV by K"] = ", ".join(f"{size}: {rmse:.3g}" for size, rmse in by_budget.items())
    return rows


def steps_in_words(calibration: Calibration) -> dict[str, str]:
    """Return the preprocessing as a line of the report."""
    first, *others = dict.fromkeys(describe(term.steps) for term in calibration.fit.predictor.terms)
    blend = f"; blended with {len(others)} more, listed below" * bool(others)
    return {"Preprocessing in words": first + blend}


def batch_table(calibration: Calibration) -> list[dict[str, str]]:
    """Return a row for each batch; of very many, for those with the largest errors."""
    worst = sorted(calibration.batches, key=lambda batch: -batch.rmse)[:SHOWN_BATCHES]
    return [
        {
            "Batch left out": batch.batch,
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
    untested = ~calibration.nested.folds.tested
    if untested.any() and not calibration.recipe.for_batch:
        names = listing(np.unique(np.asarray(calibration.data.batch_names)[untested]))
        remarks.append(f"Batch {names} was not left out, since too few samples would remain.")
    if (hidden := calibration.hidden_batch) and hidden.has_signal:
        remarks.append(
            f'The model does not carry over well to another "{hidden.column}": with one left out, '
            f"the error is about {hidden.factor:.2g} times as large. If future samples will have "
            f"another, calibrate with --batch {as_word(hidden.column)}."
        )
    if failed := sum(fit.fallback for fit in calibration.nested.fits):
        remarks.append(f"No channel passed in {counted(failed, 'outer fold')}; they count as well.")
    if (n := calibration.data.n_samples) < SAMPLES_A_COMPONENT * (
        k := calibration.fit.n_components or 0
    ):
        remarks.append(
            f"{k} components are very many for {n} samples, so the model may be fragile. More "
            "samples would steady it."
        )
    remarks += suspects_in_words(calibration)
    if harmful := dict.fromkeys(each.id for each in calibration.suspects if each.harmful):
        drop = f"--exclude {as_word(','.join(harmful))}" if len(harmful) <= 30 else "--exclude"
        remarks.append(
            f"To leave those samples out of the errors as well, give {drop}"
            if calibration.recipe.is_robust
            else f"The model was fitted with the suspects. Check them, add --robust, or drop them "
            f"with {drop}"
        )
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


def _band_facts(calibration: Calibration) -> dict[str, str]:
    """Return all the bands if they are few, and the main ones by whether they are needed."""
    fit, bands, rows = calibration.fit, calibration.bands, {}
    if len(bands) <= (SHOWN_IN_A_BUDGET if fit.smaller else SHOWN_BANDS):
        rows["Bands"] = ", ".join(bands)
    main = {fit.axis.label(band.low, band.high): band for band in calibration.main_bands}
    if needed := [f"{name} ({band.loss:+.0%})" for name, band in main.items() if band.needed]:
        rows["Needed bands"] = f"{', '.join(needed)}; in brackets, the rise in error without each"
    if others := [name for name, band in main.items() if not band.needed]:
        rows["Stable bands"] = f"{', '.join(others)}; none alone is clearly needed"
    if not main and "Bands" not in rows:
        rows["Bands"] = "none is stable enough to read anything into"
    return rows
