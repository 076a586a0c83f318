"""Long work from the window: making a study, moving data, scoring, and cancelling."""

from functools import partial

import pytest

from lassolab.desktop.researcher.models.scoreboard import split_specs
from lassolab.study import Study
from tests.researcher.odd_jobs import dying, hanging, healthy, stalled_merge
from tests.researcher.people import HALVES, label
from tests.storage.simulated import bare_labelings, copy_of, files
from tests.window.driver import wait_until
from tests.window.heaps import HEAPS, answers, by_heap


def ranking(user):
    table = user.page.ranking
    return {table.item(r, 1).text(): table.item(r, 2).text() for r in range(table.rowCount())}


def test_a_new_study_with_own_sets_and_a_protocol(research, tmp_path):
    (tmp_path / "wide.csv").write_text("a,b,c\n1,2,3\n4,5,6\n7,8,10\n")
    (tmp_path / "bad.csv").write_text("x,y\n1,2\n3,oops\n")
    (tmp_path / "p.toml").write_text('order = "balanse"')
    user = research()
    user.click("New study…")
    user.pick("Use my own files…", tmp_path / "bad.csv", tmp_path / "wide.csv")
    user.click("Add")
    assert 'line 3: y is "oops"' in user.text()
    user.click("Leave this file out")
    assert "Choose x and y above" in user.text()
    user.choose("y", "c")
    user.choose("x", "b")
    user.type("Name", "mine")
    user.click("Add")
    user.pick("Choose a file…", tmp_path / "p.toml")
    user.pick("Create…", tmp_path / "s.db")
    assert "balanse" in user.text()
    assert not (tmp_path / "s.db").exists()

    (tmp_path / "p.toml").write_text('order = "balanced"')
    user.pick("Create…", tmp_path / "s.db")
    assert "Nobody has taken part yet" in user.text()
    study = Study(tmp_path / "s.db")
    assert study.protocol().order == "balanced"
    assert study.point_set("mine").points.tolist() == [[2, 3], [5, 6], [8, 10]]


def test_an_existing_file_is_neither_overwritten_nor_misread(research, tmp_path):
    (tmp_path / "notes.db").write_text("mine")
    user = research()
    user.pick("Open a study…", tmp_path / "notes.db")
    assert "is not a lassolab study" in user.text()
    user.click("New study…")
    user.pick("Save an example…", tmp_path / "example.toml")
    user.pick("Create…", tmp_path / "notes.db")
    assert "is not overwritten" in user.text()
    assert (tmp_path / "notes.db").read_text() == "mine"
    user.pick("Create…", tmp_path / "other")
    assert "30 sets" in user.text()
    assert Study(tmp_path / "other.db").protocol().consent


def test_adding_sets_and_changing_the_protocol(research, study, tmp_path):
    (tmp_path / "c.csv").write_text("size,Y,X\n9,1,2\n9,3,4\n")
    (tmp_path / "p.toml").write_text('sets = ["d"]')
    user = research(study)
    user.click("Sets")
    user.pick("Add sets…", tmp_path / "c.csv")
    user.click("Add")
    assert study.point_set("c").points.tolist() == [[2, 1], [4, 3]]
    assert "2 points" in user.text()
    user.click("Rename…")
    user.type("New name", "d", enter=True)
    user.click("Protocol")
    user.pick("Change the protocol…", tmp_path / "p.toml")
    assert study.protocol().sets == ("d",)


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ("tidy", "Tables for R, Python or Excel (tidy CSV)"),
        ("clustbench", "A benchmark suite (clustbench)"),
        ("arff", "Files for Weka (ARFF)"),
    ],
)
def test_an_export_is_the_commands(research, study, tmp_path, lassolab, form, shown):
    lassolab("export", study.path, tmp_path / "command", "--format", form)
    (tmp_path / "window").mkdir()
    user = research(study)
    user.click("Data")
    user.choose("Format", shown)
    user.pick("Export…", tmp_path / "window")
    assert "Wrote 5 labelings" in user.text()
    assert files(tmp_path / "window") == files(tmp_path / "command")


def test_a_clash_is_named_and_then_settled_in_the_window(research, study, tmp_path):
    station = copy_of(study, tmp_path / "north.db")
    label(station, "Di", HALVES)
    label(study, "Di", HALVES, trials=1)
    before, user = answers(study), research(study)
    user.click("Data")
    user.pick("Merge…", station.path)
    assert "Two different people" in user.text()
    assert "--" not in user.text()
    assert answers(study) == before
    user.click("Progress")
    user.cell("Di", "a")
    user.click("Rename…")
    user.type("New name", "Di-south", enter=True)
    user.click("Data")
    user.pick("Merge…", station.path)
    assert "Added 1 participant, 2 labelings." in user.text()


@pytest.mark.parametrize(("button", "box"), [("Merge…", 0), ("Import…", 1)])
def test_codes_are_trusted_only_when_ticked_and_only_once(
    button, box, research, new_study, tmp_path
):
    def namesake(code):
        """A source without ids, in which someone has only half of our namesake's easy answers."""
        label(station := copy_of(empty, tmp_path / f"{code}.db"), code, HALVES, trials=1)
        source = bare_labelings(station, tmp_path / code)
        if button == "Merge…":
            Study.import_into(path := tmp_path / f"{code}-bare.db", source)
            return path
        return source

    study = new_study({"a": HEAPS, "b": HEAPS[::-1]})
    empty = copy_of(study, tmp_path / "empty.db")
    for code in ("Di", "Ed"):
        label(study, code, HALVES)
    di, ed, user = namesake("Di"), namesake("Ed"), research(study)
    user.click("Data")
    user.pick(button, di)
    assert "trust the codes" in user.text()
    user.click("Dismiss")
    user.tick("Trust the codes", box)
    user.pick(button, di)
    assert "trust the codes" not in user.text()
    user.pick(button, ed)
    assert "'Ed'" in user.text()
    assert "trust the codes" in user.text()


