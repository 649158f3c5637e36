"""report.html: a calibration's verdict, and the evidence for it."""

from typing import TYPE_CHECKING

from wavesift.jobs.calibrate import channel_charts, error_charts, summary
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.methods.suspects import FEWEST_SAMPLES
from wavesift.report import chemistry, sample_charts
from wavesift.report.chart import Chart
from wavesift.report.layout import checksum, fill

if TYPE_CHECKING:
    from wavesift.jobs.calibrate.result import Result

TONES = {"helped": "good", "no clear difference": "plain", "hurt": "warning", "no signal": "bad"}
MOST_SUSPECTS = 50


def render(result: "Result") -> str:
    """Return the page of a calibration result."""
    return fill(
        "calibration.html",
        result=result,
        summary=summary,
        tones=TONES,
        sections=sections,
        bands=_bands,
        views=_views,
        suspects=_suspects,
        fewest_searched=FEWEST_SAMPLES,
        checksums={
            each.target: checksum(each.samples, each.test.samples if each.test else None)
            for each in result.calibrations
        },
    )


def render_summary(result: "Result") -> str:
    """Return the verdicts and their figures as a piece of HTML, for a notebook."""
    return fill("summary.html", result=result, summary=summary)


def sections(calibration: Calibration) -> dict[str, list[Chart]]:
    """Return the charts of one target, in the order of the page."""
    return {
        "spectra": [channel_charts.spectra(calibration)],
        "evidence": [*channel_charts.evidence(calibration)],
        "errors": [*error_charts.by_size(calibration), *sample_charts.predictions(calibration)],
        "samples": [*sample_charts.domain(calibration)],
    }


def charts(calibration: Calibration) -> list[Chart]:
    return [chart for section in sections(calibration).values() for chart in section]


def _bands(calibration: Calibration) -> list[dict[str, str]]:
    """Return a row for each main band; none if every channel is kept, or there is no signal."""
    axis, support = calibration.fit.axis, calibration.fit.selection.important
    if support.all() or not calibration.has_signal:
        return []
    runs = dict(zip(calibration.bands, axis.take(support).segments, strict=True))
    nm, frequency = chemistry.nanometres(axis)[support], calibration.frequency[support]
    return [
        {
            "Band": band,
            "Channels": str(len(nm[runs[band]])),
            "In folds": f"{frequency[runs[band]].mean():.0%}",
            "Hint": chemistry.hint(nm[runs[band]]),
        }
        for band in summary.main_bands(calibration)
    ]


def _views(calibration: Calibration) -> list[dict[str, str]]:
    """Return a row for each view of the spectra that an `auto` method blends."""
    ensemble = calibration.fit.ensemble
    return [
        {
            "View of the spectra": member.preprocess,
            "Share of the prediction": f"{member.share:.0%}",
            "Form": "non-linear" if member.nonlinear else "linear",
        }
        for member in (ensemble.members if ensemble else ())
    ]


def _suspects(calibration: Calibration) -> list[dict[str, str]]:
    worst_first = sorted(calibration.suspects, key=lambda suspect: -suspect.size)
    return [
        {
            "Sample": suspect.id,
            "In the model": "set aside" if calibration.sets_aside(suspect) else "kept",
            "Reason": suspect.reason,
        }
        for suspect in worst_first[:MOST_SUSPECTS]
    ]
