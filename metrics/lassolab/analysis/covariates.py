"""What is known of each trial and each set, as columns for a statistical model."""

from collections.abc import Sequence

import pandas as pd

from lassolab.analysis.variables import GROUP, variables
from lassolab.core import Answer, StudyData

TRIAL_KEY = ["set", "participant", "showing"]
TRIAL_COLUMNS = {
    "position": "Int64",
    "seconds": "float64",
    "confidence": "Int64",
    "device": "str",
    "timed_out": "bool",
    "dot_size": "float64",
    "opacity": "float64",
    "plot_size": "float64",
}


def covariates(data: StudyData, answers: Sequence[Answer]) -> pd.DataFrame:
    """A row for each answer: its key, the trial's columns, the factors and the set's columns.

    A set's tags stand in ``tags``, and each has a column ``tag_NAME`` that is true or false.
    """
    columns = {
        name: [getattr(answer, name) for answer in answers] for name in [*TRIAL_KEY, *TRIAL_COLUMNS]
    }
    for variable in variables(data):
        if variable is not GROUP:
            columns[variable.column] = list(map(variable.value_of, answers))
    sets = [data.sets[answer.set] for answer in answers]
    columns["points"] = [len(each.points) for each in sets]
    columns["tags"] = ["; ".join(each.tags) for each in sets]
    for tag in sorted({tag for each in sets for tag in each.tags}):
        columns[f"tag_{tag.replace(' ', '_')}"] = [tag in each.tags for each in sets]
    return pd.DataFrame(columns).astype(TRIAL_COLUMNS)
