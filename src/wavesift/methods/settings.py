"""The kinds of value that a method's settings take. Both `--set` and the estimators check them."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from wavesift.errors import InputError, unknown

Count = Annotated[int, Meta(ge=1, le=100_000)]
CountOrAuto = Count | Literal["auto"]
Fraction = Annotated[float, Meta(gt=0, lt=1)]
Resamples = Annotated[int, Meta(ge=2, le=100_000)]
Threshold = Annotated[float, Meta(ge=0)]

Settings = TypeVar("Settings")


def checked(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Return the dataclass `kind` with these settings, or say which one is wrong."""
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for name in values:
        if name not in known:
            raise unknown("setting", name, known)
    # A parameter grid made with NumPy holds NumPy scalars.
    plain = {k: v.item() if getattr(v, "ndim", None) == 0 else v for k, v in values.items()}
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        name = place.rstrip("`")
        what = f"{name}={values[name]!r}" if name in values else "A setting"
        raise InputError(f"{what} is not valid. {reason}.") from None
