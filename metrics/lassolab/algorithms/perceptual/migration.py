"""Carry what a model of version 1 learned from its user's people over to today's model.

Version 1 judged pairs of small groups, and dots, by features that are no longer measured. So the
probe file holds a few hundred generated scenes, with version 1's features for some of their pairs
and dots, and the answers of the model that version 1 shipped. Wherever a user's model answers
otherwise, today's shipped model is taught the user's answer. Nothing in the file depends on today's
features or weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from lassolab.algorithms.perceptual.hierarchy import Hierarchy
from lassolab.algorithms.perceptual.members import Memberships
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Examples, Network, Schedule, mean_logits
from lassolab.algorithms.perceptual.records import Rows
from lassolab.core import Floats, Indices, Points

PROBES = Path(__file__).with_name("version_1_probes.npz")
PAIR_FEATURES, DOT_FEATURES = 153, 39
_SHIPPED_LEAN = 0.4
_LEAST_CHANGE, _FULL_CHANGE = 0.02, 0.3  # from which a user's answer counts at all, and wholly
_SCHEDULE = Schedule(150, 0.01, batch=256)


class Version1(NamedTuple):
    """Its networks for pairs and for dots, and the mix of its threshold, which it called lean."""

    pairs: Sequence[Network]
    dots: Sequence[Network]
    lean: float


def from_version_1(old: Version1, shipped: Model) -> Model:
    """The shipped model, changed as ``old`` was changed from the one that was shipped then."""
    with np.load(PROBES) as file:
        probes = dict(file)
    scenes = np.split(probes["points"].astype(np.float64), probes["scene_ends"][:-1])
    described = [
        _describe(points, pairs, dots, shipped)
        for points, pairs, dots in zip(scenes, probes["pairs"], probes["dots"], strict=True)
    ]
    cut_rows, keep_rows = map(np.concatenate, zip(*described, strict=True))

    # Each of the old features is stored as one of 256 levels.
    pair_rows = probes["pair_lows"] + probes["pair_steps"] * probes["pair_levels"]
    dot_rows = probes["dot_lows"] + probes["dot_steps"] * probes["dot_levels"]
    answers, usual_mean = _answers(old.pairs, pair_rows), probes["mean_in_scene"]
    # The threshold rested on a scene's mean answer, which moves with the answers to its probes.
    changes = (answers - probes["pair_answers"]).reshape(len(scenes), -1)
    mean = usual_mean + np.repeat(changes.mean(axis=1), changes.shape[1])
    joined = _centred(answers, mean, old.lean)
    usually_joined = _centred(probes["pair_answers"], usual_mean, _SHIPPED_LEAN)
    return replace(
        shipped,
        cut=tuple(_taught(each, cut_rows, joined, usually_joined) for each in shipped.cut),
        keep=_taught(shipped.keep, keep_rows, _answers(old.dots, dot_rows), probes["dot_answers"]),
    )


def _describe(points: Points, pairs: Indices, dots: Indices, model: Model) -> tuple[Rows, Rows]:
    """Today's features of the merges in which pairs of points meet, and of single points."""
    scene, tree, rows = Hierarchy.of(points, model.merge_for(points))
    clusters = tree.cut(expit(mean_logits(model.cut, rows)), 0.5)
    members = Memberships.present(scene, clusters).rows
    return rows[tree.meetings(scene.dot_of[pairs])], members[scene.dot_of[dots]]


def _answers(networks: Sequence[Network], rows: Rows) -> Floats:
    return np.asarray(np.mean([network.predict_proba(rows) for network in networks], axis=0))


def _centred(probabilities: Floats, mean: Floats, lean: float) -> Floats:
    """Shift the odds so that version 1's threshold for joining falls at one half."""
    threshold = np.clip(mean + lean * (0.5 - mean), 0.01, 0.99)
    return np.asarray(expit(logit(probabilities) - logit(threshold)), np.float64)


def _taught(network: Network, rows: Rows, answers: Floats, usual: Floats) -> Network:
    changes = np.abs(answers - usual)
    if changes.max() < _LEAST_CHANGE:
        return network
    trust = np.minimum(changes / _FULL_CHANGE, 1)
    shares = trust * answers + (1 - trust) * network.predict_proba(rows)
    # The few probes that were answered otherwise must not be drowned by the rest.
    examples = Examples(rows, shares, 0.1 + changes**2)
    return network.trained(examples, _SCHEDULE, np.random.default_rng(0))
