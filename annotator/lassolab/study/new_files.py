"""Make a new study's file. An existing file is never overwritten."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lassolab.core import Progress, silent
from lassolab.core.files import PathLike
from lassolab.storage import Database, merging
from lassolab.storage.records import Contents, ProtocolRow, SetRow, StudyRow, new_study_row

if TYPE_CHECKING:
    from lassolab.study.protocol import Protocol


@contextmanager
def creating(
    path: Path,
    sets: list[SetRow],
    protocol: "PathLike | Protocol | None",
    like: StudyRow | None = None,
    progress: Progress = silent,
) -> Iterator[Database]:
    """Yield a new study, which gets its file only if the block succeeds.

    It has the seed and the identity of ``like``, where that is given.
    """
    from lassolab.study.protocol import default_protocol
    from lassolab.study.sources import entry_of, prepare_protocol

    source = default_protocol() if protocol is None else protocol
    ready, practice = prepare_protocol(source, list(map(entry_of, sets)))
    unscored = set.intersection(*({*each.practice, *each.checks} for each in ready.all_settings()))
    sets = [row._replace(practice=row.practice or row.name in unscored) for row in sets]
    version = ProtocolRow.of(ready.to_json())
    study = new_study_row(version, like.seed, like.identity) if like else new_study_row(version)
    with closing(Database.draft(path, study, version)) as database:
        merging.merge_contents(database, [Contents("the new sets", sets + practice)])
        yield database
        database.save_as(path, progress)
