"""Markdown in a protocol's texts, as HTML for the window and the browser alike."""

import base64
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from lassolab.core import InputError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_PICTURE_BYTES = 2 * 2**20
MAX_PICTURE_SIDE = 8000

_FORMATS = "PNG", "JPEG", "GIF"
_LINK_SCHEMES = "https://", "http://", "mailto:"  # any other could start a program


def to_html(text: str, addresses: Mapping[str, str]) -> str:
    """Render Markdown. HTML in it stays text, and a line break stays a line break.

    Parameters
    ----------
    text
        Markdown.
    addresses
        Of each picture, by its name in the text. Any other picture is replaced by its description,
        so nothing is ever fetched from elsewhere.

    Examples
    --------
    >>> to_html("*Loop* <b>them</b> ![a loop](loop.png)", {})
    '<p><em>Loop</em> &lt;b&gt;them&lt;/b&gt; a loop</p>\\n'
    """
    parser = _parser()
    tokens = parser.parse(text)
    for image in _inline(tokens, "image"):
        description = escape(image.content)
        address = addresses.get(_name_of(image))
        image.type = "html_inline"  # which the renderer passes on as it is
        image.content = (
            f'<img src="{escape(address)}" alt="{description}">' if address else description
        )
    for link in _inline(tokens, "link_open"):
        if str(link.attrs["href"]).lower().startswith(_LINK_SCHEMES):
            link.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
        else:
            link.attrs = {}
    return str(parser.renderer.render(tokens, parser.options, {}))


def plain_html(text: str) -> str:
    """Show a text exactly as it was typed.

    Parameters
    ----------
    text
        Whose signs mean nothing but themselves.

    Examples
    --------
    >>> plain_html("# 1 < 2\\n*yes*")
    '<p># 1 &lt; 2<br>*yes*</p>'
    """
    spaced = re.sub(r"(?m)(?:^|(?<= )) ", "&nbsp;", escape(text))  # HTML would drop these spaces
    return f"<p>{'<br>'.join(spaced.splitlines())}</p>" if text else ""


def picture_names(text: str) -> list[str]:
    """The files that Markdown shows as pictures.

    Examples
    --------
    >>> picture_names("Like this: ![a loop](images/loop.png)")
    ['images/loop.png']
    """
    images = _inline(_parser().parse(text), "image") if "![" in text else []
    return list(map(_name_of, images))


def read_picture(folder: Path, name: str) -> str:
    """Read a picture as a ``data:`` address, which is how a protocol stores it.

    Parameters
    ----------
    folder
        That holds the protocol.
    name
        The picture's path from there.
    """
    from PIL import Image

    path = folder / name
    if "://" in name or not os.path.isfile(path):  # noqa: PTH113 (a long name would raise)
        raise InputError(f"the picture {name!r} is no file beside the protocol.")
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise InputError(f"the picture {name!r} is over {MAX_PICTURE_BYTES // 2**20} MiB.")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            side, kind = max(image.size), str(image.format)
            if side <= MAX_PICTURE_SIDE:
                image.load()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"the picture {name!r} is not a whole PNG, JPEG or GIF file.") from error
    if side > MAX_PICTURE_SIDE:
        raise InputError(f"the picture {name!r} is over {MAX_PICTURE_SIDE:,} pixels across.")
    subtype = "jpeg" if kind == "MPO" else kind.lower()  # MPO is what many cameras' JPEGs are
    return f"data:image/{subtype};base64,{base64.b64encode(path.read_bytes()).decode()}"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Text is often indented in a TOML file, which Markdown would take for code.
    return MarkdownIt("js-default", {"html": False, "breaks": True}).disable("code")


def _inline(tokens: Iterable["Token"], kind: str) -> list["Token"]:
    return [child for token in tokens for child in token.children or () if child.type == kind]


def _name_of(image: "Token") -> str:
    return unquote(str(image.attrs["src"]))
