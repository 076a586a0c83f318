"""What the page says, on studies whose answers can be worked out by hand."""

import csv
import re
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from lassolab.core import Exclusion, InputError, PointSet, StudyData
from lassolab.report import write_report
from lassolab.study import Study
from tests.analysis.studies import FOUR, HALVES, NOTHING, ONE, answer, grouped, study, study_of
from tests.report.pages import AWKWARD, SPECS, Page


class Taught(BaseEstimator):
    """A model that has seen the answer."""

    def fit(self, X):
        self.labels_ = FOUR
        return self

    def fit_predict(self, X):
        return FOUR

    def was_fitted_to(self, X):
        return True


@pytest.fixture(scope="module")
def three_to_one(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three_to_one")
    return Page(write_report(study_of(FOUR, FOUR, FOUR, HALVES), folder, SPECS))


def test_the_page_opens_with_the_ranking_and_explains_its_words(three_to_one):
    # Four clusters miss half of the points of the one person in four who drew halves: CE 1/8.
    # Halves, the best floor, do so for the three others: 3/8. Three clusters miss a quarter.
    page = three_to_one
    errors = {row[1]: row[2] for row in page.rows("ranking")}
    assert [errors[name] for name in (*SPECS, "kmeans:k=2")] == ["0.125", "0.250", "0.375"]
    drawn = page.texts("ranking")
    assert drawn[drawn.index("average:k=3") + 1 :][:3] == ["0.250", "50%", "0.250 to 0.250"]
    assert page.headline == "No winner: 4 people are too few to tell."
    opening = page.text.partition("Ranking by clustering error")[0]
    assert "It closes" not in opening
    for term in ("CE, clustering error", "ARI, adjusted Rand index", "Floor", "Ceiling"):
        assert term in opening


@pytest.mark.parametrize("specs", [SPECS, SPECS[::-1]])
def test_a_winner_is_named_with_its_lead_whichever_method_comes_first(report, specs):
    page = report(study_of(*[FOUR] * 5), specs)
    assert page.headline == "kmeans:k=4 agrees best with people on this set."
    behind = {row[1]: row[3:5] for row in page.rows("ranking")}
    assert behind["average:k=3"] == ["+0.250", "0.250 to 0.250"]
    assert "It closes 100% of the gap (100% to 100%). The next method is 0.250 behind" in page.text
    assert page.headline in page.text.partition("Methods scored.")[2]


def test_help_is_marked_wherever_the_method_is_shown(report):
    taught = f"{__name__}.Taught"
    page = report(study_of(*[FOUR] * 5), [taught, "kmeans:k=people", "average:k=3"])
    assert "without such help is that of average:k=3, 0.250." in page.text
    assert f"among the training data of {taught}." in page.text
    assert "The number of clusters was given to kmeans:k=people." in page.text
    key = {"* fitted to sets of this study", "† told the number of clusters"}
    assert key < set(page.texts("ranking"))
    key = "* fitted to this set, which flatters it · † told the number of clusters"
    assert {key, "kmeans†", "blobs"} < set(page.texts("sets/blobs"))


def test_a_method_that_loses_to_the_floor_is_not_praised(report):
    page = report(study_of(HALVES, HALVES))
    assert page.headline == "No winner: no method does better than a trivial answer."
    assert "The next method" not in page.text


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


def test_a_strip_shows_families_and_each_methods_error(three_to_one):
    drawn = three_to_one.texts("sets/blobs")
    assert drawn[2:5] == ["Consensus", "of 4 people", "4 clusters"]
    assert drawn[drawn.index("Family 2: 25%") + 1 :][:2] == ["1 of 4 people", "2 clusters"]
    assert drawn[drawn.index("k=3") + 1] == "k = 3 · CE 0.25"
    assert {"Contested", "Davies-Bouldin", "most common: 4"} < set(drawn)


def test_the_histogram_agrees_with_the_most_common_k(report):
    many = np.arange(100) // 5
    page = report(study_of(NOTHING, NOTHING, NOTHING, HALVES, FOUR, many))
    assert {"tie: 2, 4 and 20", "20"} < set(page.texts("sets/blobs"))
    assert "counted among people who drew a cluster" in page.text
    assert page.rows("table1")[0][1] == "2 tied"
    page = report(study_of(NOTHING, NOTHING, NOTHING, HALVES, HALVES, many))
    assert {"of those who drew: 2", "12+"} < set(page.texts("sets/blobs"))


def test_groups_levels_and_kinds_of_set(simulated):
    text = simulated.text
    assert re.search(r"The groups adult and child.* more tiny clusters in child than", text)
    assert re.search(r"of size \(within people\) draw different .* more clusters in small", text)
    assert {"adult", "child", "Consistency"} < set(simulated.texts("groups"))
    assert {"WHAT EACH GROUP SAW", "AT EACH LEVEL OF SIZE"} < set(simulated.texts("sets/birds"))
    assert "drawn 1 set sampled 1 set" in text
    assert "Well separated" in text


def test_a_lack_of_people_is_not_a_lack_of_difference(report):
    text = report(grouped([HALVES] * 2, [FOUR])).text
    assert "The groups adult and child: too few people to tell whether they differ." in text


def test_the_methods_section_states_counts_exclusions_seeds_and_versions(report):
    answers = [answer("a", FOUR), answer("a", FOUR, showing=2), answer("b", NOTHING)]
    answers.append(answer("e", NOTHING, timed_out=True))
    left_out = Exclusion("c", "asleep"), Exclusion("d", "asleep"), Exclusion("a", "bell", "x", 1)
    data = replace(study(answers, ["blobs", "x"]), exclusions=left_out)
    text = report(data, random_state=5, tiny_as_outliers=True, codes=True).text
    for fact in [
        "3 labelings by 2 people. They cover 1 set of 100 points",
        "Repeated showings gave 1 of",
        "We kept 1 labeling with no cluster",
        "We left out 1 trial that timed out",
        "excluded 2 people (asleep: 2) and 1 trial (bell: 1)",
        "were treated as unassigned",
        "We scored 2 methods: ",
        "(ARI; Hubert and Arabie, 1985)",
        "Hubert and Arabie, 1985. Comparing partitions.",
        "analysis was 5.",
        f"numpy {version('numpy')}",
    ]:
        assert fact in text


def test_the_methods_section_describes_what_people_were_told_and_shown(simulated):
    for fact in [
        "instructions were: “Circle the groups of dots that you see. [picture: an example]”",
        "People in “child” saw the sets in an order that was balanced",
        "Dots were 4 to 8 device-independent pixels wide, with an opacity of 1, on a plot of 600",
        "People drew by mouse in 40 trials and touch in 40 trials.",
        "The factor size varied within people, with the levels large and small.",
        "The perceptual model that comes with lassolab was trained on simulated scenes",
    ]:
        assert fact in simulated.text


def test_an_imported_study_has_its_credit_and_no_procedure_of_ours(tmp_path):
    Study.import_data(tmp_path / "s.db", replace(study_of(FOUR, FOUR), credits=("Ann & Bo, 2020",)))
    with Study(tmp_path / "s.db") as imported:
        text = Page(imported.report(tmp_path / "report", SPECS)).text
    assert text.count("Source: Ann & Bo, 2020") == 2
    assert "collected elsewhere" in text
    assert not re.search("seed of the order|Practice", text)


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
        "The groups x and y have no set in common",
    ),
    "a set that no one saw": (study([answer("a", FOUR)], TWO_SETS), "They cover 1 set"),
    "one point": (StudyData("s", DOT, (answer("a", [0], "dot"),)), "No choice on dot"),
    "piled points": (
        StudyData("s", PILES, (answer("a", [0, 0, 0, 1, 1, 1], "piles"),)),
        "of 6 points",
    ),
}


