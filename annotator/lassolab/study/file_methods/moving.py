"""Move data out of a study, and into it."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from lassolab.core import Axes, Progress, silent
from lassolab.core.files import PathLike
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.options import ReadOptions
from lassolab.storage import Database, integrity, merging, repairing
from lassolab.storage.database import make_way
from lassolab.storage.merging import MergeOptions, MergeSummary
from lassolab.storage.rows import HOW_TO_REPAIR
from lassolab.study.file_methods.base import OpenStudy

if TYPE_CHECKING:
    pass

_OR_SKIP = f"{HOW_TO_REPAIR} Or leave it out, with --skip-damaged."


class MovingMethods(OpenStudy):
    """Export, back up, import and merge."""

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
        make_way(file)
        with closing(self._snapshot(skip_damaged, progress)) as snapshot:
            integrity.refuse_damage(snapshot, progress, _OR_SKIP)
            snapshot.save_as(Path(file), progress)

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
        trust_codes: bool = False,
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
            The keywords of `ReadOptions`. A folder takes only ``zero`` and ``spelling``.
        keep_first, trust_codes, progress
            As for `merge`.
        """
        from lassolab.study.exchange.importing import read_folder

        choices = MergeOptions(keep_first, trust_codes, append_sets=True)
        with read_folder(Path(folder), options, progress, raters, axes) as contents:
            return merging.merge_and_repair(self.database, [contents], choices, progress)

    def merge(
        self,
        *others: PathLike,
        keep_first: bool = False,
        trust_codes: bool = False,
        progress: Progress = silent,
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
        trust_codes
            Where two records share only a code and easy answers, take them for one person
            instead of refusing. This can erase one, if the other has been withdrawn.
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
            choices = MergeOptions(keep_first, trust_codes)
            return merging.merge_and_repair(self.database, contents, choices, progress)
