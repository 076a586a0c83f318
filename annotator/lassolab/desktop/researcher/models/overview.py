"""Who has done what, laid out as participants × sets. It holds no answers."""

from dataclasses import dataclass, field
from typing import Self, TypeAlias

from lassolab.core.words import counted
from lassolab.storage.reading import Cell, ParticipantProgress, SetEntry
from lassolab.study.file import StudyFile

TrialName: TypeAlias = tuple[str, str, int]  # a code, a set's name and a showing


@dataclass(frozen=True)
class Overview:
    """A study at one moment.

    Attributes
    ----------
    columns
        Each showing of each set.
    scored
        The trials that an analysis would use.
    """

    sets: list[SetEntry] = field(default_factory=list)
    people: list[ParticipantProgress] = field(default_factory=list)
    columns: list[tuple[str, int]] = field(default_factory=list)
    cells: dict[TrialName, Cell] = field(default_factory=dict)
    scored: frozenset[TrialName] = frozenset()

    @classmethod
    def of(cls, study: StudyFile) -> Self:
        cells = {cell[:3]: cell for cell in study.grid()}
        sets = study.sets()
        showings = {entry.name: [1] for entry in sets}
        for name, showing in sorted({key[1:] for key in cells if key[2] > 1}):
            showings.setdefault(name, []).append(showing)
        return cls(
            sets,
            study.participant_progress(),
            [(name, showing) for name, some in showings.items() for showing in some],
            cells,
            frozenset(
                k for k, cell in cells.items() if cell.state == "finished" and not cell.excluded
            ),
        )

    @property
    def groups(self) -> list[str]:
        return sorted({person.group for person in self.people} - {""})

    def person(self, code: str) -> ParticipantProgress | None:
        return next((person for person in self.people if person.participant == code), None)

    def summary(self) -> str:
        done = sum(person.finished == person.total for person in self.people)
        finished = sum(person.finished for person in self.people)
        excluded = finished - len(self.scored)
        parts = [
            counted(len(self.sets), "set"),
            f"{counted(len(self.people), 'participant')} ({done:,} done)",
            counted(finished, "labeling") + (f" ({excluded:,} excluded)" if excluded > 0 else ""),
        ]
        return "  ·  ".join(parts)


def trial_title(code: str, name: str, showing: int) -> str:
    """Name a trial in a heading."""
    return f"{code} on {name}" + (f", showing {showing}" if showing > 1 else "")
