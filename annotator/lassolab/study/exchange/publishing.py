"""Choose what a public export may hold. Whatever is not named here stays private."""

import json
import secrets
from collections.abc import Collection

from lassolab.storage.packing import pack_answers
from lassolab.storage.records import Contents, ParticipantRow, ProtocolRow
from lassolab.study.protocol import Protocol

# What participants saw or met. The seed, and the codes and addresses for recruiting, are not.
PUBLIC_SETTINGS = frozenset(
    {"consent", "assent", "questions", "instructions", "questions_after", "debrief", "markdown"}
    | {"wording", "pictures", "child_mode", "kiosk", "tools", "zoom", "assign_all", "time_limit"}
    | {"practice", "checks", "sets", "order", "sets_per_person", "showings", "mirror", "rotate"}
    | {"break_every", "confidence", "dot_size", "opacity", "plot_size", "groups", "factors"}
)


def for_the_public(contents: Contents, *, ids: bool) -> Contents:
    """Keep the answers that count, under random codes. `tidy_columns` then picks the columns."""
    included = {person.id for person in contents.participants if not person.excluded}
    trials = [
        trial
        for trial in contents.trials
        if trial.finished and not trial.excluded and trial.participant in included
    ]
    answered = {trial.participant for trial in trials if trial.answered}
    people = [person for person in contents.participants if person.id in answered]
    taken = {code for person in contents.participants for code in person.codes}
    protocols = {row.id: Protocol.from_json(row.definition) for row in contents.protocols}
    versions = {row.id: _public_version(row) for row in contents.protocols}

    def disguised(person: ParticipantRow, code: str) -> ParticipantRow:
        if person.protocol is None:
            return person._replace(code=code, answers="{}")
        answers = _public_answers(person, protocols[person.protocol])
        return person._replace(code=code, answers=answers, protocol=versions[person.protocol].id)

    return Contents(
        contents.source,
        sets=[row if ids else row._replace(ids=None) for row in contents.sets],
        protocols=list(set(versions.values())),
        participants=list(map(disguised, people, _random_codes(len(people), taken))),
        trials=[trial for trial in trials if trial.participant in answered],
        log_of=contents.log_of,
        credits=contents.credits,
    )


def _random_codes(count: int, taken: Collection[str]) -> list[str]:
    codes: dict[str, None] = {}
    while len(codes) < count:
        if (code := f"x{secrets.token_hex(4)}") not in taken:
            codes[code] = None
    return list(codes)


def _public_version(row: ProtocolRow) -> ProtocolRow:
    def public(settings: dict[str, object]) -> dict[str, object]:
        return {key: value for key, value in settings.items() if key in PUBLIC_SETTINGS}

    values = json.loads(row.definition)
    if "groups" in values:
        values["groups"] = {name: public(own) for name, own in values["groups"].items()}
    return ProtocolRow.of(json.dumps(public(values), ensure_ascii=False, separators=(",", ":")))


def _public_answers(person: ParticipantRow, protocol: Protocol) -> str:
    """Picks among choices, and numbers in their bands."""
    group = person.enrolled_group if person.enrolled_group in protocol.groups else ""
    given = json.loads(person.answers)
    kept = {
        question.name: question.public_answer(given[question.name])
        for question in protocol.settings(group).all_questions
        if question.name in given
    }
    return pack_answers({name: answer for name, answer in kept.items() if answer is not None})
