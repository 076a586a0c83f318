"""Whole studies in real browsers."""

import json

import numpy as np
import pandas as pd
import pytest

from lassolab.annotator.appearance import Appearance
from lassolab.core import PointSet
from lassolab.core.palette import look
from tests.web import scripted
from tests.web.conftest import needs
from tests.web.driver import PHONE, TABLET, Visitor, circle
from tests.web.firefox import FIREFOX, firefox_page
from tests.web.studies import (
    HEAPS,
    MIDDLES,
    SETS,
    actions,
    events,
    heap_labels,
    labelings,
    people,
    trials,
)

FREE, FIRST, SECOND = (look(cluster).colour for cluster in (-1, 0, 1))
AGE = {"name": "age", "text": "Your age", "min": 3, "max": 120}
HAND = {"name": "hand", "text": "Your hand", "choices": ["left", "right"]}
ONE_SET = SETS[:1]
# Columns that say who, when and on what screen, and how the set happened to be turned.
OF_THE_OCCASION = (
    "participant|.*_at|seconds|elapsed|time$|station|canvas|screen|.*_size|mirror|rotat"
)


def loop(visitor, heap):
    return visitor.draw(HEAPS, circle(*MIDDLES[heap], 1.6))


def test_a_recruit_goes_from_consent_to_the_return_address(serve, visit):
    served = serve(
        consent="# May we?\n<script>alert(1)</script> **Really**?",
        questions=[AGE],
        instructions="Loop them.",
        confidence=3,
        break_every=1,
        questions_after=[HAND],
        debrief="It was about heaps.",
        online={"completion_code": "C0DE", "completion_url": "http://127.0.0.1:9/back?id={id}"},
    )
    recruit = visit().open(f"{served.link}?PROLIFIC_PID=a%26b", "consent")
    assert "<script>alert(1)</script> Really?" in recruit.text
    recruit.key("Enter").press("agree").sees("questions")
    recruit.page.keyboard.type("200\n")
    recruit.reads("Please check your answer to: Your age")
    assert people(served.study) == []
    recruit.key("Backspace").key("Enter").sees("instructions").key("Enter").reads("1 of 2")

    loop(recruit, 0).sees_colours(HEAPS, MIDDLES, [FIRST, FREE, FREE])
    recruit.key("Enter").reads("in no group: 10").key("Enter").reads("How sure").key("3")
    recruit.sees("break").press("next").reads("2 of 2")
    for heap in (2, 1, 0):
        loop(recruit, heap)
    recruit.key("Enter").reads("How sure").key("1").sees("questions_after")
    recruit.press("left", "next").sees("debrief")
    assert "C0DE" not in recruit.text
    recruit.key("Enter").reads("Your completion code is C0DE.")
    assert people(served.study)[0].code not in recruit.text
    recruit.page.route("**/back?*", lambda route: route.fulfill(body="Welcome back"))
    recruit.press("return").page.wait_for_url("http://127.0.0.1:9/back?id=a%26b")

    (person,) = people(served.study)
    assert (person.platform_id, json.loads(person.answers)) == (
        "a&b",
        {"age": "20", "hand": "left"},
    )
    assert labelings(served.study) == [heap_labels(0, -1, -1), heap_labels(2, 1, 0)]
    assert [row.confidence for row in trials(served.study)] == [3, 1]
    recruit.open(f"{served.link}?PROLIFIC_PID=a%26b", "thanks").reads("C0DE")


@pytest.mark.parametrize("screen", [TABLET, PHONE], ids=["tablet", "phone"])
def test_a_child_draws_by_finger_and_pen_with_a_resting_palm(serve, visit, screen):
    served = serve(ONE_SET, groups={"child": {"child_mode": True, "assent": "Play?"}}, confidence=3)
    child = visit(screen).open(f"{served.link}?group=child", "assent").press("agree")
    child.sees("instructions").box(".film")
    child.press("next").sees("trial")
    assert child.text.strip() == ""
    buttons = "[...document.querySelectorAll('button')].filter((each) => each.offsetParent)"
    for box in child.page.evaluate(f"{buttons}.map((each) => each.getBoundingClientRect())"):
        assert min(box["width"], box["height"]) >= 40
        assert min(box["left"], screen["viewport"]["width"] - box["right"]) >= 0
        assert min(box["top"], screen["viewport"]["height"] - box["bottom"]) >= 0

    around = [child.pixels(HEAPS, circle(*middle, 1.6)) for middle in MIDDLES]
    ((x, y),) = child.pixels(HEAPS, [(5, 3)])
    child.trace([(x, y), (x + 3, y)])  # a tap
    child.trace(around[0], resting=[(x, y, 60)])
    child.trace(around[1], resting=[(x, y, 1), (*child.button("undo"), 1)])  # of no known width
    child.device = "pen"
    child.trace(around[2], resting=[(x, y, 1)])
    child.device = "touch"
    child.press("finish").trace([child.middle(".scale")])
    child.sees("thanks")
    assert [row.device for row in actions(served.study)] == ["touch", "touch", "pen"]
    assert labelings(served.study) == [heap_labels(0, 1, 2)]
    assert (people(served.study)[0].group, trials(served.study)[0].confidence) == ("child", 2)


