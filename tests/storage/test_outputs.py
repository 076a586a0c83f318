"""An export replaces a folder whole or not at all, and leaves nothing private about."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from lassolab.core import InputError
from lassolab.core.files import replacing_folder
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.file import StudyFile
from tests.storage.simulated import answer, answers, copy_of, enrol, files, new_study

# Ends the process as a kill would, with no clearing up, while it writes or while it replaces.
KILLED_EXPORT = """
import os, shutil, sys
from lassolab.study.file import StudyFile
study, folder, when = sys.argv[1:]
copy = shutil.copyfile
def progress(task, done, total):
    if task == when:
        os._exit(9)
def copy_and_die(source, target):
    copy(source, target)
    if target.name == when:
        os._exit(9)
shutil.copyfile = copy_and_die
StudyFile(study).export(folder, progress=progress)
"""
# The same, while a new file is being written, and once some of it has left SQLite's cache.
KILLED_COPY = """
import os, sys
from lassolab.storage import database
from lassolab.study.file import StudyFile
job, source, target = sys.argv[1:]
database._PAGES_AT_ONCE = 5
database._NEW_FILE_PRAGMAS += "PRAGMA cache_size = 1; PRAGMA cache_spill = 1;"
def progress(task, done, total):
    if task == "Writing monday.db" and os.path.getsize(target) > 20_000:
        os._exit(9)
if job == "backup":
    StudyFile(source).backup(target, progress=progress)
else:
    StudyFile.import_into(target, source, progress=progress)
