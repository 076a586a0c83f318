"""Who may start a study by a link: platform ids, personal links and the cap on people."""

import hashlib
from datetime import UTC, datetime, timedelta

from lassolab.core import InputError
from lassolab.core.limits import MAX_PARTICIPANTS
from lassolab.storage import Connection, collecting
from lassolab.storage.records import (
    LinkRow,
    ParticipantRow,
    check_name,
    new_link_key,
    now,
    stamp,
)
from lassolab.storage.rows import fetch, fetch_one, insert
from lassolab.study.file import StudyFile
from lassolab.study.participation.codes import suggest_code
from lassolab.study.participation.refusal import Refusal
from lassolab.study.protocol import Protocol


def check_entry(
    db: Connection, protocol: Protocol, platform_id: str, link: str, group: str = ""
) -> LinkRow | None:
    """Refuse a newcomer who may not start, and return the personal link that they came by."""
    online, settings = protocol.online, protocol.settings(group)
    personal = fetch_one(db, LinkRow, key=link) if link else None
    if personal is None and (link or online.personal_links):
        raise Refusal.worded(settings, "link_needed")
    try:
        is_needed = platform_id or (online.require_id and personal is None)
        platform_id = check_name(platform_id, "A platform's id") if is_needed else ""
    except InputError as error:
        raise Refusal.worded(settings, "id_needed") from error
    if platform_id and fetch_one(db, ParticipantRow, platform_id=platform_id):
        raise Refusal.worded(settings, "id_known")
    cap = online.max_people
    if cap and collecting.count_online(db, active_since(protocol)) >= cap:
        raise Refusal.worded(settings, "full")
    return personal


def make_links(study: StudyFile, n: int, group: str = "") -> list[LinkRow]:
    """Make personal links. Each starts one person, and later reopens that person's work.

    Parameters
    ----------
    study
        That keeps them.
    n
        How many.
    group
        Of those who come by them. Without one, they are asked, if there are groups.

    Examples
    --------
    >>> study = StudyFile.create("class.db", ["rings"])
    >>> made = make_links(study, 3)
    >>> len({link.key for link in made}), sorted(made) == sorted(personal_links(study))
    (3, True)
    """
    if not 1 <= n <= MAX_PARTICIPANTS:
        raise InputError(f"The number of links must be from 1 to {MAX_PARTICIPANTS:,}, not {n}.")
    group = check_name(group, "A group's name") if group else ""
    study.protocol().settings(group)
    with study.database.writing() as db:
        codes: set[str] = set()
        reserved = {link.code for link in fetch(db, LinkRow)}
        while len(codes) < n:
            codes |= {suggest_code(db)} - reserved
        links = [LinkRow(new_link_key(), code, group, now()) for code in sorted(codes)]
        insert(db, links)
    return links


def personal_links(study: StudyFile) -> list[LinkRow]:
    """Every personal link, the oldest first.

    Parameters
    ----------
    study
        That keeps them.

    Examples
    --------
    >>> personal_links(StudyFile.create("class.db", ["rings"]))
    []
    """
    with study.database.reading() as db:
        return sorted(fetch(db, LinkRow), key=lambda link: (link.created_at, link.code))


def active_since(protocol: Protocol) -> str:
    """The clock time before which a last save makes a drop-out."""
    return stamp(datetime.now(UTC) - timedelta(minutes=protocol.online.drop_out_minutes))


def hash_token(token: str) -> str:
    """What is stored of a browser's token, so that a copy of the study opens no one's work."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest() if token else ""
