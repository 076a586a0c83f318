"""``lassolab indices``: which k does each validity index choose, and is it the people's?"""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from lassolab.algorithms.index_table import INDICES, PAPER_INDICES, RANKED_INDICES
from lassolab.analysis.ranking_text import HEADINGS, ranking_cells
from lassolab.cli.data_options import ListingCommand, point_options
from lassolab.cli.options import (
    PATH,
    TABLE_FILE,
    by_option,
    limit_options,
    narrowing_options,
    out_option,
    seed_option,
)
from lassolab.cli.output import percent, plain, print_note, print_table, progress_bar, save_frame
from lassolab.cli.targets import refuse_clashes
from lassolab.core import InputError, Progress
from lassolab.core.files import is_database
from lassolab.core.words import counted
from lassolab.formats.options import ReadOptions

if TYPE_CHECKING:
    from lassolab.analysis import IndexExperiment

_Command: TypeAlias = Callable[..., None]

_ALGORITHMS = {"kmeans": "km", "average": "av"}
_OPTIONS_OF_TABLES = {
    "curves": "out",
    "table1": "summary",
    "hits": "hits",
    "labelings": "labelings",
    "ranking": "ranking",
    "picks": "picks",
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
    metavar="NAME",
    help=f"Use this index: {', '.join(INDICES)}, or the import path of your own. Repeat it for "
    "more. [default: the first four; with --rank, all but gap and perceptual]",
)
@click.option("--perceptual", is_flag=True, help="Add the perceptual model as a further index.")
@click.option(
    "--rank",
    is_flag=True,
    help="Let each index pick from a broad pool of partitions, and rank the picks against people.",
)
@_choice("--against", ["people", "designed"], "Whose k is to be hit in a study with labelings.")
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
@limit_options
@narrowing_options
@by_option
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
@click.option(
    "--ranking", type=TABLE_FILE, metavar="FILE", help="Do --rank, and write the ranking as CSV."
)
@click.option(
    "--picks", type=TABLE_FILE, metavar="FILE", help="Do --rank, and write each pick as CSV."
)
@click.option("--figures", type=PATH, metavar="DIR", help="Draw each set's curves into a folder.")
@_choice("--format", ["png", "svg", "pdf"], "The figures' format.")
def command(
    source: str,
    algorithms: tuple[str, ...],
    indices: tuple[str, ...],
    perceptual: bool,
    rank: bool,
    by: str | None,
    seed: int,
    figures: Path | None,
    format: str,
    reading: ReadOptions,
    **options: Any,
) -> None:
    """Show which k each validity index chooses, and whether people agree.

    The argument is a study, a file of points, or the name of a built-in set.
    """
    files = {table: options.pop(option) for table, option in _OPTIONS_OF_TABLES.items()}
    refuse_clashes(files.values(), [source])
    rank = rank or bool(files["ranking"] or files["picks"])
    chosen = list(indices or (RANKED_INDICES if rank else PAPER_INDICES))
    options["indices"] = [*chosen, "perceptual"] if perceptual else chosen
    options["algorithms"] = algorithms or list(_ALGORITHMS)
    with progress_bar() as progress:
        from lassolab import analysis

        parts = _experiments(source, reading, by, progress, random_state=seed, **options)
        wanted = ["ranking" if rank else "preferences", *filter(files.get, files)]
        tables = {
            table: {value: getattr(found, table) for value, found in parts.items()}
            for table in wanted
        }

    for at, (value, found) in enumerate(parts.items()):
        if at:
            click.echo()
        title = Path(source).name if by is None else f"{Path(source).name}, {by} = {value}"
        (_print_ranking if rank else _print_experiment)(found, title)
    for table in filter(files.get, files):
        by_part = tables[table]
        whole = by_part[""] if by is None else analysis.stack(by_part, found.data, by)
        save_frame(whole, files[table])
    if figures is not None:
        _write_figures(parts, figures, format)


