"""A method is whatever can be scored: a SPEC, an estimator or a function from points to labels."""

import difflib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from lassolab.algorithms.builtin import BUILT_IN, Runner, run_estimator
from lassolab.algorithms.estimators import is_clusterer
from lassolab.algorithms.index_table import is_users_index
from lassolab.algorithms.spec import Spec, name_of, parse_spec
from lassolab.algorithms.tasks import Outcome, Task
from lassolab.core import InputError, LassolabError

# A SPEC, an estimator or a function. Estimators share no base class that a type could name.
MethodLike: TypeAlias = Any
# One method, a list of them, or a dict that names them.
Methods: TypeAlias = Any

_FAILURES = ArithmeticError, LassolabError, LookupError, RuntimeError, TypeError, ValueError


@dataclass(frozen=True, eq=False)
class Method:
    """A method as a value, which can be sent to a worker. ``code`` is a user's Python object."""

    spec: Spec
    code: Any = None

    @classmethod
    def of(cls, given: MethodLike) -> Self:
        """Read a SPEC or take an object. None of the user's code runs, nor is imported."""
        if isinstance(given, cls):
            return given
        if isinstance(given, str):
            name, params = parse_spec(given)
            return cls(Spec(name if "." in name else _built_in_name(name), params))
        if not is_clusterer(given):
            raise InputError(
                f"{given!r} is not a method. Give a SPEC such as 'kmeans:k=3', an estimator with "
                "fit or fit_predict, or a function from points to labels."
            )
        name = name_of(given)
        return cls(Spec(f"{name}()" if name in BUILT_IN else name, {}), given)

    @property
    def is_users(self) -> bool:
        """Whether it runs code that is not lassolab's, and so belongs in a worker."""
        if self.code is not None:
            return not type(self.code).__module__.startswith("lassolab.")
        choosers = (self.spec.params.get(key) for key in ("k", "index"))
        return "." in self.spec.name or any(map(is_users_index, choosers))

    def with_params(self, params: Mapping[str, Any]) -> Self:
        """The same method with more, or other, parameters."""
        return replace(self, spec=Spec(self.spec.name, {**self.spec.params, **params}))

    def prepare(self) -> Runner:
        """Load the code and check the parameters, as far as can be done without data."""
        if self.code is None and self.spec.name in BUILT_IN:
            return BUILT_IN[self.spec.name](self.spec)
        return run_estimator(self.spec, self.code)


def named_methods(methods: Methods) -> dict[str, Method]:
    """Name each method: by its key in a dict, as typed if it is a SPEC, or else by `name_of`."""
    if isinstance(methods, Mapping):
        if odd := [name for name in methods if not (isinstance(name, str) and name)]:
            raise InputError(f"A method's name must be text, not {odd[0]!r}.")
        return {name: Method.of(given) for name, given in methods.items()}
    alone = isinstance(methods, str) or is_clusterer(methods) or not isinstance(methods, Iterable)
    named: dict[str, Method] = {}
    for given in [methods] if alone else methods:
        method = Method.of(given)
        name, number = given if isinstance(given, str) else str(method.spec), 1
        while name in named and not isinstance(given, str):
            number += 1
            name = f"{method.spec} ({number})"
        named[name] = method
    return named


def guarded(run: Runner, task: Task) -> Outcome:
    """Run one of lassolab's own methods. An error becomes the reason why it has no result."""
    try:
        return run(task)
    except _FAILURES as error:
        return Outcome(None, " ".join(str(error).split()) or type(error).__name__, failed=True)


@contextmanager
def library_warnings_ignored() -> Iterator[None]:
    """scikit-learn warns of copies among the points, which are no fault, and need no action.

    The filter is the whole process's, so this goes round the threads and not inside them.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")
        yield


def _built_in_name(name: str) -> str:
    if name.lower() not in BUILT_IN:
        near = difflib.get_close_matches(name.lower(), BUILT_IN, 1)
        raise InputError(
            f"There is no algorithm {name!r}. {f'Did you mean {near[0]}? ' if near else ''}"
            f"Use one of {', '.join(BUILT_IN)}, or the import path of a class or function, such "
            "as sklearn.cluster.Birch."
        )
    return name.lower()
