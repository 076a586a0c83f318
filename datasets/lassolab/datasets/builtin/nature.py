"""The sets that are creatures, parts of the body and landscapes."""

import numpy as np

from lassolab.datasets.builtin.curves import arc, bend, blob, path, placed, polar, ribbon, symmetric
from lassolab.datasets.builtin.sketch import Sketch


def snake(sketch: Sketch) -> None:
    """The snake and an egg."""
    spine = bend("0,14 18,8 46,8 54,28 28,34 6,40 8,62 34,60 50,56 52,74 60,78")
    sketch.fill(0, blob("54,78 60,87 72,84 77,79 72,73 60,70"), 2.6)
    sketch.fill(0, ribbon(spine, 1, 6, 8, 8, 8, 7, 6), 2.6)
    sketch.fill(1, blob("84,18 102,18 104,34 93,52 82,34"), 2.6)


def anthills(sketch: Sketch) -> None:
    """Each hill with its small satellites."""
    mound = blob("-18,0 -18,0 18,0 18,0 9,12 3,25 -3,25 -9,12")
    hills = [
        (20 + 12j, 1.0, "-2,26 6,39 24,2"),
        (78 + 10j, 1.1, "99,30 90,42"),
        (46 + 62j, 1.15, "18,74 30,90 64,88 75,74"),
    ]
    for cluster, (foot, scale, satellites) in enumerate(hills):
        sketch.fill(cluster, placed(mound, foot, scale=scale), 2.7)
        for centre in path(satellites):
            sketch.heap(cluster, centre, 3.6, 6)


def birds(sketch: Sketch) -> None:
    """Three gulls."""
    gull = symmetric(np.append(bend("0,1 6,10 15,13 27,5"), bend("25,5 15,7 7,3 0,-7")))
    sketch.fill(0, placed(gull, 29 + 72j, turn=12, scale=1.1), 2.2)
    sketch.fill(1, placed(gull, 77 + 48j, turn=-14, scale=0.9), 2.2)
    sketch.fill(2, placed(gull, 34 + 18j, turn=4), 2.2)


def starfish(sketch: Sketch) -> None:
    """Five arms."""
    radius = np.linspace(5, 54, 25)
    twist = 125 * np.exp((5 - radius) / 9) + np.interp(radius, [30, 54], [0, -5])
    half_width = np.interp(radius, [5, 14, 22, 34, 54], [4, 15, 21, 11, 1])
    arm = np.append(polar(radius, twist + half_width), polar(radius, twist - half_width)[::-1])
    for cluster in range(5):
        sketch.fill(cluster, placed(arm, 50 + 50j, turn=90 + 72 * cluster), 2.9)


def swarm(sketch: Sketch) -> None:
    """Five knots and the cloud round them."""
    knots = zip(path("24,60 50,76 77,62 66,30 33,30"), (7.5, 6.5, 7, 8, 6.5), strict=True)
    for cluster, (centre, radius) in enumerate(knots):
        sketch.fill(cluster + 1, arc(centre, radius), 2.1)
    sketch.fill(0, blob("0,40 6,78 44,100 90,88 102,50 84,8 50,4 16,8"), 7.5)


def eye(sketch: Sketch) -> None:
    """The lids and the iris."""
    sketch.line(0, arc(50 + 20j, 58, 31, 149), 2.6, rows=2)
    sketch.line(0, arc(50 + 80j, 58, 211, 329), 2.6, rows=2)
    sketch.fill(1, arc(50 + 50j, 16), 2.7)


def bean(sketch: Sketch) -> None:
    """The bean and its bud."""
    kidney = blob("-50,0 -42,22 -22,24 -10,10 10,10 22,24 42,22 50,0 34,-22 0,-28 -34,-22")
    sketch.fill(1, placed(arc(20j, 9), 50 + 50j, turn=35), 2.3)
    sketch.fill(0, placed(kidney, 50 + 50j, turn=35), 4.3)


def lips(sketch: Sketch) -> None:
    """Upper and lower lip."""
    upper = np.append(bend("0,70 7,76 16,78 32,65 48,54"), bend("46,54 24,56 10,57 0,55"))
    sketch.fill(0, symmetric(upper) + 50, 3.1)
    lower = np.append(bend("0,44 20,45 45,47"), bend("44,46 32,32 16,22 0,22"))
    sketch.fill(1, symmetric(lower) + 50, 3.1)


def duck(sketch: Sketch) -> None:
    """The body and its wing."""
    sketch.fill(1, blob("36,38 46,49 62,47 80,47 80,47 68,30 46,26"), 2.1)
    body = "2,72 2,72 14,77 17,90 32,93 43,82 39,68 34,60 48,57 72,57 86,60 98,70 98,70 97,42"
    sketch.fill(0, blob(body + " 80,14 50,10 22,14 10,34 15,52 23,62 16,68"), 4.3)


def epiglottis(sketch: Sketch) -> None:
    """The throat and the flap."""
    sketch.fill(1, blob("50,80 50,80 56,66 65,50 60,36 40,36 35,50 44,66"), 2.7)
    throat = bend("10,4 4,40 14,78 36,90 50,84")
    sketch.line(0, throat, 3.2, rows=3)
    sketch.line(0, 100 - throat.conj(), 3.2, rows=3)


def penguin(sketch: Sketch) -> None:
    """The dark back and the pale belly."""
    head = "20,84 20,84 34,88 38,99 54,100 63,86 66,72 76,54 78,28 75,14 86,3 86,3 62,4"
    sketch.fill(0, blob(head + " 60,10 64,28 60,50 52,68 44,76 35,80"), 2.5)
    sketch.fill(1, blob("40,76 28,58 23,36 28,14 36,6 24,1 24,1 60,1 66,30 58,64"), 4.8)


def sunset(sketch: Sketch) -> None:
    """Sun, rays and sea."""
    sketch.fill(0, arc(50 + 36j, 20, 0, 180), 2.7)
    for angle in range(10, 171, 16):
        sketch.line(1, 50 + 36j + polar([30, 48], angle), 2.2)
    x = np.linspace(0, 100, 51)
    for depth in (26j, 22j, 18j):
        sketch.line(2, x + 1.5j * np.sin(x / 3.2) + depth, 2.5)
