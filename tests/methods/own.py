"""A user's module of algorithms and indices, good and bad, for tests to name by import path."""

import os
import random
import sys
import time
import warnings

import numpy as np

_GENERATOR = np.random.default_rng(0)


def halves(X, at=10):
    return X[:, 0] > at


def stripes(X, k):
    return np.argsort(np.argsort(X[:, 0])) * k // len(X)


def reseeds(X):
    np.random.seed(1)  # noqa: NPY002
    time.sleep(0.01)  # on threads, another set would draw meanwhile
    return np.random.randint(3, size=len(X))  # noqa: NPY002


def draws(X):
    return (np.random.randint(3, size=len(X)) + random.randrange(2) * np.arange(len(X))) % 3  # noqa: NPY002


def draws_from_its_module(X):
    return _GENERATOR.integers(3, size=len(X))


def warns(X):
    warnings.warn("did not\nconverge", stacklevel=1)
    return halves(X)


def exits(X, labels=None):
    sys.exit(0)


def dies(X):
    os._exit(7)


def hangs(X, labels=None):
    time.sleep(600)


def returns_nothing(X):
    pass


def balance(X, labels):
    """An index that likes three clusters best."""
    return -abs(len(set(labels.tolist()) - {-1}) - 3)


class BadStart:
    def __init__(self):
        raise OSError("no licence")

    def fit(self, X):
        pass
