"""Export a study: choose the format, make it public, and leave nothing of an earlier export."""

import json
import secrets
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lassolab.core import InputError, PointSet, Progress, StudyData, track
from lassolab.core.files import writing_folder
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.arff import write_arff
from lassolab.formats.clustbench import write_clustbench
from lassolab.formats.file_names import safe_file_names
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import read_table
from lassolab.storage import Database, reading
from lassolab.storage.packing import pack_answers, unpack_study
from lassolab.storage.records import Contents, ParticipantRow
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.tidy_writer import participant_table, write_tidy
from lassolab.study.protocol import Protocol

_MANIFEST = "files.csv"  # what an export wrote, and so what the next may remove
_MANIFEST_COLUMN = "exported_file"


def export(database: Database, folder: Path, format: str, public: bool, progress: Progress) -> int:
    """Write a study into a folder, and return the number of labelings."""
    check_parameter("format", format, one_of("tidy", "clustbench", "arff"))
    contents = reading.contents(database, progress, logs=format == "tidy")
    if public:
        contents = _anonymous(contents)
    with writing_folder(folder) as scratch:
        if format == "tidy":
            count = write_tidy(contents, scratch, public, progress)
        else:
            data = unpack_study(contents, database.path.stem)
            count = len(data.answers)
            write = write_clustbench if format == "clustbench" else _write_arff
            write(data, scratch, progress=progress)
            if not public:  # the ids keep a withdrawn person from coming back by this folder
                codes = {answer.participant for answer in data.answers}
                people = participant_table(p for p in contents.participants if p.code in codes)
                kept = ["participant", "id", "group", "renamed_at"]
                write_table(people[kept], scratch / tidy.PARTICIPANTS)
        written = sorted(path.name for path in scratch.iterdir())
        write_table(pd.DataFrame({_MANIFEST_COLUMN: written}), scratch / _MANIFEST)
        _clear_earlier_export(folder, {*written, _MANIFEST})
    return count


def _clear_earlier_export(folder: Path, written: set[str]) -> None:
    """Remove the files that this export does not replace. A file of the user's is never lost."""
    ours = set()
    if (folder / _MANIFEST).is_file():
        table = read_table(folder / _MANIFEST, likely=(_MANIFEST_COLUMN,))
        if _MANIFEST_COLUMN in table:
            listed = table.text(_MANIFEST_COLUMN).tolist()
            ours = {
                _MANIFEST,
                *(name for name in listed if name.endswith((".csv", ".gz", ".arff"))),
            }
    claimed = {name.lower().removesuffix(".gz") for name in (*written, *tidy.FILES)}
    present = sorted(folder.iterdir()) if folder.is_dir() else []
    earlier = {path for path in present if {path.name, path.name.removesuffix(".gz")} & ours}
    for path in present:
        if path not in earlier and path.name.lower().removesuffix(".gz") in claimed:
            raise InputError(
                f"{path} is not from an earlier export, so it is not replaced. "
                "Export to a new or empty folder."
            )
    for path in earlier:
        if path.name not in written:
            path.unlink()


def _write_arff(data: StudyData, folder: Path, *, progress: Progress) -> None:
    """One file for each labeling, with its clusters as the class."""
    stems = safe_file_names(data.sets)
    numbered = [pair for answers in data.answers_by_set.values() for pair in enumerate(answers)]
    rows = []
    for number, answer in track(numbered, "Writing labelings", progress):
        name = f"{stems[answer.set]}.labels{number}.arff"
        points = data.sets[answer.set].points
        write_arff(PointSet(answer.set, points, answer.labels), folder / name)
        rows.append((name, answer.set, answer.participant, answer.showing, answer.group))
    write_table(
        pd.DataFrame(rows, columns=["file", *tidy.TRIAL_KEY, "group"]), folder / "index.csv"
    )


def _anonymous(contents: Contents) -> Contents:
    """Keep those whose answers count, under random codes, with only their picks among choices."""
    included = {person.id for person in contents.participants if not person.excluded}
    trials = [
        trial
        for trial in contents.trials
        if trial.answered and not trial.excluded and trial.participant in included
    ]
    answered = {trial.participant for trial in trials}
    people = [person for person in contents.participants if person.id in answered]
    old_codes = {person.code for person in contents.participants}
    codes: dict[str, None] = {}
    while len(codes) < len(people):
        if (code := f"x{secrets.token_hex(4)}") not in old_codes:
            codes[code] = None
    protocols = {row.id: Protocol.from_json(row.definition) for row in contents.protocols}

    def disguised(person: ParticipantRow, code: str) -> ParticipantRow:
        protocol = protocols.get(person.protocol or "", Protocol())
        choices = {q.name: q.choices for q in protocol.settings(person.group).questions}
        given = json.loads(person.answers).items()
        picked = {name: answer for name, answer in given if answer in choices.get(name, ())}
        return person._replace(code=code, answers=pack_answers(picked), protocol=None)

    people = list(map(disguised, people, codes))
    return replace(contents, participants=people, trials=trials, events=[], withdrawn=[])
