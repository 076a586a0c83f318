import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from lassolab.core import Action, ActionKind, InputError, PointSet
from lassolab.datasets import read_labels, read_points
from lassolab.storage import ConflictError
from lassolab.study.file import StudyFile
from tests.storage.simulated import (
    answer,
    answers,
    enrol,
    files,
    finish,
    loop_round,
    new_study,
    record,
    record_note,
    rows,
    stroke,
)

AWKWARD = ["007", "7", "NA", "nan", "1e3", "=1+1", "'=1", "-1", 'a,"b";c', "../x", "Zoë 李"]
names = st.sampled_from(AWKWARD) | st.text("aA1 ,.;'\"=-#é", min_size=1, max_size=4).map(
    lambda text: text.strip() or "x"
)
floats = st.floats(-1e100, 1e100)

POINTS = "set,point,x,y\na,0,0,0\na,1,1,0\na,2,5,5\n"
HEADER = "set,participant,showing,point,cluster\n"
STROKES = "set,participant,showing,stroke,kind\na,P,1,1,lasso\n"
VERTICES = "set,participant,showing,stroke,vertex,x,y,seconds\na,P,1,1,0,0,0,0\n"
LABELINGS = HEADER + "a,P,1,0,2\na,P,1,1,\na,P,1,2,1\n"


def tidy_folder(folder, points=POINTS, labelings=LABELINGS, **others):
    folder.mkdir()
    for name, text in {"points": points, "labelings": labelings, **others}.items():
        (folder / f"{name}.csv").write_bytes(text.encode())
    return folder


@settings(max_examples=8, phases=[Phase.generate])
@given(
    st.dictionaries(names, st.lists(st.tuples(floats, floats), min_size=1), min_size=1, max_size=2),
    st.lists(names, unique=True, max_size=3),
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8),
)
@example({"NA": [(1e9, 0.1 + 0.2), (1e9 + 2e-7, 5e-324)]}, AWKWARD, "two\nlines")
def test_export_import_export_gives_the_same_files(tmp_path_factory, sets, codes, note):
    folder = tmp_path_factory.mktemp("trip")
    study = new_study(
        folder / "a.db",
        [PointSet(name, np.array(p), np.arange(len(p)), True, ("t",)) for name, p in sets.items()],
        questions=[{"name": "Note, please", "text": "?", "required": False}],
    )
    for seed, code in enumerate(codes):
        session = enrol(study, code, code, **{"Note, please": note})
        record_note(session, "resume", 0.1)
        record(session, Action(ActionKind.UNDO, device="key"))
        answer(session, seed=seed)
    if len(codes) > 1:
        study.exclude(codes[0], note + "?")
        study.exclude(codes[1], "=why", set=next(iter(sets)))
    study.export(folder / "first")
    StudyFile.import_into(folder / "b.db", folder / "first")
    copy = StudyFile(folder / "b.db")
    copy.export(folder / "second")

    assert files(folder / "first") == files(folder / "second")
    assert [person.participant for person in copy.participant_progress()] == sorted(codes)
    for name, points in sets.items():
        assert copy.load().sets[name].points.tolist() == list(map(list, points))
    for table in ("participants", "trials", "actions", "events"):
        assert rows(copy)[table] == rows(study)[table]
    before = study.path.read_bytes()
    assert "Nothing new" in str(study.import_folder(folder / "second"))
    assert study.path.read_bytes() == before


def test_the_export_has_finished_answers_in_the_stated_columns(tmp_path):
    study = new_study(tmp_path / "s.db", [PointSet("a", [[0, 0], [1, 0], [5, 5]])], practice=True)
    session = answer(enrol(study, "P"), 1)
    finish(session, [1, -1, 0])
    unfinished = answer(enrol(study, "Q"), 1)
    record(unfinished, stroke())
    study.export(tmp_path / "out")
    assert (tmp_path / "out/labelings.csv").read_text() == LABELINGS
    assert pd.read_csv(tmp_path / "out/points.csv").values.tolist()[2] == ["a", 2, 5, 5]
    strokes = pd.read_csv(tmp_path / "out/strokes.csv")
    assert strokes.values[:, :10].tolist() == [
        ["a", "P", 1, number, "lasso", number, 0.0, "mouse", 800, 600] for number in (1, 2)
    ]
    loops = [loop_round(study.point_set("a").points, [point]) for point in (2, 0)]
    assert np.allclose(pd.read_csv(tmp_path / "out/vertices.csv")[["x", "y"]], np.vstack(loops))


