"""Sweeps: data sets × algorithms × parameter grids, each run under limits, and resumable."""

import lazy_loader

# The names are listed in __init__.pyi. Workers import this package, and need none of them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
