"""``lassolab indices``: which k does each validity index choose, and is it the people's?"""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from lassolab.cli.data_options import ListingCommand, point_options
from lassolab.cli.options import PATH, TABLE_FILE, narrowing_options, out_option, seed_option
from lassolab.cli.output import percent, plain, print_note, print_table, progress_bar, save_frame
from lassolab.cli.targets import refuse_clashes
from lassolab.core import InputError, Progress
from lassolab.core.files import is_database
from lassolab.core.words import counted
from lassolab.formats.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

    from lassolab.analysis import IndexExperiment

_Command: TypeAlias = Callable[..., None]

_ALGORITHMS = {"kmeans": "km", "average": "av"}
_INDICES = {
    "davies_bouldin": "DB",
    "dunn": "Dunn",
    "silhouette": "Sil",
    "gap": "Gap",
    "perceptual": "Perc",
}
_KINDS = {
    "": "hits",
    "separable_": "separable",
    "inseparable_": "not separable",
    "single_": "k = 1",
}


def _choice(name: str, choices: list[str], text: str) -> Callable[[_Command], _Command]:
    kind = click.Choice(choices)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=text)


@click.command("indices", cls=ListingCommand)
@click.argument("source", metavar="STUDY|POINTS")
@click.option("--k-max", default=12, show_default=True, metavar="K", help="The largest k to try.")
@click.option(
    "--algorithm",
    "algorithms",
    multiple=True,
    type=click.Choice(list(_ALGORITHMS)),
    help="Use only this algorithm. [default: both]",
)
@click.option(
    "--index",
    "indices",
    multiple=True,
    type=click.Choice(list(_INDICES)),
    help="Use this index. Repeat it for more. [default: the first four]",
)
@click.option("--perceptual", is_flag=True, help="Add the perceptual model as a further index.")
@_choice("--against", ["people", "designed"], "Whose k is to be hit on a set that has labelings.")
@click.option(
    "--references",
    "n_references",
    default=20,
    show_default=True,
    metavar="N",
    help="The gap statistic's number of reference sets.",
)
@_choice("--reference", ["box", "pca"], "Their box: along the columns, or the principal axes.")
@_choice("--scatter", ["rms", "mean"], "Davies-Bouldin's scatter: the paper's, or scikit-learn's.")
@_choice("--average", ["clusters", "points"], "The silhouette's: the paper's, or scikit-learn's.")
@point_options
@narrowing_options
@seed_option
@out_option
@click.option("--summary", type=TABLE_FILE, metavar="FILE", help="Write the chosen k as CSV.")
@click.option("--hits", type=TABLE_FILE, metavar="FILE", help="Write each index's hits as CSV.")
@click.option(
    "--labelings",
    type=TABLE_FILE,
    metavar="FILE",
    help="Write the values of people's labelings as CSV.",
)
@click.option("--figures", type=PATH, metavar="DIR", help="Draw each set's curves into a folder.")
@_choice("--format", ["png", "svg", "pdf"], "The figures' format.")
def command(
    source: str,
    algorithms: tuple[str, ...],
    indices: tuple[str, ...],
    perceptual: bool,
    seed: int,
    figures: Path | None,
    format: str,
    reading: ReadOptions,
    **options: Any,
) -> None:
    """Show which k each validity index chooses, and whether people agree.

    The argument is a study, a file of points, or the name of a built-in set.
    """
    tables = {"curves": "out", "table1": "summary", "hits": "hits", "labelings": "labelings"}
    files = {table: options.pop(option) for table, option in tables.items()}
    refuse_clashes(files.values(), [source])
    options["algorithms"] = algorithms or list(_ALGORITHMS)
    options["indices"] = [*(indices or list(_INDICES)[:4]), *["perceptual"] * perceptual]
    with progress_bar() as progress:
        found = _experiment(source, reading, progress, random_state=seed, **options)
        preferences = plain(found.preferences)

    _print_choices(found, Path(source).name)
    click.echo()
    for note in found.notes():
        print_note(note)
    if len(preferences):
        click.echo()
        _print_preferences(preferences)
    for table, file in files.items():
        save_frame(getattr(found, table), file)
    if figures is not None:
        with progress_bar() as progress:
            from lassolab.report import write_index_figures

            written = write_index_figures(found, figures, format=format, progress=progress)
        click.echo(f"Wrote {counted(len(written), 'figure')} to {figures}")


