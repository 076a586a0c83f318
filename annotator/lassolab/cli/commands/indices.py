"""``lassolab indices``: which k does each validity index choose, and is it the people's?"""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lassolab.cli.options import PATH, narrowing_options, out_option, seed_option
from lassolab.cli.output import percent, plain, print_note, print_table, progress_bar, save_frame
from lassolab.core import Progress
from lassolab.core.files import refuse_overwriting
from lassolab.core.words import counted

if TYPE_CHECKING:
    from lassolab.analysis import IndexExperiment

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


def _choice(name: str, choices: list[str], text: str) -> Any:
    kind = click.Choice(choices)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=text)


@click.command("indices")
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
@narrowing_options
@seed_option
@out_option
@click.option("--summary", type=PATH, metavar="FILE", help="Write the chosen k as CSV.")
@click.option("--hits", type=PATH, metavar="FILE", help="Write each index's hits as CSV.")
@click.option(
    "--labelings", type=PATH, metavar="FILE", help="Write the values of people's labelings as CSV."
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
    **options: Any,
) -> None:
    """Show which k each validity index chooses, and whether people agree.

    The argument is a study, a file of points, or the name of a built-in set.
    """
    tables = {"curves": "out", "table1": "summary", "hits": "hits", "labelings": "labelings"}
    files = {table: options.pop(option) for table, option in tables.items()}
    for file in files.values():
        refuse_overwriting(source, file)
    options["algorithms"] = algorithms or list(_ALGORITHMS)
    options["indices"] = [*(indices or list(_INDICES)[:4]), *["perceptual"] * perceptual]
    with progress_bar() as progress:
        found = _experiment(source, progress, random_state=seed, **options)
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


def _experiment(source: str, progress: Progress, **options: Any) -> "IndexExperiment":
    from lassolab.analysis import IndexExperiment

    if not _is_study(Path(source)):
        return IndexExperiment.of_points(source, progress=progress, **options)
    from lassolab.study import Study

    with Study(source) as study:
        return study.index_experiment(progress=progress, **options)


def _is_study(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def _print_choices(found: "IndexExperiment", title: str) -> None:
    """Print Table 1 with the sets down the side. A star marks a hit."""
    from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES

    pairs = list(itertools.product(found.algorithms, found.indices))
    rows: list[list[object]] = []
    for name, separable, target, k, *chosen, hits in plain(found.table1).itertuples(index=False):
        marked = [f"{each or '-':>3}{' *' if k and each == k else ''}" for each in chosen]
        flag = {True: "yes", False: "no"}.get(separable)
        rows.append([name, flag, target or None, k, *marked, f"{2:>3}{' *' * (k == 2)}", hits])
    for kind, words in _KINDS.items():
        if len(found.data.sets) > 1 and (sets := found.hits[f"{kind}sets"].iloc[0]):
            counts = [f"{count:>3}" for count in found.hits[f"{kind}hits"]]
            rows += [[""] * len(rows[0])] * (len(rows) == len(found.table1))
            rows.append([words, f"of {sets}", "", "", *counts, ""])
    heads = [f"{_ALGORITHMS[algorithm]} {_INDICES[index]}" for algorithm, index in pairs]
    columns = ["set", "sep.", "k from", "k", *heads, "k = 2", "hits"]
    print_table(columns, rows, f"{title}: the k that each index chooses")
    key = [f"{_ALGORITHMS[name]}: {ALGORITHM_TITLES[name]}" for name in found.algorithms]
    short = [name for name in found.indices if _INDICES[name] != INDEX_TITLES[name]]
    key += [f"{_INDICES[name]}: {INDEX_TITLES[name]}" for name in short]
    click.echo()
    print_note("; ".join([*key, "k = 2: always answering 2; sep.: linearly separable; *: a hit."]))


def _print_preferences(preferences: Any) -> None:
    from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES

    rows = [
        (
            ALGORITHM_TITLES[row["algorithm"]], INDEX_TITLES[row["index"]], row["labelings"],
            row["undefined"], percent(row["prefers_algorithm"]), percent(row["prefers_person"]),
            percent(row["tied"]), percent(row["same_k_prefers_algorithm"]),
        )
        for row in preferences.to_dict("records")
    ]  # fmt: skip
    columns = ["algorithm", "index", "labelings", "undefined", "algorithm's", "person's", "tied"]
    title = "Whose partition does the index prefer?"
    print_table([*columns, "algorithm's at same k"], rows, title)
    click.echo()
    print_note(
        "A labeling is judged on the points that it assigns, against the partition that the index "
        "chose; in the last column, against the one with the person's k. One with fewer than two "
        "clusters is undefined, but for the perceptual index. The gap statistic judges only k."
    )
