"""An oTree live page that stores each stroke, as the peer for durable saves a second.

oTree pins old versions of lassolab's own libraries, so it needs an environment of its own.
"""

import asyncio
import html
import json
import os
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

import httpx
import psutil
from websockets.asyncio.client import connect

_SETTINGS = """
SESSION_CONFIGS = [dict(name="strokes", app_sequence=["strokes"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE = "en"
SECRET_KEY = "benchmark"
"""
_APP = """
import json

from otree.api import *


class C(BaseConstants):
    NAME_IN_URL = "strokes"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Stroke(ExtraModel):
    player = models.Link(Player)
    body = models.LongStringField()


def creating_session(subsession):  # each message looks up its whole group, so keep groups small
    subsession.set_group_matrix([[player] for player in subsession.get_players()])


class Draw(Page):
    @staticmethod
    def live_method(player, data):
        Stroke.create(player=player, body=json.dumps(data))
        return {player.id_in_group: "saved"}


page_sequence = [Draw]
"""


def saves_per_second(program, folder, stroke, people, seconds):
    """Have everyone send the stroke again as soon as it is answered, and count the stored rows."""
    with _serving(program, folder) as address, httpx.Client(trust_env=False, timeout=60) as client:
        made = {"session_config_name": "strokes", "num_participants": people}
        link = client.post(f"http://{address}/api/sessions", json=made).json()["session_wide_url"]
        pages = [client.get(link, follow_redirects=True).text for _ in range(people)]
        paths = [html.unescape(re.search(r"/live\?[^\"']+", page)[0]) for page in pages]
        elapsed = asyncio.run(_send([f"ws://{address}{path}" for path in paths], stroke, seconds))
        with closing(sqlite3.connect(folder / "db.sqlite3")) as db:
            return db.execute("SELECT count(*) FROM strokes_stroke").fetchone()[0] / elapsed


async def _send(addresses, stroke, seconds):
    connections = [await connect(address, compression=None, proxy=None) for address in addresses]
    message, start = json.dumps(stroke), time.perf_counter()

    async def person(connection):
        while time.perf_counter() < start + seconds:
            await connection.send(message)
            assert "saved" in await connection.recv()

    await asyncio.gather(*map(person, connections))
    elapsed = time.perf_counter() - start
    await asyncio.gather(*(connection.close() for connection in connections))
    return elapsed


@contextmanager
def _serving(program, folder):
    (folder / "strokes").mkdir(parents=True)
    (folder / "_static").mkdir()
    (folder / "settings.py").write_text(_SETTINGS)
    (folder / "strokes/__init__.py").write_text(_APP)
    (folder / "strokes/Draw.html").write_text("{{ block content }}{{ endblock }}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"OTREE_PRODUCTION": "1", "PATH": path}
    environment.pop("DATABASE_URL", None)
    with (folder / "log").open("w") as log:
        command = [program, "prodserver", address]
        server = psutil.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        deadline = time.monotonic() + 60
        while not any(held.status == psutil.CONN_LISTEN for held in server.net_connections()):
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.1)
        yield address
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()
        server.wait()
