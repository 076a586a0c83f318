import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import numpy as np
import pytest
from alembic.script import ScriptDirectory

from lassolab.core import InputError, PointSet
from lassolab.datasets import builtin
from lassolab.storage import Database, migrations, schema
from lassolab.storage.packing import pack_labels, unpack_labels
from lassolab.storage.rows import TABLES
from lassolab.study.file import StudyFile
from tests.storage.simulated import answer, answers, enrol, files, sql


def test_a_new_study_has_the_schema_that_the_migrations_make(study, tmp_path):
    migrated = tmp_path / "migrated.db"
    migrated.touch()
    migrations.migrate(Database(migrated))

    def described(path):
        found = sql(path, "SELECT name, sql FROM sqlite_master")
        tables = {name: "".join((text or "").split()) for name, text in found}
        return (
            tables,
            sql(path, "SELECT * FROM alembic_version"),
            sql(path, "PRAGMA application_id"),
        )

    assert described(study.path) == described(migrated)


def test_records_have_the_columns_of_their_tables():
    for record, table in TABLES.items():
        assert list(record._fields) == table.columns.keys()[:-1]


@pytest.fixture
def next_revision(tmp_path, monkeypatch):
    """Pretend that there is a later format, made by the given lines."""

    def add(*lines):
        folder = tmp_path / "migrations"
        shutil.copytree(ScriptDirectory.from_config(migrations._config()).dir, folder)
        head = f"from alembic import op\nrevision = 'next'\ndown_revision = '{schema.REVISION}'\n"
        (folder / "versions/next.py").write_text(head + "\n    ".join(["def upgrade():", *lines]))
        monkeypatch.setattr(migrations, "__file__", str(folder / "__init__.py"))
        monkeypatch.setattr(schema, "REVISION", "next")

    return add


def test_an_upgrade_that_rebuilds_a_table_keeps_the_rows_that_refer_to_it(study, next_revision):
    answer(enrol(study, "A"))
    before = answers(study)
    next_revision("with op.batch_alter_table('participants', recreate='always'): pass")
    assert answers(StudyFile(study.path)) == before
    assert sql(study.path, "SELECT * FROM alembic_version") == [("next",)]


