"""Every action in the researcher's window, on a small study and a large one.

The studies are those of ``benchmarks.storage``: 20 and 1,000 simulated people on the 30 built-in
sets. The window is worked by mouse and key events, off screen unless QT_QPA_PLATFORM is set.
"Done" runs from the first click until the result is drawn, file dialogs and typing included.
"Block" is the longest that the window's thread went without serving a 1 ms timer meanwhile, and in
brackets the CPU time of its busiest turn, which other programs do not disturb. The target is a
block under 100 ms. Start-up is a new process, up to the drawn grid.
``--full`` adds the report on the large study.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer

from benchmarks.harness import duration, print_markdown, run_python
from lassolab.desktop.application import application
from lassolab.desktop.launch import _starting
from lassolab.desktop.researcher.window import ResearcherWindow
from lassolab.study import Study
from tests.researcher.driver import Researcher
from tests.window.driver import wait_until

SIZES = 20, 1000

_MAKE = (
    "import sys, benchmarks.storage as s; s.PEOPLE = int(sys.argv[2]); s.large_study(sys.argv[1])"
)
_START = """
import os, sys
from lassolab.desktop.researcher import window
def leave(self):
    if self.opened.overview.people:
        self.repaint()
        os._exit(0)
window.ResearcherWindow._close_if_leaving = leave
"""


class Stopwatch:
    """Notices how long the window's thread stays away from its event loop."""

    def __init__(self) -> None:
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._ticks: list[tuple[float, float]] = []

    def time(self, action: Callable[[], object]) -> list[str]:
        self._ticks = []
        self._tick()
        self._timer.start()
        action()
        self._tick()
        self._timer.stop()
        block, busiest = np.diff(self._ticks, axis=0).max(axis=0)
        done = self._ticks[-1][0] - self._ticks[0][0]
        return [duration(done), f"{block * 1e3:.0f} ms ({busiest * 1e3:.0f})"]

    def _tick(self) -> None:
        self._ticks.append((time.perf_counter(), time.thread_time()))


