"""Read a tidy folder. Only points.csv and labelings.csv are required.

Rows are keyed by names and codes while they are read. `importing` then gives them their ids.
"""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from lassolab.core import InputError, Progress, limits
from lassolab.formats.options import ReadOptions
from lassolab.formats.tables import read_table
from lassolab.storage import decisions
from lassolab.storage.packing import pack_answers
from lassolab.storage.records import (
    PRACTICE,
    ActionRow,
    Contents,
    CreditRow,
    ParticipantRow,
    ProtocolRow,
    StudyRow,
    TrialKey,
    WithdrawnRow,
)
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.long_tables import refuse_repeats, row_keys, unique_keys
from lassolab.study.exchange.trial_reader import TrialReader, find_file, with_exclusion_history
from lassolab.study.protocol import Protocol


class TidyReader:
    """Collects a folder's rows. A participant's id is "" unless the folder gives one.

    Parameters
    ----------
    cleanup
        Gets the temporary files that the strokes are read from.
    """

    def __init__(
        self, folder: Path, reading: ReadOptions, cleanup: ExitStack, progress: Progress
    ) -> None:
        self._folder = folder
        self._found = Contents(str(folder))
        self._people: dict[str, ParticipantRow] = {}
        self._protocols: dict[str, ProtocolRow] = {}
        self._questions: list[str] = []  # as the protocols spell them
        self._listed: set[str] = set()  # the codes in participants.csv
        self._answers, self._checks = (
            TrialReader(folder, prefix, self._people, reading, cleanup, progress)
            for prefix in ("", tidy.CHECK)
        )

    def read(self) -> Contents:
        """Read every file that is there."""
        for name in (tidy.POINTS, tidy.LABELINGS):
            if find_file(self._folder, name) is None:
                raise InputError(f"{self._folder} has no {name}, which a tidy folder needs.")
        self._read_about_people()
        self._answers.read()
        self._checks.read()
        self._refuse_misspelt_codes()
        return self._contents()

    def complete(self, named: Contents) -> Contents:
        """Add to the contents of another format what our export has written beside its files."""
        self._people |= {row.code: row for row in named.participants}
        self._read_about_people()
        self._answers.complete(named)
        return self._contents()

    def _contents(self) -> Contents:
        answers, checks, found = self._answers, self._checks, self._found
        only_checks = [row for name, row in checks.sets.items() if name not in answers.sets]
        found.sets = [*answers.sets.values(), *(row._replace(practice=True) for row in only_checks)]
        found.protocols = list(self._protocols.values())
        found.participants = list(self._people.values())
        found.trials = list(answers.trials.values())
        found.trials += [t._replace(showing=PRACTICE, check=True) for t in checks.trials.values()]
        found.events = answers.events + [row._replace(showing=PRACTICE) for row in checks.events]

        def log_of(key: TrialKey) -> list[ActionRow]:
            if key.showing == PRACTICE:
                return checks.strokes.log_of(key._replace(showing=1))
            return answers.strokes.log_of(key)

        found.log_of = log_of
        return found

    def _read_about_people(self) -> None:
        steps: dict[str, Callable[[Path], None]] = {
            tidy.PROTOCOLS: self._read_protocols,
            tidy.PARTICIPANTS: self._read_participants,
            tidy.WITHDRAWN: self._read_withdrawn,
            tidy.CREDITS: self._read_credits,
            tidy.STUDY: self._read_study,
        }
        for name, read in steps.items():
            if (path := find_file(self._folder, name)) is not None:
                read(path)

    def _read_protocols(self, path: Path) -> None:
        table = read_table(path, ("protocol", "definition"))
        for protocol in tidy.parsed(table, "definition", Protocol.from_json)[0]:
            self._questions += [q.name for s in protocol.all_settings() for q in s.all_questions]
        for name, definition in zip(table.text("protocol"), table.text("definition"), strict=True):
            self._protocols[name] = ProtocolRow.of(definition)

    def _read_participants(self, path: Path) -> None:
        table = read_table(path, ("participant",), max_rows=limits.MAX_PARTICIPANTS)
        rows = tidy.read_fields(table, tidy.PARTICIPANT_COLUMNS)
        answers, levels = tidy.read_named(table, tidy.ANSWER), tidy.read_named(table, tidy.FACTOR)
        refuse_repeats(table, [fields.get("id", row) for row, fields in enumerate(rows)], "id")
        for row, (code,) in enumerate(unique_keys(table, ["participant"])):
            fields, version = rows[row], self._protocols.get(rows[row].get("protocol", ""))
            fields.update(
                protocol=version and version.id,
                answers=pack_answers({self._question(q): a for q, a in answers[row].items()}),
                levels=pack_answers(levels[row]),
            )
            if "group_history" in fields:
                fields.setdefault("first_group", "")
            if "renamed_at" in fields:  # format 1 has no histories
                fields.setdefault("code_history", decisions.decided("", code, fields["renamed_at"]))
            person = self._people.get(code, ParticipantRow("", code))._replace(**fields)
            self._people[code] = with_exclusion_history(person, "excluded" in table)
            self._listed.add(code)

    def _read_withdrawn(self, path: Path) -> None:
        table = read_table(path, ("id",))
        traces = table.text("traces").tolist() if "traces" in table else [""] * len(table)
        ids = [each for (each,) in row_keys(table, ["id"])]
        self._found.withdrawn = list(map(WithdrawnRow, ids, traces))

    def _read_credits(self, path: Path) -> None:
        texts = read_table(path, ("credit",)).text("credit").tolist()
        self._found.credits = [CreditRow(text) for text in texts if text]

    def _read_study(self, path: Path) -> None:
        """A file of that name that is the user's own is passed over."""
        table = read_table(path, likely=("identity", "seed"))
        if len(table) == 1 and "identity" in table and "seed" in table:
            seed, identity = int(table.integers("seed")[0]), table.text("identity")[0]
            self._found.study = StudyRow(seed, "", identity=identity)

    def _question(self, header: str) -> str:
        alike = {name for name in self._questions if name.lower() == header.lower()}
        return alike.pop() if len(alike) == 1 else header

    def _refuse_misspelt_codes(self) -> None:
        """A code that differs between the files would part a person from their group and id."""
        answered = {trial.participant for trial in self._answers.trials.values()}
        idle, unlisted = self._listed - answered, answered - self._listed
        if idle and unlisted:
            raise InputError(
                f'{self._folder}: "{min(unlisted)}" has labelings but is not in '
                f'{tidy.PARTICIPANTS}, where "{min(idle)}" has none. Spell each code alike in '
                "every file, and list everyone."
            )
