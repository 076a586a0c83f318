"""Every public function and class describes its parameters, and has an example that runs."""

import doctest
import importlib
import inspect
import re
from enum import Enum
from pathlib import Path
from typing import is_typeddict

import pytest

REFERENCE = Path(__file__).parents[1] / "docs/reference"
PACKAGES = [page.stem for page in sorted(REFERENCE.glob("*.rst"))]


def public_objects(package):
    """By name, the functions and classes that a package exports. Aliases of types are neither."""
    module = importlib.import_module(f"lassolab.{package}")
    exported = {name: getattr(module, name) for name in module.__all__}
    return {
        name: each
        for name, each in exported.items()
        if inspect.isclass(each) or inspect.isroutine(each)
    }


PUBLIC = {
    f"{package}.{name}": each
    for package in PACKAGES
    for name, each in public_objects(package).items()
}
each_public = pytest.mark.parametrize("public", PUBLIC.values(), ids=PUBLIC)


def with_bases(public):
    owners = public.__mro__ if inspect.isclass(public) else [public]
    return [owner for owner in owners if "lassolab" in owner.__module__]


@each_public
def test_parameters_are_described(public):
    if inspect.isclass(public) and issubclass(public, Exception | Enum):
        return
    text = "\n".join(inspect.getdoc(owner) or "" for owner in with_bases(public))
    headings = re.findall(r"^(\**\w+(?:, \**\w+)*)(?: : .*)?$", text, re.MULTILINE)
    described = set(re.findall(r"\w+", " ".join(headings)))
    parameters = (
        public.__annotations__ if is_typeddict(public) else inspect.signature(public).parameters
    )
    assert set(parameters) <= described


@each_public
def test_examples_run(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = vars(inspect.getmodule(public))
    bases = [each for each in with_bases(public)[1:] if each in public.__bases__]
    private_bases = [each for each in bases if each not in PUBLIC.values()]
    find = doctest.DocTestFinder().find
    examples = [test for owner in (public, *private_bases) for test in find(owner, globs=names)]
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    results = [runner.run(example) for example in examples]
    assert ">>>" in public.__doc__, "it has no example"
    assert not any(result.failed for result in results)
