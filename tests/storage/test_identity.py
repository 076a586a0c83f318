"""The right person is erased, stays erased, and is counted once."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from lassolab.core import Answer, InputError, PointSet, StudyData
from lassolab.storage import ConflictError, reading, records
from lassolab.study.file import StudyFile
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.recruiting import make_links, personal_links
from lassolab.study.participation.station import Station
from lassolab.study.protocol import Protocol
from tests.storage.simulated import (
    answer,
    answers,
    bare_labelings,
    copy_of,
    enrol,
    files,
    finish,
    new_study,
    point_sets,
    sql,
)

TWO_BLOBS = np.random.default_rng(0).normal(size=(20, 2)) + np.repeat([[0, 0], [50, 0]], 10, axis=0)
OBVIOUS = np.repeat([0, 1], 10)


def codes(study):
    return [person.participant for person in study.participant_progress()]


def id_of(study, code):
    return reading.participant(study.database, code).id


def blob_sets():
    return [PointSet(f"blobs{i}", TWO_BLOBS + i) for i in range(3)]


def answer_obviously(session, trials=3):
    for _ in range(trials):
        finish(session, OBVIOUS)


@pytest.fixture
def two_p01(study, tmp_path):
    """Two people were P01, and one of them has been renamed."""
    south = copy_of(study, tmp_path / "south.db")
    answer(enrol(study, "P01"))
    answer(enrol(south, "P01"), seed=1)
    south.rename_participant("P01", "P01-south")
    study.merge(south.path)
    return study


def test_a_code_that_two_people_have_had_picks_neither(two_p01, lassolab):
    study = two_p01
    north, south = id_of(study, "P01"), id_of(study, "P01-south")
    before = study.path.read_bytes()
    for command, *rest in (
        ("withdraw", "P01", "--yes"),
        ("exclude", "P01", "--reason", "late"),
        ("regroup", "P01", "adults"),
        ("rename", "--participant", "P01", "X"),
    ):
        message = lassolab(command, study.path, *rest, ok=False).stderr
        assert f"{north} (now 'P01'," in message
        assert f"{south} (now 'P01-south', earlier 'P01'" in message
    assert study.path.read_bytes() == before
    assert "Erased P01-south" in lassolab("withdraw", study.path, south, "--yes").output
    assert north in lassolab("withdraw", study.path, "P01", "--yes", ok=False).stderr
    assert codes(study) == ["P01"]


def test_earlier_codes_travel_with_an_export(two_p01, tmp_path):
    for format in ("tidy", "clustbench"):
        two_p01.export(tmp_path / format, format)
        StudyFile.import_into(tmp_path / f"{format}.db", tmp_path / format)
        with pytest.raises(InputError, match="could mean 2 people"):
            StudyFile(tmp_path / f"{format}.db").withdraw("P01")


def test_the_code_on_a_consent_form_still_finds_a_renamed_person(study):
    answer(enrol(study, "first"))
    study.rename_participant("first", "second")
    assert study.withdraw("first") == 3


def test_stations_suggest_different_codes(study, tmp_path):
    stations = Station(study), Station(copy_of(study, tmp_path / "south.db"))
    assert len({station.suggest_code() for station in stations for _ in range(100)}) == 200


def test_a_code_in_another_letter_case_finds_its_holder_to_ask_about(study):
    enrol(study, "P01")
    station = Station(study)
    assert (station.find("p01"), station.find_alike("p01").state.code) == (None, "P01")


@pytest.mark.parametrize("easy", [False, True])
def test_someone_withdrawn_as_half_a_bare_folder_is_gone_from_both(easy, tmp_path):
    station = new_study(tmp_path / "station.db", blob_sets())
    session = enrol(station, "P01")
    answer_obviously(session, 1) if easy else answer(session, 1)
    answer_obviously(enrol(station, "P02"))
    StudyFile.import_into(tmp_path / "main.db", bare_labelings(station, tmp_path / "half"))
    main = StudyFile(tmp_path / "main.db")
    answer(session, seed=1)
    whole = bare_labelings(station, tmp_path / "whole")
    main.withdraw("P01")
    if easy:  # it could as well be another station's P01
        with pytest.raises(ConflictError, match="only easy answers"):
            main.merge(station.path)
    assert station.merge(main.path, trust_codes=easy).erased == 1
    main.merge(station.path)
    for study in (main, station):
        assert study.import_folder(whole).blocked == 1
        assert codes(study) == ["P02"]


@pytest.mark.parametrize("withdraw", [False, True])
@pytest.mark.parametrize("change", ["rename", "exclude"])
def test_a_bare_folder_from_before_a_change_is_the_same_person(change, withdraw, study, tmp_path):
    answer(enrol(study, "P01"))
    if change == "exclude":
        study.exclude("P01", "phone", set="set1")
    bare = bare_labelings(study, tmp_path / "bare")
    study.rename_participant("P01", "Q") if change == "rename" else study.include("P01", set="set1")
    if withdraw:
        study.withdraw("P01")
    before = answers(study)
    summary = study.import_folder(bare)
    assert (summary.participants, summary.labelings, summary.blocked) == (0, 0, withdraw)
    assert answers(study) == before


@pytest.mark.parametrize("format", ["tidy", "clustbench"])
def test_distinctive_answers_are_recognised_under_any_code(format, tmp_path):
    study = new_study(tmp_path / "s.db", point_sets(3, 60))
    for seed, code in enumerate("AB"):
        session = enrol(study, code)
        for labels in np.random.default_rng(seed).integers(-1, 2, (3, 60)):
            finish(session, labels)
    study.exclude("A", "only some of their answers", set="set0")
    study.export(tmp_path / "public", format, public=True)
    assert not any(study.import_folder(tmp_path / "public"))
    study.withdraw("A")
    assert study.import_folder(tmp_path / "public").blocked == 1
    assert codes(study) == ["B"]


@pytest.mark.parametrize("withdraw", [False, True])
def test_two_people_with_the_same_easy_answers_are_not_confused(withdraw, tmp_path):
    study = new_study(tmp_path / "s.db", blob_sets())
    other = copy_of(study, tmp_path / "other.db")
    answer_obviously(enrol(study, "A"))
    answer_obviously(enrol(other, "B"))
    if withdraw:
        study.withdraw("A")
    assert study.import_folder(bare_labelings(other, tmp_path / "bare")).labelings == 3


@pytest.mark.parametrize("withdraw", [False, True])
def test_easy_answers_do_not_outvote_one_that_differs(withdraw, tmp_path):
    sets = [*blob_sets(), *point_sets(2, 60)]
    study = new_study(tmp_path / "s.db", sets, order="fixed")
    other = copy_of(study, tmp_path / "other.db")
    for seed, (station, code) in enumerate([(study, "A"), (other, "B")]):
        answer_obviously(session := enrol(station, code))
        finish(session, np.arange(60) % 2)
        answer(session, seed=seed)
    if withdraw:
        study.withdraw("A")
    assert study.import_folder(bare_labelings(other, tmp_path / "bare")).labelings == 5


def test_easy_answers_that_fit_two_namesakes_erase_neither(tmp_path):
    north = new_study(tmp_path / "north.db", blob_sets())
    south = copy_of(north, tmp_path / "south.db")
    for station in (north, south):
        answer_obviously(enrol(station, "P01"))
    StudyFile.import_into(tmp_path / "main.db", bare_labelings(north, tmp_path / "bare"))
    main = StudyFile(tmp_path / "main.db")
    main.withdraw("P01")
    south.rename_participant("P01", "P01-south")
    assert "Check which of them asked" in str(main.merge(north.path, south.path))
    main.withdraw(id_of(north, "P01"))
    main.merge(north.path, south.path)
    assert codes(main) == ["P01-south"]


@pytest.fixture
def namesakes(tmp_path):
    """North's P01 left after one easy answer. South's gave the same one, and went on."""
    north = new_study(tmp_path / "north.db", blob_sets())
    south = copy_of(north, tmp_path / "south.db")
    for station in (north, south):
        station.set_protocol(Protocol(order="fixed"))
        answer_obviously(session := enrol(station, "P01"), 1)
    answer(session)
    return north, south


def test_a_code_and_an_easy_answer_erase_no_one_at_another_station(namesakes, tmp_path):
    north, south = namesakes
    bare = bare_labelings(north, tmp_path / "bare")
    StudyFile.import_into(tmp_path / "main.db", bare)
    main = StudyFile(tmp_path / "main.db")
    older = copy_of(main, tmp_path / "older.db")
    main.withdraw("P01")
    for others in ([main.path], [main.path, older.path]):
        with pytest.raises(ConflictError, match="give them another code"):
            south.merge(*others)
    south.rename_participant("P01", "P01-south")
    south.merge(main.path, older.path)
    south.import_folder(bare)
    assert len(answers(south)) == 3


def test_a_code_and_an_easy_answer_block_no_one_elses_answers(namesakes, tmp_path):
    north, south = namesakes
    north.withdraw("P01")
    bare = bare_labelings(south, tmp_path / "bare")
    with pytest.raises(ConflictError, match="only easy answers"):
        north.import_folder(bare)
    north.merge(south.path)
    north.import_folder(bare)
    assert answers(north) == answers(south) != {}


def test_a_withdrawn_persons_folder_does_not_erase_their_namesake(namesakes, tmp_path):
    north, south = namesakes
    bare = bare_labelings(north, tmp_path / "bare")
    north.withdraw("P01")
    assert north.import_folder(bare).blocked == 1
    north.merge(south.path)
    assert north.import_folder(bare).erased == 0
    assert answers(north) == answers(south) != {}


def test_a_withdrawn_persons_answers_do_not_join_their_namesakes(namesakes, tmp_path):
    north, south = namesakes
    bare = bare_labelings(south, tmp_path / "bare")
    south.withdraw("P01")
    north.merge(south.path)
    assert north.import_folder(bare).blocked == 1
    assert len(answers(north)) == 1


@pytest.mark.parametrize("incoming", ["longer", "shorter"])
@pytest.mark.parametrize("they_are", ["one", "two"])
def test_the_user_says_whether_a_code_and_an_easy_answer_are_one_person(
    incoming, they_are, namesakes, tmp_path, lassolab
):
    study, other = namesakes if incoming == "longer" else reversed(namesakes)
    bare, before = bare_labelings(other, tmp_path / "bare"), study.path.read_bytes()
    refusal = lassolab("import", study.path, bare, ok=False).stderr
    assert all(each in refusal for each in ("only easy answers", "rename", "--trust-codes"))
    assert study.path.read_bytes() == before
    if they_are == "one":
        lassolab("import", study.path, bare, "--trust-codes")
        assert (codes(study), len(answers(study))) == (["P01"], 3)
    else:
        study.rename_participant("P01", "ours")
        assert "count as two people" in str(study.import_folder(bare, trust_codes=True))
        assert (codes(study), len(answers(study))) == (["P01", "ours"], 4)
        assert not any(study.import_folder(bare))


@pytest.fixture
def easy_p01s(tmp_path):
    """North's P01 gave three easy answers and withdrew. Returns north, and south, as yet empty."""
    north = new_study(tmp_path / "north.db", blob_sets())
    south = copy_of(north, tmp_path / "south.db")
    answer_obviously(enrol(north, "P01"))
    north.withdraw("P01")
    return north, south


