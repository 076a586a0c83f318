"""Read a report as its reader sees it."""

import html
import re
from urllib.parse import unquote
from xml.etree import ElementTree

from lassolab.core import Exclusion, PointSet, StudyData
from tests.analysis.studies import BLOBS, FOUR, HALVES, answer

SPECS = ["kmeans:k=4", "average:k=3"]
PERSIAN = "می\u200cشود"
AWKWARD = [
    "../../x",
    '<img src=x onerror="document.title=1">',
    "=1+1",
    "星座 {{ 7 }} & #1?",
    PERSIAN,
    "NA",
    "na",
    "bell\x07" + "long" * 70,
]


def awkward_study():
    """Every name is awkward: the study's, the sets', the people's and the groups'."""
    sets = {name: PointSet(name, BLOBS[::5], FOUR[::5], tags=(AWKWARD[1],)) for name in AWKWARD}
    answers = tuple(
        answer(code, (FOUR, HALVES)[at % 2][::5], name, group=AWKWARD[1 + at % 2])
        for at, code in enumerate(AWKWARD)
        for name in sets
    )
    return StudyData(f"</title>{AWKWARD[1]}", sets, answers, (Exclusion("gone", AWKWARD[1]),))


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup.replace("<wbr>", ""))).split())


class Page:
    def __init__(self, path):
        self.path, self.folder = path, path.parent
        self.html = path.read_text("utf-8")
        self.text = words(self.html.partition("<body ")[2].partition("<script>")[0])
        self.headline = words(re.search(r"<h1>.*</h1>", self.html)[0])
        self.links = [
            unquote(to) for to in re.findall(r'\s(?:href|src|srcset)="([^"]*)"', self.html)
        ]

    def rows(self, table):
        """The cells of each row below the head of the table with this id."""
        body = re.search(rf'id="{table}".*?<tbody>(.*?)</table>', self.html, re.DOTALL)[1]
        rows = re.findall(r"<tr.*?</tr>", body, re.DOTALL)
        return [[*map(words, re.findall(r"<t[dh].*?</t[dh]>", row, re.DOTALL))] for row in rows]

    def texts(self, figure):
        root = ElementTree.parse(self.folder / "figures" / f"{figure}.svg")
        return [(each.text or "").strip() for each in root.findall(".//{*}text")]

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}
