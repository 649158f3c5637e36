"""report.html: a calibration's verdict, and the evidence for it."""

from collections.abc import Mapping, Sequence

import numpy as np

from wavesift.charts.chart import Chart
from wavesift.errors import listing
from wavesift.explore.odd_spectra import FEWEST_SAMPLES
from wavesift.jobs.calibrate import channel_charts, error_charts, scan_charts, summary
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.jobs.calibrate.headline import verdict_in_words
from wavesift.jobs.calibrate.statistics import error_table, samples
from wavesift.report import chemistry
from wavesift.report.layout import checksum, fill

TONES = {"measuring": "good", "screening": "plain", "sorting": "warning", "none": "bad"}
MOST_ROWS = 2000  # of a table; more would slow the page
MOST_SUSPECTS = 50


def render(
    calibrations: Sequence[Calibration], files: Mapping[str, str], command: str | None
) -> str:
    """Return the page of a calibration result."""
    return fill(
        "calibration.html",
        calibrations=calibrations,
        command=command,
        summary=summary,
        tone=_tone,
        verdict=verdict_in_words,
        files=files,
        error_table=error_table,
        left_out=_left_out,
        predictions=_predictions,
        sections=sections,
        bands=_bands,
        suspects=_suspects,
        fewest_searched=FEWEST_SAMPLES,
        checksums={
            each.target: checksum((each.data, each.division.response), each.division.test)
            for each in calibrations
        },
    )


def sections(calibration: Calibration) -> dict[str, list[Chart]]:
    """Return the charts of one target, in the order of the page."""
    return {
        "spectra": [channel_charts.spectra(calibration)],
        "evidence": [
            *channel_charts.evidence(calibration),
            channel_charts.coefficients(calibration),
        ],
        "errors": [*error_charts.by_size(calibration), *scan_charts.predictions(calibration)],
        "samples": [*scan_charts.domain(calibration)],
        "batches": [scan_charts.by_batch(calibration)] if calibration.batches else [],
    }


def charts(calibration: Calibration) -> list[Chart]:
    return [chart for section in sections(calibration).values() for chart in section]


def _bands(calibration: Calibration) -> list[dict[str, str]]:
    axis = calibration.fit.axis
    nm = chemistry.nanometres(axis)
    rows = []
    for band in calibration.main_bands:
        first, last = np.searchsorted(axis.values, [band.low, band.high])
        rows.append(
            {
                "Band": axis.label(band.low, band.high),
                "Channels": str(band.n_channels),
                "In folds": f"{band.frequency:.0%}",
                "Error without it": f"{round(100 * band.loss):+d}%",
                "Role": band.role,
                "Hint": chemistry.hint(nm[first : last + 1], compounds=band.needed),
            }
        )
    return rows


def _tone(calibration: Calibration) -> str:
    return TONES[calibration.use]


def _left_out(calibration: Calibration) -> list[dict[str, str]]:
    return [
        {
            "Left out": each.reason,
            "Spectra": str(len(each.ids)),
            "Ids": listing(dict.fromkeys(each.ids), MOST_ROWS),
        }
        for each in calibration.division.left_out
    ]


def _predictions(calibration: Calibration) -> list[dict[str, str]]:
    table = samples(calibration)
    table = table.loc[table["error"].abs().nlargest(MOST_ROWS).index.sort_values()]
    return [
        {
            "Sample": row.id,
            "Reference": f"{row.reference:.6g}",
            "Predicted": f"{row.predicted:.4g}",
            "Error": f"{row.error:+.3g}",
            "Set": row.set if calibration.test else "",
        }
        for row in table.itertuples()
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
