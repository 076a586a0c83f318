"""Telling the stroke from everything else that touches the canvas: taps, palms, other fingers."""

import math
from collections.abc import Hashable

from lassolab.core.limits import MAX_STROKE_VERTICES

# In logical pixels, of which about four make a millimetre.
PALM_SIZE = 90.0
TAP_REACH = {"mouse": 5.0, "pen": 8.0, "touch": 24.0}
CHOOSING_REACH = 24.0  # from a tap to the dot that it means
SURE_REACH = 70.0  # a stroke of this size is no wobble, and nothing but a pen displaces it


class Contact:
    """The path of one mouse button, finger or pen, from when it went down."""

    def __init__(
        self, device: str, x: float, y: float, seconds: float, *, erases: bool = False
    ) -> None:
        self.device = device
        self.erases = erases  # it is a pen's other end
        self.pixels = [(x, y)]
        self.times = [0.0]
        self.reach = 0.0  # the furthest that it has been from its start
        self._began = seconds

    @property
    def is_tap(self) -> bool:
        return self.reach < TAP_REACH[self.device]

    def extend(self, x: float, y: float, seconds: float) -> None:
        if (x, y) != self.pixels[-1] and len(self.pixels) < MAX_STROKE_VERTICES:
            self.pixels.append((x, y))
            self.times.append(max(seconds - self._began, self.times[-1]))
            self.reach = max(self.reach, math.dist((x, y), self.pixels[0]))


class Contacts:
    """All that is down on the canvas. At most one of them, the leader, is drawing.

    A wide contact is a palm. Many screens report no width, so the leader is also the contact that
    has travelled furthest: a hand that landed first, and wobbles, gives way to the finger.
    """

    def __init__(self) -> None:
        self._down: dict[Hashable, Contact] = {}
        self.leader: Contact | None = None

    def holds(self, key: Hashable) -> bool:
        """Whether this contact is down."""
        return key in self._down

    def press(self, key: Hashable, contact: Contact, size: float = 0.0) -> None:
        self._drop(key)
        if contact.device == "pen":
            self.cancel()
        if size < PALM_SIZE and all(other.device != "pen" for other in self._down.values()):
            self._down[key] = contact

    def move(self, key: Hashable, x: float, y: float, seconds: float, size: float = 0.0) -> None:
        if (contact := self._down.get(key)) is None:
            return
        if size >= PALM_SIZE and contact.reach < SURE_REACH:  # a palm spreads as it lands
            self._drop(key)
            return
        contact.extend(x, y, seconds)
        leader_reach = self.leader.reach if self.leader else 0.0
        if not contact.is_tap and leader_reach < min(contact.reach, SURE_REACH):
            self.leader = contact

    def release(self, key: Hashable) -> Contact | None:
        """Return the contact if it was the stroke, or a tap while nothing was drawing."""
        contact, leader = self._down.get(key), self.leader
        self._drop(key)
        if leader is None:
            return contact if contact and contact.is_tap else None
        if contact is not leader:
            return None
        self.cancel()  # whatever is still down was resting, however it slides as it lifts
        return contact

    def cancel(self) -> None:
        """Forget all that is down, until it is lifted and comes down again."""
        self._down.clear()
        self.leader = None

    def _drop(self, key: Hashable) -> None:
        if self._down.pop(key, None) is self.leader:
            self.leader = None
