"""The study file: the only SQL. Plain values go in and out, and each function is a transaction."""

from sqlalchemy import Connection

from lassolab.storage.database import Database
from lassolab.storage.errors import ConflictError, DamageError, SaveError

__all__ = ["ConflictError", "Connection", "DamageError", "Database", "SaveError"]
