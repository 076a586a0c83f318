import os
import subprocess
import sys

from lassolab.study import Study
from tests.storage.simulated import enrol


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    study = Study.create(tmp_path / "study.db", "rings")
    enrol(study, "Łukasz")

    def run(*arguments):
        command = [sys.executable, "-m", "lassolab", *arguments]
        code_page = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(command, capture_output=True, env=code_page, cwd=tmp_path)

    assert "Łukasz" in run("status", "study.db").stdout.decode("utf-8")
    assert "Żaneta" in run("include", "study.db", "Żaneta").stderr.decode("utf-8")
