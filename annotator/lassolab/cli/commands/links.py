"""``lassolab links``"""

from pathlib import Path

import click

from lassolab.cli.options import out_option, study_argument
from lassolab.cli.output import print_frame, save_frame


@click.command("links")
@study_argument
@click.argument("address")
@click.option("--make", type=click.IntRange(1), metavar="N", help="First make N more.")
@click.option("--group", default="", metavar="NAME", help="The group of those who get new links.")
@out_option
def command(study_path: Path, address: str, make: int | None, group: str, out: Path | None) -> None:
    """List personal links, each of which starts one person and reopens their work.

    ADDRESS is where the study is served, such as https://study.example.org.
    """
    from lassolab.study.file import StudyFile
    from lassolab.study.links import personal_link_table

    if group and not make:
        raise click.UsageError("--group is for new links, so it needs --make.")
    with StudyFile(study_path) as study:
        table = personal_link_table(study, address, make=make or 0, group=group)
    if table.empty:
        click.echo("There are no personal links yet. Add --make N.")
    elif out is None:
        print_frame(table)
    save_frame(table, out)
