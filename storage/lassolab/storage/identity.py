"""Who is who, where a person comes without an id: from a folder of labelings alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from lassolab.storage.packing import unpack_labels
from lassolab.storage.records import Contents, ParticipantRow, SetRow, TrialRow, digest

# The first letters of ids. A random one begins with "p".
DERIVED = "d"  # it comes from a person's code and answers
_ORIGINAL = "o"  # among the withdrawn: whoever that derived id was a copy of


def derived_id(code: str, trials: Iterable[TrialRow], sets: Mapping[str, SetRow]) -> str:
    """The id of someone who came without one: the same code and answers give the same id."""
    return _derived(code, [_fingerprint(trial, sets) for trial in trials if trial.answered])


def ids_to_block(
    person: ParticipantRow, trials: Iterable[TrialRow], sets: Mapping[str, SetRow]
) -> set[str]:
    """Every id under which a withdrawn person could come back.

    Their labelings may have been exported after any of their trials, with or without those that
    are excluded. No id comes from the code alone, as the code could be guessed from it.
    """
    ids = {person.id}
    if person.id.startswith(DERIVED):
        ids.add(_original(person.id))
    answered = [trial for trial in trials if trial.answered]
    answered.sort(key=lambda trial: (trial.finished_at, trial.position or 0))
    for some in (answered, [trial for trial in answered if not trial.excluded]):
        prints = [_fingerprint(trial, sets) for trial in some]
        untimed = sum(not trial.finished_at for trial in some)  # imported, and so all at once
        ids |= {_derived(person.code, prints[:n]) for n in range(untimed or 1, len(some) + 1)}
    return ids


def withdrawn_originals(copy: Contents, withdrawn: Collection[str]) -> set[str]:
    """The people of a copy who were withdrawn in a study that had only their labelings."""
    if not any(each.startswith(_ORIGINAL) for each in withdrawn):
        return set()
    sets, trials = {row.id: row for row in copy.sets}, defaultdict(list)
    for trial in copy.trials:
        if trial.answered:
            trials[trial.participant].append(trial)
    return {
        row.id
        for row in copy.participants
        if row.id in trials and _original(derived_id(row.code, trials[row.id], sets)) in withdrawn
    }


def _fingerprint(trial: TrialRow, sets: Mapping[str, SetRow]) -> str:
    row = sets[trial.set]
    labels = unpack_labels(trial.labels or b"", row.n_points)
    return digest(f"{row.digest} {trial.showing}".encode(), labels.astype("<i4").tobytes())


def _derived(code: str, fingerprints: list[str]) -> str:
    return DERIVED + digest(code.encode(), "".join(sorted(fingerprints)).encode())


def _original(derived: str) -> str:
    return _ORIGINAL + derived.removeprefix(DERIVED)
