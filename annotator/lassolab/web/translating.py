"""From the page's messages to the events of the rules."""

import hashlib
import threading
from dataclasses import replace

import numpy as np
from cachetools import LRUCache, cached

from lassolab.annotator.tools import Stroke, Tools
from lassolab.annotator.view import Scatter
from lassolab.core import Action, ActionKind, Points
from lassolab.storage import ConflictError
from lassolab.study.participation import events
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.state import SessionState
from lassolab.study.participation.trial import Trial, TrialState
from lassolab.web import messages
from lassolab.web.limits import MAX_SERVED_POINTS

_CACHED_POINTS = 12 * MAX_SERVED_POINTS


@cached(
    LRUCache(_CACHED_POINTS, getsizeof=lambda scatter: len(scatter.order)),
    key=lambda trial: (trial.key.set, trial.mirrored, trial.rotation),
    lock=threading.Lock(),
)
def scatter_of(trial: Trial) -> Scatter:
    """A set as a trial shows it. The page knows its points by this order and these units alone."""
    # A file's order often follows its classes. This seed cannot be known without that order.
    seed = int.from_bytes(hashlib.sha256(trial.points.tobytes()).digest())
    return Scatter(trial.to_view(trial.points), seed)


def event_of(message: messages.PageEvent, state: SessionState) -> events.Event:
    """The event that a message stands for, given how far the person is."""
    match message:
        case messages.Acted():
            return events.Act(message.trial, message.number, _action_of(message, state))
        case messages.Noted():
            return events.Note(message.trial, message.kind, message.elapsed, _view(message, state))
        case messages.Showed():
            return events.Show(message.trial, events.Display(**dict(message.display)))
        case messages.Continued():
            return events.Continue(message.page, message.trial, message.seconds)
        case messages.Finished():
            return events.Finish(message.trial, message.number, message.elapsed)
        case messages.Rated():
            return events.Rating(message.trial, message.confidence)
        case messages.Answered():
            return events.Answers(message.answers)


def tools_of(hand: messages.Hand, current: TrialState) -> Tools:
    """The page's tools, as they stand now."""
    return Tools(current.trial.settings.tools, hand.tool, hand.instrument, chosen_by(hand, current))


def chosen_by(hand: messages.Hand, current: TrialState) -> int | None:
    """The chosen cluster, after the actions whose outcome the page had not heard of."""
    clusters = current.labeling.clusters
    unheard = [action.cluster for action in reversed(current.actions[hand.since :])]
    wanted = *unheard, hand.chosen, *clusters[-1:]
    return next((cluster for cluster in wanted if cluster in clusters), None)


def stroke_of(path: messages.PagePath, trial: Trial, device: str = "") -> Stroke:
    """A stroke in the set's own coordinates."""
    if path.is_too_long(len(trial.points)):
        raise Refusal("The stroke is too long.")
    vertices = _to_set(np.array([path.x, path.y]).T, trial)
    radius = path.radius and path.radius * scatter_of(trial).span
    return Stroke(vertices, np.array(path.times), device, path.erases, radius)


def _action_of(message: messages.Acted, state: SessionState) -> Action:
    current, gesture = state.current, message.gesture
    if current is None or message.trial != state.index:
        return Action(ActionKind.UNDO)  # the rules then go by its number alone
    stroke = gesture.stroke and stroke_of(gesture.stroke, current.trial, gesture.device)
    if message.number < len(current.actions):
        # It was judged against an earlier picture, so only the gesture can be compared.
        stored = current.actions[message.number]
        if stroke and np.array_equal(stored.vertices, stroke.vertices):
            return stored
        if stored.kind == gesture.edit and not len(stored.vertices):
            return stored
        raise ConflictError(state.settings.say("continued_elsewhere"))
    tools = tools_of(gesture.hand, current)
    if stroke:
        action: Action | None = tools.action_of(stroke, current.labeling)
    else:
        action = tools.action_of_button(gesture.edit or "", current.labeling, gesture.device)
    if action is None:
        raise Refusal(f"There is nothing to {gesture.edit}.")
    return replace(action, elapsed=message.elapsed, canvas=message.canvas)


def _view(message: messages.Noted, state: SessionState) -> events.Zoom | None:
    if message.view is None or state.current is None:
        return None
    focus = message.view.focus
    x, y = _to_set(np.array([[focus.x, focus.y]]), state.current.trial)[0].tolist()
    return events.Zoom(message.view.zoom, x, y)


def _to_set(places: Points, trial: Trial) -> Points:
    scatter = scatter_of(trial)
    return trial.to_set(np.ascontiguousarray(places) * scatter.span + scatter.middle)
