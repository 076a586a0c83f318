"""The public functions and classes, which the reference lists."""

import importlib
import inspect

PACKAGES = (
    "study",
    "study.sweep",
    "analysis",
    "report",
    "algorithms",
    "metrics",
    "datasets",
    "annotator",
    "core",
)


def public_objects(package):
    """By name, the functions and classes that a package exports. Aliases of types are neither."""
    module = importlib.import_module(f"lassolab.{package}")
    exported = {name: getattr(module, name) for name in module.__all__}
    return {
        name: each
        for name, each in exported.items()
        if inspect.isclass(each) or inspect.isroutine(each)
    }
