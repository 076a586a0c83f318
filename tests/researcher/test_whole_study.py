"""A whole study on an X server, from the first stroke to the public export."""

import shutil
import signal
from collections import Counter
from pathlib import Path

from lassolab.desktop import theme
from tests.researcher.people import HALVES, label
from tests.window.desktop import poll
from tests.window.heaps import BOTTOM, HEAPS, TOP, answers, by_heap, make_study
from tests.window.test_desktop import Onlooker, assert_ends_quietly, await_empty, kill, rows


def grid_is_shown(desktop):
    return desktop.showing(theme.GO_TINT)[:400].sum() > 100  # lower down is the legend


def test_a_whole_study_through_both_windows(desktop, new_study, tmp_path):
    children = {"child_mode": True, "kiosk": True, "assent": "Will you?"}
    study = new_study({"a": HEAPS, "b": HEAPS}, groups={"adults": {}, "children": children})
    tablet = shutil.copy(study.path, tmp_path / "tablet.db")

    await_empty(desktop)
    with desktop.lassolab(
        "session", study.path, "--participant", "Adult-1", "--group", "adults"
    ) as process:
        adult = Onlooker(desktop)
        adult.halve_and_finish()
        adult.await_heaps(-1, -1, -1, -1)
        adult.lasso(BOTTOM, 0, 0, -1, -1)
        kill(desktop, process)

    # The researcher resumes the adult from the grid, and gets the window back afterwards.
    with desktop.lassolab_from_cold("open", study.path) as process:
        poll(lambda: grid_is_shown(desktop))
        down, across = desktop.showing(theme.GO_TINT).nonzero()
        desktop.xdotool("mousemove", across[0] + 4, down[0] + 8, "click", 1)
        desktop.xdotool("key", "Tab", "space")
        adult.await_heaps(0, 0, -1, -1)
        adult.lasso(TOP, 0, 0, 1, 1)
        desktop.xdotool("key", "Return")
        poll(lambda: len(answers(study)) == 2)
        desktop.xdotool("key", "Escape")
        poll(lambda: desktop.showing(theme.DANGER_TINT).any())  # in the grid's legend
        process.send_signal(signal.SIGINT)
        assert_ends_quietly(process)

    for code in ("Child-1", "Child-2"):
        desktop.run("tests.window.touching_child", tablet, code)
    (public := tmp_path / "public").mkdir()
    desktop.run("tests.researcher.closing_the_study", study.path, tablet, "Child-2", public)

    assert b"Child-2" not in study.path.read_bytes()
    given = {"Adult-1": by_heap(0, 0, 1, 1), "Child-1": by_heap(0, 1, 2, 3)}
    assert answers(study) == {(code, name): given[code] for code in given for name in "ab"}
    assert [pause.kind for pause in study.trial_log("Adult-1", "b").pauses] == ["resume"]
    groups = {row["participant"]: row["group"] for row in rows(public / "participants.csv")}
    strokes = Counter((groups[r["participant"]], r["device"]) for r in rows(public / "strokes.csv"))
    assert strokes == {("adults", "mouse"): 4, ("children", "touch"): 8}
    published = b"".join(path.read_bytes() for path in public.iterdir())
    assert not [word for word in (b"Adult-", b"Child-", b"+00:00") if word in published]


def test_plain_lassolab_shows_the_researcher_a_study_with_data(desktop, tmp_path):
    path = Path(tmp_path, "lassolab", "study.db")
    label(make_study(path), "Ann", HALVES)
    await_empty(desktop)
    with desktop.lassolab(XDG_DATA_HOME=str(tmp_path)) as process:
        poll(lambda: grid_is_shown(desktop))
        assert desktop.xdotool("search", "--onlyvisible", "--name", "study.db").split()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