def _experiment(
    source: str, reading: ReadOptions, progress: Progress, **options: Any
) -> "IndexExperiment":
    from lassolab.analysis import IndexExperiment
    from lassolab.datasets.enlarge import find_set

    if not is_database(Path(source)):
        return IndexExperiment.of_points(find_set(source, **reading), progress=progress, **options)
    if reading:
        raise InputError(f"{source} is a study. Options for reading a file do not apply to it.")
    from lassolab.study import Study

    with Study(source) as study:
        return study.index_experiment(progress=progress, **options)


def _print_choices(found: "IndexExperiment", title: str) -> None:
    """Print Table 1 with the sets down the side. A star marks a hit."""
    from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES

    pairs = list(itertools.product(found.algorithms, found.indices))
    flagged = bool(found.table1["separable"].notna().any())
    rows: list[list[object]] = []
    for name, separable, target, k, *chosen, hits in plain(found.table1).itertuples(index=False):
        marked = [f"{each or '-':>3}{' *' if k and each == k else ''}" for each in [*chosen, 2]]
        flag = [{True: "yes", False: "no"}.get(separable)] * flagged
        rows.append([name, *flag, target or None, k, *marked, hits])
    for kind, words in _KINDS.items():
        if len(found.data.sets) > 1 and (sets := found.hits[f"{kind}sets"].iloc[0]):
            counts = [f"{count:>3}" for count in found.hits[f"{kind}hits"]]
            rows += [[""] * len(rows[0])] * (len(rows) == len(found.table1))
            rows.append([words, *[""] * flagged, f"of {sets}", "", *counts, ""])
    heads = [f"{_ALGORITHMS[algorithm]} {_INDICES[index]}" for algorithm, index in pairs]
    columns = ["set", *["sep."] * flagged, "k from", "k", *heads, "always", "hits"]
    print_table(columns, rows, f"{title}: the k that each index chooses")
    key = [f"{_ALGORITHMS[name]}: {ALGORITHM_TITLES[name]}" for name in found.algorithms]
    short = [name for name in found.indices if _INDICES[name] != INDEX_TITLES[name]]
    key += [f"{_INDICES[name]}: {INDEX_TITLES[name]}" for name in short]
    key += ["always: always k = 2", *["sep.: linearly separable"] * flagged, "*: a hit."]
    click.echo()
    print_note("; ".join(key))


def _print_preferences(preferences: "pd.DataFrame") -> None:
    from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES

    kinds = {"": "as chosen", "same_points_": "same points", "same_k_": "same points and k"}
    rows = []
    for row in preferences.to_dict("records"):
        cells: list[object] = [ALGORITHM_TITLES[row["algorithm"]], INDEX_TITLES[row["index"]]]
        for kind in kinds:
            cells += [percent(row[f"{kind}prefers_algorithm"]), row[f"{kind}labelings"]]
        rows.append(cells)
    columns = ["algorithm", "index", *(cell for words in kinds.values() for cell in (words, "of"))]
    print_table(
        columns, rows, "How often the index prefers the algorithm's partition to a person's"
    )
    click.echo()
    total = int(preferences["labelings"].iloc[0] + preferences["undefined"].iloc[0])
    print_note(
        f"Shares are of those of the {counted(total, 'labeling')} where both sides have a value, "
        "which takes two clusters. Leaving points unassigned flatters a labeling, so "
        '"same points" judges the chosen partition on only the points that the person assigned. '
        "The last share is for the algorithm's partition with the person's k."
    )
