"""Open, create and upgrade a study file, and run transactions on it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, NullPool, Table, create_engine, exc

from lassolab.core import InputError, LassolabError
from lassolab.core.files import PathLike
from lassolab.storage import schema
from lassolab.storage.records import ProtocolRow

LOCK_TIMEOUT_SECONDS = 20.0  # seconds to wait for another program's lock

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


class SaveError(LassolabError):
    """The file could not be reached, and is unchanged. The same call may succeed later."""


class ConflictError(LassolabError):
    """Two versions of the data disagree. Nothing was changed, and trying again will not help."""


class Database:
    """A study file. Each transaction has its own connection, so any thread may start one.

    Between transactions nothing is held open, and a file that has gone is noticed.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        # SQLite wants a Windows share as file:////server/share, with no host.
        self._uri = re.sub("^file://(?!/)", "file:////", self.path.absolute().as_uri())
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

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
            insert_rows(db, schema.protocols, [protocol])
            insert_rows(db, schema.study, [(seed, protocol.id, None)])
        return database

    def close(self) -> None:
        """Release the engine."""
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent view. It holds up every save, so fetch the rows and leave."""
        with self._explaining("read"), self._engine.connect() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self, *pragmas: str) -> Iterator[Connection]:
        """A transaction that is on the disk when the block ends, or else has changed nothing."""
        with self._explaining("save to"), self._engine.connect() as db:
            for pragma in (*pragmas, *_WRITING_PRAGMAS):
                db.exec_driver_sql(f"PRAGMA {pragma}").close()
            db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()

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
        except exc.DBAPIError as error:
            cause = _CAUSES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF, error.orig)
            raise SaveError(f"Cannot {verb} {self.path}: {cause}.") from error


def insert_rows(
    db: Connection, table: Table, rows: Iterable[Sequence[Any]], *, existing: str = "refuse"
) -> None:
    """Insert whole rows. Where the key exists, "refuse", "keep" the old row, or "update" it."""
    quoted = {column: f'"{column.name}"' for column in table.columns}
    statement = f"INSERT INTO {table.name} VALUES ({', '.join('?' * len(quoted))})"
    if existing != "refuse":
        statement += f" ON CONFLICT ({', '.join(quoted[key] for key in table.primary_key)}) DO "
        changes = (f"{name} = excluded.{name}" for c, name in quoted.items() if not c.primary_key)
        statement += "NOTHING" if existing == "keep" else f"UPDATE SET {', '.join(changes)}"
    # The driver takes tuples as they are, several times faster than an insert() takes mappings.
    if listed := list(rows):
        db.exec_driver_sql(statement, listed)
