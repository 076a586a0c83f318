"""Check that a window can open. Where it cannot, Qt aborts before Python can say why."""

import ctypes
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lassolab.core import LassolabError

# Each library, with the Debian package that holds it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_XCB_PARTS = {"cursor": 0, "icccm": 4, "image": 0, "keysyms": 1, "randr": 0, "render": 0}
_XCB_PARTS |= {"render-util": 0, "shape": 0, "shm": 0, "sync": 1, "util": 1, "xfixes": 0, "xkb": 1}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    **{f"libxcb-{part}.so.{n}": f"libxcb-{part}{n}" for part, n in _XCB_PARTS.items()},
}
_FOR_WAYLAND = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}
_NO_DISPLAY = (
    "Run this on a desktop, or connect with `ssh -X`. "
    "The commands that open no window, such as score and export, work without one."
)


def check_display() -> None:
    """Raise `LassolabError`, naming what to install or set, unless Qt will be able to start."""
    if sys.platform != "linux":
        return
    _require(_ALWAYS)
    usual = "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    *preferred, last = (os.environ.get("QT_QPA_PLATFORM") or usual).split(";")
    for platform in preferred:  # Qt takes the first that works
        with suppress(LassolabError):
            _check_platform(platform)
            return
    _check_platform(last)


def _check_platform(platform: str) -> None:
    if platform.startswith("xcb"):
        _check_x11()
    elif platform.startswith("wayland"):
        name = os.environ.get("WAYLAND_DISPLAY", "wayland-0")
        if not Path(os.environ.get("XDG_RUNTIME_DIR", ""), name).exists():
            raise LassolabError(f"There is no Wayland display {name!r}. {_NO_DISPLAY}")
        _require(_FOR_WAYLAND)


def _check_x11() -> None:
    if not (name := os.environ.get("DISPLAY")):
        raise LassolabError(f"There is no display for a window: DISPLAY is not set. {_NO_DISPLAY}")
    _require(_FOR_X11)
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # This stays connected: a bare X server resets when its last client leaves, and would refuse Qt.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise LassolabError(f"Cannot connect to the display {name!r} (DISPLAY). {_NO_DISPLAY}")


def _require(packages: Mapping[str, str]) -> None:
    if missing := [library for library in packages if not _loads(library)]:
        raise LassolabError(
            f"The window needs system libraries that are missing: {', '.join(missing)}.\n"
            "On Debian or Ubuntu, install them with:\n\n"
            f"    sudo apt-get install {' '.join(packages[library] for library in missing)}"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
