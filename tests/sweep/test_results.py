"""A sweep's numbers, tables and plots."""

import io

import numpy as np
import pandas as pd
import pytest

from lassolab.report.sweep_figures import scaling_figure
from lassolab.study.sweep import best_and_worst, best_settings, run_sweep

RUNS = """data,dimensions,algorithm,spec,status,f1,ce
a,5,doc,x,ok,0.1,0.5
a,5,doc,x,ok,0.9,0.2
a,5,doc,x,ok,0.3,0.4
a,5,doc,y,ok,0.6,0.7
a,5,doc,lucky,ok,1.0,0.0
a,5,doc,lucky,timeout,,
a,5,doc,z,illegal,,
b,10,doc,x,crash,,
c,20,doc,x,ok,0.2,0.9
"""


@pytest.fixture
def runs():
    others = ["accuracy", "rnia", "entropy", "coverage", "clusters", "mean_dims", "cpu_seconds"]
    about = {"series": "dimensions", "points": 100, "noise": 0.1}
    return pd.read_csv(io.StringIO(RUNS)).assign(**about, **dict.fromkeys(others, 0.25))


def test_a_setting_counts_by_its_median_and_only_if_every_seed_finished(runs):
    a, b, _ = best_and_worst(runs).itertuples()
    assert (a.settings, a.finished, a.f1_max, a.f1_min) == (3, 2, 0.6, 0.3)
    assert (a.one_minus_ce_max, a.one_minus_ce_min) == pytest.approx((0.6, 0.3))
    assert (a.one_minus_rnia_max, a.one_minus_entropy_min) == (0.75, 0.75)
    assert (b.settings, b.finished) == (1, 0)
    assert np.isnan(b.f1_max)


def test_the_best_setting_depends_on_the_measure(runs):
    assert best_settings(runs)["spec"].fillna("none").tolist() == ["x", "none", "x"]
    assert best_settings(runs, by="f1")["spec"][0] == "y"


def test_a_plot_has_a_gap_where_nothing_finished(runs):
    ce, f1, finished, _ = (
        axes.lines[0] for axes in scaling_figure(best_settings(runs), "dimensions").axes
    )
    assert ce.get_xdata().tolist() == [5, 10, 20]
    np.testing.assert_allclose(ce.get_ydata(), [0.6, np.nan, 0.1])
    np.testing.assert_allclose(f1.get_ydata(), [0.3, np.nan, 0.2])
    np.testing.assert_allclose(finished.get_ydata(), [2 / 3, 0, 1])


@pytest.mark.parametrize("series", ["dimensions", "size", "noise"])
def test_a_plot_can_be_drawn_when_every_run_was_stopped(runs, series):
    best = best_settings(runs.assign(status="timeout", series=series))
    figure = scaling_figure(best, series)
    figure.savefig(io.BytesIO(), dpi=20)
    assert not figure.axes[2].lines[0].get_ydata().any()


def test_the_scores_are_the_references(reference, tmp_path):
    (tmp_path / "plan.toml").write_text("""
        [[data]]
        files = ["real/glass.arff", "dimensions/D10.arff"]
        [[algorithms]]
        name = "subclu"
        on = "glass"
        grid = { eps = 4, min_points = 8 }
        [[algorithms]]
        name = "subclu"
        on = "D10"
        grid = { eps = 10, min_points = 64 }
    """)
    ours = run_sweep(tmp_path / "plan.toml", data=reference / "subspace" / "data", workers=1)
    theirs = pd.read_csv(reference / "subspace" / "expected" / "runs.csv")
    theirs = theirs.set_index(["algorithm", "dataset"]).loc["SUBCLU"].loc[["glass", "D10"]]
    assert ours["clusters"].tolist() == theirs["clusters"].tolist()
    np.testing.assert_allclose(ours["f1"], theirs["f1"], atol=1e-4)
    np.testing.assert_allclose(1 - ours["ce"], theirs["one_minus_ce"], atol=1e-4)
    np.testing.assert_allclose(1 - ours["rnia"], theirs["one_minus_rnia"], atol=1e-4)
    assert ours["accuracy"].between(0.4, 1).all()


def test_the_quick_example(lassolab, tmp_path):
    plan, out = tmp_path / "quick.toml", tmp_path / "runs.csv"
    lassolab("sweep", plan, "--example", "quick")
    output = lassolab("sweep", plan, "--workers", 1, "--out", out).stdout
    assert "n500-d6-noise0.1: highest/lowest" in output
    assert "1 − CE" in output
    assert {file.name for file in (tmp_path / "quick-results").iterdir()} == {
        "log.jsonl", "runs.csv", "best_and_worst.csv", "best_settings.csv",
        "scaling_dimensions.png", "scaling_size.png", "scaling_noise.png",
    }  # fmt: skip
    runs = pd.read_csv(out)
    assert set(runs["status"]) == {"ok", "illegal"}
    assert runs["algorithm"].nunique() == 10

    # A row's SPEC and seed repeat its run by hand.
    run = runs[runs["algorithm"] == "proclus"].iloc[0]
    data, found, measures = (tmp_path / name for name in ("a.arff", "found.true", "measures.csv"))
    size = ("--points", run["points"], "--dimensions", run["dimensions"])
    lassolab("generate", "subspace", *size, "--out", data)
    lassolab("cluster", data, "--algorithm", run["spec"], "--seed", 0, "--out", found)
    lassolab("compare", tmp_path / "a.true", found, "--data", data, "--out", measures)
    for name in ("f1", "ce", "rnia", "entropy", "coverage", "mean_dims"):
        assert pd.read_csv(measures)[name][0] == pytest.approx(run[name])
