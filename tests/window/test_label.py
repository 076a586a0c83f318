"""``lassolab label``: one's own file, from the first stroke to the table."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest

from lassolab.core import Action, ActionKind, InputError
from lassolab.desktop.labeling.window import LabelWindow
from lassolab.storage import ConflictError
from lassolab.study import StudyFile
from lassolab.study.labeling import OwnLabeling
from tests.window.driver import Driver, wait_until
from tests.window.heaps import BLANK, BOTTOM, HEAPS, TOP, around, by_heap
from tests.window.test_desktop import Onlooker

BARCODES = [f"{row:03}-AAC" for row in range(len(HEAPS))]
KINDS = by_heap("B", "B", "2", "")


@pytest.fixture
def cells(tmp_path):
    rows = zip(BARCODES, HEAPS, KINDS, strict=True)
    lines = [f"{code},{x:.2f},{y:.2f},{kind}\n" for code, (x, y), kind in rows]
    path = tmp_path / "cells.csv"
    path.write_text("barcode,x,y,guess\n" + "".join(lines))
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "labelled.csv"


@pytest.fixture
def label(app, cells, out):
    windows = []

    def open_window(**options):
        windows.append(LabelWindow(OwnLabeling(cells, out, **options)))
        windows[-1].resize(1200, 760)
        return Driver(windows[-1])

    yield open_window
    for window in windows:
        window.saver.stop()
        window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def column(path, name="cluster"):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return [row[name] for row in csv.DictReader(file)]


def loop(work, vertices):
    work.act(Action(ActionKind.LOOP, vertices=vertices))()


def test_draw_name_and_write(label, cells, out):
    user = label()
    user.lasso(around(3))
    user.key("Ctrl+Z")
    user.lasso(BOTTOM)
    user.key("F2")
    QTest.keyClicks(user.window.focusWidget(), "naive T, or not")
    user.key("Return")
    assert user.window.isVisible()
    user.lasso(around(2))
    user.key("Return")
    assert not user.window.isVisible()
    assert column(out) == by_heap("naive T, or not", "naive T, or not", "2", "")
    for name in ("barcode", "x", "y", "guess"):
        assert column(out, name) == column(cells, name)
    (answer,) = StudyFile.open(f"{out}.lassolab").load().answers
    assert answer.labels.tolist() == by_heap(0, 0, 1, -1)


def test_pointing_at_a_dot_shows_its_id(label):
    user = label(start_column="guess")
    QTest.mouseMove(user.handle, user.path(HEAPS[[6]])[0])
    wait_until(lambda: "006-AAC\nin cluster B" in user.text())


def test_a_written_labeling_reopens_with_its_names_and_its_undo(label, out):
    user = label(start_column="guess")
    user.lasso(around(3))
    user.key("F2")
    QTest.keyClicks(user.window.focusWidget(), "NK")
    user.window.close()  # with the name still being typed
    user.settle()
    assert column(out) == by_heap("B", "B", "2", "NK")
    user = label()
    user.lasso(around(1))
    user.key("Ctrl+S")
    assert column(out) == by_heap("B", "4", "2", "NK")
    for _ in range(3):
        user.key("Ctrl+Z")
    user.key("Return")
    assert column(out) == KINDS


def test_a_glance_writes_nothing_and_commits_to_nothing(label, out):
    user = label()
    user.key("Esc")
    assert not out.exists()
    assert len(set(label(start="kmeans:k=4").labels)) == 4


def test_a_table_that_was_edited_is_never_overwritten(label, out):
    user = label()
    user.lasso(TOP)
    user.key("Ctrl+S")
    out.write_text("my notes")
    user.key("Return")
    assert "not overwritten" in user.text()
    user.lasso(BOTTOM)
    with pytest.raises(InputError, match="not overwritten"):
        label()
    assert out.read_text() == "my notes"
    out.unlink()
    user.key("Return")
    assert column(out) == by_heap("2", "2", "1", "1")


def test_another_start_or_other_points_need_a_restart_that_keeps_the_work(cells, out):
    loop(OwnLabeling(cells, out), TOP)
    with pytest.raises(InputError, match="did not start from the column guess"):
        OwnLabeling(cells, out, start_column="guess")
    with pytest.raises(InputError, match="other points"):
        OwnLabeling(cells, out, columns=["y", "x"])
    assert OwnLabeling(cells, out, restart=True).labeling.labels.tolist() == BLANK
    assert len(StudyFile.open(f"{out}.1.lassolab").trial_log("me", "points").actions) == 1


def test_rows_that_moved_while_it_was_open_get_no_clusters(cells, out):
    work = OwnLabeling(cells, out)
    loop(work, TOP)
    header, *rows = cells.read_text().splitlines(keepends=True)
    cells.write_text(header + "".join(reversed(rows)) + "\n")
    with pytest.raises(InputError, match="wrong rows"):
        work.write()
    assert not out.exists()


def test_a_second_window_cannot_spoil_the_first(cells, out):
    first = OwnLabeling(cells, out)
    loop(first, TOP)
    second = OwnLabeling(cells, out)
    loop(first, around(0))
    with pytest.raises(ConflictError, match="Another window"):
        loop(second, BOTTOM)
    with pytest.raises(ConflictError, match="Another window"):
        second.write()
    assert not out.exists()
    assert np.array_equal(OwnLabeling(cells, out).labeling.labels, first.labeling.labels)


def test_the_command_carries_on_after_a_kill(desktop, cells, out):
    with desktop.lassolab("label", cells, "--out", out) as process:
        user = Onlooker(desktop)
        user.lasso(BOTTOM, 0, 0, -1, -1)
        process.kill()
    user.await_heaps()
    with desktop.lassolab_from_cold("label", cells, "--out", out) as process:
        user.await_heaps(0, 0, -1, -1)
        user.lasso(TOP, 0, 0, 1, 1)
        desktop.xdotool("key", "Return")
        assert process.wait(60) == 0
    assert column(out) == by_heap("1", "1", "2", "2")
