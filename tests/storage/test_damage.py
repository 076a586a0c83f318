"""A damaged file is named, never passed on, and repaired from a healthy copy.

LASSOLAB_FLIPS sets how many bits are flipped, one at a time. A tenth as many pages are zeroed.
"""

import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from lassolab.core import LassolabError, PointSet
from lassolab.storage import DamageError
from lassolab.study.file import StudyFile
from lassolab.study.participation.station import Station
from tests.storage.simulated import (
    answer,
    answers,
    copy_of,
    enrol,
    files,
    new_study,
    point_sets,
    record,
    record_note,
    rows,
    sql,
    stroke,
)

FLIPS = int(os.environ.get("LASSOLAB_FLIPS", "30"))
PAGE = 4096


def healthy_study(folder, people):
    large = PointSet("large", np.random.default_rng(9).normal(size=(1000, 2)))
    study = new_study(folder / "healthy.db", [*point_sets(3, 40), large])
    for seed in range(people):
        session = enrol(study, f"P{seed}", "adults")
        record_note(session)
        answer(session, 1 + seed % 4, seed)
    study.exclude("P1", "asleep")
    study.rename_participant("P2", "Q2")
    study.withdraw("P3")
    study.export(folder / "export")
    study.described, study.rows, study.answers = (
        described(study.load()),
        rows(study),
        answers(study),
    )
    return study


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return healthy_study(tmp_path_factory.mktemp("healthy"), 12)


def damaged_copy(healthy, path, place, change):
    data = bytearray(healthy.path.read_bytes())
    data[place : place + len(change)] = change
    path.write_bytes(data)
    return path


def described(data):
    points = {name: each.points.tolist() for name, each in data.sets.items()}
    given = [(repr(each), each.labels.tolist()) for each in data.answers]
    return points, given, data.exclusions, data.seed


def outcome(healthy, path):
    """Use a damaged file in every way. Any error but a foreseen one fails the test."""
    out, expected = path.parent / "out", files(healthy.path.parent / "export")
    shutil.rmtree(out, ignore_errors=True)
    try:
        study = StudyFile(path)
    except LassolabError:
        return "refused on opening"
    with suppress(LassolabError):
        assert described(study.load()) == healthy.described
    with suppress(LassolabError):
        study.export(out)
        assert files(out) == expected
        return "harmless"
    assert not out.exists()
    try:
        study.backup(path.with_name("saved.db"), skip_damaged=True)
        saved = StudyFile(path.with_name("saved.db"))
        assert answers(saved).items() <= healthy.answers.items()
        saved.path.unlink()
        study.merge(healthy.path)
    except LassolabError:
        return "named"
    assert rows(study) == healthy.rows
    return "repaired"


def test_no_flipped_bit_changes_anything_in_silence(healthy, tmp_path):
    data, chance = healthy.path.read_bytes(), random.Random(0)
    used = [place for place, byte in enumerate(data) if byte]  # most zeros are free space
    headers = [page + offset for page in range(0, len(data), PAGE) for offset in range(24)]
    outcomes = Counter()
    for number in range(FLIPS):
        place, bit = chance.choice(used if number % 4 else headers), chance.randrange(8)
        change = bytes([data[place] ^ 1 << bit])
        outcomes[outcome(healthy, damaged_copy(healthy, tmp_path / "s.db", place, change))] += 1
    print(dict(outcomes))
    assert outcomes["repaired"] > FLIPS / 2


