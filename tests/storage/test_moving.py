"""Data on the move between programs: awkward codes, two processes, and the export's long tables."""

import csv
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from lassolab.core import Action, ActionKind
from lassolab.formats import tables
from lassolab.study.exchange import tidy_writer
from lassolab.study.file import StudyFile
from tests.storage.simulated import answer, answers, enrol, files, new_study, point_sets, record


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_codes_like_numbers_stay_five_people_in_every_output(study, tmp_path, lassolab):
    codes, other = {"007", "7", "NA", "nan", "1e3"}, new_study(tmp_path / "other.db")
    for seed, code in enumerate(sorted(codes)):
        answer(enrol(study, code), seed=seed)
    lassolab("export", study.path, tmp_path / "tidy")
    lassolab("import", tmp_path / "imported.db", tmp_path / "tidy")
    lassolab("merge", other.path, tmp_path / "imported.db", study.path)
    lassolab("status", other.path, "--out", tmp_path / "status.csv")
    lassolab("score", other.path, "--algorithm", "one", "--out", tmp_path / "scores.csv")
    for name in ("tidy/labelings", "tidy/vertices", "status", "scores"):
        assert {row["participant"] for row in table(tmp_path / f"{name}.csv")} == codes
    assert answers(other) == answers(study)


def test_one_process_labels_while_another_exports(study, tmp_path):
    command = [sys.executable, "-m", "lassolab", "export", study.path, tmp_path / "out"]
    answer(enrol(study, "first"))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as export:
        people = 1
        while export.poll() is None:
            answer(enrol(study, f"P{people}"), seed=people)
            people += 1
    stored = answers(study)
    assert (export.returncode, len(stored)) == (0, 3 * people)
    StudyFile.import_into(tmp_path / "copy.db", tmp_path / "out")
    exported = answers(StudyFile(tmp_path / "copy.db"))
    assert len(exported) >= 3
    assert exported.items() <= stored.items()


def test_vertices_keep_every_digit_and_may_lack_times(study, tmp_path):
    vertices = np.array([(0.1 + 0.2, -5e-324), (1e22, 1e-7), (1e9 + 2e-7, -3.0)])
    session = enrol(study, 'null],["')
    record(session, Action(ActionKind.LASSO, 0, vertices))
    answer(session, trials=1)
    study.export(tmp_path / "out")
    first = [row for row in table(tmp_path / "out" / "vertices.csv") if row["stroke"] == "1"]
    assert [[float(row["x"]), float(row["y"])] for row in first] == vertices.tolist()
    assert {(row["participant"], row["seconds"]) for row in first} == {('null],["', "")}


def test_a_huge_set_is_spelt_like_a_small_one(study, tmp_path, monkeypatch):
    answer(enrol(study, "A"))
    study.export(tmp_path / "small")
    monkeypatch.setattr(tidy_writer, "_MOST_LINE_ENDS", 0)
    study.export(tmp_path / "huge")
    assert files(tmp_path / "huge") == files(tmp_path / "small")


@pytest.mark.parametrize("stage", ["Writing labelings", "Writing strokes"])
def test_an_export_can_be_cancelled_between_any_two_trials(tmp_path, stage):
    def cancel(task, done, total):
        if (task, done) == (stage, 2):
            raise KeyboardInterrupt

    study = new_study(tmp_path / "study.db", point_sets(4))
    answer(enrol(study, "A"))
    with pytest.raises(KeyboardInterrupt):
        study.export(tmp_path / "out", progress=cancel)
    assert [path.name for path in tmp_path.iterdir()] == ["study.db"]


def test_strokes_take_no_memory_on_their_way_in_or_out(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(tidy_writer, "_VERTICES_AT_ONCE", 100)
    monkeypatch.setattr("lassolab.storage.integrity._ROWS_AT_ONCE", 20)

    def peak_bytes(strokes):
        (folder := tmp_path / str(strokes)).mkdir()
        trials = [f"a,P,{showing}" for showing in range(1, 31)]
        keys = [f"{trial},{stroke}" for trial in trials for stroke in range(1, strokes + 1)]
        for name, header, lines in (
            ("points", "set,point,x,y", ["a,0,0,0"]),
            ("labelings", "set,participant,showing,point,cluster", [f"{t},0,1" for t in trials]),
            ("strokes", "set,participant,showing,stroke,kind", [f"{key},lasso" for key in keys]),
            (
                "vertices",
                "set,participant,showing,stroke,vertex,x,y,seconds",
                [f"{key},0,0.5,0.5,0" for key in keys],
            ),
        ):
            (folder / f"{name}.csv").write_text("\n".join([header, *lines]))
        tracemalloc.start()
        try:
            StudyFile.import_into(folder / "s.db", folder)
            StudyFile(folder / "s.db").export(folder / "again")
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert len(table(folder / "again/vertices.csv")) == len(keys)
        return peak

    peak_bytes(1)  # loads the libraries
    assert peak_bytes(140) - peak_bytes(40) < 100 * (30 * 100)  # one stroke's row takes 1,000 bytes
