"""Writing files so that a failure, Ctrl-C or a second run never leaves half a result."""

import os
import secrets
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wavesift.errors import InputError

_claims: set[tuple[int, Path]] = set()  # with the thread that holds each, which may claim it again


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds and is removed if not."""
    check_writable(Path(path))
    path = Path(path).resolve()
    with _scratch_for(path) as scratch:
        yield scratch
        scratch.replace(path)


@contextmanager
def all_or_none(folder: str | Path, names: Iterable[str], force: bool) -> Iterator[list[Path]]:
    """Yield a scratch path for each of a folder's files. They all take their places, or none."""
    paths = [Path(folder, name) for name in names]
    with ExitStack() as stack:
        stack.enter_context(claimed(Path(folder), is_folder=True))
        refuse_overwrite(*paths, force=force)
        paths = [path.resolve() for path in paths]
        scratches = [stack.enter_context(_scratch_for(path)) for path in paths]
        yield scratches
        _replace_all(scratches, paths)


@contextmanager
def claimed(path: Path, is_folder: bool = False) -> Iterator[None]:
    """Keep other runs from writing here. The system drops the lock if the process dies."""
    real = path.resolve()
    lock = real / ".wavesift.lock" if is_folder else real.with_name(f".{real.name}.lock")
    claim = threading.get_ident(), lock
    if claim in _claims:
        yield
        return
    _check_folder_of(lock, path)
    with _folder(lock.parent), lock.open("ab") as file:
        if not _locked(file, lock):
            raise InputError(f"Another run is writing {path}. Wait for it, or choose another name.")
        _claims.add(claim)
        try:
            yield
        finally:
            _claims.remove(claim)
            if sys.platform == "win32":  # which cannot remove a file that is open
                file.close()
            with suppress(OSError):
                lock.unlink()


def refuse_overwrite(*paths: Path, force: bool) -> None:
    """Raise if a file cannot be written, or exists and the user has not asked to replace it."""
    for path in paths:
        if path.is_file() and not force:
            raise InputError(f"{path} exists. Choose another name, or replace it with --force.")
        check_writable(path)


def check_writable(path: Path) -> None:
    """Raise now what writing would raise after the work. A device or pipe is never replaced."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or pipe"
        raise InputError(f"{path} is {kind}, and the name of a file is needed.")
    _check_folder_of(path.resolve(), path)
    try:
        path.open("r+b").close()  # Windows refuses this while Excel has the file open
    except FileNotFoundError:
        pass
    except PermissionError:
        raise _held_open(path) from None


def _check_folder_of(file: Path, named: Path) -> None:
    folder = next((parent for parent in file.parents if parent.exists()), Path(file.anchor))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"Cannot write {named}: {folder} is not a folder that you may write in.")


def _held_open(path: Path) -> InputError:
    return InputError(
        f"{path} is read-only, or open in another program such as Excel. Close it there, or "
        "choose another name. Nothing was changed."
    )


def _replace_all(scratches: Sequence[Path], paths: Sequence[Path]) -> None:
    """Move the old files aside and the new ones in, and undo every move if one fails."""
    old = {path: _hidden_beside(path) for path in paths if path.exists()}
    with ExitStack() as undo:
        for source, target in [*old.items(), *zip(scratches, paths, strict=True)]:
            undo.callback(_move_back, target, source)  # first, as Ctrl-C can come at any moment
            try:
                source.replace(target)
            except PermissionError:
                raise _held_open(source if source in old else target) from None
        undo.pop_all()
    for aside in old.values():
        aside.unlink()


def _move_back(target: Path, source: Path) -> None:
    if target.exists() and not source.exists():
        target.replace(source)


@contextmanager
def _scratch_for(path: Path) -> Iterator[Path]:
    """Yield a new file beside `path`, with the permissions and owners of the one it replaces."""
    scratch = _hidden_beside(path)
    with _folder(path.parent):
        try:
            scratch.touch()
            if path.exists():
                _copy_access(path, scratch)
            yield scratch
        finally:
            scratch.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    if sys.platform != "win32":
        for owners in (-1, old.stat().st_gid), (old.stat().st_uid, -1):
            with suppress(OSError):  # only root may give a file away
                os.chown(new, *owners)
    with suppress(OSError):  # a memory stick has no permissions
        shutil.copymode(old, new)


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(4)}-{path.name}")


@contextmanager
def _folder(folder: Path) -> Iterator[None]:
    """Make a folder, and take it away again if nothing was left in it."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for path in new:
                path.rmdir()


def _locked(file: BinaryIO, path: Path) -> bool:
    """Lock an open file, and return whether it is ours: its last holder may have removed it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
    except OSError:  # some network drives have no locks, and work must go on there too
        return True
