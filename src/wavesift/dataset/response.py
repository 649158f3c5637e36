"""What is to be predicted, and what a wrong prediction of it costs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wavesift.arrays import Index, Mask, Vector


@dataclass(frozen=True, eq=False)
class Response(ABC):
    """One reference a scan. Folds, verdicts and comparisons know it only by its losses."""

    name: str  # as the table spells it
    values: NDArray[Any]

    @abstractmethod
    def losses(self, predicted: NDArray[Any]) -> Vector:
        """Return what each scan's prediction costs."""

    @property
    @abstractmethod
    def loss_of_guessing(self) -> float:
        """The mean loss of the best prediction that ignores the spectra."""

    def error(self, predicted: NDArray[Any]) -> float:
        """Return the root of the mean loss."""
        return float(np.sqrt(self.losses(predicted).mean()))

    def explained(self, error: float) -> float:
        """Return the share of the loss of guessing that is saved at this error."""
        return 1 - error**2 / self.loss_of_guessing if self.loss_of_guessing else -np.inf

    def take(self, rows: Mask | Index) -> Self:
        return replace(self, values=self.values[rows])


class Amount(Response):
    """A number, such as the oil content. Its error is the RMSE, and what is explained is Q2."""

    def losses(self, predicted: Vector) -> Vector:
        return (predicted - self.values) ** 2

    @property
    def loss_of_guessing(self) -> float:
        return float(self.values.var())


def rms(values: Vector) -> float:
    return float(np.sqrt(np.mean(values**2)))
