"""Turn a tidy or clustbench folder, or a study's plain values, into rows to merge."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from lassolab.core import Answer, Axes, InputError, Progress, StudyData, check_labels
from lassolab.core.files import is_database, read_file_list
from lassolab.datasets.axes import settle_axes
from lassolab.formats.clustbench import is_clustbench, read_clustbench
from lassolab.formats.options import ReadOptions, check_options
from lassolab.formats.wide_tables import read_wide
from lassolab.storage.identity import derived_id
from lassolab.storage.packing import pack_answers, pack_labels, pack_set
from lassolab.storage.records import (
    PRACTICE,
    ActionRow,
    Contents,
    CreditRow,
    ParticipantRow,
    SetRow,
    TrialKey,
    TrialRow,
    check_name,
    moved,
)
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.tidy_reader import TidyReader
from lassolab.study.exchange.trial_reader import find_file

_FOR_FOLDERS = {"zero", "spelling"}


@contextmanager
def read_folder(
    folder: Path,
    reading: ReadOptions,
    progress: Progress,
    raters: Sequence[str] | None = None,
    axes: Axes | None = None,
) -> Iterator[Contents]:
    """Read and check a folder, or a wide table. Strokes can be read until the block ends."""
    check_options(reading)
    if folder.is_file():
        yield contents_of(_wide_table(folder, raters, axes, reading))
        return
    if not folder.is_dir():
        raise InputError(f"{folder} does not exist. Give a tidy or clustbench folder, or a table.")
    given = {"raters": raters, "axes": axes, **reading}
    if unused := [name for name, value in given.items() if value and name not in _FOR_FOLDERS]:
        raise InputError(f"The option {unused[0]} is for a wide table, and {folder} is a folder.")
    if (listed := read_file_list(folder, "export")) is not None and listed.unfinished:
        raise InputError(f"The export to {folder} was cut short. Export to that folder again.")
    with ExitStack() as cleanup:
        reader = TidyReader(folder, reading, cleanup, progress)
        if find_file(folder, tidy.POINTS) is None and is_clustbench(folder):
            data = read_clustbench(folder, zero=reading.get("zero"), progress=progress)
            yield _with_ids(reader.complete(_named_rows(data, str(folder))))
        else:
            yield _with_ids(reader.read())


def _wide_table(
    path: Path, raters: Sequence[str] | None, axes: Axes | None, reading: ReadOptions
) -> StudyData:
    if is_database(path):
        raise InputError(f"{path} is a study. Take it in with merge.")
    if path.name.lower().removesuffix(".gz") in {tidy.POINTS, tidy.LABELINGS} and all(
        find_file(path.parent, name) for name in (tidy.POINTS, tidy.LABELINGS)
    ):
        raise InputError(f"{path} is part of a tidy folder. Give that folder.")
    data = read_wide(path, raters, **reading)
    return replace(data, sets={name: settle_axes(s, axes, path) for name, s in data.sets.items()})


def contents_of(data: StudyData) -> Contents:
    """Check a study's plain values, and turn them into rows."""
    return _with_ids(_named_rows(data, data.name))


def _named_rows(data: StudyData, source: str) -> Contents:
    """Rows that refer to each other by names and codes."""
    people: dict[str, ParticipantRow] = {}
    trials: dict[TrialKey, TrialRow] = {}
    try:
        sets = {name: pack_set(each, practice=True) for name, each in data.check_sets.items()}
        sets |= {name: pack_set(each, i) for i, (name, each) in enumerate(data.sets.items())}
        for check, answers in ((False, data.answers), (True, data.checks)):
            for answer in answers:
                if answer.set not in sets:
                    raise InputError(f"An answer is to the set {answer.set!r}, which is not there.")
                trial = _trial_row(answer, sets[answer.set], check)
                if trials.setdefault(trial.key, trial) is not trial:
                    raise InputError(f"{answer.participant!r} answers {answer.set!r} twice.")
                group = check_name(answer.group, "A group's name") if answer.group else ""
                people.setdefault(trial.participant, ParticipantRow("", trial.participant, group))
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    named = Contents(source, list(sets.values()), credits=list(map(CreditRow, data.credits)))
    return replace(named, participants=list(people.values()), trials=list(trials.values()))


def _trial_row(answer: Answer, point_set: SetRow, check: bool) -> TrialRow:
    if answer.showing < 1:
        raise InputError("Showings count from 1.")
    return TrialRow(
        participant=check_name(answer.participant, "A participant's code"),
        set=point_set.name,
        showing=PRACTICE if check else answer.showing,
        position=answer.position,
        seconds=answer.seconds,
        confidence=answer.confidence,
        timed_out=answer.timed_out,
        labels=pack_labels(check_labels(answer.labels, n=point_set.n_points)),
        levels=pack_answers(answer.levels),
        stage="finished",
        check=check,
        device=answer.device,
        dot_size=answer.dot_size,
        opacity=answer.opacity,
        plot_size=answer.plot_size,
    )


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
    codes, names = {each: code for code, each in ids.items()}, {r.id: r.name for r in named.sets}

    def log_of(key: TrialKey) -> list[ActionRow]:
        log = named.log_of(TrialKey(codes[key.participant], names[key.set], key.showing))
        return moved(log, key)

    return replace(
        named,
        participants=[row._replace(id=ids[row.code]) for row in named.participants],
        trials=[
            t._replace(participant=ids[t.participant], set=sets[t.set].id) for t in named.trials
        ],
        events=[
            e._replace(participant=ids[e.participant], set=sets[e.set].id) for e in named.events
        ],
        log_of=log_of,
    )
