"""Describe an export for someone who has never used lassolab."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from lassolab.formats.table_writer import write_table
from lassolab.storage.records import ParticipantRow, ProtocolRow
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.protocol import Protocol, Settings
from lassolab.study.protocol_tables import Question

CODEBOOK = "codebook.csv"
PROTOCOL_PAGE = "protocol.md"

_POINT_ID = {"id": "The point's own id in the file that it came from"}
_PERSONS_CLUSTER = {
    "cluster": "The person's cluster, from 1 in the order drawn. Empty for an unassigned point"
}
_ANYWHERE = {
    "set": "The name of a set of points",
    "participant": "The person's code",
    "showing": "Which of the person's showings of this set, from 1",
    "point": "The point's number in its set, from 0",
    "stroke": "The stroke's or button press's number in its trial, from 1",
    "x": "In the set's coordinates, however it was mirrored, turned or zoomed",
    "y": "In the set's coordinates, however it was mirrored, turned or zoomed",
    "original_x": "The file's own coordinate, where the axes were scaled for the screen",
    "original_y": "The file's own coordinate, where the axes were scaled for the screen",
    "class": "The name of the point's class in the file that it came from",
    "group": "The person's group",
}
_IN_FILE = {
    tidy.POINTS: _POINT_ID,
    tidy.POINT_DETAILS: _POINT_ID,
    tidy.LABELINGS: _POINT_ID | _PERSONS_CLUSTER,
    tidy.EXCLUDED: _POINT_ID | _PERSONS_CLUSTER,
    tidy.DESIGNED: _POINT_ID | {"cluster": "The set's own label, from 1. It is no person's answer"},
    tidy.VERTICES: {
        "vertex": "The vertex's number in its stroke, from 0",
        "seconds": "Since the stroke began",
    },
    tidy.PROTOCOLS: {"protocol": "Names a version", "definition": "Its settings, as JSON"},
    tidy.WITHDRAWN: {
        "id": "Of someone who may not come back",
        "traces": "Short hashes, by which their answers are recognised",
    },
    tidy.CREDITS: {
        "number": "From 1",
        "credit": "Whom to cite for answers that came from a published study",
    },
    tidy.STUDY: {"identity": "Shared by all copies of the study", "seed": "Of the order of sets"},
    "index.csv": {"file": "Holds a set's points, or a cluster for each point from one answer"},
} | {
    name: {header: column.meaning for header, column in columns.items()}
    for name, columns in (
        (tidy.SETS, tidy.SET_COLUMNS),
        (tidy.PARTICIPANTS, tidy.PARTICIPANT_COLUMNS),
        (tidy.TRIALS, tidy.TRIAL_COLUMNS),
        (tidy.STROKES, tidy.STROKE_COLUMNS),
        (tidy.PAUSES, tidy.PAUSE_COLUMNS),
        (tidy.VIEWS, tidy.VIEW_COLUMNS),
    )
}
_BY_PREFIX = {
    tidy.ANSWER: "The answer to the question {!r}",
    tidy.FACTOR: "The level of the factor {!r}",
    tidy.ATTRIBUTE: "The researcher's own column {!r} about the set",
}


def write_codebook(folder: Path) -> None:
    """List every column of every table in a folder, with its meaning."""
    rows = []
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows += [
                (path.name, each, _meaning(path.name, each)) for each in next(csv.reader(file))
            ]
    write_table(pd.DataFrame(rows, columns=["file", "column", "meaning"]), folder / CODEBOOK)


def write_protocol_page(
    versions: Sequence[ProtocolRow], people: Sequence[ParticipantRow], folder: Path
) -> None:
    """Write the texts and questions in the order in which each group met them."""
    parts = ["# What participants saw", f"{tidy.PROTOCOLS} has every setting, and any pictures."]
    for row in versions:
        protocol = Protocol.from_json(row.definition)
        groups = {person.enrolled_group for person in people if person.protocol == row.id}
        for group in sorted({each if each in protocol.groups else "" for each in groups}):
            parts.append(f"## Version {row.id}" + (f", group {group}" if group else ""))
            for title, text in _pages(protocol, protocol.settings(group)):
                parts += [f"### {title}", text] if text else []
    (folder / PROTOCOL_PAGE).write_bytes(("\n\n".join(parts) + "\n").encode())


def _meaning(file: str, column: str) -> str:
    for prefix, meaning in _BY_PREFIX.items():
        if column.startswith(prefix) and column not in tidy.SET_COLUMNS:
            return meaning.format(column.removeprefix(prefix))
    meaning = (_ANYWHERE | _IN_FILE[file.removeprefix(tidy.CHECK)])[column]
    if file.startswith(tidy.CHECK) and column == "set":
        return "The name of a check set, which has an obvious answer and is never scored"
    return meaning


def _pages(protocol: Protocol, settings: Settings) -> Iterator[tuple[str, str]]:
    yield "Consent", settings.consent
    yield "Assent", settings.assent
    yield "Questions before the sets", "\n".join(map(_question, settings.questions))
    yield "Instructions", settings.instructions
    for name, factor in protocol.factors.items():
        for level, changes in factor.levels.items():
            yield f"Instructions where {name} is {level}", changes.instructions
    yield "Questions after the sets", "\n".join(map(_question, settings.questions_after))
    yield "Debrief", settings.debrief
    yield "Changed wording", "\n".join(f"- {key}: {text}" for key, text in settings.wording.items())


def _question(question: Question) -> str:
    kept = question.choices or question.band_names
    values = f"in the data as one of: {'; '.join(kept)}" if kept else "the answers are not public"
    return f"- {question.text} (`{tidy.ANSWER}{question.name}`, {values})"