def test_import_asks_what_zero_means(research, study, tmp_path):
    (folder := tmp_path / "tidy").mkdir()
    (folder / "points.csv").write_text("set,point,x,y\nz,0,0,0\nz,1,1,1\n")
    (folder / "labelings.csv").write_text(
        "set,participant,showing,point,cluster\nz,Z,1,0,0\nz,Z,1,1,1\n"
    )
    user = research(study)
    user.click("Data")
    user.pick("Import…", folder)
    assert "holds the label 0" in user.text()
    assert "--" not in user.text()
    user.choose("Answer", "0 marks points that are in no cluster")
    (folder / "participants.csv").write_text("participant\nZ\nidle\n")
    user.click("Read it that way")
    assert answers(study)["Z", "z"] == [-1, 0]
    assert "have no labeling: idle" in user.text()


def test_labels_made_elsewhere_are_scored(research, study, tmp_path):
    cells = list(enumerate(by_heap(0, 1, 2, 3)))
    lines = [f"{name},{point},{cluster}" for name in "ab" for point, cluster in cells]
    (tmp_path / "mine.csv").write_text("\n".join(["set,point,cluster", *lines]))
    user = research(study)
    user.click("Scores")
    user.pick("Add labels…", tmp_path / "mine.csv")
    assert "mine.csv" in user.text()
    user.click("Score")
    assert ranking(user)["mine"] == f"{(1 / 3 + 1 / 4) / 2:.3f}"
    assert user.page.comparison.canvas.labels.tolist() == by_heap(0, 1, 2, 3)
    user.click("Remove labels")
    user.type("Algorithms", "kmeans:k=4", enter=True)
    assert "mine" not in ranking(user)


@pytest.mark.parametrize("button", ["Score", "Report…"])
def test_without_answers_scoring_points_to_the_windows_own_ways(research, new_study, button):
    user = research(new_study())
    user.click("Scores")
    user.click(button)
    assert "Start a participant under Progress" in user.text()


def test_scores_are_ranked_and_drawn_beside_people(research, study):
    user = research(study)
    user.click("Scores")
    user.type("Algorithms", "kmaens:k=4", enter=True)
    assert "Did you mean kmeans?" in user.text()
    user.type("Algorithms", "kmeans:k=4", enter=True)
    # Quarters miss half of a halving person's points: 2 of 3 people on a, and 1 of 2 on b.
    assert ranking(user)["kmeans:k=4"] == f"{(1 / 3 + 1 / 4) / 2:.3f}"
    beside = user.page.comparison
    assert beside.canvas.labels.tolist() == by_heap(0, 1, 2, 3)
    shown = [(tile.title, tile.detail[:8]) for tile in beside.gallery.tiles]
    assert shown == [("Bo", "CE 0.000"), ("Ann", "CE 0.500"), ("Cy", "CE 0.500")]
    user.item(user.page.ranking, list(ranking(user)).index("one"))
    assert beside.canvas.labels.tolist() == by_heap(0, 0, 0, 0)
    user.item(user.page.ranking, list(ranking(user)).index("other people"))
    assert "no one picture" in user.text()

    user.click("Progress")
    user.cell("Bo", "a")
    user.click("Exclude person…")
    user.type("Reason", "ill", enter=True)
    user.click("Scores")
    assert not user.page.ranking.isVisible()
    user.click("Score")
    assert ranking(user)["kmeans:k=4"] == "0.500"


def test_the_report(research, study, tmp_path):
    (tmp_path / "report").mkdir()
    user = research(study)
    user.click("Scores")
    user.type("Algorithms", "kmeans:k=4")
    user.pick("Report…", tmp_path / "report")
    assert f"Wrote {tmp_path / 'report' / 'index.html'}" in user.text()
    assert "kmeans:k=4" in (tmp_path / "report" / "index.html").read_text()
    assert user.button("Open the report")


@pytest.mark.parametrize(
    ("text", "specs"),
    [
        (" a:k=1  b;c ", ["a:k=1", "b", "c"]),
        ("a: k = 1, j=[1, 2] b", ["a: k = 1, j=[1, 2]", "b"]),
        ("", []),
    ],
)
def test_specs_are_split_where_a_person_would(text, specs):
    assert split_specs(text) == specs


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_a_job_that_is_called_off_changes_nothing(research, study, tmp_path, how):
    label(station := copy_of(study, tmp_path / "north.db"), "Di", HALVES)
    before, user = study.path.read_bytes(), research(study)
    user.window.opened.run("Merging", partial(stalled_merge, study, station.path))
    wait_until(lambda: "Nearly there" in user.text())
    if how == "cancel":
        user.click("Open a study…", wait=False)
        assert "A job is running" in user.text()
        user.click("Cancel")
        assert "Cancelled. Nothing was changed." in user.text()
    else:
        user.window.close()
        wait_until(lambda: not user.window.isVisible())
    assert study.path.read_bytes() == before


def test_the_window_outlives_a_worker_that_hangs_or_dies(research, study):
    user = research(study, own_worker=True)
    user.window.jobs.long("Hanging", hanging, print, writes=False)
    wait_until(lambda: "Silent" in user.text())
    user.click("Cancel")
    assert "Cancelled" in user.text()
    user.window.opened.run("Dying", dying)
    user.settle()
    assert "The job was stopped" in user.text()
    user.window.opened.run("Working", healthy)
    user.settle()
    assert "All is well." in user.text()