@pytest.mark.parametrize(
    "labelings",
    [
        "\ufeffSet; Participant ;SHOWING;point;cluster\r\na;P;1;2;1\r\na;P;1;1;NA\r\na;P;1;0;2\r\n",
        "a,P,1,0,2\na,P,1,1,-1\na,P,1,2,1\n",
        "Our study\n\n,cluster,point,showing,participant,set\n0,b,0,1,P,a\n1,,1,1,P,a\n2,a,2,1,P,a",
        HEADER + "a,P,1,0,9.0\na,P,1,1,\n\na,P,1,2,0.0\n",
    ],
)
def test_everyday_files_give_the_same_person(labelings, tmp_path):
    StudyFile.import_into(tmp_path / "s.db", tidy_folder(tmp_path / "clean"))
    study = StudyFile(tmp_path / "s.db")
    assert answers(study) == {("a", "P", 1): [1, -1, 0]}
    assert not any(study.import_folder(tidy_folder(tmp_path / "other", labelings=labelings)))


def test_optional_columns_survive_r_and_other_headers(tmp_path, lassolab):
    people = "Participant,Group,excluded,Enrolled At,Answer Age\nP,NA,NA,NA,6\np,kids,NA,NA,7\n"
    trials = "set,participant,showing,timedOut,excluded\na,P,1,TRUE,NA\n"
    folder = tidy_folder(tmp_path / "r", participants=people, trials=trials)
    assert "no labeling: p" in lassolab("import", tmp_path / "s.db", folder).stderr
    study = StudyFile(tmp_path / "s.db")
    assert [a.group for a in study.load().answers] == ["NA"]
    assert study.trial_log("P", "a").trial.timed_out
    assert '{"Age": "6"}' in {row[8] for row in rows(study)["participants"]}


def test_a_question_keeps_its_spelling_under_headers_in_capitals(tmp_path):
    study = new_study(tmp_path / "s.db", questions=[{"name": "age", "text": "?"}])
    answer(enrol(study, "A", age="6"))
    study.export(tmp_path / "out")
    header, rest = (tmp_path / "out/participants.csv").read_text().split("\n", 1)
    (tmp_path / "out/participants.csv").write_text(f"{header.upper()}\n{rest}")
    assert not any(study.import_folder(tmp_path / "out"))


def test_a_code_that_changed_only_among_the_participants_is_refused(study, tmp_path):
    answer(enrol(study, "007"))
    study.export(tmp_path / "out")
    listed = tmp_path / "out/participants.csv"
    listed.write_text(listed.read_text().replace("\n007,", "\n7,"))
    with pytest.raises(InputError, match=r'"007" has labelings but is not in participants\.csv'):
        StudyFile.import_into(tmp_path / "copy.db", tmp_path / "out")


