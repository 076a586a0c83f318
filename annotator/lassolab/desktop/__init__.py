"""The two windows: the only Qt. Call `display.check_display` before importing a widget."""
