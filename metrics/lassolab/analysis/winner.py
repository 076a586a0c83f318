"""Whether a ranking has a winner. None is claimed without evidence."""

from typing import NamedTuple

import pandas as pd

from lassolab.analysis.ranking import ENOUGH_TO_RESAMPLE, method_tables
from lassolab.analysis.scoring import Scores
from lassolab.analysis.uncertainty import Bootstrap
from lassolab.core.words import counted, listed


class Verdict(NamedTuple):
    """What a ranking shows.

    Attributes
    ----------
    sentence
        The conclusion, in plain words.
    winner
        The method that paired intervals put ahead of every other one and of the floors, if any.
    beats_floor
        Whether they put the first-ranked method ahead of the floors.
    """

    sentence: str
    winner: str | None = None
    beats_floor: bool = False


def verdict(scores: Scores, ranking: pd.DataFrame) -> Verdict:
    """Say what the paired differences from the first-ranked method allow, and no more.

    Parameters
    ----------
    scores, ranking
        From `score` and `rank`.

    Examples
    --------
    >>> from lassolab.analysis import example_study, rank, score
    >>> scores = score(example_study(), ["kmeans:k=4"])
    >>> verdict(scores, rank(scores)).sentence
    'No winner: kmeans:k=4 does no better than a trivial answer.'
    """
    ranked = ranking.dropna(subset="rank")
    if ranked.empty:
        return Verdict("No method is ranked, as none but the floors has a result on every set.")
    first, floors = ranked.iloc[0], ranking[ranking["role"] == "floor"].dropna(subset="ce")
    name, whom = first.method, "people" if scores.against == "people" else "the designed labels"
    behind = behind_first(scores, ranking).set_index("method")
    if (behind["behind"][floors["method"]] < 1e-12).any():
        who = f"{name} does no" if len(ranked) == 1 else "no method does"
        return Verdict(f"No winner: {who} better than a trivial answer.")
    if scores.against == "people" and scores.people < ENOUGH_TO_RESAMPLE:
        people = counted(scores.people, "person is", "people are")
        return Verdict(f"No winner: {people} too few to tell.")
    clear = behind["behind_low"] > 1e-12
    if not clear[floors["method"]].all():
        return Verdict(f"No winner: these data do not tell {name} from a trivial answer.")

    sets = len(scores.outcomes)
    scope = ""
    if sets < ENOUGH_TO_RESAMPLE:
        scope = " on this set" if sets == 1 else f" on these {sets} sets"
    if close := [method for method in ranked["method"][1:] if not clear[method]]:
        sentence = f"No single winner: these data do not tell {name} from {listed(close)}."
        return Verdict(sentence, beats_floor=True)
    if first.fitted_sets:
        sentence = f"{name} comes closest to {whom}, but on sets that it was fitted to."
        return Verdict(sentence, beats_floor=True)
    told = ", when told the number of clusters" if first.told_k else ""
    if len(ranked) == 1:
        sentence = f"{name} is closer to {whom} than any trivial answer{scope}{told}."
        return Verdict(sentence, winner=name, beats_floor=True)
    return Verdict(f"{name} agrees best with {whom}{scope}{told}.", winner=name, beats_floor=True)


def behind_first(scores: Scores, ranking: pd.DataFrame) -> pd.DataFrame:
    """How far each method's CE is ``behind`` the first-ranked one's, with a paired interval."""
    tables, bootstrap = method_tables(scores.with_bounds, "ce"), Bootstrap(scores.random_state)
    rows = []
    if len(ranked := ranking.dropna(subset="rank")):
        first = tables.pop(ranked["method"].iloc[0])
        rows = [(method, *bootstrap.mean(table - first)) for method, table in tables.items()]
    columns = ["behind", "behind_low", "behind_high"]
    return pd.DataFrame(rows, columns=["method", *columns]).astype(dict.fromkeys(columns, float))
