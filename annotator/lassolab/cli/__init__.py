"""The ``lassolab`` command."""

from lassolab.cli.root import main

__all__ = ["main"]
