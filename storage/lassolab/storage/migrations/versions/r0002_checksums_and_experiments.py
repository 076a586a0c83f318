"""The second format: checksums, histories of decisions, experiments, and taking part online."""

import hashlib
import secrets
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import msgpack
from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    Text,
)

revision = "0002"
down_revision = "0001"

_Row = dict[str, Any]

_OLD_TABLES = (
    "protocols",
    "sets",
    "participants",
    "trials",
    "actions",
    "pauses",
    "withdrawn",
    "study",
)
_MOST_LABEL_BYTES = 20_000_001
_EMPTY_JSON = {
    "class_names": "[]",
    "earlier_codes": "[]",
    "attributes": "{}",
    "levels": "{}",
    "cluster_names": "{}",
}


def upgrade() -> None:
    for name in _OLD_TABLES:
        op.rename_table(name, f"old_{name}")
    _create_tables()
    devices, seeds = _main_devices(), _seeds()
    _copy("protocols", "protocols")
    _copy("sets", "sets", _set_fields)
    _copy("participants", "participants", lambda row: _participant_fields(row, seeds))
    _copy("trials", "trials", lambda row: _trial_fields(row, devices))
    _copy("actions", "actions")
    _copy("pauses", "events")
    _copy("withdrawn", "withdrawn")
    _copy("study", "study", _study_fields)


def _copy(old: str, new: str, added: Callable[[_Row], _Row] = lambda row: {}) -> None:
    """Move a table's rows, with blanks in the new columns that ``added`` leaves, and checksums."""
    db: Any = op.get_bind().connection.dbapi_connection
    blank: _Row = {}
    for _, name, kind, required, _, _ in db.execute(f"PRAGMA table_info({new})").fetchall()[:-1]:
        empty = _EMPTY_JSON.get(name, "") if kind == "TEXT" else 0
        blank[name] = empty if required else None
    stored = db.execute(f"SELECT * FROM old_{old}")
    names = [column[0] for column in stored.description]
    pack = msgpack.Packer().pack

    def sealed(values: tuple[Any, ...]) -> list[Any]:
        row = blank | dict(zip(names, values, strict=True))
        row |= added(row)
        filled = [row[name] for name in blank]
        return [*filled, row.get("checksum", zlib.crc32(pack(filled)))]

    places = ", ".join("?" * (len(blank) + 1))
    db.executemany(f"INSERT INTO {new} VALUES ({places})", map(sealed, stored))
    op.drop_table(f"old_{old}")


def _set_fields(row: _Row) -> _Row:
    """Points that no longer match their digest get a wrong checksum, and so count as damaged."""
    points = row["points"] if isinstance(row["points"], bytes) else b""
    digest = hashlib.sha256(len(points).to_bytes(8, "little") + points).hexdigest()[:16]
    fields = {"name_history": _history(row["renamed_at"], row["name"])}
    return fields if digest == row["digest"] else fields | {"checksum": -1}


def _seeds() -> dict[str, int]:
    """The seed of the order, by version of the protocol."""
    query = """SELECT id, coalesce(json_extract(definition, '$.seed'), seed)
        FROM old_protocols, old_study WHERE json_valid(definition)"""
    return dict(op.get_bind().exec_driver_sql(query).all())


def _participant_fields(row: _Row, seeds: dict[str, int]) -> _Row:
    return {
        "seed": seeds.get(row["protocol"]),
        "code_history": _history(row["renamed_at"], row["code"]),
        "exclusion_history": _history(row["decided_at"], row["excluded"]),
    }


def _history(moment: str, value: str) -> str:
    """The time of the last decision is the same in every copy, so it serves as its name."""
    return f"{moment}={quote(value, safe='')}" if moment else ""


def _trial_fields(row: _Row, devices: dict[tuple[Any, ...], str]) -> _Row:
    fields: _Row = {"exclusion_history": _history(row["decided_at"], row["excluded"])}
    if row["labels"] is not None:
        device = devices.get((row["participant"], row["set"], row["showing"]), "")
        fields |= {"stage": "finished", "device": device}
        return fields if _unpacks(row["labels"]) else fields | {"checksum": -1}
    return fields | {"stage": "drawing" if row["n_actions"] or row["seconds"] else ""}


def _unpacks(labels: bytes) -> bool:
    """Compressed labels carry a checksum of their own."""
    try:
        inflater = zlib.decompressobj()
        inflater.decompress(labels, _MOST_LABEL_BYTES)
    except (zlib.error, TypeError):
        return False
    return inflater.eof


def _study_fields(row: _Row) -> _Row:
    """All copies of a study have its random seed, and so get one identity.

    Public exports show the identity and withhold the seed, so the hash is too slow to search.
    """
    identity = hashlib.pbkdf2_hmac("sha256", str(row["seed"]).encode(), b"lassolab", 100_000)
    return {
        "station": "t" + secrets.token_hex(4),
        "link_key": secrets.token_urlsafe(16),
        "identity": "y" + identity.hex()[:16],
    }


def _main_devices() -> dict[tuple[Any, ...], str]:
    counts: dict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
    for *trial, device in op.get_bind().exec_driver_sql(
        """SELECT participant, "set", showing, device FROM old_actions
        WHERE device NOT IN ('', 'key') ORDER BY participant, "set", showing, number"""
    ):
        counts[tuple(trial)][device] += 1
    return {trial: devices.most_common(1)[0][0] for trial, devices in counts.items()}


