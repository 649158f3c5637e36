"""A calibration as it is saved, and its use on new spectra."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import Struct

from wavesift.errors import InputError, expect, listing
from wavesift.io.output import atomic
from wavesift.model import json_format
from wavesift.model.export import coefficient_table
from wavesift.model.integrity import faults
from wavesift.model.limits import in_words
from wavesift.model.target import TargetModel
from wavesift.spectra import Spectra
from wavesift.spectra.signal import check_signal
from wavesift.spectra.spectra import find_name

log = logging.getLogger("wavesift")

ENDINGS = "", "_lower", "_upper", "_flags"  # of a target's columns


class Model(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """One model a target. `load` reads what `save` writes."""

    format: str = json_format.NAME
    version: int = json_format.VERSION
    signal: str | None  # of the calibration spectra, where their file stated it
    targets: tuple[TargetModel, ...]

    def __post_init__(self) -> None:
        columns = ["id", *(target.name + end for target in self.targets for end in ENDINGS)]
        if not self.targets:
            raise InputError("A model needs a target")
        if twice := [column for column, count in Counter(columns).items() if count > 1]:
            raise InputError(f"The targets would give two columns {listing(twice)}; rename one")

    def __repr__(self) -> str:
        parts = (f"{each.name} by {each.method} on {each.axis}" for each in self.targets)
        return f"<Model: {'; '.join(parts)}>"

    def __getitem__(self, name: str) -> TargetModel:
        names = [target.name for target in self.targets]
        return self.targets[names.index(find_name("target", name, names))]

    def chosen(self, target: str | Sequence[str] | None) -> list[TargetModel]:
        """Return the named targets, each once; with no name, all of them."""
        names = [target] if isinstance(target, str) else target or ()
        return list({self[name].name: self[name] for name in names}.values() or self.targets)

    def predict(self, spectra: Spectra, interpolate: bool = False) -> pd.DataFrame:
        """Return `id` and, for each target, its prediction, 95% interval and flags.

        Channels are matched by axis value. A spectrum that cannot be predicted has only flags.
        """
        expect(Spectra, "read", spectra)
        check_signal(spectra.signal, self.signal)
        table: dict[str, np.ndarray] = {"id": spectra.ids}
        for target in self.targets:
            predicted, margin, _, flags = target.assess(spectra, interpolate)
            columns = predicted, predicted - margin, predicted + margin, in_words(flags)
            table.update(zip((target.name + end for end in ENDINGS), columns, strict=True))
            if np.isnan(predicted).any():
                bad = listing(spectra.ids[np.isnan(predicted)])
                log.warning(f"No {target.name} for these flat or incomplete spectra: {bad}.")
        return pd.DataFrame(table)

    def export(self, target: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Return the coefficient table of linear models, as `wavesift export` writes it."""
        return pd.concat(map(coefficient_table, self.chosen(target)), ignore_index=True)

    def save(self, path: str | Path) -> None:
        with atomic(path) as scratch:
            scratch.write_bytes(json_format.encode(self))


def load(path: str | Path) -> Model:
    """Read a model file, or the model.json in a folder. The file holds only data."""
    path = Path(path, "model.json") if Path(path).is_dir() else Path(path)
    model = json_format.decode(path, Model)
    for target in model.targets:
        with np.errstate(all="ignore"):
            if fault := next(faults(target), None):
                raise InputError(f"{path} is damaged: in the model of {target.name}, {fault}.")
    return model
