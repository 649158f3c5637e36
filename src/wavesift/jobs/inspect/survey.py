"""What a set of spectra shows before there are lab values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.dataset.choosing import LeftOut
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.partitions import means
from wavesift.errors import counted, listing
from wavesift.explore.channels import ranges_without
from wavesift.explore.odd_spectra import Oddness
from wavesift.explore.scans import duplicates, saturated, spiky
from wavesift.jobs.inspect.contents import blanks, steps, steps_in_words
from wavesift.jobs.wording import as_word
from wavesift.model.domain import Domain
from wavesift.preprocessing import chain
from wavesift.preprocessing.baselines import Splice
from wavesift.report.colours import Colouring
from wavesift.spectra import Axis, Spectra

STRAYING = 4.0  # times the usual distance of a scan from its sample's mean
MOST_NAMED = 30  # ids in an option that is to be pasted


@dataclass(frozen=True, repr=False)
class Survey:
    spectra: Spectra  # the whole scans, on the channels that are seldom missing
    data: Dataset
    Z: Matrix  # preprocessed
    domain: Domain
    oddness: Oddness | None  # None if there are too few samples to say
    axis: Axis  # every channel, as the rest of these fields have them
    noise: Vector
    poor: dict[str, Mask]
    left_out: tuple[LeftOut, ...]  # as the user asked
    unusable: tuple[LeftOut, ...]
    colouring: Colouring | None
    command: str | None = None  # or the Python call, that made it

    @property
    def ranges(self) -> str | None:
        """The parts of the axis to use, if some are poor."""
        return ranges_without(np.any(list(self.poor.values()), axis=0), self.axis)

    @property
    def odd(self) -> Index:
        """The odd scans, the oddest first."""
        if self.oddness is None:
            return np.empty(0, dtype=np.intp)
        rows = np.flatnonzero(self.oddness.odd)
        return rows[np.argsort(-self.oddness.misfit[rows], kind="stable")]

    @cached_property
    def straying(self) -> Vector:
        """Each scan's distance from its sample's mean, over the spread of all; NaN if alone."""
        samples = self.data.samples
        sizes = np.bincount(samples)[samples]
        if sizes.max() < 2:
            return np.full(len(samples), np.nan)
        offsets = self.Z - means(samples, self.Z)[samples]
        squares = np.vecdot(offsets, offsets) * sizes / np.where(sizes > 1, sizes - 1, np.nan)
        return np.sqrt(np.where(squares > 0, squares, np.nan) / (self.Z.var(axis=0).sum() or 1.0))

    @property
    def strays(self) -> Index:
        """The scans that disagree with their replicates, the worst first."""
        if np.isnan(self.straying).all():
            return np.empty(0, dtype=np.intp)
        rows = np.flatnonzero(self.straying > STRAYING * np.nanmedian(self.straying))
        return rows[np.argsort(-self.straying[rows], kind="stable")]

    @cached_property
    def findings(self) -> list[str]:
        """What should be looked into, a sentence each."""
        ids, axis = self.data.ids, self.axis
        faulty = {
            "Odd scans": list(ids[self.odd]),
            "Scans with a spike or much noise": list(ids[spiky(self.data.X)]),
            "Saturated scans": list(ids[saturated(self.data.X)]),
            "Named like dark or white scans": blanks(ids),
        }
        kinds = faulty | {
            "Scans far from their replicates": list(ids[self.strays]),
            "Identical spectra": [" = ".join(names[:6]) for names in duplicates(self.data.X, ids)],
        }
        kinds |= {
            f"{kind.capitalize()} ranges": [axis.label(*band) for band in axis.bands(channels)]
            for kind, channels in self.poor.items()
        }
        said = [
            f"{kind} ({len(some)}): {listing(some, 12)}." for kind, some in kinds.items() if some
        ]
        said += [str(each) for each in self.unusable]
        if self.ranges:  # first, since poor channels make sound scans look faulty
            said.append(f"To leave those ranges out, give --range {self.ranges}")
        elif names := list(dict.fromkeys(name for some in faulty.values() for name in some)):
            option = as_word(",".join(names)) if len(names) <= MOST_NAMED else "FILE"
            said.append(
                f"To leave out {counted(len(names), 'suspect id')}, give --exclude {option}"
            )
        if not any(isinstance(step, Splice) for step in self.domain.steps):
            said += steps_in_words(axis, steps(self.data.X, self.data.axis))
        return said

    def notes(self) -> list[str]:
        """Return the findings, and what the user left out."""
        return self.findings + [str(each) for each in self.left_out]

    def verdict(self) -> str:
        if self.findings:
            return "Some scans or ranges need a look before you calibrate: see the list below."
        return "No odd, duplicate or saturated scans and no poor ranges were found."

    def facts(self) -> dict[str, str]:
        """Return the figures, each under its label."""
        data = self.data
        rows = {
            "Data": f"{len(data)} spectra of {counted(data.n_samples, 'sample')}, {self.axis}",
            "Shown with": chain.describe(self.domain.steps),
        }
        if not np.isnan(self.straying).all():
            share = np.nanmedian(self.straying)
            rows["Replicates"] = (
                f"scans of one sample differ {share:.0%} as much as all the scans do"
            )
        return rows

    def record(self) -> dict[str, Any]:
        """Return the findings as plain data."""
        alone = np.isnan(self.straying).all()
        return {
            "odd": self.data.ids[self.odd].tolist(),
            "far_from_replicates": self.data.ids[self.strays].tolist(),
            "replicate_spread": None if alone else float(np.nanmedian(self.straying)),
            "poor_ranges": {
                kind: self.axis.bands(channels) for kind, channels in self.poor.items()
            },
            "range": self.ranges,
        }
