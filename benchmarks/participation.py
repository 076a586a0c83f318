"""The rules of taking part, with no window: ``python -m benchmarks.participation [--full]``."""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import duration, print_markdown, run_python
from lassolab.core import Action, ActionKind, PointSet
from lassolab.storage.records import now
from lassolab.study import Protocol, StudyFile
from lassolab.study.participation import recruiting
from lassolab.study.participation.admission import Admission
from lassolab.study.participation.events import Act, Finish
from lassolab.study.participation.station import Station

METHOD = """\
Medians of 20 calls, on 30 sets under two factors in a balanced order. A stroke is a loop
of 50 vertices, in a trial that has 20 already. "In a batch" leaves out the wait for the disk."""

PROTOCOL = Protocol(
    consent="# Taking part\n\n" + "We ask for *your* consent, and **store** your answers. " * 60,
    order="balanced",
    factors={
        "size": {"vary": "within", "levels": {"small": {"dot_size": 4}, "large": {"dot_size": 9}}},
        "ink": {"vary": "between", "levels": {"faint": {"opacity": 0.3}, "solid": {}}},
    },
)
_random = np.random.default_rng(0)


def median_time(work, times=20):
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return duration(statistics.median(seconds))


def enrol(station):
    admission = Admission(station.protocol(), station.suggest_code()).agree("consent")
    enrolment = admission.step.enrolment
    return station.enrol(replace(enrolment, token=enrolment.id if station.online else ""))


def next_stroke(session):
    angles = np.linspace(0, 2 * np.pi, 50)
    loop = _random.random(2) + 0.1 * np.column_stack([np.cos(angles), np.sin(angles)])
    current = session.current
    return Act(current.trial.index, len(current.actions), Action(ActionKind.LOOP, None, loop))


def measure(path, n_points, people):
    sets = [PointSet(f"set{i}", _random.random((n_points, 2))) for i in range(30)]
    study = StudyFile.create(path, sets, PROTOCOL)
    server, desk = Station(study, online=True), Station(study)
    with study.database.batch():
        for _ in range(people):
            enrol(server)
    online, seated = enrol(server), enrol(desk)
    for session in (online, seated) * 20:
        session.send(next_stroke(session))
    stroke, finish = next_stroke(seated), Finish(0, 20, 1.0)
    times = {
        "apply a stroke": median_time(lambda: seated.state.apply(stroke, now())),
        "apply a finish": median_time(lambda: seated.state.apply(finish, now())),
        "resume a trial": median_time(lambda: Station(study).find(seated.code).current),
        "apply and save a stroke": median_time(lambda: seated.send(next_stroke(seated))),
        "enrol": median_time(lambda: enrol(desk)),
    }
    with study.database.batch():
        times["apply and save, in a batch"] = median_time(lambda: online.send(next_stroke(online)))
        times["enrol, in a batch"] = median_time(lambda: enrol(server))
    command = run_python("-m", "lassolab", "station", path, 1, "--of", 2)
    return times | {
        "look for a code in another case": median_time(lambda: desk.find_alike("p01")),
        "render 600 words of Markdown": median_time(lambda: PROTOCOL.html(PROTOCOL.consent)),
        "make 1,000 personal links": median_time(lambda: recruiting.make_links(study, 1000), 1),
        "`lassolab station`": duration(command.seconds),
    }


def main():
    sizes = [(300, 10), (100_000, 1000), *([(300, 10_000)] if "--full" in sys.argv else [])]
    print(METHOD)
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(Path(scratch, f"{i}.db"), *size) for i, size in enumerate(sizes)]
    print_markdown(
        ["job", *(f"{points:,} points, {people:,} people" for points, people in sizes)],
        ([job, *(times[job] for times in results)] for job in results[0]),
    )


if __name__ == "__main__":
    main()
