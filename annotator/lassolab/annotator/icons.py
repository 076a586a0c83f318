"""Line drawings on a grid of 24, as SVG, for every front end."""


def _path(outline: str, extra: str = "") -> str:
    return f'<path d="{outline}" {extra}/>'


def _dots(radius: float, *centres: tuple[float, float]) -> str:
    solid = 'fill="currentColor" stroke="none"'
    return "".join(f'<circle cx="{x}" cy="{y}" r="{radius}" {solid}/>' for x, y in centres)


_LOOP = _path(
    "M15.5 2.2C8.5 1.8 2 6.5 2 13c0 5 4.2 8.6 9.8 8.6C17.6 21.6 22 17.8 22 13c0-4.2-3.6-7-9-7.2"
)
_RING = '<circle cx="12" cy="12" r="9.6"/>'
_FACE = _RING + _dots(1.15, (8.7, 9.8), (15.3, 9.8))
_LENS = '<circle cx="10.5" cy="10.5" r="7"/>' + _path("M15.7 15.7L21 21M7.5 10.5h6")
_THUMB = "M3 11h4v9.5H3zM7 11l4-7.8c2 0 3 1.3 2.6 3.2L13 9.5h5.6c1.6 0 2.6 1.3 "
_THUMB += "2.3 2.8l-1.3 6.2c-.3 1.2-1.2 2-2.4 2H7"

DRAWINGS = {
    "lasso": _LOOP + _dots(1.3, (7.8, 13.2), (12.6, 10.6), (16.6, 13.6), (12, 16.6)),
    "brush": _path(
        "M20.8 3.2c-1.2-1.2-7 4.2-10.6 8.4l2.2 2.2c4.2-3.6 9.6-9.4 8.4-10.6z"
        "M9 13.6c-2.4-.4-3.8 1.2-4 3.2c-.2 1.6-1 2.6-2.4 3.2c3.6 1.8 8.4.4 7.8-5z"
    ),
    "join": '<circle cx="8.2" cy="12" r="5.8"/><circle cx="15.8" cy="12" r="5.8"/>',
    "name": _path("M3.5 3.5h8l9.5 9.5l-8 8l-9.5-9.5z") + _dots(1.4, (8, 8)),
    "add": _LOOP + _path("M8.8 13.4h6.4M12 10.2v6.4"),
    "remove": _path(
        "M8.5 20L3.6 15.1a1.8 1.8 0 0 1 0-2.5l9-9a1.8 1.8 0 0 1 2.5 0l5.3 5.3"
        "a1.8 1.8 0 0 1 0 2.5L11.8 20M8.5 20H21M7.5 8.7l7.8 7.8"
    ),
    "move": _path(
        "M12 2.5v19M2.5 12h19M9 5.5l3-3 3 3M9 18.5l3 3 3-3M5.5 9l-3 3 3 3M18.5 9l3 3-3 3"
    ),
    "zoom_in": _LENS + _path("M10.5 7.5v6"),
    "zoom_out": _LENS,
    "zoom_reset": _path("M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5"),
    "undo": _path("M8.5 4L3.5 9l5 5M3.5 9h11a5.5 5.5 0 0 1 0 11H10"),
    "redo": _path("M15.5 4l5 5-5 5M20.5 9h-11a5.5 5.5 0 0 0 0 11H14"),
    "clear": _path("M4 12.5a8.2 8.2 0 1 0 2.4-6.2L3.8 9M3.6 4v5.1h5.1"),
    "delete": _path("M4 6.5h16M9 6.5v-3h6v3M6 6.5l1 14h10l1-14M10 10.5v6M14 10.5v6"),
    "finish": _path("M4.5 12.8l5 5L19.5 6.8"),
    "next": _path("M4 12h16M13.5 5.5L20 12l-6.5 6.5"),
    "pause": _path("M9 6v12M15 6v12"),
    "play": _path("M8 5v14l11-7z", 'fill="currentColor"'),
    "demonstrate": _path("M2 12c5-9 15-9 20 0c-5 9-15 9-20 0z") + _dots(3, (12, 12)),
    "agree": _path(_THUMB),
    "decline": _path(_THUMB, 'transform="rotate(180 12 12)"'),
    "unassigned": _dots(1.7, (3, 9), (8.5, 6), (9, 13), (4, 16.5))
    + _path("M14.5 8a3.6 3.6 0 1 1 5.4 3.1c-1.2.7-1.8 1.4-1.8 2.9")
    + _dots(1.2, (18.1, 18)),
    "time_up": _RING + _path("M12 6.5V12l3.6 2.2"),
    "break": _path(
        "M4 10h13v6a5 5 0 0 1-5 5H9a5 5 0 0 1-5-5zM17 11.5h1.5a2.8 2.8 0 0 1 0 5.6H17"
        "M8 3.5v3M13 3.5v3"
    ),
    "smile": _FACE + _path("M7.5 14c2 4 7 4 9 0"),
    "star": _path("M12 2.5l2.9 6.3 6.8.8-5 4.7 1.3 6.8-6-3.4-6 3.4 1.3-6.8-5-4.7 6.8-.8z"),
    "warning": _path("M12 3.5L22 20.5H2zM12 10v4.5") + _dots(1.05, (12, 17.4)),
    "hand": _path(
        "M8 13.5V3.8a1.8 1.8 0 0 1 3.6 0V9.5c1-1.2 3-.8 3.1.8c1.1-1 2.9-.5 3 1.1"
        "c1.3-.8 2.8 0 2.8 1.6v3c0 3.5-2.2 6-5.7 6h-2c-2 0-3.3-.8-4.4-2.3l-4-5.4"
        "c-1-1.6 1-3.1 2.3-1.9z",
        'fill="white" stroke-width="1.1"',
    ),
}


def faces(n_steps: int) -> list[str]:
    """The names of the icons for a rating, from doubtful to beaming."""
    return [f"face {step / (n_steps - 1)}" for step in range(n_steps)]


def icon_svg(name: str, colour: str = "currentColor") -> str:
    """One of `DRAWINGS`, or of the `faces`, as an SVG document."""
    if name.startswith("face "):
        curve = 7 * float(name.split()[1]) - 2.5
        drawing = _FACE + _path(f"M8 {15.5 - curve / 3}q4 {curve} 8 0")
    else:
        drawing = DRAWINGS[name]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">'
        f'<g color="{colour}" fill="none" stroke="currentColor" '
        f'stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round">{drawing}</g></svg>'
    )
