"""Export a study in one of the formats, in place of any earlier export."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from lassolab.core import Progress, StudyData, track
from lassolab.core.files import replacing_folder
from lassolab.formats.arff import write_arff
from lassolab.formats.clustbench import write_clustbench
from lassolab.formats.file_names import safe_file_names
from lassolab.formats.table_writer import write_table
from lassolab.storage.records import Contents
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.codebook import write_codebook, write_protocol_page
from lassolab.study.exchange.publishing import for_the_public
from lassolab.study.exchange.tidy_writer import TrialTables, participant_table, write_tidy
from lassolab.study.loading import study_data

FORMATS = "tidy", "clustbench", "arff"

# Beside the other formats. They keep a person from being counted twice, or from coming back.
_IDENTITY_COLUMNS = [
    "participant",
    "id",
    "group",
    "renamed_at",
    "first_group",
    "earlier_codes",
    "code_history",
    "group_history",
]


def export(
    contents: Contents, folder: Path, format: str, *, public: bool, ids: bool, progress: Progress
) -> int:
    """Write a study into a folder, and return the number of labelings."""
    owner = "" if contents.study is None else contents.study.identity
    if public:
        contents = for_the_public(contents, ids=ids)
    with replacing_folder(folder, owner=owner, kind="export", reserved=tidy.FILES) as scratch:
        if format == "tidy":
            count = write_tidy(contents, scratch, public, progress)
        else:
            count = _write_other_format(contents, scratch, format, public, progress)
        used = {person.protocol for person in contents.participants}
        protocols = sorted(row for row in contents.protocols if row.id in used)
        if protocols and (public or format == "tidy"):
            table = pd.DataFrame(protocols, columns=["protocol", "definition"])
            write_table(table, scratch / tidy.PROTOCOLS)
        if protocols and public:
            write_protocol_page(protocols, contents.participants, scratch)
        if contents.credits:
            # With one column, a reader would take the spaces for separators.
            texts = enumerate(sorted(row.text for row in contents.credits), start=1)
            write_table(pd.DataFrame(texts, columns=["number", "credit"]), scratch / tidy.CREDITS)
        write_codebook(scratch)
    return count


def _write_other_format(
    contents: Contents, folder: Path, format: str, public: bool, progress: Progress
) -> int:
    data = study_data(contents, "")
    write = write_clustbench if format == "clustbench" else _write_arff
    write(data, folder, progress=progress)
    TrialTables(contents, folder, public).write_details()
    if not public:
        codes = {answer.participant for answer in data.answers}
        people = participant_table((p for p in contents.participants if p.code in codes), public)
        write_table(people[_IDENTITY_COLUMNS], folder / tidy.PARTICIPANTS)
    return len(data.answers)


def _write_arff(data: StudyData, folder: Path, *, progress: Progress) -> None:
    """One file for each labeling, with its clusters as the class."""
    stems = safe_file_names(data.sets)
    numbered = [pair for answers in data.answers_by_set.values() for pair in enumerate(answers)]
    rows = []
    for number, answer in track(numbered, "Writing labelings", progress):
        name = f"{stems[answer.set]}.labels{number}.arff"
        labelled = replace(data.sets[answer.set], labels=answer.labels, class_names=())
        write_arff(labelled, folder / name)
        rows.append((name, answer.set, answer.participant, answer.showing, answer.group))
    write_table(
        pd.DataFrame(rows, columns=["file", *tidy.TRIAL_KEY, "group"]), folder / "index.csv"
    )
