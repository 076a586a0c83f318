from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from lassolab import analysis
from lassolab.algorithms import Perceptual
from lassolab.algorithms.perceptual import training
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.model_file import shipped_model
from lassolab.algorithms.perceptual.network import Examples, Network, Schedule
from lassolab.analysis import fitting, fitting_folds
from lassolab.analysis.fitting import HELD_OUT
from lassolab.analysis.fitting_folds import split_sets
from lassolab.core import Answer, InputError, PointSet, StudyData
from lassolab.study import Study

FOUR = np.repeat(np.arange(4, dtype=np.int32), 12)


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(training, "ADAPTATIONS", {"strong": training.ADAPTATIONS["strong"]})
    monkeypatch.setattr(fitting_folds, "_VIEWS", 2)


def two_pairs(seed):
    centres = np.array([(0, 0), (0, 7), (12, 0), (12, 7)])
    return centres[FOUR] + np.random.default_rng(seed).normal(0, 0.4, (len(FOUR), 2))


def simulated(sets, labels=FOUR // 2):
    """Two simulated people who lump four blobs into two."""
    point_sets = {f"s{seed}": PointSet(f"s{seed}", two_pairs(seed)) for seed in range(sets)}
    answers = (Answer(name, code, 1, labels) for name in point_sets for code in "ab")
    return StudyData("study", point_sets, tuple(answers))


@pytest.fixture
def study(tmp_path, monkeypatch, lassolab):
    """Three sets, with a simulated group that lumps and one that splits."""
    monkeypatch.chdir(tmp_path)
    point = np.arange(len(FOUR))
    pd.concat(
        pd.DataFrame(two_pairs(seed), columns=["x", "y"]).assign(set=seed, point=point)
        for seed in range(3)
    ).to_csv("points.csv", index=False)
    pd.concat(
        pd.DataFrame({"set": seed, "participant": code, "showing": 1, "point": point, "cluster": k})
        for seed in range(3)
        for code, k in {"a": FOUR // 2 + 1, "b": FOUR + 1, "c": FOUR + 1}.items()
    ).to_csv("labelings.csv", index=False)
    groups = {"participant": list("abc"), "group": ["child", "adult", "adult"]}
    pd.DataFrame(groups).to_csv("participants.csv", index=False)
    lassolab("import", "study.db", ".")
    return "study.db"


def test_the_command_fits_a_group_and_the_model_carries_over(study, lassolab):
    printed = lassolab("fit", study, "child.json", "--group", "child", "--out", "cv.csv").output
    assert "With only 3 sets" in printed
    assert "do not penalise splitting" in " ".join(printed.split())
    ari = pd.read_csv("cv.csv").set_index("method")["ari"]
    assert ari[HELD_OUT] > 0.95 > 0.7 > ari["perceptual"]
    assert adjusted_rand_score(FOUR // 2, Perceptual("child.json").fit_predict(two_pairs(9))) == 1
    scored = lassolab("score", study, "--algorithm", "perceptual:model=child.json").output
    assert "was fitted to 3 of these sets" in scored
    with Study(study) as opened:
        again = opened.fit("again.json", group="child")
    assert again.set_index("method")["ari"][HELD_OUT] == ari[HELD_OUT]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study.db"], "is a database"),
        (["m.csv", "--out", "m.csv"], "cannot hold both"),
        (["m.json", "--group", "teen"], "no answers from group 'teen'"),
        (["m.json", "--source", "("], "not a regular expression"),
        (["m.json", "--source", "x"], "found in no set's name"),
    ],
)
def test_mistakes_are_named_and_write_nothing(study, lassolab, tmp_path, arguments, message):
    assert message in lassolab("fit", study, *arguments, ok=False).output
    assert not (tmp_path / "m.json").exists()


def test_a_sets_answers_have_no_say_in_its_held_out_result():
    data = simulated(3)
    changed = [replace(a, labels=FOUR % 2) if a.set == "s0" else a for a in data.answers]
    first, second = analysis.fit(data), analysis.fit(replace(data, answers=tuple(changed)))
    unmoved = (first.sets == second.sets)[["setting", "ambiguity"]].all(axis=1)
    assert unmoved.tolist() == [True, False, False]


def test_one_set_gives_a_model_and_says_that_it_is_untested():
    fit = analysis.fit(simulated(1))
    assert fit.ranking.empty
    assert "untested" in fit.notes()[-1]
    assert fit.model.fingerprints == (*shipped_model().fingerprints, Fingerprint.of(two_pairs(0)))


def test_a_study_with_nothing_to_learn_is_refused():
    with pytest.raises(InputError, match="no finished labelings"):
        analysis.fit(replace(simulated(2), answers=()))
    with pytest.raises(InputError, match="No one in study circled"):
        analysis.fit(simulated(2, np.full_like(FOUR, -1)))


def test_a_set_that_the_shipped_model_knows_forces_a_fresh_start(monkeypatch):
    knowing = replace(shipped_model(), fingerprints=(Fingerprint.of(two_pairs(0)),))
    monkeypatch.setattr(fitting, "shipped_model", lambda: knowing)
    fit = analysis.fit(simulated(2))
    assert fit.from_scratch
    assert fit.model.credits == ("study: 2 people, 2 sets",)
    assert "perceptual" not in set(fit.ranking["method"])
    assert fit.ranking.set_index("method")["ari"][HELD_OUT] > 0.45


def test_copies_and_sets_of_one_source_share_a_fold():
    sets = {f"{source}_{at}": two_pairs((ord(source), at)) for source in "abcdef" for at in (1, 2)}
    fold_of = split_sets(sets | {"g_1": 2 * sets["a_1"][::-1]}, "^[^_]+", seed=0)
    assert all(fold_of[f"{source}_1"] == fold_of[f"{source}_2"] for source in "abcdef")
    assert fold_of["g_1"] == fold_of["a_1"]
    assert sorted(np.bincount(list(fold_of.values()))) == [2, 2, 2, 3, 4]


def test_a_network_learns_a_known_curve():
    rng = np.random.default_rng(0)
    rows = rng.normal(50, 10, (2000, 2)).astype(np.float32)
    shares = 1 / (1 + np.exp(2 - abs(rows[:, 0] - rows[:, 1]) / 6))
    examples = Examples(rows, shares, np.ones(len(rows)))
    network = Network.untrained(examples, [16], rng).trained(examples, Schedule(400, 0.02), rng)
    assert np.abs(network.predict_proba(rows) - shares).mean() < 0.03


def test_sets_that_teach_nothing_do_not_stop_a_fit():
    odd = {"lone": np.zeros((1, 2)), "stacked": np.ones((5, 2)), "skipped": two_pairs(7)}
    data = simulated(1)
    sets = {**data.sets, **{name: PointSet(name, X) for name, X in odd.items()}}
    answers = [
        Answer(name, "a", 1, np.full(len(X), -(name == "skipped"), dtype=np.int32))
        for name, X in odd.items()
    ]
    fit = analysis.fit(StudyData("study", sets, (*data.answers, *answers)))
    k = fit.sets.set_index("set")["k"]
    assert k[["lone", "stacked", "s0"]].tolist() == [1, 1, 4]  # nothing else teaches s0 to lump
