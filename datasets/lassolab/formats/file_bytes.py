"""The bytes of a user's file: unpacked, within the size limit, and known to be UTF-8."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from lassolab.core import InputError, limits
from lassolab.core.files import PathLike, writing_file

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

_TEXT_SUFFIXES = {
    *("", *TABLE_SUFFIXES, ".tab", ".dat", ".data", ".lrn", ".cls", ".pa"),
    *(".arff", ".json", ".jsonl", ".toml", ".true"),
}
_HEAD_LINES = 400
_LONGEST_HEAD_LINE = 2**16
_LARGEST_WITH_HEAD = 2**29  # a larger file's rows are counted before they are parsed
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
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    try:
        with gzip.open(path) if _is_gzipped(path) else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a gzip file: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def read_utf8(path: PathLike) -> bytes:
    """Read UTF-8 text as bytes, which is how the table parser wants it, less a byte-order mark."""
    return check_utf8(path, read_bytes(path))


def read_head(path: PathLike, least_bytes: int) -> bytes | None:
    """The first lines of a plain UTF-8 file of at least this size. None for any other file."""
    with suppress(OSError):
        if not least_bytes <= os.stat(path).st_size <= _LARGEST_WITH_HEAD:  # noqa: PTH116 - a Path is slow
            return None
    if _is_gzipped(path):
        return None
    with opened(path) as file:
        lines = [file.readline(_LONGEST_HEAD_LINE) for _ in range(_HEAD_LINES)]
    is_plain = all(line.endswith(b"\n") for line in lines) and lines[0].isascii()
    has_comments = any(line.startswith((b"#", b"%")) for line in lines[_HEAD_LINES // 2 :])
    return check_utf8(path, b"".join(lines)) if is_plain and not has_comments else None


def check_utf8(path: PathLike, data: bytes, lines_above: int = 0) -> bytes:
    """Return whole lines of a file less a byte-order mark, or refuse them if they are not text."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        if not data.isascii():  # spares a copy of a large file
            data.decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, lines_above + data.count(b"\n", 0, error.start)) from error
    if b"\0" in data:  # a parser written in C would end the cell there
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