def test_rows_may_come_in_any_order(study, tmp_path):
    for seed, code in enumerate("AB"):
        answer(enrol(study, code), seed=seed)
    study.export(tmp_path / "out")
    for name in ("labelings", "strokes", "vertices", "trials"):
        path = tmp_path / "out" / f"{name}.csv"
        header, *lines = path.read_text().splitlines()
        np.random.default_rng(0).shuffle(lines)
        path.with_suffix(".csv.gz").write_bytes(gzip.compress("\n".join([header, *lines]).encode()))
        path.unlink()
    StudyFile.import_into(tmp_path / "copy.db", tmp_path / "out")
    for table in ("trials", "actions"):
        assert rows(StudyFile(tmp_path / "copy.db"))[table] == rows(study)[table]


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"points": POINTS + "a,3,inf,0\n"}, "points.csv, line 5"),
        ({"points": POINTS + "a,2,1,0\n"}, "listed twice"),
        ({"labelings": LABELINGS + "b,P,1,0,1\n"}, 'line 5: the set "b"'),
        ({"labelings": LABELINGS + "a,Q,1,0,1\n"}, "1 of the 3 points"),
        ({"labelings": LABELINGS + "a,P,1,7,1\n"}, "line 5: there is no point 7"),
        ({"labelings": LABELINGS + "a,,1,0,1\n"}, "line 5: The participant cannot be empty"),
        ({"labelings": LABELINGS + "a,P,0,0,1\n"}, "line 5: showing"),
        ({"labelings": LABELINGS.replace(",\n", ",0\n")}, "--zero"),
        ({"participants": "participant,id\nP,x\nQ,x\n"}, "line 3: an earlier row"),
        ({"trials": "set,participant,showing\na,P,2\n"}, "trials.csv, line 2"),
        ({"trials": "set,participant,showing,started_at\na,P,1,today\n"}, "line 2: started_at"),
        ({"strokes": "set,participant,showing,stroke,kind\na,P,1,2,undo\n"}, "stroke 1"),
        ({"strokes": STROKES + "a,P,1,1,undo\n"}, 'stroke 1 of the set "a" (participant'),
        ({"strokes": STROKES + "a,Q,1,1,undo\n"}, 'line 3: "Q" has no labeling'),
        ({"strokes": STROKES, "vertices": VERTICES + "a,P,1,2,0,0,0,0\n"}, "line 3: this stroke"),
        ({"strokes": STROKES, "vertices": VERTICES + "a,P,1,1,2,0,0,0\n"}, "misses or repeats"),
    ],
)
def test_a_failed_import_names_the_place_and_changes_nothing(
    changed, cause, study, tmp_path, lassolab
):
    folder = tidy_folder(tmp_path / "bad", **changed)
    before = study.path.read_bytes()
    for path in (study.path, tmp_path / "new.db"):
        assert cause in lassolab("import", path, folder, ok=False).stderr
    assert study.path.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "study.db"]


def test_another_person_under_a_known_code_is_a_conflict(study, tmp_path):
    study.import_folder(tidy_folder(tmp_path / "one"))
    other = tidy_folder(tmp_path / "two", labelings=LABELINGS.replace(",\n", ",1\n"))
    with pytest.raises(ConflictError, match="different people have the code 'P'"):
        study.import_folder(other)


def test_a_rounded_copy_without_vertices_replaces_no_stroke(study, tmp_path):
    answer(enrol(study, "A"))
    before = rows(study)["actions"]
    study.export(out := tmp_path / "out")
    (out / "vertices.csv").unlink()
    trials = pd.read_csv(out / "trials.csv").assign(seconds=4.3, excluded=["late", "", ""])
    trials.to_csv(out / "trials.csv", sep=";", decimal=",")
    assert study.import_folder(out).updated == 1
    assert rows(study)["actions"] == before
    assert [a.seconds for a in study.load().answers] == [4.25, 4.25]


@pytest.mark.parametrize("name", ["007", "01"])
def test_a_name_that_a_spreadsheet_made_a_number_renames_nothing(name, tmp_path):
    study = new_study(tmp_path / "s.db", [PointSet("01", [[0, 0], [1, 1]])])
    answer(enrol(study, "007"))
    study.export(tmp_path / "out")
    for path in (tmp_path / "out").iterdir():
        path.write_text(re.sub(f"(?m)(^|,){name},", rf"\g<1>{int(name)},", path.read_text()))
    with pytest.raises(ConflictError, match=f"'{name}' in .* is '{int(name)}' in"):
        study.import_folder(tmp_path / "out")


@pytest.mark.parametrize("format", ["tidy", "clustbench", "arff"])
def test_a_public_export_leaves_no_trace_of_who(format, tmp_path):
    questions = [{"name": "age", "text": "?", "choices": ["six"]}, {"name": "note", "text": "?"}]
    study = new_study(tmp_path / "s.db", questions=questions)
    for seed, code in enumerate(["Secret1", "Secret2", "Secret3"]):
        session = enrol(study, code, "children", age="six", note="Secret street")
        record_note(session)
        answer(session, seed=seed)
    study.exclude("Secret3", "Secret illness")
    out = tmp_path / "out"
    study.export(out)
    (out / "notes.txt").write_text("mine")
    assert study.export(out, format, public=True) == 6

    text = b"".join(data for name, data in files(out).items() if not name.endswith(".gz")).decode()
    person = rows(study)["participants"][0]
    for private in ("Secret", person[0], person[5][:10], "+00:00"):
        assert private not in text
    assert "children" in text
    assert (",six\n" in text) == (format == "tidy")
    assert (out / "notes.txt").read_text() == "mine"
    if format != "arff":
        StudyFile.import_into(tmp_path / "public.db", out)
        public = answers(StudyFile(tmp_path / "public.db"))
        assert sorted(public.values()) == sorted(answers(study).values())
        assert len({code for _, code, _ in public}) == 2


