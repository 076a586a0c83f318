"""A study's file, with a method for each command that collects, moves or looks after data.

Slow libraries are imported by the methods that need them, which keeps `status` and the window's
start-up short.
"""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from lassolab.compute.garbage import gc_paused
from lassolab.core import Answer, Axes, InputError, PointSet, Progress, StudyData, silent
from lassolab.core.files import PathLike, remove_stale_scratch
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.options import ReadOptions
from lassolab.storage import Database, curating, integrity, merging, reading, repairing
from lassolab.storage.curating import Withdrawal
from lassolab.storage.merging import MergeSummary
from lassolab.storage.reading import Cell, ParticipantProgress, SetEntry, TrialLog
from lassolab.storage.records import Contents, ParticipantRow, ProtocolRow
from lassolab.storage.rows import HOW_TO_REPAIR
from lassolab.study.new_files import creating, refuse_existing, save_new

if TYPE_CHECKING:
    import pandas as pd

    from lassolab.study.new_sets import Attributes, SetSources
    from lassolab.study.protocol import Protocol

AFTER_WITHDRAWAL = (
    "Older copies still hold the data: other stations' files, backups, exports and reports. "
    "Merge this study into each other station's file, and delete or redo the rest."
)

_OR_SKIP = f"{HOW_TO_REPAIR} Or leave it out, with --skip-damaged."