def test_a_failed_upgrade_changes_nothing(study, next_revision):
    before = study.path.read_bytes()
    next_revision("op.execute('CREATE TABLE half (x)')", "raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        StudyFile(study.path)
    assert study.path.read_bytes() == before


@pytest.mark.parametrize("kind", ["empty", "text", "database", "newer", "trigger"])
def test_other_files_are_refused_untouched(kind, study, tmp_path, lassolab):
    folder = tmp_path / "other"
    folder.mkdir()
    path, cause = folder / "x.db", "not a lassolab study"
    path.write_text("x,y\n1,2\n" * 100 if kind == "text" else "")
    if kind == "database":
        sql(path, "PRAGMA journal_mode = WAL")
        sql(path, "CREATE TABLE notes (text)")
    if kind == "newer":
        shutil.copy(study.path, path)
        sql(path, "UPDATE alembic_version SET version_num = '9999'")
        cause = "newer version"
    if kind == "trigger":
        shutil.copy(study.path, path)
        sql(path, "CREATE TRIGGER t AFTER INSERT ON trials BEGIN DELETE FROM actions; END")
        cause = "trigger"
    study.export(tmp_path / "out")
    before = files(folder)
    for arguments in (
        ("status", path),
        ("import", path, tmp_path / "out"),
        ("merge", path, study.path),
        ("merge", study.path, path),
    ):
        message = lassolab(*arguments, ok=False).stderr
        assert cause in message
        assert str(path) in message
    assert files(folder) == before


def test_a_missing_study_is_not_made_by_looking(tmp_path, lassolab):
    assert "no study" in lassolab("status", tmp_path / "typo.db", ok=False).stderr
    assert not files(tmp_path)


def test_a_commit_that_was_cut_short_is_rolled_back(study, tmp_path):
    answer(enrol(study, "A"))
    with closing(sqlite3.connect(study.path)) as db:
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE trials SET labels = zeroblob(200000)")
        shutil.copy(study.path, tmp_path / "crashed.db")
        shutil.copy(f"{study.path}-journal", tmp_path / "crashed.db-journal")
    assert (tmp_path / "crashed.db").read_bytes() != study.path.read_bytes()
    assert answers(StudyFile(tmp_path / "crashed.db")) == answers(study)


@pytest.mark.parametrize("clusters", [1, 127, 129, 40_000])
def test_labels_survive_packing(clusters):
    labels = np.arange(-1, clusters, dtype=np.int32)
    assert np.array_equal(unpack_labels(pack_labels(labels), len(labels)), labels)


@pytest.mark.parametrize("packed", [b"", b"junk", zlib.compress(bytes(10**7)), "text"])
def test_damaged_labels_are_refused(packed):
    with pytest.raises(InputError, match="damaged"):
        unpack_labels(packed, 6)


def test_the_default_study_has_its_own_copy_of_the_built_in_sets(tmp_path):
    name = "é 100% #.db" if sys.platform == "win32" else "é 100% ?#.db"  # Windows forbids "?"
    study = StudyFile.create(tmp_path / name)
    sets = study.load().sets
    assert tuple(sets) == builtin.NAMES
    for name, stored in sets.items():
        original = builtin.load(name)
        assert np.array_equal(stored.points, original.points)
        assert np.array_equal(stored.labels, original.labels)
        assert (stored.separable, stored.tags) == (original.separable, original.tags)
    session = enrol(study, "A")
    assert session.settings.instructions
    assert session.current.trial.practice
    assert session.state.n_trials == 31


def test_new_takes_files_folders_and_built_in_names(tmp_path, lassolab):
    (tmp_path / "more").mkdir()
    for name in ("more/s10.csv", "more/s2.csv", "practice.csv"):
        (tmp_path / name).write_text("x,y\n1,2\n3,4\n")
    (tmp_path / "more/README.md").write_text("Not points")
    path = tmp_path / "s.db"
    lassolab("new", path, "--sets", tmp_path / "practice.csv", tmp_path / "more", "Rings")
    lassolab("add", path, "eye")
    assert list(StudyFile(path).load().sets) == ["practice", "s2", "s10", "rings", "eye"]
    assert "Nothing new" in lassolab("add", path, "eye").output
    before = path.read_bytes()
    assert "already exists" in lassolab("new", path, ok=False).stderr
    assert path.read_bytes() == before


def test_new_asks_which_two_columns(tmp_path, lassolab):
    (tmp_path / "wide.csv").write_text("a,b,c\n1,2,3\n4,5,7\n")
    arguments = "new", tmp_path / "s.db", "--sets", tmp_path / "wide.csv"
    assert "--columns" in lassolab(*arguments, ok=False).stderr
    assert list(files(tmp_path)) == ["wide.csv"]
    lassolab(*arguments, "--columns", "c", "a")
    assert StudyFile(tmp_path / "s.db").load().sets["wide"].points.tolist() == [[3, 1], [7, 4]]


def test_two_different_sets_cannot_share_a_name(tmp_path):
    with pytest.raises(InputError, match="both be named"):
        StudyFile.create(tmp_path / "s.db", [PointSet("a", [[0, 0]]), PointSet("a", [[0, 1]])])


def test_status_shows_progress(study, lassolab):
    answer(enrol(study, "007", "adults"), 2)
    assert ["007", "adults", "2", "3"] in [
        line.split()[:4] for line in lassolab("status", study.path).output.splitlines()
    ]
    assert study.status()[["participant", "finished", "total"]].values.tolist() == [["007", 2, 3]]


def test_starting_up_leaves_the_slow_libraries_alone(study, tmp_path):
    script = """
import sys
from lassolab.cli import main
main(["status", sys.argv[1]], standalone_mode=False)
assert "pydantic" not in sys.modules
from lassolab.study.participation.station import Enrolment, Station, StudyFile
station = Station(StudyFile.create(sys.argv[2]))
station.enrol(Enrolment("A", station.protocol())).current
assert not {"alembic", "pandas", "scipy", "numba", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, study.path, tmp_path / "new.db"], check=True)
