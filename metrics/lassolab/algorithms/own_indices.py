"""Users' validity indices, whose code runs in worker processes."""

import math
import pickle
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

from lassolab.algorithms.estimators import import_object
from lassolab.algorithms.index_table import IndexLike, is_users_index, named_index
from lassolab.algorithms.spec import name_of
from lassolab.compute.workers.jobs import LOADING, Job, Record, Stage, Status
from lassolab.compute.workers.limits import Limits, why_stopped
from lassolab.compute.workers.runners import Runners
from lassolab.compute.workers.shipping import pack, seeded
from lassolab.compute.workers.worker import Meter
from lassolab.core import InputError, Labels, Points, Progress, renumber, silent
from lassolab.metrics.index import Index, Value

if TYPE_CHECKING:
    from lassolab.metrics.indices import Partitions

_Stack = tuple[Points, Labels]


def load_index(given: IndexLike) -> Index:
    """Give any index as a record. A user's is imported, and will run, in this process."""
    if not is_users_index(given):
        return named_index(given)
    code: Any = import_object(given) if isinstance(given, str) else given
    if not (isinstance(code, Index) or callable(code)):
        raise InputError(f"{given} is neither an Index nor a function of the points and labels.")
    index = code if isinstance(code, Index) else Index(name_of(code), code)
    name = given if isinstance(given, str) else index.name
    function = index.value

    def value(points: Points, labels: Labels) -> float:
        assigned = labels >= 0  # most functions would take −1 for one more cluster
        found = function(points[assigned], renumber(labels[assigned]))
        if not isinstance(found, Real):
            raise InputError(f"it returned {type(found).__name__}, and not a number")
        return float(found)

    return replace(index, name=name, value=value)


class IndexWorkers:
    """Gives records whose values come from workers, which last while `working` does."""

    def __init__(self, limits: Limits, random_state: int | None) -> None:
        self._runners, self._limits, self._seed = Runners(), limits, random_state

    @contextmanager
    def working(self) -> Iterator[None]:
        """End the workers after this block. The next value starts new ones."""
        with closing(self._runners):
            yield

    def index(self, given: IndexLike) -> Index:
        """Give any index as a record, without running a user's code in this process."""
        if not is_users_index(given):
            return named_index(given)
        code = given.value if isinstance(given, Index) else given
        name = given.name if isinstance(given, Index) else given
        name = name if isinstance(name, str) else name_of(name)
        packed = pack(name, given, [code])

        def of_stack(partitions: "Partitions") -> list[Value]:
            data = partitions.points, partitions.stack
            return list(self._run(name, packed, data, partitions.progress)["values"])

        described = self._run(name, packed, None, silent)["index"]
        return Index(value=lambda X, labels: math.nan, of_stack=of_stack, **described)

    def _run(self, name: str, packed: bytes, data: _Stack | None, progress: Progress) -> Record:
        limits = self._limits.on(0 if data is None else len(data[0]))
        job = _IndexJob(name, uuid.uuid4().hex, limits, packed, self._seed)
        record = self._runners.run(job, pickle.dumps(data), _cancels(progress))
        if record["status"] != Status.OK:
            raise InputError(f"The index {name} failed: {why_stopped(record)}")
        return record


def _cancels(progress: Progress) -> Callable[[], bool]:
    def is_cancelled() -> bool:
        try:
            progress("Waiting for an index", 0, 1)
        except CancelledError:
            return True
        return False

    return is_cancelled


@dataclass(frozen=True)
class _IndexJob(Job):
    """Load an index, and give its values for a stack of partitions if there is one."""

    index: bytes
    seed: int | None

    def run(self, data: _Stack | None, meter: Meter) -> None:
        with seeded(self.seed), meter.counting(LOADING):
            index = load_index(pickle.loads(self.index))
        plain = "name", "greater_is_better", "title", "short_title", "least_k", "is_linear"
        meter.send({"index": {field: getattr(index, field) for field in plain}})
        if data is not None:
            from lassolab.metrics.indices import Partitions

            with seeded(self.seed), meter.counting(Stage("judging")):
                meter.send({"values": Partitions(*data).values(index)})
