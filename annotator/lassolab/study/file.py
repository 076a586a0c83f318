"""A study's file, with a method for each command that collects, moves or looks after data.

The ways to make or open one are here. `file_methods` has the rest.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from lassolab.core import Axes, Progress, StudyData, silent
from lassolab.core.files import PathLike
from lassolab.formats.options import ReadOptions
from lassolab.storage import merging
from lassolab.storage.database import discard_unfinished, make_way
from lassolab.storage.merging import MergeOptions, MergeSummary
from lassolab.storage.records import Contents
from lassolab.study.file_methods.design import DesignMethods
from lassolab.study.file_methods.moving import MovingMethods
from lassolab.study.file_methods.people import PeopleMethods
from lassolab.study.file_methods.viewing import ViewingMethods
from lassolab.study.new_files import creating

if TYPE_CHECKING:
    from lassolab.study.new_sets import Attributes, SetSources
    from lassolab.study.protocol import Protocol

AFTER_WITHDRAWAL = (
    "Older copies still hold the data: other stations' files, backups, exports and reports. "
    "Merge this study into each other station's file, and delete or redo the rest."
)


class StudyFile(DesignMethods, ViewingMethods, MovingMethods, PeopleMethods):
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

        make_way(path)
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
        trust_codes: bool = False,
        progress: Progress = silent,
        **options: Unpack[ReadOptions],
    ) -> MergeSummary:
        """As `import_folder`, but make the study if there is none.

        Parameters
        ----------
        path
            The study's file.
        folder, raters, axes, keep_first, trust_codes, progress, **options
            As for `import_folder`.

        Examples
        --------
        >>> StudyFile.create("first.db", ["rings"]).export("tidy")
        0
        >>> print(StudyFile.import_into("again.db", "tidy"))
        Added 1 set.
        """
        from lassolab.study.exchange.importing import read_folder

        choices = MergeOptions(keep_first, trust_codes, append_sets=True)
        with read_folder(Path(folder), options, progress, raters, axes) as contents:
            return cls._take_in(Path(path), contents, choices, progress)

    @classmethod
    def import_data(
        cls,
        path: PathLike,
        data: StudyData,
        *,
        keep_first: bool = False,
        trust_codes: bool = False,
        progress: Progress = silent,
    ) -> MergeSummary:
        """Take in sets, answers and credits as `import_into` does, from plain values.

        Parameters
        ----------
        path
            The study's file. It is made if there is none.
        data
            As `load` returns it.
        keep_first, trust_codes, progress
            As for `merge`.

        Examples
        --------
        >>> from lassolab.core import Answer, PointSet, StudyData
        >>> sets = {"pair": PointSet("pair", [[0, 0], [1, 1]])}
        >>> data = StudyData("mine", sets, (Answer("pair", "P01", 1, [0, 0]),))
        >>> print(StudyFile.import_data("mine.db", data))
        Added 1 set, 1 participant, 1 labeling.
        """
        from lassolab.study.exchange.importing import contents_of

        choices = MergeOptions(keep_first, trust_codes, append_sets=True)
        return cls._take_in(Path(path), contents_of(data), choices, progress)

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

        discard_unfinished(path)
        if os.path.lexists(path):
            cls(path).close()  # refuses any other file before the download
        return cls.import_data(path, fetch(name, source, progress=progress), progress=progress)

    @classmethod
    def _take_in(
        cls, path: Path, contents: Contents, choices: MergeOptions, progress: Progress
    ) -> MergeSummary:
        discard_unfinished(path)
        if os.path.lexists(path):
            with cls(path) as study:
                return merging.merge_and_repair(study.database, [contents], choices, progress)
        with creating(path, contents.sets, None, contents.study, progress) as database:
            summary = merging.merge_contents(
                database, [contents], choices._replace(append_sets=False), progress
            )
        return summary._replace(sets=sum(not row.practice for row in contents.sets))
