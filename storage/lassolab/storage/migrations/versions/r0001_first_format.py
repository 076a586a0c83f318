"""The first format."""

from typing import Any

from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    Text,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("PRAGMA application_id = 0x4C41534F")
    op.create_table(
        "protocols",
        Column("id", Text, primary_key=True),
        Column("definition", Text, nullable=False),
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
    )
    op.create_table(
        "trials",
        Column(
            "participant",
            Text,
            ForeignKey("participants.id", ondelete="CASCADE", onupdate="CASCADE"),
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
    )
    op.create_table(
        "actions",
        *_part_of_trial(),
        Column("number", Integer, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("cluster", Integer),
        Column("elapsed", Float, nullable=False),
        Column("device", Text, nullable=False),
        Column("canvas_width", Integer),
        Column("canvas_height", Integer),
        Column("app_version", Text, nullable=False),
        Column("vertices", LargeBinary, nullable=False),
        Column("times", LargeBinary, nullable=False),
    )
    op.create_table(
        "pauses",
        *_part_of_trial(),
        Column("at", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("elapsed", Float, nullable=False),
        Column("seconds", Float),
    )
    op.create_table("withdrawn", Column("id", Text, primary_key=True))
    op.create_table(
        "study",
        Column("seed", Integer, nullable=False),
        Column("protocol", Text, ForeignKey("protocols.id"), nullable=False),
        Column(
            "last_participant",
            Text,
            ForeignKey("participants.id", ondelete="SET NULL", onupdate="CASCADE"),
        ),
    )


def _part_of_trial() -> list[Any]:
    return [
        Column("participant", Text, primary_key=True),
        Column("set", Text, primary_key=True),
        Column("showing", Integer, primary_key=True),
        ForeignKeyConstraint(
            ["participant", "set", "showing"],
            ["trials.participant", "trials.set", "trials.showing"],
            ondelete="CASCADE",
            onupdate="CASCADE",
        ),
    ]
