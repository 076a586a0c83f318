"""Write a study's report: one page, with its figures and tables beside it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lassolab.core import Progress, StudyData, silent, track
from lassolab.core.files import PathLike
from lassolab.core.parameters import check_parameter, one_of
from lassolab.datasets import write_table
from lassolab.formats.file_names import safe_file_names
from lassolab.report import charts
from lassolab.report.findings import Findings, analyse
from lassolab.report.folder import (
    FIGURES,
    PAGE,
    SET_FIGURES,
    TABLES,
    replacing_report,
)
from lassolab.report.page import SavedFigure, SavedTable, render_page
from lassolab.report.rendering import to_svg
from lassolab.report.scene import Scene
from lassolab.report.strips import draw_strip


def write_report(
    data: StudyData,
    folder: PathLike,
    algorithms: Sequence[str] | None = None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    *,
    against: str = "people",
    figures: str = "svg",
    random_state: int = 0,
    progress: Progress = silent,
    **narrowing: Any,
) -> Path:
    """Analyse a study, write its report whole or not at all, and return the page's path.

    An earlier report in the folder is replaced entirely. No other file there is touched.

    Parameters
    ----------
    algorithms, labels, against
        As for `lassolab.analysis.score`.
    figures : {"svg", "pdf"}
        The page shows SVG figures. With "pdf", each is written as PDF too.
    progress
        Called on the caller's thread. If it raises, the folder is left as it was.
    **narrowing
        The keywords of `lassolab.analysis.narrow`. The report states them.
    """
    check_parameter("figures", figures, one_of("svg", "pdf"))
    folder = Path(folder)
    # The matrices are small and the sets take the cores, so BLAS's own threads would only spin.
    with threadpool_limits(1, user_api="blas"), replacing_report(folder) as scratch:
        findings = analyse(data, algorithms, labels, against, narrowing, random_state, progress)
        (scratch / SET_FIGURES).mkdir(parents=True)
        tables = _write_tables(findings, scratch, progress)
        strips = _write_strips(findings, scratch, figures, progress)
        scenes = {"ranking": charts.draw_ranking(findings)}
        if len(findings.groups):
            scenes["groups"] = charts.draw_groups(findings.groups)
        saved = {
            name: _write_figure(scene, scratch, f"{FIGURES}/{name}", figures)
            for name, scene in scenes.items()
        }
        (scratch / PAGE).write_bytes(render_page(findings, saved, strips, tables).encode())
    return folder / PAGE


def _write_tables(findings: Findings, root: Path, progress: Progress) -> dict[str, SavedTable]:
    progress("Finding intervals", 0, 1)
    saved = {}
    for name, (frame, description) in track(findings.tables().items(), "Writing tables", progress):
        if len(frame):
            saved[name] = SavedTable(f"{TABLES}/{name}.csv", description)
            write_table(frame, root / saved[name].file)
    return saved


def _write_strips(
    findings: Findings, root: Path, figures: str, progress: Progress
) -> dict[str, SavedFigure]:
    shown = findings.scores.outcomes.keys() | findings.agreement.sets.keys()
    stems = safe_file_names(name for name in findings.data.sets if name in shown)
    return {
        name: _write_figure(draw_strip(findings, name), root, f"{SET_FIGURES}/{stem}", figures)
        for name, stem in track(stems.items(), "Drawing sets", progress)
    }


def _write_figure(scene: Scene, root: Path, stem: str, figures: str) -> SavedFigure:
    files = [f"{stem}.svg"]
    (root / files[0]).write_bytes(to_svg(scene).encode())
    if figures == "pdf":
        from lassolab.report.pdf import write_pdf  # matplotlib is slow to import

        files.append(f"{stem}.pdf")
        write_pdf(scene, root / files[1])
    return SavedFigure(files, scene.description, scene.width, scene.height)
