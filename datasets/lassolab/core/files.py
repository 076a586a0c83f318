"""Write files and folders so that nothing half-written ever passes for whole."""

import csv
import gzip
import hashlib
import os
import platform
import re
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from lassolab.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_LIST_COLUMNS = "exported_file", "sha256", "study"
_UNFINISHED = "unfinished"  # in place of a checksum, while files are being replaced
_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"
_SCRATCH_NAME = re.compile(r"\.lassolab-(?:(?P<machine>\w{8})-(?P<pid>\d{1,9})-)?\w+\.partial")


class FileList(NamedTuple):
    """What an export or a report wrote into a folder, and for which study."""

    checksums: dict[str, str]  # by name; empty in a list from lassolab 0.1
    owner: str = ""

    @property
    def unfinished(self) -> bool:
        """Whether the writing was cut short."""
        return _UNFINISHED in self.checksums.values()


@contextmanager
def writing_file(target: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the target's name. It replaces the target if the block succeeds.

    Parameters
    ----------
    target
        A file, but never a study.

    Examples
    --------
    >>> with writing_file("note.txt") as scratch:
    ...     _ = scratch.write_text("whole")
    >>> Path("note.txt").read_text()
    'whole'
    """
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


@contextmanager
def replacing_folder(
    folder: PathLike,
    *,
    owner: str,
    kind: str,
    earlier: Callable[[Path], Iterable[str]] = lambda folder: (),
    reserved: Collection[str] = (),
) -> Iterator[Path]:
    """Yield a scratch folder, whose files then replace an earlier output: all of them, or none.

    The scratch folder is among the system's temporary files, so a kill leaves nothing hidden in or
    beside the output. A file that the user made, edited or holds open, or another study's output,
    raises `InputError`. Files that are not in the way stay.

    Parameters
    ----------
    folder
        It is made if need be.
    owner
        The identity of the study.
    kind
        "export" or "report". Each has its own list of files.
    earlier
        Names the files in a folder that may be replaced though they are on no such list.
    reserved
        Names that belong to this kind of output, even if it does not write them this time.

    Examples
    --------
    >>> for name in ("old.txt", "new.txt"):
    ...     with replacing_folder("out", owner="pilot", kind="export") as scratch:
    ...         _ = (scratch / name).write_text("text")
    >>> sorted(os.listdir("out"))
    ['files.csv', 'new.txt']
    """
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give the name of a folder.")

    def replaceable(names: Iterable[str]) -> list[str]:
        old = [*_unedited_files(folder, kind, owner), *earlier(folder)]
        _refuse_others(folder, kind, [*names, *reserved, _list_name(kind)], old)
        return list(dict.fromkeys(old))

    temporary = Path(tempfile.gettempdir())
    with _scratch_folder(temporary, folder, private=True) as scratch:
        new, aside = scratch / "new", scratch / "earlier"
        replaceable(())  # before the long work
        new.mkdir()
        aside.mkdir()
        yield new
        if not aside.is_dir():
            raise InputError(f"Cannot write {folder}: something has emptied {temporary}.")
        paths = sorted(path for path in new.rglob("*") if path.is_file())
        written = FileList({p.relative_to(new).as_posix(): _sha256(p) for p in paths}, owner)
        _swap(folder, kind, replaceable(written.checksums), written, new, aside)
    remove_stale_scratch(folder, folder.parent)


def read_file_list(folder: Path, kind: str) -> FileList | None:
    """The list of files that `replacing_folder` left in a folder, if there is one."""
    try:
        with (folder / _list_name(kind)).open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            if "exported_file" not in (reader.fieldnames or ()):
                return None
            rows = list(reader)
    except (FileNotFoundError, IsADirectoryError, UnicodeDecodeError, csv.Error):
        return None
    checksums = {row["exported_file"]: row.get("sha256", "") for row in rows}
    return FileList(checksums, rows[0].get("study", "") if rows else "")


def remove_stale_scratch(*folders: Path) -> None:
    """Delete what killed runs left in these folders, and among the system's temporary files."""
    import psutil

    for folder in (*folders, Path(tempfile.gettempdir())):
        for path in folder.glob(".lassolab-*.partial"):
            name = _SCRATCH_NAME.fullmatch(path.name)
            if name is None or name["machine"] not in (None, _MACHINE):
                continue
            if name["pid"] is None or not psutil.pid_exists(int(name["pid"])):
                shutil.rmtree(path, ignore_errors=True)


def is_database(path: PathLike) -> bool:
    """Whether this is an SQLite file, as a study is."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def refuse_existing(path: PathLike) -> None:
    """Raise `InputError` if anything has this name, even a broken link."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and is not overwritten. Choose another name.")


