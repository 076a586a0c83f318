"""Bring an older study up to today's schema. Each revision describes its own tables."""

from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DBAPIError

from lassolab.core import InputError
from lassolab.storage.database import Database


def upgrade(database: Database, revision: str | None) -> None:
    """Migrate from a revision, in one transaction. One that this version lacks is refused."""
    known = {script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()}
    if revision not in known:
        raise InputError(
            f"{database.path} was made by a newer version of lassolab (format {revision}). "
            "Upgrade lassolab to open it."
        )
    migrate(database)
    # The old tables' pages would leave the file twice as large. That is all that a failure costs.
    with suppress(DBAPIError), database.connected() as db:
        db.exec_driver_sql("VACUUM")


def migrate(database: Database) -> None:
    """Run every revision that the file lacks."""
    config = _config()
    # With foreign keys on, rebuilding a table would delete the rows that refer to it.
    with database.writing("foreign_keys = OFF") as db:
        config.attributes["connection"] = db
        command.upgrade(config, "head")
        if db.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise InputError(f"{database.path} is damaged, and cannot be upgraded.")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
