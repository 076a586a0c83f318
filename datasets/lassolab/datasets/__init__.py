"""The built-in sets, generators of data, and the public names of the file readers and writers."""

import lazy_loader

from lassolab import formats

# The names are listed in __init__.pyi. Each loads on first use, which keeps start-up short.
_load_own, _, _own_names = lazy_loader.attach_stub(__name__, __file__)

__all__ = sorted([*_own_names, *formats.__all__])


def __getattr__(name: str) -> object:
    return getattr(formats, name) if name in formats.__all__ else _load_own(name)


def __dir__() -> list[str]:
    return __all__.copy()
