"""Colouring scans by a column of the table."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from wavesift.arrays import Index, Mask
from wavesift.charts.chart import BLUE, GREY, INK, ORANGE, SKY, Dots, Mark
from wavesift.dataset.labels import EMPTY, batch_labels
from wavesift.spectra import Spectra

# Okabe and Ito's colours, less the red of the rings, and two of Tol's; then five steps of viridis.
KINDS = BLUE, ORANGE, "#009e73", "#cc79a7", SKY, INK, "#999933", "#882255"
LEVELS = "#440154", "#3b528b", "#21918c", "#5ec962", "#d8c219"


@dataclass(frozen=True)
class Colouring:
    classes: Index  # (scan,)
    labels: list[str]  # one a class
    colours: list[str]

    @classmethod
    def of(cls, spectra: Spectra, column: str) -> Self:
        """A few values get a colour each. Many numbers or dates are cut into five equal parts."""
        texts = pd.Series(batch_labels(spectra, column))
        known = texts != EMPTY
        keys = pd.to_numeric(texts, errors="coerce")
        if keys[known].isna().any():
            keys = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
        ordered = keys[known].notna().all()
        if ordered and texts[known].nunique() > len(KINDS):
            parts = ((keys.rank(method="min") - 1) * len(LEVELS) // known.sum()).rank(
                method="dense"
            ) - 1
            ends = keys[known].groupby(parts).agg(["idxmin", "idxmax"]).to_numpy()
            names = [
                " to ".join(dict.fromkeys(_short(texts[row]) for row in pair)) for pair in ends
            ]
            classes, colours = parts.fillna(len(names)).to_numpy(np.intp), LEVELS[: len(names)]
        else:
            common = texts[known].value_counts().index[: len(KINDS)]
            names = sorted(
                common, key=lambda name: keys[texts == name].iloc[0] if ordered else name
            )
            classes = pd.Index(names).get_indexer(texts) % (len(names) + 1)
            colours = KINDS[: len(names)]  # type: ignore[assignment]
        return cls(classes, [f"{column} {name}" for name in names] + ["Others"], [*colours, GREY])

    def style(self, row: int) -> dict[str, Any]:
        return {"colour": self.colours[self.classes[row]], "label": self.labels[self.classes[row]]}

    def take(self, rows: Mask) -> Self:
        return replace(self, classes=self.classes[rows])


def coloured(dots: Dots, colouring: Colouring | None) -> list[Mark]:
    """Return the dots, one a scan, as one mark for each colour."""
    if colouring is None:
        return [dots]
    parts = [colouring.classes == number for number in np.unique(colouring.classes)]
    return [
        replace(
            dots, x=dots.x[r], y=dots.y[r], names=dots.names[r], **colouring.style(int(r.argmax()))
        )
        for r in parts
    ]


def _short(text: str) -> str:
    number = pd.to_numeric(text, errors="coerce")
    return f"{number:.4g}" if number % 1 > 0 else text
