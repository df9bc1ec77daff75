"""The files that the form can use: those beside the notebook, and those that are uploaded."""

import filecmp
import os
from itertools import chain, count, islice
from pathlib import Path, PureWindowsPath
from uuid import uuid4

from cohortlens.errors import InputError
from cohortlens.io import limits
from cohortlens.io.karyotypes import mitelman
from cohortlens.io.karyotypes.iscn import cut_place, is_karyotype
from cohortlens.io.tables.files import locate, single_file
from cohortlens.io.tables.grid import Grid

UPLOADS = "uploads"
MOST_LISTED = 500


def files_in(folder: Path) -> list[str]:
    """The files and folders beside the notebook, and what those folders hold. Uploads lead."""

    def entries(place: Path) -> list[Path]:
        if not place.is_dir() or not os.access(place, os.R_OK | os.X_OK):
            return []
        found = (path for path in place.iterdir() if not path.name.startswith((".", "__")))
        return sorted(path for path in found if path.suffix not in (".ipynb", ".html", ".py"))

    near = [path for path in entries(folder) if path.name not in (UPLOADS, "results")]
    near = [path for path in near if path.is_file() or entries(path)]
    paths = chain(entries(folder / UPLOADS), near, *map(entries, near))
    return [path.relative_to(folder).as_posix() for path in islice(paths, MOST_LISTED)]


def study_for(path: Path) -> str:
    """The study that suits a cohort's file, judged by its first rows."""
    source = locate(path)
    if mitelman.dump_tables(source):
        return "karyotype"
    is_many = path.is_dir() or (not source.is_workbook and len(source.members()) > 1)
    if is_many or source.has_suffix(".h5ad"):
        return "sarcoma"
    grid = Grid(single_file(path))
    # A table of expression may name its samples by karyotype, in comments or in its header.
    rows = [row for row in grid.head if not row.is_comment]
    found = (
        any(map(is_karyotype, row.cells)) or cut_place(grid, row) is not None
        for row in rows[1:] or rows
    )
    return "karyotype" if any(found) else "sarcoma"


class Upload:
    """A file that arrives in pieces. It gets its name once it is whole, and replaces no other."""

    def __init__(self, folder: Path, name: str, size: int) -> None:
        self.name, self.size = PureWindowsPath(name).name.lstrip(".") or "upload", size
        limits.enforce(size, limits.UNPACKED_BYTES, "bytes", self.name)
        self.part = folder / UPLOADS / f".{uuid4().hex}.part"
        self.part.parent.mkdir(exist_ok=True)
        self.part.touch()
        self.received = 0

    def add(self, piece: bytes, start: int) -> None:
        if start != self.received:
            raise InputError(f"A part of {self.name} was lost on the way. Upload it again.")
        with self.part.open("ab") as file:
            self.received += file.write(piece)

    def finish(self) -> Path:
        stem, dot, suffixes = self.name.partition(".")
        names = chain([self.name], (f"{stem}-{number}{dot}{suffixes}" for number in count(2)))
        paths = map(self.part.with_name, names)
        free = (p for p in paths if not p.exists() or filecmp.cmp(p, self.part, shallow=False))
        return self.part.replace(next(free))

    def discard(self) -> None:
        self.part.unlink(missing_ok=True)
