"""``lassolab protocol``"""

from pathlib import Path

import click

from lassolab.cli.options import PATH, study_argument


@click.command("protocol")
@study_argument
@click.argument("file", type=PATH, required=False, metavar="[FILE.toml]")
@click.option(
    "--out", type=PATH, metavar="FILE.toml", help="Write the protocol, with its pictures, to edit."
)
def command(study_path: Path, file: Path | None, out: Path | None) -> None:
    """Show a study's protocol as TOML, or give it a new one.

    Everyone who is already enrolled keeps the version that they saw.
    """
    from lassolab.study.file import StudyFile
    from lassolab.study.protocol_toml import protocol_toml, write_protocol

    if file and out:
        raise click.UsageError("Give a new protocol or --out, not both.")
    with StudyFile(study_path) as study:
        if file:
            study.set_protocol(file)
            click.echo(f"New participants of {study_path} now get {file}.")
        elif out:
            write_protocol(study.protocol(), out)
            click.echo(f"Wrote {out}")
        else:
            click.echo(protocol_toml(study.protocol()) or "# It sets nothing.\n", nl=False)
