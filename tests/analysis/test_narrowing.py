from dataclasses import replace

import pytest

from lassolab.analysis import Agreement, breakdown, example_study, narrow, rank, score, split
from lassolab.analysis.ranking import notes
from lassolab.core import InputError
from tests.analysis.studies import FOUR, HALVES, NOTHING, SPECKS, answer, grouped, study


def test_narrowing_by_group_size_of_cluster_and_points():
    data = grouped([FOUR], [SPECKS])
    (child,) = narrow(data, group="child", tiny_as_outliers=True).answers
    assert child.labels.tolist() == [-1] * 4 + FOUR[4:].tolist()
    small = narrow(data, max_points=30)
    assert small.answers[0].labels.tolist() == small.sets["blobs"].labels.tolist()
    assert len(small.sets["blobs"].points) == 30


def test_timed_out_trials_are_left_out_by_default_and_counted():
    data = study([answer("a", FOUR), answer("b", NOTHING, timed_out=True)])
    scores = score(data, ["singletons"])
    assert scores.rows[["participant", "ari"]].to_numpy().tolist() == [["a", 0]]
    assert "Left out 1 trial that timed out." in notes(scores, rank(scores))
    assert Agreement(data).table()["people"].tolist() == [1]

    kept = score(narrow(data, keep_timed_out=True), ["singletons"])
    assert kept.rows["timed_out"].tolist() == [False, True]
    assert any(note.startswith("Kept 1 trial that timed out") for note in notes(kept, rank(kept)))


def test_a_study_of_nothing_but_time_outs_says_so():
    with pytest.raises(InputError, match="only 1 trial that the time limit ended"):
        score(study([answer("a", NOTHING, timed_out=True)]))


def test_a_second_try_after_a_time_out_is_no_first_showing():
    data = study([answer("a", NOTHING, timed_out=True), answer("a", FOUR, showing=2)])
    assert narrow(data, first_showing=True).answers == ()


def test_first_showings_keep_every_level():
    data = example_study()
    assert len(narrow(data, first_showing=True).answers) == len(data.answers)


def test_a_level_or_a_column_of_the_sets_narrows_and_splits():
    data = example_study()
    part = narrow(data, levels={"size": "small", "shape": "tall"})
    assert {(each.set, each.levels["size"]) for each in part.answers} == {("tall", "small")}
    assert (list(part.sets), len(part.answers)) == (["tall"], 12)
    assert {value: list(part.sets) for value, part in split(data, "set_shape").items()} == {
        "tall": ["tall"],
        "wide": ["wide"],
    }


def test_results_break_down_by_a_column_of_the_sets_in_the_order_of_its_numbers():
    data = study([answer("a", FOUR, "x"), answer("a", HALVES, "y"), answer("a", FOUR, "z")], "xyz")
    columns = {"x": {"perplexity": "30"}, "y": {"perplexity": "5"}, "z": {}}
    sets = {name: replace(each, attributes=columns[name]) for name, each in data.sets.items()}
    table = breakdown(score(replace(data, sets=sets), ["kmeans:k=4"]), "perplexity")
    own = table[table["method"] == "kmeans:k=4"]
    assert own[["value", "sets", "ce"]].to_numpy().tolist() == [["5", 1, 0.5], ["30", 1, 0]]


def test_the_rows_of_score_describe_each_trial_and_set():
    trial = {"position": 3, "seconds": 8.5, "confidence": 4, "device": "pen", "dot_size": 6}
    data = study([answer("a", FOUR, levels={"size": "small"}, **trial), answer("b", FOUR)])
    first, second = score(data, ["one"]).rows.to_dict("records")
    about = {"factor_size": "small", "tags": "well separated", "tag_well_separated": True}
    assert first.items() >= (trial | about).items()
    assert (second["position"], second["factor_size"]) == (None, "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "teen"}, "Groups: 'adult', 'child'"),
        ({"levels": {"size": "huge"}}, "size is 'huge'. It is: 'large', 'small'"),
        ({"levels": {"colour": "red"}}, "named 'colour'. It has: 'group', 'size', 'shape'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        narrow(example_study(), **options)
