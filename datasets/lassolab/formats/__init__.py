"""Read and write users' files: tables, ARFF, .true, clustbench and TOML."""

import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, which keeps start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
