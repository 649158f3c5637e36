"""Attaching lab values to spectra, and merging replicates."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavesift.arrays import Index
from wavesift.errors import InputError, listing
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import LabTable, Part
from wavesift.io.readers.wording import id_rank
from wavesift.spectra.column import Column, spelled
from wavesift.spectra.spectra import folded

Ids: TypeAlias = NDArray[np.object_]

FILE_ENDING = re.compile(r"\.(csv|txt|asc|dpt|j?dx|jcm|sp[acg]|asd|sam|xlsx?)$")
REPLICATE = re.compile(r"[-_. ]+(r|rep|scan)?[-_ ]?\d+$|[-_ ][a-z]$", re.I)


def join(part: Part, lab: LabTable, options: Options) -> tuple[Part, list[str]]:
    """Return the spectra with the lab's columns, and notes on how the rows were paired."""
    notes = []
    keys = None if options.by_position else _keys(part, lab)
    if keys is None:
        rows = _by_position(part, lab, options)
        columns = lab.columns
        notes.append("paired with the spectra by position, row for row, not by id")
        if lab.ids is not None and not part.has_ids:
            part = replace(part, ids=np.where(lab.ids == "", part.ids, lab.ids), has_ids=True)
    else:
        how, own, theirs = keys
        _refuse_off_by_one(own, theirs, lab)
        notes.append(f"joined on {how}")
        if np.array_equal(own, theirs):
            rows, columns = np.arange(len(own)), lab.columns
        else:
            codes, distinct = pd.factorize(theirs)
            rows = _match(own, distinct)
            used = np.isin(codes, rows)
            columns = {
                n: _one_each(c, codes, used, theirs, options) for n, c in lab.columns.items()
            }
            if lacking := list(dict.fromkeys(own[rows < 0])):
                notes.append(f"no lab values for {len(lacking)} id(s): {listing(lacking, 20)}")
            if spare := [key for key in dict.fromkeys(theirs[~used]) if key]:
                notes.append(f"no spectrum for {len(spare)} id(s): {listing(spare, 20)}")
            theirs = distinct
        if own is not part.ids:  # scans of one sample must share an id to stay together in folds
            scan = {"scan": Column.of(part.ids, "scan ")} if part.has_ids else {}
            ids = np.where(rows < 0, part.ids, theirs[rows])
            part = replace(part, ids=ids, columns=scan | part.columns, has_ids=True)
    new = {name: Column.joined([c, Column.blank(1)]).take(rows) for name, c in columns.items()}
    taken = set(map(folded, new))
    if replaced := [name for name in part.columns if folded(name) in taken]:
        notes.append(f"its {listing(replaced)} replace(s) the spectra's own")
    kept = {name: column for name, column in part.columns.items() if name not in replaced}
    return replace(part, columns=kept | new), notes


def averaged(part: Part) -> Part:
    """Return one mean spectrum for each id."""
    codes, ids = pd.factorize(part.ids)
    X = np.zeros((len(ids), part.X.shape[1]))
    np.add.at(X, codes, part.X)
    columns = {name: _mean(column, codes) for name, column in part.columns.items()}
    X /= np.bincount(codes)[:, None]
    files = part.files[np.unique(codes, return_index=True)[1]]  # that of each id's first scan
    return replace(part, X=X, ids=ids, files=files, columns=columns)


def _keys(part: Part, lab: LabTable) -> tuple[str, Ids, Ids] | None:
    """Return how the two sides name their samples, and the names on each; None if they don't."""
    own = {name: column.texts for name, column in part.columns.items()}
    theirs = {name: column.texts for name, column in lab.columns.items()}
    first = dict(list(own.items())[:1])
    if lab.ids is None:
        # Numbers match by chance, so an unrecognised column has to be the first, or hold words.
        names = [n for i, n in enumerate(theirs) if not i or not lab.columns[n].is_numeric()]
        names = [n for n in names if part.has_ids and _share(part.ids, theirs[n]) > 0.8]
        names = [n for n in names if len(theirs) > 1]
        if names:
            return f'the id and its column "{names[0]}"', part.ids, theirs[names[0]]
        if len(theirs) > 1:
            name, keys = next(iter(theirs.items()))
            ours = ({part.id_name: part.ids} if part.has_ids else {}) | first
            for other, texts in ours.items():
                if folded(other) == folded(name) or _same_samples(texts, keys):
                    return f'"{other}" and its column "{name}"', texts, keys
        return None
    how = f'its column "{lab.id_name}"'
    candidates = [(f"the id and {how}", part.ids)] if part.has_ids else []
    namesakes = [name for name in own if folded(name) == folded(lab.id_name)]
    likely = [name for name in own if id_rank(name) is not None or folded(name) == "group"]
    likely += [name for name in first if _same_samples(first[name], lab.ids)]
    candidates += [(f'"{name}" and {how}', own[name]) for name in namesakes + likely]
    if part.has_ids:
        stems = np.array([REPLICATE.sub("", name) for name in part.ids], dtype=object)
        candidates.append((f"the id, less its replicate ending, and {how}", stems))
    if not candidates:
        return None
    shares = [_share(keys, lab.ids) for _, keys in candidates]
    if not max(shares):
        raise InputError(
            f"No id in {lab.name} ({listing(lab.ids, 4)}) matches one in {part.source} "
            f"({listing(candidates[0][1], 4)}). Name the columns with --id and --reference-id, "
            "or pair the rows in order with --by-position."
        )
    # A later, less obvious key has to do far better than an earlier one.
    best = next(n for n, share in enumerate(shares) if share > max(shares) / 4)
    return *candidates[best], lab.ids


