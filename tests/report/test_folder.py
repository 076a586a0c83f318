"""A report is written whole or not at all, and takes the place of nothing but an earlier one."""

import hashlib
import json
import shutil
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from benchmarks.inputs import write_tidy
from lassolab.core import InputError
from lassolab.report import write_report
from lassolab.study import Study
from tests.analysis.studies import FOUR, HALVES, answer, study, study_of
from tests.report.pages import SPECS, Page

DATA = study_of(FOUR, HALVES)


@pytest.fixture
def study_file(tmp_path):
    write_tidy(study_of(FOUR, FOUR), tmp_path / "tidy")
    Study.import_into(tmp_path / "study.db", tmp_path / "tidy")
    return tmp_path / "study.db"


@pytest.fixture(scope="module")
def written_once(tmp_path_factory):
    return write_report(DATA, tmp_path_factory.mktemp("once"), SPECS).parent


@pytest.fixture
def earlier(written_once, tmp_path):
    """A report of DATA, in the folder that `report` writes to."""
    return Page(shutil.copytree(written_once, tmp_path / "report") / "index.html")


def test_one_seed_gives_the_same_bytes(report, written_once):
    assert report(DATA).files() == Page(written_once / "index.html").files()


def test_a_new_report_leaves_nothing_of_the_last_and_keeps_other_files(report):
    first = report(study([answer("withdrawn", FOUR, "old")], ["old"]), codes=True)
    (first.folder / "tables/mine.csv").write_text("mine")
    files = report(DATA).files()
    assert files["tables/mine.csv"] == b"mine"
    assert "figures/sets/old.svg" not in files
    assert not any(b"withdrawn" in content for content in files.values())


def test_a_report_of_the_first_release_is_replaced_with_all_its_codes(report, tmp_path):
    old = dict.fromkeys(["index.html", "tables/people.csv", "figures/sets/old.svg"], b"P-secret")
    for name, content in old.items():
        (tmp_path / "report" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "report" / name).write_bytes(content)
    listed = {"sha256": {name: hashlib.sha256(each).hexdigest() for name, each in old.items()}}
    (tmp_path / "report/report-files.json").write_text(json.dumps(listed))
    files = report(DATA).files()
    assert "report-files.json" not in files
    assert not any(b"P-secret" in content for content in files.values())


def test_another_studys_report_is_not_replaced(report):
    report(DATA, owner="pilot")
    with pytest.raises(InputError, match="another study's report"):
        report(DATA, owner="main")


def test_an_edited_figure_is_not_lost(report, earlier):
    (earlier.folder / "figures/ranking.svg").write_text("edited")
    before = earlier.files()
    with pytest.raises(InputError, match=r"ranking\.svg has been changed"):
        report(DATA)
    assert earlier.files() == before


@pytest.mark.parametrize("name", ["index.html", "tables/scores.csv", "figures"])
def test_a_users_own_file_is_not_overwritten(report, tmp_path, name):
    own = tmp_path / "report" / name
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(InputError, match="Move it"):
        report(DATA)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [own]
    assert own.read_text() == "mine"


def cancelled(report, task):
    def cancel(name, done, total):
        if name == task and done == total:
            raise CancelledError

    with pytest.raises(CancelledError):
        report(study_of(FOUR), progress=cancel)


@pytest.mark.parametrize("task", ["Clustering sets", "Writing tables", "Drawing sets"])
def test_cancelling_leaves_the_earlier_report_as_it_was(report, earlier, tmp_path, task):
    before = earlier.files()
    cancelled(report, task)
    assert earlier.files() == before
    assert list(tmp_path.iterdir()) == [earlier.folder]


def test_cancelling_a_first_report_leaves_no_folder(report, tmp_path):
    cancelled(report, "Drawing sets")
    assert list(tmp_path.iterdir()) == []


def test_a_worker_thread_can_write_the_report(study_file, tmp_path):
    threads = set()
    with Study(study_file) as opened, ThreadPoolExecutor(1) as pool:
        job = pool.submit(
            opened.report,
            tmp_path / "out",
            SPECS[0],
            progress=lambda *_: threads.add(threading.get_ident()),
        )
        assert job.result() == tmp_path / "out" / "index.html"
    assert len(threads) == 1


def test_the_command(study_file, tmp_path, lassolab):
    mine, out = tmp_path / "mine.csv", tmp_path / "out"
    mine.write_text(
        "set,point,cluster\n" + "".join(f"blobs,{i},{i // 25 + 1}\n" for i in range(100))
    )
    options = "--labels", mine, "--first-showing", "--seed", 3, "--figures", "pdf", "--codes"
    assert str(out / "index.html") in lassolab("report", study_file, out, *options).output
    page = Page(out / "index.html")
    assert page.rows("ranking")[1][:3] == ["1", "mine", "0.000"]
    assert "Only each person’s first showing of a set was used." in page.text
    assert "p01" in page.text
    assert "The seed of the analysis was 3" in page.text
    assert page.files()["figures/sets/blobs.pdf"].startswith(b"%PDF")

    assert "is a file" in lassolab("report", study_file, study_file, ok=False).output
    assert "Did you mean kmeans" in (
        lassolab("report", study_file, out, "--algorithm", "kmaens", ok=False).output
    )
