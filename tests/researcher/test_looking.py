"""The grid, the gallery and the replay, and what can be done from them."""

import threading
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar

from lassolab.core import Action, ActionKind
from lassolab.core.palette import look
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.researcher import open_study, replay
from lassolab.desktop.researcher.gallery import Gallery
from lassolab.desktop.researcher.models.overview import TrialName, name_of
from lassolab.storage.packing import pack_labels
from lassolab.storage.rows import put
from lassolab.study import Study
from lassolab.study.participation.events import Answers
from tests.researcher.people import HALVES, QUARTERS, label
from tests.storage.simulated import copy_of, record
from tests.window.driver import Driver, pixels_of, wait_until
from tests.window.heaps import BLANK, BOTTOM, HEAPS, TOP, answers, around, by_heap


def spoken(view):
    """What a screen reader would say of each cell, row by row."""
    model, role = view.model(), Qt.ItemDataRole.AccessibleTextRole
    columns = 1 if isinstance(view, Gallery) else model.columnCount()
    return [model.index(r, c).data(role) for r in range(model.rowCount()) for c in range(columns)]


def clusters_drawn(view, row):
    area = view.visualRect(view.model().index(row, 0))
    pixels = pixels_of(view.viewport())[area.top() : area.bottom(), area.left() : area.right()]
    colours = [list(bytes.fromhex(look(k).colour[1:])) for k in range(4)]
    return sum((np.abs(pixels - colour).sum(axis=2) < 12).any() for colour in colours)


def test_the_grid_shows_progress_and_no_answer(research, study):
    session = label(study, "Di", HALVES, trials=0)
    record(session, Action(ActionKind.LASSO, 0, TOP))
    user = research(study)
    assert spoken(user.page.grid) == [
        *("Ann, a: finished", "Ann, b: finished", "Bo, a: finished", "Bo, b: finished"),
        *("Cy, a: finished", "Cy, b: not begun", "Di, a: started", "Di, b: not begun"),
    ]
    assert "4 participants (2 done)  ·  5 labelings" in user.text()
    assert not user.window.findChildren(Canvas) + user.window.findChildren(Gallery)
    user.type("Find", "CHILD")
    assert spoken(user.page.grid) == ["Bo, a: finished", "Bo, b: finished"]


def test_the_grid_follows_another_program_and_keeps_the_choice(research, study, monkeypatch):
    monkeypatch.setattr(open_study, "_LOOK_EVERY_MS", 20)
    user = research(study)
    user.cell("Bo", "b")
    label(study, "Al", HALVES)
    wait_until(lambda: "Al, b: finished" in spoken(user.page.grid))
    assert user.page.grid.cell[:2] == ("Bo", "b")
    study.path.unlink()
    wait_until(lambda: "moved or deleted" in user.text())


def test_the_gallery_draws_each_answer(research, study):
    user = research(study)
    user.click("Answers")
    gallery = user.page.gallery
    assert spoken(gallery)[:2] == ["Ann, 2 clusters, adults", "Bo, 4 clusters, children"]
    assert [clusters_drawn(gallery, row) for row in range(3)] == [2, 4, 2]
    user.choose("Set", "b")
    assert "2 answers" in user.text()
    user.choose("Group", "children")
    assert [tile.trial for tile in gallery.tiles] == [("Bo", "b", 1)]


def test_replay_goes_stroke_by_stroke(research, study, monkeypatch):
    monkeypatch.setattr(replay, "_REST", 0.01)
    session = label(study, "Di", HALVES, trials=0)
    log = [Action(ActionKind.LASSO, 0, BOTTOM, np.arange(4) / 50), Action(ActionKind.UNDO)]
    for action in [*log, Action(ActionKind.LASSO, 1, TOP, np.arange(4) / 50)]:
        record(session, action)
    user = research(study)
    user.cell("Di", "a", twice=True)
    canvas, seen = user.front.canvas, []
    assert "Unfinished" in user.text()
    for _ in range(4):
        seen.append(canvas.labels.tolist())
        user.click("Back")
    assert seen == [by_heap(-1, -1, 1, 1), BLANK, by_heap(0, 0, -1, -1), BLANK]
    user.click("Play")
    wait_until(lambda: "Step 3 of 3" in user.text())
    assert canvas.labels.tolist() == seen[0]
    user.click("Close")


def test_an_answer_without_strokes_is_shown_whole(research, study):
    label(study, "Di", ([], QUARTERS[1]))
    imported = study.trial_log("Di", "a").trial._replace(labels=pack_labels(np.array(QUARTERS[1])))
    with study.database.writing() as db:
        put(db, imported)
    user = research(study)
    user.cell("Di", "a")
    user.click("Replay")
    assert user.front.canvas.labels.tolist() == QUARTERS[1]
    assert "No strokes were recorded" in user.text()
    user.click("Close")


def test_exclusion_needs_a_reason_and_can_be_undone(research, study):
    everything, user = answers(study), research(study)
    user.cell("Ann", "b")
    user.click("Exclude trial…")
    user.click("Exclude")
    assert "needs a reason" in user.text()
    user.type("Reason", "phone rang", enter=True)
    user.cell("Bo", "a")
    user.click("Exclude person…")
    user.type("Reason", "too young", enter=True)
    assert set(answers(study)) == {("Ann", "a"), ("Cy", "a")}
    assert not user.button("Exclude trial…").isEnabled()
    user.click("Include person")
    user.click("Answers")
    user.choose("Set", "b")
    assert spoken(user.page.gallery)[0] == "Ann, excluded: phone rang, adults"
    user.item(user.page.gallery, 0)
    user.click("Include trial")
    assert answers(study) == everything


