"""The dialog that makes a study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from lassolab.core import PointSet
from lassolab.core.words import counted
from lassolab.datasets import PUBLIC_STUDIES, builtin
from lassolab.desktop import theme
from lassolab.desktop.researcher.adding import choose_sets
from lassolab.desktop.researcher.bars import JobBar
from lassolab.desktop.researcher.builtin_sets import BuiltinSetsDialog
from lassolab.desktop.researcher.dialogs import PROTOCOLS, STUDIES, Dialog, pick
from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.models.importing import fetch_new_study
from lassolab.desktop.researcher.parts import (
    STRETCH,
    Chooser,
    CompactButton,
    card,
    column,
    line,
    row,
)
from lassolab.study import Study
from lassolab.study.protocol import write_example_protocol

_OWN = "Collect my own participants' answers"
_PUBLISHED = {f"Download {study.title}": name for name, study in PUBLIC_STUDIES.items()}
_ABOUT_PROTOCOLS = (
    "A protocol says what participants are told, asked and shown. You can add sets and change the "
    "protocol later."
)
_NAMED = 4  # sets


class NewStudyDialog(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs, then: Callable[[Study], object]) -> None:
        super().__init__(parent, "New study")
        self._jobs, self._then = jobs, then
        self._built_in = [builtin.load(name) for name in builtin.NAMES]
        self._own: list[PointSet] = []
        self._built_in_chosen = False
        self._protocol: Path | None = None
        self._about_sets = theme.label(role="muted")
        self._describe_sets()
        self._about_protocol = theme.label("Instructions and one practice set", "muted")
        sets = column(line("Sets", "strong"), self._about_sets, gap=2)
        protocol = column(line("Protocol", "strong"), self._about_protocol, gap=2)
        some = CompactButton("Choose built-in sets…", self._choose_built_in)
        own = CompactButton("Use my own files…", lambda: choose_sets(self, jobs, self._use_own))
        example = CompactButton("Save an example…", self._save_example)
        choose = CompactButton(
            "Choose a file…",
            lambda: pick(self, "Choose a protocol", "file", self._use_protocol, PROTOCOLS),
        )
        self._source = Chooser("Kind of study", [_OWN, *_PUBLISHED], self._show_source)
        self._source.setMaximumWidth(640)
        self._own_study = QWidget()
        self._own_study.setLayout(
            column(
                card(row(sets, some, own, grow=sets)),
                card(row(protocol, example, choose, grow=protocol)),
                theme.label(_ABOUT_PROTOCOLS, "note"),
            )
        )
        self._about_published = theme.label(role="muted")
        self._about_published.hide()
        jobs.failed.connect(self.refuse)
        self.rejected.connect(jobs.cancel)
        self.setMinimumWidth(780)
        self.present(
            row(self._source, STRETCH),
            self._own_study,
            self._about_published,
            STRETCH,
            JobBar(jobs),
            verb="Create…",
            go=lambda: pick(self, "Name the study", "new", self._create, STUDIES, Path("study.db")),
        )

    @property
    def _sets(self) -> list[PointSet]:
        """Files of one's own replace the built-in sets, unless some of those were chosen too."""
        return self._own if self._own and not self._built_in_chosen else self._built_in + self._own

    def _choose_built_in(self) -> None:
        ticked = [each.name for each in self._sets if each in self._built_in]
        BuiltinSetsDialog(self, ticked, self._use_built_in)

    def _use_built_in(self, sets: list[PointSet]) -> None:
        self._built_in, self._built_in_chosen = sets, True
        self._describe_sets()

    def _use_own(self, sets: list[PointSet]) -> None:
        self._own = sets
        self._describe_sets()

    def _describe_sets(self) -> None:
        names = [each.name for each in self._sets]
        first = names if len(names) <= _NAMED else [*names[:_NAMED], "…"]
        self._about_sets.setText(f"{counted(len(names), 'set')}: {', '.join(first)}")

    def _show_source(self) -> None:
        name = _PUBLISHED.get(self._source.currentText())
        self._own_study.setVisible(name is None)
        self._about_published.setVisible(name is not None)
        if name is not None:
            study = PUBLIC_STUDIES[name]
            self._about_published.setText(
                f"Downloads {study.megabytes} MB of sets and real people's answers from its "
                f"authors' repository, ready to score.\n\nPlease cite: {study.credit}"
            )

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
        if name := _PUBLISHED.get(self._source.currentText()):
            job = partial(fetch_new_study, path, name)
        else:
            job = partial(Study.create, path, self._sets, self._protocol)
        self._jobs.long("Creating the study", job, created, self.refuse, self)
