"""A trial, laid out for replay."""

import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lassolab.annotator.appearance import Appearance
from lassolab.annotator.labeling import Labeling, replay
from lassolab.annotator.view import Scatter, View
from lassolab.core import UNASSIGNED, Action, ActionKind, Labels, count_clusters
from lassolab.core.words import counted
from lassolab.desktop.researcher.models.overview import TrialName
from lassolab.storage.packing import unpack_labels
from lassolab.storage.reading import TrialLog
from lassolab.study.file import StudyFile
from lassolab.study.participation.station import Station
from lassolab.study.participation.trial import Trial

_DESCRIPTIONS = {
    ActionKind.LOOP: "drew a new cluster",
    ActionKind.ADD_LOOP: "added to a cluster",
    ActionKind.TRIM: "trimmed a cluster",
    ActionKind.BRUSH: "painted a new cluster",
    ActionKind.ADD_BRUSH: "painted more of a cluster",
    ActionKind.REMOVE_BRUSH: "rubbed points out",
    ActionKind.JOIN: "joined clusters",
    ActionKind.LASSO: "drew a new cluster",
    ActionKind.ADD: "added to a cluster",
    ActionKind.REMOVE: "took points out",
    ActionKind.DELETE: "deleted a cluster",
    ActionKind.CLEAR: "cleared everything",
    ActionKind.UNDO: "undid a step",
    ActionKind.REDO: "redid a step",
}
_UNTIMED_SECONDS = 0.8  # seconds for a stroke that came without times


@dataclass(frozen=True, eq=False)
class Playback:
    """Step 0 is the blank set, and step n is the picture after the nth action."""

    log: TrialLog
    scatter: Scatter  # mirrored and turned as the person saw it
    _trial: Trial
    _states: list[Labeling]
    _answer: Labels | None

    @classmethod
    def of(cls, study: StudyFile, name: TrialName) -> Self:
        log, session = study.trial_log(*name), Station(study).find(name.participant)
        row, points = log.trial, log.points
        answer = None if row.labels is None else unpack_labels(row.labels, len(points))
        trial = Trial(
            row.key,
            index=0,
            number=1,
            total=1,
            practice=row.practice,
            points=points,
            mirrored=row.mirrored,
            rotation=row.rotation,
            dot_scale=session.state.dot_scale if session else 1.0,
        )
        states = list(replay(points, log.actions))
        return cls(log, Scatter(trial.to_view(points)), trial, states, answer)

    @property
    def appearance(self) -> Appearance:
        """The dots and the plot as the person saw them, as far as that was recorded."""
        row, n_points = self.log.trial, len(self.log.points)
        return self._trial.appearance.as_recorded(
            row.dot_size, row.opacity, row.plot_size, n_points
        )

    def view(self, step: int) -> View:
        """How the picture was magnified and moved at a step."""
        whole = View(self.scatter, 0, 0)
        until = self.log.actions[step - 1].elapsed if step else -1.0
        for event in reversed(self.log.events):
            if event.zoom is not None and event.elapsed is not None and event.elapsed <= until:
                centre = np.array([[event.focus_x, event.focus_y]])
                return whole.centred(self._trial.to_view(centre), event.zoom)
        return whole

    @property
    def steps(self) -> int:
        return len(self.log.actions)

    def labels(self, step: int) -> Labels:
        """An answer that came without its strokes is shown whole."""
        if not self.steps and self._answer is not None:
            return self._answer
        return self._states[step].labels

    def strokes(self, step: int, seconds: float = np.inf) -> list[Action]:
        """The part of a step's stroke that had been drawn after some seconds, if it has one."""
        if step == 0:
            return []
        action = self.log.actions[step - 1]
        drawn = action.vertices[_times(action) <= seconds]
        return [replace(action, vertices=self._trial.to_view(drawn))]

    def duration(self, step: int) -> float:
        return float(_times(self.log.actions[step - 1]).max(initial=0))

    def describe(self, step: int) -> str:
        labels = self.labels(step)
        left = np.count_nonzero(labels == UNASSIGNED)
        state = f"{counted(count_clusters(labels), 'cluster')}, {left:,} unassigned"
        if not self.steps:
            return f"No strokes were recorded  ·  {state}"
        if step == 0:
            return f"The start  ·  {counted(self.steps, 'step')} to come"
        action = self.log.actions[step - 1]
        done = _DESCRIPTIONS[action.kind] + (f" by {action.device}" if action.device else "")
        when = "" if np.isnan(action.elapsed) else f", at {action.elapsed:.1f} s"
        return f"Step {step} of {self.steps}{when}: {done}  ·  {state}"

    def facts(self) -> str:
        trial = self.log.trial
        stops = sum(pause.kind == "resume" for pause in self.log.pauses)
        turns = ["mirrored"] if trial.mirrored else []
        if trial.rotation:
            turns.append(f"turned {trial.rotation}°")
        facts = [
            "Out of time" if trial.timed_out else "Finished" if trial.finished else "Unfinished",
            *(f"{factor}: {level}" for factor, level in json.loads(trial.levels).items()),
            trial.seconds and f"{trial.seconds:.1f} s on screen",
            trial.confidence and f"confidence {trial.confidence}",
            stops and f"resumed {counted(stops, 'time')}",
            turns and f"shown {' and '.join(turns)}, as it was seen",
        ]
        return "  ·  ".join(str(fact) for fact in facts if fact)


def _times(action: Action) -> np.typing.NDArray[np.float64]:
    if len(action.times) == len(action.vertices) and np.isfinite(action.times).all():
        return action.times
    return np.linspace(0, _UNTIMED_SECONDS, len(action.vertices))
