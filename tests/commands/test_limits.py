"""Input past the limits, a full disk and Ctrl-C."""

import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from lassolab.core import limits

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

LASSOLAB = [sys.executable, "-m", "lassolab"]


def refused(*arguments):
    """Run a command with 1 GB of memory and 30 s of CPU time, and return its one message."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    before = sorted(Path().rglob("*"))
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [*LASSOLAB, *map(str, arguments)],
        preexec_fn=cap,
        env=one_thread,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    assert done.stderr.startswith("Error: ")
    assert sorted(Path().rglob("*")) == before
    return done.stderr


def test_a_small_file_that_unpacks_past_the_limit():
    block = gzip.compress(b"1,2\n" * 2**22)
    Path("bomb.csv.gz").write_bytes(block * (limits.MAX_FILE_BYTES // 2**24 + 1))
    assert "bomb.csv.gz is too large" in refused("new", "s.db", "--sets", "bomb.csv.gz")


def test_a_workbook_that_unpacks_past_the_limit():
    with zipfile.ZipFile("bomb.xlsx", "w") as workbook:
        workbook.writestr("xl/worksheets/sheet1.xml", "")
        workbook.filelist[0].file_size = limits.MAX_FILE_BYTES + 1
    assert "bomb.xlsx is too large" in refused("new", "s.db", "--sets", "bomb.xlsx")


def test_too_many_points():
    Path("long.csv").write_bytes(b"x,y\n" + b"1,2\n" * (limits.MAX_POINTS + 1))
    np.lib.format.open_memmap("long.npy", "w+", np.int8, (limits.MAX_POINTS + 1, 2))
    for name in ("long.csv", "long.npy"):
        assert f"{limits.MAX_POINTS:,}" in refused("new", "s.db", "--sets", name)
    assert "5,000,000" in refused("generate", "rings", "--points", 10**12, "--out", "big.csv")


@pytest.mark.parametrize(
    ("sets", "people", "limit"),
    [(limits.MAX_SETS + 1, 1, "10,000 sets"), (1, limits.MAX_PARTICIPANTS + 1, "100,000")],
)
def test_too_many_sets_or_participants(sets, people, limit):
    points = "".join(f"s{i},0,0,0\n" for i in range(sets))
    answers = "".join(f"s0,p{i},1,0,1\n" for i in range(people))
    Path("points.csv").write_text(f"set,point,x,y\n{points}")
    Path("labelings.csv").write_text(f"set,participant,showing,point,cluster\n{answers}")
    assert limit in refused("import", "s.db", ".")


@pytest.mark.parametrize(
    "command",
    [
        "new other.db",
        "import other.db tidy",
        "export study.db exported",
        "export study.db exported --format arff",
        "agreement study.db --table points --out points.csv",
        "generate rings --out rings.csv",
        "generate subspace --out data.arff",
        "cluster rings --algorithm singletons --out found.csv",
    ],
)
def test_a_full_disk_leaves_nothing_behind(study, lassolab, command):
    """No file can grow beyond 1,000 bytes."""
    lassolab(*command.split())  # compiles and imports, while there is room
    for path in set(Path().iterdir()) - {Path("study.db"), Path("tidy")}:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    before, usual = sorted(Path().rglob("*")), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        message = lassolab(*command.split(), ok=False).stderr
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert re.fullmatch(r"Error: .*(too large|disk).*\n", message)
    assert sorted(Path().rglob("*")) == before


def test_ctrl_c_keeps_the_earlier_file():
    Path("big.csv").write_text("earlier")
    command = [*LASSOLAB, "generate", "rings", "--points", "3000000", "--out", "big.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not list(Path().glob("*.partial/*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == "Aborted!"
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"big.csv": "earlier"}
