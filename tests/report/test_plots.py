import numpy as np
import pytest
from matplotlib.figure import Figure

from lassolab.analysis import example_study, narrow, rank, score
from lassolab.core import InputError
from lassolab.report import plot_consensus, plot_labeling, plot_ranking
from tests.analysis.studies import BLOBS, FOUR, HALVES, study, study_of


def in_data(ax, line):
    return (line.get_transform() - ax.transData).transform(line.get_xydata())


def test_a_labeling_is_drawn_in_the_points_own_coordinates():
    ax = plot_labeling(BLOBS, FOUR, Figure().subplots())
    assert np.vstack([in_data(ax, line) for line in ax.lines]) == pytest.approx(BLOBS)
    assert len({line.get_color() for line in ax.lines}) == 4


def test_each_group_has_its_own_consensus():
    for group, clusters in [("adult", 2), ("child", 4)]:
        ax = plot_consensus(narrow(example_study(), group=group), "wide", Figure().subplots())
        assert len(ax.lines) == clusters
    with pytest.raises(InputError, match="No one has labeled the set 'blobs'"):
        plot_consensus(study([]), "blobs")


def test_a_ranking_has_each_methods_error_beside_its_name(tmp_path):
    ranking = rank(score(study_of(FOUR, FOUR, FOUR, HALVES), ["kmeans:k=people", "average:k=3"]))
    ax = plot_ranking(ranking, Figure().subplots())
    names = [label.get_text() for label in ax.get_yticklabels()]
    dots = (line.get_xydata()[0] for line in ax.lines if line.get_marker() == "o")
    errors = {names[int(row)]: ce for ce, row in dots}
    assert [errors["kmeans:k=people †"], errors["floor: kmeans:k=2"]] == [0.125, 0.375]
    plot_ranking(ranking.query("role == 'method'"), ax).figure.savefig(tmp_path / "methods.png")


def test_no_points_are_refused_in_plain_words():
    with pytest.raises(InputError, match="no points"):
        plot_labeling(np.empty((0, 2)), [], Figure().subplots())
