"""What the page says, on studies whose answers can be worked out by hand."""

import csv
import re
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from lassolab.core import Exclusion, InputError, PointSet, StudyData
from tests.analysis.studies import FOUR, HALVES, NOTHING, ONE, answer, study, study_of
from tests.report.pages import AWKWARD, SPECS


class Taught(BaseEstimator):
    """A model that has seen the answer."""

    def fit(self, X):
        self.labels_ = FOUR
        return self

    def fit_predict(self, X):
        return FOUR

    def was_fitted_to(self, X):
        return True


def test_the_page_opens_with_the_ranking(report):
    # Four clusters miss half of the points of the one person in four who drew halves: CE 1/8.
    # Halves, the best floor, do so for the three others: 3/8. Three clusters miss a quarter.
    page = report(study_of(FOUR, FOUR, FOUR, HALVES))
    assert page.headline == ("kmeans:k=4 agrees best with people, and closes 100% of the gap.")
    errors = {row[1]: row[2] for row in page.rows("ranking")}
    assert [errors[name] for name in (*SPECS, "kmeans:k=2")] == ["0.125", "0.250", "0.375"]
    drawn = page.texts("ranking")
    assert drawn[drawn.index("average:k=3") + 1 :][:3] == ["0.250", "0.250 to 0.250", "50%"]
    assert "do not tell it apart from average:k=3 and a trivial answer" in page.text
    assert "With only 1 set and 4 people, the intervals say little about others." in page.text


@pytest.mark.parametrize("specs", [SPECS, SPECS[::-1]])
def test_a_difference_has_one_sign_whichever_method_is_named_first(report, specs):
    page = report(study_of(FOUR, FOUR, FOUR), specs)
    behind = {row[1]: row[3:5] for row in page.rows("ranking")}
    assert behind["average:k=3"] == ["+0.250", "0.250 to 0.250"]
    assert "the next is 0.250 behind" in page.text


def test_help_is_marked_wherever_the_method_is_shown(report):
    taught = f"{__name__}.Taught"
    page = report(study_of(FOUR, FOUR), [taught, "kmeans:k=people", "average:k=3"])
    assert page.headline.startswith(f"{taught}* and kmeans:k=people† agree best")
    assert "The best method without such help is average:k=3, at 0.250." in page.text
    assert f"among the training data of {taught}." in page.text
    assert "The number of clusters was given to kmeans:k=people." in page.text
    key = {"* fitted to sets of this study", "† told the number of clusters"}
    assert key < set(page.texts("ranking"))
    assert "* fitted to this set, which flatters it" in page.texts("sets/blobs")
    alone = report(study_of(FOUR, FOUR), [taught, "average:k=3"])
    assert alone.headline.endswith("with people, but on sets that it was fitted to.")


def test_a_method_that_loses_to_the_floor_is_not_praised(report):
    page = report(study_of(HALVES, HALVES))
    assert page.headline.endswith("but a trivial answer does at least as well.")
    assert "ahead of" not in page.text


def test_table_1_shows_each_choice_and_counts_hits(report):
    page = report(study_of(HALVES, HALVES, FOUR))
    with (page.folder / "tables/table1.csv").open() as file:
        (saved,) = csv.DictReader(file)
    row, hits = page.rows("table1")
    assert row == ["blobs", "2", *list(saved.values())[4:]]
    # The gap between the halves is five times their width, and that between blobs only twice.
    assert saved["average_dunn"] == "2"
    assert hits[1:9] == [str(int(k == "2")) for k in row[2:10]]
    assert page.html.count('class="hit') == row[2:10].count("2")


def test_a_strip_shows_families_and_each_methods_error(report):
    drawn = report(study_of(FOUR, FOUR, FOUR, HALVES)).texts("sets/blobs")
    assert drawn[1:4] == ["Consensus", "of 4 people", "4 clusters"]
    assert drawn[drawn.index("Family 2: 25%") + 1 :][:2] == ["1 of 4 people", "2 clusters"]
    assert drawn[drawn.index("k=3") + 1] == "k = 3 · CE 0.25"
    assert {"Contested points", "Davies-Bouldin", "people’s most common k: 4"} < set(drawn)


def test_groups_and_kinds_of_set(two_groups):
    assert re.search(r"adult and child differ at p < 0.05 in .* tiny clusters\.", two_groups.text)
    assert {"adult", "child", "Consistency"} < set(two_groups.texts("groups"))
    assert "Well separated 2 sets" in two_groups.text
    sections = re.findall(r'<section id="(\w+)"', two_groups.html)
    assert sections[:3] == ["indices", "groups", "kinds"]


