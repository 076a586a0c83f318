"""Open one of the windows, from a command or a script."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lassolab.compute.garbage import gc_paused
from lassolab.core.errors import InputError
from lassolab.core.files import PathLike
from lassolab.desktop.display import check_display

if TYPE_CHECKING:
    from lassolab.study.file import StudyFile
    from lassolab.study.labeling import OwnLabeling

_log = logging.getLogger(__name__)


def default_study_path() -> Path:
    """Where the study is kept that ``lassolab`` opens when it is given none."""
    from platformdirs import user_data_path

    return user_data_path("lassolab", appauthor=False) / "study.db"


def open_default_study() -> None:
    """Open the default study, making it on first use.

    An interrupted participant resumes first. Otherwise, once anyone has taken part, the window is
    the researcher's.
    """
    check_display()
    with _starting():
        from lassolab.storage.database import discard_unfinished
        from lassolab.study.file import StudyFile
        from lassolab.study.participation.station import Station

    path = default_study_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    discard_unfinished(path)
    with StudyFile.open(path) if path.exists() else StudyFile.create(path) as study:
        _log.info("The study is %s", path)
        interrupted = Station(study).interrupted()
        if interrupted or not study.participant_progress():
            _run(study, interrupted.code if interrupted else None)
        else:
            open_researcher(path)


def open_researcher(path: PathLike | None = None) -> None:
    """Show the researcher's window, and return when it has closed.

    Long jobs run in a second process, so a script must call this under ``if __name__ == …``.
    """
    check_display()
    with _starting():
        from lassolab.study import Study

        if path is None and default_study_path().exists():
            path = default_study_path()
        study = None if path is None else Study(path)
        from lassolab.desktop.application import application, run
        from lassolab.desktop.researcher.window import ResearcherWindow

    application()
    run(ResearcherWindow(study))


def open_session(path: PathLike, code: str | None = None, group: str = "") -> None:
    """Show the participant's window on a study, and return when it has closed."""
    check_display()
    with _starting():
        from lassolab.study.file import StudyFile

    with StudyFile.open(path) as study:
        _run(study, code, group)


def open_labeling(work: "OwnLabeling") -> bool:
    """Show one's own file to label. Once it has closed, return whether the table was written."""
    check_display()
    with _starting():
        from lassolab.desktop.application import application, run
        from lassolab.desktop.labeling.window import LabelWindow

    application()
    window = LabelWindow(work)
    run(window)
    if window.failure:
        raise InputError(f"{window.failure} The saved strokes are in {work.work_path}.")
    return window.is_written


def _run(study: "StudyFile", code: str | None, group: str = "") -> None:
    with _starting():
        # PySide6 reads the source of each module that is imported after it, so the rules go first.
        from lassolab.study.participation.station import Station

        Station(study).protocol()
        from lassolab.desktop.application import application, run
        from lassolab.desktop.participant.window import ParticipantWindow

    application()
    run(ParticipantWindow(study, code, group))


@contextmanager
def _starting() -> Iterator[None]:
    """Keep the collector off the libraries' objects, which live for good.

    Sweeping them is a good part of the time to start, and would later stall a stroke.
    """
    with gc_paused():
        try:
            yield
        finally:
            gc.freeze()
