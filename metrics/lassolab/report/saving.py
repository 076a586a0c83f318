"""Write a report's figures, pictures and tables, and say where each one is."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lassolab.compute.threads import thread_map
from lassolab.core import Progress, track
from lassolab.datasets import write_table
from lassolab.formats.file_names import safe_file_names
from lassolab.report import charts, curves, strips
from lassolab.report.findings import Findings
from lassolab.report.folder import FIGURES, PICTURES, SET_FIGURES, TABLES
from lassolab.report.gallery import METHODS, Gallery, Tile, draw_check, draw_gallery
from lassolab.report.rendering import to_svg
from lassolab.report.scene import NARROW, WIDTH, Bitmap, Picture, Placed, Scene

_PICTURE_SIDE = WIDTH  # so that a picture opened alone fills a window


class SavedFigure(NamedTuple):
    """A figure's relative paths, of which the page shows the first, or on a phone ``narrow``."""

    files: list[str]
    description: str
    width: float
    height: float
    narrow: "SavedFigure | None" = None


class SavedTable(NamedTuple):
    """A CSV file beside the page."""

    file: str
    description: str


class SavedTile(NamedTuple):
    """The words of a `Tile`, with its picture's file if it has one, and its set's number."""

    name: str
    title: str
    subtitle: str
    caption: str
    best: bool
    contested: bool
    file: str | None
    set_name: str
    set_number: int


class SavedSet(NamedTuple):
    """What the page shows of a set. A check set has only tiles."""

    number: int
    rows: dict[str, list[SavedTile]]
    flagged: dict[str, list[SavedTile]]
    strip: SavedFigure | None = None
    histogram: SavedFigure | None = None
    curves: SavedFigure | None = None
    most_common: str = ""
    marks: str = ""


class Saved(NamedTuple):
    """Every file beside the page."""

    tables: dict[str, SavedTable]
    charts: dict[str, SavedFigure]
    sets: dict[str, SavedSet]
    checks: list[SavedSet]


@dataclass(frozen=True)
class Saver:
    """Fills a folder. With ``pdf``, the figures for a paper are written as PDF too."""

    findings: Findings
    root: Path
    pdf: bool

    def save(self, progress: Progress) -> Saved:
        """Write everything but the page."""
        for part in (SET_FIGURES, PICTURES):
            (self.root / part).mkdir(parents=True)
        findings, tables = self.findings, dict(self._tables(progress))
        shown = findings.scores.outcomes.keys() | findings.agreement.sets.keys()
        stems = safe_file_names(name for name in findings.data.sets if name in shown)
        jobs = [(number, *each) for number, each in enumerate(stems.items(), start=1)]
        if self.pdf:  # matplotlib's settings are shared by all threads
            sets = [self._set(*job) for job in track(jobs, "Drawing sets", progress)]
        else:
            sets = thread_map(lambda job: self._set(*job), jobs, "Drawing sets", progress)
        checks = [
            self._tiles(draw_check(findings, name), name, number)
            for number, name in enumerate(findings.data.check_sets, start=len(sets) + 1)
        ]
        return Saved(tables, dict(self._charts()), dict(zip(stems, sets, strict=True)), checks)

    def _tables(self, progress: Progress) -> Iterator[tuple[str, SavedTable]]:
        progress("Finding intervals", 0, 1)
        tables = self.findings.tables()
        for name, (frame, description) in track(tables.items(), "Writing tables", progress):
            if len(frame):
                write_table(frame, self.root / TABLES / f"{name}.csv")
                yield name, SavedTable(f"{TABLES}/{name}.csv", description)

    def _charts(self) -> Iterator[tuple[str, SavedFigure]]:
        ranking = self.findings.ranking
        narrow = self._svg(charts.draw_ranking(ranking, narrow=True), f"{PICTURES}/ranking")
        wide = self._figure(charts.draw_ranking(ranking), f"{FIGURES}/ranking")
        yield "ranking", wide._replace(narrow=narrow)
        for name, tests, sides in [
            ("groups", self.findings.groups.overall, ["group", "other"]),
            ("levels", self.findings.levels.overall, ["factor", "level", "other"]),
        ]:
            if len(tests):
                yield name, self._figure(charts.draw_tests(tests, sides), f"{FIGURES}/{name}")

    def _set(self, number: int, name: str, stem: str) -> SavedSet:
        findings, gallery = self.findings, draw_gallery(self.findings, name)
        is_scored = name in findings.scores.outcomes
        set_charts = curves.SetCharts(findings.indices, name) if is_scored else None
        scene = strips.draw_strip(findings, name, gallery, set_charts)
        strip = self._figure(scene, f"{SET_FIGURES}/{stem}")
        saved = self._tiles(gallery, name, number)._replace(strip=strip)
        if (found := findings.agreement.sets.get(name)) and len(found.answers) > 1:
            histogram = self._svg(strips.draw_histogram(found), f"{PICTURES}/{number}-k")
            saved = saved._replace(histogram=histogram, most_common=strips.most_common(found))
        if set_charts is not None:
            wide, narrow = (self._curves(set_charts, number, width) for width in (WIDTH, NARROW))
            marks = strips.key_to_marks(gallery.rows[METHODS])
            saved = saved._replace(curves=wide._replace(narrow=narrow), marks=marks)
        return saved

    def _curves(self, set_charts: curves.SetCharts, number: int, width: int) -> SavedFigure:
        scene = Scene(f"{set_charts.name}: each validity index against k", width)
        set_charts.add_to(scene)
        return self._svg(scene, f"{PICTURES}/{number}-indices-{width}")

    def _tiles(self, gallery: Gallery, name: str, number: int) -> SavedSet:
        files: dict[Picture | None, str | None] = {None: None}

        def save(tile: Tile) -> SavedTile:
            if tile.picture is not None and tile.picture not in files:
                stem = f"{PICTURES}/{number}-{len(files)}"
                files[tile.picture] = self._picture(tile.picture, name, stem)
            return SavedTile(
                tile.name, tile.title, tile.subtitle, tile.caption, tile.best,
                tile.contested, files[tile.picture], name, number,
            )  # fmt: skip

        rows, flagged = (
            {key: list(map(save, tiles)) for key, tiles in part.items()}
            for part in (gallery.rows, gallery.flagged)
        )
        return SavedSet(number, rows, flagged)

    def _picture(self, picture: Picture, name: str, stem: str) -> str:
        if isinstance(picture, Bitmap):
            (self.root / f"{stem}.png").write_bytes(picture.png)
            return f"{stem}.png"
        scene = Scene(name, _PICTURE_SIDE, _PICTURE_SIDE, [Placed(0, 0, _PICTURE_SIDE, picture)])
        return self._svg(scene, stem).files[0]

    def _figure(self, scene: Scene, stem: str) -> SavedFigure:
        saved = self._svg(scene, stem)
        if self.pdf:
            from lassolab.report.pdf import write_pdf  # matplotlib is slow to import

            saved.files.append(f"{stem}.pdf")
            write_pdf(scene, self.root / f"{stem}.pdf")
        return saved

    def _svg(self, scene: Scene, stem: str) -> SavedFigure:
        (self.root / f"{stem}.svg").write_bytes(to_svg(scene).encode())
        return SavedFigure([f"{stem}.svg"], scene.description, scene.width, scene.height)
