"""Spelling out the Python call behind a result, so that its page can say how to reproduce it."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from wavesift.model.model import Model
from wavesift.spectra import Spectra

Arguments = ParamSpec("Arguments")
Record = TypeVar("Record", bound=Any)

NO_EFFECT = "jobs", "scheduler", "progress"  # on the result


def remembers_call(function: Callable[Arguments, Record]) -> Callable[Arguments, Record]:
    """Put the call in the `command` field of the record that the function returns."""

    @wraps(function)
    def remembering(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Record:
        record = function(*args, **kwargs)
        given = signature(function).bind(*args, **kwargs).arguments
        words = [
            f"{name}={name if isinstance(value, Spectra | Model | pd.DataFrame) else repr(value)}"
            for name, value in given.items()
            if name not in NO_EFFECT
        ]
        return replace(record, command=f"wavesift.{function.__name__}({', '.join(words)})")

    return remembering