@pytest.mark.parametrize("format", ["clustbench", "arff"])
def test_other_formats_hold_the_answers_and_stay_in_their_folder(format, tmp_path):
    study = new_study(tmp_path / "s.db", [PointSet("../x", [[0.1, 2], [3, 4], [5, 6]])])
    session = enrol(study, "../../p")
    finish(session, [0, -1, 1], seconds=1)
    out = tmp_path / "deep/out"
    study.export(out, format)
    assert list(out.parent.iterdir()) == [out]
    *_, labeling = pd.read_csv(out / "index.csv").file
    assert read_labels(out / labeling).tolist() == [0, -1, 1]
    points = next(out.glob("*.arff" if format == "arff" else "*.data.gz"))
    assert read_points(points).points.tolist() == [[0.1, 2], [3, 4], [5, 6]]
    if format == "clustbench":
        assert not any(study.import_folder(out))


def test_an_export_never_replaces_the_users_own_files(study, tmp_path):
    before = files(tidy_folder(tmp_path / "mine"))
    with pytest.raises(InputError, match="not from an earlier export"):
        study.export(tmp_path / "mine")
    assert files(tmp_path / "mine") == before


def test_a_cancelled_export_leaves_the_earlier_one(study, tmp_path):
    def cancel(task, done, total):
        if task == "Writing tables" and done == 5:
            raise KeyboardInterrupt

    study.export(tmp_path / "out")
    before = files(tmp_path / "out")
    answer(enrol(study, "A"))
    with pytest.raises(KeyboardInterrupt):
        study.export(tmp_path / "out", progress=cancel)
    assert files(tmp_path / "out") == before


def test_real_peoples_labelings_arrive_as_they_were_drawn(reference, tmp_path, lassolab):
    folder = reference / "data/people/marupudi"
    assert "2,408 labelings" in lassolab("import", tmp_path / "s.db", folder).output
    lassolab("export", tmp_path / "s.db", tmp_path / "out")
    key = ["set", "participant", "showing"]
    theirs, ours = (
        pd.read_csv(path, dtype={"set": str}).sort_values([*key, "point"], ignore_index=True)
        for path in (folder / "labelings.csv.gz", tmp_path / "out/labelings.csv")
    )
    theirs["cluster"] = theirs.groupby(key)["cluster"].rank(method="dense")
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)


def test_a_published_clustbench_folder_imports(reference, tmp_path, lassolab):
    folder = reference / "data/formats/clustbench"
    lassolab("import", tmp_path / "s.db", folder)
    found = answers(StudyFile(tmp_path / "s.db"))
    assert len(found) == 10
    assert found["flame", "labels1", 1] == (np.loadtxt(folder / "flame.labels1.gz") - 1).tolist()
    assert "Nothing new" in lassolab("import", tmp_path / "s.db", folder).output


def test_a_time_that_a_folder_does_not_give_stays_unknown(tmp_path):
    strokes = "set,participant,showing,stroke,kind,elapsed\na,P,1,1,lasso,0\na,P,1,2,undo,\n"
    pauses = "set,participant,showing,kind,at\na,P,1,stop,2020-01-01T00:00:00+00:00\n"
    folder = tidy_folder(tmp_path / "in", strokes=strokes, pauses=pauses)
    StudyFile.import_into(tmp_path / "s.db", folder)
    study = StudyFile(tmp_path / "s.db")
    np.testing.assert_equal([a.elapsed for a in study.trial_log("P", "a").actions], [0, np.nan])
    study.export(tmp_path / "out")
    for name, expected in {"strokes": [0, np.nan], "pauses": [np.nan]}.items():
        np.testing.assert_equal(list(pd.read_csv(tmp_path / f"out/{name}.csv").elapsed), expected)
    assert not any(study.import_folder(folder))
