"""What the server tells, what it stores and what it refuses, asked with no browser."""

import base64
import itertools
import logging
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lassolab.annotator.view import Scatter
from lassolab.core import InputError, PointSet
from lassolab.storage import collecting
from lassolab.storage.records import ActionRow
from lassolab.storage.rows import fetch
from lassolab.study.links import personal_link_table
from lassolab.study.protocol import Protocol
from lassolab.study.wording import WORDING
from lassolab.web import limits
from lassolab.web.limits import OverLimitError, Rate, RateLimiter
from tests.web.studies import (
    HEAPS,
    SETS,
    act,
    actions,
    edit,
    finish,
    heap_labels,
    labelings,
    people,
)


def test_nothing_is_served_without_the_key(serve):
    served = serve()
    root, key = served.link.rstrip("/").rsplit("/", 1)
    assert len(key) >= 22
    for path in ("/", f"/{key[:-1]}/", "/main.js", "/api/events", f"/{key}/%2e%2e/app.py"):
        response = served.http.get(root + path)
        assert response.status_code == 404
        assert key not in response.text
    assert served.http.get(f"{root}/{key}?group=a").headers["location"] == f"{key}/?group=a"


def test_the_page_is_small_and_comes_from_here_alone(serve):
    served = serve()
    index = served.http.get("")
    names = set(re.findall(r'(?:href|src)="(?!data:)([^"]+)"', index.text))
    files = [index, *(served.http.get(name).raise_for_status() for name in names)]
    assert all(re.fullmatch(r"\w+\.(js|css)", name) for name in names)
    assert 50_000 < sum(len(file.content) for file in files) < 150_000
    policy = index.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|\*|http", policy)
    assert index.headers["referrer-policy"] == "no-referrer"


def test_opening_the_link_and_declining_store_nothing(serve):
    online = {"decline_code": "N0", "decline_url": "http://127.0.0.1:9/no?id={id}"}
    served = serve(consent="May we?", online=online)
    before, client = served.study.path.read_bytes(), served.client("?PROLIFIC_PID=p1")
    assert client.admit()["step"]["name"] == "consent"
    assert client.admit(agreed=["consent"])["step"]["name"] == "consent"  # it names no protocol
    assert client.start()["step"]["name"] == "consent"
    declined = {"name": "declined", "code": "N0", "url": "http://127.0.0.1:9/no?id=p1"}
    assert client.start(declined=True)["step"] == declined
    assert served.study.path.read_bytes() == before


def test_consent_to_an_older_text_does_not_count(serve):
    served = serve(consent="May we?")
    client = served.client()
    shown = client.admit()["protocol"]
    served.study.set_protocol(Protocol(consent="May we publish it?"))
    assert "publish" in client.admit(protocol=shown, agreed=["consent"])["step"]["html"]
    assert people(served.study) == []


def test_a_browser_hears_only_of_its_own_set(serve, caplog, tmp_path):
    caplog.set_level(logging.DEBUG, "lassolab")
    sets = [PointSet("secret-a", HEAPS, SETS[0].labels), PointSet("secret-b", HEAPS[:7])]
    levels = {"secret-c": {"dot_size": 5}, "secret-d": {"dot_size": 6}}
    served = serve(
        sets,
        factors={"secret-e": {"vary": "between", "levels": levels}},
        online={"completion_code": "secret-f"},
    )
    other = served.enrolled("?PROLIFIC_PID=secret-g")
    other_code = other.send(act(0))["code"]
    client = served.enrolled()
    reply = client.send()
    assert not re.search(f"secret|{other_code}|study.db", client.heard + served.http.get("").text)
    assert base64.b64decode(reply["saved"]["labels"]) == bytes(len(HEAPS))
    x = np.frombuffer(base64.b64decode(reply["trial"]["x"]), "<f4") * 12 + 5
    assert sorted(x) == pytest.approx(sorted(HEAPS[:, 0]), abs=1e-5)
    assert x != pytest.approx(HEAPS[:, 0], abs=1e-5)  # a file's order often follows its classes
    assert x != pytest.approx(HEAPS[Scatter(HEAPS).order, 0], abs=1e-5)  # anyone could undo this
    stored = served.study.path.read_bytes()
    assert not any(text.encode() in stored for text in (client.token, "127.0.0.1"))
    assert "secret-g" not in caplog.text
    assert client.send(finish(0), finish(0, trial=1))["step"]["code"] == "secret-f"
    other.send(finish(1))
    served.study.export(tmp_path / "public", public=True)
    assert not any(b"secret-g" in path.read_bytes() for path in (tmp_path / "public").iterdir())


