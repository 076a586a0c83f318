"""Whatever befalls the page, the same person is on the same set, with the same strokes and time."""

import sqlite3
from contextlib import closing

from lassolab.core.palette import look
from lassolab.study.links import personal_link_table
from tests.web.driver import TABLET, circle
from tests.web.studies import (
    HEAPS,
    MIDDLES,
    actions,
    events,
    heap_labels,
    labelings,
    people,
    trials,
)

FREE, FIRST, SECOND, THIRD = (look(cluster).colour for cluster in (-1, 0, 1, 2))


def begin(visitor, link):
    return visitor.open(link, "welcome").press("start").sees("trial")


def loop(visitor, heap):
    return visitor.draw(HEAPS, circle(*MIDDLES[heap], 1.6))


def shows(visitor, *colours):
    return visitor.sees_colours(HEAPS, MIDDLES, list(colours))


def test_reloading_and_going_back_keep_the_set_the_strokes_and_the_time(serve, visit):
    served = serve(time_limit=600)
    visitor = visit()
    visitor.page.clock.install()
    begin(visitor, served.link).key("Enter").reads("Finish anyway").key("Enter").reads("2 of 2")
    shows(loop(visitor, 0), FIRST, FREE, FREE)
    visitor.page.clock.fast_forward(200_000)
    shows(visitor.reload("trial"), FIRST, FREE, FREE).reads("2 of 2").reads("6:")
    visitor.page.goto("about:blank")
    visitor.page.clock.fast_forward(300_000 - 60_000)  # away, which uses no time
    visitor.page.go_back()
    shows(visitor.sees("trial"), FIRST, FREE, FREE).reads("6:")
    shows(loop(visitor, 1), FIRST, SECOND, FREE)
    assert len(people(served.study)) == 1
    assert 200 < trials(served.study)[1].seconds < 240
    pauses = [row.kind for row in events(served.study) if row.kind in ("stop", "resume")]
    assert pauses == ["stop", "resume"] * 2


def test_strokes_wait_uncoloured_through_a_minute_offline_and_a_closed_tab(serve, visit):
    served = serve()
    visitor = visit()
    visitor.page.clock.install()
    shows(loop(begin(visitor, served.link), 0), FIRST, FREE, FREE)
    visitor.page.context.set_offline(True)
    loop(loop(visitor, 1), 2).press("undo").reads("No connection")
    visitor.page.clock.fast_forward(60_000)
    shows(visitor, FIRST, FREE, FREE)
    assert len(actions(served.study)) == 1
    visitor.page.context.set_offline(False)
    shows(visitor, FIRST, SECOND, FREE)
    assert "No connection" not in visitor.text

    visitor.page.context.set_offline(True)
    visitor.press("redo").reads("No connection")
    later = visit(beside=visitor)
    visitor.page.close()
    later.page.context.set_offline(False)
    later.open(served.link, "welcome_back").press(f"Continue as {people(served.study)[0].code}")
    shows(later.sees("trial"), FIRST, SECOND, THIRD).key("Enter").reads("2 of 2")
    assert [row.kind for row in actions(served.study)] == ["loop"] * 3 + ["undo", "redo"]
    assert trials(served.study)[0].seconds > 60


def test_every_reply_can_be_lost_and_every_request_repeated(serve, visit):
    served = serve(instructions="Loop them.", confidence=3)
    visitor, seen = visit(), set()

    def lose_the_first_reply(route):
        response = route.fetch()
        if route.request.post_data in seen:
            route.fulfill(response=response)
        else:
            seen.add(route.request.post_data)
            route.abort()

    visitor.page.route("**/api/*", lose_the_first_reply)
    visitor.open(served.link, "welcome").press("start").sees("instructions").key("Enter")
    loop(loop(loop(visitor.sees("trial"), 2), 1), 0).key("Enter").reads("How sure").key("2")
    visitor.reads("2 of 2").saved().page.unroute_all(behavior="wait")
    assert (len(people(served.study)), len(actions(served.study))) == (1, 3)
    assert labelings(served.study) == [heap_labels(2, 1, 0)]


def test_a_malformed_event_does_not_hold_up_the_strokes_behind_it(serve, visit):
    served = serve()
    visitor = begin(visit(), served.link).saved()
    visitor.page.context.set_offline(True)
    loop(loop(loop(visitor, 0), 1), 2).reads("No connection")

    def spoil_the_second_stroke(route):
        body = route.request.post_data_json
        for event in body["events"]:
            if "gesture" in event and event["gesture"]["stroke"]["x"][0] > 0.3:
                event["canvas"] = None
        route.continue_(post_data=body)

    visitor.page.route("**/api/events", spoil_the_second_stroke)
    visitor.page.context.set_offline(False)
    shows(visitor, FIRST, FREE, SECOND)


