"""Choose a method's parameters against people, and score that choice on sets that had no say."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lassolab.algorithms.methods import MethodLike, named_methods
from lassolab.algorithms.running import run_tasks
from lassolab.algorithms.spec import KNOWN_K
from lassolab.algorithms.tasks import Outcome
from lassolab.analysis.comparing import by_person
from lassolab.analysis.narrowing import describe_time_outs, narrow
from lassolab.analysis.outcomes import outcome_notes, reference_answers, set_tasks
from lassolab.analysis.ranking import RANGES, SIGNS
from lassolab.analysis.uncertainty import Bootstrap
from lassolab.core import Answer, Clustering, Floats, InputError, Progress, StudyData, silent, track
from lassolab.core.parameters import SEED, check_parameter, one_of, whole
from lassolab.core.words import counted

TUNED, DEFAULTS, DIFFERENCE = "tuned", "defaults", "difference"

_MOST_SETTINGS = 10_000
_MOST_LABELS = 250_000_000  # settings times points, as every result is kept
_CUT_SHORT = "A limit stopped the defaults on some sets, so the comparison with them is not fair."


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` found. Every score in it is from sets that had no say in the setting.

    Attributes
    ----------
    summary : DataFrame
        The rows "tuned", "defaults" and their paired "difference", each with ``ce``, ``ari`` and
        their 95% intervals in ``_low`` and ``_high``.
    sets : DataFrame
        For each ``set``: its ``fold``, the ``setting`` that the other folds chose, its ``ce`` and
        ``ari`` with that, and ``default_ce`` and ``default_ari``.
    best_params, best_spec
        The setting to use on new data, chosen on all sets, as a dict and as text.
    notes : list of str
        The conclusion, and then what its reader must be told.

    Examples
    --------
    >>> from lassolab.analysis import example_study, tune
    >>> tune(example_study(), "kmeans", {"k": [1, 2, 12]}).best_spec
    'kmeans:k=2'
    """

    summary: pd.DataFrame
    sets: pd.DataFrame
    best_params: dict[str, Any]
    best_spec: str
    notes: list[str]


def tune(
    data: StudyData,
    algorithm: MethodLike,
    grid: Mapping[str, Iterable[Any]],
    *,
    folds: int = 5,
    measure: str = "ce",
    against: str = "people",
    random_state: int = 0,
    progress: Progress = silent,
    **running: Any,
) -> Tuning:
    """Search a grid of parameters, with cross-validation by set.

    Each fold's sets are scored with the setting that did best on the other folds. Of equally good
    settings, the first wins.

    Parameters
    ----------
    data
        A study with answers on two sets or more.
    algorithm : str, estimator or callable
        A method, as in `score`. As given, it is the "defaults" to beat.
    grid : dict
        Each parameter's values. Every combination is tried.
    folds : int
        The number of folds, or of sets if there are fewer.
    measure : {"ce", "ari"}
        What the choice is by.
    against, random_state, progress, **running
        As in `score`.

    Examples
    --------
    >>> from lassolab.analysis import example_study, tune
    >>> found = tune(example_study(), "kmeans:k=1", {"k": [1, 2, 12]})
    >>> dict(zip(found.summary["method"], found.summary["ce"].round(3).tolist()))
    {'tuned': 0.25, 'defaults': 0.625, 'difference': -0.375}
    """
    check_parameter("folds", folds, whole(2))
    check_parameter("measure", measure, one_of(*SIGNS))
    check_parameter("random_state", random_state, SEED)
    data = narrow(data)
    references = reference_answers(data, against)
    if len(references) < 2:
        raise InputError(f"Tuning needs two sets, one to hold out. {data.name} has answers on one.")
    [(name, base)] = named_methods([algorithm]).items()
    settings = _settings(grid, sum(len(data.sets[each].points) for each in references))
    methods = named_methods([base.with_params(params) for params in settings])
    specs = list(methods)

    tasks = set_tasks(data, list(references), against, random_state)
    name = f"{name}, as given"
    outcomes = run_tasks(methods | {name: base}, tasks, progress=progress, **running)
    if all(each[spec].clustering is None for each in outcomes.values() for spec in specs):
        reason = next(iter(outcomes.values()))[specs[0]].reason
        raise InputError(f"No setting has a result on any set. {specs[0]}: {reason}")

    gains = np.array([
        SIGNS[measure] * _by_person(references[each], outcomes[each], specs, measure).mean(axis=1)
        for each in track(references, "Scoring settings", progress)
    ])  # fmt: skip
    fold_of = np.random.default_rng(random_state).permutation(len(references)) % folds
    choices = {fold: specs[_best(gains[fold_of != fold])] for fold in set(fold_of.tolist())}
    sets = pd.DataFrame({"set": list(references), "fold": fold_of + 1})
    sets["setting"] = [choices[fold] for fold in fold_of.tolist()]
    summary, sets = _held_out(sets, references, outcomes, name, random_state)

    best = _best(gains)
    is_cut_short = any(each[name].at_limit for each in outcomes.values())
    conclusion = _CUT_SHORT if is_cut_short else _conclusion(summary, measure)
    notes = [conclusion, *_caveats(outcomes, name, sets)]
    notes += describe_time_outs(data) if against == "people" else []
    return Tuning(summary, sets, settings[best], specs[best], notes)


