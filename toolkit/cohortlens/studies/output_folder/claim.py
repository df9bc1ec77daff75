"""Take a folder for one run, and make sure that the run would replace only cohortlens's files."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cohortlens.errors import InputError, some_of
from cohortlens.io import locate
from cohortlens.studies.output_folder.names import result_names
from cohortlens.studies.output_folder.summary import read_summary
from cohortlens.studies.output_folder.swap import SUMMARY, undo
from cohortlens.studies.parameters import Parameters

LOCK = ".cohortlens-lock"
WORK_PREFIX = ".cohortlens-unfinished-"
FAILED_NOTEBOOK = "failed.ipynb"
INDEX = "index.html"
# `cohortlens run` claims the folder, tells its kernel where to write, and publishes itself.
FOLDER_VARIABLE = "COHORTLENS_FOLDER"
STAGING_VARIABLE = "COHORTLENS_STAGING"

# No summary lists a failed notebook or a batch's index, so each holds its own checksum.
BLANK_SEAL = "cohortlens-sha256:" + "0" * 64
_SEAL = re.compile(rb"cohortlens-sha256:[0-9a-f]{64}")
_MARK_OF_FORMAT_1 = {
    FAILED_NOTEBOOK: re.compile(rb'"output_path": "[^"]*[/\\]tmp\w{8}[/\\]+executed\.ipynb"'),
    INDEX: re.compile(rb'<title>cohortlens batch</title>.*<main class="overview">', re.DOTALL),
}


def writing_report() -> bool:
    """Whether this is the kernel of `cohortlens run`, with nobody at the keyboard."""
    return STAGING_VARIABLE in os.environ


def check_folder(folder: Path, parameters: Parameters) -> None:
    """Refuse now a folder that saving would refuse later. Nothing is left behind."""
    if not writing_report():
        with claimed(folder):
            replaceable(folder, parameters)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: this cannot be made a folder ({error.strerror}). Choose another."
        ) from None


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`. The system frees the lock of a run that is killed."""
    made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    make_folder(folder)
    lock = FileLock(folder.absolute() / LOCK)
    try:
        with writing_to(folder):
            try:
                lock.acquire(timeout=0)
            except Timeout:
                raise InputError(
                    f"{folder}: this folder is in use by another run. "
                    "Wait for it to end, or choose another output folder."
                ) from None
            clear_work(folder)
        yield
    finally:
        if lock.is_locked:
            with suppress(OSError):  # Windows cannot, and there filelock removes it
                (folder / LOCK).unlink()
            lock.release()
            with suppress(OSError):  # a folder that is no longer empty stays
                for path in made:
                    path.rmdir()


def clear_work(folder: Path) -> None:
    """Remove what runs have staged, after putting back whatever they had moved."""
    for work in folder.glob(f"{WORK_PREFIX}*"):
        undo(folder, work)
        shutil.rmtree(work, ignore_errors=True)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn a failed write into a message."""
    try:
        yield
    except OSError as error:
        what = Path(str(error.filename)).name if error.filename else "the results"
        raise InputError(
            f"{folder}: could not write {what} ({error.strerror or error}). Earlier results are "
            "kept. Close any of them that is open, make room, or choose another output folder."
        ) from None


def replaceable(folder: Path, parameters: Parameters, more: Iterable[str] = ()) -> list[str]:
    """The files of the earlier run in `folder`. Any other file with a result's name is refused."""
    summary = read_summary(folder)
    listed = {SUMMARY: None, **summary["files"]} if summary else {}
    names = {SUMMARY, FAILED_NOTEBOOK, *result_names(parameters.study), *more, *listed}
    present = sorted(name for name in names if os.path.lexists(folder / name))
    results = {(folder / name).resolve() for name in present}
    for _, path in parameters.paths():
        if locate(path).path.resolve() in results:
            raise InputError(
                f"{path}: this input would be overwritten by the results. "
                "Rename it, or choose another output folder."
            )
    with writing_to(folder):
        refuse_foreign(folder, [name for name in present if not _is_ours(folder, name, listed)])
    for inner in {folder / Path(name).parent for name in names}:
        if os.path.lexists(inner) and not (inner.is_dir() and os.access(inner, os.W_OK | os.X_OK)):
            raise InputError(
                f"{inner}: results go here, but it is no folder that you can write to. "
                "Move it, or choose another output folder."
            )
    return present


def refuse_foreign(folder: Path, names: list[str]) -> None:
    if names:
        it, was = ("it", "was") if len(names) == 1 else ("them", "were")
        raise InputError(
            f"{folder}: a run would replace {some_of(names)}, which {was} edited or not written "
            f"by cohortlens. Move or rename {it}, or choose another output folder."
        )


def sealed(text: str) -> bytes:
    """`text`, with its own checksum in the place of `BLANK_SEAL`."""
    content = text.encode()
    seal = f"cohortlens-sha256:{hashlib.sha256(content).hexdigest()}"
    return content.replace(BLANK_SEAL.encode(), seal.encode())


def is_sealed(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    if not _SEAL.search(content):
        return bool(_MARK_OF_FORMAT_1[path.name].search(content))
    return sealed(_SEAL.sub(BLANK_SEAL.encode(), content).decode(errors="replace")) == content


def write_sealed(path: Path, text: str) -> None:
    """Replace the file at `path` in one step, unless it is the user's."""
    draft = path.with_name(f".cohortlens-{path.name}")
    with writing_to(path.parent):
        if os.path.lexists(path) and not is_sealed(path):
            refuse_foreign(path.parent, [path.name])
        try:
            draft.write_bytes(sealed(text))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _is_ours(folder: Path, name: str, listed: dict[str, str | None]) -> bool:
    path = folder / name
    if name not in listed:
        return name == FAILED_NOTEBOOK and is_sealed(path)
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return listed[name] in (None, hashlib.file_digest(file, "sha256").hexdigest())
