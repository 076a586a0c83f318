"""Reading a plan, and refusing a bad one before anything runs."""

import numpy as np
import pytest

from lassolab.core import InputError
from lassolab.study.sweep import run_sweep, write_example_plan
from tests.sweep.helpers import DATA

CLIQUE = '[[algorithms]]\nname = "clique"\n'
PROCLUS = '[[algorithms]]\nname = "proclus"\n'
MANY = str(list(range(2, 1100)))


@pytest.fixture
def listed(tmp_path):
    def list_runs(text, **options):
        (tmp_path / "plan.toml").write_text(text)
        return run_sweep(tmp_path / "plan.toml", dry_run=True, **options)

    return list_runs


MISTAKES = [
    ("time_limit = \n", "not valid TOML: Invalid value (at line 1"),
    ("", "the setting data is missing"),
    (DATA, "the setting algorithms is missing"),
    ("timelimit = 5\n" + DATA + CLIQUE, "no setting timelimit. Did you mean time_limit?"),
    ("seeds = 1\nSeeds = 2\n" + DATA + CLIQUE, "given twice"),
    ("time_limit = 0\n" + DATA + CLIQUE, "time_limit is 0"),
    ("time_limit = nan\n" + DATA + CLIQUE, "time_limit is nan"),
    ('memory_limit = "2 GB"\n' + DATA + CLIQUE, "memory_limit is '2 GB'"),
    ("[[data]]\n" + CLIQUE, "data[1]: give either files or generate"),
    ('[[data]]\nfiles = "lost.arff"\n' + CLIQUE, "data[1]: no file of points matches lost.arff"),
    ("[[data]]\ngenerate = { noise = 2 }\n" + CLIQUE, "data[1]: "),
    (f"[[data]]\ngenerate = {{ points = {MANY}, seed = {MANY} }}\n" + CLIQUE, "limit of 10,000"),
    (DATA + 'series = "time"\n' + CLIQUE, "data[1].series is 'time'"),
    (DATA + CLIQUE.replace("clique", "cliqe"), "Did you mean clique?"),
    (DATA + CLIQUE.replace("clique", "no_such.Class"), "Cannot load no_such.Class"),
    (DATA + CLIQUE + "grid = { bins = 5 }", "clique has no parameter bins. It takes: n_bins"),
    (DATA + CLIQUE + "grid = { n_bins = [] }", "grid.n_bins: the list is empty"),
    (DATA + CLIQUE + "grid = { n_bins = 2027-01-01 }", "grid.n_bins"),
    (DATA + CLIQUE + "grid = { density = [2, 3] }", "none of its settings is legal"),
    (DATA + CLIQUE + 'on = "glass"', "glass, which is no data set, tag or series"),
    (DATA + PROCLUS + "grid = { random_state = [1, 2] }", "Give the number of seeds"),
    (DATA + PROCLUS + f"grid = {{ n_clusters = {MANY}, avg_dims = {MANY} }}", "1,000,000 runs"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named(lassolab, tmp_path, text, message):
    plan = tmp_path / "plan.toml"
    plan.write_text(text)
    output = lassolab("sweep", plan, ok=False).stderr
    assert message in output
    assert str(plan) in output
    assert list(tmp_path.iterdir()) == [plan]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "workers must be"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"workers": 1, "scheduler": "anywhere"}, "not both"),
        ({"on": "glass"}, "There are: n100-d5-noise0.1"),
        ({"results": __file__}, "is a file"),
    ],
)
def test_a_bad_option_is_named(listed, options, message):
    with pytest.raises(InputError, match=message):
        listed(DATA + CLIQUE, **options)


