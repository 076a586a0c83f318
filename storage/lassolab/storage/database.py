"""Open, create and upgrade a study file, and run transactions on it."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, NullPool, QueuePool, create_engine, exc

from lassolab.core import InputError, Progress, silent
from lassolab.core.files import PathLike, refuse_existing
from lassolab.storage import schema
from lassolab.storage.errors import DamageError, SaveError
from lassolab.storage.file_checks import check_header, checked_revision, is_unfinished, sqlite_uri
from lassolab.storage.records import ProtocolRow, StudyRow, new_study_row
from lassolab.storage.rows import driver, put

LOCK_TIMEOUT_SECONDS = 20.0  # for another program's lock
# Whoever saves for a participant would sooner say that the save is late, and try again.
SAVE_BUSY_TIMEOUT = "busy_timeout = 2000"

_LOCK_RETRY_SECONDS = 0.001
_PAGES_AT_ONCE, _ALL_PAGES = 4096, -1

_PRAGMAS = """
PRAGMA trusted_schema = OFF;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
"""
# No write-ahead log: a copy of the one file must hold every commit.
_WRITING_PRAGMAS = ("journal_mode = DELETE", "synchronous = EXTRA", "fullfsync = ON")
# A new file has nothing to go back to, and no one may look at it before it is whole.
_NEW_FILE_PRAGMAS = """
PRAGMA journal_mode = OFF;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA fullfsync = ON;
"""

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program has locked it. Close that program, or wait for it",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file has been moved or deleted, or its folder is read-only",
    sqlite3.SQLITE_IOERR: "the disk failed, is full, or has been unplugged",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_NOTADB: "the file is damaged",
    sqlite3.SQLITE_ERROR: "the file is damaged ({})",  # a table or a column is missing
}


class _ThreadState(threading.local):
    batch: Connection | None = None


class Database:
    """A study file. Each transaction has its own connection, so any thread may start one.

    Between transactions nothing is held open, and a file that has gone is noticed.
    """

    def __init__(self, path: PathLike, private: sqlite3.Connection | None = None) -> None:
        self.path = Path(path)
        self._uri = sqlite_uri(self.path)
        self._thread = _ThreadState()
        self._private = private
        if private is None:
            self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        else:  # threads take turns with the one connection
            self._engine = create_engine(
                "sqlite://",
                creator=lambda: private,
                poolclass=QueuePool,
                pool_size=1,
                max_overflow=0,
            )
            weakref.finalize(self, private.close)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Open a study, and upgrade an older one. Any other file is refused untouched."""
        database = cls(path)
        if (revision := database._revision()) == schema.REVISION:
            return database
        from lassolab.storage.migrations import upgrade

        if not (os.access(path, os.W_OK) and os.access(database.path.parent, os.W_OK)):
            database = cls.open_copy(path)  # an archived study can still be read
            with database.reading() as db:
                db.exec_driver_sql("PRAGMA query_only = ON")
        else:
            upgrade(database, revision)
        return database

    @classmethod
    def open_copy(cls, path: PathLike) -> Self:
        """A `snapshot` of a study in today's format, which leaves its file as it is."""
        original = cls(path)
        revision = original._revision()
        database = original.snapshot()
        if revision != schema.REVISION:
            from lassolab.storage.migrations import upgrade

            upgrade(database, revision)
        return database

    @classmethod
    def create(cls, path: Path, seed: int, protocol: ProtocolRow) -> Self:
        """Make the file of a study that has no sets yet."""
        with closing(cls.draft(path, new_study_row(protocol, seed), protocol)) as draft:
            draft.save_as(path)
        return cls(path)

    @classmethod
    def draft(cls, path: Path, study: StudyRow, protocol: ProtocolRow) -> Self:
        """Make a private study that has no sets yet. `save_as` gives it a file."""
        database = cls(path).blank()
        with database.writing() as db:
            create_tables(db)
            put(db, protocol)
            put(db, study)
        return database

    @property
    def is_private(self) -> bool:
        """Whether this is a draft or a snapshot, which no other program can see."""
        return self._private is not None

    @property
    def in_batch(self) -> bool:
        """Whether this thread is inside `batch`."""
        return self._thread.batch is not None

    def blank(self) -> Self:
        """An empty private database, which goes by this one's name in messages.

        SQLite keeps it in a file without a name, so it needs little memory and outlives no kill.
        """
        private = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        private.executescript(_PRAGMAS)
        return type(self)(self.path, private)

    def snapshot(self) -> Self:
        """A private copy of the study as it is now. Saves wait only while its bytes are copied."""
        copy = self.blank()
        with self.reading() as source, copy.connected() as target:
            _copy(source, target)
        return copy

    def save_as(self, path: Path, progress: Progress = silent) -> None:
        """Give a private study a file that is not there yet.

        A scratch copy would outlive a kill, hidden and full of private data. So this writes the
        file itself, whose header marks it as unfinished until all the rest is on the disk.
        """
        make_way(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
        try:
            _journal_of(path).unlink(missing_ok=True)  # of a study that has been deleted
            new = Database(path)
            with new._explaining("save to"), self.connected() as source, new.connected() as target:
                driver(target).executescript(_NEW_FILE_PRAGMAS)
                for db in (source, target):
                    _set_application_id(db, schema.UNFINISHED_ID)
                _copy(source, target, partial(progress, f"Writing {path.name}"))
                for db in (source, target):
                    _set_application_id(db, schema.APPLICATION_ID)
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def rewrite(self, change: Callable[["Database"], "Database"]) -> None:
        """Replace the study by what a function makes of a snapshot. No one gets in between."""
        with self.writing() as live, closing(self.blank()) as before:
            live.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE").close()
            live.commit()
            live.exec_driver_sql("BEGIN EXCLUSIVE")
            live.commit()  # the lock stays
            with before.connected() as target:
                _copy(live, target)
            with closing(change(before)) as after, after.connected() as source:
                _copy(source, live)
            live.exec_driver_sql("PRAGMA locking_mode = NORMAL").close()

    def clear_journal(self) -> None:
        """Remove a journal that a killed write left before it had changed anything.

        SQLite removes any other as it reads. Only under the write lock is no one using this one.
        """
        journal = _journal_of(self.path)
        if not self.is_private and journal.exists():
            with suppress(SaveError, OSError), self.writing("busy_timeout = 0"):
                journal.unlink(missing_ok=True)

    def connected(self) -> Connection:
        """A connection with no transaction, for reading a snapshot bit by bit."""
        return self._engine.connect()

    def close(self) -> None:
        """Release the engine, and with it any private copy."""
        self._engine.dispose()
        if self._private is not None:
            self._private.close()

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
            db.begin()
            for pragma in (*pragmas, *_WRITING_PRAGMAS):
                driver(db).execute(f"PRAGMA {pragma}").close()
            _lock_for_writing(db)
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

    def _revision(self) -> str | None:
        check_header(self.path)
        with self.reading() as db:
            return checked_revision(db, self.path)

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            if error.path is None:
                error.path = self.path
            raise
        except UnicodeDecodeError as error:  # SQLite's complaint quotes damaged text
            raise SaveError(f"Cannot {verb} {self.path}: the file is damaged.") from error
        except (exc.DBAPIError, sqlite3.Error) as error:
            original = error.orig if isinstance(error, exc.DBAPIError) else error
            # Only text that is not UTF-8 fails without a code.
            code = getattr(original, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            cause = _CAUSES.get(code, "{}").format(original)
            raise SaveError(f"Cannot {verb} {self.path}: {cause}.") from error


def make_way(path: PathLike) -> None:
    """Refuse a name that is taken, unless `discard_unfinished` frees it."""
    discard_unfinished(path)
    refuse_existing(path)


def discard_unfinished(path: PathLike) -> None:
    """Delete a new study or a backup whose writing was killed."""
    path = Path(path)
    if not is_unfinished(path):
        return
    try:
        with closing(Database(path)._connect()) as connection:
            connection.execute("PRAGMA application_id")  # waits for a writer who is still alive
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return
    if is_unfinished(path):
        path.unlink()


def create_tables(db: Connection) -> None:
    """Make today's tables. This skips Alembic, whose import would delay the first window."""
    schema.metadata.create_all(db, checkfirst=False)
    db.exec_driver_sql(
        "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL, "
        "CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num))"
    )
    db.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.REVISION,))
    _set_application_id(db, schema.APPLICATION_ID)


