"""Importing a folder, with advice that fits the window."""

from pathlib import Path
from typing import TYPE_CHECKING

from lassolab.core import InputError, Progress, silent
from lassolab.storage.merging import MergeSummary
from lassolab.study.file import StudyFile

if TYPE_CHECKING:
    from lassolab.formats.label_columns import Zero

ZEROS: "dict[str, Zero | None]" = {
    "0 is unknown": None,
    "0 is a cluster": "cluster",
    "0 is noise": "noise",
}


def import_folder(
    study: StudyFile, folder: Path, zero: str, keep_first: bool, *, progress: Progress = silent
) -> MergeSummary:
    """Do what `lassolab import` does. ``zero`` is a key of `ZEROS`."""
    from lassolab.formats.label_columns import AmbiguousZeroError

    try:
        return study.import_folder(
            folder, zero=ZEROS[zero], keep_first=keep_first, progress=progress
        )
    except AmbiguousZeroError as error:
        raise InputError(
            f"{error.source} holds the label 0, which may be a cluster or noise. "
            "Choose which beside Import, and import again."
        ) from error
