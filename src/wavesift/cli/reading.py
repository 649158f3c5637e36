"""The options that say how to read the data, shared by every command that takes some."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavesift.cli.console import note
from wavesift.errors import InputError, listing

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
    "same_samples": SWITCH | {"help": "files that each number from 1 hold the same samples"},
    "all_scans": SWITCH | {"help": "keep the rows and files that seem dark or white scans"},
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

    return _noted(read(paths, **_keywords(paths, args)))


def read_test_spectra(path: str, args: Namespace) -> Spectra:
    """Return a test set. Its own lab values come first; those of --reference join only by id."""
    from wavesift.io.readers import read
    from wavesift.io.readers.keys import counts_from_one
    from wavesift.spectra.spectra import folded

    keywords = _keywords([path], args)
    own = read(path, **_without_lab_options(keywords))
    has_targets = set(map(folded, args.target)) <= set(map(folded, own.table.columns))
    if has_targets or not args.reference:
        return _noted(own if has_targets else read(path, **keywords))
    test = read(path, **keywords | {"by_position": False})
    if counts_from_one(test.ids) and not args.same_samples:
        taken = set(read(args.data, **_keywords(args.data, args)).ids)
        names = dict.fromkeys(test.ids)
        if shared := [name for name in names if name in taken]:
            raise InputError(
                f"{path} numbers its samples from 1, so it would get the calibration's own lab "
                f"values ({listing(shared, 4)}) from {args.reference}. Join it to its own first, "
                "with `wavesift inspect TEST --reference ITS_LAB_FILE --out FILE`, and give that "
                "FILE to --test."
                + " If they are the same samples, give --same-samples."
                * (len(shared) < len(names))
            )
    return _noted(test)


def stream_spectra(paths: Sequence[str], args: Namespace) -> Iterator[Spectra]:
    """Yield the spectra in these files, some at a time, and print all but routine notes."""
    from wavesift.io.readers import read_chunks
    from wavesift.io.readers.notes import Routine

    for spectra in read_chunks(paths, **_keywords(paths, args)):
        for text in spectra.notes:
            if not isinstance(text, Routine):
                note(text)
        yield spectra


def data_paths(args: Namespace) -> list[str]:
    """Return every file or folder of spectra that the command names."""
    paths = [path for name in ("data", "source", "dest") for path in vars(args).get(name, ())]
    return [*paths, args.test] if vars(args).get("test") else paths


def holds_spectra(path: Path, args: Namespace) -> bool:
    """Return whether the command would take spectra from a file that it found in a folder."""
    from wavesift.io.readers import read_chunks
    from wavesift.io.readers.scans import NoSpectraError

    try:
        next(read_chunks(path, **_without_lab_options(_keywords([str(path)], args))))
    except InputError as error:
        return not isinstance(error, NoSpectraError)
    return True


def _keywords(paths: Sequence[str], args: Namespace) -> dict[str, Any]:
    """Return the options, less those that are meant for the command's other files."""
    from wavesift.io.readers.folders import find_sources
    from wavesift.io.readers.formats import unfit_options

    def unfit(paths: Sequence[str]) -> set[str]:
        stated = _without_lab_options(keywords) if args.reference else keywords
        return set(unfit_options(find_sources(paths, None), stated))

    keywords = {name: getattr(args, name) for name in OPTIONS}
    others = set() if list(paths) == data_paths(args) else unfit(paths) - unfit(data_paths(args))
    return {name: value for name, value in keywords.items() if name not in others}


def _without_lab_options(keywords: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in keywords.items() if not k.startswith(("reference", "by_position"))}


def _noted(spectra: Spectra) -> Spectra:
    for text in spectra.notes:
        note(text)
    return spectra