def test_a_code_or_a_platforms_id_opens_no_ones_work(serve):
    served = serve()
    code = served.enrolled("?PROLIFIC_PID=5f0123456789abcdef012345").send(act(0))["code"]
    stranger = served.client("?PROLIFIC_PID=5f0123456789abcdef012345")
    assert "already begun" in stranger.start()["step"]["text"]
    person = people(served.study)[0]
    for token in (stranger.token, code, person.platform_id, person.id, person.token_hash):
        stranger.token = token
        assert stranger.post("events", json={"events": []}).status_code in (401, 403)


def test_a_personal_link_starts_one_person_and_reopens_their_work(serve):
    served = serve(groups={"a": {}, "b": {}}, online={"personal_links": True, "max_people": 1})
    table = personal_link_table(served.study, served.link, make=2, group="b")
    first, second = (link.removeprefix(served.link) for link in table["link"])
    for query in ("", "?personal=0123456789abcdefghijkl"):
        assert "personal link" in served.client(query).start()["step"]["text"]
    served.enrolled(first).send(act(0))
    assert served.enrolled(first).send()["saved"]["count"] == 1
    assert "all the people" in served.client(second).start()["step"]["text"]
    assert [(p.code, p.group) for p in people(served.study)] == [(table["participant"][0], "b")]


def test_a_group_is_asked_for_unless_the_link_names_a_real_one(serve):
    served = serve(groups={"a": {}, "b": {}})
    client = served.client("?group=typo")
    assert client.start()["step"] == {"name": "welcome", "groups": ["a", "b"]}
    client.start(group="a")
    served.enrolled("?group=b")
    assert [person.group for person in people(served.study)] == ["a", "b"]


def test_a_link_can_name_a_group_that_has_no_settings_of_its_own(serve):
    served = serve()
    (personal,) = personal_link_table(served.study, served.link, make=1, group="3b")["link"]
    for query in (personal.removeprefix(served.link), "?group=4a", "?group=%00"):
        served.enrolled(query)
    assert [person.group for person in people(served.study)] == ["3b", "4a", ""]


def test_repeats_count_once_and_another_devices_stroke_is_no_repeat(serve):
    served = serve()
    client = served.enrolled()
    work = [act(0), act(1, heap=1), edit(2, "undo"), edit(3, "redo")]
    for repeated in (work[:1], work[:3], work, work):
        assert client.send(*repeated)["accepted"] == len(repeated)
    for other in (act(1, heap=2), edit(1, "undo"), act(2), finish(3)):
        reply = client.send(other)
        assert (reply["accepted"], reply["problem"]["kind"]) == (0, "conflict")
    for _ in range(2):
        assert client.send(*work, finish(4))["step"] == {"name": "draw", "trial": 1}
    assert (len(actions(served.study)), labelings(served.study)) == (4, [heap_labels(0, 1, -1)])


def test_a_stroke_whose_commit_failed_is_not_taken_for_a_repeat(serve, monkeypatch):
    monkeypatch.setattr("lassolab.storage.database.SAVE_BUSY_TIMEOUT", "busy_timeout = 0")
    served = serve()
    client = served.enrolled()
    client.send(act(0))
    with served.study.database.reading() as db:
        fetch(db, ActionRow)  # a reader lets a batch begin, and keeps it from committing
        response = client.post("events", json={"events": [act(1, heap=1)]})
    assert (response.status_code, response.text) == (503, "")
    assert client.send(act(1, heap=1))["accepted"] == 1
    assert len(actions(served.study)) == 2


def test_a_stroke_adds_to_the_cluster_that_the_page_has_not_heard_of(serve):
    served = serve()
    adding = act(2, heap=2)
    adding["gesture"]["hand"] = {"tool": "add", "instrument": "lasso", "chosen": 0, "since": 1}
    served.enrolled().send(act(0), act(1, heap=1), adding, finish(3))
    assert labelings(served.study) == [heap_labels(0, 1, 1)]


def test_the_rules_refuse_one_event_and_keep_those_before_it(serve):
    served = serve(time_limit=5, assign_all=True, tools=["lasso"])
    client, brushed = served.enrolled(), act(1)
    brushed["gesture"]["hand"] = {"tool": "brush", "instrument": "brush"}
    scribble = act(1)
    scribble["gesture"]["stroke"] = {"x": [0, 0] * 999, "y": [-1, 1] * 999, "times": [0, 0] * 999}
    for impossible in (act(1, elapsed=9999), finish(1), act(5), act(0, trial=1), brushed, scribble):
        reply = client.send(act(0), impossible, act(1, heap=1))
        assert (reply["accepted"], reply["problem"]["kind"]) == (1, "refused")
    assert len(actions(served.study)) == 1


