"""The templates of the page and its SVG figures. Every value put into one is escaped."""

import base64

import jinja2
import numpy as np

from lassolab.core import Points
from lassolab.core.palette import look
from lassolab.core.words import counted
from lassolab.report import numbers
from lassolab.report.scene import MILLIMETRES_PER_UNIT, Markers, Placed, Scene, printable

_GRID = 1000  # markers stand on whole numbers, which keeps files short


def render(template: str, **values: object) -> str:
    """Fill in a file of the templates folder."""
    return _ENVIRONMENT.get_template(template).render(values)


def to_svg(scene: Scene) -> str:
    """Write a figure as SVG that needs no other file. Its text stays text, and can be edited."""
    pictures = list(dict.fromkeys(mark.picture for mark in scene.marks if isinstance(mark, Placed)))
    markers = [picture for picture in pictures if isinstance(picture, Markers)]
    pens = dict.fromkeys((pen, each.radius) for each in markers for pen, _ in each.groups)
    return render(
        "figure.svg",
        scene=scene,
        pictures=pictures,
        pens=list(pens),
        grid=_GRID,
        millimetres=MILLIMETRES_PER_UNIT,
    )


def _on_grid(points: Points) -> str:
    """List the vertices of a polyline, which needs two, so that a lone point is given twice."""
    whole = np.rint(points * _GRID).astype(int).ravel().tolist()
    return " ".join(map(str, whole * 2 if len(points) == 1 else whole))


def _outline(cluster: int, radius: float) -> str:
    size, shape = radius * _GRID, look(cluster).shape
    rings = (" ".join(f"{x * size:.1f} {-y * size:.1f}" for x, y in ring) for ring in shape.rings)
    return "".join(f"M{ring}Z" for ring in rings)


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("lassolab.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters |= {
    "base64": lambda content: base64.b64encode(content).decode(),
    "counted": counted,
    "fixed": numbers.fixed,
    "group_value": numbers.group_value,
    "interval": numbers.interval,
    "kind": lambda mark: type(mark).__name__,
    "unit": lambda value: f"{value:.5g}",
    "on_grid": _on_grid,
    "outline": _outline,
    "p_value": numbers.p_value,
    "percent": numbers.percent,
    "printable": printable,
    "signed": numbers.signed,
}
_ENVIRONMENT.tests["known"] = numbers.is_known
