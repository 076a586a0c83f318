"""The dialogs that exclude, rename, regroup, withdraw and remove.

A person is given to the study by their id, as two people may have had one code.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QProgressBar, QWidget

from lassolab.core import InputError
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.buttons import Kind
from lassolab.desktop.researcher.dialogs import Dialog
from lassolab.desktop.researcher.models.overview import TrialName, trial_title
from lassolab.desktop.researcher.open_study import OpenStudy
from lassolab.desktop.researcher.parts import CompactButton, field
from lassolab.storage.reading import Cell, ParticipantProgress
from lassolab.study.file import AFTER_WITHDRAWAL

_REVERSIBLE = "The data stays in the study, and every analysis leaves it out. You can undo this."
_RENAMING = "The new one also wins when older copies of the study are merged."


class _Question(NamedTuple):
    title: str
    text: str
    verb: str  # on the button
    hint: str = ""  # in the field; without one, there is nothing to type
    kind: Kind = "primary"


class TrialExclusion(CompactButton):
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
        if (cell := self._cell) and (person := self._opened.overview.person(cell.participant)):
            toggle_exclusion(self, self._opened, person, cell)


def toggle_exclusion(
    parent: QWidget, opened: OpenStudy, person: ParticipantProgress, cell: Cell | None = None
) -> None:
    """Ask for a reason and exclude a person or one trial, or else include them again."""
    study, whom = opened.study, person.participant
    name, showing = (cell.set, cell.showing) if cell else (None, None)
    if cell:
        whom = trial_title(whom, cell.set, cell.showing)

    def exclude(reason: str) -> str:
        study.exclude(person.id, reason, set=name, showing=showing)
        return f"Excluded {whom}."

    if (cell or person).excluded:
        include = partial(study.include, person.id, set=name, showing=showing)
        opened.jobs.short(
            include, lambda _: opened.announce(f"Included {whom} again."), owner=opened
        )
    else:
        _ask(
            parent, opened, _Question(f"Exclude {whom}", _REVERSIBLE, "Exclude", "Reason"), exclude
        )


def rename(parent: QWidget, opened: OpenStudy, old: str, change: Callable[[str], None]) -> None:
    def work(new: str) -> str:
        change(new)
        return f"{old} is now {new.strip()}."

    _ask(parent, opened, _Question(f"Rename {old}", _RENAMING, "Rename", "New name"), work)


def change_group(parent: QWidget, opened: OpenStudy, person: ParticipantProgress) -> None:
    code, groups = person.participant, opened.overview.groups

    def work(group: str) -> str:
        opened.study.set_group(person.id, group.strip())
        return f"{code} is now in {f'the group {group.strip()}' if group.strip() else 'no group'}."

    text = "This corrects the group that they are analysed in. What they are shown stays as it is."
    if groups:
        text += f" The groups so far: {', '.join(groups)}."
    _ask(parent, opened, _Question(f"The group of {code}", text, "Change", "Group"), work)


def withdraw(parent: QWidget, opened: OpenStudy, person: ParticipantProgress) -> None:
    code = person.participant

    def work(typed: str) -> str:
        if typed.strip() != code:
            raise InputError(f"That is not the code {code}. Nothing was erased.")
        count = opened.study.withdraw(person.id)
        return f"Erased {code} and {counted(count, 'labeling')}. {AFTER_WITHDRAWAL}"

    text = (
        "This erases their code, answers and strokes for good. Merging or importing an older copy "
        "does not bring them back. To keep the data but leave it out of analysis, exclude them."
    )
    question = _Question(f"Withdraw {code}", text, "Erase", "Type the code to confirm", "danger")
    _ask(parent, opened, question, work)


def remove_set(parent: QWidget, opened: OpenStudy, name: str) -> None:
    def work(_: str) -> str:
        opened.study.remove_set(name)
        return f"Removed the set {name}."

    text = "Nobody has been given this set, so no answer is lost. You can add it again later."
    _ask(parent, opened, _Question(f"Remove {name}", text, "Remove", kind="danger"), work)


def _ask(
    parent: QWidget, opened: OpenStudy, question: _Question, work: Callable[[str], str]
) -> None:
    """Ask for one line, and give it to ``work`` off the window's thread."""
    dialog, answer = Dialog(parent.window(), question.title), field(question.hint, question.hint)
    if not question.hint:
        answer.hide()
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

    text = theme.label(question.text)
    dialog.present(text, answer, working, verb=question.verb, go=go, kind=question.kind)
    answer.setFocus()
