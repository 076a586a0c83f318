"""Choose the methods to score from a list, in place of typing their SPECs."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from lassolab.algorithms.catalogue import CATALOGUE, FLOORS
from lassolab.desktop import theme
from lassolab.desktop.researcher.dialogs import Dialog
from lassolab.desktop.researcher.parts import TickList, card

_OFFERS = [offer for offer in CATALOGUE if offer.spec not in FLOORS]


class MethodsDialog(Dialog):
    """Calls ``then`` with the SPECs that are ticked, and those ``typed`` that the list lacks."""

    def __init__(
        self, parent: QWidget, typed: Sequence[str], then: Callable[[list[str]], object]
    ) -> None:
        super().__init__(parent, "Methods")
        specs = [offer.spec for offer in _OFFERS]
        captions = [f"{offer.title}\n{offer.description}" for offer in _OFFERS]
        self._list = TickList("Methods", specs, captions)
        self._list.tick_only(typed)

        def use() -> None:
            self.accept()
            then([*self._list.ticked, *(spec for spec in typed if spec not in specs)])

        note = "Every ranking also has simple floors to beat, and a ceiling from other people."
        sheet = card(self._list, 8)
        self.fit_screen(820, 720)
        self.present(sheet, theme.label(note, "note"), verb="Use these", go=use, grow=sheet)
