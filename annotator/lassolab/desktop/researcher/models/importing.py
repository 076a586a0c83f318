"""Taking in a folder or a published study, as jobs for the window."""

from pathlib import Path
from typing import Any

from lassolab.core import Progress, silent
from lassolab.core.files import refuse_existing
from lassolab.formats.options import UnclearFileError
from lassolab.storage.merging import MergeSummary
from lassolab.study import Study


def import_folder(
    study: Study, folder: Path, *, progress: Progress = silent, **options: Any
) -> MergeSummary | UnclearFileError:
    """Do what `lassolab import` does. A doubt about a file is returned, as a question to ask."""
    try:
        return study.import_folder(folder, progress=progress, **options)
    except UnclearFileError as question:
        return question


def fetch_new_study(path: Path, name: str, *, progress: Progress = silent) -> Study:
    """Do what `lassolab fetch` does, but never to a study that is already there."""
    refuse_existing(path)
    Study.fetch(path, name, progress=progress)
    return Study(path)
