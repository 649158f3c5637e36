"""How large an input may be, so that a wrong or damaged file fails before it fills the memory."""

from wavesift.errors import InputError

TEXT_BYTES = 8_000_000_000  # a text table that is read into memory, after unpacking
FILE_BYTES = 2_000_000_000  # a workbook or instrument file, after unpacking
VALUES = 1_000_000_000  # spectra times channels, held in memory at once
LINE_CHARACTERS = 20_000_000
POINTS = 10_000_000  # one spectrum in an instrument file


def check_size(what: str, size: float, limit: int, unit: str = "bytes") -> None:
    """Raise if something is past its limit."""
    if size > limit:
        raise InputError(
            f"{what} comes to {size:,.0f} {unit} or more, and the limit is {limit:,}. "
            "Check that it is the right file, or split it."
        )