def _set_application_id(db: Connection, value: int) -> None:
    driver(db).execute(f"PRAGMA application_id = {value}")


def _lock_for_writing(db: Connection) -> None:
    """Begin a transaction, waiting no longer than the connection's timeout.

    SQLite's own wait tries ten times a second, and would miss the gaps between a server's batches.
    """
    (timeout,) = driver(db).execute("PRAGMA busy_timeout").fetchone()
    deadline = time.monotonic() + timeout / 1000
    driver(db).execute("PRAGMA busy_timeout = 0")
    while not driver(db).in_transaction:
        try:
            driver(db).execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_LOCK_RETRY_SECONDS)
    driver(db).execute(f"PRAGMA busy_timeout = {timeout}")


def _journal_of(path: Path) -> Path:
    return Path(f"{os.path.realpath(path)}-journal")


def _copy(
    source: Connection, target: Connection, report: Callable[[int, int], object] | None = None
) -> None:
    """``report`` is told the pages copied, and in all."""

    def after_step(status: int, left: int, total: int) -> None:
        if report and left:  # once all is copied, it is too late to cancel
            report(total - left, total)

    # The backup itself would wait for a lock for ever. This takes the lock, or gives up in time.
    driver(source).execute("SELECT count(*) FROM sqlite_master").fetchall()
    pages = _PAGES_AT_ONCE if report else _ALL_PAGES
    driver(source).backup(driver(target), pages=pages, progress=after_step)
