"""An X server of our own, on which the real command is worked by xdotool and watched."""

import os
import struct
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np

from tests.window.forking import forked

SCREEN = 1600, 1000


def poll(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def private_environment(folder):
    """This process's environment, without the user's display, Qt settings or data folder."""
    personal = ("QT_", "DISPLAY", "WAYLAND_", "XDG_", "DBUS_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(personal)}
    return kept | {"HOME": str(folder), "XDG_DATA_HOME": str(folder / "data")}


@contextmanager
def running(command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def start_desktop(folder):
    geometry = "{}x{}x24".format(*SCREEN)
    command = ["Xvfb", "-displayfd", 1, "-screen", 0, geometry, "-fbdir", folder, "-noreset"]
    command += ["-nolisten", "tcp", "-nocursor"]  # the pointer would be among the pixels
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield Desktop(f":{int(server.stdout.readline())}", folder)  # it picks a free number


class Desktop:
    def __init__(self, display, folder):
        self.environment = private_environment(folder) | {"DISPLAY": display}
        dump = np.memmap(folder / "Xvfb_screen0", mode="r")
        header = struct.unpack(">25I", dump[:100].tobytes())
        width, height = SCREEN
        pixels = dump[header[0] + 12 * header[19] :][: 4 * width * height]
        self._screen = np.asarray(pixels).view("<u4").reshape(height, width)

    def lassolab(self, *arguments, **variables):
        return self.python("lassolab", *arguments, **variables)

    def python(self, module, *arguments, **variables):
        return forked(module, *arguments, environment=self.environment | variables)

    def run(self, module, *arguments, **variables):
        with self.python(module, *arguments, **variables) as process:
            assert process.wait(240) == 0, process.stderr.read().decode()

    def lassolab_from_cold(self, *arguments, **variables):
        command = [sys.executable, "-m", "lassolab", *arguments]
        return running(command, env=self.environment | variables, stderr=subprocess.PIPE)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=60)

    def drag(self, path):
        first, *rest = (["mousemove", round(x), round(y)] for x, y in path)
        moves = [word for move in rest for word in move]
        self.xdotool(*first, "mousedown", 1, *moves, "mouseup", 1)

    def colours_near(self, x, y):
        return {
            f"#{pixel:06x}"
            for pixel in (self._screen[y - 3 : y + 4, x - 3 : x + 4] & 0xFFFFFF).flat
        }

    def showing(self, colour, step=1):
        """Which pixels of the screen have exactly this colour, now."""
        return self._screen[::step, ::step] & 0xFFFFFF == int(colour[1:], 16)
