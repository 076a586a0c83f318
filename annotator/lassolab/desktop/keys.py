"""Name a key press, so that the letter keys work on a layout of any script."""

import sys

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

_LATIN = "QWERTYUIOPASDFGHJKLZXCVBNM"
_AFTER_LATIN = 0x300  # where Unicode's Latin letters end

# The number of each of those keys, by its place. X11 and Wayland add 8 to Windows' scan codes.
_SCAN_CODES = *range(16, 26), *range(30, 39), *range(44, 51)
_MAC_CODES = (
    *(12, 13, 14, 15, 17, 16, 32, 34, 31, 35),
    *(None, 1, 2, 3, 5, 4, 38, 40, 37),  # A is 0, which also stands for no key
    *(6, 7, 8, 9, 11, 45, 46),
)

# An on-screen keyboard may tell no place. This is what those keys give on the usual Russian,
# Greek, Hebrew and Arabic layouts. A space stands where a layout has no letter.
_LAYOUTS = (
    "ЙЦУКЕНГШЩЗФЫВАПРОЛДЯЧСМИТЬ",
    "  ΕΡΤΥΘΙΟΠΑΣΔΦΓΗΞΚΛΖΧΨΩΒΝΜ",
    "  קראטוןםפשדגכעיחלךזסבהנמצ",
    "ضصثقفغعهخحشسيبلاتنمئءؤر ىة",
)
_BY_LETTER = {
    ord(letter): latin
    for layout in _LAYOUTS
    for letter, latin in zip(layout, _LATIN, strict=True)
    if letter != " "
}


def key_name(event: QKeyEvent) -> str:
    """A key press as text such as "Ctrl+Z". The keypad counts as the main keys.

    A letter of another script counts as the Latin one that shares its key.
    """
    key = event.key()
    is_other_script = _AFTER_LATIN <= key <= sys.maxunicode or key in (0, Qt.Key.Key_unknown)
    if is_other_script and (latin := _latin_by_place(event) or _BY_LETTER.get(key)):
        key = ord(latin)
    named = Qt.Key.Key_Return if key == Qt.Key.Key_Enter else Qt.Key(key)
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return QKeySequence(QKeyCombination(modifiers, named)).toString()


def _latin_by_place(event: QKeyEvent) -> str | None:
    if sys.platform == "darwin":
        return dict(zip(_MAC_CODES, _LATIN, strict=True)).get(event.nativeVirtualKey())
    code = event.nativeScanCode() - (0 if sys.platform == "win32" else 8)
    return dict(zip(_SCAN_CODES, _LATIN, strict=True)).get(code)
