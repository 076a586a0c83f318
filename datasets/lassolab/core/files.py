"""Write files so that nothing half-written ever stands under its final name."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from lassolab.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def writing_file(target: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the target's name. It replaces the target if the block succeeds."""
    target = Path(target)
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    if is_database(target):  # a slip such as `--out study.db` must not destroy a study
        raise InputError(f"{target} is a database, and is not overwritten.")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is a device or a pipe. Give the name of a file.")
    real = Path(os.path.realpath(target))  # a link stays, and its file is replaced
    with _scratch_folder(real.parent, target) as scratch:
        yield scratch / target.name
        _publish(scratch / target.name, real)


@contextmanager
def writing_folder(target: PathLike) -> Iterator[Path]:
    """Yield a scratch folder. Its files move into the target folder if the block succeeds.

    They replace files of the same names. Other files in the target stay.
    """
    target = Path(target)
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file. Give the name of a folder.")
    with _scratch_folder(target if target.exists() else target.parent, target) as scratch:
        yield scratch
        target.mkdir(exist_ok=True)
        for written in sorted(path for path in scratch.rglob("*") if path.is_file()):
            _publish(written, target / written.relative_to(scratch))


def is_database(path: PathLike) -> bool:
    """Whether this is an SQLite file, as a study is."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def refuse_overwriting(source: object, target: PathLike | None) -> None:
    """Raise `InputError` if the source is a file, and the target is that very file."""
    if isinstance(source, str | os.PathLike) and target is not None:
        files = Path(source), Path(target)
        if all(file.exists() for file in files) and files[0].samefile(files[1]):
            raise InputError(f"{target} holds the original data. Write to another file.")


@contextmanager
def _scratch_folder(parent: Path, target: Path) -> Iterator[Path]:
    """Make a folder on the target's disk, where a rename is atomic."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".lassolab-", suffix=".partial", dir=parent))
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error


def _publish(written: Path, target: Path) -> None:
    with written.open("r+b") as file:
        os.fsync(file.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    written.replace(target)
