"""Arrays as bytes. Only numbers are stored, so reading them can run no code."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter

import msgpack
import numpy as np

from lassolab.core import (
    Action,
    ActionKind,
    Answer,
    Exclusion,
    InputError,
    Labels,
    Points,
    PointSet,
    StudyData,
    check_labels,
    check_points,
    read_only,
)
from lassolab.core.limits import MAX_POINTS, MAX_STROKE_VERTICES
from lassolab.storage.records import (
    ActionRow,
    Contents,
    SetRow,
    TrialKey,
    check_name,
    digest,
)

_FLOAT = np.dtype("<f8")
_INTEGERS = {width: np.dtype(f"<i{width}") for width in (1, 2, 4)}


def pack_labels(labels: Labels) -> bytes:
    """Close the gaps in the clusters' numbers, and compress them as narrow integers."""
    labels = _close_gaps(labels)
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
        ids=None if ids is None else msgpack.packb(list(map(str, ids))),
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
        elapsed=row.elapsed,
        device=row.device,
        canvas=None if width is None or height is None else (width, height),
        radius=row.radius,
        others=tuple(map(int, row.others.split())),
    )


def unpack_study(contents: Contents, name: str, seed: int | None = None) -> StudyData:
    """The sets and answers to analyse: in the order of the sets, and then by code and showing."""
    sets = {row.id: row for row in contents.sets if not row.practice}
    people = {row.id: row for row in contents.participants}
    exclusions = [Exclusion(row.code, row.excluded) for row in people.values() if row.excluded]
    answers: dict[str, list[Answer]] = {each: [] for each in sets}
    for trial in contents.trials:
        person = people[trial.participant]
        if trial.practice or person.excluded:
            continue
        row = sets[trial.set]
        if trial.excluded:
            exclusions.append(Exclusion(person.code, trial.excluded, row.name, trial.showing))
        elif trial.labels is not None:
            labels = unpack_labels(trial.labels, row.n_points)
            about = person.group, trial.seconds, trial.confidence
            answers[row.id].append(Answer(row.name, person.code, trial.showing, labels, *about))
    by_person = attrgetter("participant", "showing")
    return StudyData(
        name=name,
        sets={row.name: unpack_set(row) for row in sets.values()},
        answers=tuple(each for some in answers.values() for each in sorted(some, key=by_person)),
        exclusions=tuple(
            sorted(exclusions, key=lambda e: (e.participant, e.set or "", e.showing or 0))
        ),
        seed=seed,
    )


@cache
def app_version() -> str:
    """The version of lassolab, which is recorded with what a participant does."""
    from importlib.metadata import version

    return version("lassolab")


def _used_names(names: Sequence[str], labels: Labels | None) -> list[str]:
    """The names of the classes that are left when `pack_labels` has closed the gaps."""
    if labels is None or not names:
        return []
    return [names[i] if i < len(names) else "" for i in np.unique(labels[labels >= 0]).tolist()]


def _close_gaps(labels: Labels) -> Labels:
    """Number the clusters 0, 1, … in the order of their present numbers."""
    shifted = labels.astype(np.intp) + 1
    if shifted.max(initial=0) > len(labels) + 1000:  # keeps the lookup table small
        shifted = np.unique(np.append(shifted, 0), return_inverse=True)[1][:-1]
    used = np.bincount(shifted, minlength=1) > 0
    used[0] = True
    return (np.cumsum(used, dtype=np.int32) - 2).take(shifted)
