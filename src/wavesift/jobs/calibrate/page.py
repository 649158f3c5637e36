"""report.html: a calibration's verdict, and the evidence for it."""

from collections.abc import Sequence

from wavesift.jobs.calibrate import channel_charts, error_charts, scan_charts, summary
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.methods.suspects import FEWEST_SAMPLES
from wavesift.report import chemistry
from wavesift.report.chart import Chart
from wavesift.report.layout import checksum, fill

TONES = {"helped": "good", "no clear difference": "plain", "hurt": "warning", "no signal": "bad"}
MOST_SUSPECTS = 50


def render(calibrations: Sequence[Calibration], command: str | None) -> str:
    """Return the page of a calibration result."""
    return fill(
        "calibration.html",
        calibrations=calibrations,
        command=command,
        summary=summary,
        tones=TONES,
        sections=sections,
        bands=_bands,
        suspects=_suspects,
        fewest_searched=FEWEST_SAMPLES,
        checksums={
            each.target: checksum((each.data, each.division.response), each.division.test)
            for each in calibrations
        },
    )


def render_summary(calibrations: Sequence[Calibration]) -> str:
    """Return the verdicts and their figures as a piece of HTML, for a notebook."""
    return fill("summary.html", calibrations=calibrations, summary=summary)


def sections(calibration: Calibration) -> dict[str, list[Chart]]:
    """Return the charts of one target, in the order of the page."""
    return {
        "spectra": [channel_charts.spectra(calibration)],
        "evidence": [*channel_charts.evidence(calibration)],
        "errors": [*error_charts.by_size(calibration), *scan_charts.predictions(calibration)],
        "samples": [*scan_charts.domain(calibration)],
    }


def charts(calibration: Calibration) -> list[Chart]:
    return [chart for section in sections(calibration).values() for chart in section]


def _bands(calibration: Calibration) -> list[dict[str, str]]:
    """Return a row for each main band; none if every channel is kept, or there is no signal."""
    axis, support = calibration.fit.axis, calibration.fit.important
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
