"""Works through a study at random until it is killed, printing each labeling that it paints."""

import json
import random
import sys

from lassolab.desktop.application import application
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.study import StudyFile
from tests.window.driver import Driver, wait_until
from tests.window.heaps import BOTTOM, TOP, around

LOOPS = [BOTTOM, TOP, *map(around, range(4))]


def main(path, seed):
    rng, app = random.Random(seed), application()
    window = ParticipantWindow(StudyFile.open(path), "P1")
    paint = Canvas.paintEvent

    def paint_and_tell(canvas, event):
        paint(canvas, event)
        print(json.dumps([window.page.progress.text(), canvas.labels.tolist()]), flush=True)

    Canvas.paintEvent = paint_and_tell
    person = Driver(window)
    wait_until(person.handle.isExposed)
    while True:
        wait = rng.random() < 0.6  # or else the next action comes while this one is being saved
        if rng.random() < 0.05:
            person.settle()
            person.finish()
        elif rng.random() < 0.2:
            person.key(rng.choice(["Ctrl+Z", "Ctrl+Y", "Del"]), wait)
        else:
            person.lasso(rng.choice(LOOPS)[:: rng.choice([1, -1])], wait=wait)
        app.processEvents()


if __name__ == "__main__":
    main(*sys.argv[1:])
