"""Public studies, from a folder or from a server on loopback. No test asks the real hosts."""

import hashlib
import json
import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lassolab.core import InputError, LassolabError
from lassolab.datasets import PUBLIC_STUDIES, fetch
from lassolab.datasets.public import downloads
from lassolab.datasets.public.conversion import convert_marupudi
from lassolab.study import Study

POINTS, LABELS = "data/splots/toy_umap_1.npy.json", "data/preprocessed/toy_umap_1.npy.json"
MADE_UP = {
    LABELS: [["0", "0", "3_0"], ["-1", "-1", "-1"]],
    POINTS: [[10, -1], [20, 0], [50, 3]],
}


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        self.server.served.append(self.path)
        target.write(source.read()[: 5 if self.path == self.server.cut_short else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A made-up study in the layout of CLAMS, and a manifest that lists it."""
    lines = ["study,path,bytes,sha256"]
    for path, value in MADE_UP.items():
        file, content = tmp_path / "clams" / path, json.dumps(value).encode()
        file.parent.mkdir(parents=True)
        file.write_bytes(content)
        lines.append(f"clams,{path},{len(content)},{hashlib.sha256(content).hexdigest()}")
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    monkeypatch.setattr(downloads, "MANIFEST", tmp_path / "manifest.csv")
    monkeypatch.setenv("LASSOLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "clams"


@pytest.fixture
def server(repository):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=repository.parent)
    ) as own:
        own.served, own.cut_short = [], None
        own.address = f"http://127.0.0.1:{own.server_port}/clams"
        threading.Thread(target=own.serve_forever, args=[0.01]).start()
        yield own
        own.shutdown()


def cached():
    return sorted(
        p.parent.name for p in Path(os.environ["LASSOLAB_CACHE"]).rglob("*") if p.is_file()
    )


def test_a_download_is_converted_credited_and_cached(server):
    data = fetch("clams", server.address)
    toy = data.sets["toy_umap_1"]
    assert toy.points.tolist() == [[0, 0], [0.25, 0.25], [1, 1]]
    assert toy.attributes == {"source": "toy", "projection": "umap"}
    found = {answer.participant: answer.labels.tolist() for answer in data.answers}
    assert found == {"c01": [0, 0, 1], "c02": [-1, -1, -1]}
    assert "Jeon" in data.credits[0]
    fetch("clams", server.address)
    assert len(server.served) == 2


def test_the_command_stores_the_people_and_their_credit_once(lassolab, server, tmp_path):
    study = tmp_path / "clams.db"
    for _ in range(2):
        assert "Please cite: " in lassolab("fetch", "clams", study, "--from", server.address).stdout
    with Study(study) as opened:
        data = opened.load()
    assert (len(data.answers), data.credits) == (2, (PUBLIC_STUDIES["clams"].credit,))
    assert data.sets["toy_umap_1"].original.tolist() == MADE_UP[POINTS]


def test_a_failed_fetch_leaves_no_study(lassolab, server, tmp_path):
    server.cut_short = f"/clams/{POINTS}"
    lassolab("fetch", "clams", tmp_path / "clams.db", "--from", server.address, ok=False)
    assert not (tmp_path / "clams.db").exists()


def test_a_damaged_file_in_the_cache_is_fetched_again(server):
    fetch("clams", server.address)
    next(Path(os.environ["LASSOLAB_CACHE"]).rglob("splots/*")).write_text("[[0, 0]]")
    assert len(fetch("clams", server.address).sets["toy_umap_1"].points) == 3


def test_a_wrong_checksum_is_refused_and_not_kept(server, repository):
    (repository / POINTS).write_text(json.dumps([[10, -1], [20, 0], [50, 4]]))
    for source in server.address, repository:
        with pytest.raises(
            LassolabError, match=r"splots.toy_umap_1\.npy\.json has the wrong check"
        ):
            fetch("clams", source)
    assert cached() == ["preprocessed"]


def test_a_broken_connection_keeps_the_finished_files(server):
    server.cut_short = f"/clams/{POINTS}"
    with pytest.raises(LassolabError, match=r"Cannot download .*splots.* try again"):
        fetch("clams", server.address)
    assert cached() == ["preprocessed"]
    server.cut_short = None
    assert len(fetch("clams", server.address).answers) == 2
    assert server.served.count(f"/clams/{LABELS}") == 1


def test_an_absent_file_is_named(server, repository):
    (repository / POINTS).unlink()
    with pytest.raises(LassolabError, match=r"Cannot download .*splots.*: 404"):
        fetch("clams", server.address)
    with pytest.raises(InputError, match=r"needs toy_umap_1\.npy\.json in both"):
        fetch("clams", repository)


def test_without_a_network_the_message_offers_a_copy(repository):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # and never listens
        with pytest.raises(LassolabError, match=r"Cannot download .* --from"):
            fetch("clams", f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_the_tests_and_the_manual_use_a_mirror_that_is_a_folder(repository, monkeypatch):
    assert not os.environ["LASSOLAB_MIRROR"].startswith("http")
    monkeypatch.setenv("LASSOLAB_MIRROR", str(repository.parent))
    assert list(fetch("clams").sets) == ["toy_umap_1"]


def test_the_manifest_lists_both_studies_whole():
    files = pd.read_csv(downloads.MANIFEST).groupby("study")["bytes"]
    assert files.size().to_dict() == {"clams": 120, "marupudi": 43}
    assert (files.sum() / 1e6).round().to_dict() == {"clams": 20, "marupudi": 116}


def assert_as_published(sets, answers, folder, tolerance):
    points = pd.read_csv(folder / "points.csv.gz", dtype={"set": str}).groupby("set")
    rows = pd.read_csv(folder / "labelings.csv.gz", dtype={"set": str})
    rows = rows[rows["set"].isin(sets)].groupby(["set", "participant", "showing"])["cluster"]
    for name, each in sets.items():
        assert each.points == pytest.approx(
            points.get_group(name)[["x", "y"]].to_numpy(), abs=tolerance
        )
    for answer in answers:
        expected = rows.get_group((answer.set, answer.participant, answer.showing))
        assert np.array_equal(answer.labels, pd.factorize(expected, sort=True)[0])


def test_the_samples_of_clams_give_its_known_rows(reference, caplog):
    data = fetch("clams", reference / "data/sources/clams")
    assert (len(data.sets), len(data.answers)) == (3, 54)
    assert "only 6 of the 120 files" in caplog.text
    assert_as_published(data.sets, data.answers, reference / "data/people/clams", 1e-6)


def test_the_samples_of_marupudi_give_its_known_rows(reference):
    folder = reference / "data/sources/marupudi"
    with pytest.raises(InputError, match="wrong checksum"):  # as they are cut down
        fetch("marupudi", folder)
    listed = pd.read_csv(downloads.MANIFEST).query("study == 'marupudi'")["path"]
    files = [downloads.PublishedFile(i, folder / path) for i, path in enumerate(listed, 1)]
    sets, answers = convert_marupudi([f for f in files if f.path.exists()], lambda *step: None)
    assert (len(sets), len(answers)) == (28, 112)
    assert_as_published({s.name: s for s in sets}, answers, reference / "data/people/marupudi", 0)