def _create_tables() -> None:
    op.create_table(
        "protocols",
        Column("id", Text, primary_key=True),
        Column("definition", Text, nullable=False),
        _checksum(),
    )
    op.create_table(
        "sets",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        Column("digest", Text, nullable=False),
        Column("n_points", Integer, nullable=False),
        Column("position", Integer, nullable=False),
        Column("practice", Boolean, nullable=False),
        Column("separable", Boolean),
        Column("tags", Text, nullable=False),
        Column("renamed_at", Text, nullable=False),
        Column("labels", LargeBinary),
        Column("points", LargeBinary, nullable=False),
        Column("ids", LargeBinary),
        Column("class_names", Text, nullable=False),
        Column("original", LargeBinary),
        Column("attributes", Text, nullable=False),
        Column("name_history", Text, nullable=False),
        Column("attribute_history", Text, nullable=False),
        _checksum(),
    )
    op.create_table(
        "participants",
        Column("id", Text, primary_key=True),
        Column("code", Text, nullable=False, unique=True),
        Column("group", Text, nullable=False),
        Column("protocol", Text, ForeignKey("protocols.id")),
        Column("slot", Integer),
        Column("enrolled_at", Text, nullable=False),
        Column("consented", Boolean),
        Column("assented", Boolean),
        Column("answers", Text, nullable=False),
        Column("excluded", Text, nullable=False),
        Column("decided_at", Text, nullable=False),
        Column("renamed_at", Text, nullable=False),
        Column("earlier_codes", Text, nullable=False),
        Column("code_history", Text, nullable=False),
        Column("group_history", Text, nullable=False),
        Column("exclusion_history", Text, nullable=False),
        Column("station", Text, nullable=False),
        Column("levels", Text, nullable=False),
        Column("level_slot", Integer),
        Column("stage", Text, nullable=False),
        Column("platform_id", Text, nullable=False),
        Column("token_hash", Text, nullable=False),
        Column("link", Text, nullable=False),
        Column("active_at", Text, nullable=False),
        Column("first_group", Text),
        Column("seed", Integer),
        _checksum(),
        Index("participants_by_platform_id", "platform_id"),
        Index("participants_by_token_hash", "token_hash"),
        Index("participants_by_link", "link"),
    )
    op.create_table(
        "trials",
        Column(
            "participant",
            Text,
            ForeignKey("participants.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        Column("set", Text, ForeignKey("sets.id"), primary_key=True),
        Column("showing", Integer, primary_key=True),
        Column("position", Integer),
        Column("mirrored", Boolean, nullable=False),
        Column("rotation", Integer, nullable=False),
        Column("break_before", Boolean, nullable=False),
        Column("started_at", Text, nullable=False),
        Column("finished_at", Text, nullable=False),
        Column("seconds", Float),
        Column("n_actions", Integer, nullable=False),
        Column("confidence", Integer),
        Column("timed_out", Boolean, nullable=False),
        Column("canvas_width", Integer),
        Column("canvas_height", Integer),
        Column("app_version", Text, nullable=False),
        Column("excluded", Text, nullable=False),
        Column("decided_at", Text, nullable=False),
        Column("labels", LargeBinary),
        Column("exclusion_history", Text, nullable=False),
        Column("levels", Text, nullable=False),
        Column("stage", Text, nullable=False),
        Column("check", Boolean, nullable=False),
        Column("device", Text, nullable=False),
        Column("dot_size", Float),
        Column("opacity", Float),
        Column("plot_size", Float),
        Column("screen_width", Integer),
        Column("screen_height", Integer),
        Column("screen_scaling", Float),
        Column("station", Text, nullable=False),
        Column("start_labels", LargeBinary),
        Column("cluster_names", Text, nullable=False),
        _checksum(),
    )
    op.create_table(
        "actions",
        *_part_of_trial(),
        Column("number", Integer, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("cluster", Integer),
        Column("elapsed", Float),
        Column("device", Text, nullable=False),
        Column("canvas_width", Integer),
        Column("canvas_height", Integer),
        Column("app_version", Text, nullable=False),
        Column("vertices", LargeBinary, nullable=False),
        Column("times", LargeBinary, nullable=False),
        Column("radius", Float),
        Column("others", Text, nullable=False),
        _checksum(),
    )
    op.create_table(
        "events",
        *_part_of_trial(),
        Column("at", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("elapsed", Float),
        Column("seconds", Float),
        Column("zoom", Float),
        Column("focus_x", Float),
        Column("focus_y", Float),
        _checksum(),
    )
    op.create_table(
        "withdrawn",
        Column("id", Text, primary_key=True),
        Column("traces", Text, nullable=False),
        _checksum(),
    )
    op.create_table("removed_sets", Column("id", Text, primary_key=True), _checksum())
    op.create_table(
        "links",
        Column("key", Text, primary_key=True),
        Column("code", Text, nullable=False),
        Column("group", Text, nullable=False),
        Column("created_at", Text, nullable=False),
        _checksum(),
    )
    op.create_table("credits", Column("text", Text, primary_key=True), _checksum())
    op.create_table(
        "study",
        Column("seed", Integer, primary_key=True, autoincrement=False),
        Column("protocol", Text, ForeignKey("protocols.id"), nullable=False),
        Column("last_participant", Text),
        Column("station", Text, nullable=False),
        Column("station_number", Integer),
        Column("station_count", Integer),
        Column("link_key", Text, nullable=False),
        Column("identity", Text, nullable=False),
        _checksum(),
    )


def _checksum() -> Column[int]:
    return Column("checksum", Integer, nullable=False)


def _part_of_trial() -> list[Any]:
    return [
        Column("participant", Text, primary_key=True),
        Column("set", Text, primary_key=True),
        Column("showing", Integer, primary_key=True),
        ForeignKeyConstraint(
            ["participant", "set", "showing"],
            ["trials.participant", "trials.set", "trials.showing"],
            ondelete="CASCADE",
        ),
    ]
