"""Collecting the guesses made in reading, without saying one thing for each of 2,000 files."""

from collections import defaultdict
from collections.abc import Iterable

from wavesift.phrasing import phrased

MOST = 30


class Routine(str):
    """A note that only restates an ordinary layout: nothing was left out, changed or doubted."""


def as_one(notes: list[str]) -> str:
    """Return several notes as one, which is routine if they all are."""
    is_routine = all(isinstance(note, Routine) for note in notes)
    return (Routine if is_routine else str)("; ".join(notes))


class Notes:
    """Notes by their text, each with the files that it applies to."""

    def __init__(self) -> None:
        self._sources: dict[str, dict[str, None]] = defaultdict(dict)
        self._told = 0

    def add(self, source: object, notes: Iterable[str]) -> None:
        """Record what was guessed about a file."""
        for note in notes:
            self._sources[note][str(source)] = None

    def news(self) -> list[str]:
        """Return the notes made since the last call, as sentences."""
        fresh = list(self._sources)[self._told :]
        self._told += len(fresh)
        # Of too many, the routine ones go first. Those on a lab table, at the end, always stay.
        spare = sorted(fresh[:-10], key=lambda note: isinstance(note, Routine))[::-1]
        hidden = dict.fromkeys(spare[: max(len(fresh) - MOST, 0)])
        lines = []
        for note in (note for note in fresh if note not in hidden):
            first, *others = self._sources[note]
            more = f" and {len(others)} more" if others else ""
            lines.append(type(note)(f"{first}{more}: {phrased(note)}."))
        kind = type(as_one([*hidden]))
        return lines + [kind(f"{len(hidden)} more notes like these.")] * bool(hidden)
