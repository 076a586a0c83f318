"""The page's files, with the window's own colours, icons, markers and sizes written into them."""

import json
from importlib.resources import files
from string import Template
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from lassolab.annotator import appearance, colours, contacts, intent, view
from lassolab.annotator.icons import DRAWINGS, faces, icon_svg
from lassolab.annotator.tools import KEYS
from lassolab.core.palette import UNASSIGNED_LOOK, Look, look, look_numbers
from lassolab.study.protocol import Settings
from lassolab.study.protocol_tables import MAX_ANSWER_LENGTH
from lassolab.web import limits
from lassolab.web.replies import Json, page_settings

_COLOURS = {name.lower(): value for name, value in vars(colours).items() if name.isupper()}
_RATING_STEPS = range(2, 11)


class PageFile(NamedTuple):
    content: bytes
    media_type: str


def page_files(settings: Settings) -> dict[str, PageFile]:
    """Everything that a browser loads, by its name under the link."""
    sources = {
        path.name: path.read_text("utf-8")
        for path in files(__package__).joinpath("page").iterdir()
        if path.name.endswith((".js", ".css", ".html")) and path.name != "types.js"
    }
    scripts = sorted(name for name in sources if name.endswith(".js"))
    theme = "".join(f"--{name.replace('_', '-')}: {value};" for name, value in _COLOURS.items())
    style = f":root {{{theme}}}\n{sources['page.css']}{sources['trial.css']}"
    index = Template(sources["index.html"]).substitute(
        icon=f"data:image/svg+xml,{quote(icon_svg('lasso', colours.ACCENT))}",
        # Otherwise each level of imports would cost a round trip.
        preloads="".join(f'<link rel="modulepreload" href="{name}">' for name in scripts),
        look=json.dumps(_look(settings), separators=(",", ":")).replace("<", "\\u003c"),
    )
    return {
        "": PageFile(index.encode(), "text/html"),
        "style.css": PageFile(style.encode(), "text/css"),
        **{name: PageFile(sources[name].encode(), "text/javascript") for name in scripts},
    }


def _look(settings: Settings) -> Json:
    looks = [
        look(number)
        for number in np.unique(look_numbers(np.arange(1_000, dtype=np.int32))).tolist()
    ]
    icons = {*DRAWINGS, *(name for n_steps in _RATING_STEPS for name in faces(n_steps))}
    return {
        "settings": page_settings(settings),
        "colours": _COLOURS,
        "icons": {name: _drawing(name) for name in sorted(icons)},
        "keys": KEYS,
        "shapes": {
            each.shape.name: [np.round(ring, 3).tolist() for ring in each.shape.rings]
            for each in looks
        },
        "markers": list(map(_marker, looks)),
        "unassigned": _marker(UNASSIGNED_LOOK),
        "tapReach": contacts.TAP_REACH,
        "palmSize": contacts.PALM_SIZE,
        "sureReach": contacts.SURE_REACH,
        "choosingReach": contacts.CHOOSING_REACH,
        "insideShare": intent.INSIDE_SHARE,
        "filled": view.FILLED,
        "brushShare": view.BRUSH_SHARE,
        "maxZoom": view.MAX_ZOOM,
        "zoomStep": view.ZOOM_STEP,
        "dotShare": appearance.DOT_SHARE,
        "roomyPoints": appearance.ROOMY_POINTS,
        "smallestDot": appearance.SMALLEST_DOT,
        "maxMarkers": appearance.MAX_MARKERS,
        "badgeSample": appearance.BADGE_SAMPLE,
        "badgeShare": appearance.BADGE_SHARE,
        "leastRadius": appearance.LEAST_RADIUS,
        "fadedOpacity": appearance.FADED_OPACITY,
        "loneDotInk": appearance.LONE_DOT_INK,
        "maxVertices": limits.MAX_VERTICES,
        "maxEvents": limits.MAX_EVENTS,
        "maxRequestBytes": limits.MAX_REQUEST_BYTES,
        "maxAnswerLength": MAX_ANSWER_LENGTH,
    }


def _marker(of: Look) -> Json:
    return {"colour": of.colour, "shape": of.shape.name}


def _drawing(name: str) -> str:
    """An icon without its frame, which the style sheet gives to all of them."""
    return icon_svg(name).split(">", 2)[2].removesuffix("</g></svg>")
