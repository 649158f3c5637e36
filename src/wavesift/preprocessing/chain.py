"""Steps in a row, written as "snv,savgol:15:2:1".

A step may change the axis for those after it. At the end of a chain each raw channel takes the
value of the channel that it fed, so that scores, bands and coefficients are on the raw axis.
"""

from typing import get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from wavesift.arrays import Index, Matrix, Vector
from wavesift.errors import InputError, listing, unknown
from wavesift.preprocessing.steps import AnyStep, NamedStep
from wavesift.spectra.axis import Axis

Chain = tuple[AnyStep, ...]
STEPS = {step.__struct_config__.tag: step for step in get_args(NamedStep)}


def parse(spec: str) -> Chain:
    """Return the chain that `spec` names; "none" is the empty one."""
    parts = spec.lower().replace(" ", "").split(",")
    return tuple(_step(part) for part in parts if part != "none")


def spell(chain: Chain) -> str:
    """Return the text that `parse` reads."""
    return ",".join(map(str, chain)) or "none"


def describe(chain: Chain) -> str:
    """Return the steps as an analyst would name them."""
    return ", then ".join(step.title for step in chain) or "none"


def axes(chain: Chain, axis: Axis) -> list[tuple[Axis, Index | slice]]:
    """Return the axis before each step and after the last, with the raw channels' places on it."""
    found: list[tuple[Axis, Index | slice]] = [(axis, slice(None))]
    for step in chain:
        (axis, fed), before = step.moved(axis), found[-1][1]
        found.append((axis, before if isinstance(fed, slice) else fed[before]))
    return found


def apply(chain: Chain, X: Matrix, axis: Axis) -> Matrix:
    """Return the preprocessed spectra, with NaN in those that a step cannot handle."""
    *inputs, (_, raw) = axes(chain, axis)
    for step, (its_axis, _) in zip(chain, inputs, strict=True):
        X = step.apply(X, its_axis)
    return X[:, raw]


def learn(
    chain: Chain, X: Matrix, axis: Axis, ids: NDArray[np.object_] | None = None
) -> tuple[Chain, Matrix]:
    """Return the chain fitted to these spectra, and the spectra after it. Failures are named."""
    learned, (*inputs, (_, raw)) = [], axes(chain, axis)
    for step, (its_axis, _) in zip(chain, inputs, strict=True):
        learned.append(step.learn(X, its_axis))
        X = learned[-1].apply(X, its_axis)
        if failed := failures(step, X, ids):
            raise InputError(f"{failed} Remove the spectrum, or choose other preprocessing.")
    return tuple(learned), X[:, raw]


def folded(chain: Chain, coef: Vector, axis: Axis) -> tuple[Chain, Vector]:
    """Move the linear steps at the end into the coefficients. Return the rest, and those."""
    stages = axes(chain, axis)
    if not isinstance(raw := stages[-1][1], slice):
        coef = np.bincount(raw, coef).astype(float)
    while chain and (earlier := chain[-1].absorbed(coef, stages[len(chain) - 1][0])) is not None:
        chain, coef = chain[:-1], earlier
    if not isinstance(raw := stages[len(chain)][1], slice):
        coef = (coef / np.bincount(raw))[raw]
    return chain, coef


def failures(step: AnyStep, result: Matrix, ids: NDArray[np.object_] | None = None) -> str | None:
    """Return a sentence that names the spectra that a step could not handle, if there are any."""
    rows = np.flatnonzero(np.isnan(result @ np.ones(result.shape[1])))
    if not len(rows):
        return None
    names = listing(f"row {row}" if ids is None else f'sample "{ids[row]}"' for row in rows)
    return f"The step {step} cannot handle a spectrum that {step.fails_when}: {names}."


def _step(text: str) -> AnyStep:
    name, *numbers = text.split(":")
    if name not in STEPS:
        raise unknown("preprocessing step", name, [*STEPS, "none"])
    fields = STEPS[name].settings()
    try:
        settings = dict(zip(fields[: len(numbers)], numbers, strict=True))
        return msgspec.convert(settings, STEPS[name], strict=False)
    except ValueError as error:
        form = ":".join([name, *fields])
        reason = f": {error}" if isinstance(error, msgspec.ValidationError) else ""
        raise InputError(f'"{text}" is not a valid {form}{reason}.') from None
