"""Arrays as bytes. Only numbers are stored, so reading them can run no code."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import msgpack
import numpy as np
from numpy.typing import ArrayLike

from lassolab.core import (
    Action,
    ActionKind,
    Answer,
    InputError,
    Labels,
    Points,
    PointSet,
    check_labels,
    check_points,
    read_only,
)
from lassolab.core.arrays import close_gaps
from lassolab.core.limits import MAX_POINTS, MAX_STROKE_VERTICES
from lassolab.storage.records import (
    ActionRow,
    ParticipantRow,
    SetRow,
    TrialKey,
    TrialRow,
    check_name,
    check_text,
    digest,
)

_FLOAT = np.dtype("<f8")
_INTEGERS = {width: np.dtype(f"<i{width}") for width in (1, 2, 4)}


def pack_labels(labels: Labels) -> bytes:
    """Close the gaps in the clusters' numbers, and compress them as narrow integers."""
    labels = close_gaps(labels)
    top = labels.max(initial=0)
    width = 1 if top < 2**7 else 2 if top < 2**15 else 4
    return zlib.compress(labels.astype(_INTEGERS[width]).tobytes(), 1)


def unpack_labels(packed: bytes, n: int) -> Labels:
    """Undo `pack_labels` for a set of ``n`` points."""
    try:
        inflater = zlib.decompressobj()
        raw = inflater.decompress(packed, 4 * min(n, MAX_POINTS) + 1)
        if inflater.eof and len(raw) in (n, 2 * n, 4 * n):
            return read_only(np.frombuffer(raw, _INTEGERS[len(raw) // n]).astype(np.int32))
    except (zlib.error, TypeError):
        pass
    raise InputError("A labeling is damaged: it does not hold one label for each point.")


def pack_set(point_set: PointSet, position: int = 0, *, practice: bool = False) -> SetRow:
    """Check a set, and turn it into a row."""
    name = check_name(point_set.name, "A set's name")
    try:
        points = check_points(point_set.points, columns=2)
        if not 1 <= len(points) <= MAX_POINTS:
            raise InputError(f"It must have from 1 to {MAX_POINTS:,} points, not {len(points):,}.")
        labels = point_set.labels
        labels = None if labels is None else check_labels(labels, n=len(points))
        ids, original = point_set.ids, point_set.original
        original = None if original is None else check_points(original, columns=2)
        for what, values in (("ids", ids), ("original coordinates", original)):
            if values is not None and len(values) != len(points):
                raise InputError(f"It has {len(points):,} points, but {len(values):,} {what}.")
    except InputError as error:
        raise InputError(f"Set {name!r}: {error}") from error
    raw = (points + 0.0).astype(_FLOAT).tobytes()  # -0.0 and 0.0 are one coordinate
    of_points = digest(raw)
    return SetRow(
        id="s" + digest(name.encode(), of_points.encode()),
        name=name,
        digest=of_points,
        n_points=len(points),
        position=position,
        practice=practice,
        separable=point_set.separable,
        tags=";".join(point_set.tags),
        renamed_at="",
        labels=None if labels is None else pack_labels(labels),
        points=raw,
        ids=None if ids is None else _pack_ids(ids, name),
        class_names=pack_texts(_used_names(point_set.class_names, labels)),
        original=None if original is None else pack_floats(original + 0.0),
        attributes=pack_answers({key: str(value) for key, value in point_set.attributes.items()}),
    )


def unpack_set(row: SetRow) -> PointSet:
    """Undo `pack_set`."""
    points = unpack_points(row.points)
    if len(points) != row.n_points or not row.n_points:
        raise InputError(f"The points of the set {row.name!r} are damaged.")
    return PointSet(
        name=row.name,
        points=points,
        labels=None if row.labels is None else unpack_labels(row.labels, row.n_points),
        separable=row.separable,
        tags=tuple(row.tags.split(";")) if row.tags else (),
        ids=None if row.ids is None else np.array(msgpack.unpackb(row.ids), dtype=object),
        class_names=tuple(json.loads(row.class_names)),
        original=None if row.original is None else unpack_points(row.original),
        attributes=json.loads(row.attributes),
    )


def pack_answers(answers: Mapping[str, str]) -> str:
    """Answers, levels or attributes as JSON, in one spelling, so that copies compare equal."""
    return json.dumps(dict(answers), ensure_ascii=False, sort_keys=True)


def pack_texts(texts: Iterable[str]) -> str:
    """A list of names as JSON."""
    return json.dumps(list(texts), ensure_ascii=False)


def main_device(devices: Iterable[str]) -> str:
    """What most of a trial's strokes were drawn with. A tie goes to the first used."""
    counts = Counter(device for device in devices if device not in ("", "key"))
    return max(counts, key=counts.__getitem__, default="")


def pack_floats(values: Points) -> bytes:
    """Store numbers exactly."""
    return np.asarray(values, dtype=_FLOAT).tobytes()


def unpack_points(packed: bytes) -> Points:
    """Read pairs of coordinates."""
    if not isinstance(packed, bytes) or len(packed) % (2 * _FLOAT.itemsize):
        raise InputError("A list of coordinates is damaged.")
    return np.frombuffer(packed, _FLOAT).reshape(-1, 2)


def pack_action(trial: TrialKey, number: int, action: Action) -> ActionRow:
    """Turn an action into a row. SQLite would store a numpy integer as a blob."""
    if len(action.vertices) > MAX_STROKE_VERTICES:
        raise InputError(f"A stroke can have at most {MAX_STROKE_VERTICES:,} vertices.")
    width, height = (None, None) if action.canvas is None else map(int, action.canvas)
    return ActionRow(
        *trial,
        number=int(number),
        kind=action.kind.value,
        cluster=None if action.cluster is None else int(action.cluster),
        elapsed=float(action.elapsed),
        device=action.device,
        canvas_width=width,
        canvas_height=height,
        app_version=app_version(),
        vertices=pack_floats(action.vertices),
        times=pack_floats(action.times),
        radius=None if action.radius is None else float(action.radius),
        others=" ".join(str(int(cluster)) for cluster in action.others),
    )


def unpack_action(row: ActionRow) -> Action:
    """Undo `pack_action`."""
    width, height = row.canvas_width, row.canvas_height
    try:
        kind, times = ActionKind(row.kind), np.frombuffer(row.times, _FLOAT)
    except (ValueError, TypeError) as error:
        raise InputError(f"A stroke is damaged: {error}") from error
    return Action(
        kind=kind,
        cluster=row.cluster,
        vertices=unpack_points(row.vertices),
        times=times,
        elapsed=np.nan if row.elapsed is None else row.elapsed,
        device=row.device,
        canvas=None if width is None or height is None else (width, height),
        radius=row.radius,
        others=tuple(map(int, row.others.split())),
    )


def unpack_answer(trial: TrialRow, person: ParticipantRow, point_set: SetRow) -> Answer:
    """A finished trial, as the analysis sees it."""
    return Answer(
        set=point_set.name,
        participant=person.code,
        showing=trial.showing or 1,  # a check is shown once
        labels=unpack_labels(trial.labels or b"", point_set.n_points),
        group=person.group,
        seconds=trial.seconds,
        confidence=trial.confidence,
        position=trial.position,
        device=trial.device,
        timed_out=trial.timed_out,
        levels={} if trial.levels == "{}" else json.loads(trial.levels),
        dot_size=trial.dot_size,
        opacity=trial.opacity,
        plot_size=trial.plot_size,
    )


@cache
def app_version() -> str:
    """The version of lassolab, which is recorded with what a participant does."""
    from importlib.metadata import version

    return version("lassolab")


def _pack_ids(ids: ArrayLike, name: str) -> bytes:
    """An id must fit in a cell of a table, where an empty one would mean that there is none."""
    texts = [str(each).strip() for each in np.asarray(ids, object).tolist()]
    joined = check_text("".join(texts), f"An id in the set {name!r}")
    if not all(texts) or "\n" in joined or "\r" in joined:
        raise InputError(f"Set {name!r}: an id cannot be empty, or hold a line break.")
    return bytes(msgpack.packb(texts))


def _used_names(names: Sequence[str], labels: Labels | None) -> list[str]:
    """The names of the classes that are left when `pack_labels` has closed the gaps."""
    if labels is None or not names:
        return []
    return [names[i] if i < len(names) else "" for i in np.unique(labels[labels >= 0]).tolist()]