def _refuse_off_by_one(own: Ids, theirs: Ids, lab: LabTable) -> None:
    """Python numbers rows from 0 and people from 1; joining the two would shift every value."""
    counts = [{str(n + start) for n in range(len(own))} for start in (0, 1)]
    if len(own) > 1 and [set(own), set(theirs)] in (counts, counts[::-1]):
        raise InputError(
            f"{lab.name} and the spectra number their rows differently, one from 0 and one from "
            "1. Pair them in order with --by-position, or give both the same ids."
        )


def _share(own: Ids, theirs: Ids) -> float:
    return float((_match(own, pd.unique(theirs)) >= 0).mean())


def _same_samples(own: Ids, theirs: Ids) -> bool:
    """Return whether two columns, whatever they are called, mostly hold the same many values."""
    is_varied = len(set(theirs)) > len(theirs) / 4
    return is_varied and min(_share(own, theirs), _share(theirs, own)) > 0.5


def _match(own: Ids, theirs: Ids) -> Index:
    """Return the index in `theirs`, which are distinct, of each of our ids; -1 if it has none."""
    index = {key: n for n, key in enumerate(theirs) if key}
    # Spellings are only relaxed among the ids left over on both sides, and never to choose.
    ours, spare = _by_loose_key(set(own) - set(index)), _by_loose_key(set(index) - set(own))
    for key, spellings in ours.items():
        if len(spare.get(key, ())) == 1:
            index.update(dict.fromkeys(spellings, index[spare[key][0]]))
    return np.array([index.get(key, -1) for key in own], dtype=np.intp)


def _by_loose_key(ids: Iterable[str]) -> dict[str, list[str]]:
    """Group ids that differ only in case, spaces, a file's ending or a whole number's ".0"."""
    groups = defaultdict(list)
    for name in ids:
        key = FILE_ENDING.sub("", " ".join(name.casefold().split()))
        groups[re.sub(r"^(\d+)[.,]0+$", r"\1", key)].append(name)
    return groups


def _by_position(part: Part, lab: LabTable, options: Options) -> Index:
    if options.by_position is False:
        raise InputError(f"{part.source} shares no ids with {lab.name}, so it has no lab values.")
    several_files = part.has_ids and part.n_files > 1
    if len(lab) != len(part.X) or (several_files and not options.by_position):
        raise InputError(
            f"{lab.name} has {len(lab)} rows and {part.source} has {len(part.X)} spectra, and "
            "they share no ids. Name the id columns with --id and --reference-id; --by-position "
            "pairs equally many rows in order."
        )
    return np.arange(len(lab))


def _one_each(column: Column, codes: Index, used: NDArray, ids: Ids, options: Options) -> Column:
    """Return one cell for each distinct id, refusing repeats that disagree."""
    if options.average:
        return _mean(column, codes)
    first = _first_filled(column, codes)
    other = first[codes]
    agree = (column.texts == column.texts[other]) | (column.numbers == column.numbers[other])
    for row in np.flatnonzero(used & ~agree & ~column.missing())[:1]:
        raise InputError(
            f'{column.place(row)}: the id "{ids[row]}" has the value "{column.texts[row]}" here '
            f'and "{column.texts[other[row]]}" in row {column.rows[other[row]]}. Remove one, or '
            "use their mean with --average."
        )
    return column.take(first)


def _first_filled(column: Column, codes: Index) -> Index:
    """Return a row for each code: faulty text first, so that it gets named, and blanks last."""
    order = np.lexsort((~np.isnan(column.numbers), column.missing(), codes))
    return order[np.unique(codes[order], return_index=True)[1]]


def _mean(column: Column, codes: Index) -> Column:
    first = column.take(_first_filled(column, codes))
    groups = pd.Series(column.numbers).groupby(codes)
    varies = (groups.nunique() > 1).to_numpy() & ~np.isnan(first.numbers)
    numbers = np.where(varies, groups.mean(), first.numbers)
    texts = np.where(varies, np.array([spelled(n) for n in numbers.tolist()], object), first.texts)
    return replace(first, texts=texts, numbers=numbers)
