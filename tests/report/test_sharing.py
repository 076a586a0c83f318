"""Without codes, nothing in a report leads to a real person."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd

from lassolab.analysis.agreement import SetAgreement
from lassolab.core import Exclusion, Procedure
from tests.analysis.studies import FOUR, HALVES, ONE, answer, study, with_slips

READINGS = [
    with_slips(x, np.random.default_rng(at)) for at, x in enumerate([FOUR, HALVES, ONE] * 2)
]


def people_named(codes):
    trial = {"position": 7351, "confidence": 4, "device": "pen", "plot_size": 613.25}
    answers = (
        answer(code, labels, seconds=12.3456 + at, **trial)
        for at, (code, labels) in enumerate(zip(codes, READINGS, strict=True))
    )
    left_out, run = (Exclusion("secret-gone", "secret-illness"),), (Procedure(order="balanced"),)
    return replace(study(answers), exclusions=left_out, procedures=run, seed=86420975)


def table(page, name):
    return pd.read_csv(io.BytesIO(page.files()[f"tables/{name}.csv"]))


def test_codes_reasons_and_times_appear_only_when_asked_for(report):
    data = people_named([f"secret-{at}" for at in range(6)])
    private = [b"secret-0", b"secret-illness", b",12.3456,", b",7351,", b"median_seconds", b",pen,"]
    private.append(b"86420975")  # the seed, which a public export withholds too
    with_codes = b"".join(report(data, codes=True).files().values())
    assert [word for word in private if word not in with_codes] == []
    page = report(data)
    shared = b"".join(page.files().values())
    assert [word for word in [b"secret", *private] if word in shared] == []
    assert table(page, "people")["participant"].tolist() == [f"Person {n}" for n in range(1, 7)]
    assert "We excluded 1 person." in page.text


def test_neither_numbers_nor_the_order_of_rows_follow_the_codes(report):
    def tables(data):
        page = report(data)
        return [table(page, name) for name in ("people", "families", "scores")]

    turned = people_named("fedcba")
    turned = replace(turned, answers=turned.answers[::-1])
    for first, second in zip(tables(people_named("abcdef")), tables(turned), strict=True):
        pd.testing.assert_frame_equal(first, second)


def test_a_familys_picture_does_not_say_whose_code_is_first():
    pair = FOUR, np.where(np.arange(100) == 0, -1, FOUR)
    shown = [
        SetAgreement(list(map(answer, codes, pair))).families[0].typical.labels.tolist()
        for codes in ("ab", "ba")
    ]
    assert shown[0] == shown[1]


def test_pictures_of_the_flagged_carry_no_code(simulated):
    assert "failed check" in simulated.text
    assert not any(b"secret" in name.encode() + each for name, each in simulated.files().items())
