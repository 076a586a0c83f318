"""Simulated people, who send a server on loopback what the page would. Tests use them too."""

import asyncio
import gzip
import json
import math
import secrets
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np

ROOM = {"width": 1280, "height": 800, "plot_room": 600}
LASSO = {"tool": "lasso", "instrument": "lasso", "chosen": None, "since": 0}


@contextmanager
def serving(study_path, port=0):
    """Run ``lassolab serve`` on loopback, and yield its process and its link."""
    command = [sys.executable, "-m", "lassolab", "serve", study_path, "--port", str(port)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--until-stdin-closes"], text=True, **pipes) as server:
        try:
            link = server.stdout.readline().strip()
            assert link, server.stderr.read()
            yield server, link
        finally:
            server.kill()


def loop_round(x, y, radius, vertices=100):
    """A gesture that circles a place, in the page's units, at 60 moves a second."""
    turns = np.linspace(0, math.tau, vertices)
    stroke = {
        "x": (x + radius * np.cos(turns)).tolist(),
        "y": (y + radius * np.sin(turns)).tolist(),
        "times": (np.arange(vertices) / 60).round(3).tolist(),
    }
    return {"hand": LASSO, "device": "mouse", "stroke": stroke}


def random_loops(count, seed=0):
    """Gestures of many places and sizes, already in JSON, as the generator's time is not free."""
    rng = np.random.default_rng(seed)
    loops = (loop_round(*rng.uniform(-0.4, 0.4, 2), rng.uniform(0.05, 0.3)) for _ in range(count))
    return [json.dumps(loop, separators=(",", ":")) for loop in loops]


class Connection:
    """The least of HTTP/1.1. A full client would take more of the two cores than the server."""

    def __init__(self, link):
        self._link, self._streams = urlsplit(link), None

    async def post(self, call, body, token):
        """The status and the body of the reply. `OSError` means that there was none."""
        head = (
            f"POST {self._link.path}api/{call} HTTP/1.1\r\nHost: {self._link.netloc}\r\n"
            f"Authorization: Bearer {token}\r\nAccept-Encoding: gzip\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        try:
            if self._streams is None:
                self._streams = await asyncio.open_connection(self._link.hostname, self._link.port)
            reader, writer = self._streams
            writer.write((head + body).encode())
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        except (OSError, EOFError) as error:
            self.close()
            raise OSError("no reply") from error
        return int(head[9:12]), gzip.decompress(reply) if b"encoding: gzip" in head else reply

    def close(self):
        if self._streams is not None:
            self._streams[1].close()
        self._streams = None


class Person:
    """Draws some loops on each set and finishes it. What gets no reply is sent again.

    Attributes
    ----------
    acknowledged
        The trial, the number and the gesture of each stroke that the server said it had saved.
    refusals
        How many replies were anything but an acceptance.
    """

    def __init__(self, link, loops, strokes_per_set=8):
        self.connection, self.token = Connection(link), secrets.token_hex(24)
        self.code, self.acknowledged, self.refusals, self.done = None, [], 0, False
        self._loops, self._strokes_per_set = loops, strokes_per_set
        self._trial, self._number = -1, 0

    async def join(self, query=""):
        arrival = {"query": query, "room": ROOM}
        first = await self._call("admit", json.dumps(arrival))
        await self._call("admit", json.dumps({**arrival, "protocol": first["protocol"]}))
        self.code = (await self._send())["code"]

    async def draw(self):
        loop = self._loops[len(self.acknowledged) % len(self._loops)]
        place = self._trial, self._number
        await self._send(f'{{"type":"act",{self._when},"canvas":[800,600],"gesture":{loop}}}')
        self.acknowledged.append((*place, loop))

    async def preview(self):
        """Ask what a stroke would do, and return whether the server had time to say."""
        loop = self._loops[len(self.acknowledged) % len(self._loops)]
        body = loop.replace('"device":"mouse",', "")
        return (await self.connection.post("preview", body, self.token))[0] == 200

    async def move_on(self):
        """Finish the set, if it has had its strokes."""
        if self._number >= self._strokes_per_set:
            await self._send(f'{{"type":"finish",{self._when}}}')

    @property
    def _when(self):
        return f'"trial":{self._trial},"number":{self._number},"elapsed":{self._number + 1}'

    async def _send(self, event=""):
        body = f'{{"events":[{event}],"has_trial":{self._trial},"has_wording":true}}'
        reply = await self._call("events", body)
        assert reply["problem"] is None, reply["problem"]
        self.done = reply["saved"] is None
        if not self.done:
            self._trial, self._number = reply["step"]["trial"], reply["saved"]["count"]
        return reply

    async def _call(self, call, body):
        async with asyncio.timeout(120):
            while True:
                try:
                    status, reply = await self.connection.post(call, body, self.token)
                except OSError:
                    status = None
                if status == 200:
                    return json.loads(reply)
                assert status in (None, 429, 503), (status, reply)
                self.refusals += 1
                await asyncio.sleep(0.2)
