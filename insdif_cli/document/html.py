"""A report as one HTML page that needs no other file and runs no script."""

import base64
from collections.abc import Iterable
from pathlib import Path

import jinja2

from insdif_cli import __version__
from insdif_cli.document.blocks import Block, Picture, TitledTable

_INCHES = 11.0


def as_html(blocks: Iterable[Block], title: str, is_page: bool = True) -> str:
    """Without `is_page`, a part for a notebook to show."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters |= {"kind": lambda block: type(block).__name__, "image": _image}
    template = environment.get_template("page.html" if is_page else "report.html")
    parts: list[Block] = []
    for block in blocks:
        parts += block if isinstance(block, TitledTable) else [block]
    return template.render(blocks=parts, title=title, version=__version__) + "\n"


def _image(picture: Picture) -> str:
    from insdif_cli.document.style import saved

    # As an image, a drawing's ids and styles cannot collide with another's.
    svg = saved(picture, _INCHES / 2 if picture.is_narrow else _INCHES, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
