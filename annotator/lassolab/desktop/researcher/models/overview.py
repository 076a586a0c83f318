"""Who has done what, laid out as participants × sets. It holds no answers."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from lassolab.core.words import counted
from lassolab.storage import reading
from lassolab.storage.reading import Cell, ParticipantProgress, SetEntry
from lassolab.study.file import StudyFile


class TrialName(NamedTuple):
    """A trial as the researcher knows it."""

    participant: str
    set: str
    showing: int


@dataclass(frozen=True)
class Overview:
    """A study at one moment.

    Attributes
    ----------
    sets, unshown
        Those that someone was given or would be, and the others.
    columns
        Each showing of each set.
    scored
        The trials that an analysis would use.
    owing_answers
        The ids of those who have yet to answer the questions after the sets.
    """

    sets: list[SetEntry] = field(default_factory=list)
    unshown: list[SetEntry] = field(default_factory=list)
    people: list[ParticipantProgress] = field(default_factory=list)
    columns: list[tuple[str, int]] = field(default_factory=list)
    cells: dict[TrialName, Cell] = field(default_factory=dict)
    scored: frozenset[TrialName] = frozenset()
    owing_answers: frozenset[str] = frozenset()

    @classmethod
    def of(cls, study: StudyFile) -> Self:
        cells = {name_of(cell): cell for cell in study.grid()}
        every = study.sets()
        shown = {cell.set for cell in cells.values()}
        if len(shown) < len(every):
            shown |= _sets_of_protocol(study)
        sets = [entry for entry in every if entry.name in shown]
        showings = {entry.name: [1] for entry in sets}
        for name, showing in sorted({(c.set, c.showing) for c in cells.values() if c.showing > 1}):
            showings.setdefault(name, []).append(showing)
        return cls(
            sets,
            [entry for entry in every if entry.name not in shown],
            study.participant_progress(),
            [(name, showing) for name, some in showings.items() for showing in some],
            cells,
            frozenset(
                k for k, cell in cells.items() if cell.state == "finished" and not cell.excluded
            ),
            frozenset(study.owing_answers()),
        )

    @property
    def groups(self) -> list[str]:
        return sorted({person.group for person in self.people} - {""})

    def person(self, code: str) -> ParticipantProgress | None:
        return next((person for person in self.people if person.participant == code), None)

    def is_done(self, person: ParticipantProgress) -> bool:
        return person.finished == person.total and person.id not in self.owing_answers

    def summary(self) -> str:
        done = sum(map(self.is_done, self.people))
        finished = sum(person.finished for person in self.people)
        excluded = finished - len(self.scored)
        parts = [
            counted(len(self.sets), "set"),
            f"{counted(len(self.people), 'participant')} ({done:,} done)",
            counted(finished, "labeling") + (f" ({excluded:,} excluded)" if excluded > 0 else ""),
        ]
        return "  ·  ".join(parts)


def _sets_of_protocol(study: StudyFile) -> set[str]:
    """The names of the sets that a new person could be given."""
    from lassolab.study.participation.order import sets_to_show

    protocol, entries = study.protocol(), reading.sets(study.database)
    groups = protocol.groups or [""]
    ids = {
        each for group in groups for each in sets_to_show(protocol.settings(group), entries).scored
    }
    return {entry.name for entry in entries if entry.id in ids}


def name_of(cell: Cell) -> TrialName:
    """The trial that a cell stands for."""
    return TrialName(cell.participant, cell.set, cell.showing)


def trial_title(code: str, name: str, showing: int) -> str:
    """Name a trial in a heading."""
    return f"{code} on {showing_title(name, showing)}"


def showing_title(name: str, showing: int) -> str:
    """Name a set, with the showing unless that is the first."""
    return name if showing == 1 else f"{name}, showing {showing}"
