"""Put a reader's doubt about a file to the researcher, in plain words."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from lassolab.desktop import theme
from lassolab.desktop.researcher.parts import STRETCH, Chooser, CompactButton, column, row
from lassolab.formats.options import NO_COLUMN, UnclearFileError

_ANSWERS = {
    ("zero", "cluster"): "0 is a cluster like any other",
    ("zero", "noise"): "0 marks points that are in no cluster",
    ("decimal", "point"): "One and a half is written 1.5",
    ("decimal", "comma"): "One and a half is written 1,5",
    ("spelling", "keep"): "They are different names",
    ("spelling", "ignore"): "They are one name",
    ("axes", "shared"): "One scale for x and y",
    ("axes", "each"): "Stretch each axis to fill the plot",
    ("header", 0): "No line names the columns",
    ("footer", 0): "Every row is a point",
    ("id_column", NO_COLUMN): "No column holds ids",
    ("class_column", NO_COLUMN): "No column holds classes",
    ("set_column", NO_COLUMN): "It is all one set",
}
_FORMS = {
    "header": "Line {} names the columns",
    "footer": "Rows at the end that are not points: {}",
    "id_column": "{} holds each point's id",
    "class_column": "{} holds each point's class",
    "set_column": "{} says which set a point is in",
    "part": "Read {}",
}


def in_words(option: str, choice: object) -> str:
    """One of a question's choices, as a sentence to pick."""
    return _ANSWERS.get((option, choice)) or _FORMS.get(option, "{}").format(choice)


class FileQuestion(QWidget):
    """The doubt, and its choices. ``then`` gets the reader's option with the chosen value."""

    def __init__(
        self, question: UnclearFileError, then: Callable[[dict[str, object]], object]
    ) -> None:
        super().__init__()
        self._question = question
        self._answers = Chooser(
            "Answer", list(map(partial(in_words, question.option), question.choices))
        )
        go = CompactButton("Read it that way", lambda: then(self.answer), kind="primary")
        cause = theme.label(question.cause, centred=True)
        self.setLayout(
            column(STRETCH, cause, row(STRETCH, self._answers, go, STRETCH), STRETCH, gap=16)
        )

    @property
    def answer(self) -> dict[str, object]:
        return {self._question.option: self._question.choices[self._answers.currentIndex()]}
