"""From the paths that the user gave to the files to read, each with a name of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wavesift.errors import InputError

NOT_DATA = re.compile(
    r"\.(pdf|docx?|pptx?|png|jpe?g|gif|svg|html?|md|json|ini|db|log|py|r|m|zip)$", re.I
)


@dataclass(frozen=True)
class Source:
    """A file to read."""

    path: Path
    label: str  # the id of its spectrum, if it holds one without an id
    in_folder: bool  # found rather than named, so it may be something other than spectra


def find_sources(paths: Iterable[Path], reference: Path | None) -> list[Source]:
    """Return the named files, and those anywhere below the named folders, in natural order."""
    found: dict[Path, tuple[Path, bool]] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        if not path.is_dir() and not path.is_file():
            raise InputError(f"{path} is a pipe or device. Save the spectra to a file first.")
        for file in _files_below(path, reference) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), (file, path.is_dir()))
    if not found:
        raise InputError("No file of spectra was given.")
    stems = [_stem(file) for file, _ in found.values()]
    repeats = Counter(stems)
    root = Path(os.path.commonpath([real.parent for real in found]))
    return [
        Source(file, stem if repeats[stem] == 1 else real.relative_to(root).as_posix(), in_folder)
        for stem, (real, (file, in_folder)) in zip(stems, found.items(), strict=True)
    ]


def _files_below(folder: Path, reference: Path | None) -> list[Path]:
    files = [
        path
        for path in folder.rglob("*")
        if not any(
            part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts
        )
        and not NOT_DATA.search(path.name)
        and path.is_file()
        and not (reference and reference.exists() and path.samefile(reference))
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no file of spectra.")
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _stem(path: Path) -> str:
    """Return a file's name without its ending. OPUS's ending numbers the scans, so that stays."""
    name = os.fsencode(path.name).decode(errors="replace")
    return re.sub(r"(?<=.)(\.[a-z]\w{0,6})?(\.gz)?$", "", name, flags=re.I)
