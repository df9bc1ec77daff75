"""Which files a path stands for, so that a run can record their checksums."""

from pathlib import Path
from typing import Any

from cohortlens.io.expression.folder import sample_files
from cohortlens.io.karyotypes.mitelman import dump_tables
from cohortlens.io.networks.read import string_info_beside
from cohortlens.io.tables.files import is_path, locate


def input_files(path: Any) -> list[Path]:
    """The files that are read for a file, a folder or a list. An object in memory has none."""
    files: list[Path] = []
    for source in map(locate, filter(is_path, path if isinstance(path, list | tuple) else [path])):
        if tables := dump_tables(source):
            files += [table.path for table in tables.values()]
        elif source.path.is_dir():
            files += [sample.path for sample in sample_files(source.path)[0]]
        else:
            files += filter(None, [source.path, string_info_beside(source.path)])
    return list(dict.fromkeys(files))
