"""What the page is told, as `page/types.js` describes it.

Every field is named here, so nothing reaches a browser by default: no name of a set, no designed
label, no later set, no level of a factor and nothing of anyone else's.
"""

import base64
from dataclasses import asdict
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lassolab.annotator.film import film
from lassolab.annotator.icons import faces
from lassolab.annotator.labeling import Labeling
from lassolab.annotator.tools import Tools, spared_by, stroke_colour
from lassolab.core.palette import look_numbers
from lassolab.storage import ConflictError
from lassolab.study.participation import steps
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.state import SessionState
from lassolab.study.participation.trial import TrialState
from lassolab.study.protocol import Settings
from lassolab.study.wording import WORDING
from lassolab.web.messages import Acted, EventsRequest, Hand, PreviewRequest
from lassolab.web.sessions import AdmissionProgress, AppliedEvents
from lassolab.web.translating import chosen_by, scatter_of, stroke_of, tools_of

Json: TypeAlias = dict[str, Any]

_BLANK = Labeling.of(np.zeros((1, 2)))


def page_settings(settings: Settings) -> Json:
    """The wording and the mode."""
    return {
        "wording": WORDING | settings.wording,
        "child_mode": settings.child_mode,
        "kiosk": settings.kiosk,
        "right_to_left": settings.right_to_left,
    }


def admission_reply(progress: AdmissionProgress) -> Json:
    """The page that a visitor sees next."""
    return {
        "settings": page_settings(progress.settings),
        "protocol": progress.version,
        "identity": progress.identity,
        "token": progress.token,
        "error": progress.refusal if progress.step else "",
        "step": _admission_step(progress),
    }


def events_reply(applied: AppliedEvents, request: EventsRequest) -> Json:
    """How many events are on disk, and where that leaves the person."""
    state, problem = applied.state, applied.problem
    current = state.current if isinstance(state.step, steps.Draw | steps.Rate) else None
    is_new = current is not None and request.has_trial != state.index
    return {
        "accepted": applied.accepted,
        "problem": problem and _problem(problem),
        "code": state.code,
        "step": _step(state),
        "settings": None if request.has_wording else page_settings(state.settings),
        "trial": _trial(state, current) if current and is_new else None,
        "saved": current and _saved(current, _last_hand(request)),
    }


def preview_reply(current: TrialState, request: PreviewRequest) -> Json:
    """The colour of a stroke so far, and the labels on the page of what it would leave alone."""
    stroke = stroke_of(request.stroke, current.trial)
    action = tools_of(request.hand, current).action_of(stroke, current.labeling)
    clusters = current.labeling.clusters
    return {
        "colour": stroke_colour(action.cluster) if action.cluster is not None else None,
        "spared": [clusters.index(cluster) + 1 for cluster in spared_by(action)],
    }


def _admission_step(progress: AdmissionProgress) -> Json:
    match step := progress.step:
        case steps.Agree():
            return {"name": step.kind, "html": progress.protocol.html(step.text)}
        case steps.Questions():
            return _questions(step, progress.settings)
        case steps.Declined():
            return {"name": step.name, "code": step.code, "url": step.url}
        case steps.TooSmall():
            return {"name": step.name}
        case steps.AskGroup():
            return {"name": "welcome", "groups": step.groups}
    if progress.enrolled:
        return {"name": "enrolled"}
    if progress.refusal:
        return {"name": "refused", "text": progress.refusal}
    return {"name": "welcome", "groups": []}


def _step(state: SessionState) -> Json:
    match step := state.step:
        case steps.Instructions():
            return {"name": step.name, "trial": step.trial, **_instructions(state)}
        case steps.Rate():
            return {"name": step.name, "trial": step.trial, "faces": faces(step.steps)}
        case steps.Questions():
            return _questions(step, state.settings)
        case steps.Debrief():
            return {"name": step.name, "html": state.protocol.html(step.text)}
        case steps.Thanks():
            return {"name": step.name, "code": step.code, "url": step.url}
    return {"name": step.name, "trial": step.trial}


