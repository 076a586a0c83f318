"""Tell a study from any other file, without changing it or running anything in it."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection

from lassolab.core import InputError
from lassolab.storage import schema

_HARMLESS = re.compile(r"create (table|index|unique index) ")


def sqlite_uri(path: Path) -> str:
    """SQLite wants a Windows share as file:////server/share, with no host."""
    return re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())


def check_header(path: Path) -> None:
    """Raise `InputError` unless a file starts as a whole study does."""
    if not path.exists():
        raise InputError(f"There is no study at {path}. `lassolab new` makes one.")
    if not path.is_file():
        raise InputError(f"{path} is not a file. A study is one file.")
    if (found := _application_id(path)) == schema.UNFINISHED_ID:
        raise InputError(
            f"{path} is still being written, or that was cut short. If so, make it again."
        )
    if found != schema.APPLICATION_ID:
        raise InputError(f"{path} is not a lassolab study, or its start is damaged.")


def is_unfinished(path: Path) -> bool:
    """Whether this is a new study or a backup whose writing has not ended."""
    return path.is_file() and _application_id(path) == schema.UNFINISHED_ID


def checked_revision(db: Connection, path: Path) -> str | None:
    """Refuse a database that is no study, or that would run code, and return its format."""
    listed = "SELECT CAST(name AS TEXT), lower(CAST(sql AS TEXT)) FROM sqlite_master"
    found = db.exec_driver_sql(listed).all()
    # SQLite goes by the statement, whatever type is written beside it.
    for name, statement in found:
        if statement and not _HARMLESS.match(statement):
            kind = "trigger" if "trigger" in statement else "view or virtual table"
            if kind == "trigger" or _is_reserved(name):
                raise InputError(f"{path} holds the {kind} {name!r}, which lassolab won't run.")
    if "alembic_version" not in {name for name, _ in found}:
        raise InputError(f"{path} is not a lassolab study.")
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _application_id(path: Path) -> int | None:
    # "immutable" keeps SQLite from recovering another program's journal. Reading the header by
    # hand would drop the locks that this process's other threads hold on the file.
    try:
        with closing(sqlite3.connect(f"{sqlite_uri(path)}?mode=ro&immutable=1", uri=True)) as peek:
            peek.execute("PRAGMA writable_schema = ON")  # allows a commit that was cut short
            return int(peek.execute("PRAGMA application_id").fetchone()[0])
    except sqlite3.OperationalError as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return None


def _is_reserved(name: str) -> bool:
    return name.lower() in (*schema.metadata.tables, "pauses", "alembic_version")
