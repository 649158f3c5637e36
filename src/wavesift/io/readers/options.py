"""What the user can state instead of leaving it to be guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from wavesift.errors import InputError, unknown
from wavesift.spectra.axis import ends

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
    same_samples: bool = False
    all_scans: bool = False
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
        try:
            "".encode(self.encoding or "ascii")
        except LookupError:
            raise InputError(f'"{self.encoding}" is no encoding. Try utf-8 or cp1252.') from None
        if self.layout == "columns" and self.channels:
            raise InputError(
                "--channels counts the columns of a table that has a spectrum a row, so it cannot "
                "go with --layout columns. Leave one out; --block chooses among columns of spectra."
            )

    @property
    def sheets(self) -> list[str]:
        """The sheets that were asked for."""
        return [self.sheet] if isinstance(self.sheet, str) else list(self.sheet or ())

    def channel_columns(self, table: str, width: int) -> list[int]:
        """Return the columns that --channels states, counted from 0; none if it is not given."""
        if not self.channels:
            return []
        first, last = ends(self.channels, "--channels")
        if not 1 <= first <= last <= width:
            raise InputError(
                f"{table} has columns 1-{width}, so --channels cannot be {self.channels}. "
                "It counts columns; --range chooses wavelengths."
            )
        return list(range(int(first) - 1, int(last)))

    def of_reference(self) -> "Options":
        """Return the options that apply to the table of reference values."""
        names = [field.name for field in fields(self) if field.name.startswith("reference_")]
        own = {name.removeprefix("reference_"): getattr(self, name) for name in names}
        return Options(**own, flag="--reference-")
