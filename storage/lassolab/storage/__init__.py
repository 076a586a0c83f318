"""The study file: the only SQL. Plain values go in and out, and each function is a transaction."""

from lassolab.storage.database import ConflictError, Database, SaveError

__all__ = ["ConflictError", "Database", "SaveError"]
