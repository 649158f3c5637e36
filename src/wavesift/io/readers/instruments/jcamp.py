"""JCAMP-DX (McDonald and Wilks, Applied Spectroscopy 42, 1988), with its compressed forms."""

import math
import re

import numpy as np

from wavesift.arrays import Vector
from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.instruments.blocks import scans_of
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.tables.text import open_text
from wavesift.io.readers.wording import scale_in, signal_in, unit_in
from wavesift.spectra.column import Column

# A letter stands for a number's sign and first digit, and says what kind of number it is.
VALUE = dict(zip("ihgfedcba@ABCDEFGHI", range(-9, 10), strict=True))
DIFFERENCE = dict(zip("rqponmlkj%JKLMNOPQR", range(-9, 10), strict=True))
REPEAT = dict(zip("STUVWXYZs", range(1, 10), strict=True))
DIGITS = VALUE | DIFFERENCE | REPEAT
PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)"
PLAIN_TOKEN = re.compile(rf"{PLAIN}(?:[eE][+-]?\d+)?|[^\s,;]", re.A)
PACKED_TOKEN = re.compile(rf"{PLAIN}|[@%A-Za-s]\d*\.?\d*|[^\s,;]", re.A)
IS_PACKED = re.compile(r"[@%A-DF-Za-df-s]|(?<![\d.])[Ee]|^\s*[\d.]+[Ee]\d+[Ee]", re.M)


def read(file: Binary, options: Options) -> Scans:
    """Return the file's spectra."""
    with open_text(path := file.path, options) as stream:
        text = re.sub(r"\$\$.*", "", stream.read())
    titles, blocks, size = [], [], 0
    labels: dict[str, str] = {}
    try:
        for record in re.split(r"^[\s\ufeff]{0,80}?##", text, flags=re.M)[1:]:
            label, _, value = record.partition("=")
            label = re.sub(r"[\s/_-]", "", label).upper()
            if label == "TITLE":
                labels = {}
            labels[label] = value.strip()
            if label == "NTUPLES":
                raise ValueError("its NTUPLES form is not read; export one XYDATA block a spectrum")
            if label == "END" and labels.keys() & {"XYDATA", "XYPOINTS"}:
                titles.append(labels.get("TITLE", ""))
                blocks.append(_block(labels, f"{path}, spectrum {len(titles)}, value "))
                size += blocks[-1].X.size
                sizes.check_size("it", size, sizes.VALUES // 10, "points")
                labels = {}
        if not blocks or labels.keys() - {"END"}:
            raise ValueError("it holds no spectrum, or is cut short before its ##END")
    except KeyError as error:
        raise InputError(f"{path} is not sound JCAMP-DX: ##{error.args[0]} is missing.") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} cannot be read as JCAMP-DX: {error}.") from None
    return scans_of(path, titles, blocks, options)


def _block(labels: dict[str, str], place: str) -> Scans:
    def number(label: str) -> float:
        return float(labels[label].partition("\n")[0].replace(",", "."))

    labels = {"XFACTOR": "1", "YFACTOR": "1"} | labels
    points = int(number("NPOINTS"))
    sizes.check_size("a spectrum", points, sizes.POINTS, "points")
    form, _, table = (labels.get("XYDATA") or labels["XYPOINTS"]).partition("\n")
    if "++" in form:
        y, starts = _ordinates(table, points)
        x = np.linspace(number("FIRSTX"), number("LASTX"), len(y))
        _check_abscissas(x, starts if len(y) == points else {}, number("XFACTOR"))
    else:
        pairs = np.array([_number(token) for token in PLAIN_TOKEN.findall(table)]).reshape(-1, 2)
        x, y = pairs[:, 0] * number("XFACTOR"), pairs[:, 1]
    if len(y) != points or not points:
        raise ValueError(f"it declares {points} points but holds {len(y)}")
    unit = unit_in(labels.get("XUNITS", "")) or ("none" if labels.get("XUNITS") else None)
    kind = labels.get("YUNITS", "")
    # Lab values, as lines such as (protein, 12.3, %) below one that names the fields.
    lab = re.findall(
        r"\(\s*<?([^,()<>]+?)>?\s*,\s*([^,()]*?)\s*[,)]", labels.get("CONCENTRATIONS", "")
    )
    values = {name: Column.of([v], place) for name, v in lab if v and (name, v) != ("N", "C")}
    X = y[None] * number("YFACTOR")
    return Scans(X, x, None, values, unit, signal_in(kind), scale_in(kind))


def _check_abscissas(x: Vector, starts: dict[int, float], factor: float) -> None:
    """Raise if a line starts at another position than its place in the table gives it."""
    # Writers round X to its factor, and some are a point off where a line repeats a value.
    slack = abs(factor) + 1.5 * abs(x[-1] - x[0]) / max(len(x) - 1, 1) if starts else 0
    off = [n for n, start in starts.items() if abs(start * factor - x[n]) > slack]
    if off and off[0]:  # where even the first is off, they count something else and check nothing
        raise ValueError(
            f"its X values fail their check: the line at {starts[off[0]] * factor:g} falls at "
            f"{x[off[0]]:.5g} on an even axis. Export it as XYPOINTS or CSV"
        )


def _ordinates(table: str, points: int) -> tuple[Vector, dict[int, float]]:
    """Return the values in lines of the form (X++(Y..Y)), and each line's X by its first point."""
    # E is a digit in the packed forms, and an exponent in the plain one.
    tokens = PACKED_TOKEN if IS_PACKED.search(table) else PLAIN_TOKEN
    values: list[float] = []
    starts = {}
    is_checked = False  # a line that ends in a difference has its last value repeated on the next
    lines = [line for line in table.splitlines() if line.strip()]
    for index, line in enumerate(lines):
        first, *rest = tokens.findall(line) or ["?"]
        new, ends_in_difference = _line(rest, points + 1 - len(values))
        if len(new) > is_checked:
            starts[len(values) - is_checked] = _number(first)
        if is_checked and new:
            # Some writers close the table with a zero in place of the check.
            is_closing = index == len(lines) - 1 and new == [0]
            if not math.isclose(new.pop(0), values[-1], abs_tol=1e-6) and not is_closing:
                raise ValueError(f'its own check fails at the line "{line[:30]}"')
        values += new
        is_checked = ends_in_difference
    return np.array(values), starts


def _line(tokens: list[str], room: int) -> tuple[list[float], bool]:
    values: list[float] = []
    step = None
    for token in tokens:
        if token[0] not in DIFFERENCE and token[0] not in REPEAT:
            values.append(_number(token))
            step = None
        elif not values:
            raise ValueError("a line starts with a difference or a count")
        elif token[0] in DIFFERENCE:
            step = _number(token)
            values.append(values[-1] + step)
        else:
            count = int(_number(token))
            if len(values) + count - 1 > room:
                raise ValueError("it holds more points than it declares")
            last = values[-1]
            values += [last + (step or 0) * n for n in range(1, count)]
    return values, step is not None


def _number(token: str) -> float:
    if token[0] in DIGITS:
        return float(f"{DIGITS[token[0]]}{token[1:]}")
    return math.nan if token == "?" else float(token)
