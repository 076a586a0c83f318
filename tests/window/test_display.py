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
        ({"WAYLAND_DISPLAY": "none"}, "DISPLAY is not set"),
        ({"QT_QPA_PLATFORM": "wayland", "WAYLAND_DISPLAY": "none"}, "no Wayland display 'none'"),
    ],
)
def test_no_display_gives_one_message_and_makes_nothing(tmp_path, variables, cause):
    environment = private_environment(tmp_path) | variables
    command = [sys.executable, "-m", "lassolab"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_missing_libraries_are_named_with_their_packages(monkeypatch):
    monkeypatch.setattr(os, "environ", {"DISPLAY": "nonsense"})
    monkeypatch.setattr(display, "_loads", lambda name: "cursor" not in name and "icc" not in name)
    with pytest.raises(LassolabError, match=r"apt-get install libxcb-cursor0 libxcb-icccm4$"):
        display.check_display()


def test_offscreen_needs_no_display(tmp_path, new_study):
    study = new_study()
    environment = private_environment(tmp_path) | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", "lassolab", "session", study.path, "--participant", "P1"]
    with running(command, env=environment) as process:
        poll(study.participant_progress)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
