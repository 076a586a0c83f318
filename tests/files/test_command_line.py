"""What the commands say and do when they are given a wrong name."""


def test_a_wrong_suffix_is_refused_before_any_work(lassolab, tmp_path):
    result = lassolab("score", tmp_path / "absent.db", "--out", tmp_path / "a.json", ok=False)
    assert "a.json as .json. End the name in .csv" in result.stderr


def test_a_practice_file_is_not_told_of_an_option_that_it_ignores(lassolab, saved, tmp_path):
    saved("a,b,c\n1,2,3\n4,5,6\n", "warm.csv")
    protocol = saved('practice = ["warm.csv"]', "p.toml")
    result = lassolab("new", tmp_path / "s.db", "--protocol", protocol, ok=False)
    assert "Name two of them x and y: a, b, c" in result.stderr


def test_a_misspelt_command_gets_a_suggestion(lassolab):
    assert "Did you mean score?" in lassolab("scor", ok=False).stderr


def test_subspace_data_is_not_written_without_its_hidden_clusters(lassolab, tmp_path):
    (tmp_path / "a.true").mkdir()
    lassolab("generate", "subspace", "--out", tmp_path / "a.arff", ok=False)
    assert [path.name for path in tmp_path.iterdir()] == ["a.true"]
