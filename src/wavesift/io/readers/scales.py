"""Keeping percentages, fractions and raw counts from being stacked as one signal."""

from dataclasses import replace

import numpy as np

from wavesift.errors import InputError
from wavesift.io.readers.notes import Notes
from wavesift.io.readers.scans import Part

CEILINGS = (1.5, 150)  # of fractions and of percentages, with room for a sample brighter than white
DEAD = 0.02  # a scan this low has failed, on any scale


def on_one_scale(parts: list[Part], notes: Notes) -> list[Part]:
    """Return the parts, as fractions if they state both that and percent. Refuse other mixes."""
    if len({part.source for part in parts}) == 1:
        return parts
    if {"percent", "fractions"} <= {part.scale for part in parts}:
        parts = [_as_fractions(part, notes) if part.scale == "percent" else part for part in parts]
    # The highest tenth of a spectrum shows its scale, where a single spike would not.
    tops = [float(np.quantile(np.nan_to_num(p.X[:20], posinf=0, neginf=0), 0.9)) for p in parts]
    alive = sorted((top, n) for n, top in enumerate(tops) if top > DEAD) or [(DEAD, 0)]
    (low, dim), (high, bright) = alive[0], alive[-1]
    is_stated = parts[dim].scale and parts[dim].scale == parts[bright].scale
    # Samples on one scale seldom differ fifteenfold, and never pass its ceiling fivefold.
    if not is_stated and high > 15 * low and any(low <= top < high / 5 for top in CEILINGS):
        raise InputError(
            f"{parts[dim].source} has values near {low:.3g} but {parts[bright].source} near "
            f"{high:.3g}, so they seem to mix fractions, percent or counts without saying which. "
            "Read them apart, or export them alike."
        )
    return parts


def refuse_other_kind(known: dict[str, tuple[str, str]], part: Part, scale: str | None) -> None:
    """Raise if a part's signal, or this scale, differs from that of an earlier one."""
    for topic, kind in ("signal", part.signal), ("scale", scale):
        if kind and kind != (first := known.setdefault(topic, (kind, part.source)))[0]:
            raise InputError(
                f"{first[1]} holds {first[0]} but {part.source} holds {kind}. Read them apart, or "
                "export them alike."
            )


def _as_fractions(part: Part, notes: Notes) -> Part:
    notes.add(part.source, ["in percent, and divided by 100 to match the files in fractions"])
    return replace(part, X=part.X / 100, scale="fractions")
