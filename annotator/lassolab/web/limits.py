"""What the server accepts. Past a limit it refuses at once, and the page waits and tries again.

No limit looks at addresses: a class shares one, and so does everyone behind a proxy.
"""

import time
from dataclasses import dataclass
from typing import NamedTuple

MAX_SERVED_POINTS = 250_000  # in one set
MAX_REQUEST_BYTES = 1_000_000
MAX_EVENTS = 50  # in one request
MAX_VERTICES = 10_000  # of one stroke. The page thins a longer one.
MAX_STROKE_LENGTH = 1_000  # in widths of the set, as the time to apply a stroke grows with it
MAX_STROKE_WORK = 25_000_000  # that length times the set's points
TURN_SECONDS = 0.25  # of processor time, after which a request's other events must be sent again
MAX_WAITING_REQUESTS = 5_000
MAX_HEAD_BYTES = 65_536
HEAD_TIMEOUT_SECONDS = BODY_TIMEOUT_SECONDS = 30.0  # for each part of a request to arrive
BYTES_PER_REQUEST = 20_000  # a larger request counts as several
SECONDS_PER_REQUEST = 0.005  # and so does one that takes longer to apply
BUSY_SAVES = 6  # while so many are under way, previews are refused, so that saves come first


class Rate(NamedTuple):
    """How many requests may come at once, and how many a second after that."""

    burst: float
    per_second: float


PERSON_RATE = Rate(burst=200, per_second=30)
ENROLMENT_RATE = Rate(burst=2_000, per_second=10)  # of everyone together
STRANGER_RATE = Rate(burst=10_000, per_second=500)  # of all whom the server does not know yet


class OverLimitError(Exception):
    """Too many requests for now. The same one may succeed later."""


@dataclass
class RateLimiter:
    """A token bucket: what is left of a `Rate`."""

    rate: Rate
    _used: float = 0.0
    _since: float = 0.0

    def spend(self, requests: float = 1.0) -> None:
        """Count some requests, or raise `OverLimitError` and count none."""
        self._refill()
        if self._used + requests > self.rate.burst:
            raise OverLimitError
        self._used += requests

    def charge(self, requests: float) -> None:
        """Count what has been done already, even if that leaves a debt."""
        self._refill()
        self._used += requests

    def _refill(self) -> None:
        now = time.monotonic()
        self._used = max(0.0, self._used - (now - self._since) * self.rate.per_second)
        self._since = now
