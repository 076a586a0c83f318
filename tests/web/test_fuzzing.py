"""Malformed requests get a 4xx and change nothing. LASSOLAB_FUZZ sets how many are tried."""

import copy
import json
import os
import random
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from benchmarks.web_people import LASSO, ROOM
from lassolab.web.limits import MAX_EVENTS, MAX_HEAD_BYTES, MAX_REQUEST_BYTES, MAX_VERTICES, Rate
from tests.web.studies import act, edit, finish, people

ODD_VALUES = [
    None, True, False, 0, 1, 2, -1, 0.5, -0.0, 1e-320, 1e308, 9_999, 10**7, 2**31, 2**63, 10**400,
    float("nan"), float("inf"), "", " ", "0", "\0", "\ud800", "\u202e", "a" * 1_001, "' OR 1=1 --",
    "?PROLIFIC_PID=%00", "?PROLIFIC_PID=%ff&group=%ed%a0%80", "?personal=%00", "?=&&=", "{id}",
    "brush", "add", "move", "join", "view", "tick", "debrief", "act", "assent", [], [[]], [0], {},
    {"": {}}, [0, 0],
]  # fmt: skip
DISPLAY = {"dot_size": 5, "opacity": 1, "plot_size": 500, "scaling": 1}
SETTINGS = {
    "consent": "May we?",
    "questions": [{"name": "age", "text": "Age", "min": 3, "max": 99}],
    "questions_after": [{"name": "why", "text": "Why"}],
    "instructions": "Loop them.",
    "debrief": "Heaps.",
    "confidence": 3,
    "groups": {"a": {}},
}


def whole_study(protocol):
    """The requests that take a person from the first page to the last."""
    view = {"zoom": 2, "focus": {"x": 0, "y": 0}}
    brushed = act(1, heap=1)
    brushed["gesture"]["hand"] = {**LASSO, "tool": "brush", "instrument": "brush"}
    brushed["gesture"]["stroke"] |= {"radius": 0.04, "erases": False}
    events = [
        {"type": "continue", "page": "instructions", "trial": 0, "seconds": None},
        {"type": "show", "trial": 0, "display": {**DISPLAY, "canvas": [9, 9], "screen": [9, 9]}},
        act(0),
        {"type": "note", "trial": 0, "kind": "view", "elapsed": 1, "view": view},
        brushed,
        edit(2, "delete"),
        finish(3),
        {"type": "rating", "trial": 0, "confidence": 2},
        finish(0, trial=1),
        {"type": "rating", "trial": 1, "confidence": 2},
        {"type": "answers", "answers": {"why": "So."}},
        {"type": "continue", "page": "debrief", "trial": 0},
    ]
    replies = {"group": "a", "agreed": ["consent"], "declined": False, "answers": {"age": "30"}}
    requests = [("events", {"events": [e], "has_trial": -1, "has_wording": True}) for e in events]
    requests.insert(3, ("preview", {"hand": LASSO, "stroke": act(0)["gesture"]["stroke"]}))
    return [("admit", {"query": "", "room": ROOM, "protocol": protocol, **replies}), *requests]


def mutated(body, rng):
    """The request with one value replaced, dropped or added, or else with a byte changed."""
    if rng.random() < 0.1:
        text = bytearray(json.dumps(body).encode())
        text[rng.randrange(len(text))] = rng.randrange(256)
        return bytes(text)
    holder = body = copy.deepcopy(body)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if key.__class__ is str and key.startswith("has_") and rng.random() < 0.8:
            continue
        if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.9):
            break
        holder = holder[key]
    if (choice := rng.random()) < 0.1:
        del holder[key]
    else:
        is_added = choice < 0.15 and isinstance(holder, dict)
        holder["extra" if is_added else key] = rng.choice(ODD_VALUES)
    return json.dumps(body).encode()


