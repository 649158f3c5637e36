"""The options that say how to read the data, shared by every command that takes some."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wavesift.cli.console import note

if TYPE_CHECKING:
    from wavesift.spectra import Spectra

SWITCH: dict[str, Any] = {"action": "store_true"}

# What can be stated about any table, for the spectra and again for the reference file.
TABLE: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "action": "append", "help": "the sheet to read (repeatable)"},
    "id": {"metavar": "COLUMN", "help": "the column of sample ids, or none"},
    "header": {"metavar": "ROW", "type": int, "help": "the header's row, or 0 for none"},
    "separator": {"metavar": "CHAR", "help": "what parts the cells: a character, tab or space"},
    "decimal": {"metavar": "MARK", "choices": [".", ","], "help": "the decimal mark: . or ,"},
    "encoding": {"metavar": "NAME", "help": "the text's encoding, such as cp1250"},
}
OPTIONS: dict[str, dict[str, Any]] = {
    "reference": {"metavar": "FILE", "help": "a table of lab values, joined on sample id"},
    "by_position": SWITCH
    | {"default": None, "help": "pair lab values with spectra in order, not by id"},
    "average": SWITCH | {"help": "average the spectra, and lab values, that share an id"},
    "interpolate": SWITCH | {"help": "resample spectra that are on another grid or unit"},
    **TABLE,
    "layout": {"choices": ["rows", "columns"], "help": "how the spectra lie in a table"},
    "channels": {"metavar": "FIRST-LAST", "help": "the columns with channels, counted from 1"},
    "axis": {"metavar": "FIRST-LAST", "help": "the positions of the first and last channel"},
    "unit": {"choices": ["nm", "um", "cm-1", "none"], "help": "the unit of the axis"},
    "signal": {
        "metavar": "KIND",
        "choices": ["absorbance", "reflectance", "transmittance"],
        "help": "what the values are: %(choices)s",
    },
    "block": {"metavar": "NAME", "help": "which of a file's blocks or matrices to read"},
    **{
        f"reference_{name}": settings | {"action": "store", "help": f"--{name} for the lab values"}
        for name, settings in TABLE.items()
    },
}


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add --reference and the options that override a guess about layout."""
    group = parser.add_argument_group("reading the data (found from the files unless stated)")
    for name, settings in OPTIONS.items():
        group.add_argument("--" + name.replace("_", "-"), **settings)


def read_spectra(paths: Sequence[str], args: Namespace) -> Spectra:
    """Return the spectra in these files, and print what was guessed about them."""
    from wavesift.io.readers import read

    return _noted(read(paths, **_keywords(args)))


def read_test_spectra(path: str, args: Namespace) -> Spectra:
    """Return a test set. Its own lab values come first; those of --reference join only by id."""
    from wavesift.io.readers import read
    from wavesift.spectra.spectra import folded

    keywords = _keywords(args)
    if args.reference:
        keywords["by_position"] = False
    own = read(path, **{key: value for key, value in keywords.items() if "reference" not in key})
    has_targets = set(map(folded, args.target)) <= set(map(folded, own.table.columns))
    return _noted(own if has_targets else read(path, **keywords))


def stream_spectra(paths: Sequence[str], args: Namespace) -> Iterator[Spectra]:
    """Yield the spectra in these files, some at a time, and print what was guessed about them."""
    from wavesift.io.readers import read_chunks

    return map(_noted, read_chunks(paths, **_keywords(args)))


def _keywords(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in OPTIONS}


def _noted(spectra: Spectra) -> Spectra:
    for text in spectra.notes:
        note(text)
    return spectra
