"""A report's folder. A new report takes the place of the last one, and of nothing else."""

import hashlib
import json
from contextlib import AbstractContextManager
from pathlib import Path

from lassolab.core import InputError
from lassolab.core.files import replacing_folder

PAGE = "index.html"
FIGURES = "figures"
SET_FIGURES = f"{FIGURES}/sets"
PICTURES = f"{FIGURES}/pictures"
TABLES = "tables"

_FIRST_LIST = "report-files.json"  # of checksums, as version 0.1 wrote it


def replacing_report(folder: Path, owner: str) -> AbstractContextManager[Path]:
    """Yield a scratch folder to fill. If all goes well, it replaces the study's last report."""
    for name in (FIGURES, SET_FIGURES, PICTURES, TABLES):
        if (folder / name).is_file():
            raise InputError(f"{folder / name} is a file, where a report needs a folder. Move it.")
    return replacing_folder(
        folder, owner=owner, kind="report", earlier=_first_version_files, reserved=[PAGE]
    )


def _first_version_files(folder: Path) -> list[str]:
    """The files of such a report. They hold people's codes, so none may stay beside a new one."""
    if not (folder / _FIRST_LIST).exists():
        return []
    try:
        listed = dict(json.loads((folder / _FIRST_LIST).read_bytes())["sha256"])
    except (LookupError, OSError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder / _FIRST_LIST} is not a readable list of a report's files. "
            "Choose another folder."
        ) from error
    parts = (path for part in (FIGURES, SET_FIGURES, TABLES) for path in (folder / part).glob("*"))
    present = (path.relative_to(folder).as_posix() for path in [folder / PAGE, *parts])
    names = [name for name in present if name in listed and (folder / name).is_file()]
    for name in names:
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != listed[name]:
            raise InputError(
                f"{folder / name} has been changed since the last report, so it is not replaced. "
                "Move it elsewhere, or choose another folder."
            )
    return [*names, _FIRST_LIST]
