"""``lassolab status``"""

from datetime import datetime
from pathlib import Path

import click

from lassolab.cli.options import out_option, study_argument
from lassolab.cli.output import print_frame, print_table, save_frame
from lassolab.core.words import counted


@click.command("status")
@study_argument
@click.option(
    "--finished", is_flag=True, help="List who has finished, with platform ids, to pay them."
)
@out_option
def command(study_path: Path, finished: bool, out: Path | None) -> None:
    """Show who has finished what.

    Practice is not counted.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study:
        study.database.clear_journal()
        if finished:
            print_frame(table := study.finishers())
            save_frame(table, out)
            return
        people, owing_ids = study.participant_progress(), study.owing_answers()
        past_the_sets = [person for person in people if person.finished == person.total]
        owing = [person.participant for person in past_the_sets if person.id in owing_ids]
        click.echo(
            f"{study_path}: sets {len(study.sets()):,}, participants {len(people):,} "
            f"({len(past_the_sets) - len(owing):,} done), "
            f"labelings {sum(p.finished for p in people):,}"
        )
        rows = [
            (
                person.participant,
                person.group or None,
                person.finished,
                person.total,
                _local(person.last_finished_at),
                person.excluded or _trials(person.excluded_trials),
            )
            for person in people
        ]
        if rows:
            click.echo()
            print_table(("participant", "group", "finished", "of", "last", "excluded"), rows)
        else:
            click.echo(f"Start a participant with: lassolab session {study_path}")
        if owing:
            click.echo(f"\nYet to answer the questions after the sets: {', '.join(owing)}")
        if out is not None:
            save_frame(study.status(), out)


def _local(moment: str) -> str | None:
    try:
        return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, TypeError):  # it is unknown, or damaged
        return None


def _trials(count: int) -> str | None:
    return counted(count, "trial") if count else None
