import os
import signal
import subprocess
import sys

import pytest

from lassolab.core import LassolabError
from lassolab.desktop import display
from tests.window.desktop import poll, private_environment, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "DISPLAY is not set"),
        ({"DISPLAY": "nonsense"}, "Cannot connect to the display 'nonsense'"),
    ],
)
def test_no_display_gives_one_message_and_makes_nothing(tmp_path, variables, cause):
    environment = private_environment(tmp_path) | variables
    command = [sys.executable, "-m", "lassolab"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_missing_library_is_named_with_the_line_to_type(monkeypatch):
    def lacking(path):
        raise OSError("libxcb-cursor.so.0: cannot open shared object file")

    monkeypatch.setattr(os, "environ", {"DISPLAY": "nonsense"})
    monkeypatch.setattr(display.ctypes, "CDLL", lacking)
    with pytest.raises(LassolabError, match=r"(?s)libxcb-cursor.so.0.*apt-get install .*cursor0"):
        display.check_display()


def test_offscreen_needs_no_display(tmp_path, new_study):
    study = new_study()
    environment = private_environment(tmp_path) | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", "lassolab", "session", study.path, "--participant", "P1"]
    with running(command, env=environment) as process:
        poll(study.participant_progress)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
