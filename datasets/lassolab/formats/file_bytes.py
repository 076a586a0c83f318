"""The bytes of a user's file: unpacked, within the size limit, and known to be UTF-8."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lassolab.core import InputError, Progress, limits
from lassolab.core.files import PathLike, writing_file

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

_TEXT_SUFFIXES = {
    *("", *TABLE_SUFFIXES, ".tab", ".dat", ".data", ".lrn", ".cls", ".pa"),
    *(".arff", ".json", ".jsonl", ".toml", ".true"),
}
_HEAD_BYTES = 2**19
_LONG_BYTES = 2**22
_UNCHECKED_BYTES = 2**27  # of a gzipped file, held in memory before its whole size is known


def file_format(path: PathLike) -> str:
    """The suffix in lower case, looking past ``.gz``."""
    name = os.path.basename(path).lower().removesuffix(".gz")  # noqa: PTH119 - a Path is slow
    stem, dot, suffix = name.rpartition(".")
    return dot + suffix if stem and suffix else ""


def check_suffix(path: PathLike, suffixes: Sequence[str] = TABLE_SUFFIXES) -> None:
    """Refuse to write a file whose name promises another format. A name may have no suffix."""
    if file_format(path) not in {"", *suffixes}:
        choices = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise InputError(f"Cannot write {path} as {file_format(path)}. End the name in {choices}.")


def read_bytes(path: PathLike) -> bytes:
    """Read a file, and unpack it if its name ends in ``.gz``."""
    with opened(path) as file:
        check_size(path, os.fstat(file.fileno()).st_size)
        if not _is_gzipped(path):
            return file.read()
        start = file.read(_UNCHECKED_BYTES)
        check_size(path, file.seek(limits.MAX_FILE_BYTES + 1))  # unpacks, but keeps nothing
        file.seek(min(file.tell(), len(start)))
        return start + file.read()


@contextmanager
def opened(path: PathLike) -> Iterator[io.BufferedIOBase]:
    """Open a file to read, unpacking it if its name ends in ``.gz``, and word what goes wrong."""
    try:
        with gzip.open(path) if _is_gzipped(path) else open(path, "rb") as file:  # noqa: PTH123
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a gzip file: {error}.") from error
    except OSError as error:
        if Path(path).is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.") from error
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def read_utf8(path: PathLike) -> bytes:
    """Read UTF-8 text as bytes, which is how the table parser wants it, less a byte-order mark."""
    return check_utf8(path, read_bytes(path))


def read_head(path: PathLike) -> bytes | None:
    """The first lines of a long file that can be parsed where it lies. None for any other."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202 - a Path is slow
    if size < _LONG_BYTES or _is_gzipped(path):
        return None
    check_size(path, size)
    with opened(path) as file:
        return check_utf8(path, file.read(_HEAD_BYTES) + file.readline() + file.readline())


def whole_rows(path: PathLike, chunk_bytes: int, progress: Progress) -> Iterator[bytes]:
    """A text file of any length, in chunks that end at a line's end outside quotes."""
    with opened(path) as file:
        task, size = f"Reading {Path(path).name}", Path(path).stat().st_size
        progress(task, 0, size)
        while chunk := bytearray(file.read(chunk_bytes)):
            quotes = chunk.count(b'"') if b'"' in chunk else 0  # finding none is much faster
            while (quotes % 2 or not chunk.endswith(b"\n")) and (more := file.readline(2**20)):
                chunk += more
                quotes += more.count(b'"')
                check_size(path, len(chunk))  # one row that never ends
            yield bytes(chunk)
            progress(task, os.lseek(file.fileno(), 0, os.SEEK_CUR), size)  # also if gzipped


def check_utf8(path: PathLike, data: bytes, lines_above: int = 0) -> bytes:
    """Return whole lines of a file less a byte-order mark, or refuse them if they are not text."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        if not data.isascii():  # spares a copy of a large file
            data.decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, lines_above + data.count(b"\n", 0, error.start)) from error
    if b"\0" in data:  # as in UTF-16, or a damaged file
        raise _not_utf8(path, lines_above + data.count(b"\n", 0, data.index(b"\0")))
    return data


def read_text(path: PathLike) -> str:
    """Read UTF-8 text, with or without a byte-order mark."""
    return read_utf8(path).decode()


def check_size(path: PathLike, unpacked_bytes: int) -> None:
    """Refuse a file that is past the limit."""
    if unpacked_bytes > limits.MAX_FILE_BYTES:
        raise InputError(
            f"{path} is too large: the limit is {limits.MAX_FILE_BYTES / 2**30:g} GiB, unpacked."
        )


def check_length(source: object, n_rows: int, most: int | None) -> None:
    """Refuse a table of more than ``most`` rows."""
    if most is not None and n_rows > most:
        raise InputError(f"{source} is too long: the limit is {most:,} rows.")


def check_width(source: object, n_columns: int) -> None:
    """Refuse a table that has too many columns."""
    if n_columns > limits.MAX_COLUMNS:
        raise InputError(f"{source} is too wide: the limit is {limits.MAX_COLUMNS:,} columns.")


def error_at(path: PathLike, line: int, cause: str) -> InputError:
    """An error that names the file and the line, counted from 1."""
    return InputError(f"{path}, line {line}: {cause}")


def write_bytes(path: PathLike, parts: Iterable[bytes]) -> None:
    """Write a file whole or not at all, gzipped if its name ends in ``.gz``."""
    with writing_file(path) as scratch, scratch.open("wb") as file:
        file.writelines(pack(parts) if _is_gzipped(scratch) else parts)


def pack(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Gzip a stream. Unlike the gzip module's files, it holds no name and no clock time."""
    packer = zlib.compressobj(level=3, wbits=31)
    yield from map(packer.compress, parts)
    yield packer.flush()


def _is_gzipped(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def unknown_format(path: PathLike) -> InputError:
    """An error that names a format which cannot be read, and those that can."""
    return InputError(
        f"{path} is a {file_format(path)} file, which lassolab cannot read here. Points and labels "
        "may be CSV or other separated text, .xlsx, .arff, .parquet, .json, .npy, .npz, .mat or "
        ".h5ad."
    )


def _not_utf8(path: PathLike, lines_above: int) -> InputError:
    if file_format(path) not in _TEXT_SUFFIXES:
        return unknown_format(path)
    return error_at(
        path,
        lines_above + 1,
        "this is not UTF-8 text. Save the file again with the encoding UTF-8 "
        '(in a spreadsheet, as "CSV UTF-8" or .xlsx).',
    )
