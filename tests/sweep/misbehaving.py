"""A clusterer for plans to name, which does what a run should never do."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
from numba.extending import overload

COMPILE_SECONDS = 1.5


class Actor:
    """Acts, then splits the points at their median. Each start is noted in the folder ``diary``."""

    def __init__(self, act="behave", number=0, diary=None):
        self.act, self.number, self.diary = act, number, diary

    def fit_predict(self, X):
        if self.diary:
            Path(self.diary, f"{self.number}-{os.getpid()}-{time.time_ns()}").touch()
        getattr(self, self.act)()
        return (X[:, 0] > np.median(X[:, 0])).astype(int)

    def behave(self):
        print("An algorithm may print.", flush=True)

    def sleep(self):
        time.sleep(600)

    def hold_the_gil(self):
        re.match(r"(a+)+b", "a" * 80)

    def start_a_process(self):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path(self.diary, f"child-{child.pid}-0").touch()
        child.wait()

    def grow(self):
        self.held = []
        for _ in range(100):  # 2 GB at most, should the limit fail
            self.held.append(np.ones(2_500_000))
            time.sleep(0.005)
        self.sleep()

    def raise_an_error(self):
        raise ZeroDivisionError("by design")

    def exit(self):
        os._exit(3)

    def compile_slowly(self):
        if not _compiled:
            _compiled.append(numba.njit(lambda: _slow_to_compile()))
        _compiled[0]()

    def hang_unless_open(self):
        """From the fifth setting on, hold the GIL for ever, unless the file ``open`` exists."""
        if self.number >= 4 and not Path(self.diary).with_name("open").exists():
            self.hold_the_gil()

    def wait_until_open(self):
        """The same, but go on as soon as the file exists."""
        while self.number >= 4 and not Path(self.diary).with_name("open").exists():
            time.sleep(0.02)


_compiled = []


def _slow_to_compile():
    raise NotImplementedError


@overload(_slow_to_compile)
def _():
    time.sleep(COMPILE_SECONDS)
    return lambda: 1
