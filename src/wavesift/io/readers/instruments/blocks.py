"""Files that hold several spectra, each with an axis of its own."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wavesift.arrays import Vector
from wavesift.errors import InputError, listing
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.spectra.column import Column
from wavesift.spectra.spectra import folded


@dataclass(frozen=True)
class Block:
    """One spectrum."""

    title: str
    positions: Vector
    values: Vector
    unit: str | None
    signal: str | None
    lab: dict[str, str]

    def fits(self, other: "Block") -> bool:
        """Return whether the two can be rows of one table."""
        if (self.unit, self.signal, len(self.values)) != (
            other.unit,
            other.signal,
            len(other.values),
        ):
            return False
        return np.allclose(self.positions, other.positions, rtol=1e-6, atol=0, equal_nan=True)


def scans_of(path: Path, blocks: list[Block], options: Options) -> Scans:
    """Return all the blocks, or those that --block gives by title or by numbers such as 1,2."""
    described = [f'{n} "{b.title}" ({len(b.values)} points)' for n, b in enumerate(blocks, 1)]
    is_lone = len(blocks) == 1
    if options.block and not is_lone:
        wanted = {folded(part) for part in [options.block, *options.block.split(",")]}
        blocks = [b for n, b in enumerate(blocks, 1) if {str(n), folded(b.title)} & wanted]
    if not blocks or not all(block.fits(blocks[0]) for block in blocks):
        problem = "they differ in grid or signal" if blocks else f'none is "{options.block}"'
        raise InputError(
            f"{path} holds the blocks {listing(described, 20)}, and {problem}. "
            "Choose with --block, such as --block 1 or --block 1,2."
        )
    first, titles = blocks[0], [block.title for block in blocks]
    labs = [block.lab | ({"sample name": block.title} if is_lone else {}) for block in blocks]
    columns = {
        name: Column.of([lab.get(name, "") for lab in labs], f'{path}, "{name}", spectrum ')
        for name in dict.fromkeys(name for lab in labs for name in lab if lab[name])
    }
    X = np.array([block.values for block in blocks], dtype=float)
    is_named = not is_lone and (len(set(titles)) > 1 or len(blocks) == 1)
    return Scans(
        X, first.positions, titles if is_named else None, columns, first.unit, first.signal
    )
