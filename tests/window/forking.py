"""Start a Python program in milliseconds, by forking a process that has its libraries loaded.

Such a program skips Python's own start-up and shutdown, so each way of opening and closing a window
is also tested once from cold.
"""

import multiprocessing
import os
import runpy
import signal
import sys
from contextlib import contextmanager

_PRELOADED = [
    __name__,
    "pytest",  # each child imports the main module
    "lassolab.cli",
    "lassolab.desktop.researcher.window",
    "tests.window.driver",
]


class Forked:
    """As much of `subprocess.Popen` as the tests use. Standard error is read only at the end."""

    def __init__(self, process, stdout, stderr):
        self._process, self.pid = process, process.pid
        self.stdout, self.stderr = stdout, stderr

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self._process.is_alive():
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.returncode


@contextmanager
def forked(module, *arguments, environment):
    """Like ``python -m``. The program is killed when the block ends."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    (out, their_out), (errors, their_errors) = context.Pipe(False), context.Pipe(False)
    argv = [module, *map(str, arguments)]
    process = context.Process(target=_run, args=(argv, environment, their_out, their_errors))
    with their_out, their_errors:
        process.start()
    with (
        out,
        errors,
        open(out.fileno(), encoding="utf-8", closefd=False) as stdout,
        open(errors.fileno(), "rb", closefd=False) as stderr,
    ):
        child = Forked(process, stdout, stderr)
        try:
            yield child
        finally:
            child.kill()
            child.wait()


def _run(argv, environment, stdout, stderr):
    sys.stdout = os.fdopen(os.dup2(stdout.fileno(), 1), "w", encoding="utf-8")
    sys.stderr = os.fdopen(os.dup2(stderr.fileno(), 2), "w", encoding="utf-8")
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = argv
    runpy.run_module(argv[0], run_name="__main__")
