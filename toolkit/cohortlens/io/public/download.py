"""Download a public data set once, check it, and keep it in a cache folder."""

import os
import shutil
import tarfile
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cohortlens.errors import InputError, suggestion
from cohortlens.io import limits
from cohortlens.io.public.datasets import DATASETS, Download
from cohortlens.io.tables.files import Source

_TIMEOUT_SECONDS = 60


def cache_folder() -> Path:
    """`COHORTLENS_CACHE`, or else the system's usual place for caches."""
    import pooch  # brings in requests, which reading a local file should not wait for

    return Path(os.environ.get("COHORTLENS_CACHE") or pooch.os_cache("cohortlens")).expanduser()


def fetch(name: str, roles: Collection[str] | None = None) -> dict[str, Path]:
    """The files of a data set by role, downloaded unless they are in the cache already."""
    if name.lower() not in DATASETS:
        raise InputError(f"There is no public data set '{name}'. {suggestion(name, DATASETS)}")
    files = DATASETS[name.lower()].files
    return {role: _fetch_file(files[role]) for role in files if roles is None or role in roles}


def _fetch_file(file: Download) -> Path:
    path = cache_folder() / file.name
    mirror = os.environ.get("COHORTLENS_MIRROR")
    url = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.url
    try:
        if path.exists():  # perhaps put there by hand
            _check(path, file)
        else:
            _download(url, path, file)
        return _unpack(path, file) if file.name.endswith(".tar.gz") else path
    except (OSError, InputError, tarfile.TarError) as error:
        failed = f"{path} cannot be used" if path.exists() else f"{file.name} was not downloaded"
        raise InputError(
            f"{failed}: {_cause(error)}. Download {url} by hand, save it as {path}, and run again."
        ) from None


def _download(url: str, path: Path, file: Download) -> None:
    import pooch

    def download_and_check(url: str, temporary: str, cache: Any) -> None:
        # pooch gives the file its real name only if this returns.
        get = pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT_SECONDS, chunk_size=1 << 16)
        with Path(temporary).open("wb") as output:
            get(url, _Capped(output), cache)
        _check(Path(temporary), file)

    cache = pooch.create(path.parent, "", registry={file.name: None}, urls={file.name: url})
    cache.fetch(file.name, downloader=download_and_check)


class _Capped:
    """A file that refuses to grow past the size limit."""

    def __init__(self, output: Any) -> None:
        self._output = output
        self.flush = output.flush

    def write(self, block: bytes) -> None:
        limits.enforce(self._output.tell() + len(block), limits.UNPACKED_BYTES, "bytes", "it")
        self._output.write(block)


def _check(path: Path, file: Download) -> None:
    """Refuse an error page, and a compressed file that does not unpack to its end."""
    source = Source(path)
    try:
        with source.open() as stream:
            top = stream.read(1 << 16)
        if top.lstrip().startswith(b"<"):
            raise InputError("it is a web page, and not the data")
        if file.name.endswith(".zip"):
            expected = any(member.endswith(file.expect) for member in source.members())
        else:
            source.measure()
            is_tar = file.name.endswith(".tar.gz")
            expected = top[257:262] == b"ustar" if is_tar else file.expect.encode() in top
    except InputError as error:
        raise InputError(str(error).replace(str(path), "it")) from None
    if not expected:
        raise _not_expected(file)


def _unpack(path: Path, file: Download) -> Path:
    """Copy out the one wanted file. No name in the archive is ever used as a path."""
    target = path.with_name(file.expect)
    if target.exists() and target.stat().st_mtime == path.stat().st_mtime:
        return target
    with tarfile.open(path) as archive, TemporaryDirectory(dir=path.parent) as folder:
        wanted = (m for m in archive if m.isfile() and m.name.rpartition("/")[2] == file.expect)
        member = next(wanted, None)
        if member is None or (content := archive.extractfile(member)) is None:
            raise _not_expected(file)
        limits.enforce(member.size, limits.UNPACKED_BYTES, "bytes after unpacking", "it")
        partial = Path(folder) / file.expect
        with partial.open("wb") as output:
            shutil.copyfileobj(content, output)
        shutil.copystat(path, partial)  # the date of the download
        partial.replace(target)
    return target


def _not_expected(file: Download) -> InputError:
    return InputError(f"it lacks '{file.expect}', so it is not the expected file")


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke off before the end"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server could not be reached"
    if isinstance(error, tarfile.TarError):
        return "it is not a tar archive"
    return str(error).partition(". ")[0]
