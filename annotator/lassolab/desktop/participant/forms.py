"""The pages that ask for something: a participant's code, and the protocol's questions."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QVBoxLayout, QWidget

from lassolab.desktop.buttons import Button
from lassolab.desktop.icons import Picture
from lassolab.desktop.pages import CardPage, step_button
from lassolab.desktop.theme import label, set_role
from lassolab.study.participation.admission import groups_to_choose
from lassolab.study.protocol import Protocol, Settings
from lassolab.study.protocol_tables import MAX_ANSWER_LENGTH, Question

_LETTERS_IN_A_ROW = 70
_MOST_COLUMNS = 6


class Choices(QWidget):
    """Big buttons, of which one can be chosen. Choosing it again takes the choice back."""

    changed = Signal()

    def __init__(self, captions: Mapping[str, str]) -> None:
        super().__init__()
        self.value: str | None = None
        self._buttons: dict[str, Button] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        longest = max(map(len, captions.values())) + 4
        rows = math.ceil(len(captions) / max(1, min(_LETTERS_IN_A_ROW // longest, _MOST_COLUMNS)))
        columns = math.ceil(len(captions) / rows)
        for place, (value, caption) in enumerate(captions.items()):
            button = self._buttons[value] = Button(caption, partial(self._toggle, value))
            button.setCheckable(True)
            grid.addWidget(button, *divmod(place, columns))
            grid.setColumnStretch(place % columns, 1)

    def choose(self, value: str | None) -> None:
        self.value = value
        for own, button in self._buttons.items():
            button.setChecked(own == value)
        self.changed.emit()

    def _toggle(self, value: str) -> None:
        self.choose(None if value == self.value else value)


class CodePage(CardPage):
    """Asks who is about to take part. A group is never assumed, as it decides what they are asked.

    Parameters
    ----------
    start
        Gets the code and the group, or None for a group that is still to be chosen.
    """

    def __init__(
        self,
        protocol: Protocol,
        suggestion: str,
        group: str,
        start: Callable[[str, str | None], object],
        resume: Button | None,
    ) -> None:
        settings = protocol.settings(group)
        self.code = QLineEdit(suggestion)
        self.code.setAccessibleName(settings.say("code"))
        self.code.selectAll()
        self._error = label(role="error")
        self._error.hide()
        body = [_field(settings.say("code"), self.code), label(settings.say("code_hint"), "muted")]
        groups = None
        if protocol.groups and not group:
            names = {name: name or settings.say("no_group") for name in groups_to_choose(protocol)}
            groups = Choices(names)
            body.append(_field(settings.say("group"), groups))
        go = step_button(
            settings, "start", lambda: start(self.code.text(), groups.value if groups else group)
        )
        super().__init__(
            settings.say("welcome"),
            [*body, self._error],
            [resume, go] if resume else [go],
            picture=Picture("lasso", 88),
            width=560,
        )
        self.setFocusProxy(self.code)

    def refuse(self, reason: str) -> None:
        self._error.setText(reason)
        self._error.show()
        self.fit_card()


class QuestionsPage(CardPage):
    """All the questions on one page. It goes on only when every answer will do.

    Parameters
    ----------
    title
        A key of the wording.
    exit_buttons
        Buttons that leave without answering, so that no one has to answer for someone who left.
    """

    def __init__(
        self,
        settings: Settings,
        title: str,
        questions: Sequence[Question],
        done: Callable[[dict[str, str]], object],
        exit_buttons: Sequence[Button] = (),
    ) -> None:
        self._questions = questions
        self._inputs: dict[str, Choices | QLineEdit] = {}
        self._ranges: dict[str, QWidget] = {}
        fields = [self._field_for(question, settings) for question in questions]
        self._next = step_button(settings, "next", lambda: done(self._answers()), icon="next")
        super().__init__(settings.say(title), fields, [*exit_buttons, self._next])
        if isinstance(first := self._inputs[questions[0].name], QLineEdit):
            self.setFocusProxy(first)
        self._check()

    def _field_for(self, question: Question, settings: Settings) -> QWidget:
        entry: Choices | QLineEdit
        if question.choices:
            entry = Choices({choice: choice for choice in question.choices})
            entry.changed.connect(self._check)
        else:
            entry = QLineEdit(maxLength=MAX_ANSWER_LENGTH)
            entry.textChanged.connect(self._check)
        entry.setAccessibleName(question.text)
        self._inputs[question.name] = entry
        caption = (
            question.text if question.required else f"{question.text} {settings.say('optional')}"
        )
        if not (hint := settings.range_hint(question)):
            return _field(caption, entry)
        entry.setInputMethodHints(Qt.InputMethodHint.ImhFormattedNumbersOnly)
        self._ranges[question.name] = label(hint, "muted")
        return _field(caption, entry, self._ranges[question.name])

    def _answers(self) -> dict[str, str]:
        return {
            name: (entry.value or "") if isinstance(entry, Choices) else entry.text().strip()
            for name, entry in self._inputs.items()
        }

    def _check(self) -> None:
        answers = self._answers()
        wrong = {each.name for each in self._questions if each.check(answers[each.name]) is None}
        self._next.setEnabled(not wrong)
        for name, hint in self._ranges.items():
            set_role(hint, "error" if answers[name] and name in wrong else "muted")


def _field(caption: str, entry: QWidget, hint: QWidget | None = None) -> QWidget:
    entry.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # it holds untranslated words
    field = QWidget()
    column = QVBoxLayout(field)
    column.setContentsMargins(0, 8, 0, 0)
    column.setSpacing(8)
    column.addWidget(label(caption, "strong"))
    column.addWidget(entry)
    if hint is not None:
        column.addWidget(hint)
    return field