def test_an_adult_finishes_on_a_phone_in_a_script_from_right_to_left(serve, visit):
    served = serve(ONE_SET, wording={"finish": "סיום"}, time_limit=600)
    adult = visit(PHONE).open(served.link, "welcome").press("start").sees("trial")
    assert adult.button("lasso")[0] > adult.button("brush")[0]
    assert adult.box(".plot")["width"] > 330
    loop(adult, 1).press("סיום", "finish_anyway").sees("thanks")
    assert labelings(served.study) == [heap_labels(-1, 0, -1)]  # the picture is not mirrored


def test_one_person_gives_the_same_export_in_the_window_and_the_browser(
    serve, visit, sit, tmp_path
):
    served = serve(ONE_SET, **scripted.SETTINGS)
    visitor = visit().open(served.link, "welcome").press("start")
    for number in (1, 2):
        visitor.reads(f"{number} of 2")
        trial = scripted.current_trial(served.study)
        for move in scripted.SCRIPT:
            if isinstance(move, str):
                visitor.key(move).saved()
            else:
                visitor.draw(trial.to_view(trial.points), trial.to_view(np.array(move))).saved()
    visitor.sees("thanks")
    served.study.export(tmp_path / "browser")
    scripted.in_the_window(sit, tmp_path / "window.db").export(tmp_path / "window")

    assert labelings(served.study) == [scripted.ANSWER] * 2
    for table in ("points", "labelings", "trials", "strokes", "vertices"):
        browser, window = (
            pd.read_csv(tmp_path / end / f"{table}.csv").filter(regex=f"^(?!{OF_THE_OCCASION})")
            for end in ("browser", "window")
        )
        pd.testing.assert_frame_equal(browser, window, atol=0.03)  # about a pixel


def test_what_is_shaded_is_what_a_loop_selects(serve, visit):
    served = serve(ONE_SET)
    visitor = visit().open(served.link, "welcome").press("start").sees("trial")
    loop(visitor, 0).sees_colours(HEAPS, MIDDLES, [FIRST, FREE, FREE])
    visitor.trace(visitor.pixels(HEAPS, [(-1.6, -2), (11.6, -2), (11.6, 2), (-1.6, 2)]), lift=False)
    visitor.until("new Promise(requestAnimationFrame)")
    for _ in range(2_400):
        shaded = [alpha > 0 for *_, alpha in visitor.colours(HEAPS, MIDDLES, layer=1)]
        if shaded == [False, True, False]:
            break
        visitor.page.wait_for_timeout(25)
    assert shaded == [False, True, False]
    visitor.page.mouse.up()
    visitor.sees_colours(HEAPS, MIDDLES, [FIRST, SECOND, FREE])
    visitor.press("join").sees_colours(HEAPS, MIDDLES, [FIRST, FIRST, FREE])


