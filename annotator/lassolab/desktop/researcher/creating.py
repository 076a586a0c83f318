"""The dialog that makes a study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from lassolab.core import PointSet
from lassolab.core.words import counted
from lassolab.desktop import theme
from lassolab.desktop.researcher.adding import choose_sets
from lassolab.desktop.researcher.dialogs import PROTOCOLS, STUDIES, Dialog, pick
from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.news import Activity
from lassolab.desktop.researcher.parts import Tool, card, column, line, row
from lassolab.study import Study
from lassolab.study.protocol import write_example_protocol


class NewStudyDialog(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs, then: Callable[[Study], object]) -> None:
        super().__init__(parent, "New study")
        self._jobs, self._then = jobs, then
        self._sets: list[PointSet] | None = None
        self._protocol: Path | None = None
        self._about_sets = theme.label("The 30 built-in sets", "muted")
        self._about_protocol = theme.label("Instructions and one practice set", "muted")
        sets = column(line("Sets", "strong"), self._about_sets, gap=2)
        protocol = column(line("Protocol", "strong"), self._about_protocol, gap=2)
        own = Tool("Use my own files…", lambda: choose_sets(self, jobs, self._use_sets))
        example = Tool("Save an example…", self._save_example)
        choose = Tool(
            "Choose a file…",
            lambda: pick(self, "Choose a protocol", "file", self._use_protocol, PROTOCOLS),
        )
        jobs.failed.connect(self.refuse)
        self.rejected.connect(jobs.cancel)
        self.setMinimumWidth(720)
        self.present(
            card(row(sets, own, grow=sets)),
            card(row(protocol, example, choose, grow=protocol)),
            theme.label(
                "A protocol says what participants are told, asked and shown. You can add sets "
                "and change the protocol later.",
                "note",
            ),
            Activity(jobs),
            verb="Create…",
            go=lambda: pick(self, "Name the study", "new", self._create, STUDIES, Path("study.db")),
        )

    def _use_sets(self, sets: list[PointSet]) -> None:
        self._sets = sets
        names = ", ".join(each.name for each in sets[:4]) + ", …" * (len(sets) > 4)
        self._about_sets.setText(f"{counted(len(sets), 'set')}: {names}")

    def _use_protocol(self, path: Path, note: str = "") -> None:
        self._protocol = path
        self._about_protocol.setText(path.name + note)

    def _save_example(self) -> None:
        def save(path: Path) -> None:
            note = ". Edit it in a text editor before you create the study."
            write = partial(write_example_protocol, path)
            self._jobs.short(write, lambda _: self._use_protocol(path, note), self.refuse, self)

        pick(self, "Save an example protocol", "new", save, PROTOCOLS, Path("protocol.toml"))

    def _create(self, path: Path) -> None:
        def created(study: Study) -> None:
            self.accept()
            self._then(study)

        self.refuse("")
        job = partial(Study.create, path, self._sets, self._protocol)
        self._jobs.long("Creating the study", job, created, self.refuse, self)
