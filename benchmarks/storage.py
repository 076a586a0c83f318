"""The study file: opening, saving, and moving data. ``--full`` moves 1,000 people, not 100."""

import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from lassolab.core import Action, ActionKind, PointSet
from lassolab.formats.table_writer import format_rows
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


def large_study(path: Path, people: int | None = None) -> StudyFile:
    study = StudyFile.create(path)
    sets = [row for row in integrity.answers(study.database).sets if not row.practice]
    made = Contents("simulated", sets)
    made.log_of = lambda key: [pack_action(key, i, _stroke) for i in range(STROKES)]
    designed = {row.id: unpack_set(row).labels for row in sets}
    for number in range(people or PEOPLE):
        person = ParticipantRow(f"p{_random.bytes(8).hex()}", f"simulated{number}")
        made.participants.append(person)
        for row in sets:
            labels = pack_labels(
                np.where(_random.random(row.n_points) < 0.05, -1, designed[row.id])
            )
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


def small_jobs(study: StudyFile) -> Iterator[list[str]]:
    spare = PointSet("spare", np.eye(2))
    jobs: dict[str, Callable[[], object]] = {
        "check for damage": study.damage,
        "list who has finished": study.finishers,
        "correct a group": lambda: study.set_group("simulated1", f"group{next(_counter)}"),
        "set a set's column": lambda: study.set_attributes({"eye": {"n": next(_counter)}}),
        "add and remove a set": lambda: (study.add_sets([spare]), study.remove_set("spare")),
    }
    for name, job in jobs.items():
        yield [name, duration(best_seconds(job, 0.2))]


def while_saving(name: str, study: StudyFile, *arguments: object) -> list[str]:
    save, waits = saver(study), [0.0]
    with ThreadPoolExecutor() as pool:
        job = pool.submit(run_python, "-m", "lassolab", *arguments)
        while not job.done():
            waits.append(save())
            time.sleep(0.05)
    run = job.result()
    return [name, duration(run.seconds), f"{run.peak_megabytes:.0f} MB", duration(max(waits))]


def spelling_numbers() -> list[list[str]]:
    frame = pd.DataFrame(_random.random((100_000, 3)))
    ours = best_seconds(lambda: b"".join(format_rows(frame, ",")), 0.5)
    theirs = best_seconds(lambda: frame.to_csv(index=False), 0.5)
    return [["100,000 vertices", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"]]


def main() -> None:
    people = PEOPLE if "--full" in sys.argv else 100
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print(
            f"Simulated people on the 30 built-in sets, with {STROKES} strokes of {VERTICES} "
            "vertices in each trial. `status` is a new process. A save is the median of 100."
        )
        empty, large = StudyFile.create(scratch / "empty.db"), large_study(scratch / "large.db")
        print_markdown(["job", "no answers", f"{PEOPLE:,} people"], everyday(empty, large))
        print_markdown(["job", f"{PEOPLE:,} people"], small_jobs(large))
        if people != PEOPLE:
            large = large_study(scratch / "medium.db", people)
        copy, out, public = scratch / "copy.db", scratch / "out", scratch / "public"
        jobs = [
            ("merge, all new", empty, "merge", empty.path, large.path),
            ("merge again", empty, "merge", empty.path, large.path),
            ("withdraw", large, "withdraw", large.path, "simulated7", "--yes"),
            ("backup", large, "backup", large.path, scratch / "backup.db"),
            ("export", large, "export", large.path, out),
            ("import that, to a new study", large, "import", copy, out),
            ("export --public", large, "export", large.path, public, "--public"),
        ]
        print(
            "\nEach command is a new process. Meanwhile another saves a stroke every 50 ms, and "
            "tries again if that fails, as the window does."
        )
        columns = [f"command, {people:,} people", "time", "peak memory", "longest wait of a save"]
        print_markdown(columns, itertools.starmap(while_saving, jobs))
        print("\nWriting every digit of an export's coordinates, which is most of its time.")
        print_markdown(["write", "lassolab", "DataFrame.to_csv", "speed-up"], spelling_numbers())
        print("\nThe clams folder into a new study, against only parsing its two files.")
        print_markdown(["import", "lassolab", "pandas.read_csv", "ratio"], [import_clams(scratch)])


if __name__ == "__main__":
    main()
