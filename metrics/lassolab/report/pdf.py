"""Write a scene as PDF, through matplotlib, with its fonts embedded."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from lassolab.report.artists import add_marks
from lassolab.report.drawing import house_style, save_figure
from lassolab.report.scene import MILLIMETRES_PER_UNIT, Scene

_INCHES = MILLIMETRES_PER_UNIT / 25.4


@house_style()
def write_pdf(scene: Scene, path: Path) -> None:
    """Draw every mark straight on one figure, without axes."""
    figure = Figure(figsize=(scene.width * _INCHES, scene.height * _INCHES))
    units = Affine2D().scale(1 / scene.width, -1 / scene.height).translate(0, 1)
    add_marks(figure, scene.marks, units + figure.transFigure, 72 * _INCHES)
    save_figure(figure, path)
