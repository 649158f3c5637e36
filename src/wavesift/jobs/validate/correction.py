"""Bias and slope correction."""

import numpy as np
from msgspec.structs import replace

from wavesift.arrays import Matrix, Vector
from wavesift.assessment.nested import rms
from wavesift.assessment.screening import with_interval
from wavesift.errors import InputError, unknown
from wavesift.jobs.validate.check import Check
from wavesift.model.target import TargetModel

KINDS = "bias", "slope"


def corrected(check: Check, kind: str) -> TargetModel:
    """Return the corrected model. Its error and intervals come from leaving each sample out."""
    if kind not in KINDS:
        raise unknown("correction", kind, KINDS)
    model, groups, centre = check.model, check.groups, check.predicted.mean()
    x, y = check.predicted - centre, check.reference - centre
    sums = np.array([np.bincount(groups, term) for term in (np.ones(len(x)), x, y, x * x, x * y)])
    total = sums.sum(axis=1, keepdims=True)
    offsets, slopes = _lines(np.c_[total - sums, total], kind)  # without each sample, then with all
    if not (slopes > 0).all():
        raise InputError(
            f"These samples do not show {model.name} rising with its prediction, so they cannot "
            "correct the slope. Use samples that span the range, or correct only the bias."
        )
    errors = offsets[groups] + slopes[groups] * x - y
    slope = float(slopes[-1])
    offset = float(offsets[-1] + centre * (1 - slope))
    line = f"{offset:.4g} + {slope:.4g} x prediction" if kind == "slope" else f"{offset:+.4g}"
    return replace(
        model,
        offset=offset + slope * model.offset,
        slope=slope * model.slope,
        rmsecv=rms(errors),
        n_independent=check.n_samples,
        limits=with_interval(model.limits, errors, check.assessment.distances, groups),
        history=(*model.history, f"Corrected for {kind} on {check.n_samples} samples: {line}."),
    )


@np.errstate(divide="ignore", invalid="ignore")
def _lines(sums: Matrix, kind: str) -> tuple[Vector, Vector]:
    """Return the offset and slope of y on x for each column of sums of 1, x, y, x^2 and x y."""
    x, y, xx, xy = sums[1:] / sums[0]
    slopes = (xy - x * y) / (xx - x * x) if kind == "slope" else np.ones(len(x))
    return y - slopes * x, slopes