def test_some_of_a_withdrawn_persons_easy_answers_block_no_one_unasked(easy_p01s, tmp_path):
    north, south = easy_p01s
    answer_obviously(enrol(south, "P01"), 2)
    bare = bare_labelings(south, tmp_path / "bare")
    with pytest.raises(ConflictError, match="only easy answers"):
        north.import_folder(bare)
    assert north.import_folder(bare, trust_codes=True).blocked == 1


@pytest.mark.parametrize("trials", [2, 3])
def test_easy_answers_never_erase_an_imported_namesake_unasked(trials, easy_p01s, tmp_path):
    north, south = easy_p01s
    answer_obviously(enrol(south, "P01"), trials)
    StudyFile.import_into(tmp_path / "main.db", bare := bare_labelings(south, tmp_path / "bare"))
    main = StudyFile(tmp_path / "main.db")
    if trials == 3:  # this could be the withdrawn person's own folder
        assert north.import_folder(bare).blocked == 1
    for study, other in ((main, north), (north, main)):
        with pytest.raises(ConflictError, match="only easy answers"):
            study.merge(other.path)
    main.rename_participant("P01", "P01-south")
    main.merge(north.path)
    north.merge(main.path)
    assert len(answers(main)) == len(answers(north)) == trials


def test_two_who_were_told_apart_stay_two_when_their_answers_become_equal(tmp_path):
    north = new_study(tmp_path / "north.db", blob_sets())
    south = copy_of(north, tmp_path / "south.db")
    answer_obviously(session := enrol(north, "P01"), 2)
    answer_obviously(enrol(south, "P01"))
    north.rename_participant("P01", "P01-north")
    north.import_folder(bare := bare_labelings(south, tmp_path / "bare"))
    answer_obviously(session, 1)
    north.import_folder(bare)
    assert len(answers(north)) == 6


