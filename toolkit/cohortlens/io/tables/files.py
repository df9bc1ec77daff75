"""From a path to lines of text: compression, archives, size limits and UTF-8."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, cast
from unicodedata import normalize

from cohortlens.errors import InputError, some_of
from cohortlens.io import limits

PathLike = str | os.PathLike[str]

_BLOCK_BYTES = 1 << 20
_SHEET = re.compile(r"(.+\.xls[xm](?:\.gz)?)#(.+)", re.IGNORECASE)
_SUFFIXES = re.compile(r"(\.(gz|zip|csv|tsv|txt|tab|xlsx|xlsm|gct|h5ad))+$", re.IGNORECASE)
_UNREADABLE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)


class Extent(NamedTuple):
    size: int
    lines: int


@dataclass(frozen=True)
class Source:
    """A file, a member of a zip archive, or a sheet of a workbook. Nothing is unpacked to disk."""

    path: Path
    member: str | None = None
    sheet: str | None = None

    def __str__(self) -> str:
        part = self.member or self.sheet
        return f"{self.path} ({part})" if part else str(self.path)

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    @property
    def stem(self) -> str:
        return self.sheet or _SUFFIXES.sub("", self.name)

    def has_suffix(self, *suffixes: str) -> bool:
        return self.name.lower().removesuffix(".gz").endswith(suffixes)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes."""
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    stream = stack.enter_context(archive.open(self.member))
                magic = stream.read(2)
                stream.seek(0)
                if magic == b"\x1f\x8b":
                    stream = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=stream)))
                yield stream
        except PermissionError:
            raise InputError(f"{self} may not be read. Check the file's permissions.") from None
        except _UNREADABLE as error:
            raise InputError(
                f"{self} is damaged or cut short ({error}). Copy or download it again."
            ) from None

    @cached_property
    def is_zip(self) -> bool:
        with self.open() as stream:
            return stream.read(4) == b"PK\x03\x04"

    def measure(self) -> Extent:
        """One quick pass over the unpacked bytes, which refuses what is past a limit."""
        limits.enforce(self.path.stat().st_size, limits.UNPACKED_BYTES, "bytes", self)
        size = lines = unbroken = 0
        with self.open() as stream:
            for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
                ends = block.count(b"\n")
                if b"\r" in block:
                    ends += block.count(b"\r") - block.count(b"\r\n")
                size, lines = size + len(block), lines + ends
                unbroken = 0 if ends else unbroken + len(block)
                limits.enforce(size, limits.UNPACKED_BYTES, "bytes after unpacking", self)
                limits.enforce(lines, limits.LINES, "lines", self)
                limits.enforce(unbroken, limits.LINE_BYTES, "bytes on one line", self)
        return Extent(size, lines + 1)

    def lines(self) -> Iterator[str]:
        not_text = InputError(
            f"{self} is not UTF-8 text. Open it in a spreadsheet or an editor, and save it as "
            "'CSV UTF-8', as UTF-8 text or as an .xlsx workbook."
        )
        with self.open() as stream:
            try:
                for line in io.TextIOWrapper(stream, encoding="utf-8-sig"):
                    if "\0" in line:
                        raise not_text
                    # macOS spells accents as two characters, and names must match across files.
                    yield normalize("NFC", line)
            except UnicodeDecodeError:
                raise not_text from None

    def members(self) -> dict[str, int]:
        """The files in a zip archive, with their unpacked sizes."""
        with self.open() as stream, zipfile.ZipFile(stream) as archive:
            entries = archive.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{self} is locked with a password. Unpack it first.")
        return {
            entry.filename: entry.file_size
            for entry in entries
            if not entry.is_dir() and not entry.filename.startswith("__MACOSX/")
        }

    @cached_property
    def is_workbook(self) -> bool:
        return self.is_zip and "xl/workbook.xml" in self.members()


def locate(path: PathLike) -> Source:
    """A file or folder that exists. `book.xlsx#Name` picks a sheet."""
    text, sheet = os.fspath(path), None
    if re.match(r"(https?|ftp|s3|gs)://", text):
        raise InputError(f"{text} is an address. Download the file, and give its path.")
    if with_sheet := _SHEET.fullmatch(text):
        text, sheet = with_sheet.groups()
    found = Path(text).expanduser()
    if not text or not os.path.exists(found):  # noqa: PTH110 - False for an impossible name too
        raise InputError(f"There is no file '{text}'. {_hint(found)}")
    return Source(found, sheet=sheet)


def single_file(path: PathLike) -> Source:
    """The one file that a path means, looking inside a zip archive that holds just one."""
    source = locate(path)
    if source.path.is_dir():
        names = sorted(entry.name for entry in source.path.iterdir())
        raise InputError(f"{source} is a folder. Name a file in it: {some_of(names) or 'none'}.")
    if not source.is_zip or source.is_workbook:
        return source
    members = source.members()
    if len(members) != 1:
        raise InputError(
            f"{source} holds {len(members):,} files ({some_of(members)}). Unpack it and name "
            "the one to read, or save a spreadsheet as .xlsx."
        )
    return Source(source.path, next(iter(members)))


def as_list(paths: Any) -> list[PathLike]:
    """One path or several, as a list."""
    listed = list(paths) if isinstance(paths, list | tuple) else [paths]
    if not listed or not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError(f"Expected a path or a list of paths, but got {paths!r:.80}.")
    return listed


def _hint(missing: Path) -> str:
    folder = missing.parent
    names = [entry.name for entry in folder.glob("*")] if os.path.isdir(folder) else []  # noqa: PTH112
    if nearest := get_close_matches(missing.name, names, n=1, cutoff=0.75):
        return f"Did you mean '{folder / nearest[0]}'?"
    return "Check the path." if missing.is_absolute() else f"Check the path, from {Path.cwd()}."
