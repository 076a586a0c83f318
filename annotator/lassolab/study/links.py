"""The links by which people reach a study that is being served."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from lassolab.core import InputError
from lassolab.core.files import PathLike, writing_file
from lassolab.storage import reading
from lassolab.study.file import StudyFile
from lassolab.study.participation.recruiting import make_links, personal_links

if TYPE_CHECKING:
    import pandas as pd

GROUP_PARAMETER = "group"
PERSONAL_PARAMETER = "personal"


def study_link(study: StudyFile, address: str) -> str:
    """Give the link for everyone. Its key is stored in the study, so a restart keeps it.

    Parameters
    ----------
    study
        The open study.
    address
        Where it is served. The whole link will do too.

    Examples
    --------
    >>> study = StudyFile.create("class.db", ["rings"])
    >>> study_link(study, "https://study.example.org").startswith("https://study.example.org/")
    True
    """
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{address!r} is not an address such as https://study.example.org.")
    key = reading.study(study.database).link_key
    return f"{address.rstrip('/').removesuffix(f'/{key}')}/{key}/"


def personal_link_table(
    study: StudyFile, address: str, *, make: int = 0, group: str = ""
) -> "pd.DataFrame":
    """List the personal links, the oldest first, with the code that each gives its person.

    Parameters
    ----------
    study
        The open study.
    address
        Where it is served.
    make
        How many links to make first.
    group
        Of those who get the new links. Without one they are asked, if there are groups.

    Examples
    --------
    >>> study = StudyFile.create("class.db", ["rings"])
    >>> table = personal_link_table(study, "https://study.example.org", make=30)
    >>> list(table), len(table)
    (['participant', 'group', 'link'], 30)
    """
    import pandas as pd

    start = f"{study_link(study, address)}?{PERSONAL_PARAMETER}="
    if make:
        make_links(study, make, group)
    rows = [(link.code, link.group, start + link.key) for link in personal_links(study)]
    return pd.DataFrame(rows, columns=["participant", "group", "link"])


def write_qr_code(link: str, path: PathLike) -> None:
    """Write a link as a QR code.

    Parameters
    ----------
    link
        What it leads to.
    path
        A PNG file.

    Examples
    --------
    >>> write_qr_code("https://study.example.org/", "link.png")
    """
    import segno

    if Path(path).suffix.lower() != ".png":
        raise InputError(f"{path}: a QR code is written as a .png file.")
    with writing_file(path) as scratch:
        segno.make_qr(link).save(str(scratch), kind="png", scale=12)
