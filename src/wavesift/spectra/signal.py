"""What the numbers in a spectrum measure."""

from typing import Protocol

from wavesift.errors import InputError


class Measured(Protocol):
    """Spectra, or a model of some."""

    @property
    def signal(self) -> str | None: ...

    @property
    def scale(self) -> str | None: ...


def check_signal(new: Measured, calibration: Measured) -> None:
    """Refuse spectra of another kind or scale than the calibration's, where both state theirs."""
    for found, needed in (new.signal, calibration.signal), (new.scale, calibration.scale):
        if found and needed and found != needed:
            raise InputError(
                f"The calibration spectra are {needed}, but these are {found}. Export them as "
                f"{needed}."
            )
