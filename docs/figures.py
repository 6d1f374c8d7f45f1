"""Rewrite the figures in the docs from results/reference: `python -m docs.figures`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from docs import audits, records, reference
from docs.pages import PAGES, ROOT, rewrite
from docs.records import analysis_of
from insdif_cli.analysis.verdicts import Verdicts
from insdif_cli.document.blocks import Block, Cell, Heading, Paragraph, Table
from insdif_cli.document.text import as_markdown
from insdif_cli.metrics.definition import DEFAULT, METRICS
from insdif_cli.report import remarks, tables
from insdif_cli.report.insdif2007.findings import solver_line
from insdif_cli.report.insdif2007.tables import paper_tables
from insdif_cli.report.paper import sections


@cache
def figures() -> dict[str, str]:
    blocks = {
        "headline": _headline(),
        **audits.blocks(),
        "yeast-table": [*_summary("yeast"), Paragraph(solver_line()), *_misses("yeast")],
        "scene-aligned": _summary("scene-aligned"),
        "ridge-against-published": _against_published("ridge"),
        "blend-against-published": _against_published("blend"),
        **records.blocks(),
        **{name: _per_dataset(name) for name in ("ablation", "medoid-ratio", "beyond-others")},
    }
    for name in paper_tables():
        blocks[f"{name}-in-full"] = _in_full(name)
        blocks[f"beyond-{name}"] = _summary(f"beyond-{name}", with_legend=False)
        solvers = analysis_of(f"solvers-{name}")
        notes = map(Paragraph, remarks.caveats(solvers))
        blocks[f"solvers-{name}"] = [*_summary(f"solvers-{name}", name == "yahoo"), *notes]
    return {name: as_markdown(each) for name, each in blocks.items()} | reference.blocks()


def _verdicts(name: str) -> Verdicts:
    return records.part_of(name)[1][0]


def _misses(name: str) -> Iterator[Block]:
    return sections.misses_section(_verdicts(name))


def _summary(name: str, with_legend: bool = True) -> Iterator[Block]:
    return tables.dataset_table(analysis_of(name), analysis_of(name).whole, with_legend)


def _in_full(name: str) -> Iterator[Block]:
    yield from _summary(name)
    yield Paragraph(solver_line())
    yield from sections.numbers_section([_verdicts(name)])
    yield from sections.claims_section(_verdicts(name))


def _per_dataset(name: str) -> Iterator[Block]:
    for block in tables.dataset_tables(analysis_of(name)):
        yield replace(block, text=block.text.capitalize()) if isinstance(block, Heading) else block


def _headline() -> Iterator[Block]:
    rows = []
    for name, table in paper_tables().items():
        counts = Counter([*_verdicts(name).cells.verdict, *_verdicts(name).claims.verdict])
        kinds = ("reproduced", "better", "worse", "holds", "not significant", "reversed")
        rows.append(
            [f"{table.paper.table}, {name.capitalize()}", *(str(counts[kind]) for kind in kinds)]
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


def _against_published(learner: str) -> Iterator[Block]:
    rows, reached = [], 0
    for name, table in paper_tables().items():
        analysis, row = analysis_of(f"beyond-{name}"), [Cell(name.capitalize())]
        merits = analysis.cells.set_index(["dataset", "metric", "learner"]).merit
        for metric, published in table.figures.groupby("metric", sort=False).published_mean:
            ours = merits[analysis.whole, metric, learner]
            best = max(METRICS[metric].sign * published)
            row.append(Cell(f"{abs(ours):.3f} ({abs(best):.3f})", is_best=ours >= best))
            reached += row[-1].is_best
        rows.append(row)
    yield Table(["Data", *(METRICS[name].label for name in DEFAULT)], rows)
    yield Paragraph(
        f"{learner.capitalize()}, with the best published figure in brackets. It is at least as "
        f"good (bold) in {reached} of {len(rows) * len(DEFAULT)} cells."
    )


if __name__ == "__main__":
    current = figures()
    (ROOT / "docs/ranks.svg").write_bytes(records.diagram("benchmark"))
    (ROOT / "docs/journal-ranks.svg").write_bytes(records.diagram("journal"))
    for path in PAGES:
        rewrite(path, current)
