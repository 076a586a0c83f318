"""Setting a study up in the window: its sets, its protocol, its people's groups and its link."""

import socket
import sqlite3
from contextlib import closing

import httpx
from PySide6.QtCore import QPoint

from lassolab.datasets import NAMES
from lassolab.storage import reading
from lassolab.study import Protocol, Study, read_protocol
from tests.researcher.people import HALVES, label
from tests.storage.simulated import copy_of
from tests.web.studies import Client
from tests.window.driver import Driver, wait_until
from tests.window.heaps import HEAPS, answers, around


def test_a_study_of_some_built_in_sets(research, tmp_path):
    user = research()
    user.click("New study…")
    user.click("Choose built-in sets…")
    user.click("None")
    user.click("Use these")
    assert "Tick at least one set" in user.text()
    for name in ("rings", "eye"):
        user.tick_item("Built-in sets", NAMES.index(name))
    user.click("Use these")
    user.pick("Create…", tmp_path / "s.db")
    assert {entry.name for entry in Study(tmp_path / "s.db").sets()} == {"eye", "rings"}


def test_unlike_axes_are_previewed_both_ways_and_must_be_chosen(research, study, tmp_path):
    (tmp_path / "cells.csv").write_text("x,y\n100,0.5\n900,0.75\n500,1.5\n")
    user = research(study)
    user.click("Sets")
    user.pick("Add sets…", tmp_path / "cells.csv")
    assert "flat line" in user.text()
    user.click("Add")
    assert "Choose which picture" in user.text()
    each = user.front.choices["each"].button
    user.press(each, QPoint(7, each.height() // 2))
    user.click("Add")
    added = study.point_set("cells")
    assert added.points.tolist() == [[0, 0], [1, 0.25], [0.5, 1]]
    assert added.original.tolist() == [[100, 0.5], [900, 0.75], [500, 1.5]]


def test_a_doubt_about_a_file_is_a_question_and_many_sets_stay_many(research, study, tmp_path):
    (tmp_path / "z.csv").write_text("set,x,y,cluster\nu,0,0,0\nu,1,1,1\nv,2,0,1\nv,0,2,1\n")
    (tmp_path / "t.csv").write_text("x;y\n1.234;950\n2.500;100\n")
    user = research(study)
    user.click("Sets")
    user.pick("Add sets…", tmp_path / "t.csv", tmp_path / "z.csv")
    user.click("Add")
    assert "Answer the question about t.csv" in user.text()
    assert "--" not in user.text()
    user.choose("Answer", "One and a half is written 1,5")
    user.click("Read it that way")
    user.click("Add")
    assert study.point_set("t").points.tolist() == [[1234, 950], [2500, 100]]
    assert study.point_set("v").points.tolist() == [[2, 0], [0, 2]]


def test_sets_that_nobody_is_shown_are_hidden_and_can_be_removed(research, new_study):
    study = new_study({"a": HEAPS, "spare": HEAPS})
    study.set_protocol(Protocol(sets=["a"]))
    label(study, "Ann", HALVES)
    user = research(study)
    assert user.page.grid.rows.overview.columns == [("a", 1)]
    user.click("Answers")
    assert user.named("Set").count() == 1
    user.click("Sets")
    assert user.named("Names").count() == 1
    assert not user.button("Remove…").isEnabled()
    user.tick("List 1 that nobody is shown")
    user.item(user.named("Names"), 1)
    user.click("Remove…")
    user.click("Remove")
    assert [entry.name for entry in study.sets()] == ["a"]


def test_a_group_is_corrected(research, study):
    user = research(study)
    user.cell("Ann", "a")
    user.click("Group…")
    user.type("Group", "children", enter=True)
    assert {one.group for one in study.load().answers if one.participant == "Ann"} == {"children"}


def test_the_chosen_person_is_withdrawn_though_two_have_had_the_code(research, study, tmp_path):
    label(station := copy_of(study, tmp_path / "north.db"), "Di", HALVES)
    label(study, "Di", HALVES, trials=1)
    study.rename_participant("Di", "Di-south")
    study.merge(station.path)
    user = research(study)
    user.cell("Di", "a")
    user.click("Withdraw…")
    user.type("Type the code to confirm", "Di", enter=True)
    assert {code for code, _ in answers(study)} == {"Ann", "Bo", "Cy", "Di-south"}


def test_the_protocol_is_on_view_and_trying_it_stores_nothing(research, new_study, tmp_path):
    study = new_study(time_limit=300)
    before, user = study.path.read_bytes(), research(study)
    user.click("Protocol")
    assert "time_limit = 300" in user.page.text.toPlainText()
    user.pick("Save a copy…", tmp_path / "copy.toml")
    assert read_protocol(tmp_path / "copy.toml").time_limit == 300
    user.click("Try it as a participant")
    person = Driver(user.window.participant)
    person.key("Return")
    person.lasso(around(0))
    assert person.labels.count(0) > 0
    person.finish()
    person.key("Esc", wait=False)
    wait_until(user.window.isVisible)
    assert study.path.read_bytes() == before


def test_a_backup_holds_every_answer(research, study, tmp_path):
    user = research(study)
    user.click("Data")
    user.pick("Back up…", tmp_path / "copy.db")
    assert answers(Study(tmp_path / "copy.db")) == answers(study)


def test_a_station_is_numbered(research, study):
    user = research(study)
    user.click("Data")
    user.type("Station", "2")
    user.type("Stations", "3")
    user.click("Set")
    row = reading.study(study.database)
    assert (row.station_number, row.station_count) == (2, 3)


def test_methods_are_chosen_from_a_list_beside_those_typed(research, study):
    user = research(study)
    user.click("Scores")
    user.type("Algorithms", "kmeans:k=4")
    user.click("Choose…")
    user.tick_item("Methods", 0)
    user.click("Use these")
    assert user.named("Algorithms").text() == "perceptual kmeans:k=4"


def test_sharing_by_link_names_a_port_in_use_and_a_failed_save_and_stops(research, study):
    user = research(study)
    server = user.window.opened.server
    user.click("Share by link…")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        user.type("Port", str(taken.getsockname()[1]))
        user.click("Start sharing")
        wait_until(lambda: "is not being shared" in user.text(), 120)
    user.type("Port", "0")
    user.click("Start sharing")
    wait_until(lambda: server.link, 120)
    link = user.named("Link").text()
    assert link.startswith("http://127.0.0.1:")
    assert user.named("QR code")
    with (
        httpx.Client(base_url=link, trust_env=False, timeout=60) as http,
        closing(sqlite3.connect(study.path)) as other_program,
    ):
        assert "lassolab" in http.get("").text
        other_program.execute("BEGIN IMMEDIATE")
        assert Client(http).post("events", json={"events": []}).status_code == 503
    wait_until(lambda: "another program has locked it" in user.text(), 120)
    user.click("Stop sharing")
    wait_until(lambda: not server.running, 120)
    assert user.button("Start sharing")
