"""A study's protocol as the TOML that a researcher would write."""

from pathlib import Path
from typing import Any

import tomli_w

from lassolab.core.files import refuse_existing, writing_file
from lassolab.study.protocol import CHECK_SET, PRACTICE_SET, Protocol

_NEVER_OFF = {"sets", "seed", "min", "max"}  # for these, None is the same as leaving them out


def protocol_toml(protocol: Protocol, *, with_pictures: bool = False) -> str:
    """Only the settings that it gives. Pictures are stored as long lines of letters."""
    left_out = set() if with_pictures else {"pictures"}
    if protocol.markdown:
        left_out.add("markdown")
    settings = protocol.model_dump(mode="json", exclude_unset=True, exclude=left_out)
    for table in (settings, *settings.get("groups", {}).values()):
        for key, built_in in (("practice", PRACTICE_SET), ("checks", CHECK_SET)):
            if table.get(key) == [built_in]:
                table[key] = True
    return tomli_w.dumps(_without_nulls(settings), multiline_strings=True)


def write_protocol(protocol: Protocol, path: Path) -> None:
    """Write a file that reads back as this protocol. An existing one is never overwritten."""
    refuse_existing(path)
    with writing_file(path) as scratch:
        scratch.write_text(protocol_toml(protocol, with_pictures=True), encoding="utf-8")


def _without_nulls(value: Any) -> Any:
    """TOML has no null, so a protocol switches a setting off with false."""
    if isinstance(value, dict):
        return {
            key: _without_nulls(each)
            for key, each in value.items()
            if each is not None or key not in _NEVER_OFF
        }
    if isinstance(value, list):
        return list(map(_without_nulls, value))
    return False if value is None else value
