"""Install into a clean environment outside the checkout, make it read-only, and do the main job.

By default this installs a wheel with the running Python. See docs/development.md for the others.
"""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.window.desktop import poll, running, start_desktop

ROOT = Path(__file__).parents[1]
ROOTS = "annotator", "metrics", "storage", "datasets"
PIP = [sys.executable, "-m", "pip"]
INSTALLER = shlex.split(os.environ.get("PIP", "")) or PIP  # as in the Makefile

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb"),
    pytest.mark.timeout(900),
]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "-q", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The words that start the installed command."""
    folder = tmp_path_factory.mktemp("environment")
    python = os.environ.get("LASSOLAB_INSTALL_PYTHON", sys.executable)
    source = os.environ.get("LASSOLAB_INSTALL_FROM", wheel)
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    install = ["install", "-q", "--no-compile", "--constraint", ROOT / "constraints.txt", source]
    into_folder = dict.fromkeys(["PIP_PYTHON", "UV_PYTHON"], str(folder))
    subprocess.run([*INSTALLER, *install], env=os.environ | into_folder, check=True)
    package = next(folder.glob("lib/*/site-packages/lassolab"))
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    # Root writes anywhere, unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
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


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """Where and how commands run: away from the checkout, with a home and a screen of their own."""
    folder = tmp_path_factory.mktemp("home")
    with start_desktop(folder) as desktop:
        yield {"cwd": folder, "env": desktop.environment | {"PYTHONPATH": ""}}


@pytest.fixture
def lassolab(installed, outside):
    return lambda *words: subprocess.check_output([*installed, *words], text=True, **outside)


def test_the_window_opens(installed, outside):
    def window_is_open():
        search = ["xdotool", "search", "--onlyvisible", "--name", "lassolab"]
        assert app.poll() is None
        return subprocess.run(search, capture_output=True, **outside).returncode == 0

    with running(installed, **outside) as app:
        poll(window_is_open, pause=0.2)


def test_a_study_is_served(installed, outside, lassolab):
    lassolab("new", "served.db")
    serve = [*installed, "serve", "served.db", "--port", "0"]
    with running(serve, stdout=subprocess.PIPE, text=True, **outside) as server:
        link = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
        assert "<script" in httpx.get(link, trust_env=False).text


def test_a_public_study_is_fetched(lassolab, reference):
    copy = reference / "data/sources/clams"
    assert "Jeon" in lassolab("fetch", "clams", "clams.db", "--from", copy)


def test_labelings_are_imported_scored_and_reported(lassolab, outside):
    tidy = outside["cwd"] / "tidy"
    tidy.mkdir()
    points = [f"s,{i},{i % 5 + 20 * (i // 10)},{i % 2}\n" for i in range(20)]
    answers = [f"s,{code},1,{i},{1 + i // 10}\n" for code in "AB" for i in range(20)]
    (tidy / "points.csv").write_text("".join(["set,point,x,y\n", *points]))
    header = "set,participant,showing,point,cluster\n"
    (tidy / "labelings.csv").write_text("".join([header, *answers]))

    assert "2 labelings" in lassolab("import", "study.db", "tidy")
    one_method = ["--algorithm", "kmeans:k=2"]  # each method compiles afresh here
    assert "kmeans:k=2" in lassolab("score", "study.db", *one_method)
    lassolab("report", "study.db", "report", *one_method)
    assert "kmeans:k=2" in (outside["cwd"] / "report/index.html").read_text("utf-8")
