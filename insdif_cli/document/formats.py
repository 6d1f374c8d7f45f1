"""Blocks in any of the formats that are meant for reading."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from insdif_cli.document import latex, text
from insdif_cli.document.blocks import Block


def as_document(
    blocks: Iterable[Block], format_: str, title: str, latex_titles: latex.Titles | None = None
) -> str:
    if format_ == "html":
        from insdif_cli.document.html import as_html

        return as_html(blocks, title)
    if format_ == "text":
        return text.as_text(blocks)
    return (
        text.as_markdown(blocks)
        if format_ == "markdown"
        else latex.as_latex(blocks, latex_titles or {})
    )


def plain_rows(frame: pd.DataFrame) -> list[Any]:
    """Return a frame's rows for JSON, which has no NaN."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
