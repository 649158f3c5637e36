"""The width of the 95% interval, by normalised conformal prediction."""

from msgspec.structs import replace

from wavesift.assessment.nested import HeldOut
from wavesift.assessment.quantiles import error_limit
from wavesift.model.domain import Distances
from wavesift.model.limits import Limits


def with_interval(
    limits: Limits, new: HeldOut, far: Distances, within: HeldOut, near: Distances
) -> Limits:
    return replace(
        limits, half_width=error_limit(new.errors / limits.widening(far), new.data.samples)
    )
