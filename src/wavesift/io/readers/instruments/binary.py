"""Reading a binary file without trusting the sizes and offsets that it states."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wavesift.errors import InputError


class Binary:
    """A file's bytes. Whatever is asked for must lie inside them, so no damage can cost memory."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path, self.kind = path, kind
        self.data = path.read_bytes()

    def check(self, holds: object, otherwise: str) -> None:
        """Raise, with the reason, unless something holds."""
        if not holds:
            raise InputError(
                f"{self.path} is not a sound {self.kind} file: {otherwise}. "
                "Copy it again, or export the spectra as CSV or JCAMP-DX."
            )

    def bytes_at(self, offset: int, size: int) -> bytes:
        """Return some of the bytes."""
        self.check(
            offset >= 0 and size >= 0 and offset + size <= len(self.data),
            f"it has {len(self.data):,} bytes but declares data up to byte {offset + size:,}",
        )
        return self.data[offset : offset + size]

    def fields(self, layout: str, offset: int) -> tuple[Any, ...]:
        """Return the fields of a `struct` layout."""
        return struct.unpack(layout, self.bytes_at(offset, struct.calcsize(layout)))

    def array(self, dtype: DTypeLike, offset: int, count: int) -> NDArray[Any]:
        """Return an array."""
        return np.frombuffer(self.bytes_at(offset, count * np.dtype(dtype).itemsize), dtype)

    def text(self, offset: int, size: int) -> str:
        """Return a field of text that ends at its first NUL."""
        return self.bytes_at(offset, size).partition(b"\0")[0].decode("cp1252", "replace").strip()
