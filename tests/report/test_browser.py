"""The page in headless Chromium, opened from the disk."""

import os

import pytest

from tests.report.browser import CHROMIUM, evaluate
from tests.report.pages import AWKWARD

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="needs chromium")

LOOK = """{
    title: document.title,
    broken: [...document.images].filter(i => i.currentSrc && !i.naturalWidth).length,
    overflow: document.documentElement.scrollWidth - innerWidth,
    cut: [...document.querySelectorAll(".wide")].filter(e => e.scrollWidth > e.clientWidth).length,
    termsEnd: document.querySelector(".terms").getBoundingClientRect().bottom,
    ranking: document.images[0].currentSrc.split("/").slice(-2).join("/"),
    sets: [...document.querySelectorAll("h3")].map(heading => heading.textContent),
    viewed: [...document.querySelectorAll(CLICKS)].map(link => {
        link.click();
        const shown = [...viewer.querySelectorAll("img")].map(i => [i.alt, i.clientWidth]);
        viewer.close();
        return shown;
    }),
}""".replace("CLICKS", """'#set-2 [data-name="perceptual"], #answers-0 .tile:first-child a'""")


def test_any_picture_opens_at_full_size_beside_peoples_answer(simulated):
    found = evaluate(simulated.path, LOOK, 1280)
    assert (found["broken"], found["overflow"], found["cut"]) == (0, 0, 0)
    assert found["termsEnd"] < 600
    check, method = found["viewed"]
    assert [name for name, _ in method] == ["Consensus", "perceptual"]
    assert [name.split()[0] for name, _ in check] == ["Obvious", "Person"]
    assert min(width for _, width in method) > 500


def test_names_stay_text_even_in_a_narrow_window(awkward):
    found = evaluate(awkward.path, LOOK, 500)
    assert found["title"] == f"</title>{AWKWARD[1]}: lassolab report"
    assert found["sets"] == AWKWARD
    assert found["ranking"] == "pictures/ranking.svg"  # the one with names beside their numbers
    assert (found["broken"], found["overflow"]) == (0, 0)
