"""The windows' own look. It is the same on every system, so that every participant sees alike."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel, QWidget

from lassolab.annotator.colours import (
    ACCENT,
    ACCENT_TINT,
    ASK_LINE,
    ASK_TINT,
    DANGER,
    DANGER_TINT,
    FAINT,
    GO,
    GO_TINT,
    INK,
    LINE,
    MUTED,
    PAPER,
    SURFACE,
)

__all__ = [
    "ACCENT",
    "ACCENT_TINT",
    "ASK_TINT",
    "DANGER",
    "DANGER_TINT",
    "FAINT",
    "GO",
    "GO_TINT",
    "INK",
    "LINE",
    "MUTED",
    "PAPER",
    "SURFACE",
    "apply_theme",
    "label",
    "set_role",
]

_STYLE = f"""
QWidget {{ color: {INK}; font-size: 15px; }}
QLabel {{ background: transparent; }}
QLabel[role="title"] {{ font-size: 28px; font-weight: 600; }}
QLabel[role="body"] {{ font-size: 18px; }}
QLabel[role="strong"] {{ font-size: 16px; font-weight: 600; }}
QLabel[role="muted"] {{ color: {MUTED}; }}
QLabel[role="error"] {{ color: {DANGER}; }}
QLabel[role="banner"], QLabel[role="alarm"] {{
    color: white; font-size: 14px; border-radius: 10px;
}}
QLabel[role="banner"] {{ background: {INK}; }}
QLabel[role="alarm"] {{ background: {DANGER}; }}
QFrame[role="card"] {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 14px; }}
QFrame[role="ask"] {{ background: {ASK_TINT}; border: 1px solid {ASK_LINE}; border-radius: 14px; }}
QLineEdit {{
    background: {PAPER}; border: 2px solid {LINE}; border-radius: 10px; padding: 10px 12px;
    font-size: 18px; selection-background-color: {ACCENT_TINT}; selection-color: {INK};
}}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QProgressBar {{ background: {LINE}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QScrollArea, QScrollArea > QWidget, QScrollArea > QWidget > QWidget[role="sheet"] {{
    background: transparent; border: none;
}}
QScrollBar:vertical {{ background: transparent; width: 14px; }}
QScrollBar::handle:vertical {{
    background: {FAINT}; border-radius: 4px; margin: 0 3px; min-height: 40px;
}}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QToolTip {{ background: {INK}; color: white; border: none; padding: 4px 6px; font-size: 13px; }}
"""


def apply_theme(window: QWidget) -> None:
    """Give a window and all that is in it these colours, whatever the system's theme."""
    palette = QPalette(QColor(PAPER), QColor(SURFACE))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    window.setPalette(palette)
    window.setAutoFillBackground(True)
    window.setStyleSheet(_STYLE)


def set_role(widget: QWidget, role: str) -> None:
    """Choose one of the looks that the style sheet names."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", role: str = "", *, centred: bool = False) -> QLabel:
    """A wrapping label whose text is never read as markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(True)
    made.setProperty("role", role)
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made
