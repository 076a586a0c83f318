import itertools
import re
import tomllib
from collections import Counter

import pytest

from lassolab.core import InputError
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import ParticipantRow
from lassolab.study.file import StudyFile
from lassolab.study.participation.order import plan_trials
from lassolab.study.participation.station import Station
from lassolab.study.protocol import Protocol, read_protocol
from tests.storage.simulated import answer, copy_of, enrol, new_study, point_sets, sql

FACTOR = '[factors.{}]\nvary = "within"\nlevels.a = {{}}\nlevels.b = {{ {} = 4 }}\n'


def plans(n_sets, people, seed=0, prefix="p", **settings):
    sets = [SetEntry(f"s{i}", f"s{i}", 5, False) for i in range(n_sets)]
    slots, made = Counter(), []
    for person in range(people):
        row = ParticipantRow(f"{prefix}{person}", "")
        place, trials = plan_trials(Protocol(**settings), seed, row, sets, slots)
        slots[place] += 1
        made.append(trials)
    return made


def orders(*arguments, **settings):
    return [[trial.set for trial in trials] for trials in plans(*arguments, **settings)]


def test_twelve_people_put_each_of_four_sets_in_each_place_three_times(tmp_path):
    study = new_study(tmp_path / "s.db", point_sets(4), order="balanced")
    for person in range(12):
        enrol(StudyFile(study.path), f"A{person}", "adults")
        if person % 5 == 0:
            enrol(study, f"C{person}", "children")
    query = """SELECT count(*) FROM trials JOIN participants ON id = participant
               WHERE "group" = 'adults' GROUP BY "set", position"""
    assert sql(study.path, query) == [(3,)] * 16


@pytest.mark.parametrize("n", [2, 3, 4, 5, 30])
def test_balance_covers_places_and_neighbours(n):
    made = orders(n, 2 * n, order="balanced")
    assert len({pair for order in made[:n] for pair in enumerate(order)}) == n * n
    neighbours = Counter(pair for order in made for pair in itertools.pairwise(order))
    assert (len(neighbours), set(neighbours.values())) == (n * (n - 1), {2})


def test_stations_do_not_all_start_alike():
    assert len({orders(4, 1, prefix=station, order="balanced")[0][0] for station in "abcdef"}) > 1


def test_copies_of_one_file_draw_their_own_first_order(tmp_path):
    master = new_study(tmp_path / "s.db", point_sets(30), order="balanced", seed=1)
    stations = [copy_of(master, tmp_path / f"{i}.db") for i in range(6)]
    assert len({enrol(each, "P01").current.trial.key.set for each in stations}) > 1


def test_a_shuffle_follows_from_the_seed_and_the_id():
    made = orders(8, 5, order="shuffled")
    assert made == orders(8, 5, order="shuffled") != orders(8, 5, seed=1, order="shuffled")
    assert len(set(map(tuple, made))) == 5


@pytest.mark.parametrize("order", ["fixed", "shuffled", "balanced"])
def test_subsets_use_every_set_equally(order):
    made = orders(7, 14, order=order, sets_per_person=3)
    assert Counter(name for each in made for name in each) == {f"s{i}": 6 for i in range(7)}
    assert all(each == sorted(each) for each in made) == (order == "fixed")


def test_only_repeats_are_mirrored_and_turned():
    for trials in plans(3, 10, order="shuffled", showings=3, mirror=True, rotate=True):
        assert len({(trial.set, trial.showing) for trial in trials}) == 9
        assert all(a.set != b.set for a, b in itertools.pairwise(trials))
        for trial in trials:
            assert trial.mirrored == (trial.showing == 2)
            assert trial.rotation in ({0} if trial.showing == 1 else {90, 180, 270})


def test_a_group_changes_only_what_it_names():
    protocol = Protocol.from_json(
        Protocol(
            instructions="Hi",
            time_limit=9,
            wording={"undo": "Zurück", "finish": "Fertig"},
            groups={"kids": {"time_limit": False, "wording": {"finish": "{Ja!}"}}},
        ).to_json()
    )
    kids = protocol.settings("kids")
    assert (kids.instructions, kids.time_limit, protocol.settings().time_limit) == ("Hi", None, 9)
    assert (kids.say("undo"), kids.say("finish")) == ("Zurück", "{Ja!}")
    assert kids.say("progress", number=4, total=30) == "4 of 30"
    with pytest.raises(InputError, match="no group 'kdis'"):
        protocol.settings("kdis")


