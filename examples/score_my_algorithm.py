"""Score an algorithm of your own against the people of a public study, and draw the result."""

from matplotlib.figure import Figure
from sklearn.cluster import AgglomerativeClustering

from lassolab import report
from lassolab.algorithms import cluster
from lassolab.study import Study


def mine(X, k):
    """Any function from points to labels. This one has a `k`, so it is told the people's."""
    return AgglomerativeClustering(k, linkage="ward").fit_predict(X)


Study.fetch("clams.db", "clams")
with Study("clams.db") as study:
    ranking = study.ranking([mine, "hdbscan", "kmeans:k=silhouette"])
    data = study.load()
print(ranking[["method", "ce", "ce_low", "ce_high", "ari"]].round(3).to_string(index=False))

name, first = next(iter(data.sets.items()))
figure = Figure(figsize=(12, 3.5), layout="constrained")
left, middle, right = figure.subplots(1, 3, width_ratios=[1, 1, 1.5])
report.plot_consensus(data, name, left).set_title("People")
found = cluster(first.points, "hdbscan").to_labels()
report.plot_labeling(first.points, found, middle).set_title("HDBSCAN")
report.plot_ranking(ranking, right)
figure.savefig("ranking.png")
