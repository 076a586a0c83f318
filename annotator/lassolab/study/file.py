"""A study's file, with a method for each command that collects, moves or looks after data.

Slow libraries are imported by the methods that need them, which keeps `status` and the window's
start-up short.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from lassolab.compute.garbage import gc_paused
from lassolab.core import Answer, Axes, InputError, PointSet, Progress, StudyData, silent
from lassolab.core.files import PathLike, writing_file
from lassolab.formats.options import ReadOptions, Zero
from lassolab.storage import Database, curating, merging, reading
from lassolab.storage.merging import MergeSummary
from lassolab.storage.packing import unpack_study
from lassolab.storage.reading import Cell, ParticipantProgress, SetEntry, TrialLog
from lassolab.storage.records import Contents, ParticipantRow, ProtocolRow, SetRow

if TYPE_CHECKING:
    import pandas as pd

    from lassolab.study.new_sets import Attributes, SetSources
    from lassolab.study.protocol import Protocol

AFTER_WITHDRAWAL = (
    "Older copies still hold the data: other stations' files, backups, exports and reports. "
    "Merge this study into each other station's file, and delete or redo the rest."
)


class StudyFile:
    """An open study. Any thread may use it, and other programs may use the file meanwhile.

    A method that fails changes nothing.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.database = Database.open(path)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Open a study. Any other file, or a newer version's, is refused untouched."""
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
        **options
            How to read the files, such as ``columns=["length", "width"]``: see `ReadOptions`.
        """
        from lassolab.datasets import builtin
        from lassolab.study.new_sets import gather_sets

        _refuse_existing(Path(path))
        sources = map(builtin.load, builtin.NAMES) if sets is None else sets
        with _creating(
            Path(path), gather_sets(sources, axes, attributes, progress, options), protocol
        ):
            pass
        return cls(path)

    @classmethod
    @gc_paused()
    def import_into(
        cls,
        path: PathLike,
        folder: PathLike,
        *,
        zero: "Zero | None" = None,
        keep_first: bool = False,
        progress: Progress = silent,
    ) -> MergeSummary:
        """As `import_folder`, but make the study if there is none."""
        from lassolab.study.exchange.importing import read_folder

        if os.path.lexists(path):
            study = cls(path)
            return study.import_folder(folder, zero=zero, keep_first=keep_first, progress=progress)
        contents = read_folder(Path(folder), zero, progress)
        with _creating(Path(path), contents.sets, None) as database:
            summary = merging.merge_contents(database, [contents], progress=progress)
        return summary._replace(sets=len(contents.sets))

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
        """Add sets, given as for `create`. People who are already enrolled keep their trials."""
        from lassolab.study.new_sets import gather_sets

        added = Contents("the new sets", gather_sets(sets, axes, attributes, progress, options))
        return merging.merge_contents(self.database, [added], append_sets=True, progress=progress)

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
        """The version that a person enrolled with. It is empty for someone who was imported."""
        from lassolab.study.protocol import Protocol

        return Protocol() if person.protocol is None else self._protocol(person.protocol)

    def set_protocol(self, protocol: "PathLike | Protocol", *, progress: Progress = silent) -> None:
        """Use a new version for people who enrol from now on."""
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

    def grid(self) -> list[Cell]:
        """The state of each person's showing of each set. Practice is left out."""
        return reading.cells(self.database)

    def point_set(self, name: str) -> PointSet:
        """One set, with its points."""
        return reading.point_set(self.database, name)

    def answers_to(self, set: str) -> list[tuple[Answer, str]]:
        """Every finished answer to a set, with the reason for its exclusion, or ""."""
        return reading.answers_to(self.database, set)

    def trial_log(self, code: str, set: str, showing: int = 1) -> TrialLog:
        """A trial's points, actions and pauses, for replay."""
        key = reading.trial_key(self.database, code, set, showing)
        return reading.trial_log(self.database, key)

    def load(self, progress: Progress = silent) -> StudyData:
        """The sets and answers to analyse: no practice, unfinished or excluded trials."""
        own = self.protocol().seed
        seed = self.seed if own is None else own
        contents = reading.contents(self.database, progress, logs=False)
        with reading.naming(self.database):
            return unpack_study(contents, self.path.stem, seed)

    # Moving data

    @gc_paused()
    def export(
        self,
        folder: PathLike,
        format: str = "tidy",
        *,
        public: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Write the finished labelings as "tidy", "clustbench" or "arff", and return how many.

        An earlier export in the folder is replaced. ``public`` gives new random codes, and leaves
        out free text, clock times and what has been excluded.
        """
        from lassolab.study.exchange.exporting import export

        return export(self.database, Path(folder), format, public, progress)

    @gc_paused()
    def import_folder(
        self,
        folder: PathLike,
        *,
        zero: "Zero | None" = None,
        keep_first: bool = False,
        progress: Progress = silent,
    ) -> MergeSummary:
        """Take in a tidy or clustbench folder, by the rules of `merge`.

        ``zero`` says whether 0 is a "cluster" or "noise", where a tidy folder leaves that open.
        """
        from lassolab.study.exchange.importing import read_folder

        contents = read_folder(Path(folder), zero, progress)
        return merging.merge_contents(
            self.database, [contents], keep_first=keep_first, append_sets=True, progress=progress
        )

    @gc_paused()
    def merge(
        self, *others: PathLike, keep_first: bool = False, progress: Progress = silent
    ) -> MergeSummary:
        """Take in other stations' files. Any order and any repeats give the same result.

        Two people with one code, or two sets with one name, raise `ConflictError` until one is
        renamed. So does a trial that was finished in two ways, unless ``keep_first``.
        """
        contents = [merging.read_other(Database.open(other), progress) for other in others]
        return merging.merge_contents(
            self.database, contents, keep_first=keep_first, progress=progress
        )

    # Looking after the data

    def withdraw(self, code: str, *, progress: Progress = silent) -> int:
        """Erase a person for good, and return how many labelings went with them."""
        return curating.withdraw(self.database, code, progress)

    def exclude(
        self, code: str, reason: str, *, set: str | None = None, showing: int | None = None
    ) -> int:
        """Leave a person, or their showings of one set, out of analysis. Returns the changes."""
        if reason.strip() in ("", "NA"):  # in a table, both mean that there is none
            raise InputError("An exclusion needs a reason.")
        return curating.set_exclusion(self.database, code, set, showing, reason.strip())

    def include(self, code: str, *, set: str | None = None, showing: int | None = None) -> int:
        """Undo the `exclude` that had these arguments. Returns the number of changes."""
        return curating.set_exclusion(self.database, code, set, showing, "")

    def rename_participant(self, code: str, new_code: str) -> None:
        """Give a person another code, which also wins when older copies are merged."""
        curating.rename_participant(self.database, code, new_code)

    def rename_set(self, name: str, new_name: str) -> None:
        """Give a set another name, which also wins when older copies are merged."""
        curating.rename_set(self.database, name, new_name)

    def _protocol(self, version: str | None) -> "Protocol":
        from lassolab.study.protocol import Protocol

        definition = reading.protocol(self.database, version).definition
        with reading.naming(self.database):
            return Protocol.from_json(definition)


@contextmanager
def _creating(
    path: Path, sets: list[SetRow], protocol: "PathLike | Protocol | None"
) -> Iterator[Database]:
    """Yield a new study, which gets its name only if the block succeeds."""
    from lassolab.study.protocol import default_protocol
    from lassolab.study.sources import entry_of, prepare_protocol

    source = default_protocol() if protocol is None else protocol
    ready, practice = prepare_protocol(source, list(map(entry_of, sets)))
    only_practice = set.intersection(*(set(each.practice) for each in ready.all_settings()))
    sets = [row._replace(practice=row.name in only_practice) for row in sets]
    with writing_file(path) as scratch:
        database = Database.create(scratch, secrets.randbits(32), ProtocolRow.of(ready.to_json()))
        merging.merge_contents(database, [Contents("the new sets", sets + practice)])
        yield database
        _refuse_existing(path)
        # SQLite would roll a deleted study's journal back into this one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and is not overwritten. Choose another name.")
