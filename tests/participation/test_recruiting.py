import pytest

from lassolab.core import InputError
from lassolab.study.participation import recruiting, steps
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import Continue
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.station import Station
from tests.storage.simulated import answer, answers, draw, enrol, new_study, sql

TASK = {"task": {"vary": "between", "levels": {"a": {}, "b": {}, "c": {}}}}


def arrive(study, token, **fields):
    station = Station(study, online=True)
    return station.enrol(Enrolment(station.suggest_code(), study.protocol(), token=token, **fields))


def refusal(study, token, **fields):
    before = study.path.read_bytes()
    with pytest.raises(Refusal) as caught:
        arrive(study, token, **fields)
    assert study.path.read_bytes() == before
    return caught.value.key


def place(session):
    return session.state.person.levels, session.state.person.slot


def test_only_the_token_opens_a_persons_work(study):
    session = arrive(study, "secret-token", platform_id="5f3a")
    draw(session, [0])
    station = Station(study, online=True)
    assert len(station.find_by_token("secret-token").current.actions) == 1
    enrol(study, "at the desk")
    for guess in ("", "5f3a", session.code, session.state.person.token_hash):
        assert station.find_by_token(guess) is station.find_by_link(guess) is None
    assert refusal(study, "other", platform_id=" 5f3a") == "id_known"
    assert arrive(study, "secret-token", platform_id="5f3a").code == session.code
    assert b"secret-token" not in study.path.read_bytes()
    with pytest.raises(InputError, match="needs a token"):
        arrive(study, "")


def test_no_stranger_is_offered_as_interrupted(study):
    draw(arrive(study, "one"), [0])
    assert Station(study).interrupted() is None
    enrol(study, "at the desk")
    draw(arrive(study, "two"), [0])
    assert Station(study).interrupted().code == "at the desk"
    assert Station(study, online=True).interrupted() is None


def test_the_completion_code_comes_last(tmp_path):
    online = {"completion_code": "C1", "completion_url": "https://example.org/done?who={id}"}
    study = new_study(tmp_path / "s.db", debrief="Why.", online=online | {"require_id": True})
    assert refusal(study, "t") == refusal(study, "t", platform_id="a\nb") == "id_needed"
    session = answer(arrive(study, "t", platform_id="a b"))
    assert session.step == steps.Debrief("Why.")
    assert session.send(Continue("debrief")) == steps.Thanks(
        "C1", "https://example.org/done?who=a%20b"
    )
    assert answer(enrol(study, "at the desk")).send(Continue("debrief")) == steps.Thanks()


def test_a_drop_outs_place_is_dealt_again_and_they_may_still_finish(tmp_path, monkeypatch):
    study = new_study(tmp_path / "s.db", order="balanced", factors=TASK, online={"max_people": 3})
    first, gone, third = (arrive(study, token) for token in "abc")
    answer(first)
    answer(third)
    assert refusal(study, "d") == "full"
    monkeypatch.setattr(recruiting, "active_since", lambda _: "9999")
    late = answer(arrive(study, "d"))
    assert place(late) == place(gone)
    assert refusal(study, "e") == "full"
    answer(gone)
    assert len(answers(study)) == 12


@pytest.mark.parametrize(("minutes", "is_full"), [(30, True), (1e-9, False)])
def test_the_protocol_says_when_someone_has_dropped_out(minutes, is_full, tmp_path):
    study = new_study(tmp_path / "s.db", online={"max_people": 1, "drop_out_minutes": minutes})
    arrive(study, "a")
    if is_full:
        assert refusal(study, "b") == "full"
    else:
        assert arrive(study, "b").step == steps.Draw(0)


def test_someone_at_a_desk_keeps_their_place_for_another_day(tmp_path, monkeypatch):
    study = new_study(tmp_path / "s.db", factors=TASK)
    monkeypatch.setattr(recruiting, "active_since", lambda _: "9999")
    assert len({place(enrol(study, code)) for code in "ABC"}) == 3


def test_a_personal_link_starts_one_person_and_reopens_their_work(tmp_path):
    groups = {"adults": {}, "children": {"assent": "Will you?"}}
    study = new_study(tmp_path / "s.db", groups=groups, online={"personal_links": True})
    link, unused = recruiting.make_links(study, 2, "children")
    station = Station(study, online=True)
    assert refusal(study, "t") == refusal(study, "t", link="guess") == "link_needed"
    assert refusal(study, "t", link=link.key, group="adults") == "choose_group"
    assert station.check_entry(link=link.key).group == "children"
    draw(arrive(study, "t", link=link.key, group="children"), [0])
    again = arrive(study, "another tablet", link=link.key, group="children")
    assert (again.code, len(again.current.actions)) == (link.code, 1)
    assert (station.find_by_link(link.key).code, station.find_by_link(unused.key)) == (
        link.code,
        None,
    )
    assert sql(study.path, "SELECT count(*) FROM participants") == [(1,)]
    with pytest.raises(InputError, match="no group 'kids'"):
        recruiting.make_links(study, 1, "kids")


def test_a_refusal_is_in_the_protocols_words(tmp_path):
    study = new_study(tmp_path / "s.db", wording={"full": "Completo."}, online={"max_people": 1})
    arrive(study, "a")
    with pytest.raises(Refusal, match=r"^Completo\.$"):
        Station(study, online=True).check_entry()