class StudyFile:
    """An open study. Any thread may use it, and other programs may use the file meanwhile.

    A method that fails changes nothing. One that takes ``progress`` calls it with a task's name,
    the steps done and the steps in all, and is cancelled if that raises. One that takes a person's
    ``code`` also takes an earlier code, their id or their platform id. It refuses a code that two
    people have had.

    Parameters
    ----------
    path
        The study's file.

    Examples
    --------
    >>> with StudyFile.create("pilot.db", ["rings", "eye"]) as study:
    ...     study.remove_set("eye")
    ...     study.rename_set("rings", "circles")
    ...     list(study.load().sets)
    ['circles']
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.database = Database.open(path)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Open a study. Any other file, or a newer version's, is refused untouched.

        Parameters
        ----------
        path
            The study's file.
        """
        return cls(path)

    @classmethod
    def create(
        cls,
        path: PathLike,
        sets: "SetSources | None" = None,
        protocol: "PathLike | Protocol | None" = None,
        *,
        axes: Axes | None = None,
        attributes: "Attributes | None" = None,
        progress: Progress = silent,
        **options: Unpack[ReadOptions],
    ) -> Self:
        """Make a study. An existing file is never overwritten.

        Parameters
        ----------
        path
            Of the new file.
        sets
            Files, folders, names of built-in sets, DataFrames, arrays or `PointSet` values; or a
            dict that names them. By default, the 30 built-in sets.
        protocol
            A TOML file or a `Protocol`. By default, instructions and one practice set.
        axes : "shared" or "each"
            One scale for x and y, or each stretched to run from 0 to 1. By default shared, but a
            file that would show as a flat line is refused.
        attributes
            Your own columns about the sets: a table with a column ``set``, or a dict by set.
        progress
            Is told of the sets read.
        **options
            How to read the files, such as ``columns=["length", "width"]``: see `ReadOptions`.
        """
        from lassolab.datasets import builtin
        from lassolab.study.new_sets import gather_sets

        refuse_existing(Path(path))
        sources = map(builtin.load, builtin.NAMES) if sets is None else sets
        with creating(
            Path(path), gather_sets(sources, axes, attributes, progress, options), protocol
        ):
            pass
        return cls(path)

    @classmethod
    def import_into(
        cls,
        path: PathLike,
        folder: PathLike,
        *,
        raters: Sequence[str] | None = None,
        axes: Axes | None = None,
        keep_first: bool = False,
        progress: Progress = silent,
        **options: Unpack[ReadOptions],
    ) -> MergeSummary:
        """As `import_folder`, but make the study if there is none.

        Parameters
        ----------
        path
            The study's file.
        folder, raters, axes, keep_first, progress, **options
            As for `import_folder`.

        Examples
        --------
        >>> StudyFile.create("first.db", ["rings"]).export("tidy")
        0
        >>> print(StudyFile.import_into("again.db", "tidy"))
        Added 1 set.
        """
        from lassolab.study.exchange.importing import read_folder

        with read_folder(Path(folder), options, progress, raters, axes) as contents:
            return cls._take_in(Path(path), contents, keep_first, progress)

    @classmethod
    def import_data(
        cls,
        path: PathLike,
        data: StudyData,
        *,
        keep_first: bool = False,
        progress: Progress = silent,
    ) -> MergeSummary:
        """Take in sets, answers and credits as `import_into` does, from plain values.

        Parameters
        ----------
        path
            The study's file. It is made if there is none.
        data
            As `load` returns it.
        keep_first, progress
            As for `merge`.

        Examples
        --------
        >>> sets = {"pair": PointSet("pair", [[0, 0], [1, 1]])}
        >>> data = StudyData("mine", sets, (Answer("pair", "P01", 1, [0, 0]),))
        >>> print(StudyFile.import_data("mine.db", data))
        Added 1 set, 1 participant, 1 labeling.
        """
        from lassolab.study.exchange.importing import contents_of

        return cls._take_in(Path(path), contents_of(data), keep_first, progress)

    @classmethod
    def fetch(
        cls,
        path: PathLike,
        name: str,
        source: PathLike | None = None,
        *,
        progress: Progress = silent,
    ) -> MergeSummary:
        """Import a public study with its credit, and make the study if there is none.

        Parameters
        ----------
        path
            The study's file.
        name, source, progress
            As for `lassolab.datasets.fetch`.

        Examples
        --------
        >>> print(StudyFile.fetch("clams.db", "clams", "variable-clustering"))  # doctest: +SKIP
        Added 60 sets, 18 participants, 1,080 labelings.
        """
        from lassolab.datasets.public import fetch

        if os.path.lexists(path):
            cls(path).close()  # refuses any other file before the download
        return cls.import_data(path, fetch(name, source, progress=progress), progress=progress)

    @classmethod
    def _take_in(
        cls, path: Path, contents: Contents, keep_first: bool, progress: Progress
    ) -> MergeSummary:
        if os.path.lexists(path):
            with cls(path) as study:
                return study._import(contents, keep_first, progress)
        with creating(path, contents.sets, None, contents.study) as database:
            summary = merging.merge_contents(database, [contents], progress=progress)
        return summary._replace(sets=sum(not row.practice for row in contents.sets))

    def close(self) -> None:
        """Finish with the study. Everything is already saved."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        """Another process opens the same file."""
        return type(self), (self.path.absolute(),)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    # Sets and the protocol

    def sets(self) -> list[SetEntry]:
        """The name and size of each set that is not for practice, in the study's order."""
        return [entry for entry in reading.sets(self.database) if not entry.practice]

    def add_sets(
        self,
        sets: "SetSources",
        *,
        axes: Axes | None = None,
        attributes: "Attributes | None" = None,
        progress: Progress = silent,
        **options: Unpack[ReadOptions],
    ) -> MergeSummary:
        """Add sets, given as for `create`. People who are already enrolled keep their trials.

        Parameters
        ----------
        sets, axes, attributes, progress, **options
            As for `create`.
        """
        from lassolab.study.new_sets import gather_sets

        added = Contents("the new sets", gather_sets(sets, axes, attributes, progress, options))
        return merging.merge_contents(self.database, [added], append_sets=True, progress=progress)

    def remove_set(self, name: str) -> None:
        """Remove a set that no one has been given, and that the protocol does not name.

        Parameters
        ----------
        name
            Of the set.
        """
        from lassolab.study.participation.order import sets_to_show

        protocol = self.protocol()
        with self.database.writing() as db:
            curating.remove_set(db, self.database, reading.find_set(db, self.database, name))
            try:
                for group in protocol.groups or [""]:
                    sets_to_show(protocol.settings(group), reading.set_entries(db))
            except InputError as error:
                raise InputError(
                    f"The set {name!r} stays, as it is needed. Without it: {error}"
                ) from error

    def set_attributes(self, attributes: "Attributes") -> None:
        """Add to or change your own columns about sets, by which results can be broken down.

        Parameters
        ----------
        attributes
            A table with a column ``set``; or a dict by set, and then by column, in which an
            empty value removes one.

        Examples
        --------
        >>> study = StudyFile.create("sources.db", ["rings"])
        >>> study.set_attributes({"rings": {"source": "built in"}})
        >>> study.point_set("rings").attributes
        {'source': 'built in'}
        """
        from lassolab.study.new_sets import read_attributes

        if not isinstance(attributes, Mapping):
            attributes = read_attributes(attributes, [entry.name for entry in self.sets()])
        curating.set_attributes(self.database, attributes)

    @property
    def seed(self) -> int:
        """The seed of the order of presentation, for a protocol that gives none."""
        return reading.study(self.database).seed

    @property
    def identity(self) -> str:
        """An id that all copies of this study share, by which it knows its own outputs."""
        return reading.study(self.database).identity

    def protocol(self) -> "Protocol":
        """The current version, which new participants get."""
        return self._protocol(None)

    def protocol_of(self, person: ParticipantRow) -> "Protocol":
        """The version that a person enrolled with. It is empty for someone who was imported.

        Parameters
        ----------
        person
            Their row in the study.
        """
        from lassolab.study.protocol import Protocol

        return Protocol() if person.protocol is None else self._protocol(person.protocol)

    def set_protocol(self, protocol: "PathLike | Protocol", *, progress: Progress = silent) -> None:
        """Use a new version for people who enrol from now on.

        Parameters
        ----------
        protocol
            A TOML file or a `Protocol`.
        progress
            Is told of each stage.
        """
        from lassolab.study.sources import prepare_protocol

        ready, practice = prepare_protocol(protocol, reading.sets(self.database))
        added = Contents("the protocol", practice)
        version = ProtocolRow.of(ready.to_json())
        merging.merge_contents(
            self.database, [added], append_sets=True, protocol=version, progress=progress
        )

    # Looking at the data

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

    # Moving data

    def export(
        self,
        folder: PathLike,
        format: str = "tidy",
        *,
        public: bool = False,
        ids: bool = False,
        skip_damaged: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Write the finished labelings to a folder, and return how many.

        Parameters
        ----------
        folder
            This study's earlier export there is replaced, unless you have edited it.
        format : "tidy", "clustbench" or "arff"
            Only "tidy" has the strokes.
        public
            Give new random codes, and write only what is known to be safe to share.
        ids
            Keep the points' own ids in a public export. Any other has them.
        skip_damaged
            Leave out what is damaged, with a notice, instead of refusing.
        progress
            Is told of each stage.
        """
        from lassolab.study.exchange.exporting import FORMATS, export

        check_parameter("format", format, one_of(*FORMATS))
        snapshot = self._snapshot(skip_damaged, progress)
        with integrity.checked_contents(snapshot, progress, _OR_SKIP) as contents:
            return export(contents, Path(folder), format, public=public, ids=ids, progress=progress)

    def backup(
        self, file: PathLike, *, skip_damaged: bool = False, progress: Progress = silent
    ) -> None:
        """Write a checked copy of the study as it is at one moment. People can go on working.

        Parameters
        ----------
        file
            A new file. An existing one is never overwritten.
        skip_damaged, progress
            As for `export`.

        Examples
        --------
        >>> StudyFile.create("lab.db", ["rings"]).backup("monday.db")
        >>> [each.name for each in StudyFile("monday.db").sets()]
        ['rings']
        """
        refuse_existing(Path(file))
        with closing(self._snapshot(skip_damaged, progress)) as snapshot:
            integrity.refuse_damage(snapshot, progress, _OR_SKIP)
            save_new(snapshot, Path(file))
        remove_stale_scratch(Path(file).parent)

    def _snapshot(self, skip_damaged: bool, progress: Progress) -> Database:
        if not skip_damaged:
            return self.database.snapshot()
        with closing(self.database.snapshot()) as snapshot:
            sound, damaged = repairing.salvaged(snapshot, progress)
        for name in damaged:
            logging.getLogger(__name__).warning("Damaged, and left out: %s", name)
        return sound

    def import_folder(
        self,
        folder: PathLike,
        *,
        raters: Sequence[str] | None = None,
        axes: Axes | None = None,
        keep_first: bool = False,
        progress: Progress = silent,
        **options: Unpack[ReadOptions],
    ) -> MergeSummary:
        """Take in a tidy or clustbench folder, or a wide table, by the rules of `merge`.

        Parameters
        ----------
        folder
            Its files may be gzipped.
        raters, axes
            For a wide table: the people's columns, as in `lassolab.datasets.read_wide`, and the
            axes that they saw, as in `create`.
        **options
            The keywords of `ReadOptions`. A folder takes only ``zero`` and ``letter_case``.
        keep_first, progress
            As for `merge`.
        """
        from lassolab.study.exchange.importing import read_folder

        with read_folder(Path(folder), options, progress, raters, axes) as contents:
            return self._import(contents, keep_first, progress)

    def _import(self, contents: Contents, keep_first: bool, progress: Progress) -> MergeSummary:
        return merging.merge_and_repair(
            self.database, [contents], keep_first=keep_first, append_sets=True, progress=progress
        )

    def merge(
        self, *others: PathLike, keep_first: bool = False, progress: Progress = silent
    ) -> MergeSummary:
        """Take in other stations' files. Any order and any repeats give the same result.

        Two people with one code, or two sets with one name, raise `ConflictError` until one is
        renamed. Whatever is damaged here and whole there is repaired.

        Parameters
        ----------
        *others
            They stay as they are. A damaged one is refused.
        keep_first
            Of a trial that was finished in two ways, keep the earlier answer instead of refusing.
        progress
            Is told of each stage.

        Examples
        --------
        >>> study = StudyFile.create("main.db", ["rings"])
        >>> _ = StudyFile.create("north.db", ["rings", "eye"])
        >>> print(study.merge("north.db"))
        Added 1 set.
        """
        advice = "Merge a healthy copy into that file first, or back it up with --skip-damaged."
        with ExitStack() as stack:
            contents = [
                stack.enter_context(
                    integrity.checked_contents(Database.open_copy(each), progress, advice)
                )
                for each in others
            ]
            return merging.merge_and_repair(
                self.database, contents, keep_first=keep_first, progress=progress
            )

    # Looking after the data

    def plan_withdrawal(self, code: str) -> Withdrawal:
        """Say whom `withdraw` would erase: their ``id``, ``code`` and ``description``.

        Parameters
        ----------
        code
            As for `withdraw`.
        """
        return curating.plan_withdrawal(self.database, code)

    def withdraw(self, code: str, *, progress: Progress = silent) -> int:
        """Erase a person for good, and return how many labelings went with them.

        Parameters
        ----------
        code
            The person. A code that someone withdrawn has had is refused too: give the id.
        progress
            Is told of each stage.

        Examples
        --------
        >>> sets = {"pair": PointSet("pair", [[0, 0], [1, 1]])}
        >>> data = StudyData("mine", sets, (Answer("pair", "P01", 1, [0, 0]),))
        >>> _ = StudyFile.import_data("class.db", data)
        >>> StudyFile("class.db").withdraw("P01")
        1
        >>> StudyFile.import_data("class.db", data).blocked
        1
        """
        count = curating.withdraw(self.database, code, progress)
        remove_stale_scratch(self.path.parent)
        return count

    def exclude(
        self, code: str, reason: str, *, set: str | None = None, showing: int | None = None
    ) -> int:
        """Leave a person, or their showings of one set, out of analysis. Returns the changes.

        Parameters
        ----------
        code
            The person.
        reason
            It is kept with the data.
        set, showing
            Only their trials on this set, or only one of those.
        """
        if reason.strip() in ("", "NA"):  # in a table, both mean that there is none
            raise InputError("An exclusion needs a reason.")
        return curating.set_exclusion(self.database, code, set, showing, reason.strip())

    def include(self, code: str, *, set: str | None = None, showing: int | None = None) -> int:
        """Undo an exclusion. Returns the number of changes.

        Parameters
        ----------
        code, set, showing
            As they were given to `exclude`.
        """
        return curating.set_exclusion(self.database, code, set, showing, "")

    def rename_participant(self, code: str, new_code: str) -> None:
        """Give a person another code, which also wins when older copies are merged.

        Parameters
        ----------
        code, new_code
            The study remembers both.
        """
        curating.rename_participant(self.database, code, new_code)

    def set_group(self, code: str, group: str) -> None:
        """Correct a person's group. Any sets that they have left keep their earlier settings.

        Parameters
        ----------
        code
            The person.
        group
            One of the protocol's groups, if it names any, or "" for none.
        """
        self.protocol().settings(group.strip())  # refuses a slip
        curating.set_group(self.database, code, group)

    def rename_set(self, name: str, new_name: str) -> None:
        """Give a set another name, which also wins when older copies are merged.

        Parameters
        ----------
        name, new_name
            The protocol follows.
        """
        curating.rename_set(self.database, name, new_name)

    def _protocol(self, version: str | None) -> "Protocol":
        from lassolab.study.protocol import Protocol

        definition = reading.protocol(self.database, version).definition
        with reading.naming(self.database):
            return Protocol.from_json(definition)
