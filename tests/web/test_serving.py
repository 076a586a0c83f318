"""``lassolab serve`` as a process: under load, killed, and beside the other commands.

LASSOLAB_KILLS sets the number of kills.
"""

import asyncio
import gc
import json
import os
import random
import shutil
import socket
import struct
import sys
import time
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from PIL import Image

from benchmarks.web_people import Person, random_loops, serving
from lassolab.core import PointSet
from lassolab.storage.packing import unpack_action
from lassolab.study.file import StudyFile
from lassolab.study.protocol import Protocol
from lassolab.web.serving import listen, origins
from tests.web.studies import SETS, act, actions, finish, heap_labels, labelings, people, trials

# It spans exactly the page's units, so a stroke is stored as it is sent.
SQUARE = np.vstack(
    [[(-0.5, -0.5), (0.5, 0.5)], np.random.default_rng(0).uniform(-0.5, 0.5, (200, 2))]
)


def endless_study(path):
    protocol = Protocol(sets=["square"], showings=100)
    return StudyFile.create(path, [PointSet("square", SQUARE)], protocol)


class Crowd:
    """People who draw without a rest until they are told to stop. A newcomer follows each."""

    def __init__(self, link, size):
        self.link, self.everyone, self.stopping = link, [], False
        self.tasks = [asyncio.create_task(self._work(seed)) for seed in range(size)]

    async def saves(self, count):
        wanted = self._acknowledged() + count
        while self._acknowledged() < wanted:
            await asyncio.sleep(0.01)
            for task in self.tasks:
                assert not task.done(), task.result()

    async def stop(self):
        self.stopping = True
        await asyncio.gather(*self.tasks)

    def _acknowledged(self):
        return sum(len(person.acknowledged) for person in self.everyone)

    async def _work(self, seed):
        loops = random_loops(7, seed)
        while not self.stopping:
            self.everyone.append(person := Person(self.link, loops, strokes_per_set=4))
            await person.join()
            while not self.stopping and len(person.acknowledged) < 10 + seed:
                await person.draw()
                await person.move_on()
                await asyncio.sleep(0.02)
            person.connection.close()


def assert_stored_once(study, everyone):
    codes = {person.id: person.code for person in people(study)}
    places = {row.key: row.position for row in trials(study)}
    first = min(places.values())
    stored = {
        (codes[row.participant], places[row.trial] - first, row.number): unpack_action(row).vertices
        for row in actions(study)
    }
    sent = {
        (person.code, trial, number): json.loads(loop)["stroke"]
        for person in everyone
        for trial, number, loop in person.acknowledged
    }
    assert sorted(codes.values()) == sorted(person.code for person in everyone)
    assert stored.keys() == sent.keys()
    assert all(stored[key].T.tolist() == [sent[key]["x"], sent[key]["y"]] for key in sent)


def test_a_kill_under_load_loses_no_acknowledged_stroke(tmp_path):
    study, rng = endless_study(tmp_path / "study.db"), random.Random(0)
    kills = int(os.environ.get("LASSOLAB_KILLS", 3))

    async def campaign():
        crowd, port = None, 0
        for run in range(kills + 1):
            with serving(study.path, port) as (server, link):
                crowd, port = crowd or Crowd(link, 30), urlsplit(link).port
                assert link == crowd.link
                await crowd.saves(rng.randrange(30, 120))
                await asyncio.sleep(rng.uniform(0, 0.03))
                if run == kills:
                    await crowd.stop()
                    server.stdin.close()
                    assert (server.wait(60), "Traceback" in server.stderr.read()) == (0, False)
        return crowd

    crowd = asyncio.run(campaign())
    assert sum(person.refusals for person in crowd.everyone) >= kills
    assert_stored_once(study, crowd.everyone)
    print(f"{kills} kills, {len(crowd.everyone)} people, {len(actions(study))} strokes")


def test_export_backup_merge_and_withdraw_work_under_load(tmp_path, lassolab):
    study, other = endless_study(tmp_path / "study.db"), tmp_path / "other.db"
    StudyFile.create(other, SETS)

    async def campaign(link):
        leaver = Person(link, random_loops(1))
        leaver_id = "5f0123456789abcdef012345"
        await leaver.join(f"?PROLIFIC_PID={leaver_id}")
        await leaver.draw()
        leaver.connection.close()
        crowd = Crowd(link, 10)
        for command in (
            ("export", study.path, tmp_path / "tidy"),
            ("backup", study.path, tmp_path / "copy.db"),
            ("merge", study.path, other),
            ("withdraw", study.path, leaver_id, "--yes"),
        ):
            await crowd.saves(60)
            await asyncio.to_thread(lassolab, *command)
        await crowd.saves(20)
        await crowd.stop()
        assert leaver_id.encode() not in study.path.read_bytes()
        return crowd

    with serving(study.path) as (server, link):
        listening = psutil.Process(server.pid).net_connections()
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
        crowd = asyncio.run(campaign(link))
    assert_stored_once(study, crowd.everyone)
    assert 0 < len(actions(StudyFile(tmp_path / "copy.db"))) < len(actions(study))
    assert len(study.sets()) == 3


