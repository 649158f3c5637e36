"""Finding suspects: mistyped reference values and bad scans."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wavesift.arrays import Mask
from wavesift.compiling import one_blas_thread
from wavesift.dataset.analyses import Analyses
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.response import Response
from wavesift.explore.odd_spectra import FEWEST_SAMPLES, odd_spectra
from wavesift.methods.wrong_references import MOST_WRONG, check_references


@dataclass(frozen=True)
class Suspect:
    row: int  # of the data set
    id: str
    kind: Literal["reference", "spectrum"]
    reference: float
    expected: float  # from the other samples, or from this sample's other scans
    size: float  # the miss or the spectrum's misfit, over the usual one
    harmful: bool  # a robust fit sets it aside
    certain: bool  # too far out to be the tail of ordinary errors
    reason: str


def find_suspects(
    data: Dataset, response: Response, seed: int, among: Mask | None = None
) -> tuple[Suspect, ...]:
    """Return the suspects among these scans or the marked ones, by them alone, in table order."""
    rows = data.ordered(among)
    data, y = data.take(rows), response.values[rows]
    if data.n_groups < FEWEST_SAMPLES:
        return ()
    with one_blas_thread():
        misfit, odd, bad, _ = odd_spectra(data.X, data.groups, seed)
        analyses = Analyses(data, y, apart=bad)
        found = check_references(data, analyses, bad[analyses.first_row], seed)
    expected, miss, wrong, certain, extreme, by_replicates = found.take(analyses.of_row)
    harmful = (bad & ~extreme) | wrong
    if harmful.mean() > MOST_WRONG or np.ptp(y[~harmful]) == 0:
        harmful[:] = False

    def reason(i: int) -> str:
        if odd[i] and not by_replicates[i]:
            return f"its spectrum is unlike the others, with {misfit[i]:.0f} times the usual misfit"
        if by_replicates[i]:
            return f"its reference is {y[i]:.4g} but its other scans have {expected[i]:.4g}"
        return (
            f"its reference is {y[i]:.4g} but its spectrum says {expected[i]:.4g}, where samples "
            f"like it are usually within {abs(y[i] - expected[i]) / miss[i]:.2g}"
        )

    suspects = [
        Suspect(
            row=int(rows[i]),
            id=str(data.ids[i]),
            kind="spectrum" if odd[i] and not by_replicates[i] else "reference",
            reference=float(y[i]),
            expected=float(expected[i]),
            size=float(misfit[i] if odd[i] and not by_replicates[i] else miss[i]),
            harmful=bool(harmful[i]),
            certain=bool(harmful[i] and (certain[i] or bad[i])),
            reason=reason(i),
        )
        for i in np.flatnonzero(odd | harmful).tolist()
    ]
    return tuple(sorted(suspects, key=lambda suspect: suspect.row))
