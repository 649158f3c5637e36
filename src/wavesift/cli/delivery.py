"""Where a command writes, and the handing over of its result."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from wavesift.cli import console
from wavesift.errors import InputError
from wavesift.io.output import atomic, refuse_overwrite


def add_output_arguments(parser: ArgumentParser, kind: str, text: str, **keywords: Any) -> None:
    parser.add_argument("--out", metavar=kind, type=Path, help=text, **keywords)
    parser.add_argument("--force", action="store_true", help="replace what is at --out")


def output_folder(args: Namespace, stem: str, files: Iterable[str]) -> Path:
    """Return --out or else a new folder's name, refused now rather than after the work."""
    if (folder := args.out) is None:
        stem = re.sub(r"[^\w-]+", "_", stem)[:100]
        names = (Path(stem if number == 1 else f"{stem}-{number}") for number in count(1))
        folder = next(name for name in names if args.force or not name.exists())
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and --out names a folder.")
    refuse_overwrite(*(folder / name for name in files), force=args.force)
    return folder


@contextmanager
def output_file(path: Path, force: bool) -> Iterator[TextIO]:
    """Open a text file that appears only once it is whole."""
    refuse_overwrite(path, force=force)
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        yield file


def deliver(result: Any, folder: Path, files: Iterable[str], args: Namespace) -> None:
    """Save a result with the command that made it, and print its findings."""
    replace(result, command=shlex.join(["wavesift", *args.words])).save(folder, args.force)
    if args.json:
        console.emit(result.records())
    else:
        console.say(result.summary())
    console.note(f"\nWrote {', '.join(files)} in {folder}")
