"""A participant at a browser, who uses only a pointer, keys and what is on the screen."""

import json
import math
import shutil
import time
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import Error, sync_playwright

from lassolab.annotator.view import Scatter, View
from lassolab.study.wording import WORDING

# The headless shell is Chromium without its own windows, and opens a tab three times as fast.
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))),
    None,
)
DESKTOP = {"viewport": {"width": 1120, "height": 740}}
TABLET = {"viewport": {"width": 1024, "height": 700}, "has_touch": True, "is_mobile": True}
PHONE = {**TABLET, "viewport": {"width": 375, "height": 667}, "device_scale_factor": 2}

_FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]  # fmt: skip
_DOUBLE_PRESS_SECONDS = 0.41
_TIMEOUT_SECONDS = 60


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        yield browser
        browser.close()


def circle(x, y, radius, corners=10):
    turns = np.linspace(0, math.tau, corners, endpoint=False)
    return np.column_stack([x + radius * np.cos(turns), y + radius * np.sin(turns)])


class Visitor:
    def __init__(self, page, device="mouse"):
        self.page, self.device = page, device
        self._devtools = None
        self._last_press = (-math.inf, np.zeros(2))

    def open(self, link, expecting):
        self.page.goto(link)
        return self.sees(expecting)

    def reload(self, expecting):
        self.page.reload()
        return self.sees(expecting)

    def until(self, expression):
        """Poll from outside, as the page's security policy forbids Playwright's own way."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not (found := self._evaluate(expression)):
            assert time.monotonic() < deadline, f"{expression} on {self.text!r}"
            self.page.wait_for_timeout(25)
        return found

    def sees(self, name):
        self.until(f"document.querySelector('main')?.dataset.page == '{name}'")
        return self

    def reads(self, text):
        self.until(f"document.body.innerText.includes({json.dumps(text)})")
        return self

    @property
    def text(self):
        return self.page.evaluate("document.body.innerText")

    def box(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        return self.until(f"{element}?.offsetParent && {element}.getBoundingClientRect().toJSON()")

    def middle(self, selector):
        box = self.box(selector)
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def button(self, caption):
        caption = json.dumps(WORDING.get(caption, caption), ensure_ascii=False)
        return self.middle(f"button[aria-label={caption}]:enabled")

    def press(self, *captions):
        """Press buttons, by the key of their wording or by their caption."""
        for caption in captions:
            place, (then, before) = self.button(caption), self._last_press
            if np.hypot(*(place - before)) < 45:  # or it would be half of a double press
                time.sleep(max(0, then + _DOUBLE_PRESS_SECONDS - time.monotonic()))
            self.trace([place])
            self._last_press = time.monotonic(), place
        return self

    def key(self, name):
        self.page.keyboard.press(name)
        return self

    def pixels(self, points, places, **view):
        """Where places in a set are on the screen, as the window's own geometry has it."""
        box = self.box(".plot")
        shown = View(Scatter(points), box["width"], box["height"], **view)
        return shown.to_pixels(np.asarray(places, float)) + np.array([box["x"], box["y"]])

    def draw(self, points, places, **view):
        self.trace(self.pixels(points, places, **view))
        return self

    def trace(self, pixels, resting=(), lift=True):
        """Go down, along a path and up. ``resting`` touches are (x, y, radius)."""
        first, *rest = np.asarray(pixels).tolist()
        self.page.bring_to_front()  # a tab behind another takes one move a second
        if self.device == "mouse":
            self.page.mouse.move(*first)
            self.page.mouse.down()
            for pixel in rest:
                self.page.mouse.move(*pixel)
            if lift:
                self.page.mouse.up()
            return
        palms = [
            {"id": number, "x": x, "y": y, "radiusX": radius, "radiusY": radius}
            for number, (x, y, radius) in enumerate(resting, 1)
        ]
        if palms:
            self.devtools("Input.dispatchTouchEvent", type="touchStart", touchPoints=palms)
        for number, (x, y) in enumerate([first, *rest]):
            if self.device == "pen":
                self._pen("mouseMoved" if number else "mousePressed", x, y, buttons=1)
            else:
                kind, finger = "touchMove" if number else "touchStart", {"id": 0, "x": x, "y": y}
                self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=[*palms, finger])
        if self.device == "pen":
            self._pen("mouseReleased", x, y, buttons=0)
        if palms or self.device == "touch":
            self.devtools("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def colours(self, points, places, layer=0, **view):
        """Red, green, blue and alpha at places. Layer 0 has the dots, and 1 the strokes."""
        box = self.box(".plot")
        shares = (self.pixels(points, places, **view) - [box["x"], box["y"]]) / [
            box["width"],
            box["height"],
        ]
        canvas = f"document.querySelectorAll('.plot canvas')[{layer}]"
        return self.page.evaluate(
            f"{shares.tolist()}.map(([x, y]) => [...{canvas}.getContext('2d')"
            f".getImageData(x * {canvas}.width, y * {canvas}.height, 1, 1).data])"
        )

    def sees_colours(self, points, places, wanted, **view):
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            seen = ["#{:02x}{:02x}{:02x}".format(*c) for c in self.colours(points, places, **view)]
            if seen == wanted:
                return self
            assert time.monotonic() < deadline, f"{seen} is not {wanted}"
            self.page.wait_for_timeout(25)

    def saved(self):
        """Wait until the browser holds nothing that the server has not acknowledged."""
        self.until("Object.values(localStorage).every((seat) => !JSON.parse(seat).unsent.length)")
        return self

    def devtools(self, method, **parameters):
        self._devtools = self._devtools or self.page.context.new_cdp_session(self.page)
        return self._devtools.send(method, parameters)

    def _evaluate(self, expression):
        try:
            return self.page.evaluate(expression)
        except Error as error:
            if "navigation" in error.message:  # the page is loading another
                return None
            raise

    def _pen(self, kind, x, y, buttons):
        event = {"type": kind, "x": x, "y": y, "buttons": buttons, "button": "left"}
        self.devtools("Input.dispatchMouseEvent", pointerType="pen", clickCount=1, **event)
