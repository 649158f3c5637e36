"""The scales that an amount may be fitted on. Every reported figure is in the lab's unit again."""

from typing import Literal

import numpy as np

from wavesift.arrays import Texts, Vector
from wavesift.errors import InputError, listing

Transform = Literal["log", "sqrt"]


def check_transform(transform: Transform | None, y: Vector, ids: Texts) -> None:
    wrong = y <= 0 if transform == "log" else (y < 0) & (transform == "sqrt")
    if wrong.any():
        raise InputError(
            f"--transform {transform} cannot take the lab value {y[wrong][0]:g} of sample "
            f"{listing(dict.fromkeys(ids[wrong]))}."
            + " A square root allows zeros: use --transform sqrt."
            * bool((y >= 0).all())
        )


def transformed(transform: Transform | None, y: Vector) -> Vector:
    return y if transform is None else {"log": np.log, "sqrt": np.sqrt}[transform](y)


def restored(transform: Transform | None, fitted: Vector) -> Vector:
    if transform is None:
        return fitted
    return np.exp(fitted) if transform == "log" else fitted * np.abs(fitted)


def stretch(transform: Transform | None, y: Vector) -> float:
    """Return about how much larger a small error is in the lab's unit than on the fitted scale."""
    slopes = {None: np.ones(1), "log": y, "sqrt": 2 * np.sqrt(np.abs(y))}[transform]
    return float(np.sqrt(np.mean(slopes**2)))
