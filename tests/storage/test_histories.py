"""Seeded histories over three stations, against a model that knows who is who.

LASSOLAB_HISTORIES sets how many. The model tells people apart by their answers alone.
"""

import os
import random
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pytest

from lassolab.core import InputError, renumber
from lassolab.storage import ConflictError, integrity, reading, records
from lassolab.storage.packing import unpack_labels
from lassolab.study.participation.station import Station
from tests.storage.simulated import bare_labelings, copy_of, enrol, finish, new_study, point_sets

N_POINTS = 60
EASY = np.zeros(N_POINTS, dtype=int)  # what half the people answer to the last set
SKEWS = timedelta(days=1), timedelta(), timedelta(days=-400)
STEPS = {
    "enrol": 3,
    "draw": 3,
    "rename": 2,
    "exclude": 2,
    "export": 3,
    "take_in": 4,
    "merge": 3,
    "withdraw": 2,
}


class Lab:
    def __init__(self, folder, template, seed, monkeypatch):
        self.folder, self.chance, self.now_at = folder, random.Random(seed), 0
        self.stations = [copy_of(template, folder / f"{i}.db") for i in range(3)]
        self.home, self.drawn, self.owner = {}, {}, {}  # by person's id; by answer
        self.withdrawn, self.decisions, self.folders = set(), {}, []
        self.had = [set() for _ in self.stations]  # the answers that each station has held
        self.erased = [set() for _ in self.stations]
        self.names = (f"R{number}" for number in range(10**6))
        lab = self

        class Clock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) + SKEWS[lab.now_at]

        monkeypatch.setattr(records, "datetime", Clock)

    def held(self, study):
        """The answers of each record in a study, excluded or not."""
        contents = integrity.answers(study.database)
        names = {row.id: row.name for row in contents.sets}
        found = {person.id: [] for person in contents.participants}
        for trial in contents.trials:
            if trial.answered:
                labels = renumber(unpack_labels(trial.labels, N_POINTS))
                found[trial.participant].append((names[trial.set], *labels.tolist()))
        return {record: sorted(answers) for record, answers in found.items()}

    def who(self, record, answers):
        people = {self.owner[each] for each in answers if each in self.owner}
        people |= {record} & self.home.keys()
        assert len(people) == 1, "two people have been made one"
        return people.pop()

    def pick(self, study):
        """One of a study's records, and whose it is."""
        held = self.held(study)
        record = self.chance.choice(study.participant_progress()).id
        return record, self.who(record, held[record])

    def enrol(self, study):
        with suppress(InputError):  # the code is in use here
            person = enrol(study, f"P{self.chance.randrange(4)}").state.id
            self.home[person], self.drawn[person] = study, []
            for _ in range(self.chance.randrange(3)):
                self.answer(study, person)

    def draw(self, study):
        present = [row.id for row in study.participant_progress() if self.home.get(row.id) is study]
        if present:
            self.answer(study, self.chance.choice(present))

    def answer(self, study, person):
        if (number := len(self.drawn[person])) == 3:
            return
        labels = np.array(self.chance.sample([0, -1] * (N_POINTS // 2), N_POINTS))
        labels = EASY if number == 2 and self.chance.random() < 0.5 else labels
        (code,) = (row.participant for row in study.participant_progress() if row.id == person)
        finish(Station(study).find(code), labels)
        self.drawn[person].append(answer := (f"set{number}", *renumber(labels).tolist()))
        if labels is not EASY:
            self.owner[answer] = person

    def rename(self, study):
        study.rename_participant(self.pick(study)[0], next(self.names))

    def exclude(self, study):
        record, person = self.pick(study)
        if self.chance.random() < 0.4:
            with suppress(InputError):  # an imported record may lack that trial
                study.exclude(record, "slip", set="set0")
        else:
            reason = "" if study.include(record) else next(self.names)
            if reason:
                study.exclude(record, reason)
            self.decisions.setdefault(person, []).append((study, record, reason))

    def export(self, study):
        folder = self.folder / f"export{len(self.folders)}-{next(self.names)}"
        kind = self.chance.choice(["bare", "bare", "tidy", "clustbench", "arff"])
        if kind == "bare":
            bare_labelings(study, folder)
        else:
            study.export(folder, kind, public=self.chance.random() < 0.4)
        if kind != "arff":  # which is not imported
            self.folders.append(folder)

    def take_in(self, study):
        if self.folders:
            folder = self.chance.choice(self.folders)
            self.settling(study, lambda: study.import_folder(folder))

    def merge(self, study, other=None):
        other = other or self.chance.choice([each for each in self.stations if each is not study])
        self.settling(study, lambda: study.merge(other.path))
        here = self.stations.index(study)
        self.had[here] |= self.had[self.stations.index(other)]
        self.erased[here] |= self.erased[self.stations.index(other)]

    def settling(self, study, job):
        """Rename whoever has a code that clashes, as the manual says."""
        for _ in range(4):
            try:
                return job()
            except ConflictError as error:
                codes = re.findall("people have the code '(.*?)'", str(error))
                if len(codes) < str(error).count("\n"):  # there is another kind of conflict
                    raise
                for code in codes:
                    # Otherwise a person here is about to get that code, from the other copy.
                    holder = reading.participant(study.database, code)
                    for row in [holder] if holder else study.participant_progress():
                        study.rename_participant(row.id, next(self.names))
                        if holder is None:
                            self.free(code)
        raise AssertionError("renaming does not settle the clash")

    def free(self, code):
        for study in self.stations:
            if holder := reading.participant(study.database, code):
                study.rename_participant(holder.id, next(self.names))

    def withdraw(self, study):
        held = self.held(study)
        chosen = self.chance.choice(study.participant_progress())
        try:
            study.withdraw(chosen.participant)
        except InputError as error:  # two people have had the code
            if chosen.id not in str(error):
                raise
            study.withdraw(chosen.id)
        self.withdrawn.add(self.who(chosen.id, held[chosen.id]))
        self.erased[self.stations.index(study)] |= self.owner.keys() & set(held[chosen.id])

    def step(self):
        self.now_at = self.chance.randrange(3)
        study = self.stations[self.now_at]
        (name,) = self.chance.choices(list(STEPS), list(STEPS.values()))
        if name not in ("take_in", "merge") and not study.participant_progress():
            name = "enrol"
        print(name, "at station", self.now_at)
        getattr(self, name)(study)
        self.check(study)

    def check(self, study):
        here, held = self.stations.index(study), self.held(study)
        for record, answers in held.items():
            assert set(answers) <= set(self.drawn[self.who(record, answers)])
        counts = Counter(each for some in held.values() for each in some if each in self.owner)
        assert set(counts.values()) <= {1}, "doubled"
        assert not self.erased[here] & counts.keys(), "brought back"
        lost = {self.owner[each] for each in self.had[here] - counts.keys()}
        assert lost <= self.withdrawn, "lost or wrongly erased"
        self.had[here] |= counts.keys()

    def finish(self):
        main, *others = self.stations
        for other in others:
            self.merge(main, other)
        for folder in self.folders:
            self.settling(main, lambda folder=folder: main.import_folder(folder))
        expected = {
            each: sorted(some) for each, some in self.drawn.items() if each not in self.withdrawn
        }
        for study in self.stations:
            if study is not main:
                self.merge(study, main)
            assert self.held(study) == expected
            reasons = {row.id: row.excluded for row in study.participant_progress()}
            for person in expected:
                made = self.decisions.get(person, [(None, None, "")])
                if len({(at, record) for at, record, _ in made}) == 1:
                    assert reasons[person] == made[-1][2]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return new_study(tmp_path_factory.mktemp("template") / "study.db", point_sets(3, N_POINTS))


@pytest.mark.parametrize("seed", range(int(os.environ.get("LASSOLAB_HISTORIES", "5"))))
def test_no_one_is_lost_doubled_wrongly_erased_or_brought_back(
    seed, template, tmp_path, monkeypatch
):
    lab = Lab(tmp_path, template, seed, monkeypatch)
    for _ in range(20):
        lab.step()
    lab.finish()
