"""The dialogs that exclude, rename and withdraw."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from lassolab.core import InputError
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.buttons import Kind
from lassolab.desktop.researcher.dialogs import Dialog
from lassolab.desktop.researcher.models.overview import TrialName, trial_title
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import Tool, field
from lassolab.study.file import AFTER_WITHDRAWAL

_REVERSIBLE = "The data stays in the study, and every analysis leaves it out. You can undo this."
_RENAMING = "The new one also wins when older copies of the study are merged."


class TrialExclusion(Tool):
    """The button that excludes the chosen trial, or includes it again."""

    def __init__(self, opened: OpenStudy) -> None:
        super().__init__("Exclude trial…", self._toggle)
        self._opened = opened
        self.choose(None)

    def choose(self, trial: TrialName | None) -> None:
        overview = self._opened.overview
        self._cell = cell = overview.cells.get(trial) if trial else None
        person = cell and overview.person(cell.participant)
        self.setEnabled(bool(person and not person.excluded))
        excluded = cell and cell.excluded and self.isEnabled()
        self.set_caption("Include trial" if excluded else "Exclude trial…")

    def _toggle(self) -> None:
        if cell := self._cell:
            toggle_exclusion(self, self._opened, bool(cell.excluded), *cell[:3])


def toggle_exclusion(
    parent: QWidget,
    opened: OpenStudy,
    excluded: bool,
    code: str,
    name: str | None = None,
    showing: int | None = None,
) -> None:
    """Ask for a reason and exclude a person or one trial, or else include them again."""
    whom, study = trial_title(code, name, showing or 1) if name else code, opened.study

    def exclude(reason: str) -> str:
        study.exclude(code, reason, set=name, showing=showing)
        return f"Excluded {whom}."

    if excluded:
        include = partial(study.include, code, set=name, showing=showing)
        opened.jobs.short(
            include, lambda _: opened.announce(f"Included {whom} again."), owner=opened
        )
    else:
        _ask(parent, opened, f"Exclude {whom}", _REVERSIBLE, "Reason", "Exclude", exclude)


def rename(
    parent: QWidget, opened: OpenStudy, old: str, change: Callable[[str, str], None]
) -> None:
    def work(new: str) -> str:
        change(old, new)
        return f"{old} is now {new.strip()}."

    _ask(parent, opened, f"Rename {old}", _RENAMING, "New name", "Rename", work)


def withdraw(parent: QWidget, opened: OpenStudy, code: str) -> None:
    def work(typed: str) -> str:
        if typed.strip() != code:
            raise InputError(f"That is not the code {code}. Nothing was erased.")
        count = opened.study.withdraw(code)
        return f"Erased {code} and {counted(count, 'labeling')}. {AFTER_WITHDRAWAL}"

    text = (
        "This erases their code, answers and strokes for good. Merging or importing an older copy "
        "does not bring them back. To keep the data but leave it out of analysis, exclude them."
    )
    _ask(
        parent,
        opened,
        f"Withdraw {code}",
        text,
        "Type the code to confirm",
        "Erase",
        work,
        "danger",
    )


def _ask(
    parent: QWidget,
    opened: OpenStudy,
    title: str,
    text: str,
    hint: str,
    verb: str,
    work: Callable[[str], str],
    kind: Kind = "primary",
) -> None:
    """Ask for one line, and give it to ``work`` off the window's thread."""
    dialog, answer = Dialog(parent.window(), title), field(hint, hint)
    working = QProgressBar(maximum=0, textVisible=False)
    policy = working.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    working.setSizePolicy(policy)
    working.hide()

    def go() -> None:
        dialog.hold(True)  # the change cannot be called back now
        working.show()
        opened.jobs.short(partial(work, answer.text()), done, refused)

    def refused(cause: str) -> None:
        dialog.hold(False)
        working.hide()
        dialog.refuse(cause)
        answer.setFocus()

    def done(news: str) -> None:
        dialog.hold(False)
        dialog.accept()
        opened.announce(news)

    dialog.present(theme.label(text), answer, working, verb=verb, go=go, kind=kind)
    answer.setFocus()
