"""Open, create and upgrade a study file, and run transactions on it."""

import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, NullPool, create_engine, exc

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.storage import schema
from lassolab.storage.errors import DamageError, SaveError
from lassolab.storage.records import (
    ProtocolRow,
    StudyRow,
    new_link_key,
    new_station_id,
    new_study_identity,
)
from lassolab.storage.rows import driver, put

LOCK_TIMEOUT_SECONDS = 20.0  # seconds to wait for another program's lock
# Whoever saves for a participant would sooner say that the save is late, and try again.
SAVE_BUSY_TIMEOUT = "busy_timeout = 2000"

_PRAGMAS = """
PRAGMA trusted_schema = OFF;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
"""
# No write-ahead log: a copy of the one file must hold every commit.
_WRITING_PRAGMAS = ("journal_mode = DELETE", "synchronous = EXTRA", "fullfsync = ON")

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program has locked it. Close that program, or wait for it",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file has been moved or deleted, or its folder is read-only",
    sqlite3.SQLITE_IOERR: "the disk failed, is full, or has been unplugged",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_NOTADB: "the file is damaged",
}


class _ThreadState(threading.local):
    batch: Connection | None = None


class Database:
    """A study file. Each transaction has its own connection, so any thread may start one.

    Between transactions nothing is held open, and a file that has gone is noticed.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        # SQLite wants a Windows share as file:////server/share, with no host.
        self._uri = re.sub("^file://(?!/)", "file:////", self.path.absolute().as_uri())
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        self._thread = _ThreadState()

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Open a study, and upgrade an older one. Any other file is refused untouched."""
        database = cls(path)
        database._check_header()
        with database.reading() as db:
            kinds: dict[str, str] = dict(
                db.exec_driver_sql("SELECT name, type FROM sqlite_master").all()
            )
            if kinds.get("alembic_version") != "table":
                raise InputError(f"{path} is not a lassolab study.")
            for name, kind in kinds.items():
                if kind == "trigger" or (kind == "view" and name in schema.metadata.tables):
                    raise InputError(f"{path} holds the {kind} {name!r}, which lassolab won't run.")
            revision = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if revision != schema.REVISION:
            from lassolab.storage.migrations import upgrade

            upgrade(database, revision)
        return database

    @classmethod
    def create(cls, path: Path, seed: int, protocol: ProtocolRow) -> Self:
        """Make an empty study. This skips Alembic, whose import would delay the first window."""
        path.touch(exist_ok=False)
        database = cls(path)
        with database.writing() as db:
            schema.metadata.create_all(db, checkfirst=False)
            db.exec_driver_sql(
                "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL, "
                "CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num))"
            )
            db.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.REVISION,))
            db.exec_driver_sql(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            put(db, protocol)
            put(
                db,
                StudyRow(
                    seed,
                    protocol.id,
                    station=new_station_id(),
                    link_key=new_link_key(),
                    identity=new_study_identity(),
                ),
            )
        return database

    def close(self) -> None:
        """Release the engine."""
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent view. It holds up every save, so fetch the rows and leave."""
        if self._thread.batch is not None:
            with self._explaining("read"):
                yield self._thread.batch
            return
        with self._explaining("read"), self._engine.connect() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self, *pragmas: str) -> Iterator[Connection]:
        """A transaction that is on the disk when the block ends, or else has changed nothing.

        Inside a `batch` it is a savepoint, which reaches the disk with the batch.
        """
        if self._thread.batch is not None:
            with self._explaining("save to"), self._savepoint(self._thread.batch) as db:
                yield db
            return
        with self._explaining("save to"), self._engine.connect() as db:
            for pragma in (*pragmas, *_WRITING_PRAGMAS):
                db.exec_driver_sql(f"PRAGMA {pragma}").close()
            db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()

    @contextmanager
    def batch(self) -> Iterator[Connection]:
        """Make one transaction of all that this thread reads and writes in the block.

        A save that fails is undone alone. The others are on the disk only once the block has
        ended: if it raises `SaveError`, none of them is.
        """
        outer = self._thread.batch
        with self.writing(SAVE_BUSY_TIMEOUT) as db:
            self._thread.batch = db
            try:
                yield db
                self._require_transaction(db)
            finally:
                self._thread.batch = outer

    @contextmanager
    def _savepoint(self, db: Connection) -> Iterator[Connection]:
        self._require_transaction(db)
        connection = driver(db)
        connection.execute("SAVEPOINT one_save")
        try:
            yield db
        except BaseException:
            if connection.in_transaction:
                connection.execute("ROLLBACK TO one_save")
            raise
        finally:
            if connection.in_transaction:
                connection.execute("RELEASE one_save")

    def _require_transaction(self, db: Connection) -> None:
        """A full or failing disk makes SQLite undo the whole transaction, not just one save."""
        if not driver(db).in_transaction:
            raise SaveError(f"Cannot save to {self.path}: {_CAUSES[sqlite3.SQLITE_IOERR]}.")

    def _connect(self) -> sqlite3.Connection:
        # "rw" never makes a new file, and still reads one that is write-protected.
        connection = sqlite3.connect(
            f"{self._uri}?mode=rw", uri=True, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None
        )
        connection.executescript(_PRAGMAS)
        return connection

    def _check_header(self) -> None:
        if not self.path.exists():
            raise InputError(f"There is no study at {self.path}. `lassolab new` makes one.")
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a file. A study is one file.")
        # "immutable" keeps SQLite from recovering another program's journal. Reading the header
        # by hand would drop the locks that this process's other threads hold on the file.
        try:
            with closing(sqlite3.connect(f"{self._uri}?mode=ro&immutable=1", uri=True)) as peek:
                peek.execute("PRAGMA writable_schema = ON")  # allows a commit that was cut short
                (found,) = peek.execute("PRAGMA application_id").fetchone()
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot read {self.path}: {error}.") from error
        except sqlite3.DatabaseError:
            found = None
        if found != schema.APPLICATION_ID:
            raise InputError(f"{self.path} is not a lassolab study.")

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            raise DamageError(f"{self.path}: {error}") from error
        except (exc.DBAPIError, sqlite3.Error) as error:
            original = error.orig if isinstance(error, exc.DBAPIError) else error
            cause = _CAUSES.get(getattr(original, "sqlite_errorcode", 0) & 0xFF, original)
            raise SaveError(f"Cannot {verb} {self.path}: {cause}.") from error
