"""Delimited text, plain or gzipped, as a sheet."""

import csv
import gzip
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from types import GenericAlias
from typing import Any, TextIO, cast

import msgspec
import numpy as np
from charset_normalizer import from_bytes

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import binary_format
from wavesift.io.readers.tables.cells import SIMPLE, Cell, is_missing
from wavesift.io.readers.tables.sheet import HEAD_ROWS, Block, Parsed, Plan, Row, Sheet

GZIP = b"\x1f\x8b"
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
# One code page only: among so many digits, a few accents pass for Cyrillic or Chinese as well.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
BLOCK = 1 << 18  # characters parsed at a time: few enough to stay in the processor's cache
FIELD = re.compile(r'"((?:[^"]|"")*)"|(\S+)')


@contextmanager
def open_text(path: Path, options: Options) -> Iterator[TextIO]:
    """Yield a file's text, unpacked if it is gzipped. Every reader of text comes this way."""
    with path.open("rb") as raw:
        data: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw
        try:
            if not (encoding := options.encoding or ""):
                # A character cut in half at the end of the sample would rule out its encoding.
                sample = data.read(1 << 22).rstrip(bytes(range(128, 256)))
                data.seek(0)
                fits = from_bytes(sample, cp_isolation=ENCODINGS, threshold=np.inf)  # best first
                # Text is hardly ever sound UTF-8 by chance, however odd its letters look.
                encoding = max(
                    fits, key=lambda t: t.encoding == "utf_8" and "\0" not in str(t)
                ).encoding
            with TextIOWrapper(data, encoding) as file:
                yield file
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{path} is damaged and cannot be unpacked: {error}.") from None
        except UnicodeError as error:
            raise InputError(
                f"{path} is not all {encoding} text ({error}). State its {options.flag}encoding, "
                "such as cp1252."
            ) from None


def unpacked_size(path: Path) -> float:
    """Return the length of a file's text, for a gzipped one as estimated from its start."""
    with path.open("rb") as file:
        start = file.read(1 << 14)
    if not start.startswith(GZIP):
        return path.stat().st_size
    try:
        return path.stat().st_size * len(zlib.decompressobj(31).decompress(start)) / len(start)
    except zlib.error:
        return 0  # reading it will name the damage


def find_separator(lines: list[str]) -> str:
    """Return the separator that leaves the most text as well-formed numbers."""
    lines = [line[:1000].strip("\n") for line in lines if line.strip() and line[0] != "#"]
    sample = lines[:: len(lines) // 10 + 1] + lines[-2:]
    is_one_name = lines and not re.search(r"[,;\t|]|^[\d\s.+-]+$", lines[0])
    if is_one_name and all(
        is_missing(line) or SIMPLE.fullmatch(line.strip()) for line in lines[1:]
    ):
        return ";"  # one named column, in which any comma is a decimal mark

    def merit(separator: str) -> tuple[int, int]:
        split = [line.split(separator) for line in sample if separator in line]
        cells = (cell.strip(' "') for row in split for cell in row)
        return sum(len(cell) for cell in cells if SIMPLE.fullmatch(cell)), len(split)

    merits = {separator: merit(separator) for separator in "\t;|,"}
    best = max(merits, key=merits.__getitem__)
    if best != "," and merits[best][0]:
        return best
    # Ids such as "Plot 12" hold spaces too, so these must part two numbers to count.
    words = (line.split() for line in sample)  # "301," is followed by a separator, not a mark
    rows = [[cell for cell in row if SIMPLE.fullmatch(cell) and cell[-1] != ","] for row in words]
    in_numbers = sum(len(cell) for row in rows if len(row) > 1 for cell in row)
    is_rare = merits[best][1] <= len(sample) / 4 and merits[best][0] <= sum(map(len, rows))
    return " " if in_numbers > merits[best][0] or is_rare else best


class Lines:
    """A text, split into lines and then cells, with count kept of the lines."""

    def __init__(self, name: str, file: TextIO) -> None:
        self.name, self.file = name, file
        self.count = 0
        self.separator = ","
        self.notes: list[str] = []

    def sheet(self, options: Options) -> Sheet:
        """Return the sheet, whose rows can be read for as long as the file is open."""
        lines: list[str] = []
        size = 0
        while len(lines) < (HEAD_ROWS if size < BLOCK else 12) and (line := self._line()):
            lines.append(line.removeprefix("\ufeff"))
            size += len(line)
        # Instruments pad a few fields with NUL, but no text has a control code on every line.
        if sum(len(re.findall("\0+|[\1-\x08]", line[:2000])) for line in lines[:30]) > 30:
            raise binary_format(self.name)
        hint = re.fullmatch(r'"?sep=(.)"?\s*', lines[0]) if lines else None
        stated = (options.separator or (hint[1] if hint else "")).replace("\\t", "\t")
        self.separator = SEPARATORS.get(stated, stated) or find_separator(lines)
        if len(self.separator) != 1:
            raise InputError(f"{options.flag}separator takes a character, or tab or space.")
        self.count = int(bool(hint))
        head = self._rows(lines[self.count :])
        if not stated and self.separator != "," and any(len(row.cells) > 1 for row in head):
            word = next(word for word, mark in SEPARATORS.items() if mark == self.separator)
            self.notes.append(Routine(f"{word}s between cells"))
        if not options.encoding and not self.file.encoding.startswith("utf"):
            self.notes.append(f"text taken as {self.file.encoding} ({options.flag}encoding)")
        return Sheet(self.name, head, self._rest, self.separator, self.notes)

    def _line(self) -> str:
        line = self.file.readline(sizes.LINE_CHARACTERS + 1)
        sizes.check_size(f"{self.name}: a line", len(line), sizes.LINE_CHARACTERS, "characters")
        return line

    def _rest(self, plan: Plan | None) -> Iterator[Block]:
        while text := self.file.read(BLOCK):
            # BytesIO finds line ends several times faster than str.split does.
            lines = list(map(bytes.decode, BytesIO(text.encode())))
            lines[-1] += "" if text.endswith("\n") else self._line()
            parsed = None
            if plan and lines[-1].endswith("\n"):
                parsed = _parse_quickly(lines, self.count + 1, self.separator, plan)
            if parsed:
                self.count += len(lines)
            yield parsed or self._rows(lines)

    def _rows(self, lines: list[str]) -> list[Row]:
        rows = []
        remaining = iter(lines)
        separator, padding = self.separator, f'{self.separator} \t\n\xa0"\0\x1a'
        for line in remaining:
            self.count += 1
            if not line.strip(padding):
                continue
            number = self.count
            if '"' in line:
                cells = self._quoted(line, remaining)
            else:
                cells = line.split() if separator == " " else line.rstrip("\n").split(separator)
            rows.append(Row(number, cast(list[Cell], cells)))
            if not line.endswith("\n") and _ends_early(rows):
                self.notes.append(
                    f'row {number} stops at "{cells[-1]}": check that the file was not cut short'
                )
        return rows

    def _quoted(self, line: str, remaining: Iterator[str]) -> list[str]:
        if self.separator == " ":
            return [bare or quoted.replace('""', '"') for quoted, bare in FIELD.findall(line)]
        # Only a quote left open may take in further lines, and then it has to close properly.
        is_open = line.count('"') % 2 == 1
        lines = chain([line], remaining, iter(self._line, "")) if is_open else iter([line])
        ended = (text.removesuffix("\n") + "\n" for text in lines)
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=is_open)
        try:
            cells = next(reader)
        except csv.Error:
            raise InputError(
                f"{self.name}, row {self.count}: a quotation mark is never closed."
            ) from None
        self.count += reader.line_num - 1
        return cells


