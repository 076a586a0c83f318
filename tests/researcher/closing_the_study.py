"""A researcher who merges a station, withdraws someone, merges again and exports for the public."""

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
        user.tick("For the public")
        user.pick("Export…", folder)
    finally:
        user.window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
