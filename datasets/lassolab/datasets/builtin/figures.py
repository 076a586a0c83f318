"""The sets that are geometric figures and things."""

import numpy as np

from lassolab.datasets.builtin.curves import (
    arc,
    bend,
    blob,
    mirrored,
    path,
    placed,
    polar,
    ribbon,
    symmetric,
)
from lassolab.datasets.builtin.sketch import Sketch


def practice(sketch: Sketch) -> None:
    sketch.fill(0, path("4,46 56,46 56,98 4,98"), 3.8, path("8,50 52,50 52,94 8,94"))
    sketch.fill(1, path("30,83 41,72 30,61 19,72"), 3.8)
    sketch.line(2, path("6,8 24,26 42,8 60,26 78,8 96,26 78,46 96,66 78,86"), 3.8, rows=2)


def one(sketch: Sketch) -> None:
    """A round heap."""
    sketch.heap(0, 50 + 50j, 45, 240)


def three(sketch: Sketch) -> None:
    """The numeral, and a dot in each bowl."""
    sketch.line(0, arc(50 + 73j, 23, 150, -90), 3, rows=3)
    sketch.line(0, arc(50 + 25j, 25, 90, -150), 3, rows=3)
    sketch.fill(1, arc(48 + 73j, 8.5), 2.8)
    sketch.fill(2, arc(48 + 25j, 9.5), 2.8)


def kites(sketch: Sketch) -> None:
    """Each kite with its tail."""
    sail = path("0,20 14,6 0,-22 -14,6")
    sketch.fill(0, placed(sail, 30 + 76j, turn=-20, scale=1.1), 2.9)
    sketch.line(0, bend("22,53 14,42 26,30 20,16 34,4 50,8"), 2)
    sketch.fill(1, placed(sail, 76 + 66j, turn=-35, scale=1.1), 2.9)
    sketch.line(1, bend("62,46 56,36 48,46 40,44 35,34 44,24"), 2)


def citroen(sketch: Sketch) -> None:
    """Two chevrons."""
    chevron = symmetric(path("0,36 44,0 44,-13 0,18"))
    sketch.fill(0, chevron + (50 + 56j), 3.1)
    sketch.fill(1, chevron + (50 + 23j), 3.1)


def bermuda(sketch: Sketch) -> None:
    """The triangle and three islands."""
    sketch.fill(0, path("0,5 100,5 50,92"), 2.9, path("5,8 95,8 50,86"))
    sketch.fill(1, blob("43,50 52,47 58,52 54,61 47,63"), 2.2)
    sketch.fill(2, blob("22,18 34,15 42,21 37,30 28,30"), 2.2)
    sketch.fill(3, blob("58,17 70,16 79,19 72,29 63,32 59,26"), 2.2)


def clock(sketch: Sketch) -> None:
    """The face and two bells."""
    hands = path("44,37 44,62 50,70 56,62 56,48 69,48 76,42 69,37")
    sketch.fill(0, arc(50 + 42j, 35), 3.6, hands)
    bell = placed(arc(0, 15, 0, 180), 23 + 78j, turn=37)
    foot = path("28,14 21,3 27,3 33,10")
    sketch.fill(0, foot, 3.6)
    sketch.fill(0, mirrored(foot, 50), 3.6)
    sketch.fill(1, bell, 3.6)
    sketch.fill(2, mirrored(bell, 50), 3.6)


def anvils(sketch: Sketch) -> None:
    """Two anvils."""
    anvil = path("-32,14 -14,14 -14,17 28,17 28,9 16,5 11,-2 14,-9 23,-13 23,-18 -15,-18 -15,-13")
    anvil = np.append(anvil, path("-6,-9 -3,-2 -8,4 -21,7"))
    sketch.fill(0, anvil + (34 + 76j), 3.1)
    sketch.fill(1, mirrored(anvil) + (66 + 24j), 3.1)


