"""Mean ARI on two published studies, against figures that were computed without lassolab."""

import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from lassolab.study import Study

STOCK = "k=silhouette,k_max=15,average=points"


@pytest.fixture
def imported(reference, lassolab):
    def study(name):
        lassolab("import", "study.db", reference / "data" / "people" / name)
        return Study("study.db")

    return study


def mean_ari(study, *methods, **options):
    ranking = study.ranking(*methods, first_showing=True, **options)
    return dict(zip(ranking.method, ranking.ari, strict=True))


def test_clams(imported):
    expected = {f"kmeans:{STOCK}": 0.543, f"average:{STOCK}": 0.535, "hdbscan": 0.544}
    with imported("clams") as study:
        found = mean_ari(study, list(expected), max_points=1000)
    for method, ari in (expected | {"other people": 0.703}).items():
        assert round(found[method], 3) == pytest.approx(ari, abs=0.0101), method


def test_marupudi(imported):
    def three_restarts(points):
        """On so few dots the restarts matter, so this is the k-means behind the figure."""
        ks = range(2, min(16, len(points)))
        partitions = (KMeans(k, n_init=3, random_state=0).fit_predict(points) for k in ks)
        return max(partitions, key=lambda labels: silhouette_score(points, labels))

    expected = {f"average:{STOCK}": 0.532, "hdbscan:min_cluster_size=2,min_samples=2": 0.468}
    with imported("marupudi") as study:
        kmeans = {name: three_restarts(each.points) for name, each in study.load().sets.items()}
        found = mean_ari(study, list(expected), {"k-means": kmeans})
        cautious, far = study.agreement()[["ceiling_ari", "best_ari"]].mean()
    assert 0.62 < cautious < 0.629 < far < 0.65  # 0.629 is a consensus of all but one person
    for method, ari in (expected | {"k-means": 0.507}).items():
        assert found[method] == pytest.approx(ari, abs=0.003), method