def _experiments(
    source: str, reading: ReadOptions, by: str | None, progress: Progress, **options: Any
) -> "dict[str, IndexExperiment]":
    from lassolab.study import Study, index_file

    if is_database(Path(source)):
        if reading:
            raise InputError(f"{source} is a study. Options for reading a file do not apply to it.")
        with Study(source) as study:
            return study.index_experiments_by(by, progress=progress, **options)
    if by is not None:
        raise InputError(f"--by splits a study, and {source} is one set.")
    return {"": index_file(source, progress=progress, **reading, **options)}


def _write_figures(parts: "dict[str, IndexExperiment]", folder: Path, format: str) -> None:
    with progress_bar() as progress:
        from lassolab.formats.file_names import safe_file_names
        from lassolab.report import write_index_figures

        written = []
        for value, name in safe_file_names(parts).items():
            place = folder / name if len(parts) > 1 else folder
            written += write_index_figures(parts[value], place, format=format, progress=progress)
    click.echo(f"Wrote {counted(len(written), 'figure')} to {folder}")


def _print_ranking(found: "IndexExperiment", title: str) -> None:
    from lassolab.analysis.ranking import describe

    title = f"{title}: each index's pick from the pool, by its {describe(found.pooled.scores)}"
    print_table(HEADINGS, ranking_cells(found.ranking), title, set(HEADINGS) - {"method"})
    click.echo()
    print_note("CE and entropy are 0 at best; ARI and F1 are 1 at best. The ranking is by CE.")
    for note in found.pooled.notes:
        print_note(note)


def _print_experiment(found: "IndexExperiment", title: str) -> None:
    _print_choices(found, title)
    click.echo()
    for note in found.notes():
        print_note(note)
    if len(found.preferences):
        click.echo()
        _print_preferences(found)


def _print_choices(found: "IndexExperiment", title: str) -> None:
    """Print Table 1 with the sets down the side. A star marks a hit."""
    from lassolab.analysis.indices import ALGORITHM_TITLES

    has_separable = found.table1["separable"].notna().any()
    rows: list[list[object]] = []
    for name, separable, target, k, *chosen, hits in plain(found.table1).itertuples(index=False):
        marked = [f"{each or '-':>3}{' *' if k and each == k else ''}" for each in [*chosen, 2]]
        flag = {True: "yes", False: "no"}.get(separable)
        rows.append([name, flag, target or None, k, *marked, hits])
    totals: list[list[object]] = []
    for kind, words in _KINDS.items():
        if len(found.data.sets) > 1 and (sets := found.hits[f"{kind}sets"].iloc[0]):
            counts = [f"{count:>3}" for count in found.hits[f"{kind}hits"]]
            totals.append([words, "", f"of {sets}", "", *counts, ""])
    if totals:
        rows += [[""] * len(rows[0]), *totals]
    pairs = itertools.product(found.algorithms, found.indices.values())
    heads = [f"{_ALGORITHMS[algorithm]} {index.short_title}" for algorithm, index in pairs]
    columns = ["set", "sep.", "k from", "k", *heads, "always", "hits"]
    if not has_separable:
        at = columns.index("sep.")
        del columns[at]
        for row in rows:
            del row[at]
    print_table(columns, rows, f"{title}: the k that each index chooses")
    key = [f"{_ALGORITHMS[name]}: {ALGORITHM_TITLES[name]}" for name in found.algorithms]
    shortened = [index for index in found.indices.values() if index.short_title != index.title]
    key += [f"{index.short_title}: {index.title}" for index in shortened]
    key.append("always: always k = 2")
    if has_separable:
        key.append("sep.: linearly separable")
    key.append("*: a hit.")
    click.echo()
    print_note("; ".join(key))


def _print_preferences(found: "IndexExperiment") -> None:
    from lassolab.analysis.indices import ALGORITHM_TITLES

    preferences = plain(found.preferences)
    kinds = {"": "as chosen", "same_points_": "same points", "same_k_": "same points and k"}
    rows = []
    for row in preferences.to_dict("records"):
        cells: list[object] = [
            ALGORITHM_TITLES[row["algorithm"]],
            found.indices[row["index"]].title,
        ]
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