def _instructions(state: SessionState) -> Json:
    settings = state.settings_of(state.index)
    return {
        "html": state.protocol.html(settings.instructions) if settings.instructions else "",
        "film": _film(settings.tools) if settings.child_mode else None,
    }


@cache
def _film(tools: tuple[str, ...]) -> Json:
    return asdict(film(tools))


def _questions(step: steps.Questions, settings: Settings) -> Json:
    questions = [
        {
            "name": question.name,
            "text": question.text,
            "choices": question.choices,
            "required": question.required,
            "range": settings.range_hint(question),
            "negative": (question.min or 0) < 0,
        }
        for question in step.questions
    ]
    return {"name": step.name, "questions": questions}


def _problem(problem: Exception) -> Json:
    """Only a message from the protocol's wording is passed on, as others may name the file."""
    return {
        "kind": "conflict" if isinstance(problem, ConflictError) else "refused",
        "text": str(problem) if isinstance(problem, Refusal) and problem.key else "",
    }


def _trial(state: SessionState, current: TrialState) -> Json:
    trial, settings = current.trial, current.trial.settings
    scatter, tools = scatter_of(trial), _first_tools(settings.tools)
    return {
        "index": trial.index,
        "number": trial.number,
        "total": trial.total,
        "practice": trial.practice,
        "begun": bool(current.row.started_at),
        "zoom": settings.zoom,
        "view": _view(current),
        "time_limit": trial.time_limit,
        "x": _base64(scatter.x.astype("<f4")),
        "y": _base64(scatter.y.astype("<f4")),
        "appearance": asdict(trial.appearance),
        "tools": tools.buttons,
        "instrument": tools.instrument,
        "hints": _hints(settings.tools),
        "instructions": _instructions(state) if settings.child_mode else {"html": "", "film": None},
    }


@cache
def _first_tools(offered: tuple[str, ...]) -> Tools:
    return Tools.of(offered, _BLANK)


@cache
def _hints(offered: tuple[str, ...]) -> Json:
    return {
        tool: {each: Tools(offered, tool, each).controls(_BLANK).hint for each in offered}
        for tool in (*_first_tools(offered).buttons, "move")
    }


def _view(current: TrialState) -> Json | None:
    if current.view is None:
        return None
    view, scatter = current.view, scatter_of(current.trial)
    x, y = (current.trial.to_view(np.array([view.x, view.y])) - scatter.middle) / scatter.span
    return {"zoom": view.factor, "focus": {"x": float(x), "y": float(y)}}


def _last_hand(request: EventsRequest) -> Hand | None:
    acts = (event for event in reversed(request.events) if isinstance(event, Acted))
    return next((act.gesture.hand for act in acts), None)


def _saved(current: TrialState, hand: Hand | None) -> Json:
    labeling = current.labeling
    clusters = labeling.clusters
    # The page counts only the clusters that have dots, from 1. The last entry is for -1.
    places = np.zeros(labeling.next_cluster + 1, "u1" if len(clusters) < 256 else "<u2")
    places[clusters] = np.arange(1, len(clusters) + 1)
    labels = places.take(labeling.labels.take(scatter_of(current.trial).order))
    *looks, next_look = look_numbers(np.array([*clusters, labeling.next_cluster])).tolist()
    controls = _first_tools(current.trial.settings.tools).controls(labeling)
    offered = controls.offer.clusters if controls.offer else ()
    return {
        "count": len(current.actions),
        "elapsed": current.elapsed,
        "labels": _base64(labels),
        "clusters": clusters,
        "looks": looks,
        "next_look": next_look,
        "chosen": chosen_by(hand, current) if hand else max(clusters, default=None),
        "unassigned": labeling.n_unassigned,
        "can_finish": current.can_finish,
        "enabled": controls.enabled,
        "offer": [looks[clusters.index(cluster)] for cluster in offered],
    }


def _base64(values: NDArray[Any]) -> str:
    return base64.b64encode(values.tobytes()).decode()
