"""The rows that the user keeps or leaves out: `exclude`, `where` and `split`."""

import codecs
import csv
import logging
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavesift.arrays import Mask, Texts
from wavesift.dataset.labels import labels as column_of
from wavesift.errors import InputError, listing, unknown
from wavesift.spectra import Spectra
from wavesift.spectra.spectra import folded

log = logging.getLogger("wavesift")

Exclusions = str | int | PathLike[str] | Iterable[object] | None
Conditions = str | Sequence[str] | None

CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.*)", re.DOTALL)
DAY = re.compile(r"\d{4}-\d\d-\d\d")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class LeftOut:
    reason: str  # it follows "Left out 3 of 60 spectra"
    ids: Texts
    among: int

    def __str__(self) -> str:
        names = listing(f'"{name}"' for name in dict.fromkeys(self.ids))
        return f"Left out {len(self.ids)} of {self.among} spectra {self.reason}: {names}."


def without(spectra: Spectra, rows: Mask, reason: str, left_out: list[LeftOut]) -> Spectra:
    """Return the spectra less these rows, which are put on record."""
    if not rows.any():
        return spectra
    left_out.append(LeftOut(reason, spectra.ids[rows], len(rows)))
    return spectra.take(~rows)


def chosen(
    spectra: Spectra, excluded: list[str], where: Conditions, left_out: list[LeftOut]
) -> Spectra:
    """Return the spectra that meet the conditions and are not excluded."""
    conditions = [where] if isinstance(where, str) else list(where or ())
    said = " and ".join(conditions)
    if not (kept := meeting(spectra, conditions)).any():
        raise InputError(f"No spectrum meets {said}.")
    spectra = without(spectra, ~kept, f"that do not meet {said}", left_out)
    if (named := pd.Index(spectra.ids).isin(excluded)).all():
        raise InputError("Every sample is excluded.")
    return without(spectra, named, "as asked", left_out)


def excluded_ids(exclude: Exclusions, *among: Spectra | None) -> list[str]:
    """Return the ids that are named, in lists with commas or in files. Each must exist."""
    if exclude is None:
        return []
    known = {name for spectra in among if spectra is not None for name in spectra.ids}
    names = []
    for item in _items(exclude):
        if item in known:
            names.append(item)
        elif listed_in(item):
            names += _listed(Path(item), known)
        else:
            names += [name.strip() for name in item.split(",") if name.strip()]
    if stray := [name for name in names if name not in known]:
        raise unknown("sample or file to exclude", stray[0], sorted(known))
    return names


def listed_in(exclude: Exclusions) -> list[str]:
    """Return the files among what is to be excluded."""
    return [item for item in _items(exclude) if len(item) < 256 and Path(item).is_file()]


def _items(exclude: Exclusions) -> list[str]:
    if isinstance(exclude, Iterable) and not isinstance(exclude, str):
        return [str(item) for item in exclude]
    return [] if exclude is None else [str(exclude)]


def meeting(spectra: Spectra, conditions: Iterable[str]) -> Mask:
    """Return the rows that meet every condition. Several values for one column mean any of them."""
    kept, any_of = np.ones(len(spectra), dtype=bool), dict[str, Mask]()
    for condition in conditions:
        if not (parts := CONDITION.fullmatch(condition.strip())):
            raise InputError(f'"{condition}" is no condition. Write year=2024, or use !=, < or >.')
        name, sign, value = parts.groups()
        labels = pd.Series(column_of(spectra, name))
        if DAY.fullmatch(value):  # the whole of that day, not its first instant
            labels = labels.str.replace(rf"^({DAY.pattern})[T ].*", r"\1", regex=True)
        if sign in ORDERINGS:
            kept &= ORDERINGS[sign](*_ordered(labels, value, name)).to_numpy()
        elif sign == "!=":
            kept &= ~_equal(labels, value, name)
        else:
            any_of[folded(name)] = any_of.get(folded(name), False) | _equal(labels, value, name)
    return np.logical_and.reduce([kept, *any_of.values()])


def _equal(labels: pd.Series, value: str, name: str) -> Mask:
    """A value that no row has is a typo, and would silently keep or drop the wrong rows."""
    rows = labels.str.strip().str.casefold() == value.casefold()
    if not rows.any():  # 5 for 5.0
        rows = pd.to_numeric(labels, errors="coerce") == pd.to_numeric(value, errors="coerce")
    if not rows.any():
        raise unknown(f'value of "{name}"', value, labels[labels != ""].unique())
    return rows.to_numpy()


def _ordered(labels: pd.Series, value: str, name: str) -> tuple[pd.Series, Any]:
    """Return the column and the value as numbers, or else as dates. Empty cells meet nothing."""
    both = pd.concat([labels, pd.Series([value])], ignore_index=True)
    keys = pd.to_numeric(both, errors="coerce")
    if keys.isna().iloc[-1]:  # 01/02/2024 is ambiguous, so only ISO dates are taken
        keys = pd.to_datetime(both, format="ISO8601", errors="coerce", utc=True)
    if (bad := keys.isna() & ((both != "") | (both.index == len(labels)))).any():
        raise InputError(
            f'"{both[bad].iloc[-1]}" cannot be ordered: < and > on "{name}" need numbers, or dates '
            "such as 2024-02-01."
        )
    return keys.iloc[:-1], keys.iloc[-1]


def _listed(path: Path, known: set[str]) -> list[str]:
    """Return the ids of a file: under the heading "id", or else its first column or only row."""
    data = path.read_bytes()
    try:  # a few ids are too short for an encoding to be detected
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeError:
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        raise InputError(f"{path} is not text. Save the ids to exclude as CSV, or one a line.")
    lines = [f'"{line}"' if line in known else line for line in text.splitlines()]
    table = csv.reader(lines, delimiter=max(",;\t", key=text.count), skipinitialspace=True)
    rows = [cells for row in table if any(cells := [cell.strip() for cell in row])]
    headed = [number for number, row in enumerate(rows) if "id" in map(folded, row)]
    if headed:
        column = [folded(cell) for cell in rows[headed[0]]].index("id")
        names = [row[column] for row in rows[headed[0] + 1 :] if len(row) > column]
    else:
        names = rows[0] if len(rows) == 1 else [row[0] for row in rows]
        if len(rows) > 1 and names[0] not in known and not re.search(r"\d", names[0]):
            names = names[1:]  # a heading; with a digit, it is more likely a mistyped id
    if not (names := list(filter(None, names))):
        log.info(f"{path} lists no ids to exclude.")
    return names
