"""Bruker OPUS, through brukeropus.

The library believes every size in the file, so it is only handed blocks that have been checked.
"""

import re
import struct
from typing import Any

import numpy as np

from wavesift.extras import require
from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import NoSpectraError, Scans
from wavesift.io.readers.wording import signal_in
from wavesift.spectra.column import Column
from wavesift.spectra.spectra import find_name

# The kinds of result, in the order in which one is preferred. Any other follows, then the beams.
KINDS = {4: "AB", 12: "Refl", 5: "TR", 15: "logRefl", 6: "KM", 16: "ATR", 10: "Raman", 17: "PAS"}
SINGLE_BEAM = 1
BY_PRODUCTS = {0, 2, 3, 7, 8, 13, 14, 22}  # interferograms, phases, traces, powers and matches
BEAMS = {1: "Sm", 2: "Rf"}
UNITS = {"WN": "cm-1", "MI": "um"}


def read(file: Binary, options: Options) -> Scans:
    """Return the file's result spectrum, or the block that --block names."""
    opus = require("brukeropus.file", "instruments", f"Reading {file.path}")
    try:
        blocks = _blocks(file, opus)
        spectra = _by_name(opus.pair_data_and_status_blocks(blocks))
        file.check(spectra, "it holds no spectrum")
        name = find_name(
            f"block in {file.path} named", options.block or next(iter(spectra)), [*spectra]
        )
        block, status = spectra[name]
        # A result that lost its description must not be replaced by a raw signal unnoticed.
        kinds = [b.type[3] for b in blocks if b.type[3] not in BY_PRODUCTS and b.type[5] in (0, 2)]
        best = min(map(_rank, kinds), default=_rank(block.type[3]))
        file.check(options.block or _rank(block.type[3]) == best, "its result block is incomplete")
        if name.startswith("ScRf") and not options.block:
            raise NoSpectraError(f"{file.path} holds only a background. --block {name} reads it.")
        header = dict(status.data)
        file.check(1 < header["npt"] <= block.size // 4, "a block is shorter than it declares")
        data = (opus.DataSeries if block.is_data_series() else opus.Data)(block, status, name, 0)
        X = np.atleast_2d(data.y).astype(float)
        file.check(X.shape[1] == header["npt"], "a block is shorter than it declares")
        if not block.is_data_series():
            low, high = header["mny"], header["mxy"]
            slack = high - low + 1e-6 * abs(high)  # wide, as damage shows by orders of magnitude
            in_range = not ((low - slack > X) | (high + slack < X)).any()
            file.check(in_range, "its values lie outside the range that it declares")
    except (KeyError, AttributeError, TypeError, IndexError, struct.error):
        file.check(False, "a block's description is damaged")
    others = f"; --block reads {', '.join(n for n in spectra if n != name)}" * (len(spectra) > 1)
    note = (str if name.startswith("Sc") else Routine)(f"OPUS block {name} ({data.label}){others}")
    scans = Scans(X, np.asarray(data.x, float), notes=[note])
    scans.unit = UNITS.get(header.get("dxu", ""), "none")
    scans.signal = "absorbance" if name.startswith("logRefl") else signal_in(data.label)
    scans.scale = "counts" if name.startswith("Sc") else None
    if names := [b.data["snm"] for b in blocks if b.is_sm_param() and "snm" in b.data]:
        scans.columns["sample name"] = Column.of(names[:1] * len(X), f"{file.path}, spectrum ")
    return scans


def _blocks(file: Binary, opus: Any) -> list[Any]:
    """Return the parameter and data blocks, parsed."""
    start, room = file.fields("<ii", 12)
    file.check(room < 10_000, "its directory is damaged")
    blocks = []
    for kind, size, offset in opus.parse_directory(file.bytes_at(start, 12 * room)):
        content = file.bytes_at(offset, size)
        block = opus.FileBlock(file.data, kind, size, offset)
        if block.is_param():
            if not _ends(content):
                continue
        elif block.is_data_series():
            count, _, length = file.fields("<iii", offset + 4)
            file.check(count > 0 and 0 < length <= size < 2**31, "a series is damaged")
            file.check(count * length <= 100 * size, "a series is shorter than it declares")
        elif not block.is_data():
            continue
        block.parse()
        if not block.parse_error:
            blocks.append(block)
    return blocks


def _ends(parameters: bytes) -> bool:
    """Return whether walking a block of parameters ends; a negative size would loop for ever."""
    at = 0
    while at + 8 <= len(parameters) and parameters[at : at + 3] != b"END":
        words = int.from_bytes(parameters[at + 6 : at + 8], "little", signed=True)
        if words < 0:
            return False
        at += 8 + 2 * words
    return True


def _rank(kind: int) -> int:
    return list(KINDS).index(kind) if kind in KINDS else len(KINDS) + (kind == SINGLE_BEAM)


def _by_name(pairs: list[tuple[Any, Any]]) -> dict[str, tuple[Any, Any]]:
    """Return the spectra, best first. Of two of one kind, the later is the processed one."""

    def preference(pair: tuple[Any, Any]) -> tuple[int, ...]:
        _, beam, _, kind, derivative, form = pair[0].type
        return kind == SINGLE_BEAM, derivative, _rank(kind), beam, form == 4, -pair[0].start

    named: dict[str, tuple[Any, Any]] = {}
    for pair in sorted((p for p in pairs if p[0].type[3] not in BY_PRODUCTS), key=preference):
        _, beam, _, kind, *_ = pair[0].type
        name = KINDS.get(kind, "Sc" if kind == SINGLE_BEAM else "Result") + BEAMS.get(beam, "")
        earlier = sum(re.sub(r"\d+$", "", other) == name for other in named)
        named[f"{name}{earlier + 1}" if earlier else name] = pair
    return named
