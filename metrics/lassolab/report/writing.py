"""Write a study's report: one page, with its figures and tables beside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lassolab.algorithms.methods import Methods
from lassolab.core import Progress, StudyData, silent
from lassolab.core.files import PathLike
from lassolab.core.parameters import check_parameter, one_of
from lassolab.report.findings import analyse
from lassolab.report.folder import PAGE, replacing_report
from lassolab.report.page import render_page
from lassolab.report.saving import Saver


def write_report(
    data: StudyData,
    folder: PathLike,
    algorithms: Methods = None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    *,
    codes: bool = False,
    figures: str = "svg",
    owner: str = "",
    progress: Progress = silent,
    **options: Any,
) -> Path:
    """Analyse a study, write its report whole or not at all, and return the page's path.

    Parameters
    ----------
    data, algorithms, labels
        As for `lassolab.analysis.score`.
    folder
        An earlier report there is replaced entirely. No other file is touched.
    codes
        Show people's codes, their times and devices, and the reasons for exclusions. Without them
        the report can be shared as it is.
    figures : {"svg", "pdf"}
        With "pdf", each figure for a paper is written as PDF too.
    owner
        The study's identity. Another study's report is not replaced.
    progress
        Called on the caller's thread. If it raises, the folder is left as it was.
    **options
        The other keywords of `lassolab.analysis.score`, and those of `narrow`.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> write_report(example_study(), "report", ["kmeans:k=4"]).as_posix()
    'report/index.html'
    """
    check_parameter("figures", figures, one_of("svg", "pdf"))
    folder = Path(folder)
    # The matrices are small and the sets take the cores, so BLAS's own threads would only spin.
    with threadpool_limits(1, user_api="blas"), replacing_report(folder, owner) as scratch:
        findings = analyse(data, algorithms, labels or {}, options, codes, progress)
        saved = Saver(findings, scratch, pdf=figures == "pdf").save(progress)
        (scratch / PAGE).write_bytes(render_page(findings, saved).encode())
    return folder / PAGE
