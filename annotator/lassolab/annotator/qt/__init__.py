"""The windows. Call `lassolab.annotator.display.check_display` before importing this package."""

import PySide6.QtWidgets  # noqa: F401  # pyqtgraph takes whichever binding is already loaded
