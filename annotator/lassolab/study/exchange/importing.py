"""Turn a tidy or clustbench folder into rows that a study can take in."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lassolab.core import InputError, Progress
from lassolab.formats.clustbench import is_clustbench, read_clustbench
from lassolab.formats.label_columns import Zero
from lassolab.storage.identity import derived_id
from lassolab.storage.packing import pack_labels, pack_set
from lassolab.storage.records import (
    Contents,
    ParticipantRow,
    TrialRow,
    check_name,
    rekeyed,
)
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.tidy_reader import TidyReader, find_file


def read_folder(folder: Path, zero: Zero | None, progress: Progress) -> Contents:
    """Read and check all of a folder."""
    if not folder.is_dir():
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {cause}. Give a tidy or clustbench folder.")
    if find_file(folder, tidy.POINTS) is None and is_clustbench(folder):
        return _with_ids(_read_clustbench(folder, progress))
    return _with_ids(TidyReader(folder, zero).read(progress))


def _read_clustbench(folder: Path, progress: Progress) -> Contents:
    data = read_clustbench(folder, progress=progress)
    listed = find_file(folder, tidy.PARTICIPANTS)  # our own export has it, for the ids
    people = {} if listed is None else TidyReader(folder).read_participants(listed)
    try:
        sets = {name: pack_set(each, i) for i, (name, each) in enumerate(data.sets.items())}
        trials = []
        for answer in data.answers:
            code = check_name(answer.participant, "A participant's code")
            people.setdefault(code, ParticipantRow("", code, answer.group))
            labels = pack_labels(answer.labels)
            trials.append(
                TrialRow(
                    code, sets[answer.set].name, answer.showing, labels=labels, stage="finished"
                )
            )
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    return Contents(str(folder), list(sets.values()), [], list(people.values()), trials)


def _with_ids(named: Contents) -> Contents:
    """Key the rows by ids, in place of names and codes."""
    sets = {row.name: row for row in named.sets}
    answers = defaultdict(list)
    for trial in named.trials:
        answers[trial.participant].append(trial)
    ids = {
        row.code: row.id or derived_id(row.code, answers[row.code], sets)
        for row in named.participants
    }
    if idle := [row.code for row in named.participants if not row.id and not answers[row.code]]:
        logging.getLogger(__name__).warning(
            "%s: these are in %s, but have no labeling: %s",
            named.source,
            tidy.PARTICIPANTS,
            ", ".join(idle),
        )
    set_ids = {name: row.id for name, row in sets.items()}
    return replace(
        named,
        participants=[row._replace(id=ids[row.code]) for row in named.participants],
        trials=rekeyed(named.trials, ids, set_ids),
        actions=rekeyed(named.actions, ids, set_ids),
        events=rekeyed(named.events, ids, set_ids),
    )
