"""Drawing clusters, as plain values. Nothing here needs Qt or a display."""

from lassolab.annotator.labeling import Labeling, replay
from lassolab.annotator.lasso import points_in_lasso

__all__ = ["Labeling", "points_in_lasso", "replay"]