"""


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def exported(study, tmp_path):
    for seed, code in enumerate(["Secret1", "Secret2"]):
        answer(enrol(study, code), seed=seed)
    study.export(tmp_path / "shared/out")
    return tmp_path / "shared/out"


@pytest.mark.parametrize("when", ["Writing strokes", "participants.csv"])
def test_a_killed_export_leaves_nothing_in_a_later_public_one(
    when, study, exported, tmp_path, monkeypatch
):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    study.export(exported, public=True)
    before = files(exported)
    command = [sys.executable, "-c", KILLED_EXPORT, study.path, exported, when]
    assert subprocess.run(command, check=False).returncode == 9
    assert list(exported.parent.iterdir()) == [exported]
    if when == "Writing strokes":
        assert files(exported) == before
    else:
        with pytest.raises(InputError, match="cut short"):
            study.import_folder(exported)
    assert b"Secret1" in everything_in(temporary)
    study.withdraw("Secret1")
    assert b"Secret1" not in everything_in(temporary)
    study.export(exported, public=True)
    assert b"Secret" not in everything_in(exported.parent)


def test_an_export_of_the_first_release_is_replaced_with_its_scratch(study, exported):
    names = sorted(set(files(exported)) - {"files.csv"})
    (exported / "files.csv").write_text("\n".join(["exported_file", *names]))
    (exported / ".lassolab-k3_x9abc.partial").mkdir()
    shutil.copy(exported / "labelings.csv", exported / ".lassolab-k3_x9abc.partial")
    study.export(exported, public=True)
    assert b"Secret" not in everything_in(exported)


def test_an_edited_file_and_another_studys_export_are_not_replaced(study, exported, tmp_path):
    before = files(exported)
    with pytest.raises(InputError, match=r"\.csv is from another study's export"):
        new_study(tmp_path / "other.db").export(exported)
    assert files(exported) == before
    copy_of(study, tmp_path / "station.db").export(exported)

    edited = exported / "trials.csv"
    edited.write_text(edited.read_text().replace("\n", ",mine\n"))
    before = files(exported)
    for format in ("tidy", "arff"):
        with pytest.raises(InputError, match=r"trials\.csv has been changed"):
            study.export(exported, format)
    assert files(exported) == before


def test_a_file_that_was_only_gzipped_is_still_the_exports(study, exported):
    path = exported / "labelings.csv"
    path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    study.export(exported)
    assert not path.with_suffix(".csv.gz").exists()


@pytest.fixture
def hold_open(monkeypatch):
    """Hold a file open as a spreadsheet does. Windows then refuses to move or delete it."""
    opened = []

    def refusing(function, held):
        def call(*paths, **options):
            if str(held) in map(str, paths):
                raise PermissionError(13, "The file is being used by another process", str(held))
            return function(*paths, **options)

        return call

    def hold(path):
        opened.append(path.open("rb"))
        for name in () if sys.platform == "win32" else ("rename", "replace", "unlink"):
            monkeypatch.setattr(os, name, refusing(getattr(os, name), path))

    yield hold
    for file in opened:
        file.close()


def test_a_file_that_is_held_open_changes_nothing(study, exported, hold_open):
    before = files(exported)
    hold_open(exported / "participants.csv")
    study.withdraw("Secret1")
    with pytest.raises(InputError, match=r"participants\.csv is open in another program"):
        study.export(exported)
    assert files(exported) == before


def write_report(folder, text):
    with replacing_folder(folder, owner="study", kind="report") as scratch:
        (scratch / "tables").mkdir()
        for name in ("index.html", f"tables/{text}.csv", "tables/scores.csv"):
            (scratch / name).write_text(text)


@pytest.mark.parametrize("trouble", ["held open", "disk full"])
def test_a_report_that_cannot_be_replaced_stays_whole(trouble, tmp_path, hold_open, monkeypatch):
    def fill_disk(source, target):
        target.write_text("ha")
        raise OSError(28, "No space left on device")

    write_report(tmp_path, "old")
    before = sorted(tmp_path.rglob("*")), everything_in(tmp_path)
    if trouble == "held open":
        hold_open(tmp_path / "tables/scores.csv")
    else:
        copy = shutil.copyfile
        monkeypatch.setattr(
            shutil,
            "copyfile",
            lambda a, b, **options: fill_disk(a, b) if Path(a).name == "new.csv" else copy(a, b),
        )
    with pytest.raises(InputError, match=r"scores\.csv is open|No space"):
        write_report(tmp_path, "new")
    assert sorted(tmp_path.rglob("*")) == before[0]
    assert sorted(everything_in(tmp_path)) == sorted(before[1])


def test_a_list_of_files_reaches_nothing_outside_its_folder(study, exported):
    (mine := exported.parent / "mine.csv").write_text("mine")
    with (exported / "files.csv").open("a") as file:
        file.write(f"../mine.csv\n{mine}\n")
    study.export(exported)
    assert mine.read_text() == "mine"


def test_no_output_is_moved_out_of_a_private_folder(tmp_path, monkeypatch):
    """On Windows, a folder made with mode 0o700 has an access list that follows its files."""
    private, moved = [], []
    mkdir, replace, rename = os.mkdir, os.replace, os.rename

    def noting_mkdir(path, mode=0o777):
        private.extend([Path(path)] if mode == 0o700 else [])
        mkdir(path, mode)

    monkeypatch.setattr(os, "mkdir", noting_mkdir)
    monkeypatch.setattr(os, "replace", lambda a, b: moved.append((a, b)) or replace(a, b))
    monkeypatch.setattr(os, "rename", lambda a, b: moved.append((a, b)) or rename(a, b))
    study = new_study(tmp_path / "s.db")
    study.export(tmp_path / "out")
    published = [source for source, target in moved if Path(target).is_relative_to(tmp_path)]
    assert private
    assert published
    assert not any(Path(each).is_relative_to(folder) for each in published for folder in private)


def test_a_new_column_is_private_and_every_column_is_in_the_codebook(
    study, exported, tmp_path, monkeypatch
):
    column = tidy.Column(tidy.TRIAL_COLUMNS["device"].read, "New")
    monkeypatch.setitem(tidy.TRIAL_COLUMNS, "stage", column)
    study.export(tmp_path / "public", public=True)
    tables = {
        name: data for name, data in files(tmp_path / "public").items() if name.endswith("csv")
    }
    codebook = tables.pop("codebook.csv").decode()
    del tables["files.csv"]
    assert b"stage" not in tables["trials.csv"]
    for name, data in tables.items():
        for header in data.decode().splitlines()[0].split(","):
            assert f"\n{name},{header}," in codebook


@pytest.mark.parametrize("job", ["backup", "import_into"])
def test_a_killed_backup_or_import_hides_no_copy_and_can_be_redone(job, study, exported, tmp_path):
    target = tmp_path / "stick/monday.db"
    source = study.path if job == "backup" else exported
    command = [sys.executable, "-c", KILLED_COPY, job, source, target]
    assert subprocess.run(command, check=False).returncode == 9
    assert list(target.parent.iterdir()) == [target]
    with pytest.raises(InputError, match="cut short"):
        StudyFile(target)
    study.backup(target) if job == "backup" else StudyFile.import_into(target, exported)
    assert answers(StudyFile(target)) == answers(study)
    assert list(target.parent.iterdir()) == [target]


def test_a_cancelled_backup_leaves_nothing(study, tmp_path, monkeypatch):
    def cancel(task, done, total):
        if task == "Writing monday.db":
            raise KeyboardInterrupt

    monkeypatch.setattr("lassolab.storage.database._PAGES_AT_ONCE", 5)
    with pytest.raises(KeyboardInterrupt):
        study.backup(tmp_path / "monday.db", progress=cancel)
    assert list(tmp_path.iterdir()) == [study.path]


def test_a_backup_is_a_study_and_overwrites_nothing(study, tmp_path, lassolab):
    answer(enrol(study, "A"))
    lassolab("backup", study.path, tmp_path / "monday.db")
    assert answers(StudyFile(tmp_path / "monday.db")) == answers(study)
    for target in (tmp_path / "monday.db", study.path):
        assert "already exists" in lassolab("backup", study.path, target, ok=False).stderr
    assert sorted(files(tmp_path)) == ["monday.db", "study.db"]
