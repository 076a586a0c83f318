"""What experiments and users' own files add to a study is loaded, exported and merged."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lassolab.core import InputError
from lassolab.formats import tables
from lassolab.storage import reading
from lassolab.study.file import StudyFile
from lassolab.study.participation.events import Answers
from tests.storage.experiment import CELLS, run_experiment
from tests.storage.simulated import answer, answers, copy_of, enrol, files, new_study, rows


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    study = run_experiment(tmp_path_factory.mktemp("experiment") / "study.db")
    study.export(study.path.parent / "tidy")
    return study


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def assert_has_the_cells(data):
    cells = data.sets["cells"]
    assert cells.ids.tolist() == CELLS.ids.tolist()
    assert cells.original.tolist() == CELLS.original.tolist()
    assert data.sets["plain"].ids is data.sets["plain"].original is None
    assert data.factors == {"size": "within", "told": "between"}


def test_loading_gives_the_design_and_keeps_checks_apart(experiment):
    data = experiment.load()
    assert_has_the_cells(data)
    cells = data.sets["cells"]
    assert [cells.class_names[k] for k in cells.labels[:3]] == ["B cell", "B cell", "T cell"]
    assert cells.attributes == {"projection": "t-SNE"}
    assert {(a.levels["size"], a.dot_size) for a in data.answers} == {("small", 4), ("large", 12)}
    assert {(a.device, a.plot_size, a.opacity) for a in data.answers} == {("pen", 500, 1)}
    assert (list(data.sets), list(data.check_sets)) == (["cells", "plain"], ["(check)"])
    assert (len(data.answers), len(data.checks), data.seed) == (8, 2, experiment.seed)
    assert sorted(each.instructions for each in data.procedures) == ["A.", "B."]


def test_the_tidy_folder_has_the_new_columns(experiment):
    folder = experiment.path.parent / "tidy"
    trials, strokes = table(folder / "trials.csv"), table(folder / "strokes.csv")
    shown = trials[["factor_size", "dot_size", "screen_scaling"]]
    assert set(shown.itertuples(index=False)) == {
        ("small", "4.0", "1.25"),
        ("large", "12.0", "1.25"),
    }
    assert strokes[["kind", "cluster", "radius", "others"]].values[1:3].tolist() == [
        ["brush", "2", "0.01", ""],
        ["join", "1", "", "2"],
    ]
    for name in ("points", "labelings", "designed"):
        ids = table(folder / f"{name}.csv")["id"][:4].tolist()
        assert ids == ["barcode-1", "007", "'=NA", 'a,"b"']
    assert table(folder / "designed.csv")["class"].tolist() == ["B cell", "B cell", "T cell", ""]
    assert set(table(folder / "views.csv")["zoom"]) == {"2.0"}
    assert set(table(folder / "pauses.csv")["kind"]) == {"blur"}
    assert set(table(folder / "check_labelings.csv")["set"]) == {"(check)"}


@pytest.mark.parametrize("chunk_bytes", [2**25, 300])
def test_everything_comes_back_from_a_tidy_folder(chunk_bytes, experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_BYTES", chunk_bytes)
    folder = experiment.path.parent / "tidy"
    StudyFile.import_into(tmp_path / "copy.db", folder)
    copy = StudyFile(tmp_path / "copy.db")
    copy.export(tmp_path / "again")
    assert files(tmp_path / "again") == files(folder)
    for name in ("trials", "actions", "events"):
        assert rows(copy)[name] == rows(experiment)[name]
    assert copy.load().seed == experiment.seed
    assert not any(copy_of(experiment, tmp_path / "same.db").import_folder(folder))


def test_rows_may_be_scattered_over_chunks(experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_BYTES", 1000)
    folder = shutil.copytree(experiment.path.parent / "tidy", tmp_path / "tidy")
    for name in ("points", "labelings", "vertices", "strokes"):
        header, *lines = (folder / f"{name}.csv").read_text().splitlines()
        np.random.default_rng(0).shuffle(lines)
        (folder / f"{name}.csv").write_text("\n".join([header, *lines]))
    StudyFile.import_into(tmp_path / "copy.db", folder)
    for name in ("trials", "actions"):
        assert rows(StudyFile(tmp_path / "copy.db"))[name] == rows(experiment)[name]
    header, first, *lines = (folder / "vertices.csv").read_text().splitlines()
    (folder / "vertices.csv").write_text("\n".join([header, first, *lines, first]))
    with pytest.raises(InputError, match=r"vertices\.csv.*stroke \d of the set"):
        StudyFile.import_into(tmp_path / "bad.db", folder)


def test_other_formats_keep_ids_classes_and_levels(experiment, tmp_path):
    for format in ("arff", "clustbench"):
        experiment.export(tmp_path / format, format)
        assert table(tmp_path / format / "point_details.csv")["class"][2] == "T cell"
    assert b"barcode-1" in (tmp_path / "arff/cells.labels0.arff").read_bytes()
    StudyFile.import_into(tmp_path / "copy.db", tmp_path / "clustbench")
    data = StudyFile(tmp_path / "copy.db").load()
    assert_has_the_cells(data)
    assert (data.seed, data.procedures) == (None, ())


@pytest.mark.parametrize("format", ["tidy", "clustbench", "arff"])
def test_a_public_export_has_the_protocol_and_bands_but_no_ids(format, experiment, tmp_path):
    experiment.export(tmp_path, format, public=True)
    text = b"".join(data for name, data in files(tmp_path).items() if not name.endswith("gz"))
    for private in (b"barcode", b"PAYME", b"platform-", b"simulated-", b"free text", b"1920"):
        assert private not in text
    assert "Simulated consent." in (tmp_path / "protocol.md").read_text()
    if format == "tidy":
        assert set(table(tmp_path / "participants.csv")["answer_age"]) == {"under 18", "18 or more"}
        StudyFile.import_into(tmp_path / "public.db", tmp_path)
        data = StudyFile(tmp_path / "public.db").load()
        assert (data.seed, data.factors, len(data.checks)) == (None, experiment.load().factors, 2)
    experiment.export(tmp_path, format, public=True, ids=True)
    assert any(b"barcode-1" in data for data in files(tmp_path).values())


def test_a_merge_carries_every_field(experiment, tmp_path):
    study = new_study(tmp_path / "s.db", [CELLS])
    study.merge(experiment.path)
    assert rows(study) == rows(experiment)
    assert experiment.finishers()["platform_id"].tolist() == ["platform-7", "platform-37"]


def test_plain_values_come_back_with_their_credits(experiment, tmp_path):
    data = replace(experiment.load(), credits=("Simulated (2020)",))
    StudyFile.import_data(tmp_path / "s.db", data)
    assert not any(StudyFile.import_data(tmp_path / "s.db", data))
    StudyFile(tmp_path / "s.db").export(tmp_path / "out", public=True)
    StudyFile.import_into(tmp_path / "t.db", tmp_path / "out")
    loaded = StudyFile(tmp_path / "s.db").load()
    assert list(map(repr, loaded.answers + loaded.checks)) == list(
        map(repr, data.answers + data.checks)
    )
    assert StudyFile(tmp_path / "t.db").load().credits == data.credits


def test_an_unused_set_is_removed_and_stays_out_of_merges(study, tmp_path, lassolab):
    older = copy_of(study, tmp_path / "older.db")
    lassolab("remove", study.path, "set2")
    assert not any(study.merge(older.path))
    enrol(study, "A")
    assert "given to 1 participant" in lassolab("remove", study.path, "set1", ok=False).stderr
    answer(enrol(older, "B"))
    study.merge(older.path)
    assert ("set2", "B", 1) in answers(study)
    named = new_study(tmp_path / "named.db", sets=None, practice=["set0"])
    assert "names the set 'set0'" in lassolab("remove", named.path, "set0", ok=False).stderr
    assert "set0" in [each.name for each in reading.sets(named.database)]


def test_corrections_win_over_older_copies(tmp_path, lassolab):
    study = new_study(tmp_path / "s.db", groups={"adults": {}, "kids": {"child_mode": True}})
    answer(enrol(study, "A", "kids"), 1)
    study.set_attributes({"set0": {"source": "first", "kept": 1}})
    older = copy_of(study, tmp_path / "older.db")
    assert "no group 'adult'" in lassolab("regroup", study.path, "A", "adult", ok=False).stderr
    lassolab("regroup", study.path, "A", "adults")
    study.set_attributes({"set0": {"source": "second"}})
    study.merge(older.path)
    older.merge(study.path)
    for data in (study.load(), older.load()):
        assert data.answers[0].group == "adults"
        assert data.sets["set0"].attributes == {"kept": "1", "source": "second"}
        assert data.procedures[0].child_mode


def test_someone_who_owes_the_last_answers_has_not_finished(tmp_path, lassolab):
    study = new_study(tmp_path / "s.db", questions_after=[{"name": "note", "text": "?"}])
    session = answer(enrol(study, "A"))
    assert study.finishers().empty
    said = lassolab("status", study.path).output
    assert "(0 done)" in said
    assert said.endswith("the questions after the sets: A\n")
    session.send(Answers({"note": "done"}))
    assert study.finishers()["participant"].tolist() == ["A"]
    assert "(1 done)" in lassolab("status", study.path).output
