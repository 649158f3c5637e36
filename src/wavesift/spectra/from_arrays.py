"""Arrays and a table, as a user has them, made into the fields of `Spectra`."""

from typing import Any

import numpy as np
import pandas as pd

from wavesift.arrays import Matrix, Texts
from wavesift.errors import InputError
from wavesift.spectra.axis import Axis
from wavesift.spectra.column import spelled


def tidied(X: Any, axis: Any, ids: Any, table: Any) -> tuple[Matrix, Axis, Texts, pd.DataFrame]:
    """Return the fields, checked against each other. Tidy ones pass untouched."""
    X = np.atleast_2d(np.asarray(X, dtype=float))
    if X.ndim != 2 or X.shape[1] != len(axis):
        raise InputError(f"X has the shape {X.shape}, but the axis has {len(axis)} channels.")
    if not isinstance(axis, Axis):
        order = np.argsort(positions := np.asarray(axis, dtype=float))
        X, axis = X[:, order], Axis.of(positions[order])
    if not isinstance(table, pd.DataFrame):
        table = pd.DataFrame(index=range(len(X))) if table is None else pd.DataFrame(table)
    keys, table = _keyed(table)
    if ids is None:
        ids = np.arange(1, len(X) + 1) if keys is None else keys
    if len(ids := _texts(ids)) != len(X):
        raise InputError(f"There are {len(ids)} ids for {len(X)} spectra.")
    if keys is not None and not np.array_equal(keys, ids):
        table = _matched(table, keys, ids)
    if len(table) != len(X):
        raise InputError(f"The table has {len(table)} rows for {len(X)} spectra, and no id column.")
    return X, axis, ids, table


def _keyed(table: pd.DataFrame) -> tuple[Texts | None, pd.DataFrame]:
    """Return the ids that a table has, in a column or a named or text index, and the rest of it."""
    keys, index = None, table.index
    if named := [name for name in table.columns if str(name).casefold() == "id"]:
        keys, table = _texts(table[named[0]]), table.drop(columns=named[0])
    elif index.name is not None or not pd.api.types.is_integer_dtype(index):
        keys = _texts(index) if len(index) else None
    if not index.equals(pd.RangeIndex(len(table))):
        table = table.reset_index(drop=True)
    return keys, table if table.columns.inferred_type == "string" else table.rename(columns=str)


def _matched(table: pd.DataFrame, keys: Texts, ids: Texts) -> pd.DataFrame:
    table = table.set_axis(keys)
    table = table[~table.reset_index(names="\0").duplicated().to_numpy()]
    if table.index.has_duplicates:
        twice = table.index[table.index.duplicated()][0]
        raise InputError(f'The table has different rows for the id "{twice}".')
    if not table.index.isin(ids).any():
        raise InputError(
            f'No id of the table ("{keys[0]}", ...) is one of theirs ("{ids[0]}", ...).'
        )
    return table.reindex(ids).reset_index(drop=True)


def _texts(values: Any) -> Texts:
    values = np.asarray(values)
    if values.dtype == object and pd.api.types.infer_dtype(values) in ("string", "empty"):
        return values
    return np.array([spelled(value) for value in values.tolist()], dtype=object)
