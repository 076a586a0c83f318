"""Serving a study: a thousand people at once, saves a second beside oTree, and the page itself.

``python -m benchmarks.web [--full]``. To include oTree, install it in an environment of its own,
and set LASSOLAB_OTREE to the path of its ``otree`` program. All traffic stays on loopback.
"""

import asyncio
import gc
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks import web_otree
from benchmarks.harness import duration, print_markdown
from benchmarks.web_people import Person, random_loops, serving
from lassolab.core import PointSet
from lassolab.study.file import StudyFile
from lassolab.study.protocol import Protocol
from lassolab.web.limits import MAX_SERVED_POINTS
from tests.web.driver import DESKTOP, Visitor, chromium

LONGER = 4 if "--full" in sys.argv else 1
PEOPLE = 1_000
LOOPS = random_loops(64)

# Draws a loop at one move a frame, releases it, and waits for the frame that has its colour.
# The page stores its queue when a stroke joins it, and again when the server has answered.
_DRAW = """async ([x, y, radius]) => {
  const canvas = document.querySelectorAll(".plot canvas")[1];
  const frame = () => new Promise(requestAnimationFrame);
  const send = (type, turn, buttons) => canvas.dispatchEvent(new PointerEvent(type, {
    bubbles: true, pointerId: 1, pointerType: "mouse", buttons,
    clientX: x + radius * Math.cos(turn), clientY: y + radius * Math.sin(turn),
  }));
  send("pointerdown", 0, 1);
  const began = await frame();
  let ended;
  for (let step = 1; step <= 60; step++) {
    send("pointermove", step / 9.7, 1);
    ended = await frame();
  }
  await new Promise(setTimeout);
  const saved = new Promise((resolve, reject) => {
    let queued = false;
    Storage.prototype.setItem = (_, seat) => {
      if (seat.includes('"gesture"')) queued = true;
      else if (queued) resolve(performance.now());
    };
    setTimeout(() => reject(new Error("The loop was never saved.")), 30_000);
  });
  const released = performance.now();
  send("pointerup", 60 / 9.7, 0);
  const answered = await saved;
  await frame();
  await new Promise(setTimeout);
  const now = performance.now();
  return [60_000 / (ended - began), (now - answered) / 1000, (now - released) / 1000];
}"""


async def enrolled(link, count):
    people = [Person(link, LOOPS[i % 57 :] + LOOPS[: i % 57]) for i in range(count)]
    await asyncio.gather(*(person.join() for person in people))
    return people


async def paced(people, interval, seconds, previews=0):
    """Each stroke's wait, from when it was due, and the share of previews that were answered."""
    waits, answered, start = [], [], time.perf_counter() + 0.1

    async def work(person, offset):
        for due in np.arange(start + offset, start + seconds, interval):
            for before in range(previews, 0, -1):
                if (early := due - 0.25 * before - time.perf_counter()) > 0:
                    await asyncio.sleep(early)
                    answered.append(await person.preview())
            await asyncio.sleep(due - time.perf_counter())
            await person.draw()
            waits.append(time.perf_counter() - due)
            await person.move_on()

    offsets = np.random.default_rng(0).uniform(0, interval, len(people))
    await asyncio.gather(*map(work, people, offsets))
    return waits, np.mean(answered) if answered else None


async def flat_out(people, seconds):
    """Strokes acknowledged a second, when each is sent as soon as the last is answered."""
    start, before = time.perf_counter(), sum(len(person.acknowledged) for person in people)

    async def work(person):
        while time.perf_counter() < start + seconds and not person.done:
            await person.draw()
            await person.move_on()

    await asyncio.gather(*map(work, people))
    count = sum(len(person.acknowledged) for person in people) - before
    return count / (time.perf_counter() - start)