def test_grids_multiply_and_only_random_algorithms_take_seeds(listed):
    clique = CLIQUE + "grid = { n_bins = [5, 10], density = [0.1, 0.2, 0.3] }\n"
    repeat = CLIQUE + "grid = { density = 0.1, n_bins = 5 }\n"
    proclus = PROCLUS + "grid = { avg_dims = [3, 6] }\n"
    runs = listed("seeds = 2\n" + DATA + clique + repeat + proclus)
    assert runs["status"].tolist() == ["waiting"] * 8 + ["illegal"]
    assert runs["seed"].fillna(-1).tolist() == [-1] * 6 + [0, 1, -1]
    assert runs["spec"][1] == "clique:n_bins=5,density=0.2"
    assert "at most the number of columns, 5" in runs["reason"][8]


def test_on_chooses_by_name_tag_or_series(listed):
    wide = '[[data]]\ngenerate = { points = 100, dimensions = [6, 7] }\nseries = "dimensions"\n'
    plan = DATA + 'tags = "small"\n' + wide + CLIQUE + 'on = "dimensions"\n'
    with pytest.raises(InputError, match="no algorithm runs on n100-d5"):
        listed(plan)
    plan += PROCLUS + 'seeds = 1\non = ["small", "n100-d7-noise0.1"]'
    pairs = listed(plan)[["dimensions", "algorithm"]].to_numpy().tolist()
    assert pairs == [[5, "proclus"], [6, "clique"], [7, "clique"], [7, "proclus"]]
    assert listed(plan, on="small")["dimensions"].tolist() == [5]


def test_a_file_needs_its_hidden_clusters(listed, tmp_path):
    rows = np.column_stack([np.arange(10), np.arange(10) ** 2, [-1] * 2 + [0] * 4 + [1] * 4])
    np.savetxt(tmp_path / "a[1].csv", rows, "%d", ",", header="x,y,class", comments="")
    data = '[[data]]\nfiles = "a[1].csv"\n'
    with pytest.raises(InputError, match=r"has no a\[1\].true beside it"):
        listed(data + CLIQUE)
    [run] = listed(data + 'hidden = "classes"\n' + CLIQUE).itertuples()
    assert (run.data, run.points, run.dimensions, run.noise) == ("a[1]", 10, 2, 0.2)


def test_an_example_overwrites_nothing(lassolab, tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_text("mine")
    assert "already exists" in lassolab("sweep", plan, "--example", "quick", ok=False).stderr
    assert plan.read_text() == "mine"


@pytest.mark.parametrize(("example", "n_sets"), [("scaling", 16), ("full", 23)])
def test_the_examples_cover_the_papers_data(reference, tmp_path, example, n_sets):
    write_example_plan(example, tmp_path / "plan.toml")
    runs = run_sweep(tmp_path / "plan.toml", data=reference / "subspace" / "data", dry_run=True)
    settings = runs[runs["status"] == "waiting"].groupby(["data", "algorithm"])["spec"].nunique()
    assert len(settings) == n_sets * 10
    assert settings.max() <= 120
    series = runs.groupby("series")["data"].nunique()
    assert series[["dimensions", "size", "noise"]].tolist() == [7, 5, 4]


def test_settings_may_be_in_any_letter_case(listed):
    plan = 'Seeds = 2\n[[DATA]]\nGenerate = { Points = 90 }\n[[Algorithms]]\nName = "DOC"\n'
    runs = listed(plan)
    assert runs[["points", "algorithm", "seed"]].to_numpy().tolist() == [
        [90, "doc", 0],
        [90, "doc", 1],
    ]


def test_a_plan_can_name_a_function_but_not_a_module_that_exits(listed, tmp_path, monkeypatch):
    table = '[[algorithms]]\nname = "tests.methods.own.halves"\ngrid = { at = [1, 2] }\n'
    assert listed(DATA + table)["status"].tolist() == ["waiting"] * 2
    (tmp_path / "leaves.py").write_text("raise SystemExit(0)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"Cannot load leaves\.f: it called sys\.exit\(0\)"):
        listed(DATA + '[[algorithms]]\nname = "leaves.f"\n')