def test_easy_answers_come_back_from_their_own_export_unasked(tmp_path):
    study = new_study(tmp_path / "s.db", blob_sets())
    answer_obviously(enrol(study, "P01"))
    assert not any(study.import_folder(bare_labelings(study, tmp_path / "bare")))


def test_the_same_code_with_other_answers_is_someone_else(study, tmp_path):
    other = copy_of(study, tmp_path / "other.db")
    answer(enrol(study, "P01"))
    answer(answer(enrol(other, "P01"), 1), seed=5)  # only the first answer is the same
    bare = bare_labelings(other, tmp_path / "bare")
    with pytest.raises(ConflictError, match="different people have the code"):
        study.import_folder(bare)
    study.withdraw("P01")
    assert study.import_folder(bare).participants == 1


def test_someone_withdrawn_does_not_return_as_plain_values(tmp_path):
    labels = np.random.default_rng(0).integers(0, 2, 60)

    def data(code):
        return StudyData("d", {"set0": point_sets(1, 60)[0]}, (Answer("set0", code, 1, labels),))

    StudyFile.import_data(tmp_path / "s.db", data("A"))
    StudyFile(tmp_path / "s.db").withdraw("A")
    assert StudyFile.import_data(tmp_path / "s.db", data("other")).blocked == 1


