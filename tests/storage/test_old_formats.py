"""A study of each released format, with simulated answers. These files are never remade."""

import os
import shutil
from pathlib import Path

import pytest

from lassolab.core import Exclusion
from lassolab.storage import SaveError, schema
from lassolab.study.file import StudyFile
from lassolab.study.participation.station import Station
from tests.storage.simulated import answer, answers, enrol, sql

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def first(tmp_path):
    return StudyFile(shutil.copy(FIXTURES / "format-0001.db", tmp_path))


def test_todays_format_has_a_fixture_that_fills_every_table(tmp_path):
    path = shutil.copy(FIXTURES / f"format-{schema.REVISION}.db", tmp_path)
    assert all(sql(path, f"SELECT * FROM {name}") for name in schema.metadata.tables)


def test_the_first_format_opens_whole(first):
    data = first.load()
    assert answers(first) == {
        ("pairs", "simulated-adult", 1): [0, 0, -1, -1],
        ("línea", "simulated-adult", 1): [0, 0, -1],
        ("línea", "simulated-adult", 2): [0, 0, -1],
        ("línea", "simulated-child", 1): [0, 0, -1],
    }
    assert {(a.seconds, a.confidence) for a in data.answers} == {(5.0, 4)}
    assert data.sets["línea"].points.tolist() == [[0.1, 0], [1, 0], [1e9, 0]]
    pairs = data.sets["pairs"]
    assert (pairs.labels.tolist(), pairs.separable, data.seed) == ([0, 0, 1, 1], True, 1)
    assert data.exclusions == (
        Exclusion("simulated-adult", "simulated interruption", "pairs", 2),
        Exclusion("simulated-excluded", "simulated reason"),
    )
    log = first.trial_log("simulated-adult", "pairs", 2)
    assert [action.kind for action in log.actions] == ["lasso", "undo", "redo"]
    assert log.actions[0].vertices[2].tolist() == [0.25, 2.25]
    assert log.trial.mirrored
    assert [(pause.kind, pause.seconds) for pause in log.pauses] == [("break", 12.0)]
    assert Station(first).find("simulated-adult").settings.instructions == ""


def test_work_goes_on_in_the_first_format(first, study, tmp_path):
    child = Station(first).interrupted()
    current = child.current
    assert (child.settings.child_mode, child.settings.instructions) == (True, "Second version.")
    assert (current.trial.number, current.elapsed, current.actions[0].device) == (2, 7.5, "touch")
    answer(child)
    answer(enrol(first, "new", "children", age="6"))
    assert first.export(tmp_path / "out", "arff") == 7
    study.merge(first.path)
    assert answers(study) == answers(first)


def test_merging_leaves_a_file_of_the_first_format_as_it_is(first, study, tmp_path):
    other = Path(shutil.copy(FIXTURES / "format-0001.db", tmp_path / "other.db"))
    study.merge(other)
    assert answers(study) == answers(first)
    assert other.read_bytes() == (FIXTURES / "format-0001.db").read_bytes()
    assert not any(first.merge(other))


def test_a_read_only_file_of_the_first_format_can_be_read(first, tmp_path, monkeypatch):
    path = Path(shutil.copy(FIXTURES / "format-0001.db", tmp_path / "archive.db"))
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    study = StudyFile(path)
    assert answers(study) == answers(first)
    assert study.export(tmp_path / "out") == first.export(tmp_path / "same")
    with pytest.raises(SaveError, match="read-only"):
        study.exclude("simulated-adult", "late")
    assert path.read_bytes() == (FIXTURES / "format-0001.db").read_bytes()


def test_a_tidy_folder_of_the_first_release_imports_whole(first, tmp_path):
    folder = FIXTURES / "tidy-0001"
    StudyFile.import_into(tmp_path / "copy.db", folder)
    copy = StudyFile(tmp_path / "copy.db")
    assert (answers(copy), copy.load().exclusions) == (answers(first), first.load().exclusions)
    assert copy.load().seed is None
    assert not any(first.import_folder(folder))
    first.include("simulated-excluded")
    assert not any(first.import_folder(folder))


def test_the_second_format_opens_whole(tmp_path):
    study = StudyFile(shutil.copy(FIXTURES / "format-0002.db", tmp_path))
    data = study.load()
    assert study.damage() == []
    assert data.sets["cells"].ids[0] == "barcode-1"
    assert data.factors == {"size": "within", "told": "between"}
    assert (len(data.answers), len(data.checks), data.credits) == (4, 1, ("Simulated",))
    log = study.trial_log("simulated-1", "plain", 2)
    assert [(each.radius, each.others) for each in log.actions[1:]] == [(0.01, ()), (None, (1,))]
    assert [event.zoom for event in log.events if event.kind == "view"] == [2]
    answer(enrol(study, "new", age="6"), 2)
