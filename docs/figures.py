"""Rewrite the figures in the docs from results/reference: `python -m docs.figures`.

A figure stands between `<!-- name -->` and `<!-- end -->`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from insdif_cli.experiment.record import read_run
from insdif_cli.metrics import METRICS
from insdif_cli.report import paper_sections, tables
from insdif_cli.report.analysis import Analysis, analyse
from insdif_cli.report.comparison import merge
from insdif_cli.report.document import Block, Entry, Heading, Paragraph, Table
from insdif_cli.report.published import paper_tables
from insdif_cli.report.significance import Testing
from insdif_cli.report.text import as_markdown

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"<!-- ([\w-]+) -->\n.*?<!-- end -->", re.DOTALL)


def replace_blocks(page: str, blocks: dict[str, str]) -> str:
    def filled(match: re.Match[str]) -> str:
        name = match[1]
        return (
            f"<!-- {name} -->\n{blocks[name].strip()}\n<!-- end -->" if name in blocks else match[0]
        )

    return _BLOCK.sub(filled, page)


@cache
def figures() -> dict[str, str]:
    blocks = {
        "headline": _headline(),
        "yeast-table": tables.summary_table(_analysis("yeast").overall),
        "ridge-against-published": _ridge_against_published(),
        **{name: _per_dataset(name) for name in ("ablation", "medoid-ratio", "beyond-others")},
    }
    for name in paper_tables():
        blocks[f"{name}-in-full"] = _in_full(_analysis(name))
        blocks[f"beyond-{name}"] = tables.summary_table(
            _analysis(f"beyond-{name}").overall, with_legend=False
        )
    return {name: as_markdown(content) for name, content in blocks.items()}


def _analysis(name: str) -> Analysis:
    return analyse(merge([read_run(ROOT / "results/reference" / name)]), Testing())[0]


def _in_full(analysis: Analysis) -> Iterator[Block]:
    assert analysis.verdicts
    yield from tables.summary_table(analysis.overall)
    yield from paper_sections.numbers_section(analysis.verdicts)
    yield from paper_sections.claims_section(analysis.verdicts)


def _per_dataset(name: str) -> Iterator[Block]:
    for block in tables.per_dataset_tables(_analysis(name)):
        yield replace(block, text=block.text.capitalize()) if isinstance(block, Heading) else block


def _headline() -> Iterator[Block]:
    rows = []
    for name, table in paper_tables().items():
        verdicts = _analysis(name).verdicts
        assert verdicts
        counts = Counter[object](each.verdict for each in [*verdicts.cells, *verdicts.claims])
        kinds = ("reproduced", "better", "worse", "holds", "not significant", "reversed")
        rows.append(
            [f"{table.number}, {name.capitalize()}", *(str(counts[kind]) for kind in kinds)]
        )
    header = [
        "Table",
        "Cells reproduced",
        "Better",
        "Worse",
        "Claims that hold",
        "Not significant",
        "Reversed",
    ]
    yield Table.of_text(header, rows)


def _ridge_against_published() -> Iterator[Block]:
    rows, reached = [], 0
    for name, table in paper_tables().items():
        cells, row = _analysis(f"beyond-{name}").overall.cells, [Entry(name.capitalize())]
        for key, metric in METRICS.items():
            best = max(
                metric.sign * each.mean for (_, m), each in table.figures.items() if m == key
            )
            ours = round(cells[key, "ridge"].mean, 3)
            row.append(Entry(f"{ours:.3f} ({abs(best):.3f})", is_best=metric.sign * ours >= best))
            reached += row[-1].is_best
        rows.append(row)
    yield Table(["Data", *map(tables.metric_label, METRICS)], rows)
    yield Paragraph(
        f"Ridge, with the best published figure in brackets. It is at least as good (bold) in "
        f"{reached} of {len(rows) * len(METRICS)} cells."
    )


if __name__ == "__main__":
    current = figures()
    for path in PAGES:
        path.write_text(replace_blocks(path.read_text(encoding="utf-8"), current), encoding="utf-8")
