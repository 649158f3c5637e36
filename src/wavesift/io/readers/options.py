"""What the user can state instead of leaving it to be guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from wavesift.errors import unknown

CHOICES = {
    "layout": ("rows", "columns"),
    "decimal": (".", ","),
    "reference_decimal": (".", ","),
    "unit": ("nm", "um", "cm-1", "none"),
    "signal": ("absorbance", "reflectance", "transmittance"),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `read`. Each is also a command-line option; None means "find out"."""

    sheet: str | Sequence[str] | None = None
    block: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    layout: str | None = None
    header: int | None = None  # a row number; 0 where there is no header
    id: str | None = None
    channels: str | None = None
    axis: str | None = None
    unit: str | None = None
    signal: str | None = None
    interpolate: bool = False
    average: bool = False
    by_position: bool | None = None  # False insists on ids
    reference_sheet: str | None = None
    reference_encoding: str | None = None
    reference_separator: str | None = None
    reference_decimal: str | None = None
    reference_header: int | None = None
    reference_id: str | None = None
    flag: str = "--"  # how messages spell an option: the reference file has its own

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise unknown(name, str(getattr(self, name)), choices)

    @property
    def sheets(self) -> list[str]:
        """The sheets that were asked for."""
        return [self.sheet] if isinstance(self.sheet, str) else list(self.sheet or ())

    def of_reference(self) -> "Options":
        """Return the options that apply to the table of reference values."""
        names = [field.name for field in fields(self) if field.name.startswith("reference_")]
        own = {name.removeprefix("reference_"): getattr(self, name) for name in names}
        return Options(**own, flag="--reference-")
