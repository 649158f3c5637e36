"""What the pages share: the templates, and the record of how a result was made."""

import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wavesift import __version__
from wavesift.charts import svg
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.response import Response
from wavesift.phrasing import phrased

LIBRARIES = "numpy", "scipy", "numba", "pandas"


def fill(template: str, **values: Any) -> str:
    """Return a page. Every value is escaped, so no id or name can become markup."""
    values |= {
        "figure_number": count(1).__next__,
        "versions": _versions(),
        "today": date.today().isoformat(),
    }
    page = _templates().get_template(template).render(values)
    return page.encode(errors="replace").decode()  # a file name in the command may not be Unicode


def checksum(*parts: tuple[Dataset, Response] | None) -> str:
    """Return the SHA-256 of the numbers used, which is the same whatever file they came in."""
    return digest(
        array
        for data, response in filter(None, parts)
        for array in (data.axis.values, data.X, response.values)
    )


def file_checksums(paths: Iterable[str]) -> dict[str, str]:
    """Return the SHA-256 of each file as it is now."""
    found = {}
    for path in paths:
        with suppress(OSError), Path(path).open("rb") as file:  # it may be gone since it was read
            found[path] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def digest(arrays: Iterable[np.ndarray]) -> str:
    sha = hashlib.sha256()
    for array in arrays:
        sha.update(np.ascontiguousarray(array, dtype="<f8").data)
    return sha.hexdigest()


@cache
def _versions() -> str:
    libraries = (f"{name} {version(name)}" for name in LIBRARIES)
    return ", ".join([f"wavesift {__version__}", f"Python {platform.python_version()}", *libraries])


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(draw=svg.draw, swatch=svg.swatch, phrased=phrased)
    return templates
