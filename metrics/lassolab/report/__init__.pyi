from .index_figures import index_figure as index_figure
from .index_figures import plot_index_curves as plot_index_curves
from .index_figures import write_index_figures as write_index_figures
from .plots import plot_consensus as plot_consensus
from .plots import plot_labeling as plot_labeling
from .plots import plot_ranking as plot_ranking
from .writing import write_report as write_report