def test_traces_are_too_short_to_hold_an_answer(tmp_path):
    study = new_study(tmp_path / "s.db", point_sets(1, 2000))
    answer(enrol(study, "A"))
    study.withdraw("A")
    assert len(sql(study.path, "SELECT traces FROM withdrawn")[0][0]) < 40


def test_a_platform_id_is_private_pays_and_withdraws(study, tmp_path, lassolab):
    station, links = Station(study, online=True), make_links(study, 2)
    for seed, link in enumerate(links):
        secrets = {"platform_id": f"prolific{seed}", "token": f"token{seed}", "link": link.key}
        answer(station.enrol(Enrolment(f"W{seed}", station.protocol(), **secrets)), 3 - seed)
    listed = lassolab("status", study.path, "--finished").output
    assert "prolific0" in listed
    assert "prolific1" not in listed
    assert "prolific" not in lassolab("status", study.path).output
    person = reading.participants(study.database)[0]
    for public in (False, True):
        study.export(tmp_path / "out", public=public)
        text = b"".join(files(tmp_path / "out").values()).decode()
        assert ("prolific" in text) == (not public)
        for secret in (person.token_hash, person.link, reading.study(study.database).link_key):
            assert secret not in text
    assert "prolific" not in lassolab("withdraw", study.path, "prolific0", "--yes").output
    assert b"prolific0" not in study.path.read_bytes()
    assert [link.key for link in personal_links(study)] == [links[1].key]


@pytest.fixture
def clock(monkeypatch):
    class Clock(datetime):
        days_fast = 0

        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=cls.days_fast)

    monkeypatch.setattr(records, "datetime", Clock)
    return Clock


@pytest.mark.parametrize("merged_first", [False, True])
def test_a_fast_clock_loses_no_exclusion(merged_first, clock, study, tmp_path):
    answer(enrol(study, "P1"))
    station = copy_of(study, tmp_path / "station.db")
    clock.days_fast = 1
    station.exclude("P1", "slip")
    station.include("P1")
    clock.days_fast = 0
    if merged_first:
        study.merge(station.path)
    study.exclude("P1", "asleep")
    said = str(study.merge(station.path))
    assert ("Clash: one copy excluded 'P1'" in said) == (not merged_first)
    station.merge(study.path)
    for each in (study, station):
        assert each.participant_progress()[0].excluded == "asleep"
    study.include("P1")
    assert "Clash" not in str(station.merge(study.path))
    assert len(answers(station)) == 3


def test_renamings_that_clash_are_named_and_end_alike(study, tmp_path):
    enrol(study, "P1")
    station = copy_of(study, tmp_path / "station.db")
    study.rename_participant("P1", "A")
    station.rename_participant("P1", "B")
    assert "to 'A' and to 'B'" in str(study.merge(station.path))
    station.merge(study.path)
    assert codes(study) == codes(station) == ["B"]


def test_bytes_that_are_not_text_get_a_message(study, lassolab):
    enrol(study, "A")
    for arguments in (("A", "--reason", "caf\udce9"), ("\udce9", "--reason", "late")):
        assert "not UTF-8" in lassolab("exclude", study.path, *arguments, ok=False).stderr


def test_codes_can_be_trusted_in_an_import_that_makes_a_study(tmp_path):
    north = new_study(tmp_path / "north.db", blob_sets())
    south = copy_of(north, tmp_path / "south.db")
    answer_obviously(enrol(south, "P01"))
    north.import_folder(bare_labelings(south, tmp_path / "bare"))
    north.withdraw("P01")
    answer_obviously(enrol(north, "P01"))
    north.export(folder := tmp_path / "out")
    with pytest.raises(ConflictError, match="trust the codes"):
        StudyFile.import_into(tmp_path / "new.db", folder)
    assert StudyFile.import_into(tmp_path / "new.db", folder, trust_codes=True).blocked == 1
