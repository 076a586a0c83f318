"""A report's folder. A new report takes the place of the last one, and of nothing else.

A list of checksums tells the files that a report wrote from the user's own, and from those that
the user has edited since.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lassolab.core import InputError
from lassolab.core.files import writing_folder

PAGE = "index.html"
FIGURES = "figures"
SET_FIGURES = f"{FIGURES}/sets"
TABLES = "tables"

_LIST = "report-files.json"


@contextmanager
def replacing_report(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder to fill. If the block succeeds, it replaces any earlier report.

    The earlier page goes first and the new page comes last, so a page never stands beside another
    report's figures. The list comes first, so it covers whatever an interruption leaves.
    """
    with (
        writing_folder(folder) as last,
        writing_folder(folder) as scratch,
        writing_folder(folder) as first,
    ):
        _refuse_others(folder, [PAGE], _earlier_files(folder))  # before the long work
        yield scratch
        checksums = {name: _checksum(scratch / name) for name in _report_like_files(scratch)}
        (first / _LIST).write_text(json.dumps({"sha256": checksums}, indent=1), encoding="utf-8")
        (scratch / PAGE).replace(last / PAGE)

        earlier = _earlier_files(folder)
        _refuse_others(folder, list(checksums), earlier)
        for name in earlier:
            (folder / name).unlink()


def _report_like_files(folder: Path) -> list[str]:
    """The files that stand where a report puts its own, the page first."""
    parts = (path for part in (FIGURES, SET_FIGURES, TABLES) for path in (folder / part).glob("*"))
    paths = [folder / PAGE, *sorted(parts)]
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def _earlier_files(folder: Path) -> dict[str, str]:
    """The earlier report's files that are still there, with their checksums."""
    if not (folder / _LIST).exists():
        return {}
    try:
        listed = dict(json.loads((folder / _LIST).read_bytes())["sha256"])
    except (LookupError, OSError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder / _LIST} is not a readable list of a report's files. Choose another folder."
        ) from error
    earlier = {name: listed[name] for name in _report_like_files(folder) if name in listed}
    for name, checksum in earlier.items():
        if _checksum(folder / name) != checksum:
            raise InputError(
                f"{folder / name} was edited after the last report wrote it, and would be lost. "
                "Rename or delete it, or choose another folder."
            )
    return earlier


def _refuse_others(folder: Path, names: list[str], earlier: dict[str, str]) -> None:
    """Refuse to replace what is not the earlier report's."""
    for name in (FIGURES, SET_FIGURES, TABLES):
        if (folder / name).is_file():
            raise InputError(
                f"{folder / name} is a file, where a report needs a folder. Rename it."
            )
    ours = set(earlier.values())  # known by content, as a disk may ignore a name's letter case
    for path in (folder / name for name in names):
        if path.is_dir() or (path.exists() and _checksum(path) not in ours):
            raise InputError(
                f"{path} is not from an earlier report, and would be overwritten. "
                "Rename it, or choose another folder."
            )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
