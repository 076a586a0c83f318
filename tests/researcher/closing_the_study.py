"""A researcher who merges a station, withdraws someone, merges again, scores and exports.

All the while, the window's own process must load no slow library.
"""

import sys

from lassolab.desktop.application import application
from lassolab.desktop.researcher.window import ResearcherWindow
from tests.researcher.driver import Researcher


def main(path, station, code, folder):
    application()
    user = Researcher(ResearcherWindow())
    try:
        user.pick("Open a study…", path)
        user.click("Data")
        user.pick("Merge…", station)
        user.click("Progress")
        user.cell(code, "a")
        user.click("Withdraw…")
        user.type("Type the code to confirm", code, enter=True)
        user.click("Data")
        user.pick("Merge…", station)
        assert "Withdrawn participants left out: 1." in user.text(), user.text()
        for page in ("Sets", "Protocol", "Answers", "Scores"):
            user.click(page)
        user.type("Algorithms", "one", enter=True)
        assert "2 people" in user.text(), user.text()
        user.click("Data")
        user.tick("For the public")
        user.pick("Export…", folder)
    finally:
        user.window.close()
    assert not {"pandas", "numba", "sklearn", "scipy", "matplotlib"} & set(sys.modules)


if __name__ == "__main__":
    main(*sys.argv[1:])
