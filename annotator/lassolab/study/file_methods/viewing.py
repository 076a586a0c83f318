"""Who has done what, and what they answered."""

from functools import cache
from typing import TYPE_CHECKING

from lassolab.compute.garbage import gc_paused
from lassolab.core import Answer, PointSet, Progress, StudyData, silent
from lassolab.storage import integrity, reading
from lassolab.storage.reading import Cell, ParticipantProgress, TrialLog
from lassolab.study.file_methods.base import OpenStudy

if TYPE_CHECKING:
    import pandas as pd


class ViewingMethods(OpenStudy):
    """Read the data, and change nothing."""

    def participant_progress(self) -> list[ParticipantProgress]:
        """Who has finished how much, by code."""
        return reading.participant_progress(self.database)

    def status(self) -> "pd.DataFrame":
        """`participant_progress` as a table."""
        import pandas as pd

        return pd.DataFrame(self.participant_progress(), columns=ParticipantProgress._fields)

    def finishers(self) -> "pd.DataFrame":
        """Who has done every set and answered the questions after them, in order to pay them.

        The columns are ``participant``, ``platform_id``, ``finished_at`` and ``excluded``.
        """
        import pandas as pd

        ends = {row.id: row for row in self.participant_progress() if 0 < row.total == row.finished}
        owing = self.owing_answers()
        rows = [
            (person.code, person.platform_id, ends[person.id].last_finished_at, person.excluded)
            for person in reading.participants(self.database)
            if person.id in ends and person.id not in owing
        ]
        columns = ["participant", "platform_id", "finished_at", "excluded"]
        return pd.DataFrame(sorted(rows), columns=columns)

    def owing_answers(self) -> set[str]:
        """The ids of those who have yet to answer the questions after the sets."""
        protocol_of = cache(self._protocol)
        return {
            person.id
            for person in reading.participants(self.database)
            if person.station  # or they were imported, or enrolled before there were such questions
            and person.stage not in ("asked", "debriefed")
            and protocol_of(person.protocol).settings(person.enrolled_group).questions_after
        }

    def grid(self) -> list[Cell]:
        """The state of each person's showing of each set. Practice is left out."""
        return reading.cells(self.database)

    def point_set(self, name: str) -> PointSet:
        """One set, with its points.

        Parameters
        ----------
        name
            Of the set.
        """
        return reading.point_set(self.database, name)

    def answers_to(self, set: str) -> list[tuple[Answer, str]]:
        """Every finished answer to a set, with the reason for its exclusion, or "".

        Parameters
        ----------
        set
            Its name.
        """
        return reading.answers_to(self.database, set)

    def trial_log(self, code: str, set: str, showing: int = 1) -> TrialLog:
        """A trial's points, actions and pauses, for replay.

        Parameters
        ----------
        code, set, showing
            The person, the set's name, and which of their showings of it, from 1.
        """
        key = reading.trial_key(self.database, code, set, showing)
        return reading.trial_log(self.database, key)

    def load(self, progress: Progress = silent) -> StudyData:
        """The sets and answers to analyse: no practice, unfinished or excluded trials.

        Parameters
        ----------
        progress
            Is told how far the reading is.
        """
        from lassolab.study.loading import study_data

        with gc_paused():
            return study_data(integrity.answers(self.database, progress), self.path.stem)

    def damage(self, progress: Progress = silent) -> list[str]:
        """Check every row of the file, and name whatever is damaged.

        Parameters
        ----------
        progress
            Is told of the tables checked.
        """
        return integrity.find_damage(self.database, progress)
