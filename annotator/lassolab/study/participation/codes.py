"""Suggest participants' codes that no other station will suggest too."""

import secrets

from lassolab.storage import Connection
from lassolab.storage.records import ParticipantRow
from lassolab.storage.rows import fetch_one, study_row

_LETTERS = "CDFHJKMNPRTVWXY"  # these spell no word, and look like no digit
_NUMBERS = 10_000


def suggest_code(db: Connection) -> str:
    """A free code such as ``KTC-4827-MW``, one of 7.6 billion.

    Stations that were dealt a share each have their own numbers, so they never choose alike.
    """
    study = study_row(db)
    numbers = range((study.station_number or 1) - 1, _NUMBERS, study.station_count or 1)
    while True:
        code = f"{_letters(3)}-{secrets.choice(numbers):04}-{_letters(2)}"
        if fetch_one(db, ParticipantRow, code=code) is None:
            return code


def _letters(n: int) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(n))
