"""Designed sets that no training or tuning of the perceptual model has used.

They share no code with its training scenes. Places are complex numbers. Do not tune on them.
"""

import numpy as np
from numpy import pi

ALONG = np.linspace(0, 1, 60)
LETTERS = (
    [1 + 2j, 2j, 0, 1], [0, 2j, 1 + 2j, 1, 0], [1 + 2j, 2j, 1j, 1 + 1j, 1, 0],
    [2j, 0, 1], [0, 2j, 1, 1 + 2j], [2j, 0, 1, 1 + 2j],
)  # fmt: skip


class Sketch:
    """Figures of ``n`` random points."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def bell(self, n, centre, width, height=None, angle=0):
        cloud = self.rng.normal(0, width, n) + 1j * self.rng.normal(0, height or width, n)
        return centre + cloud * np.exp(1j * angle)

    def box(self, n, low, high):
        return self.rng.uniform(low.real, high.real, n) + 1j * self.rng.uniform(
            low.imag, high.imag, n
        )

    def disc(self, n, centre, radius, flatness=1):
        cloud = radius * np.sqrt(self.rng.random(n)) * np.exp(2j * pi * self.rng.random(n))
        return centre + cloud.real + 1j * cloud.imag / flatness

    def arc(self, n, centre, radius, blur, start=0, end=2 * pi):
        """Without blur, the points are evenly spaced."""
        angles = self.rng.uniform(start, end, n) if blur else np.linspace(start, end, n, False)
        return radius * np.exp(1j * angles) + self.bell(n, centre, blur)

    def band(self, n, corners, half_width):
        walked = np.append(0, np.cumsum(np.abs(np.diff(corners))))
        spine = np.interp(self.rng.random(n) * walked[-1], walked, np.array(corners, complex))
        return spine + self.disc(n, 0, half_width)

    def centres(self, count, apart):
        centres = []
        while len(centres) < count:
            new = complex(*self.rng.random(2)) * 1.35 * apart * count**0.5
            if all(abs(new - other) > apart for other in centres):
                centres.append(new)
        return centres


def spiral(n, turns, phase):
    along = np.linspace(0, 1, n)
    return (0.15 + along) * np.exp(1j * (2 * pi * turns * along + phase))


KINDS = {
    "diamonds": lambda s: [s.box(400, -1 - 1j, 1 + 1j) * 1j**0.5 + x for x in (0, 2.9)],
    "line and blob": lambda s: [s.band(200, [0, 10], 0.16), s.bell(50, 5 + 2.2j, 0.45)],
    "20 blobs": lambda s: [s.bell(150, at, 1) for at in s.centres(20, 4.5)],
    "15 ovals": lambda s: [
        s.bell(330, at, *s.rng.uniform([0.8, 0.5, 0], [1.3, 1, 3])) for at in s.centres(15, 4.3)
    ],
    "square": lambda s: [s.bell(250, at, 2) for at in (0, 8, 8j, 8 + 8j)],
    "uneven square": lambda s: [
        s.bell(667, 0, 2),
        *(s.bell(111, at, 2) for at in (10, 10j, 10 + 10j)),
    ],
    "four widths": lambda s: list(map(s.bell, [250] * 4, [0, 14, 7 + 5j, 7 + 15j], [1, 2, 0.7, 3])),
    "long and round": lambda s: [
        *(s.bell(150, at, 4, 0.4) for at in (0, 4j)),
        *(s.bell(150, x + y, 1.1) for x in (22, 28) for y in (-1j, 5j)),
    ],
    "thin moons": lambda s: [s.arc(500, 0, 1, 0, 0, pi), s.arc(500, 1 + 0.4j, 1, 0, pi)],
    "ring and moons": lambda s: [
        s.arc(250, 0, 1, 0),
        s.bell(250, 0, 0.1),
        s.arc(250, 3, 1, 0, 0, pi),
        s.arc(250, 4 + 0.5j, 1, 0, pi),
    ],
    "bananas": lambda s: [s.arc(2400, 0, radius, 0.09, 0.3, pi) for radius in (1, 1.65)],
    "three rings": lambda s: [
        s.arc(n, 0, radius, 0.12) for n, radius in [(150, 0.6), (350, 2), (500, 3.4)]
    ],
    "hooks": lambda s: [
        s.band(700, [0, 3j, 3 + 3j, 3], 0.3),
        s.band(400, [1.5 + 2j, 1.5 - 1j, 4.2 - 1j], 0.3),
        s.disc(150, 5 + 2.5j, 0.6),
        s.disc(150, 5 + 1j, 0.6),
        s.box(200, 4j, 9 + 4.5j),
        s.band(700, 8 + 1j + (0.3 + 1.7 * ALONG) * np.exp(9j * ALONG), 0.2),
    ],
    "letters": lambda s: [
        s.band(1100, np.add(path, 2.2 * at), 0.27) for at, path in enumerate(LETTERS)
    ],
    "dense and faint": lambda s: [
        s.box(2200, 0, 3 + 2j),
        s.box(400, 3.2, 6 + 2j),
        s.band(1500, [3j, 3 + 4j, 6 + 3j], 0.4),
        s.band(1200, [7, 7 + 4j], 0.3),
        s.band(400, [8, 8 + 4j], 0.3),
        s.disc(500, 3 + 2.8j, 0.45),
    ],
    "mixed": lambda s: [
        s.bell(400, 0, 0.5, 0.2),
        s.arc(400, 3 + 1j, 1.2, 0.12, 0, 3),
        s.bell(300, -1 + 3j, 0.3),
        s.bell(300, 5 + 4j, 0.8, 0.15, 1),
        s.disc(250, 2 + 4.5j, 0.6),
        s.bell(200, 5.5, 0.25),
    ],
    "touching discs": lambda s: [s.disc(50, at, 1.05) for at in (0, 2, -2, 2j, -2j)],
    "pairs of discs": lambda s: [s.disc(50, at, 1) for at in (0, 3, 9 + 7j, 9 + 10j, 16, 2 + 14j)],
    "ellipses": lambda s: [s.disc(50, at, 2, flatness=2) for at in s.centres(10, 4.6)],
    "splashes": lambda s: [s.bell(200, at, 1, 5) for at in (0, 5)],
    "four circles": lambda s: [s.arc(1000, x + y, 1, 0.02) for x in (0, 2.3) for y in (0, 2.3j)],
    "spirals and blobs": lambda s: [
        spiral(500, 1.2, 0),
        spiral(500, 1.2, pi),
        *(s.bell(500, 2.5 + y, 0.15) for y in (-0.6j, 0.6j)),
    ],
    "three widths": lambda s: list(map(s.bell, [500] * 3, [-9 - 5j, -4, 2 + 0.5j], [1, 2.2, 0.5])),
    "slanted": lambda s: [s.bell(500, at, 1.1, 0.22, -0.9) for at in (0, 2 - 0.5j, 5 - 1.5j)],
    "blurred rings": lambda s: [s.arc(200, 0, radius, 0.07) for radius in (0.5, 1)],
    "100 blobs": lambda s: [s.bell(300, 4.2 * complex(*at), 1) for at in np.ndindex(10, 10)],
    "20 sizes": lambda s: [
        s.bell(s.rng.integers(15, 140), at, *s.rng.uniform(0.6, 1.6, 2)) for at in s.centres(20, 7)
    ],
    "face": lambda s: [
        s.arc(120, 0, 1, 0.02, 3.4, 6),
        *(s.bell(73, x - 0.2j, 0.05) for x in (-0.4, 0.4)),
    ],
    "petals": lambda s: [
        s.bell(200, 0, 0.25),
        *(s.bell(200, 1.4 * 1j**at, 0.5, 0.15, at * pi / 2) for at in range(4)),
    ],
}
NOISE_POINTS = {"letters": 900, "dense and faint": 300, "mixed": 500}


def unseen_sets(repeats=2):
    """Each set's name, points and a list of one labeling, in which noise is −1."""
    for number, (kind, draw) in enumerate(KINDS.items()):
        for repeat in range(repeats):
            sketch = Sketch([number, repeat])
            clusters = draw(sketch)
            places = np.concatenate(clusters)
            points = np.column_stack([places.real, places.imag])
            low, high = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5
            noise = sketch.rng.uniform(low, high, (NOISE_POINTS.get(kind, 0), 2))
            labels = np.repeat([*range(len(clusters)), -1], [*map(len, clusters), len(noise)])
            yield f"{kind} {repeat + 1}", np.vstack([points, noise]), [labels.astype(np.int32)]