@pytest.mark.filterwarnings("error")
def test_mutated_requests_never_break_the_server_or_a_persons_work(serve, monkeypatch):
    monkeypatch.setattr("lassolab.web.limits.PERSON_RATE", Rate(burst=1e9, per_second=0))
    served, rng = serve(**SETTINGS), random.Random(0)
    requests = whole_study(served.client().admit()["protocol"])
    changes = lambda: served.study.path.read_bytes()[24:28]  # noqa: E731  # SQLite's counter
    statuses = []
    while len(statuses) < int(os.environ.get("LASSOLAB_FUZZ", 600)):
        client = served.client()
        for call, body in requests:
            for _ in range(4):
                other_call, other = (call, body) if rng.random() < 0.7 else rng.choice(requests)
                before, content = changes(), mutated(other, rng)
                response = client.post(other_call, content=content)
                statuses.append(response.status_code)
                assert response.status_code < 500, content
                assert "study.db" not in response.text
                if response.status_code != 200 or response.json().get("accepted") == 0:
                    assert changes() == before, content
            assert client.post(call, json=body).status_code in (200, 403)
        client.send()  # their work can still be opened
    assert statuses.count(400) > len(statuses) / 3
    assert statuses.count(200) > len(statuses) / 10
    assert len(served.study.load().answers) >= len(people(served.study))


def test_requests_that_are_malformed_or_too_large_as_a_whole(serve):
    served = serve()
    client = served.enrolled()
    before, long_stroke = served.study.path.read_bytes(), act(0)
    long_stroke["gesture"]["stroke"] = dict.fromkeys(("x", "y", "times"), [0] * (MAX_VERTICES + 1))
    for request in (
        {"content": b""},
        {"content": b"\xff\xfe"},
        {"content": b"[" * 100_000},
        {"json": {"events": [act(0), {"type": "withdraw"}]}},
        {"json": {"events": [act(0)] * (MAX_EVENTS + 1)}},
        {"json": {"events": [long_stroke]}},
    ):
        assert client.post("events", **request).status_code == 400
    assert client.post("events", content=iter([b"{}"])).status_code == 411
    assert served.http.get("api/events").status_code == 405
    assert served.http.post("", content=b"{}").status_code == 405
    assert served.http.post("api/events", content=b"{}").status_code == 401

    address = urlsplit(served.link)
    start = f"POST {address.path}api/events HTTP/1.1\r\nHost: a\r\n"
    start += f"Authorization: Bearer {client.token}\r\n"
    for head, status in (
        (f"{start}Content-Length: {MAX_REQUEST_BYTES + 1}\r\n\r\n", 413),  # before any of the body
        (f"{start}Content-Length: -1\r\n\r\n", 400),
        (f"{start}Padding: {'a' * MAX_HEAD_BYTES}", 400),  # and it never ends
        ("GET /%ff%00\x7f HTTP/1.1\r\nHost: a\r\n\r\n", (400, 404)),
        ("\x16\x03\x01 no HTTP at all\r\n\r\n", 400),
    ):
        with socket.create_connection((address.hostname, address.port), timeout=60) as raw:
            raw.sendall(head.encode())
            assert int(raw.recv(12)[9:]) in (status if isinstance(status, tuple) else [status])
    assert served.study.path.read_bytes() == before


def test_a_request_that_stalls_is_dropped(serve, monkeypatch):
    address = urlsplit(serve().link)
    head = f"POST {address.path}api/events HTTP/1.1\r\nAuthorization: Bearer {'a' * 48}\r\n"
    for start, limit, reply in (
        ("", "HEAD_TIMEOUT_SECONDS", b""),
        (head, "HEAD_TIMEOUT_SECONDS", b""),
        (f"{head}Content-Length: 9\r\n\r\n{{", "BODY_TIMEOUT_SECONDS", b"HTTP/1.1 408"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(f"lassolab.web.limits.{limit}", 0.05)
            with socket.create_connection((address.hostname, address.port), timeout=25) as raw:
                raw.sendall(start.encode())
                heard = b""
                with suppress(ConnectionResetError):  # it closed before it had read the head
                    heard = raw.recv(12)
                assert heard == reply
