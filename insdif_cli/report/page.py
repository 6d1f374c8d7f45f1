"""A report as one HTML page that needs no other file and runs no script."""

import base64
from collections.abc import Iterable
from html import escape
from pathlib import Path

from insdif_cli import __version__
from insdif_cli.report import sections, tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Block, Entry, Heading, Legend, Table
from insdif_cli.report.plots import Plot, plots_of

_VERDICT_CLASSES = {
    "worse": "bad",
    "worse (gap)": "bad",
    "reversed": "bad",
    "better": "good",
    "not significant": "weak",
}


def as_html(analyses: list[Analysis]) -> str:
    names = [escape(analysis.comparison.name) for analysis in analyses]
    links = " ".join(f'<a href="#part-{at}">{name}</a>' for at, name in enumerate(names))
    parts = [
        f'<section id="part-{at}">\n{_section(each)}\n</section>'
        for at, each in enumerate(analyses)
    ]
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{", ".join(names)} - insdif</title>
<link rel="icon" href="data:,">
<style>
{Path(__file__).with_name("page.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<header><h1>Multi-label results</h1><nav>{links if len(names) > 1 else ""}</nav></header>
{"".join(parts)}
<footer>Made by insdif {__version__}.</footer>
</body>
</html>
"""


def _section(analysis: Analysis) -> str:
    parts = [_blocks(tables.main_table(analysis)), *map(_figure, plots_of(analysis))]
    parts.append(_blocks(sections.details(analysis)))
    if analysis.per_dataset:
        inside = _blocks(tables.per_dataset_tables(analysis))
        parts.append(f"<details><summary>A table for each data set</summary>{inside}</details>")
    return "\n".join(parts)


def _blocks(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            parts.append(_table(block))
        elif isinstance(block, Heading):
            parts.append(f"<h{block.level + 1}>{escape(block.text)}</h{block.level + 1}>")
        else:
            best = "<b>Bold</b> is best. " * isinstance(block, Legend)
            parts.append(f"<p>{best}{escape(block.text)}</p>")
    return "\n".join(parts)


def _table(table: Table) -> str:
    names = (escape(name).replace("(", "<wbr>(") for name in table.header)  # a sweep's may wrap
    header = "".join(f'<th scope="col">{name}</th>' for name in names)
    rows = "\n".join(
        f'<tr><th scope="row">{escape(first.text)}</th>{"".join(map(_entry, rest))}</tr>'
        for first, *rest in table.rows
    )
    content = f"<thead><tr>{header}</tr></thead><tbody>\n{rows}\n</tbody>"
    return f'<div class="wide"><table>{content}</table></div>'


def _entry(entry: Entry) -> str:
    text = f"<b>{escape(entry.text)}</b>" if entry.is_best else escape(entry.text)
    kind = _VERDICT_CLASSES.get(entry.text.rpartition(": ")[2])
    mark = f"<sup>{entry.mark.replace('-', '&minus;')}</sup>" if entry.mark else ""
    return f'<td class="{kind}">{text}</td>' if kind else f"<td>{text}{mark}</td>"


def _figure(plot: Plot) -> str:
    # As an image, a drawing's ids and styles cannot collide with another's.
    source = "data:image/svg+xml;base64," + base64.b64encode(plot.svg.encode()).decode()
    return (
        f'<h3>{escape(plot.title)}</h3>\n<figure><div class="wide">'
        f'<img src="{source}" alt="{escape(plot.title)}"></div>'
        f"<figcaption>{escape(plot.caption)}</figcaption></figure>"
    )
