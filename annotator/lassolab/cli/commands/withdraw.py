"""``lassolab withdraw``"""

from pathlib import Path

import click

from lassolab.cli.options import study_argument
from lassolab.cli.output import print_note, progress_bar
from lassolab.core.words import counted


@click.command("withdraw")
@study_argument
@click.argument("code")
@click.option("--yes", is_flag=True, help="Confirm. This cannot be undone.")
def command(study_path: Path, code: str, yes: bool) -> None:
    """Erase a participant for good.

    CODE is their code, an earlier one, their id or their platform id. Merging or importing an older
    copy does not bring them back. To keep someone's data but leave it out of the analysis,
    use `exclude`.
    """
    from lassolab.study.file import AFTER_WITHDRAWAL, StudyFile

    with StudyFile(study_path) as study:
        person = study.plan_withdrawal(code)
        if not yes:
            raise click.ClickException(
                f"This erases {person.description} from {study_path} for good. "
                "Add --yes to go ahead."
            )
        with progress_bar() as progress:
            count = study.withdraw(person.id, progress=progress)
    click.echo(f"Erased {person.code} and {counted(count, 'labeling')} from {study_path}.")
    print_note(AFTER_WITHDRAWAL)
