"""From files to Spectra."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.folders import find_sources
from wavesift.io.readers.formats import open_sheets
from wavesift.io.readers.joining import averaged, join
from wavesift.io.readers.notes import Notes
from wavesift.io.readers.options import Options
from wavesift.io.readers.parts import on_one_axis, read_parts
from wavesift.io.readers.scans import Part, stacked
from wavesift.io.readers.tables.lab import read_lab_table
from wavesift.spectra import Spectra
from wavesift.spectra.matching import same_grid

Name: TypeAlias = str | PathLike[str]

CHUNK_VALUES = 2_000_000

__all__ = ["read", "read_chunks"]


def read(*paths: Name | Iterable[Name], reference: Name | None = None, **options: Any) -> Spectra:
    """Return the spectra in these files and folders, with the lab values in `reference` joined.

    The format and layout are found from the content, and `notes` says what was guessed. The
    keywords that override a guess are those of the command line: `sheet`, `block`, `encoding`,
    `separator`, `decimal`, `layout`, `header`, `id`, `channels`, `axis`, `unit`, `signal`,
    `interpolate`, `average`, `by_position`, and `reference_sheet`, `reference_id` and the like.
    """
    settings, notes = Options(**options), Notes()
    files = _flattened(paths)
    lab_file = Path(reference) if reference else files[0] if settings.reference_sheet else None
    sources = find_sources(files, lab_file)
    parts, size = [], 0
    for part in read_parts(sources, settings, notes, streamed=False):
        parts.append(part)
        size += part.X.size
        sizes.check_size(f"With {part.source}, the data", size, sizes.VALUES, "values")
    whole = replace(stacked(on_one_axis(parts, settings, notes)), n_files=len(sources))
    if lab_file:
        whole = _with_reference(whole, lab_file, settings, notes)
    if settings.average:
        count, whole = len(whole.X), averaged(whole)
        notes.add(whole.source, [f"{count} spectra averaged by id into {len(whole.X)}"])
    return whole.spectra(notes.news())


def read_chunks(
    *paths: Name | Iterable[Name], reference: Name | None = None, **options: Any
) -> Iterator[Spectra]:
    """Yield the spectra that `read` returns, some at a time, with each note only once.

    Files on different grids come in different chunks, each on its own axis. Joining and averaging
    need all the ids, so with those there is a single chunk.
    """
    settings, notes = Options(**options), Notes()
    if reference or settings.reference_sheet or settings.average:
        yield read(*paths, reference=reference, **options)
        return
    held: list[Part] = []
    size = 0
    for part in read_parts(find_sources(_flattened(paths), None), settings, notes, streamed=True):
        if held and (size >= CHUNK_VALUES or not _alike(held[0], part)):
            yield stacked(held).spectra(notes.news())
            held, size = [], 0
        held.append(part)
        size += part.X.size + 20 * len(part.X)  # an id weighs as much as several values
    yield stacked(held).spectra(notes.news())


def _alike(one: Part, other: Part) -> bool:
    return one.axis is other.axis or same_grid(one.axis, other.axis)


def _flattened(paths: Iterable[Name | Iterable[Name]]) -> list[Path]:
    if any(hasattr(path, "columns") for path in paths):
        raise InputError("read takes files. Save the table with to_csv, or use an estimator.")
    groups = ([path] if isinstance(path, str | PathLike) else path for path in paths)
    return [Path(path).expanduser() for group in groups for path in group]


def _with_reference(part: Part, path: Path, options: Options, notes: Notes) -> Part:
    """Return the spectra joined to the first sheet of the file that fits them."""
    errors, own = [], options.of_reference()
    with open_sheets(path.expanduser(), own) as sheets:
        attempts = []
        for sheet in sheets:
            try:
                lab = read_lab_table(sheet, own)
                attempts.append((lab, sheet, *join(part, lab, options)))
            except InputError as error:
                errors.append(error)
    if not attempts:
        raise errors[0]
    lab, sheet, part, joined = min(attempts, key=lambda attempt: attempt[0].ids is None)
    others = ["other sheets fit too, and are NOT read (--reference-sheet)"] * (len(attempts) > 1)
    notes.add(lab.name, ["; ".join(sheet.notes), *joined, *others])
    return part