def _settings(grid: Mapping[str, Iterable[Any]], points: int) -> list[dict[str, Any]]:
    if not (isinstance(grid, Mapping) and grid):
        raise InputError("The grid must give a parameter's values, such as {'k': [2, 3, 4]}.")
    values = {}
    for key, given in grid.items():
        listed = [given] if isinstance(given, str) or not np.iterable(given) else given
        values[key] = [each.item() if isinstance(each, np.generic) else each for each in listed]
        if not values[key]:
            raise InputError(f"The grid has no value for {key}.")
    count = math.prod(map(len, values.values()))
    if count > (most := min(_MOST_SETTINGS, _MOST_LABELS // max(1, points))):
        raise InputError(f"The grid has {count:,} settings. These sets allow at most {most:,}.")
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def _by_person(
    answers: Sequence[Answer], outcomes: Mapping[str, Outcome], names: Sequence[str], measure: str
) -> pd.DataFrame:
    """No result counts as no cluster found, or failing on hard sets would pay."""
    nothing = Clustering([], len(answers[0].labels))
    results = (outcomes[name].clustering for name in names)
    return by_person(answers, [nothing if each is None else each for each in results], measure)


def _best(gains: Floats) -> int:
    """The column with the best mean. An ARI is missing where clusters overlap, and that loses."""
    return int(np.nan_to_num(gains, nan=-1).mean(axis=0).round(12).argmax())


def _held_out(
    sets: pd.DataFrame,
    references: Mapping[str, list[Answer]],
    outcomes: Mapping[str, Mapping[str, Outcome]],
    defaults: str,
    random_state: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The summary, and the table of sets with its scores."""
    bootstrap = Bootstrap(random_state)
    has_defaults = any(each[defaults].clustering is not None for each in outcomes.values())
    summary = pd.DataFrame({"method": [TUNED, DEFAULTS, DIFFERENCE]})
    for measure in SIGNS:
        both = pd.concat(
            _by_person(references[name], outcomes[name], [setting, defaults], measure)
            for name, setting in zip(sets["set"], sets["setting"], strict=True)
        )
        tuned, usual = both.iloc[0::2].to_numpy(), both.iloc[1::2].to_numpy()
        if not has_defaults:
            usual = np.full_like(usual, np.nan)
        least, most = RANGES[measure]
        summary[[measure, f"{measure}_low", f"{measure}_high"]] = [
            np.clip(bootstrap.mean(tuned), least, most),
            np.clip(bootstrap.mean(usual), least, most),
            np.clip(bootstrap.mean(tuned - usual), least - most, most - least),
        ]
        for column, table in (measure, tuned), (f"default_{measure}", usual):
            sets = sets.assign(**{column: pd.DataFrame(table).mean(axis=1)})
    return summary, sets


def _conclusion(summary: pd.DataFrame, measure: str) -> str:
    difference = summary.set_index("method").loc[DIFFERENCE]
    if math.isnan(difference[measure]):
        return "The method has no result with its defaults, so there is nothing to compare with."
    gains = SIGNS[measure] * difference[[f"{measure}_low", f"{measure}_high"]].astype(float)
    if (gains > 0).all():
        return "On held-out sets, tuning beats the defaults."
    if (gains < 0).all():
        return "On held-out sets, the defaults beat tuning."
    return "These sets cannot tell whether tuning beats the defaults: the interval includes 0."


def _caveats(
    outcomes: Mapping[str, Mapping[str, Outcome]], defaults: str, sets: pd.DataFrame
) -> list[str]:
    used = {
        name: {TUNED: outcomes[name][setting], DEFAULTS: outcomes[name][defaults]}
        for name, setting in zip(sets["set"], sets["setting"], strict=True)
    }
    notes = []
    for row in TUNED, DEFAULTS:
        for whose in sorted({each[row].told_k for each in used.values()} - {""}):
            notes.append(f'The row "{row}" was told {KNOWN_K[whose]} for each set.')
    if fitted := sum(each[TUNED].fitted for each in used.values()):
        notes.append(f"The model was fitted to {fitted} of these sets, which flatters both rows.")
    missing = [run for each in outcomes.values() for run in each.values() if run.clustering is None]
    if reasons := Counter(run.reason.rstrip(".") for run in missing):
        runs, reason = counted(reasons.total(), "run"), reasons.most_common(1)[0][0]
        notes.append(f"{runs} gave no result, which counts as no cluster found. Mostly: {reason}.")
    if stopped := sum(run.at_limit for run in missing):
        notes.append(
            f"The time or memory limit stopped {counted(stopped, 'run')}, so a higher one may "
            "change both the choice and the scores."
        )
    return [*notes, *outcome_notes(used)]
