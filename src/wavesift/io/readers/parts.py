"""Reading file after file into parts that have ids, an ascending axis and one kind of signal."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.folders import Source
from wavesift.io.readers.formats import read_file
from wavesift.io.readers.joining import join
from wavesift.io.readers.notes import Notes
from wavesift.io.readers.options import Options
from wavesift.io.readers.scales import refuse_other_kind
from wavesift.io.readers.scans import NoSpectraError, Part, Scans, ascending, stacked
from wavesift.spectra.matching import measured, on_axis, same_grid
from wavesift.spectra.spectra import find_name, folded


def read_parts(
    sources: list[Source], options: Options, notes: Notes, streamed: bool
) -> Iterator[Part]:
    """Yield the spectra of all the files, in order."""
    known: dict[str, tuple[str, str]] = {}
    passed_over = []
    for source in sources:
        try:
            for part in _file_parts(source, options, notes, streamed, len(sources) > 1):
                is_ratio = part.scale != "counts" and (part.scale or part.signal)
                refuse_other_kind(known, part, "ratios" if is_ratio else part.scale)
                yield part
        except NoSpectraError as error:
            passed_over.append(source.path)
            if not source.in_folder or len(passed_over) == len(sources):
                raise error from None
            notes.add(source.path, ["NOT read, as no spectra that wavesift reads were found in it"])


def on_one_axis(parts: list[Part], options: Options, notes: Notes) -> list[Part]:
    """Return the parts on the first one's axis, or the part of it that all of them cover."""
    first = parts[0]
    strangers = [part for part in parts if not same_grid(part.axis, first.axis)]
    if not strangers:
        return parts
    if not options.interpolate:
        raise InputError(
            f"{first.source} covers {first.axis} but {strangers[0].source} covers "
            f"{strangers[0].axis}. The grids differ; --interpolate resamples the spectra."
        )
    covered = np.all([measured(part.axis, first.axis) for part in strangers], axis=0)
    if not covered.any():
        raise InputError(
            f"{first.source} covers {first.axis}, and no part of that is in all the other files: "
            f"{strangers[0].source} covers {strangers[0].axis}."
        )
    axis = first.axis.take(covered)
    for part in strangers:
        notes.add(part.source, [f"resampled to {axis}"])
    return [replace(b, X=on_axis(b.X, b.axis, axis, interpolate=True), axis=axis) for b in parts]


def _file_parts(
    source: Source, options: Options, notes: Notes, streamed: bool, among_others: bool
) -> Iterator[Part]:
    blocks = read_file(source, options, streamed)
    first = next(blocks)
    parts = _named(chain([first], blocks), source, options, notes, among_others)
    if streamed and not first.lab_tables:
        yield from parts
        return
    part = _gathered(parts)
    for lab in first.lab_tables:
        # What stands beside the spectra comes first: another sheet may hold predictions.
        taken = set(map(folded, part.columns))
        renamed = {n: f"{n} (2)" if folded(n) in taken else n for n in lab.columns}
        lab = replace(lab, columns={renamed[n]: column for n, column in lab.columns.items()})
        try:
            part, joined = join(part, lab, options)
        except InputError as error:  # nobody asked for this sheet, so it can't stop the work
            joined = [f"NOT joined. {str(error).rstrip('.')}"]
        notes.add(lab.name, joined)
    yield part


def _named(
    blocks: Iterator[Scans], source: Source, options: Options, notes: Notes, among_others: bool
) -> Iterator[Part]:
    """Yield a file's blocks with their ids, on an ascending axis."""
    ahead = list(islice(blocks, 2))
    is_lone = sum(len(scans.X) for scans in ahead) == 1
    name, count, previous = str(source.path), 0, None
    for scans in chain(ahead, blocks):
        if previous is None or scans.positions is not previous.positions:
            order, axis = ascending(scans, name, options)
        previous = scans
        if options.signal and scans.signal not in (None, options.signal):
            scans.notes.append(f"taken as {options.signal}, though it says {scans.signal}")
        X = np.ascontiguousarray(scans.X if order is None else scans.X[:, order], dtype=float)
        _choose_ids(scans, options)
        origin = ":".join(filter(None, [source.label, scans.sheet]))
        ids = _ids(scans, source.label, count, is_lone)
        if scans.counted and among_others and not options.same_samples:
            ids = f"{origin}:" + ids
        notes.add(name, scans.notes)
        count += len(X)
        if len(X):
            signal, has_ids = options.signal or scans.signal, scans.ids is not None or is_lone
            files, origins = (np.array([n], dtype=object).repeat(len(X)) for n in (name, origin))
            about = signal, scans.scale, name, scans.id_name, has_ids
            yield Part(X, axis, ids, files, origins, scans.columns, *about)


def _gathered(parts: Iterator[Part]) -> Part:
    """Return a file's parts as one. A growing buffer spares holding the values twice."""
    values, rest = bytearray(), list[Part]()
    for part in parts:
        if rest and not same_grid(part.axis, rest[0].axis):
            raise InputError(
                f"{part.source} has sheets on the grids {rest[0].axis} and {part.axis}. "
                "Read them one at a time."
            )
        values += part.X.data
        sizes.check_size(part.source, len(values) // 8, sizes.VALUES, "values")
        rest.append(replace(part, X=np.empty((len(part.X), 0))))
    whole = stacked(rest)
    return replace(whole, X=np.frombuffer(values).reshape(len(whole.X), -1))


def _choose_ids(scans: Scans, options: Options) -> None:
    """Apply --id where the reader has not, and keep "id" for the ids alone."""
    if options.id == "none":
        scans.ids, scans.counted = None, False
    elif options.id and folded(options.id) != folded(scans.id_name):
        scans.id_name = find_name("id column", options.id, list(scans.columns))
        scans.ids, scans.counted = scans.columns.pop(scans.id_name).texts, False
    scans.columns = {f"{n} (2)" if folded(n) == "id" else n: c for n, c in scans.columns.items()}


def _ids(scans: Scans, label: str, count: int, is_lone: bool) -> np.ndarray:
    """Return the ids, making up those that are lacking so that no other file can have them."""
    ids = np.array([""] * len(scans.X) if scans.ids is None else scans.ids, dtype=object)
    lacking = np.flatnonzero(ids == "")
    ids[lacking] = [label if is_lone else f"{label}:{count + row + 1}" for row in lacking.tolist()]
    if len(lacking) and not is_lone and scans.ids is not None:
        scans.notes.append("spectra with an empty id are named by file and position")
    return ids
