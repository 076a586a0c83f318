"""The page in headless Chromium, opened from the disk."""

import os

import numpy as np
import pytest
from PIL import Image
from PIL.ImageColor import getrgb

from lassolab.core.palette import COLOURS
from tests.report.browser import CHROMIUM, evaluate, screenshot
from tests.report.pages import AWKWARD

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="needs chromium")

LOOK = """{
    title: document.title,
    pictures: [...document.images].map(image => image.naturalWidth > 0),
    overflow: document.documentElement.scrollWidth - innerWidth,
    cut: [...document.querySelectorAll(".wide")].filter(e => e.scrollWidth > e.clientWidth).length,
    rankingEnd: document.images[0].getBoundingClientRect().bottom,
    sets: [...document.querySelectorAll("h3")].map(heading => heading.textContent),
}"""


def test_the_answer_is_on_the_first_screen_and_nothing_is_cut(two_groups):
    found = evaluate(two_groups.path, LOOK, 1280)
    assert found["pictures"] == [True] * 5  # the ranking, the groups and three sets
    assert found["rankingEnd"] < 720
    assert (found["overflow"], found["cut"]) == (0, 0)


def test_names_stay_text_even_in_a_narrow_window(awkward):
    found = evaluate(awkward.path, LOOK, 500)
    assert found["title"] == f"</title>{AWKWARD[1]}: lassolab report"
    assert found["sets"] == AWKWARD
    assert found["pictures"] == [True] * (2 + len(AWKWARD))
    assert found["overflow"] == 0


def test_like_clusters_are_painted_in_like_colours(two_groups, tmp_path):
    screenshot(two_groups.folder / "figures/sets/birds.svg", tmp_path / "birds.png", 700, 600)
    with Image.open(tmp_path / "birds.png") as image:
        pixels = np.asarray(image.convert("RGB").resize((1037, 889)), dtype=int)  # in its units

    def centres(top):
        panel = pixels[top + 4 : top + 132, 5:133]
        masks = (np.abs(panel - getrgb(colour)).sum(axis=2) < 120 for colour in COLOURS[:3])
        return np.array([np.median(np.argwhere(mask), axis=0) for mask in masks])

    consensus, designed = centres(56), centres(278)
    assert np.abs(consensus - designed).max() < 4
    assert np.ptp(consensus, axis=0).max() > 30