def test_withdrawal_takes_the_typed_code_and_leaves_nothing_on_show(research, study):
    user = research(study)
    user.click("Answers")
    user.click("Progress")
    user.cell("Ann", "a")
    user.click("Withdraw…")
    user.type("Type the code to confirm", "Bo", enter=True)
    assert "Nothing was erased" in user.text()
    assert not user.visible(QProgressBar)
    user.type("Type the code to confirm", "Ann", enter=True, wait=False)
    assert user.visible(QProgressBar)
    user.settle()
    assert "Erased Ann and 2 labelings. Older copies still hold" in user.text()
    assert b"Ann" not in study.path.read_bytes()
    assert not user.button("Withdraw…").isEnabled()  # the choice has not slipped to the next row
    user.click("Answers")
    assert [tile.title for tile in user.page.gallery.tiles] == ["Bo", "Cy"]


def test_users_text_is_never_markup(research, new_study):
    code, name = "<b>x</b>", "<i>a&amp;"
    study = new_study({name: HEAPS})
    label(study, code, HALVES)
    user = research(study)
    user.cell(code, name)
    user.click("Rename…")
    assert f"Rename {code}" in user.text()
    user.type("New name", "<h1>y", enter=True)
    assert f"{code} is now <h1>y." in user.text()
    for page in ("Sets", "Protocol", "Answers", "Scores", "Data"):
        user.click(page)
    worded = [each for each in user.window.findChildren(QLabel) if each.text()]
    assert {each.textFormat() for each in worded} == {Qt.TextFormat.PlainText}


def test_a_replay_names_the_levels_of_its_trial(new_study):
    size = {"vary": "within", "levels": {"small": {"dot_size": 4}, "large": {"dot_size": 12}}}
    study = new_study({"a": HEAPS}, factors={"size": size})
    label(study, "Ann", HALVES)
    for answer in study.load().answers:
        facts = replay.Playback.of(study, TrialName("Ann", "a", answer.showing)).facts()
        assert f"size: {answer.levels['size']}" in facts


@pytest.mark.parametrize("has_protocol", [True, False])
def test_a_trial_from_a_public_export_is_replayed_as_seen(new_study, tmp_path, has_protocol):
    task = {"vary": "between", "levels": {"one": {}, "other": {}}}
    study = new_study({"a": HEAPS}, factors={"task": task}, child_mode=True)
    label(study, "Ann", HALVES)
    study.export(tmp_path / "tidy", public=True)
    if not has_protocol:
        (tmp_path / "tidy" / "protocols.csv").unlink()
    Study.import_into(tmp_path / "imported.db", tmp_path / "tidy")
    with Study(tmp_path / "imported.db") as imported:
        [cell], [answer] = imported.grid(), study.load().answers
        playback = replay.Playback.of(imported, name_of(cell))
    assert f"task: {answer.levels['task']}" in playback.facts()
    assert playback.appearance.dot_scale == 1


def test_someone_who_left_at_the_last_questions_can_be_resumed(research, new_study):
    study = new_study({"a": HEAPS}, questions_after=[{"name": "why", "text": "Why?"}])
    label(study, "Ann", HALVES)
    label(study, "Bo", HALVES).send(Answers({"why": "So."}))
    user = research(study)
    assert "2 participants (1 done)" in user.window.opened.overview.summary()
    user.cell("Ann", "a")
    user.click("Resume")
    person = Driver(user.window.participant)
    assert "Why?" in person.text()
    person.key("Esc")


@pytest.mark.parametrize("code", ["Cy", "New"])
def test_a_participant_takes_the_screen_and_hands_it_back(research, study, code):
    user = research(study)
    user.cell("Cy", "a")
    user.click("Resume" if code == "Cy" else "Start a participant")
    assert not user.window.isVisible()
    person = Driver(user.window.participant)
    if code == "New":
        (edit,) = person.window.findChildren(type(user.page._find))
        edit.setText(code)
        person.click("adults")
        person.key("Return")
    person.lasso(around(0))
    person.finish()
    person.key("Esc", wait=False)
    wait_until(user.window.isVisible)
    user.settle()
    name = "b" if code == "Cy" else "a"
    assert f"{code}, {name}: finished" in spoken(user.page.grid)
    assert answers(study)[code, name] == by_heap(0, -1, -1, -1)


def test_every_page_fits_a_laptop_at_double_scaling(research, study):
    user = research(study)
    user.window.resize(960, 500)
    user.cell("Ann", "a")
    for page in ("Progress", "Sets", "Protocol", "Answers", "Scores", "Data"):
        user.click(page)
        assert user.window.size().toTuple() == (960, 500)
        least = user.window.minimumSizeHint()
        assert least.width() <= 960
        assert least.height() <= 500


@pytest.mark.parametrize("name", ["other.db", "notes.db"])
def test_nothing_begins_on_a_study_while_another_opens(research, study, tmp_path, name):
    copy_of(study, tmp_path / "other.db")
    (tmp_path / "notes.db").write_text("no study")
    user = research(study)
    user.cell("Ann", "a")
    user.click("Open a study…")
    unlocked = threading.Event()
    user.window.jobs.short(partial(unlocked.wait, 30), lambda _: None)
    user.paste_paths(tmp_path / name, wait=False)
    assert not user.button("Withdraw…").isEnabled()
    unlocked.set()
    user.settle()
    assert user.button("Start a participant").isEnabled()
