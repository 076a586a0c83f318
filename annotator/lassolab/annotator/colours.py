"""The colours of the pages round the dots, for every front end."""

from lassolab.core.palette import BACKGROUND

INK = "#1b2433"
MUTED = "#5a6678"
FAINT = "#aab3c0"
LINE = "#dbe0e8"
SURFACE = "#f3f5f9"
PAPER = BACKGROUND
ACCENT = "#2458d3"
ACCENT_TINT = "#e0e9fd"
GO = "#14834a"
GO_TINT = "#def3e7"
ASK_LINE = "#ecd08a"
ASK_TINT = "#fff5da"
DANGER = "#b3261e"
DANGER_TINT = "#fce8e6"
