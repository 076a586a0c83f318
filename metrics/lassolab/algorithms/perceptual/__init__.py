"""Clustering that is fitted to the lassos that people drew."""

from lassolab.algorithms.perceptual.estimator import Perceptual

__all__ = ["Perceptual"]