def test_levels_and_zoom_change_the_picture_and_are_recorded(serve, visit):
    levels = {"large": {"dot_size": 20, "opacity": 0.5, "plot_size": 400}, "plain": {}}
    served = serve(ONE_SET, factors={"look": {"vary": "within", "levels": levels}})
    visitor = visit().open(served.link, "welcome").press("start")
    for number in (1, 2):
        visitor.reads(f"{number} of 2").saved()
        row = trials(served.study)[number - 1]
        if json.loads(row.levels) == {"look": "large"}:
            assert (row.dot_size, row.opacity, row.plot_size) == (20, 0.5, 400)
            pixel = 12 / (400 * 0.88)
            inside, outside = visitor.colours(
                HEAPS, [(8 * pixel, 0), (12 * pixel, 0)], plot_size=400
            )
            assert (inside[3], outside[3]) == (pytest.approx(128, abs=2), 0)
            visitor.key("Enter").reads("Finish anyway").key("Enter")
            continue
        assert row.plot_size == visitor.box(".plot")["height"]
        assert row.dot_size == pytest.approx(Appearance().diameter(row.plot_size, len(HEAPS)))
        visitor.key("+").key("ArrowUp").key("ArrowUp")
        view = {"zoom": 1.5, "focus": (0, 120 / (row.plot_size * 0.88 * 1.5))}
        visitor.draw(HEAPS, circle(*MIDDLES[2], 1.6), **view).saved().reload("trial")
        visitor.sees_colours(HEAPS, MIDDLES[2:], [FIRST], **view)
        *_, seen = (event for event in events(served.study) if event.kind == "view")
        assert (seen.zoom, seen.focus_x, seen.focus_y) == pytest.approx(
            (1.5, 5, 4 + 12 * view["focus"][1])
        )
        visitor.key("Enter").reads("Finish anyway").key("Enter")
    visitor.sees("thanks")
    assert sorted(labelings(served.study)) == [heap_labels(-1, -1, -1), heap_labels(-1, -1, 0)]


def test_time_runs_out_and_a_small_screen_is_told_first(serve, visit):
    served = serve(time_limit=0.3, plot_size=500)
    visitor = visit(PHONE).open(served.link, "too_small")
    visitor.page.set_viewport_size({"width": 1100, "height": 700})
    visitor.press("try_again").sees("time_up")
    visitor.page.set_viewport_size({"width": 1100, "height": 600})
    visitor.key("Enter").sees("too_small").page.wait_for_timeout(400)
    assert not trials(served.study)[1].started_at
    visitor.page.set_viewport_size({"width": 1100, "height": 700})
    visitor.sees("thanks")
    assert [row.plot_size for row in trials(served.study)] == [500, 500]
    assert [(row.seconds, row.timed_out) for row in trials(served.study)] == [(0.3, True)] * 2


def test_a_kiosk_fills_the_screen_and_pauses_only_for_a_long_press(serve, visit):
    served = serve(kiosk=True)
    visitor = visit()
    visitor.page.clock.install()
    visitor.open(served.link, "welcome").press("start").sees("trial")
    visitor.until("document.fullscreenElement !== null")
    visitor.press("pause").key("p").saved().sees("trial")
    visitor.trace([visitor.button("pause")], lift=False)
    visitor.page.clock.fast_forward(3_000)
    visitor.sees("paused").saved().page.mouse.up()
    visitor.page.clock.fast_forward(100_000)
    visitor.key("Enter").sees("trial").saved()
    stop, resume = (row for row in events(served.study) if row.kind in ("stop", "resume"))
    assert 3 <= stop.elapsed == resume.elapsed == trials(served.study)[0].seconds


def test_a_crowd_is_coloured_where_the_loop_was(serve, visit):
    points = np.random.default_rng(0).uniform(0, 10, (100_000, 2))
    served = serve([PointSet("crowd", points)])
    visitor = visit().open(served.link, "welcome").press("start").sees("trial")
    visitor.draw(points, [(-0.2, -0.2), (5, -0.2), (5, 10.2), (-0.2, 10.2)])
    left, right = points[points[:, 0] < 2][:20], points[points[:, 0] > 5.1][:20]
    visitor.saved().until("new Promise(requestAnimationFrame)")
    seen = np.array(visitor.colours(points, np.vstack([left, right])))[:, :3]
    wanted = [list(bytes.fromhex(colour[1:])) for colour in [FIRST] * 20 + [FREE] * 20]
    np.testing.assert_allclose(seen, wanted, atol=2)


def test_firefox(serve, tmp_path):
    needs(FIREFOX, "Firefox")
    served = serve(consent="May we?", confidence=3)
    with firefox_page(tmp_path / "profile") as page:
        visitor = Visitor(page).open(served.link, "consent").press("agree").sees("trial")
        loop(visitor, 1).sees_colours(HEAPS, MIDDLES, [FREE, FIRST, FREE])
        visitor.reload("trial").press("brush").draw(HEAPS, [(-1, 0), (1, 0)])
        visitor.sees_colours(HEAPS, MIDDLES, [SECOND, FIRST, FREE])
        visitor.press("finish").reads("Finish anyway").key("Enter").reads("How sure").key("2")
        visitor.reads("2 of 2").key("Enter").reads("Finish anyway").key("Enter")
        visitor.reads("How sure").key("3").sees("thanks")
    brushed = [1, 1, 1, -1, -1]
    assert labelings(served.study) == [brushed + heap_labels(0, -1), heap_labels(-1, -1, -1)]
