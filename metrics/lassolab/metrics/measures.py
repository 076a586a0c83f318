"""Measures of how well a found clustering matches a hidden one.

Each takes ``(hidden, found)``, the reference first. Either is a `Clustering`, or a label array
with −1 for unassigned. A label array's clusters lie in the whole space, and are ordered by their
first points, so renumbering them changes nothing.

References
----------
.. [1] Müller, Günnemann, Assent and Seidl (2009), "Evaluating Clustering in Subspace Projections
   of High Dimensional Data", VLDB.
"""

from lassolab.metrics.comparison import ClusteringLike, Comparison, MappingRule


def f1(
    hidden: ClusteringLike, found: ClusteringLike, *, mapping: MappingRule = "balanced"
) -> float:
    """Measure how well each hidden cluster is recovered. Splitting one is not penalised.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        Unassigned objects are no cluster. Dimensions are ignored.
    mapping : {"balanced", "recall"}
        Each found cluster O goes to the hidden H with the largest ``|O∩H|² / |H|``, as in the
        authors' software, or ``|O∩H| / |H|``, as in their slides. Ties go to the first.

    Returns
    -------
    float
        The mean over H of ``2|M∩H| / (|M| + |H|)``, where M is the union of the clusters that
        went to H. Range [0, 1]; higher is better. NaN without hidden clusters.

    Examples
    --------
    >>> from lassolab.metrics import f1
    >>> round(f1([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.733
    """
    return Comparison(hidden, found, mapping=mapping).f1


def precision(
    hidden: ClusteringLike, found: ClusteringLike, *, mapping: MappingRule = "balanced"
) -> float:
    """The mean over hidden clusters of ``|M∩H| / |M|``, or of 0 if M is empty.

    Parameters
    ----------
    hidden, found, mapping
        As in `f1`, which defines H and M.

    Examples
    --------
    >>> from lassolab.metrics import precision
    >>> round(precision([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.833
    """
    return Comparison(hidden, found, mapping=mapping).precision


def recall(
    hidden: ClusteringLike, found: ClusteringLike, *, mapping: MappingRule = "balanced"
) -> float:
    """The mean over hidden clusters of ``|M∩H| / |H|``.

    Parameters
    ----------
    hidden, found, mapping
        As in `f1`, which defines H and M.

    Examples
    --------
    >>> from lassolab.metrics import recall
    >>> round(recall([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.667
    """
    return Comparison(hidden, found, mapping=mapping).recall


def entropy(hidden: ClusteringLike, found: ClusteringLike) -> float:
    """Measure how impure the found clusters are. Splitting a cluster is not penalised.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        Objects in no hidden cluster are one more class. Those in no found cluster play no part.

    Returns
    -------
    float
        The mean over found clusters, weighted by size, of ``−Σ p ln p / ln m``, where p is the
        share of each of the m classes. Range [0, 1]; lower is better. 0 for one class, and NaN
        if nothing was found.

    Examples
    --------
    >>> from lassolab.metrics import entropy
    >>> round(entropy([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.551
    """
    return Comparison(hidden, found).entropy


def rnia(hidden: ClusteringLike, found: ClusteringLike) -> float:
    """Measure the relative non-intersecting area: cells that only one clustering covers.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        Unassigned objects are no cluster.

    Returns
    -------
    float
        ``(U − I) / U``. If h hidden and f found clusters hold an (object, dimension) cell, it adds
        ``max(h, f)`` to U and ``min(h, f)`` to I. Range [0, 1]; lower is better. 0 if both
        clusterings are empty.

    Examples
    --------
    >>> from lassolab.metrics import rnia
    >>> round(rnia([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.167
    """
    return Comparison(hidden, found).rnia


def clustering_error(hidden: ClusteringLike, found: ClusteringLike) -> float:
    """Measure CE: the cells left over when clusters are matched one to one.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        Unassigned objects are no cluster.

    Returns
    -------
    float
        ``(U − D) / U``, with U as in `rnia`, and D the most cells that matched clusters can
        share. Range [0, 1]; lower is better. 0 if both clusterings are empty.

    Examples
    --------
    >>> from lassolab.metrics import clustering_error
    >>> round(clustering_error([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.333
    """
    return Comparison(hidden, found).clustering_error


def adjusted_rand(hidden: ClusteringLike, found: ClusteringLike) -> float:
    """Measure agreement on which pairs of objects belong together, corrected for chance.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        Each unassigned object is a cluster of its own. Dimensions are ignored.

    Returns
    -------
    float
        Hubert and Arabie's index. Range [−0.5, 1]; higher is better, and chance gives 0. NaN if
        clusters overlap.

    Examples
    --------
    >>> from lassolab.metrics import adjusted_rand
    >>> round(adjusted_rand([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, -1]), 3)
    0.118
    """
    return Comparison(hidden, found).adjusted_rand
