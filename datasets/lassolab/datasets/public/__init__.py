"""Published studies in which people lassoed clusters, read from their authors' own files.

None of their data comes with lassolab. manifest.csv holds each file's size and checksum.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lassolab.core import Answer, PointSet, Progress, StudyData, silent
from lassolab.core.files import PathLike
from lassolab.core.parameters import check_parameter, one_of
from lassolab.datasets.public.conversion import convert_clams, convert_marupudi
from lassolab.datasets.public.downloads import PublishedFile, find_files


@dataclass(frozen=True)
class PublicStudy:
    """A study that `fetch` can import. `PUBLIC_STUDIES` holds them by name.

    Parameters
    ----------
    title : str
        What it holds, in a line.
    credit : str
        Whom to cite.
    megabytes : int
        The size of the download.
    address : str
        The authors' repository at one commit. A file's path is added to it.
    convert : callable
        Turns the files into sets and answers.

    Examples
    --------
    >>> PUBLIC_STUDIES["clams"].title
    'CLAMS: 18 people on 60 projections of real tables'
    """

    title: str
    credit: str
    megabytes: int
    address: str
    convert: Callable[[list[PublishedFile], Progress], tuple[list[PointSet], list[Answer]]] = field(
        repr=False
    )


PUBLIC_STUDIES: Mapping[str, PublicStudy] = {
    "clams": PublicStudy(
        "CLAMS: 18 people on 60 projections of real tables",
        "Labelings by the participants of Jeon, Quadri, Lee, Rosen, Szafir and Seo, “CLAMS”, "
        "IEEE TVCG 30(1), doi:10.1109/TVCG.2023.3327201 (github.com/hj-n/variable-clustering).",
        20,
        "https://raw.githubusercontent.com/hj-n/variable-clustering/"
        "d7121e39f09cfb3e0638bbb473d037797b414da1",
        convert_clams,
    ),
    "marupudi": PublicStudy(
        "Marupudi and Varma: 43 people on 56 scatters of dots, each shown twice",
        "Labelings by the participants of Marupudi and Varma’s 2024 study of human clustering, "
        "from a third party’s copy of their public release (github.com/avmadhwesh/cog-arch).",
        116,
        "https://raw.githubusercontent.com/avmadhwesh/cog-arch/"
        "f744019a764ec8d72820d9aebaae708237cb33cc",
        convert_marupudi,
    ),
}


def fetch(name: str, source: PathLike | None = None, *, progress: Progress = silent) -> StudyData:
    """Download a public study, check every file, and give its sets and its people's labelings.

    Files are kept in the user's cache folder, or in ``LASSOLAB_CACHE``, and are fetched only once.
    Neither study states a licence: cite it, and do not pass its data on.

    Parameters
    ----------
    name : "clams" or "marupudi"
        A key of `PUBLIC_STUDIES`.
    source
        A folder with a copy of the authors' repository, or of part of it; or a mirror's URL. By
        default ``LASSOLAB_MIRROR``/NAME if that variable is set, and else the repository itself.
    progress
        Is told of each file.

    Returns
    -------
    StudyData
        Its ``credits`` say whom to cite.

    Examples
    --------
    >>> clams = fetch("clams", "variable-clustering")  # doctest: +SKIP
    >>> len(clams.sets), len(clams.answers)  # doctest: +SKIP
    (60, 1080)
    """
    check_parameter("The study's name", name, one_of(*PUBLIC_STUDIES))
    study = PUBLIC_STUDIES[name]
    sets, answers = study.convert(find_files(name, study.address, source, progress), progress)
    by_name = {each.name: each for each in sets}
    return StudyData(name, by_name, tuple(answers), credits=(study.credit,))