def refuse_overwriting(source: object, target: PathLike | None) -> None:
    """Raise `InputError` if the source is a file, and the target is that very file."""
    if isinstance(source, str | os.PathLike) and target is not None:
        source, target = Path(source), Path(target)
        if source.exists() and target.exists() and source.samefile(target):
            raise InputError(f"{target} holds the original data. Write to another file.")


def _list_name(kind: str) -> str:
    return "files.csv" if kind == "export" else f"{kind}-files.csv"


def _unedited_files(folder: Path, kind: str, owner: str) -> list[str]:
    """The files of the earlier output that are still there, perhaps gzipped since."""
    listed = read_file_list(folder, kind)
    if listed is None:
        return []
    found = []
    for name, checksum in listed.checksums.items():
        for path in (folder / name, folder / f"{name}.gz"):
            if not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
                continue
            if listed.owner not in ("", owner):
                raise InputError(
                    f"{path} is from another study's {kind}, so it is not replaced. "
                    "Choose a new or empty folder."
                )
            unchecked = checksum in ("", _UNFINISHED) and not is_database(path)
            if not unchecked and checksum != _sha256(path, unzip=path != folder / name):
                raise InputError(
                    f"{path} has been changed since the last {kind}, so it is not replaced. "
                    "Move it elsewhere, or choose another folder."
                )
            found.append(path.relative_to(folder).as_posix())
    return [*found, _list_name(kind)]


def _refuse_others(folder: Path, kind: str, names: Iterable[str], old: Iterable[str]) -> None:
    """Letter case does not count, as it does not on Windows and macOS."""
    paths = [folder / name for name in names]
    claimed = {str(path).lower().removesuffix(".gz") for path in paths}
    ours = {folder / name for name in old}
    for parent in sorted({path.parent for path in paths}):
        for path in sorted(parent.glob("*")):
            if path not in ours and str(path).lower().removesuffix(".gz") in claimed:
                raise InputError(
                    f"{path} is not from an earlier {kind}, so it is not replaced. "
                    "Move it elsewhere, or choose a new or empty folder."
                )


def _swap(
    folder: Path, kind: str, old: list[str], written: FileList, new: Path, aside: Path
) -> None:
    """Take all old files out and then put the new ones in, so that the two never stand together.

    Meanwhile the list names both as unfinished, which lets the next run clear up after a kill.
    """
    listing = folder / _list_name(kind)
    old = [name for name in old if name != listing.name]
    with ExitStack() as undo:
        _make_folder(folder, undo)
        earlier_list = listing.read_bytes() if listing.exists() else None
        _write_list(listing, dict.fromkeys([*old, *written.checksums], _UNFINISHED), written.owner)
        if earlier_list is None:
            undo.callback(listing.unlink)
        else:
            undo.callback(listing.write_bytes, earlier_list)
        for number, name in enumerate(old):
            try:
                shutil.move(folder / name, aside / str(number))
            except PermissionError as error:
                raise InputError(
                    f"{folder / name} is open in another program, or read-only. Close it and try "
                    "again. Nothing was changed."
                ) from error
            undo.callback(shutil.move, aside / str(number), folder / name)
        for name in written.checksums:
            _make_folder((folder / name).parent, undo)
            undo.callback((folder / name).unlink, missing_ok=True)
            # A file that was moved would keep the scratch folder's private access rights.
            shutil.copyfile(new / name, folder / name)
        for name in written.checksums:
            _sync(folder / name)
        _write_list(listing, written.checksums, written.owner)
        undo.pop_all()
    for parent in sorted({(folder / name).parent for name in old} - {folder}, reverse=True):
        with suppress(OSError):  # it is not empty
            parent.rmdir()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _write_list(path: Path, checksums: Mapping[str, str], owner: str) -> None:
    with writing_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        rows = [(name, checksum, owner) for name, checksum in checksums.items()]
        csv.writer(file, lineterminator="\n").writerows([_LIST_COLUMNS, *rows])


def _sha256(path: Path, *, unzip: bool = False) -> str:
    try:
        with gzip.open(path) if unzip else path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return ""


@contextmanager
def _scratch_folder(parent: Path, target: Path, *, private: bool = False) -> Iterator[Path]:
    """Make a folder whose name tells whether its maker still runs.

    `tempfile.mkdtemp` would make every one private, which on Windows sticks to the files in it.
    """
    try:
        parent.mkdir(parents=True, exist_ok=True)
        scratch = parent / f".lassolab-{_MACHINE}-{os.getpid()}-{secrets.token_hex(4)}.partial"
        scratch.mkdir(0o700 if private else 0o777)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        in_target = error.filename and Path(error.filename).is_relative_to(target)
        place = error.filename if in_target else target
        raise InputError(f"Cannot write {place}: {error.strerror or error}.") from error


def _publish(written: Path, target: Path) -> None:
    _sync(written)
    target.parent.mkdir(parents=True, exist_ok=True)
    written.replace(target)


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