async def load(server, link):
    start = time.perf_counter()
    people = await enrolled(link, PEOPLE)
    enrolling, rows = time.perf_counter() - start, []
    gc.freeze()  # the generator's own pauses would count as the server's
    for interval, seconds, previews in ((3, 15, 0), (3, 6, 2), (1.5, 3, 0), (1, 3, 0)):
        waits, answered = await paced(people, interval, LONGER * seconds, previews)
        rows.append(
            [
                f"{interval} s",
                f"{previews}, {answered:.0%} answered" if previews else 0,
                f"{len(waits):,}",
                *map(duration, np.percentile(waits, [50, 99, 100])),
                sum(person.refusals for person in people),
                f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB",
            ]
        )
    most = await flat_out(people, LONGER * 3)
    print(
        f"{PEOPLE:,} simulated people on the 30 built-in sets, each on a connection of their own, "
        "save loops of 100 vertices, and finish a set after every eighth. A wait runs from when a "
        "stroke was due until it is acknowledged as on disk. A preview asks how to shade a loop "
        "that is being drawn near a cluster. The load generator shares the machine."
    )
    columns = "a stroke every", "previews a stroke", "strokes", "median", "99%", "longest"
    print_markdown((*columns, "refused so far", "server's memory"), rows)
    print(
        f"\nAll {PEOPLE:,} enrolled and had their first set in {duration(enrolling)}. With no rest "
        f"between strokes, the server saturates at {most:,.0f} strokes a second."
    )
    for person in people:
        person.connection.close()


def beside_otree(folder):
    async def ours(link):
        people = await enrolled(link, 200)
        rate = await flat_out(people, LONGER * 4)
        for person in people:
            person.connection.close()
        return rate

    with serving(StudyFile.create(folder / "beside.db", protocol=Protocol()).path) as (_, link):
        rate = asyncio.run(ours(link))
    rows = [("lassolab", f"{rate:,.0f}", "")]
    if program := os.environ.get("LASSOLAB_OTREE"):
        stroke, program = json.loads(LOOPS[0]), Path(program).absolute()
        theirs = web_otree.saves_per_second(program, folder / "otree", stroke, 200, LONGER * 4)
        rows.append(("oTree", f"{theirs:,.0f}", f"{rate / theirs:.1f}×"))
    print(
        "\n200 people each send a loop of 100 vertices as soon as the last is answered. oTree's "
        "production server stores it from a live page, in SQLite on the same disk, and does "
        "nothing else with it." + ("" if program else " Set LASSOLAB_OTREE to include oTree.")
    )
    print_markdown(("server", "durable saves a second", "lassolab is"), rows)


def page_row(browser, folder, n_points):
    rng = np.random.default_rng(n_points)
    points = rng.normal(size=(n_points, 2)) + rng.uniform(-6, 6, (9, 2))[np.arange(n_points) % 9]
    study = StudyFile.create(folder / f"{n_points}.db", [PointSet("blobs", points)], Protocol())
    with serving(study.path) as (_, link), browser.new_context(**DESKTOP) as context:
        visitor = Visitor(context.new_page())
        visitor.page.goto("about:blank")
        start = time.perf_counter()
        visitor.open(link, "welcome").key("Enter").sees("trial")
        visitor.until("new Promise(requestAnimationFrame)")
        first_set = time.perf_counter() - start
        files = "performance.getEntries().filter((e) => e.decodedBodySize && !/api/.test(e.name))"
        size, sent = (
            sum(visitor.page.evaluate(f"{files}.map((e) => e.{kind}BodySize)"))
            for kind in ("decoded", "encoded")
        )
        middles = visitor.pixels(points, [points[blob::9].mean(axis=0) for blob in range(3)])
        runs = [visitor.page.evaluate(_DRAW, [*middle.tolist(), 90]) for middle in middles]
        rate, recolouring, whole = np.median(runs, axis=0)
    times = map(duration, (recolouring, whole))
    weight = f"{size / 1e3:.0f} kB ({sent / 1e3:.0f} sent)"
    return f"{n_points:,}", weight, duration(first_set), f"{rate:.0f}", *times


def main():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * PEOPLE), most))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with serving(StudyFile.create(folder / "load.db", protocol=Protocol()).path) as served:
            asyncio.run(load(*served))
        beside_otree(folder)
        print(
            "\nHeadless Chromium with no GPU, in a window of 1120 × 740, with an empty cache. The "
            "first set's time runs from opening the link, and includes pressing Start. The rest "
            "are medians of three loops. Recolouring runs from the server's answer to the painted "
            "frame."
        )
        columns = "points", "page", "first set", "frames a second", "recolouring", "from release"
        with chromium() as browser:
            sizes = 1_000, 12_000, 100_000, MAX_SERVED_POINTS
            print_markdown(columns, (page_row(browser, folder, size) for size in sizes))


if __name__ == "__main__":
    main()
