"""Leaving out the dark and white scans that were saved as rows or files among the samples."""

import re

import numpy as np

from wavesift.arrays import Matrix
from wavesift.errors import listing
from wavesift.io.readers.notes import Notes
from wavesift.io.readers.roles import FILLER
from wavesift.io.readers.scans import Part

KINDS = "dark", "white", "reference", "ref", "background", "bkg", "spectralon", "dunkel", "weiss"
WORD = re.compile("|".join([*KINDS, FILLER.pattern]))
# Perhaps with a folder, a number and an ending, as in "day2/WhiteRef_01.csv", but no other word.
NAME = re.compile(rf"(?:.*/)?((?:{WORD.pattern}|[^a-z/])+?)(\.[a-z]{{2,4}})?")


def without_blanks(parts: list[Part], notes: Notes) -> list[Part]:
    """Return the parts less the scans that are dark or white, and note any that is only named so.

    "White" or "dark 2" may be a wine or a roast, so it takes two signs of these three: a second
    telling word as in "white reference", no lab value, and a spectrum unlike any sample's.
    """
    words = [_telling_words(part) for part in parts]
    if not any(words):
        return parts
    others = [np.delete(p.X, [*named], axis=0)[:200] for p, named in zip(parts, words, strict=True)]
    if not (samples := np.hstack([_level_and_relief(X) for X in others])).size:
        return parts  # they are all that was asked for
    kept = []
    for part, named in zip(parts, words, strict=True):
        blanks = [n for n in named if (named[n] > 1) + _signs(part, n, samples) >= 2]
        if blanks:
            names = listing(part.ids[blanks])
            notes.add(part.source, [f"left out as dark or white scans: {names} (--all-scans)"])
        if names := listing(part.ids[n] for n in named if n not in blanks):
            notes.add(part.source, [f"taken as samples, though named like references: {names}"])
        kept.append(part.take(np.delete(np.arange(len(part.X)), blanks)) if blanks else part)
    return [part for part in kept if len(part.X)]


def _telling_words(part: Part) -> dict[int, int]:
    """Return the rows that are named like dark or white scans, each with its number of words."""
    everything = "\n".join(part.ids.tolist()).casefold()
    if not any(kind in everything for kind in KINDS):  # the usual case, at no cost for each row
        return {}
    matches = (NAME.fullmatch(name.casefold()) for name in part.ids)
    words = ([word[0] for word in WORD.finditer(match[1])] if match else [] for match in matches)
    # Raw is said of sugar as well as of counts.
    return {row: len({*found} - {"raw"}) for row, found in enumerate(words) if {*found} & {*KINDS}}


def _level_and_relief(X: Matrix) -> Matrix:
    X = np.nan_to_num(X, posinf=0, neginf=0)
    return np.array([np.abs(X).mean(axis=1), X.std(axis=1)])


def _signs(part: Part, row: int, samples: Matrix) -> int:
    has_value = any(abs(c.numbers[row]) > 0 for c in part.columns.values())  # 0 fills a blank
    # A reference is flat once it is a ratio, and far from every sample in counts. No kind of
    # sample has a quarter of the flattest other's relief, or half or twice every other's level.
    (level,), (relief,) = _level_and_relief(part.X[[row]])
    levels, reliefs = samples
    is_odd = relief < reliefs.min() / 4 or not levels.min() / 2 <= level <= 2 * levels.max()
    return int(is_odd) + (not has_value)
