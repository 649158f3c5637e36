"""Collecting the guesses made in reading, without saying one thing for each of 2,000 files."""

from collections import defaultdict
from collections.abc import Iterable

MOST = 30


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
        fresh = list(self._sources.items())[self._told :]
        self._told += len(fresh)
        lines = []
        # Where there are too many, those on a lab table come last and must still be seen.
        for note, sources in fresh if len(fresh) <= MOST else fresh[: MOST - 10] + fresh[-10:]:
            more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
            lines.append(f"{next(iter(sources))}{more}: {note}.")
        return lines + [f"{len(fresh) - MOST} more notes like these."] * (len(fresh) > MOST)
