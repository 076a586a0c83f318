"""Redraw the index curves of one set: python docs/images/draw_indices.py"""

from pathlib import Path

from lassolab.report import index_figure
from lassolab.report.drawing import save_figure
from lassolab.study import index_file

figure = index_figure(index_file("citroen"), "citroen")
save_figure(figure, Path(__file__).with_name("indices.png"), dpi=100)