def test_a_second_tab_takes_over_and_can_hand_back(serve, visit):
    served = serve()
    link = f"{served.link}?PROLIFIC_PID=abc"
    first = shows(loop(begin(visit(), link), 0), FIRST, FREE, FREE)
    second = visit(beside=first).open(link, "trial")
    first.sees("other_tab")
    shows(loop(second, 1), FIRST, SECOND, FREE)
    shows(first.press("use_here").sees("trial"), FIRST, SECOND, FREE)
    second.sees("other_tab")
    shows(loop(first, 2), FIRST, SECOND, THIRD)
    assert len(people(served.study)) == 1


def test_the_next_child_on_a_tablet_never_lands_in_the_last_ones_work(serve, visit):
    served = serve()
    tablet = visit(TABLET)
    tablet.page.clock.install()
    shows(loop(begin(tablet, served.link), 0), FIRST, FREE, FREE)
    tablet.open(served.link, "welcome_back").key("Enter").press("next_person", "start")
    shows(loop(tablet.sees("trial"), 1), FREE, FIRST, FREE)
    tablet.page.go_back()  # to the first child's page
    tablet.sees("welcome_back").page.go_forward()
    shows(tablet.sees("trial"), FREE, FIRST, FREE)
    tablet.page.clock.fast_forward(10 * 60_000)
    tablet.reload("welcome_back")  # it was left lying

    tablet.press(f"Continue as {people(served.study)[1].code}")
    for number in (1, 2):
        tablet.reads(f"{number} of 2").press("finish", "finish_anyway")
    tablet.sees("thanks").open(served.link, "welcome").press("start").sees("trial")
    shows(tablet, FREE, FREE, FREE)
    assert len(people(served.study)) == 3


def test_a_stroke_waits_for_a_locked_file_and_a_withdrawal_ends_the_sitting(
    serve, visit, no_wait_for_locks
):
    served = serve()
    visitor = begin(visit(), served.link).saved()
    with closing(sqlite3.connect(served.study.path)) as browser_of_databases:
        browser_of_databases.execute("BEGIN IMMEDIATE")
        shows(loop(visitor, 0).reads("Not saved yet"), FREE, FREE, FREE)
        assert "study.db" not in visitor.text
    shows(visitor, FIRST, FREE, FREE)
    visitor.page.evaluate("dispatchEvent(new Event('blur')) && dispatchEvent(new Event('focus'))")
    visitor.saved()
    assert [row.kind for row in events(served.study)][-2:] == ["blur", "focus"]

    served.study.withdraw(people(served.study)[0].code)
    loop(visitor, 1).reads("no longer in the study")
    assert (people(served.study), actions(served.study)) == ([], [])


def test_a_recruit_who_opened_the_link_twice_is_one_person_in_both_tabs(serve, visit):
    served = serve()
    link = f"{served.link}?PROLIFIC_PID=abc"
    first = visit().open(link, "welcome")
    second = visit(beside=first).open(link, "welcome")
    shows(loop(first.press("start").sees("trial"), 0), FIRST, FREE, FREE)
    first.page.route("**/api/events", lambda route: route.abort())
    loop(first, 1).reads("No connection")
    shows(second.press("start").sees("trial"), FIRST, SECOND, FREE)
    first.sees("other_tab")
    shows(second.open(link, "trial"), FIRST, SECOND, FREE)
    assert len(people(served.study)) == 1


def test_the_last_childs_tab_closes_its_set_when_the_next_child_begins(serve, visit):
    served = serve()
    earlier = shows(loop(begin(visit(TABLET), served.link), 0), FIRST, FREE, FREE)
    later = visit(TABLET, beside=earlier)  # as scanning a QR code opens
    later.open(served.link, "welcome_back").press("next_person", "start").sees("trial")
    earlier.sees("other_tab").press("use_here").sees("welcome_back")
    shows(loop(later, 1), FREE, FIRST, FREE)
    earlier.press(f"Continue as {people(served.study)[0].code}")
    shows(earlier.sees("trial"), FIRST, FREE, FREE)
    later.sees("other_tab")


def test_going_back_to_the_last_childs_personal_link_asks_who_is_there(serve, visit):
    served = serve(online={"personal_links": True})
    first, second = personal_link_table(served.study, served.link, make=2)["link"]
    tablet = begin(begin(visit(TABLET), first).saved(), second)
    tablet.page.go_back()
    tablet.sees("welcome_back").press("next_person").reads("needs the personal link")
    tablet.open(first, "trial")
