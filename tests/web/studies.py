"""Small studies whose right answers are plain, and a client that speaks to the server directly."""

import secrets

import httpx
import numpy as np

from benchmarks.web_people import LASSO, ROOM, loop_round
from lassolab.core import PointSet
from lassolab.storage.packing import unpack_labels
from lassolab.storage.records import ActionRow, EventRow, ParticipantRow, TrialRow
from lassolab.storage.rows import fetch

# Three heaps of five dots. Each heap's first dot is its middle.
MIDDLES = np.array([(0.0, 0.0), (10.0, 0.0), (5.0, 8.0)])
_HEAP = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
HEAPS = np.vstack([middle + _HEAP for middle in MIDDLES])
SETS = [PointSet("first", HEAPS, np.repeat([0, 1, 2], 5)), PointSet("second", HEAPS)]


def heap_labels(*clusters):
    return np.repeat(clusters, len(_HEAP)).tolist()


def rows(study, kind):
    with study.database.reading() as db:
        return fetch(db, kind)


def people(study):
    return sorted(rows(study, ParticipantRow), key=lambda person: person.enrolled_at)


def trials(study):
    return sorted(rows(study, TrialRow), key=lambda row: (row.participant, row.position))


def actions(study):
    return rows(study, ActionRow)


def events(study):
    return sorted(rows(study, EventRow), key=lambda row: row.at)


def labelings(study):
    return [unpack_labels(row.labels, len(HEAPS)).tolist() for row in trials(study) if row.finished]


def act(number, heap=0, trial=0, **changes):
    """The event of a loop round a heap. The set is 12 wide, with its middle at (5, 4)."""
    gesture = loop_round(*(MIDDLES[heap] - [5, 4]) / 12, radius=2 / 12, vertices=12)
    event = {"type": "act", "trial": trial, "number": number, "elapsed": number + 1.0}
    return {**event, "canvas": [800, 600], "gesture": gesture, **changes}


def edit(number, name):
    return act(number, gesture={"hand": LASSO, "device": "key", "edit": name})


def finish(number, trial=0):
    return {"type": "finish", "trial": trial, "number": number, "elapsed": number + 1.0}


class Client:
    def __init__(self, http: httpx.Client, query=""):
        self.http, self.query, self.token = http, query, secrets.token_hex(24)
        self.heard = ""

    def post(self, call, **request):
        headers = {"authorization": f"Bearer {self.token}"}
        response = self.http.post(f"api/{call}", headers=headers, **request)
        self.heard += response.text
        return response

    def admit(self, **replies):
        body = {"query": self.query, "room": ROOM, **replies}
        return self.post("admit", json=body).raise_for_status().json()

    def start(self, **replies):
        """Press whatever the first page has."""
        reply = self.admit(protocol=self.admit()["protocol"], **replies)
        self.token = reply["token"] or self.token
        return reply

    def send(self, *events):
        return self.post("events", json={"events": events}).raise_for_status().json()