def test_the_command_prints_the_public_link_and_writes_its_qr_code(tmp_path, lassolab, monkeypatch):
    monkeypatch.setattr("lassolab.web.serving.Server.run", lambda self, listener: None)
    study, qr = StudyFile.create(tmp_path / "study.db", SETS), tmp_path / "link.png"
    options = "--port", 0, "--public-url", "https://localhost/lab/"
    link = lassolab("serve", study.path, *options, "--qr", qr).stdout.splitlines()[0]
    assert link.startswith("https://localhost/lab/")
    with Image.open(qr) as image:
        assert image.width > 300
    listed = lassolab("links", study.path, link, "--make", 2).stdout
    assert listed.count(f"{link}?personal=") == 2

    assert "not an address" in lassolab("serve", study.path, *options[:3], "lab", ok=False).stderr
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        assert "is in use" in lassolab("serve", study.path, "--port", port, ok=False).stderr


def test_a_classroom_link_names_an_address_that_a_tablet_can_use():
    assert not any("0.0.0.0" in origin for origin in origins("0.0.0.0", 8000))
    assert origins("::1", 8000) == ["http://[::1]:8000"]


def replace_by(older, study):
    """As a sync tool does. On Windows it must wait for a moment when the file is not open."""
    arriving = shutil.copy(older, older.with_suffix(".arriving"))
    while True:
        with suppress(PermissionError):
            return arriving.replace(study.path)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("then", ["a request", "nothing"])
def test_work_is_saved_again_when_the_file_is_replaced(then, serve, tmp_path, monkeypatch):
    monkeypatch.setattr("lassolab.storage.recovery._ROWS_IN_MEMORY", 3)
    monkeypatch.setattr("lassolab.web.serving._RESTORE_SECONDS", 0 if then == "nothing" else 600)
    served = serve()
    study, leaver = served.study, served.enrolled()
    leaver.send(act(0, 2))
    study.backup(tmp_path / "older.db")
    done, drawing = served.enrolled(), served.enrolled()
    done.send(act(0, 0), finish(1), act(0, 1, trial=1), finish(1, trial=1))
    study.withdraw(people(study)[0].id)
    drawing.send(act(0, 2))
    before = people(study), actions(study)
    replace_by(tmp_path / "older.db", study)
    if then == "a request":
        drawing.send()
    wait_until(lambda: (people(study), actions(study)) == before, 60 if then == "nothing" else 0)
    assert sorted(labelings(study)) == [heap_labels(-1, 0, -1), heap_labels(0, -1, -1)]
    assert study.damage() == []


def test_a_server_holds_on_to_work_that_the_new_file_refuses(serve, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("lassolab.web.serving._RESTORE_SECONDS", 0)
    served = serve([PointSet("same name", np.eye(2))])
    study = served.study
    study.backup(tmp_path / "older.db")
    StudyFile.create(tmp_path / "other.db", [PointSet("same name", 2 * np.eye(2))])
    served.enrolled()
    before = people(study)
    replace_by(tmp_path / "other.db", study)
    wait_until(lambda: "only this server still holds" in caplog.text)
    replace_by(tmp_path / "older.db", study)
    wait_until(lambda: people(study) == before)


@pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")  # asyncio's, on Windows
def test_a_browser_that_gives_up_while_connecting_stops_no_one_else(serve, monkeypatch):
    if sys.platform == "win32":  # where the reset below fails an accept only if it comes in time
        accept, failures = asyncio.IocpProactor.accept, [OSError(22, "The name is not available")]

        def failing_once(proactor, listener):
            if not failures:
                return accept(proactor, listener)
            (failed := asyncio.get_running_loop().create_future()).set_exception(failures.pop())
            return failed

        monkeypatch.setattr(asyncio.IocpProactor, "accept", failing_once)
    served = serve()
    at_once = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
    for _ in range(10):
        with socket.create_connection(("127.0.0.1", urlsplit(served.link).port)) as hasty:
            hasty.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
    assert served.enrolled().send(act(0))["accepted"] == 1
    gc.collect()
