"""From files to Spectra."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.blanks import without_blanks
from wavesift.io.readers.folders import Source, find_sources
from wavesift.io.readers.formats import LAB, open_sheets, unfit_options
from wavesift.io.readers.joining import averaged, join
from wavesift.io.readers.keys import restarting
from wavesift.io.readers.notes import Notes, as_one
from wavesift.io.readers.options import Options
from wavesift.io.readers.parts import on_one_axis, read_parts
from wavesift.io.readers.scales import on_one_scale, refuse_other_kind
from wavesift.io.readers.scans import Part, stacked
from wavesift.io.readers.tables.lab import read_lab_table
from wavesift.spectra import Spectra
from wavesift.spectra.matching import same_grid

Data: TypeAlias = str | PathLike[str] | pd.DataFrame

CHUNK_VALUES = 2_000_000
RENAMED = "files that each number from 1 hold different samples, named by file (--same-samples)"

__all__ = ["read", "read_chunks"]


def read(*paths: Data | Iterable[Data], reference: Data | None = None, **options: Any) -> Spectra:
    """Return the spectra in these files and folders, with the lab values in `reference` joined.

    A DataFrame, of spectra or of lab values, is read as its CSV would be.

    The format and layout are found from the content, and `notes` says what was guessed. The
    keywords that override a guess are those of the command line: `sheet`, `block`, `encoding`,
    `separator`, `decimal`, `layout`, `header`, `id`, `channels`, `axis`, `unit`, `signal`,
    `interpolate`, `average`, `all_scans`, `same_samples`, `by_position`, `reference_id`, ...
    """
    settings, notes = Options(**options), Notes()
    lab = None
    if isinstance(reference, pd.DataFrame | pd.Series):
        lab = Source(Path("the DataFrame of lab values"), frame=pd.DataFrame(reference))
    elif reference:
        lab = Source(Path(reference).expanduser())
    sources = _sources(paths, lab, settings)
    parts, size = [], 0
    for part in read_parts(sources, settings, notes, streamed=False):
        parts.append(part)
        size += part.X.size
        sizes.check_size(f"With {part.source}, the data", size, sizes.VALUES, "values")
    whole = _as_one_part(parts, settings, notes)
    if not settings.same_samples and (apart := restarting(whole.ids, whole)).any():
        whole.ids = np.where(apart, whole.origins + ":" + whole.ids, whole.ids)
        notes.add(whole.source, [RENAMED])
    if lab or settings.reference_sheet:
        whole = _with_reference(whole, lab or sources[0], settings, notes)
    if settings.average:
        count, whole = len(whole.X), averaged(whole)
        notes.add(whole.source, [f"{count} spectra averaged by id into {len(whole.X)}"])
    lab_file = str(lab.path) if lab and lab.frame is None else None
    spectra = replace(whole.spectra(notes.news()), reference_file=lab_file)
    return spectra if any(s.frame is None for s in sources) else replace(spectra, files=None)


def read_chunks(
    *paths: Data | Iterable[Data], reference: Data | None = None, **options: Any
) -> Iterator[Spectra]:
    """Yield the spectra that `read` returns, some at a time, with each note only once.

    Files on different grids come in different chunks, each on its own axis. Joining and averaging
    need all the ids, so with those there is a single chunk.
    """
    settings, notes = Options(**options), Notes()
    if reference is not None or settings.reference_sheet or settings.average:
        yield read(*paths, reference=reference, **options)
        return
    known: dict[str, tuple[str, str]] = {}
    parts = read_parts(_sources(paths, None, settings), settings, notes, streamed=True)
    for held in _chunks(parts):
        chunk = _as_one_part(held, settings, notes)
        refuse_other_kind(known, chunk, chunk.scale)  # the earlier chunks cannot be rescaled now
        yield chunk.spectra(notes.news())


def _as_one_part(parts: list[Part], options: Options, notes: Notes) -> Part:
    if not options.all_scans and not options.block:
        parts = without_blanks(parts, notes)
    return stacked(on_one_scale(on_one_axis(parts, options, notes), notes))


def _chunks(parts: Iterable[Part]) -> Iterator[list[Part]]:
    held: list[Part] = []
    size = 0
    for part in parts:
        if held and (size >= CHUNK_VALUES or not same_grid(held[0].axis, part.axis)):
            yield held
            held, size = [], 0
        held.append(part)
        size += part.X.size + 20 * len(part.X)  # an id weighs as much as several values
    yield held


def _sources(
    paths: Iterable[Data | Iterable[Data]], lab: Source | None, options: Options
) -> list[Source]:
    """Return what is to be read, having refused the options that none of it could obey."""
    groups = ([p] if isinstance(p, str | PathLike | pd.DataFrame) else p for p in paths)
    given = [path for group in groups for path in group]
    frames = [frame for frame in given if isinstance(frame, pd.DataFrame)]
    names = [name for name in given if not isinstance(name, pd.DataFrame)]
    sources = find_sources(names, lab.path if lab else None)
    for n, frame in enumerate(frames, 1):
        label = "DataFrame" if len(frames) == 1 else f"DataFrame {n}"
        sources.append(Source(Path(f"the {label}"), label=label, frame=frame))
    if not sources:
        raise InputError("No file of spectra was given.")
    stated = {k: v for k, v in vars(options).items() if not (lab and k in LAB)}
    unfit = dict.fromkeys(unfit_options(sources, stated), sources[0].path)
    if lab:
        own = vars(options.of_reference())
        unfit |= {f"reference_{name}": lab.path for name in unfit_options([lab], own)}
    for name, path in unfit.items():
        advice = "Give --reference too" if name in LAB and not lab else "Leave it out"
        raise InputError(f"--{name.replace('_', '-')} does not apply to {path}. {advice}.")
    return sources


def _with_reference(part: Part, source: Source, options: Options, notes: Notes) -> Part:
    """Return the spectra joined to the first sheet of the file that fits them."""
    errors, own = [], options.of_reference()
    with open_sheets(source, own) as sheets:
        attempts = []
        for sheet in sheets:
            try:
                lab = read_lab_table(sheet, own)
                attempts.append((lab, sheet, *join(part, lab, options)))
            except InputError as error:
                errors.append(error)
    if not attempts:
        raise errors[0]
    lab, sheet, part, joined = min(attempts, key=lambda attempt: not attempt[0].has_ids)
    others = ["other sheets fit too, and are NOT read (--reference-sheet)"] * (len(attempts) > 1)
    notes.add(lab.name, [as_one(sheet.notes), *joined, *others])
    return part