def actions(
    user: Researcher, path: Path, report: bool
) -> Iterator[tuple[str, Callable[[], object]]]:
    folder, names = path.parent, [entry.name for entry in Study(path).sets()]
    for name in ("tidy", "public", "cancelled", "report"):
        (folder / name).mkdir()
    station = shutil.copy(path, folder / "station.db")
    points = np.random.default_rng(0).normal(size=(100_000, 3))
    np.savetxt(folder / "wide.csv", points, "%.5f", ",", header="a,b,c", comments="")
    (folder / "extra").mkdir()
    (folder / "extra/points.csv").write_text("set,point,x,y\nz,0,0,0\n")
    (folder / "extra/labelings.csv").write_text(
        "set,participant,showing,point,cluster\nz,Z,1,0,1\n"
    )
    (folder / "protocol.toml").write_text('order = "balanced"')

    def expect(text: str) -> None:
        assert text in user.text(), user.text()

    def answer(button: str, field: str, text: str, outcome: str) -> None:
        user.click(button)
        user.type(field, text, enter=True)
        expect(outcome)

    def pick(button: str, name: object, outcome: str) -> None:
        user.pick(button, folder / str(name))
        expect(outcome)

    def scroll(view: object) -> None:
        bar = view.verticalScrollBar()
        for place in np.linspace(0, bar.maximum(), 10):
            bar.setValue(int(place))
            user.settle()

    def replay() -> None:
        user.click("Replay")
        user.click("Play")
        wait_until(lambda: "Step 1" in user.text())
        user.click("Close")

    def hand_over() -> None:
        user.click("Start a participant")
        wait_until(lambda: not user.window.participant.saver.busy)
        user.window.participant.leave()
        wait_until(user.window.isVisible)
        user.settle()

    def share() -> None:
        server = user.window.opened.server
        user.click("Share by link…")
        user.type("Port", "0")
        user.click("Start sharing")
        wait_until(lambda: server.link)
        user.click("Stop sharing")
        wait_until(lambda: not server.running)
        user.click("Close")

    def cancel_export() -> None:
        user.pick("Export…", folder / "cancelled", wait=False)
        user.click("Cancel")

    def score() -> None:
        user.click("Scores")
        user.type("Algorithms", "kmeans:k=3 average:k=dunn", enter=True)
        expect("Agreement with")

    def create() -> None:
        user.click("New study…")
        pick("Create…", "new.db", "Nobody has taken part")

    yield "open the study", lambda: pick("Open a study…", path, "30 sets")
    yield "scroll the grid", lambda: scroll(user.page.grid)
    yield "find a code", lambda: (user.type("Find", "simulated1"), user.type("Find", ""))
    yield "choose a cell", lambda: user.cell("simulated7", names[3])
    yield "replay a stroke", replay
    yield "exclude a trial", lambda: answer("Exclude trial…", "Reason", "why", "Excluded")
    yield "include it", lambda: user.click("Include trial")
    yield "exclude a person", lambda: answer("Exclude person…", "Reason", "why", "Excluded")
    yield "rename", lambda: answer("Rename…", "New name", "simulated7b", "is now")
    user.cell("simulated7b", names[3])
    yield "correct a group", lambda: answer("Group…", "Group", "other", "is now in")
    yield "share by link, and stop", share
    yield (
        "withdraw",
        lambda: answer("Withdraw…", "Type the code to confirm", "simulated7b", "Erased"),
    )
    yield "start a participant, and come back", hand_over
    yield "show the gallery", lambda: user.click("Answers")
    yield "show the next set", lambda: user.choose("Set", names[1])
    yield "scroll the gallery", lambda: scroll(user.page.gallery)
    yield "score two algorithms", score
    yield "draw another method", lambda: user.item(user.page.ranking, 3)
    if report:
        yield "report", lambda: pick("Report…", "report", "index.html")
    yield "show the data page", lambda: user.click("Data")
    yield "export", lambda: pick("Export…", "tidy", "Wrote")
    user.tick("For the public")
    yield "export for the public", lambda: pick("Export…", "public", "Wrote")
    yield "export, and cancel", cancel_export
    yield "merge a copy", lambda: pick("Merge…", station, "left out")
    yield "import a labeling", lambda: pick("Import…", "extra", "Added")
    yield "back up", lambda: pick("Back up…", "backup.db", "Saved a copy")
    yield "show the protocol", lambda: user.click("Protocol")
    yield "change the protocol", lambda: pick("Change the protocol…", "protocol.toml", "now follow")
    yield "show the sets", lambda: user.click("Sets")
    yield "read 100,000 points", lambda: pick("Add sets…", "wide.csv", "Choose x and y")
    user.choose("y", "b")
    yield "choose their columns", lambda: user.choose("x", "a")
    yield "add them", lambda: user.click("Add")
    yield "create a study", create


def measure(folder: Path, people: int) -> dict[str, list[str]]:
    folder.mkdir()
    path = folder / "study.db"
    run_python("-c", _MAKE, path, people)
    launch = "from lassolab.desktop import launch\nwith launch._starting():\n exec(sys.argv[2])\n"
    script = f"import sys\n{launch}from lassolab.cli import main\nmain(['open', sys.argv[1]])"
    start = min(run_python("-c", script, path, _START).seconds for _ in range(3))
    found = {"`lassolab open`": [duration(start), ""]}
    user, stopwatch = Researcher(ResearcherWindow()), Stopwatch()
    try:
        for name, action in actions(user, path, people < 1000 or "--full" in sys.argv):
            found[name] = stopwatch.time(action)
    finally:
        user.window.close()
    return found


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_LOGGING_RULES"] = "default.warning=false"  # off screen, Qt warns at every dialog
    with _starting():
        application()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch, str(people)), people) for people in SIZES)
    columns = [f"{what}, {n:,} people" for n in SIZES for what in ("done", "block")]
    rows = ([name, *small[name], *large.get(name, ["", ""])] for name in small)
    print_markdown(["action", *columns], rows)


if __name__ == "__main__":
    main()
