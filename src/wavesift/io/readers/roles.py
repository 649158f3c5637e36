"""Telling the samples among a file's columns or blocks from the instrument's own signals."""

import re

from wavesift.errors import listing
from wavesift.io.readers.wording import signal_in
from wavesift.spectra.spectra import find_name, folded

# A name has a role only if it says nothing else: "Dark (counts)" has one, "Dark roast" has none.
FILLER = re.compile(
    r"norm|dn|(ir)?rad(iance)?|raw|counts?|signal|spectrum|scan|intensity|current|unitless|panel|au"
)
WHITE = {"white", "ref", "reference", "background", "bkg"}
ROLES = {
    "target": {"sample", "target", "tgt", "scope"},
    "white": WHITE,
    "dark": WHITE | {"dark"},
    "counter": {"chan", "channel", "pixel"},
}
UNCERTAINTY = re.compile(
    r"(?<![a-z])(st(an)?d?(ard)?\W?(dev(iation)?|err(or)?)|std|sd|sem?|err(or)?|unc(ertainty)?|\d?\W?sigma"
    r"|variance)(?![a-z])",
    re.I,
)


def roles_of(names: list[str]) -> list[str]:
    """Return what each name stands for: "sample", "uncertainty", or a key of ROLES."""
    known = set(map(_words, names))

    def role(name: str) -> str:
        if (rest := UNCERTAINTY.sub("", name)) != name and (
            not _words(rest) or _words(rest) in known or signal_in(rest)
        ):
            return "uncertainty"
        fitting = (role for role, words in ROLES.items() if name and _words(name) <= words)
        return next(fitting, "sample")

    return list(map(role, names))


def is_measured(name: str) -> bool:
    """Return whether a name could be a sample's, rather than that of a dark or white scan."""
    return roles_of([name])[0] in ("sample", "target")


def requested(names: list[str], block: str, where: str) -> list[int]:
    """Return the columns or blocks that --block gives by name, or by numbers such as 1,2."""
    numbers = [str(n) for n in range(1, len(names) + 1)]
    wanted = [block] if folded(block) in map(folded, names) else block.split(",")
    choices = [*filter(None, dict.fromkeys(names + numbers))]
    found = {find_name(f"block in {where} named", name.strip(), choices) for name in wanted}
    return [n for n, name in enumerate(names) if name in found or numbers[n] in found - {*names}]


def left_out(names: list[str]) -> list[str]:
    """Return the note, if one is due, on what was not taken as a sample."""
    quoted = listing(f'"{name}"' for name in names)
    return [f"not taken as samples: {quoted} (--block reads any)"] if names else []


def _words(name: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", name.casefold())
    return frozenset(word for word in words if not FILLER.fullmatch(word))
