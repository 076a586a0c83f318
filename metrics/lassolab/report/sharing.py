"""What makes a report safe to share: neutral numbers for people, and only listed columns."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from lassolab.analysis.people import condition
from lassolab.analysis.scoring import COLUMNS
from lassolab.core import StudyData

# Times, positions, ratings, devices and screens are not here. With one of them, whoever watched a
# session or holds its log could tell which number is whose.
_SHAREABLE = {
    *COLUMNS, "timed_out", "points", "tags", "family", "share", "k", "trials", "mean_k",
    "empty_share", "one_cluster_share", "others_ari", "self_ari", "checks", "checks_failed",
    "flags",
}  # fmt: skip
_SHAREABLE_PREFIXES = ("factor_", "set_", "tag_")


def neutral_numbers(data: StudyData) -> dict[str, str]:
    """Number people by a hash of their answers, which follows neither codes nor enrolment."""
    digests: dict[str, list[bytes]] = defaultdict(list)
    for answer in data.answers:
        about = ascii((answer.set, answer.showing, answer.group, condition(answer), answer.seconds))
        digest = hashlib.sha256(about.encode() + answer.labels.tobytes()).digest()
        digests[answer.participant].append(digest)
    order = sorted(digests, key=lambda code: sorted(digests[code]))
    width = len(str(len(order)))
    return {code: f"Person {number:0{width}}" for number, code in enumerate(order, start=1)}


def shareable(table: pd.DataFrame, numbers: Mapping[str, str]) -> pd.DataFrame:
    """A table about people, with their numbers for codes, and its rows in the numbers' order."""
    kept = [name for name in table if name in _SHAREABLE or name.startswith(_SHAREABLE_PREFIXES)]
    table = table[kept].assign(participant=[numbers.get(code, code) for code in table.participant])
    leading = [name for name in kept[: kept.index("participant")] if name in ("set", "method")]
    keys = pd.DataFrame({name: pd.factorize(table[name])[0] for name in leading}, table.index)
    keys = keys.join(table.filter(["participant", "showing"]))
    return table.loc[keys.sort_values(list(keys)).index].reset_index(drop=True)
