"""Find a public study's files in a folder, or download them, and check each against its hash."""

import csv
import hashlib
import logging
import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

import platformdirs

from lassolab.compute.threads import thread_map
from lassolab.core import InputError, LassolabError, Progress, track
from lassolab.core.files import PathLike

MANIFEST = Path(__file__).with_name("manifest.csv")

_TIMEOUT_SECONDS = 30


class PublishedFile(NamedTuple):
    number: int  # its place among the study's files, from 1
    path: Path


class _Listed(NamedTuple):
    path: str  # within the repository
    size: int
    sha256: str


def find_files(
    name: str, address: str, source: PathLike | None, progress: Progress
) -> list[PublishedFile]:
    """The study's files on this computer, all checked. A folder may hold only some of them."""
    with MANIFEST.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["study"] == name]
    files = [_Listed(row["path"], int(row["bytes"]), row["sha256"]) for row in rows]
    if source is None:
        mirror = os.environ.get("LASSOLAB_MIRROR")
        source = f"{mirror.rstrip('/')}/{name}" if mirror else address
    if isinstance(source, str) and source.startswith(("http://", "https://")):
        cache = os.environ.get("LASSOLAB_CACHE") or platformdirs.user_cache_dir("lassolab", False)
        folder = Path(cache, "public", name)
        folder.mkdir(parents=True, exist_ok=True)
        download = partial(_download, source.rstrip("/"), folder)
        paths = thread_map(download, files, f"Downloading {name}", progress)
        return [PublishedFile(number, path) for number, path in enumerate(paths, 1)]
    return _from_folder(name, Path(source), files, progress)


def _from_folder(
    name: str, folder: Path, files: list[_Listed], progress: Progress
) -> list[PublishedFile]:
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Give a copy of the repository of {name}.")
    found = []
    for number, listed in enumerate(track(files, "Checking files", progress), 1):
        if (path := folder / listed.path).is_file():
            is_whole = path.stat().st_size == listed.size
            if not is_whole or hashlib.sha256(path.read_bytes()).hexdigest() != listed.sha256:
                raise InputError(
                    f"{path} has the wrong checksum: it is not the file that the authors "
                    "published. Copy it again."
                )
            found.append(PublishedFile(number, path))
    if not found:
        raise InputError(f"{folder} holds no file of {name}, such as {files[0].path}.")
    if len(found) < len(files):
        notice = "%s holds only %d of the %d files of %s, so this is a part of that study."
        logging.getLogger(__name__).warning(notice, folder, len(found), len(files), name)
    return found


def _download(address: str, folder: Path, listed: _Listed) -> Path:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)  # or it prints a line for each file
    url = f"{address}/{listed.path}"
    # The repositories' own folders would pass Windows' limit on the length of a path.
    target = folder.joinpath(*listed.path.split("/")[-2:])
    target.parent.mkdir(exist_ok=True)
    downloader = partial(_copy, listed.size)
    try:
        pooch.retrieve(
            url, f"sha256:{listed.sha256}", target.name, target.parent, downloader=downloader
        )
    except OSError as error:  # as all of the errors of requests are
        raise LassolabError(
            f"Cannot download {url}: {_first_cause(error)}. Check the network and try again: "
            "finished files are kept. Or copy the repository, and name that folder with --from."
        ) from error
    except ValueError as error:
        raise LassolabError(
            f"{url} has the wrong checksum: it is not the file that the authors published, and "
            "was not kept. A proxy or a login page may be in the way."
        ) from error
    return target


def _copy(size: int, url: str, target: str, _: object) -> None:
    """Unlike pooch's own downloader, this stops past the size and closes a failed connection."""
    import requests

    with (
        requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response,
        Path(target).open("wb") as file,
    ):
        response.raise_for_status()
        for chunk in response.iter_content(2**16):
            file.write(chunk)
            if file.tell() > size:
                break


def _first_cause(error: BaseException) -> str:
    """The system's own words, such as "Connection refused", without the layers round them."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(getattr(error, "strerror", None) or error).partition(" for url")[0]
