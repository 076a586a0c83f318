"""Carry what a model of version 1 learned from its user's people over to today's model.

Version 1 judged pairs of small groups, and dots, by features that are no longer measured. So the
probe file holds some thousands of choices from generated scenes, each described in both versions'
features, with the answer of the model that version 1 shipped. Wherever a user's model answers
otherwise, today's shipped model is taught to differ in the same way.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Examples, Network, Schedule
from lassolab.algorithms.perceptual.records import Rows
from lassolab.core import Floats

PROBES = Path(__file__).with_name("version_1_probes.npz")
PAIR_FEATURES, DOT_FEATURES = 153, 39
_SHIPPED_LEAN = 0.4
_LEAST_CHANGE = 0.02
_SCHEDULE = Schedule(300, 0.002, noise=0)


class Version1(NamedTuple):
    """Its networks for pairs and for dots, and the mix of its threshold, which it called lean."""

    pairs: Sequence[Network]
    dots: Sequence[Network]
    lean: float


def from_version_1(old: Version1, shipped: Model) -> Model:
    """The shipped model, changed as ``old`` was changed from the one that was shipped then."""
    with np.load(PROBES) as file:
        probes = {name: values.astype(np.float32) for name, values in file.items()}
    mean = probes["mean_in_scene"]
    joins = _centred(_answers(old.pairs, probes["old_pair_rows"]), mean, old.lean)
    more_joined = joins - _centred(probes["old_pair_answers"], mean, _SHIPPED_LEAN)
    more_kept = _answers(old.dots, probes["old_dot_rows"]) - probes["old_dot_answers"]
    return replace(
        shipped,
        merge=tuple(_changed(each, probes["merge_rows"], more_joined) for each in shipped.merge),
        keep=_changed(shipped.keep, probes["keep_rows"], more_kept),
    )


def _answers(networks: Sequence[Network], rows: Rows) -> Floats:
    return np.asarray(np.mean([network.predict_proba(rows) for network in networks], axis=0))


def _centred(probabilities: Floats | Rows, mean: Rows, lean: float) -> Floats:
    """Shift the odds so that version 1's threshold for joining falls at one half."""
    threshold = np.clip(mean + lean * (0.5 - mean), 0.01, 0.99)
    return np.asarray(expit(logit(probabilities) - logit(threshold)), np.float64)


def _changed(network: Network, rows: Rows, changes: Floats) -> Network:
    if np.abs(changes).max() < _LEAST_CHANGE:
        return network
    shares = np.clip(network.predict_proba(rows) + changes, 0, 1)
    # The few probes that were answered otherwise must not be drowned by the rest.
    examples = Examples(rows, shares, 0.1 + changes**2)
    return network.trained(examples, _SCHEDULE, np.random.default_rng(0))
