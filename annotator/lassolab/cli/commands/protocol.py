"""``lassolab protocol``"""

from pathlib import Path

import click

from lassolab.cli.options import PATH, study_argument


@click.command("protocol")
@study_argument
@click.argument("file", type=PATH, required=False, metavar="[FILE.toml]")
def command(study_path: Path, file: Path | None) -> None:
    """Show a study's protocol, or give it a new one.

    Everyone who is already enrolled keeps the version that they saw.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study:
        if file is None:
            protocol = study.protocol()
            click.echo(protocol.model_dump_json(indent=2, exclude_unset=True, exclude={"pictures"}))
        else:
            study.set_protocol(file)
            click.echo(f"New participants of {study_path} now get {file}.")
