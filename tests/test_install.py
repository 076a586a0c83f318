"""Install into a clean environment outside the checkout, make it read-only, and do the main job.

By default this installs a wheel with the running Python. See docs/development.md for the others.
"""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.window.desktop import poll, running, start_desktop

ROOT = Path(__file__).parents[1]
ROOTS = "annotator", "metrics", "storage", "datasets"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb"),
    pytest.mark.timeout(900),
]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The words that start the installed command."""
    folder = tmp_path_factory.mktemp("environment")
    python = os.environ.get("LASSOLAB_INSTALL_PYTHON", sys.executable)
    source = os.environ.get("LASSOLAB_INSTALL_FROM", wheel)
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    install = ["install", "--no-compile", "--constraint", ROOT / "constraints.txt", source]
    subprocess.run([*PIP, "--python", folder, *install], check=True)
    package = next(folder.glob("lib/*/site-packages/lassolab"))
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    # Root writes anywhere, unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    yield [*as_user, folder / "bin" / "lassolab"]
    written = list(package.rglob("__pycache__"))
    subprocess.run(["chmod", "-R", "u+w", package], check=True)
    assert not written, "the folder was not read-only"


def test_the_wheel_holds_every_source_file_and_nothing_else(wheel):
    source = {
        path.relative_to(ROOT / root).as_posix()
        for root in ROOTS
        for path in (ROOT / root).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == source


def test_the_main_job(installed, tmp_path):
    (tmp_path / "tidy").mkdir()
    points = [f"s,{i},{i % 5 + 20 * (i // 10)},{i % 2}\n" for i in range(20)]
    answers = [f"s,{code},1,{i},{1 + i // 10}\n" for code in "AB" for i in range(20)]
    (tmp_path / "tidy/points.csv").write_text("".join(["set,point,x,y\n", *points]))
    header = "set,participant,showing,point,cluster\n"
    (tmp_path / "tidy/labelings.csv").write_text("".join([header, *answers]))

    with start_desktop(tmp_path) as desktop:
        outside = {"cwd": tmp_path, "env": desktop.environment | {"PYTHONPATH": ""}}

        def lassolab(*arguments):
            return subprocess.check_output([*installed, *arguments], text=True, **outside)

        def window_is_open():
            search = ["xdotool", "search", "--onlyvisible", "--name", "lassolab"]
            assert app.poll() is None
            return subprocess.run(search, capture_output=True, **outside).returncode == 0

        with running(installed, **outside) as app:
            poll(window_is_open, pause=0.2)
        assert "2 labelings" in lassolab("import", "study.db", "tidy")
        assert "perceptual" in lassolab("score", "study.db")
        lassolab("report", "study.db", "report")
    assert "average:k=dunn" in (tmp_path / "report/index.html").read_text("utf-8")
