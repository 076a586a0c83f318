"""Drawing clusters, as plain values. Nothing here needs Qt or a display."""

from lassolab.annotator.appearance import Appearance
from lassolab.annotator.labeling import Labeling, replay
from lassolab.annotator.lasso import points_in_lasso
from lassolab.annotator.tools import Stroke, Tools

__all__ = ["Appearance", "Labeling", "Stroke", "Tools", "points_in_lasso", "replay"]