@pytest.mark.parametrize(("n_points", "accepted"), [(300, 1), (100_000, 0)])
def test_a_stroke_may_be_longer_on_a_smaller_set(serve, n_points, accepted):
    points, scribble = np.random.default_rng(0).uniform(size=(n_points, 2)), act(0)
    scribble["gesture"]["stroke"] = {"x": [0, 0] * 80, "y": [-1, 1] * 80, "times": [0, 0] * 80}
    assert serve([PointSet("cloud", points)]).enrolled().send(scribble)["accepted"] == accepted


def test_past_a_rate_only_the_hasty_are_refused(serve, monkeypatch):
    monkeypatch.setattr(limits, "PERSON_RATE", Rate(burst=5, per_second=0))
    monkeypatch.setattr(limits, "SECONDS_PER_REQUEST", 1e9)
    monkeypatch.setattr("lassolab.web.sessions.ENROLMENT_RATE", Rate(burst=2, per_second=0))
    served = serve()
    hasty, calm, late = served.enrolled(), served.enrolled(), served.client()
    statuses = [hasty.post("events", json={"events": []}).status_code for _ in range(8)]
    assert statuses == [200] * 6 + [429] * 2
    room = {"width": 800, "height": 600, "plot_room": 500}
    refused = late.post("admit", json={"room": room, "protocol": late.admit()["protocol"]})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert calm.send(act(0))["accepted"] == 1
    assert len(people(served.study)) == 2


def test_slow_strokes_take_turns_and_use_up_a_persons_rate(serve, monkeypatch):
    clock = itertools.count(step=10)  # so each stroke seems to take many seconds
    monkeypatch.setattr("time.thread_time", lambda: next(clock))
    served = serve()
    slow = served.enrolled()
    reply = slow.send(act(0), act(1, heap=1))
    assert (reply["accepted"], reply["problem"]) == (1, None)
    assert slow.post("events", json={"events": [act(1, heap=1)]}).status_code == 429
    assert served.enrolled().send(act(0))["accepted"] == 1


def test_a_limiter_refills_at_its_rate(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(limits.time, "monotonic", lambda: now[0])
    limiter = RateLimiter(Rate(burst=10, per_second=2))
    limiter.spend(10)
    now[0] += 1
    limiter.spend(2)
    with pytest.raises(OverLimitError):
        limiter.spend()


def test_too_large_a_set_is_named_before_anyone_comes(serve, monkeypatch):
    monkeypatch.setattr("lassolab.web.sessions.MAX_SERVED_POINTS", 14)
    with pytest.raises(InputError, match="'first' has 15 points"):
        serve()


def test_no_one_is_given_too_large_a_set_that_was_added_later(serve, monkeypatch, caplog):
    monkeypatch.setattr("lassolab.web.sessions.MAX_SERVED_POINTS", 15)
    served = serve()
    early, late = served.enrolled(), served.client()
    served.study.add_sets([PointSet("large", np.vstack([HEAPS, (0, 9)]))])
    for reply in (late.admit(), late.start()):  # on opening the link, and on pressing Start
        assert reply["step"] == {"name": "refused", "text": WORDING["not_open"]}
        assert "16 points" not in str(reply)
    assert caplog.text.count("'large' has 16 points") == 1
    assert early.admit()["step"]["name"] == "enrolled"
    assert (early.send(act(0))["accepted"], len(people(served.study))) == (1, 1)
    served.study.set_protocol(Protocol(sets=["first"]))
    assert late.start()["step"]["name"] == "enrolled"


def test_previews_are_refused_while_saves_wait(serve, monkeypatch):
    monkeypatch.setattr(limits, "BUSY_SAVES", 1)
    served, gesture = serve(), act(0)["gesture"]
    saver, shader = served.enrolled(), served.enrolled()
    shader.send()
    preview = {"hand": gesture["hand"], "stroke": gesture["stroke"]}
    began, may_end = threading.Event(), threading.Event()

    def slowly(*arguments, store=collecting.store):
        began.set()
        may_end.wait(60)
        store(*arguments)

    monkeypatch.setattr(collecting, "store", slowly)
    with ThreadPoolExecutor() as thread:
        saved = thread.submit(saver.send, act(0))
        began.wait(60)
        refused = shader.post("preview", json=preview)
        may_end.set()
    assert (refused.status_code, saved.result()["accepted"]) == (429, 1)
    assert shader.post("preview", json=preview).status_code == 200
