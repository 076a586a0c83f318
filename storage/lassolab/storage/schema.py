"""Today's tables. A change here needs a migration, and a new `REVISION`.

Keys are the same in every copy of a study, never row numbers, so that copies can be merged.
`records` describes the columns, in the same order. Every row ends with a checksum of the others,
so rows are only ever written whole, through `rows`.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

APPLICATION_ID = 0x4C41534F  # "LASO", in the file's header
UNFINISHED_ID = 0x4C41532E  # "LAS.", there until a new file is whole
REVISION = "0002"

metadata = MetaData()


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


protocols = Table(
    "protocols",
    metadata,
    Column("id", Text, primary_key=True),
    Column("definition", Text, nullable=False),
    _checksum(),
)

sets = Table(
    "sets",
    metadata,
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

participants = Table(
    "participants",
    metadata,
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

trials = Table(
    "trials",
    metadata,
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

actions = Table(
    "actions",
    metadata,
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

events = Table(
    "events",
    metadata,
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

withdrawn = Table(
    "withdrawn",
    metadata,
    Column("id", Text, primary_key=True),
    Column("traces", Text, nullable=False),
    _checksum(),
)

removed_sets = Table("removed_sets", metadata, Column("id", Text, primary_key=True), _checksum())

links = Table(
    "links",
    metadata,
    Column("key", Text, primary_key=True),
    Column("code", Text, nullable=False),
    Column("group", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    _checksum(),
)

credits = Table("credits", metadata, Column("text", Text, primary_key=True), _checksum())

# One row, of what belongs to this copy alone. A merge leaves it as it is.
study = Table(
    "study",
    metadata,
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
