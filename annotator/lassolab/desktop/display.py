"""Check that a window can open. Where it cannot, Qt aborts before Python can say why."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from lassolab.core import LassolabError

_PLUGIN = "Qt/plugins/platforms/libqxcb.so"
_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-xcb1 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 "
    "libxcb-xfixes0"
)


def check_display() -> None:
    """Raise `LassolabError`, naming what to install or set, if Qt is to use X11 and cannot."""
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    if sys.platform != "linux" or (os.environ.get("QT_QPA_PLATFORM") or usual) != "xcb":
        return
    pyside = find_spec("PySide6")  # once it is imported, it slows every later import
    assert pyside is not None
    try:
        plugin = ctypes.CDLL(str(Path(str(pyside.origin)).parent / _PLUGIN))
    except OSError as error:
        raise LassolabError(
            f"The window needs a system library ({error}). On Debian or Ubuntu, type:\n\n"
            f"    sudo apt-get install {_DEBIAN_PACKAGES}"
        ) from error
    plugin.xcb_connect.restype = ctypes.c_void_p
    # This stays connected: a bare X server resets when its last client leaves, and would refuse Qt.
    connection = ctypes.c_void_p(plugin.xcb_connect(None, None))
    if plugin.xcb_connection_has_error(connection):
        name = os.environ.get("DISPLAY")
        cause = f"Cannot connect to the display {name!r}" if name else "DISPLAY is not set"
        raise LassolabError(
            f"{cause}, so no window can open. Run this on a desktop, or connect with `ssh -X`. "
            "Commands such as score, export and serve work without one."
        )
