"""Redraw the contact sheet of the built-in sets: python docs/images/draw_sets.py"""

from pathlib import Path

from lassolab.datasets import NAMES, load
from lassolab.report.drawing import draw_points, house_style, new_figure, save_figure

with house_style():
    figure = new_figure(12, 10.8)
    for axes, name in zip(figure.subplots(5, 6).flat, NAMES, strict=True):
        draw_points(axes, load(name).points, load(name).labels, size=2.5)
        axes.set_title(name)
    save_figure(figure, Path(__file__).with_name("sets.png"), dpi=110)
