"""Importing, and a large study.

Import: the clams folder into a new study, against ``pandas.read_csv`` of its two files with default
options. Both are timed in this process, and every label is compared afterwards.

Large study: 1,000 simulated people on the 30 built-in sets, with 4 strokes of 50 vertices in each
trial, beside a study with no answers. ``status`` is a new process, start-up included. A save is the
median of 100 commits. During a job, which runs in another process, a stroke is saved every 50 ms
and tried again if it fails, as the window does; the table gives the longest wait.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from lassolab.core import Action, ActionKind
from lassolab.storage import SaveError, integrity, merging
from lassolab.storage.packing import pack_action, pack_labels, unpack_set
from lassolab.storage.records import Contents, ParticipantRow, TrialRow, now
from lassolab.study.file import StudyFile
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import Act, Continue
from lassolab.study.participation.station import Station

PEOPLE, STROKES, VERTICES = 1000, 4, 50

_random = np.random.default_rng(0)
_stroke = Action(ActionKind.LASSO, 0, _random.random((VERTICES, 2)), np.arange(VERTICES) / 60)
_counter = itertools.count()


def import_clams(scratch: Path) -> list[str]:
    folder = reference_folder() / "data/people/clams"

    def peer() -> list[pd.DataFrame]:
        return [pd.read_csv(folder / f"{name}.csv.gz") for name in ("points", "labelings")]

    def ours() -> StudyFile:
        path = scratch / f"{next(_counter)}.db"
        StudyFile.import_into(path, folder)
        return StudyFile(path)

    table = peer()[1].sort_values("point", kind="stable")
    expected = table.groupby(["set", "participant", "showing"])["cluster"]
    answers = ours().load().answers
    assert len(answers) == expected.ngroups
    for answer in answers:
        clusters = expected.get_group((answer.set, answer.participant, answer.showing))
        assert np.array_equal(clusters.rank(method="dense").fillna(0) - 1, answer.labels)
    mine, theirs = best_seconds(ours, 3), best_seconds(peer, 3)
    return [
        f"clams, {len(table):,} rows",
        duration(mine),
        duration(theirs),
        f"{mine / theirs:.2f}×",
    ]


def large_study(path: Path) -> StudyFile:
    study = StudyFile.create(path)
    sets = [row for row in integrity.answers(study.database).sets if not row.practice]
    made = Contents("simulated", sets)
    made.log_of = lambda key: [pack_action(key, i, _stroke) for i in range(STROKES)]
    for number in range(PEOPLE):
        person = ParticipantRow(f"p{_random.bytes(8).hex()}", f"simulated{number}")
        made.participants.append(person)
        for row in sets:
            designed = unpack_set(row).labels
            labels = pack_labels(np.where(_random.random(row.n_points) < 0.05, -1, designed))
            trial = TrialRow(person.id, row.id, 1, finished_at=now(), n_actions=STROKES)
            made.trials.append(trial._replace(labels=labels))
    merging.merge_contents(study.database, [made])
    return study


def saver(study: StudyFile) -> Callable[[], float]:
    """Enrol someone, and return a function that saves a stroke of theirs and times that."""
    station = Station(study)
    session = station.enrol(Enrolment(station.suggest_code(), station.protocol()))
    session.send(Continue("instructions"))
    numbers = itertools.count()

    def save() -> float:
        start, number = time.perf_counter(), next(numbers)
        while True:
            with suppress(SaveError):
                session.send(Act(0, number, _stroke))
                return time.perf_counter() - start

    return save


def everyday(empty: StudyFile, large: StudyFile) -> Iterator[list[str]]:
    def open_and_list(path: Path) -> None:
        with StudyFile(path) as study:
            study.grid()

    def median_save(study: StudyFile) -> float:
        save = saver(study)
        return statistics.median(save() for _ in range(100))

    jobs: dict[str, Callable[[StudyFile], float]] = {
        "open, with the grid of progress": lambda s: best_seconds(lambda: open_and_list(s.path)),
        "open, and load every answer": lambda s: best_seconds(lambda: StudyFile(s.path).load()),
        "`lassolab status`": lambda s: min(
            run_python("-m", "lassolab", "status", s.path).seconds for _ in range(3)
        ),
        "save a stroke": median_save,
    }
    for name, job in jobs.items():
        yield [name, duration(job(empty)), duration(job(large))]


def while_saving(name: str, study: StudyFile, *arguments: object) -> list[str]:
    save, waits, start = saver(study), [], time.perf_counter()
    command = [sys.executable, "-m", "lassolab", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            waits.append(save())
            time.sleep(0.05)
    assert job.returncode == 0
    return [name, duration(time.perf_counter() - start), duration(max(waits))]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print_markdown(["import", "lassolab", "pandas.read_csv", "ratio"], [import_clams(scratch)])
        empty, large = StudyFile.create(scratch / "empty.db"), large_study(scratch / "large.db")
        print_markdown(
            ["job", "no answers", f"{PEOPLE:,} people × 30 sets"], everyday(empty, large)
        )
        jobs = [
            ("merge, all new", empty, "merge", empty.path, large.path),
            ("merge again", empty, "merge", empty.path, large.path),
            ("withdraw", large, "withdraw", large.path, "simulated7", "--yes"),
            ("export", large, "export", large.path, scratch / "out"),
        ]
        columns = [f"command, {PEOPLE:,} people", "time", "longest wait of a save meanwhile"]
        print_markdown(columns, itertools.starmap(while_saving, jobs))


if __name__ == "__main__":
    main()