@pytest.mark.parametrize(("data", "reason"), EDGES.values(), ids=EDGES)
def test_a_thin_study_gives_a_page_with_reasons(report, data, reason):
    page = report(data, ["average:k=1"])
    assert reason in page.text
    figures = [name[8:-4] for name in page.files() if name.endswith(".svg")]
    shown = " ".join([page.text, *(text for name in figures for text in page.texts(name))])
    assert not re.search(r"\b(nan|inf|None|NA)\b", shown)
    assert ("∞" in shown) == (data.sets is PILES)  # Dunn's index, as neither pile has a width


def test_no_people(report):
    with pytest.raises(InputError, match=r"no finished labelings"):
        report(study([]))
    page = report(study([]), against="designed")
    assert "agreement with the designed labels of 1 set" in page.text
    assert "No one has finished a set yet." in page.text
    assert "No person gave these labels, so there is no ceiling." in page.text


def test_a_method_that_misses_a_set_is_not_ranked(report):
    data = study([answer("a", FOUR), answer("a", FOUR, "other")], TWO_SETS)
    page = report(data, [], {"mine": {"blobs": FOUR}})
    assert page.headline.startswith("No method is ranked")
    assert "mine (1 set)" in page.texts("ranking")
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
    unlinked = {"index.html", "report-files.csv"}
    assert set(awkward.links) - places == awkward.files().keys() - unlinked
    assert "url(" not in awkward.html
