"""Pack users' objects for a worker, and run them there so that one seed gives one result."""

import random
import site
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType

import cloudpickle
import numpy as np

from lassolab.core import InputError


def pack(name: str, whole: object, parts: Iterable[object]) -> bytes:
    """Pickle an object, lambdas included. The code of ``parts`` goes along, unless installed.

    A worker then runs what the caller holds, even if it lacks the file or that has changed.
    """
    with ExitStack() as stack:
        for module in set(filter(None, map(_own_module, parts))):
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(whole))
        except Exception as error:  # any object's own __reduce__ may raise anything
            raise InputError(
                f"{name} cannot be sent to a worker process: {error}. Put it in a module, and "
                "give its import path as text."
            ) from error


@contextmanager
def seeded(seed: int | None) -> Iterator[list[str]]:
    """Seed Python's and numpy's global generators. The list is filled with what the code warns."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 - the generator that users' code may draw from
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        warnings.simplefilter("ignore", DeprecationWarning)
        yield messages
    messages += (" ".join(str(warning.message).split()) for warning in caught)


def is_installed(file: str) -> bool:
    """Whether a source file is Python's or an installed package's, and so not the user's own."""
    folders = sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
    return any(map(Path(file).is_relative_to, folders))


def _own_module(code: object) -> ModuleType | None:
    name = getattr(code.func if isinstance(code, partial) else code, "__module__", None) or ""
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None) or ""
    if name.startswith("lassolab.") or not file.endswith(".py") or is_installed(file):
        return None
    return module