def _ends_early(rows: list[Row]) -> bool:
    """Return whether the last row stops within a number, to judge by the rows above it."""
    last = cast(list[str], rows[-1].cells)
    above = [cast(list[str], row.cells) for row in rows[1:-1][-5:]]  # the first may be a header
    return bool(above and SIMPLE.fullmatch(last[-1])) and all(
        (len(last), len(last[-1])) < (len(cells), len(cells[-1])) for cells in above
    )


def _parse_quickly(lines: list[str], first: int, separator: str, plan: Plan) -> Parsed | None:
    """Return the lines parsed if they are all regular, and None to have them read cell by cell.

    A run of plain numbers is a JSON array but for its brackets. msgspec reads those exactly,
    and is the one parser that keeps pace at any width: benchmarks/reading.py times the others.
    """
    before, count = plan.measured[0], len(plan.measured)
    after = plan.width - before - count
    if plan.measured[-1] != before + count - 1 or plan.decimal.mark is None:
        return None
    split_at = None if separator == " " else separator
    decode, pack = _decoder(count).decode, struct.Struct(f"{count}d").pack
    try:
        *left, runs = zip(*[line.split(split_at, before) for line in lines], strict=True)
        right: list[Any] = []
        if after:
            runs, *right = zip(
                *[run.rstrip("\n").rsplit(split_at, after) for run in runs], strict=True
            )
        if len(left) != before or len(right) != after:
            return None
        if separator != "," or plan.decimal.mark == ",":
            runs = tuple(_with_commas(run, split_at, plan.decimal.mark) for run in runs)
        values = b"".join([pack(*decode(f"[{run}]")) for run in runs])
        others = [_unquoted(cells) for cells in left + right]
    except ValueError:
        return None
    X = np.frombuffer(values).reshape(len(lines), count)
    return Parsed(range(first, first + len(lines)), X, dict(zip(plan.others, others, strict=True)))


@lru_cache(maxsize=4)
def _decoder(count: int) -> msgspec.json.Decoder[Any]:
    """Return a decoder of exactly so many numbers, which is a fifth faster than one of a list."""
    return msgspec.json.Decoder(GenericAlias(tuple, (float,) * count))


def _with_commas(run: str, separator: str | None, mark: str) -> str:
    if ("." if mark == "," else ",") in run:
        raise ValueError("the other decimal mark")
    run = run.replace(",", ".")
    return run.replace(separator, ",") if separator else ",".join(run.split())


def _unquoted(cells: tuple[str, ...]) -> tuple[str, ...]:
    if '"' not in "".join(cells):
        return cells
    bare = tuple(cell[1:-1] if cell[1:] and cell[0] == cell[-1] == '"' else cell for cell in cells)
    if '"' in "".join(bare):
        raise ValueError("quoting that needs the csv module")
    return bare
