"""Writing files so that a failure or Ctrl-C never leaves half of one."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from wavesift.errors import InputError


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds and is removed if not."""
    check_writable(Path(path))
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def all_or_none(folder: str | Path, names: Iterable[str], force: bool) -> Iterator[list[Path]]:
    """Yield a scratch path for each of a folder's files; none appears unless the block succeeds."""
    paths = [Path(folder, name) for name in names]
    refuse_overwrite(*paths, force=force)
    with ExitStack() as files:
        yield [files.enter_context(atomic(path)) for path in paths]


def refuse_overwrite(*paths: Path, force: bool) -> None:
    """Raise if a file cannot be written, or exists and the user has not asked to replace it."""
    for path in paths:
        check_writable(path)
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another name, or replace it with --force.")


def check_writable(path: Path) -> None:
    """Raise now what writing would raise after the work. A device or pipe is never replaced."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or pipe"
        raise InputError(f"{path} is {kind}, and the name of a file is needed.")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"Cannot write {path}: {folder} is not a folder that you may write in.")
