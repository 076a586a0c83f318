"""From a file's name to a set's, and back."""

import os
import re
import unicodedata
from collections.abc import Iterable

from lassolab.core.files import PathLike

_SUFFIXES = re.compile(r"(?<=.)(\.[a-z]\w*)??(\.gz)?$", re.I)
_MAX_STEM_BYTES = 100
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\.|$)", re.I)


def name_of_file(path: PathLike) -> str:
    """A file's name less its suffix: ``rings`` for rings.csv, rings.csv.gz and rings.data.gz."""
    name = _SUFFIXES.sub("", os.path.basename(path), count=1)  # noqa: PTH119 - a Path is slow
    return unicodedata.normalize("NFC", name)  # macOS spells accents another way


def safe_file_names(names: Iterable[str]) -> dict[str, str]:
    """Give each name a file stem that stays in its folder and is valid on every system.

    No two stems are alike, even where letter case is ignored. A name that is already safe is kept.
    """
    wanted = {name: _safe_stem(name) for name in names}
    reserved = {_fold(stem) for stem in wanted.values()}
    stems, taken = {}, set()
    for name in sorted(wanted, key=lambda name: (wanted[name] != name, name)):
        stem, copy = wanted[name], 1
        while _fold(stem) in taken or (copy > 1 and _fold(stem) in reserved):
            copy += 1
            stem = f"{wanted[name]}-{copy}"
        taken.add(_fold(stem))
        stems[name] = stem
    return {name: stems[name] for name in wanted}


def _fold(stem: str) -> str:
    return stem.upper().casefold()  # Windows compares in capitals


def _safe_stem(name: str) -> str:
    stem = re.sub(r"[^\w.-]", "_", unicodedata.normalize("NFC", name))
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").lstrip(".-").rstrip(".")
    return f"_{stem}" if not stem or _WINDOWS_DEVICE.match(stem) else stem
