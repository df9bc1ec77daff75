"""The rows of an Excel sheet, as the text that a CSV file of it would hold."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import Any
from unicodedata import normalize
from xml.etree.ElementTree import ParseError

from cohortlens.errors import InputError, some_of, suggestion
from cohortlens.io import limits
from cohortlens.io.tables.files import Extent, Source


def choose_sheet(source: Source) -> tuple[str, list[str]]:
    """The sheet that was asked for, or else the first that holds a table; and a note on it."""
    with _open(source) as book:
        if source.sheet is not None:
            if source.sheet not in book.sheetnames:
                hint = suggestion(source.sheet, book.sheetnames)
                raise InputError(f"{source.path} has no sheet '{source.sheet}'. {hint}")
            return source.sheet, []
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        widths = {sheet.title: _width(sheet) for sheet in shown}
    filled = [name for name, width in widths.items() if width]
    if not filled:
        raise InputError(f"{source} is empty. Check that the export finished.")
    chosen = next((name for name in filled if widths[name] > 1), filled[0])
    others = [name for name in filled if name != chosen]
    note = (
        f"Sheet '{chosen}' of {source.name} was read, and not {some_of(others)}. "
        f"To read another, give the path as {source.name}#Sheet."
    )
    return chosen, [note] if others else []


def sheet_rows(source: Source, name: str) -> Iterator[tuple[int, list[str]]]:
    with _open(source) as book:
        yield from enumerate(_cells(book[name]), start=1)


def measure(source: Source) -> Extent:
    """The unpacked size, and a bound on any sheet's rows from their closing tags."""
    size = sum(source.members().values())
    limits.enforce(size, limits.DOCUMENT_BYTES, "bytes after unpacking", source)

    def closed_rows(member: str) -> int:
        with archive.open(member) as xml:
            # A tag may straddle two blocks.
            return sum(block.count(b"row>") + 1 for block in iter(partial(xml.read, 1 << 20), b""))

    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        return Extent(size, max(closed_rows(n) for n in archive.namelist() if n.endswith(".xml")))


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    import openpyxl  # a fifth of a second that text files need not pay

    with source.open() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            yield book
        except (KeyError, ParseError) as error:
            raise InputError(f"{source} is damaged ({error}). Save it again from Excel.") from None


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    for values in sheet.iter_rows(values_only=True):
        yield [_text(value) for value in values]


def _width(sheet: Any) -> int:
    return max((sum(map(bool, cells)) for cells in islice(_cells(sheet), 50)), default=0)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return normalize("NFC", str(value))
