"""Drive Debian's Firefox by WebDriver BiDi, with the few calls of Playwright's page that we use.

Playwright itself needs its own build of Firefox.
"""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

# It looks up no name, and starts none of its own services. The tests use 127.0.0.1 alone.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
_KEYS = {"Enter": "\ue007"}


@contextmanager
def firefox_page(profile):
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0", "about:blank"]
    with (log := profile / "log").open("w") as output:
        browser = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
    try:
        address = _wait_for(lambda: re.search(r"ws://127.0.0.1:\d+(?=\s)", log.read_text()))[0]
        with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=120) as socket:
            yield _Page(socket)
    finally:
        browser.terminate()
        browser.wait()


class _Page:
    def __init__(self, socket):
        self._socket, self._calls = socket, 0
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.getTree")["contexts"][0]["context"]
        self.keyboard = SimpleNamespace(press=self._press)
        self.mouse = SimpleNamespace(
            move=lambda x, y: self._point(type="pointerMove", x=round(x), y=round(y)),
            down=lambda: self._point(type="pointerDown", button=0),
            up=lambda: self._point(type="pointerUp", button=0),
        )

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def reload(self):
        self._call("browsingContext.reload", context=self._context, wait="complete")

    def bring_to_front(self):
        """There is only one tab."""

    def evaluate(self, expression):
        outcome = self._call(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)

    def _press(self, key):
        presses = [{"type": kind, "value": _KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._perform({"type": "key", "id": "keyboard", "actions": presses})

    def _point(self, **action):
        self._perform({"type": "pointer", "id": "mouse", "actions": [action]})

    def _perform(self, source):
        self._call("input.performActions", context=self._context, actions=[source])

    def _call(self, method, **parameters):
        self._calls += 1
        self._socket.send(json.dumps({"id": self._calls, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv(120))).get("id") != self._calls:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]


def _wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.1)
    return found