def test_the_methods_paragraph_states_counts_exclusions_seeds_and_versions(report):
    answers = [answer("a", FOUR), answer("a", FOUR, showing=2), answer("b", NOTHING)]
    left_out = Exclusion("c", "asleep"), Exclusion("d", "asleep"), Exclusion("a", "bell", "x", 1)
    data = replace(study(answers, ["blobs", "x"]), exclusions=left_out, seed=77)
    text = report(data, random_state=5, tiny_as_outliers=True).text
    for fact in [
        "3 labelings by 2 people. They cover 1 set of 100 points",
        "No one labeled the other 1 set",
        "Repeated showings gave 1 of",
        "We kept 1 labeling with no cluster",
        "excluded 2 people (asleep: 2) and 1 trial (bell: 1)",
        "were treated as unassigned",
        "analysis was 5, and that of the study’s order of sets 77",
        f"numpy {version('numpy')}",
    ]:
        assert fact in text


def test_a_narrowed_report_says_so(report):
    data = study([answer("a", FOUR, group="adult"), answer("c", HALVES, group="child")])
    page = report(data, group="adult", max_points=40)
    assert "1 labeling by 1 person (adult: 1). They cover 1 set of 40 points" in page.text
    assert "Only the group “adult” was used. Any set of more than 40 points" in page.text


TWO_SETS = ["blobs", "other"]
DOT = {"dot": PointSet("dot", np.zeros((1, 2)))}
PILES = {"piles": PointSet("piles", np.repeat([[0.0, 0], [1, 0]], 3, axis=0))}
EDGES = {
    "one person": (study_of(FOUR), "There is no ceiling"),
    "one drew nothing": (study_of(FOUR, FOUR, NOTHING), "as the person drew no cluster"),
    "all drew nothing": (study_of(NOTHING, NOTHING), "no one drew a cluster"),
    "all drew one cluster": (study_of(ONE, ONE), "No set has two or more clusters"),
    "other people on each set": (
        study([answer("a", FOUR, group="x"), answer("b", HALVES, "other", group="y")], TWO_SETS),
        "The groups x and y labeled no set in common",
    ),
    "a set that no one saw": (study([answer("a", FOUR)], TWO_SETS), "no one labeled the set"),
    "one point": (StudyData("s", DOT, (answer("a", [0], "dot"),)), "No choice on dot"),
    "piled points": (StudyData("s", PILES, (answer("a", [0, 0, 0, 1, 1, 1], "piles"),)), "piles"),
}


@pytest.mark.parametrize(("data", "reason"), EDGES.values(), ids=EDGES)
def test_a_thin_study_gives_a_page_with_reasons(report, data, reason):
    page = report(data, ["average:k=1"])
    assert reason in page.text
    figures = [name[8:-4] for name in page.files() if name.endswith(".svg")]
    shown = " ".join([page.text, *(text for name in figures for text in page.texts(name))])
    assert not re.search(r"\b(nan|inf|None|NA)\b", shown)


def test_an_infinite_index_is_drawn(report):
    page = report(EDGES["piled points"][0], ["average:k=1"])
    assert "∞" in page.texts("sets/piles")  # Dunn's, as neither pile has a width


def test_no_people(report):
    with pytest.raises(InputError, match=r"no finished labelings"):
        report(study([]))
    page = report(study([]), against="designed")
    assert page.headline.startswith("kmeans:k=4 agrees best with the designed labels")
    assert "No one has finished a set yet." in page.text
    assert "No person gave these labels, so there is no ceiling." in page.text


def test_a_method_that_misses_a_set_is_not_ranked(report):
    data = study([answer("a", FOUR), answer("a", FOUR, "other")], TWO_SETS)
    page = report(data, [], {"mine": {"blobs": FOUR}})
    assert page.headline.startswith("No method is ranked")
    assert "mine  (1 set)" in page.texts("ranking")
    assert "no result" in page.texts("sets/other")


def test_awkward_names_stay_in_the_folder_and_in_their_cells(awkward):
    root = awkward.folder.parents[2]
    outside = [path for path in root.rglob("*") if not path.is_relative_to(awkward.folder)]
    assert outside == [root / "a", root / "a" / "b"]
    strips = {name.lower() for name in awkward.files() if name.startswith("figures/sets/")}
    assert len(strips) == len(AWKWARD)
    with (awkward.folder / "tables/people.csv").open(encoding="utf-8") as file:
        codes = {row["participant"] for row in csv.DictReader(file)}
    assert codes == {"'=1+1", *AWKWARD} - {"=1+1"}


def test_every_link_leads_to_a_file_or_place_of_the_report(awkward):
    places = {f"#{name}" for name in re.findall(r'\bid="([^"]*)"', awkward.html)}
    assert set(awkward.links) - places == awkward.files().keys() - {
        "index.html",
        "report-files.json",
    }
    assert "url(" not in awkward.html
