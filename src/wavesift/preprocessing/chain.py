"""Steps in a row, written as "snv,savgol:15:2:1"."""

from typing import get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from wavesift.arrays import Matrix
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


def apply(chain: Chain, X: Matrix, axis: Axis) -> Matrix:
    """Return the preprocessed spectra, with NaN in those that a step cannot handle."""
    for step in chain:
        X = step.apply(X, axis)
    return X


def learn(
    chain: Chain, X: Matrix, axis: Axis, ids: NDArray[np.object_] | None = None
) -> tuple[Chain, Matrix]:
    """Return the chain fitted to these spectra, and the spectra after it. Failures are named."""
    learned = []
    for step in chain:
        learned.append(step.learn(X))
        X = learned[-1].apply(X, axis)
        if failed := failures(step, X, ids):
            raise InputError(f"{failed} Remove the spectrum, or choose other preprocessing.")
    return tuple(learned), X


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