def anchor(sketch: Sketch) -> None:
    """Ring, stock, shank and arms."""
    sketch.line(0, arc(50 + 90j, 8), 2.4, rows=2)
    sketch.line(1, path("25,71 75,71"), 2.2, rows=3)
    sketch.line(2, arc(50 + 42j, 38, 195, 345), 2.4, rows=3)
    fluke = path("5,30 10,46 22,34")
    sketch.fill(2, fluke, 2.4)
    sketch.fill(2, mirrored(fluke, 50), 2.4)
    sketch.line(3, path("50,78 50,10"), 4.2, rows=3)


def cross(sketch: Sketch) -> None:
    """Two bars."""
    sketch.line(0, path("8,12 92,88"), 3, rows=4)
    sketch.line(1, path("12,92 88,8"), 3, rows=4)


def helix(sketch: Sketch) -> None:
    """Two coils."""
    angle = np.linspace(-90, 4 * 360 + 90, 160)
    loop = polar(1, angle)
    coil = -15 * loop.real + 1j * (angle / 19 - 8 * loop.imag + 12)
    sketch.line(0, coil + 24, 2)
    sketch.line(1, coil + 74, 2)


def hockey(sketch: Sketch) -> None:
    """Two crossed sticks."""
    stick = ribbon(bend("18,98 44,55 66,19 73,9 84,9 99,12"), 5, 5, 5, 6, 10, 9)
    sketch.fill(0, stick, 2.5)
    sketch.fill(1, mirrored(stick, 50), 2.5)


def rings(sketch: Sketch) -> None:
    """Two concentric rings."""
    sketch.line(0, arc(50 + 50j, 44), 3.6, rows=3)
    sketch.line(1, arc(50 + 50j, 19), 3.6, rows=3)


def boomerang(sketch: Sketch) -> None:
    """Four, in nested pairs."""
    wing = ribbon(bend("-24,-13 -11,-1 0,12 11,-1 24,-13"), 5, 7, 10, 7, 5)
    flight = [(22 + 76j, 25, 1), (32 + 55j, 25, 0.8), (86 + 26j, -60, 1), (66 + 14j, -60, 0.8)]
    for cluster, (place, turn, scale) in enumerate(flight):
        sketch.fill(cluster, placed(wing, place, scale=scale, turn=turn), 2.7)


def stamp(sketch: Sketch) -> None:
    """Handle, block and print."""
    handle = symmetric(np.append(arc(83j, 14, 90, -55), path("5,64 6,56 10,50")))
    sketch.fill(0, handle + 50, 3.2)
    sketch.fill(1, path("16,27 84,27 84,42 16,42"), 3.2)
    sketch.fill(2, path("10,2 82,2 90,12 18,12"), 3.2)


def layers(sketch: Sketch) -> None:
    """Three strata."""
    x = np.linspace(2, 98, 33)
    wave = x + 1.5j * np.sin(x / 8)
    sketch.fill(0, ribbon(wave + 16j, 12), 2.7)
    sketch.fill(1, ribbon(wave + 44j, 28), 7)
    sketch.fill(2, ribbon(wave + 73j, 14), 3.5)


def sticks(sketch: Sketch) -> None:
    """Two sticks."""
    sketch.fill(0, ribbon(bend("10,6 19,36 24,62 36,94"), 9, 7), 2.7)
    sketch.fill(1, ribbon(bend("90,12 78,38 72,64 60,88"), 9, 7), 2.7)


def food(sketch: Sketch) -> None:
    """Fork, plate, meal and knife."""
    sketch.line(0, arc(50 + 50j, 27), 2.5, rows=2)
    sketch.fill(1, blob("36,46 42,36 55,39 64,44 63,57 53,64 41,60"), 2.5)
    sketch.line(2, path("5,18 5,58"), 2.2, rows=2)
    sketch.line(2, bend("0,82 0,66 0,59 10,59 10,66 10,82"), 1.9)
    sketch.line(2, path("5,62 5,82"), 1.9)
    sketch.fill(3, path("91,18 94,18 94,48 98,50 98,66 96,76 91,83"), 2.3)


def spiral(sketch: Sketch) -> None:
    """Two arms."""
    angle = np.linspace(0, 560, 90)
    arm = polar(6 + angle / 13.5, angle)
    sketch.line(0, 50 + 50j + arm, 2.7, rows=2)
    sketch.line(1, 50 + 50j - arm, 2.7, rows=2)