def test_children_get_no_zoom_unless_the_protocol_says_so():
    groups = {"kids": {"child_mode": True}}
    assert [each.zoom for each in Protocol(groups=groups).all_settings()] == [True, False]
    assert Protocol(zoom=True, groups=groups).settings("kids").zoom


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('order = "balenced"', "order is 'balenced'"),
        ('instruction = "x"', "Did you mean instructions"),
        ("showings = 0", "showings"),
        ("confidence = true", "confidence"),
        ("mirror = true", "showings = 2"),
        ("sets_per_person = 31", "only 30 sets"),
        ('sets = ["nope"]', "'nope'"),
        ('practice = ["nope.csv"]', "'nope.csv'"),
        ('practice = ["eye"]\nsets = ["eye"]', "for practice"),
        ('[wording]\nfinsh = "x"', "'finsh'"),
        ('[wording]\nprogress = "{name}"', "{name}"),
        ("[groups.kids]\nchild = true", "groups.kids.child"),
        ('[[questions]]\nname = "a"\ntext = "?"\n' * 2, "listed twice"),
        ("zoom = yes", "line 1"),
        ("opacity = 0", "opacity is 0"),
        ("dot_size = 0.5", "dot_size is 0.5"),
        ('tools = ["pen"]', "tools[1] is 'pen'"),
        ("tools = []", "tools"),
        ('[factors.f]\nvary = "within"\nlevels.a = {}', "two levels"),
        (FACTOR.format("f", "dotsize"), "Did you mean dot_size"),
        (FACTOR.format("f", "confidence"), "a level can set only"),
        (FACTOR.format("f", "dot_size") + FACTOR.format("g", "dot_size"), "both set dot_size"),
        ('[[questions]]\nname = "a"\ntext = "?"\nmin = 3', "both min and max"),
        ('[[questions]]\nname = "a"\ntext = "?"\nmin = 3\nmax = 9\nbands = [7, 5]', "must rise"),
        ('[online]\ncompletion_url = "javascript:alert(1)"', "https://"),
        ('[online]\ncompletion_url = "https://example.org/{pid}"', "{id}"),
        ('practice = ["eye"]\nchecks = ["eye"]', "both for practice and a check"),
    ],
)
def test_mistakes_are_named(text, cause, tmp_path, lassolab):
    (tmp_path / "p.toml").write_text(text)
    message = lassolab("new", tmp_path / "s.db", "--protocol", tmp_path / "p.toml", ok=False).stderr
    assert "p.toml" in message
    assert cause in message
    assert not (tmp_path / "s.db").exists()


def test_an_empty_protocol_goes_straight_to_the_first_set(tmp_path):
    (tmp_path / "p.toml").touch()
    session = enrol(StudyFile.create(tmp_path / "s.db", "eye", tmp_path / "p.toml"), "A")
    assert (session.settings.instructions, session.state.n_trials) == ("", 1)


def test_practice_may_be_a_file_or_a_set_of_the_study(tmp_path):
    (tmp_path / "warm.csv").write_text("x,y\n1,2\n3,5\n")
    (tmp_path / "p.toml").write_text('practice = ["warm.csv", "set1"]')
    study = StudyFile.create(tmp_path / "s.db", point_sets(), tmp_path / "p.toml")
    study.rename_set("warm", "easy")
    assert enrol(study, "A").current.trial.points.tolist() == [[1, 2], [3, 5]]
    answer(Station(study).find("A"))
    data = study.load()
    assert [a.set for a in data.answers] == list(data.sets) == ["set0", "set2"]


def test_the_example_works_and_names_every_setting(tmp_path, lassolab):
    example = tmp_path / "p.toml"
    lassolab("new", "--example", example)
    lassolab("new", "--example", example, ok=False)
    lassolab("new", tmp_path / "s.db")
    lassolab("protocol", tmp_path / "s.db", example)
    shown = lassolab("protocol", tmp_path / "s.db").output.splitlines()
    assert {'order = "balanced"', "practice = true"} <= set(shown)
    assert read_protocol(example).settings("children").child_mode
    everything = tomllib.loads(re.sub(r"(?m)^# (?=[\w.]+ = |\[)", "", example.read_text()))
    assert {*everything, *everything["groups"]["children"], "pictures"} == {*Protocol.model_fields}
    assert Protocol(**everything).showings == 2


@pytest.mark.parametrize(
    "settings", [None, {"seed": None, "break_every": 2, "groups": {"kids": {"break_every": False}}}]
)
def test_a_protocol_that_is_shown_or_written_reads_back(tmp_path, lassolab, settings):
    lassolab("new", "--example", example := tmp_path / "example.toml")
    study = new_study(tmp_path / "s.db")
    study.set_protocol(example if settings is None else Protocol(**settings))
    (tmp_path / "shown.toml").write_text(lassolab("protocol", study.path).stdout, "utf-8")
    lassolab("protocol", study.path, "--out", tmp_path / "written.toml")
    for name in ("shown.toml", "written.toml"):
        assert read_protocol(tmp_path / name).all_settings() == study.protocol().all_settings()
    assert "already exists" in lassolab("protocol", study.path, "--out", example, ok=False).stderr


def test_settings_may_be_in_any_letter_case_and_users_names_keep_theirs(tmp_path):
    text = """{0} = "Go"\n[[{1}]]\n{2} = "Age"\ntext = "?"\n[{3}.Kids.{4}]\n{5} = "Done"\n"""
    keys = "instructions questions name groups wording finish"
    for name, spelt in (("plain", keys), ("title", keys.title())):
        (tmp_path / name).write_text(text.format(*spelt.split()))
    protocol = read_protocol(tmp_path / "title")
    assert protocol.to_json() == read_protocol(tmp_path / "plain").to_json()
    assert protocol.questions[0].name == "Age"
    assert protocol.settings("Kids").say("finish") == "Done"
