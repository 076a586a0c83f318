"""``lassolab station``"""

from pathlib import Path

import click

from lassolab.cli.options import study_argument


@click.command("station")
@study_argument
@click.argument("number", type=int)
@click.option("--of", "count", type=int, required=True, metavar="N", help="How many there are.")
def command(study_path: Path, number: int, count: int) -> None:
    """Make this copy of a study one of several stations.

    Copy the study to each computer, and give each copy its own NUMBER, from 1. The stations then
    deal different conditions and orders, and never suggest the same code.
    """
    from lassolab.study.file import StudyFile
    from lassolab.study.participation.station import deal_station

    with StudyFile(study_path) as study:
        deal_station(study, number, count)
    click.echo(f"{study_path} is now station {number} of {count}.")
