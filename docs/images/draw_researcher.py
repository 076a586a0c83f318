"""Take the screenshots of running-a-study.md, on a study of simulated participants.

Run it from the project's root:

    xvfb-run -s "-screen 0 1600x1000x24" python -m docs.images.draw_researcher
"""

import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from lassolab.core import Action, ActionKind
from lassolab.datasets import load
from lassolab.desktop.application import application
from lassolab.desktop.researcher.window import ResearcherWindow
from lassolab.study import Protocol, Study
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import Act, Finish
from lassolab.study.participation.station import Station
from tests.researcher.driver import Researcher

HERE = Path(__file__).parent
SHOWN = "anthills"


def loop_round(points, margin, random):
    """A wobbly loop round some points."""
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = margin * np.column_stack([np.cos(angles), np.sin(angles)])
    padded = (points[:, None] + ring).reshape(-1, 2)
    loop = padded[ConvexHull(padded).vertices]
    return loop + random.normal(0, margin / 8, loop.shape)


def simulate(path):
    """Each person circles the designed clusters, widest first, and now and then joins two."""
    study = Study.create(
        path, protocol=Protocol(order="balanced", groups={"adults": {}, "children": {}})
    )
    station, random = Station(study), np.random.default_rng(3)
    designed = {entry.id: load(entry.name).labels for entry in study.sets()}
    for number in range(1, 19):
        group = "children" if number % 3 == 0 else "adults"
        session = station.enrol(Enrolment(f"sim-{number:02}", station.protocol(), group))
        for done in range(30):
            trial = session.current.trial
            labels = designed[trial.key.set]
            if labels.max() > 1 and random.random() < (0.6 if group == "children" else 0.25):
                labels = np.where(labels == random.integers(1, labels.max() + 1), 0, labels)
            parts = [trial.points[labels == k] for k in np.unique(labels[labels >= 0])]
            parts.sort(key=lambda part: -np.ptp(part, axis=0).prod())
            for k, part in enumerate(parts):
                loop = loop_round(part, np.ptp(trial.points) / 50, random)
                times = np.linspace(0, 1.2, len(loop))
                cluster = session.current.labeling.next_cluster
                action = Action(ActionKind.LASSO, cluster, loop, times, 2.5 * (k + 1), "mouse")
                session.send(Act(done, k, action))
            if done == {12: 21, 17: 14, 18: 5}.get(number):
                break
            session.send(Finish(done, len(parts), 2.5 * len(parts) + 2))
    study.exclude("sim-06", "did not understand the task")
    study.exclude("sim-02", "interrupted", set=SHOWN)
    return study


def shoot(user, name):
    user.front.repaint()
    user.settle()
    user.front.grab().save(str(HERE / f"researcher-{name}.png"))


def main():
    application()
    with tempfile.TemporaryDirectory() as folder:
        study = simulate(Path(folder, "simulated.db"))
        user = Researcher(ResearcherWindow(study))
        user.cell("sim-02", SHOWN)
        shoot(user, "progress")
        user.click("Answers")
        user.choose("Set", SHOWN)
        user.item(user.page.gallery, 0)
        shoot(user, "answers")
        user.click("Replay")
        user.click("Back")
        shoot(user, "replay")
        user.click("Close")
        user.click("Scores")
        user.type("Algorithms", "kmeans:k=people average:k=dunn hdbscan", enter=True)
        user.choose("Set", SHOWN)
        shoot(user, "scores")
        user.window.close()


if __name__ == "__main__":
    main()
