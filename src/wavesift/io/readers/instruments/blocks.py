"""Files that hold several spectra, each with a title and an axis of its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wavesift.errors import InputError, listing
from wavesift.io.readers.options import Options
from wavesift.io.readers.roles import left_out, requested, roles_of
from wavesift.io.readers.scans import Scans, stacked_columns
from wavesift.spectra.column import Column


def scans_of(path: Path, titles: list[str], blocks: list[Scans], options: Options) -> Scans:
    """Return the blocks that are samples, or those that --block gives."""
    kept = [n for n, role in enumerate(roles_of(titles)) if role in ("sample", "target")]
    kept = kept or list(range(len(titles)))  # with nothing beside it, "white" is a sample's name
    notes = left_out([title for n, title in enumerate(titles) if n not in kept])
    if options.block:
        kept, notes = requested(titles, options.block, str(path)), []
    chosen, ids = [blocks[n] for n in kept], [titles[n] for n in kept]
    if not all(_fits(block, chosen[0]) for block in chosen):
        described = (f'{n + 1} "{titles[n]}" ({b.X.size} points)' for n, b in enumerate(blocks))
        raise InputError(
            f"{path} holds the blocks {listing(described, 20)}, and they differ in grid or signal. "
            "Choose with --block, such as --block 1 or --block 1,2."
        )
    X = np.concatenate([block.X for block in chosen], dtype=float)
    scans = replace(chosen[0], X=X, columns=stacked_columns(chosen), notes=notes)
    if len(blocks) == 1 and titles[0]:
        scans.columns["sample name"] = Column.of(titles, f"{path}, spectrum ")
    elif len(blocks) > 1 and (len(set(ids)) > 1 or len(ids) == 1):
        scans.ids = ids
    return scans


def _fits(one: Scans, other: Scans) -> bool:
    assert one.positions is not None and other.positions is not None
    is_alike = len({(b.unit, b.signal, b.scale, b.X.size) for b in (one, other)}) == 1
    return is_alike and np.allclose(one.positions, other.positions, rtol=1e-6, equal_nan=True)
