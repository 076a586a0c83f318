"""The window of ``lassolab label``."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lassolab.annotator import Labeling
from lassolab.annotator.view import Scatter
from lassolab.core import Action
from lassolab.core.errors import FORESEEN, InputError, message_of
from lassolab.desktop import theme
from lassolab.desktop.labeling.page import LabelPage
from lassolab.desktop.participant.shell import Shell
from lassolab.study.labeling import OwnLabeling
from lassolab.study.protocol import Settings

_WORDING = {
    "lasso": "Loop a cluster",
    "lasso_hint": "Draw a loop around a cluster. Point at a dot to see which it is.",
    "brush": "Paint a cluster",
    "add": "Add to cluster",
    "add_hint": "Choose a cluster. Then draw a loop around the dots to add.",
    "add_brush_hint": "Choose a cluster. Then paint over the dots to add.",
    "remove_hint": "Draw a loop around dots to leave them unassigned.",
    "remove_brush_hint": "Paint over dots to leave them unassigned.",
    "clear": "Clear all",
    "delete": "Delete cluster",
    "join": "Join these clusters",
    "finish": "Write and close",
    "save_failed": "Not saved yet. Still trying.",
    "stopped": "This labeling cannot go on here",
}


class LabelWindow(Shell):
    """Saves every stroke. The table is written on request, and as the window closes.

    Attributes
    ----------
    is_written
        Whether the table has been written since the last change.
    failure
        Why it could not be, or "".
    """

    def __init__(self, work: OwnLabeling) -> None:
        super().__init__(Settings(wording=_WORDING))
        self._work = work
        self._began = time.monotonic() - work.elapsed
        self._waiting: deque[Action] = deque()
        self._shown = work.labeling
        self._needs_writing = bool(work.labeling.clusters)
        self.is_written, self.failure = False, ""
        self.setWindowTitle(f"{work.source.name} – lassolab")
        self._page = LabelPage(work, self.settings, Scatter(work.point_set.points))
        self._page.acted.connect(self._act)
        self._page.asked.connect(self._write)
        self._page.table.renamed.connect(self._rename)
        self.leaving.connect(self._write_if_needed)
        self.saver.delayed.connect(self._show_saved)
        self.saver.failed.connect(self._give_up)
        self.show_page(self._page)

    def _act(self, action: Action) -> None:
        save = self._work.act(replace(action, elapsed=time.monotonic() - self._began))
        self._waiting.append(action)
        self.saver.run(save, partial(self._committed, self._work.labeling))
        self._page.show_latest(self._work.labeling)
        self._changed()

    def _committed(self, labeling: Labeling, _: None) -> None:
        self._waiting.popleft()
        self._shown = labeling
        self._show_saved()

    def _show_saved(self) -> None:
        self._page.show_saved(self._shown, list(self._waiting))

    def _rename(self, cluster: int, name: str) -> None:
        try:
            self.saver.run(self._work.rename(cluster, name))
        except InputError as error:
            self._tell(str(error), "error")
        else:
            self._changed()
            self._show_saved()

    def _changed(self) -> None:
        self._needs_writing, self.is_written = True, False
        self._tell("")

    def _write(self, button: str = "save") -> None:
        self._page.table.finish_editing()
        self._needs_writing = False
        self._tell(f"Writing {self._work.out.name}…")
        attempt = partial(_failure_of, self._work.writer())
        self.saver.run(attempt, partial(self._wrote, button == "finish"), saves=False)

    def _write_if_needed(self) -> None:
        if self.page is self._page:
            self._page.table.finish_editing()
            if self._needs_writing:
                self._write()

    def _wrote(self, then_close: bool, failure: str) -> None:
        self.failure = failure
        self._needs_writing |= bool(failure)
        self.is_written = not self._needs_writing
        if failure:
            self._tell(failure, "error")
        else:
            self._tell(f"Wrote {self._work.out.name}." if self.is_written else "")
            if then_close:
                self.leave()

    def _give_up(self, cause: str) -> None:
        self.failure = cause

    def _tell(self, news: str, role: str = "muted") -> None:
        self._page.news.setText(news)
        theme.set_role(self._page.news, role)


def _failure_of(write: Callable[[], None]) -> str:
    """A table that cannot be written must not stop the saves that are queued behind it."""
    try:
        write()
    except FORESEEN as error:
        return message_of(error)
    return ""