def test_no_zeroed_page_changes_anything_in_silence(tmp_path_factory, tmp_path):
    healthy = healthy_study(tmp_path_factory.mktemp("healthy"), 4 + FLIPS // 16)  # enough pages
    pages = list(range(0, healthy.path.stat().st_size, PAGE))
    outcomes = Counter()
    for place in random.Random(0).sample(pages, FLIPS // 10):
        path = damaged_copy(healthy, tmp_path / "s.db", place, bytes(PAGE))
        outcomes[outcome(healthy, path)] += 1
    print(dict(outcomes))
    assert outcomes["repaired"] > FLIPS / 20


def test_damaged_points_are_named_never_passed_on_and_repaired(healthy, tmp_path, lassolab):
    inside = healthy.point_set("large").points[500].tobytes()
    place = healthy.path.read_bytes().index(inside) // PAGE * PAGE
    path = damaged_copy(healthy, tmp_path / "s.db", place + 4, bytes(PAGE - 4))
    other = copy_of(healthy, tmp_path / "other.db")
    for arguments in (
        ("export", path, tmp_path / "out"),
        ("score", path, "--algorithm", "one"),
        ("merge", other.path, path),
        ("backup", path, tmp_path / "backup.db"),
    ):
        message = lassolab(*arguments, ok=False).stderr
        assert f"{path}: Some of it is damaged:\n  the set 'large'\n" in message
    assert sorted(each.name for each in tmp_path.iterdir()) == ["other.db", "s.db"]
    assert other.path.read_bytes() == healthy.path.read_bytes()

    assert "'large'" in lassolab("export", path, tmp_path / "out", "--skip-damaged").stderr
    StudyFile.import_into(tmp_path / "rest.db", tmp_path / "out")
    rest = {key: labels for key, labels in answers(healthy).items() if key[0] != "large"}
    assert answers(StudyFile(tmp_path / "rest.db")) == rest

    assert "Repaired" in lassolab("merge", path, healthy.path).output
    assert rows(StudyFile(path)) == rows(healthy)


def test_a_repair_keeps_the_work_that_the_healthy_copy_lacks(study, tmp_path):
    answer(enrol(study, "A"))
    backup = copy_of(study, tmp_path / "backup.db")
    answer(enrol(study, "B"), seed=1)
    before = rows(study)
    sql(study.path, "UPDATE participants SET [group] = 'kids' WHERE code = 'A'")
    assert study.damage() == ["the record of the participant 'A'"]
    study.merge(backup.path)
    assert rows(study) == before


def test_an_earlier_state_does_not_pass_for_a_repair(study, tmp_path):
    session = enrol(study, "A")
    backup = copy_of(study, tmp_path / "backup.db")
    answer(session)
    sql(study.path, "UPDATE trials SET seconds = 9 WHERE position = 2")
    before = study.path.read_bytes()
    with pytest.raises(DamageError, match="the trial of 'A' on the set 'set1'"):
        study.merge(backup.path)
    assert study.path.read_bytes() == before
    study.backup(tmp_path / "rest.db", skip_damaged=True)
    assert [name for name, _, _ in answers(StudyFile(tmp_path / "rest.db"))] == ["set0", "set2"]


def test_a_lost_stroke_stops_replay_but_costs_no_labeling(study, tmp_path):
    record(answer(enrol(study, "A"), 2), stroke())
    given = answers(study)
    sql(study.path, "DELETE FROM actions WHERE number = 0")
    with pytest.raises(DamageError, match="a stroke in the trial of 'A'"):
        study.trial_log("A", "set0")
    with pytest.raises(DamageError):
        Station(study).find("A")
    assert answers(study) == given
    assert study.export(tmp_path / "out", skip_damaged=True) == 2


def test_damage_from_before_checksums_is_noticed_too(tmp_path):
    path = shutil.copy(Path(__file__).parent / "fixtures/format-0001.db", tmp_path)
    sql(path, "UPDATE sets SET points = zeroblob(length(points)) WHERE name = 'pairs'")
    assert StudyFile(path).damage() == ["the set 'pairs'"]


def test_damage_does_not_stand_in_the_way_of_a_withdrawal(study):
    for seed, code in enumerate(["Leaving", "B"]):
        answer(enrol(study, code), seed=seed)
    sql(study.path, "UPDATE trials SET seconds = 9 WHERE position = 2")
    study.withdraw("Leaving")
    assert b"Leaving" not in study.path.read_bytes()
    assert study.damage() == ["the trial of 'B' on the set 'set1' (showing 1)"]
