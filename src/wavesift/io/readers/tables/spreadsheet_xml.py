"""Mending, in a copy of an xlsx or ods file, the two things that calamine would get wrong."""

import re
from collections.abc import Callable
from decimal import Decimal
from io import BytesIO
from itertools import pairwise
from zipfile import ZipFile

FAR = 10_000  # so many empty rows are no part of a table, yet calamine gives each cell 32 bytes
FEW = 20  # cells that can have strayed there; more are a table, and are read
ODS_PERCENTAGE = re.compile(
    rb'(<table:table-cell(?=[^>]*"percentage")[^>]*) office:value="([-\d.eE+]+)"'
)


def mended(archive: ZipFile, notes: list[str]) -> BytesIO:
    """Return the workbook with percentages written out as in CSV, and without stray cells."""
    names = archive.namelist()
    styles = _percent_styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in names else []
    percentage = rb'(<c r="\w+") s="(?:%b)"(?: t="n")?>(?:<f[^<]*(?:</f>)?)?<v>([-\d.eE+]+)</v>'
    result = BytesIO()
    with ZipFile(result, "w") as copy:
        for name in names:
            xml = archive.read(name)
            if name == "content.xml":
                xml = ODS_PERCENTAGE.sub(_shown(b'%b office:string-value="%b"'), xml)
            elif name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = _without_strays(xml, notes)
                cell = _shown(b'%b t="str"><v>%b</v>')
                xml = re.sub(percentage % b"|".join(styles), cell, xml) if styles else xml
            copy.writestr(name, xml)
    result.seek(0)
    return result


def _shown(form: bytes) -> Callable[[re.Match[bytes]], bytes]:
    return lambda cell: form % (cell[1], f"{Decimal(repr(float(cell[2]))).scaleb(2):f}%".encode())


def _percent_styles(xml: bytes) -> list[bytes]:
    """Return the styles that show a number as a percentage. Formats 9 and 10 are built in."""
    own = re.findall(rb'<numFmt numFmtId="(\d+)" formatCode="([^"]*)"', xml)
    literal = re.compile(rb"&quot;.*?&quot;|[\\_*].")  # a % in these is only printed
    formats = {b"9", b"10", *(number for number, code in own if b"%" in literal.sub(b"", code))}
    cell_styles = xml.partition(b"<cellXfs")[2].partition(b"</cellXfs")[0]
    used = re.findall(rb'<xf\b(?:[^>]*?numFmtId="(\d+)")?', cell_styles)
    return [b"%d" % n for n, number in enumerate(used) if number in formats]


def _without_strays(xml: bytes, notes: list[str]) -> bytes:
    for above, row in pairwise(re.finditer(rb'<row r="(\d+)"', xml)):
        if int(row[1]) - int(above[1]) > FAR:
            filled = xml.count(b"</v>", row.start()) + xml.count(b"</is>", row.start())
            if 0 < filled <= FEW:
                notes.append(f"left out {filled} stray cell(s) from row {int(row[1]):,} on")
                return xml[: row.start()] + xml[xml.index(b"</sheetData>") :]
    return xml
