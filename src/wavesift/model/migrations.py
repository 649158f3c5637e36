"""From each released format version to the next. Every migration keeps the predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wavesift.model import fingerprints

Document = dict[str, Any]


def _to_version_2(document: Document) -> None:
    for target in document["targets"]:
        limits = target["limits"]
        target["kind"] = "amount"
        target["spread"] = max(limits["high"] - limits["low"], 0) / 4  # a range holds about 4 sd
        # Its neighbours are the scores of the calibration spectra: all of them, up to 300.
        target["fingerprints"] = fingerprints.of(np.array(target["domain"]["neighbours"], float))


MIGRATIONS: dict[int, Callable[[Document], None]] = {1: _to_version_2}  # by the version they read
