"""Works the researcher's window, and its dialogs, with mouse and key events."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QLabel,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from lassolab.desktop.buttons import Button
from lassolab.desktop.researcher.gallery import Gallery
from tests.window.driver import LEFT, PLAIN, wait_until


class Researcher:
    def __init__(self, window):
        self.window = window
        window.show()
        self.settle()

    @property
    def page(self):
        return self.window.page

    @property
    def front(self):
        """The dialog on top, or else the window."""
        return QApplication.activeModalWidget() or self.window

    @property
    def asking(self):
        return isinstance(self.front, QDialog)

    def settle(self):
        def idle():
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            return not (self.window.jobs.busy or any(g.drawing for g in self.visible(Gallery)))

        for _ in range(2):  # painting may ask for more
            wait_until(idle, 280)

    def visible(self, kind):
        front = self.front
        return [w for w in front.findChildren(kind) if w.isVisible() and w.window() is front]

    def named(self, name):
        (found,) = [each for each in self.visible(QWidget) if each.accessibleName() == name]
        return found

    def text(self):
        return "\n".join(each.text() for each in self.visible(QLabel))

    def button(self, caption):
        found = [each for each in self.visible(Button) if each.caption == caption]
        assert found, f"no button {caption!r} in:\n{self.text()}"
        return found[-1]

    def press(self, widget, at=None, wait=True, twice=False):
        """The event goes to the window, so it reaches only what a pointer could."""
        for area in self.visible(QScrollArea):
            if area.isAncestorOf(widget) and isinstance(widget, Button):
                area.ensureWidgetVisible(widget)
        at = widget.mapTo(widget.window(), at or widget.rect().center())
        send = QTest.mouseDClick if twice else QTest.mouseClick
        send(widget.window().windowHandle(), LEFT, PLAIN, at)
        if wait:
            self.settle()

    def click(self, caption, wait=True):
        button = self.button(caption)
        assert button.isEnabled(), caption
        self.press(button, wait=wait)

    def tick(self, start, number=0):
        box = [each for each in self.visible(QCheckBox) if each.text().startswith(start)][number]
        self.press(box, QPoint(7, box.height() // 2))

    def tick_item(self, name, row):
        view = self.named(name)
        view.setCurrentRow(row)
        QTest.keyClick(view, Qt.Key.Key_Space)
        self.settle()

    def type(self, name, text, enter=False, wait=True):
        edit = self.named(name)
        edit.selectAll()
        QTest.keyClick(edit, Qt.Key.Key_Delete)
        QTest.keyClicks(edit, text)
        self._stop_typing(edit, enter, wait)

    def choose(self, name, item):
        chooser = self.named(name)
        steps = chooser.findText(item, Qt.MatchFlag.MatchExactly) - chooser.currentIndex()
        for _ in range(abs(steps)):
            QTest.keyClick(chooser, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
            self.settle()
        assert chooser.currentText() == item

    def pick(self, caption, *paths, wait=True):
        """Click a button, and paste the paths into its file dialog."""
        self.click(caption)
        self.paste_paths(*paths, wait=wait)

    def paste_paths(self, *paths, wait=True):
        edit = self.front.findChild(QLineEdit, "fileNameEdit")
        edit.selectAll()
        edit.insert(str(paths[0]) if len(paths) == 1 else " ".join(f'"{path}"' for path in paths))
        self._stop_typing(edit, True, wait)

    def item(self, view, row, column=0, twice=False):
        index = view.model().index(row, column)
        view.scrollTo(index)
        self.press(view.viewport(), view.visualRect(index).center(), twice=twice)

    def cell(self, code, name, showing=1, twice=False):
        rows = self.page.grid.rows
        row = [person.participant for person in rows.people].index(code)
        self.item(self.page.grid, row, rows.overview.columns.index((name, showing)), twice)

    def _stop_typing(self, edit, enter, wait):
        QApplication.processEvents()
        if popup := QApplication.activePopupWidget():  # the completer's
            popup.hide()
        if enter:
            QTest.keyClick(edit, Qt.Key.Key_Return)
        if wait:
            self.settle()
