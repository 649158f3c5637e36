"""What the words in a file say about its unit, its signal and its ids."""

import re

from wavesift.spectra.spectra import folded

UNITS = {
    "cm-1": re.compile(r"cm\W{0,3}1|1\s*/\s*cm|cm⁻¹|wave\s*_?number|wellenzahl", re.I),
    "nm": re.compile(r"(?<![a-z])nm(?![a-z])|nanomet", re.I),
    "um": re.compile(r"(?<![a-z])[uµμ]m(?![a-z])|micromet|microns?\b", re.I),
}
SIGNALS = {
    "absorbance": re.compile(r"absorb|(?<![a-z])abs(?![a-z])|log\W*1\s*/\s*[rt]|-log|^a$", re.I),
    "reflectance": re.compile(
        r"(?<!-log )refle[ck]t|(?<![a-z])refl(?![a-z])|%\s*r\b|tgt./ref", re.I
    ),
    "transmittance": re.compile(r"transmi|%\s*t\b", re.I),
}
SCALES = {
    "percent": re.compile(r"%|per\s?cent|prozent", re.I),
    "fractions": re.compile(r"\[1\.0\]|fraction|\(0-1\)", re.I),
    "counts": re.compile(r"counts|\bDN\b", re.I),
}
AXIS = re.compile(r"wave|wellen|lambda|λ|longueur|onda|raman|波长|波数|^(wl|wvl|wn|band)", re.I)

SAMPLE = "samples?|probe|muestra|amostra|[eé]chantillon|campione|specimen|样品|样本"
NUMBER = r"id|name|nom|label|bezeichnung|n[or°]\.?|number|nummer|num[eé]ro|code|#|编号"
ID_NAMES = (  # most certain first
    re.compile("ids?"),
    re.compile(
        rf"({SAMPLE})n?\.?({NUMBER})|({NUMBER})\.?(d[e'\u2019](l['\u2019])?)?({SAMPLE})|identifier|编号"
    ),
    re.compile(rf"{SAMPLE}|lab(or)?({NUMBER})"),
    re.compile(r"name|file(name)?|spectrum(id|name)?|scan(id|name)|index|no\.?|nr\.?|#"),
)
NOT_A_SAMPLE = re.compile(r"instrument|device|scanner|sensor|spectrometer|operator|user|method")
NO_ID = re.compile(r"set|split|group|class|type|date|time|comment|note", re.I)
SUMMARY = re.compile(r"(grand)?total|sum(me)?|mean|average|avg|median|mittelwert|moyenne|promedio")
SPREAD = re.compile(r"min(imum)?|max(imum)?|sd|std?\.?(dev)?\.?|standarddeviation|count|n|cv")


def unit_in(text: str) -> str | None:
    """Return the axis unit that a text names."""
    return next((unit for unit, pattern in UNITS.items() if pattern.search(text)), None)


def signal_in(text: str) -> str | None:
    """Return the kind of signal that a text names, if it names just one."""
    named = [signal for signal, pattern in SIGNALS.items() if pattern.search(text)]
    return named[0] if len(named) == 1 else None


def scale_in(text: str) -> str | None:
    """Return whether a text says that the values are in percent, fractions or counts."""
    return next((scale for scale, pattern in SCALES.items() if pattern.search(text)), None)


def names_axis(text: str) -> bool:
    """Return whether a header speaks of wavelengths or wavenumbers."""
    return bool(AXIS.search(text) or unit_in(text))


def id_rank(name: str) -> int | None:
    """Return how surely a header means "sample id": 0 is surest, None not at all."""
    bare = folded(name).strip(":")
    rank = next((n for n, pattern in enumerate(ID_NAMES) if pattern.fullmatch(bare)), None)
    if rank is None and re.search(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$", name):
        return None if NOT_A_SAMPLE.search(bare) else len(ID_NAMES)
    return rank


def summary_rows(labels: list[str]) -> int:
    """Return how many of the last rows, by their labels, are totals or means of the rest."""
    count, certain = 0, False
    for label in reversed(labels[1:]):
        word = folded(label).strip(":")
        if labels.count(label) > 1 or not (SUMMARY.fullmatch(word) or SPREAD.fullmatch(word)):
            break
        count += 1
        certain |= bool(SUMMARY.fullmatch(word))  # alone, "Max" or "STD" may be a sample
    return count if certain else 0
