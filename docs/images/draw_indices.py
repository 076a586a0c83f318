"""Redraw the index curves of one set: python docs/images/draw_indices.py"""

from pathlib import Path

from lassolab.analysis import IndexExperiment
from lassolab.report import index_figure
from lassolab.report.drawing import save_figure

figure = index_figure(IndexExperiment.of_points("citroen"), "citroen")
save_figure(figure, Path(__file__).with_name("indices.png"), dpi=100)
