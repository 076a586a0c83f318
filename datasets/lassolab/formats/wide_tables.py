"""The wide layout of people's labelings: x, y, and a column for each rater."""

import logging
from collections.abc import Sequence
from typing import Unpack

import numpy as np

from lassolab.core import Answer, InputError, StudyData
from lassolab.core.arrays import close_gaps
from lassolab.formats.cells import MISSING
from lassolab.formats.label_columns import read_classes
from lassolab.formats.options import ReadOptions, listed
from lassolab.formats.point_files import chosen_sets, own_name, sets_of
from lassolab.formats.point_table import PointTable
from lassolab.formats.table_files import TableSource


def read_wide(
    path: TableSource, raters: Sequence[str] | None = None, **reading: Unpack[ReadOptions]
) -> StudyData:
    """Read a table with a row for each point, and a column of clusters for each person.

    A column ``set`` gives many sets. A person whose cells for a set are all empty or NA did not
    label it; one who put no point in a cluster has −1 throughout.

    Parameters
    ----------
    path
        A file or a DataFrame.
    raters
        The people's columns, whose names become their codes. By default, every column but the
        coordinates, an id, a set and a class.
    **reading
        The keywords of `ReadOptions`. Coordinates other than ``x`` and ``y`` need ``columns``,
        and a column that holds 0 and no unassigned point needs ``zero``.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("dots.csv").write_text("x,y,Ann,Bo\\n0,0,1,1\\n0,1,1,\\n9,9,2,1\\n")
    >>> [(each.participant, each.labels.tolist()) for each in read_wide("dots.csv").answers]
    [('Ann', [0, 0, 1]), ('Bo', [0, -1, 0])]
    """
    source = PointTable.open(path, reading)
    table = source.table
    named = reading.get("columns") or ("x" in table and "y" in table)
    if not named or len(source.coordinates()) != 2:
        raise source.ask_for_columns(f"{table.path} needs two coordinates, such as x and y.")
    places = _rater_places(source, raters)
    rows_by_set = chosen_sets(source)
    sets = sets_of(path, source, rows_by_set)
    answers = []
    for place in places:
        labels = read_classes(
            table, place, zero=reading.get("zero"), spelling=reading.get("spelling")
        ).labels
        is_filled = ~np.asarray(table.text(place).isin(MISSING))
        answers += [
            Answer(point_set.name, table.names[place], 1, close_gaps(labels[rows]))
            for point_set, rows in zip(sets, rows_by_set.values(), strict=True)
            if is_filled[rows].any()
        ]
    if not answers:
        raise InputError(f"{table.path} has no column with a person's clusters.")
    if raters is None:
        people = listed(list(dict.fromkeys(answer.participant for answer in answers)))
        notice = "%s: these columns are taken for people: %s. To choose, use --raters."
        logging.getLogger(__name__).warning(notice, table.path, people)
    return StudyData(own_name(path), {each.name: each for each in sets}, tuple(answers))


def _rater_places(source: PointTable, raters: Sequence[str] | None) -> list[int]:
    table = source.table
    if raters is None:
        taken = {*source.coordinates(), source.id_place, source.set_place, source.class_place}
        places = [p for p in table.places if p not in taken and not source.is_index(p)]
    else:
        places = table.places_of([raters] if isinstance(raters, str) else raters)
    codes = [table.names[place] for place in places]
    for place, code in zip(places, codes, strict=True):
        if not code or codes.count(code) > 1:
            raise InputError(f"{table.path}: column {place + 1} needs a person's code of its own.")
        if raters is None and table.has_fractions(place):
            raise InputError(
                f"{table.path}: {code} holds fractions, so it is no person's clusters. "
                "Name the people's columns with --raters."
            )
    filled = [place for place in places if not table.text(place).isin(MISSING).all()]
    words = [table.names[place] for place in filled if not table.is_numeric(place)]
    if raters is None and 0 < len(words) < len(filled):
        raise InputError(
            f"{table.path}: {listed(words)} holds text among columns of numbers, and may be no "
            "person's clusters. Name the people's columns with --raters."
        )
    return places
