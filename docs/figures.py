"""Rewrite the figures in the docs from results/reference: `python -m docs.figures`."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from docs import audits, records, reference
from docs.pages import PAGES, ROOT, rewrite
from docs.records import analysis_of
from insdif_cli.analysis.verdicts import Verdicts
from insdif_cli.document.blocks import Block, Cell, Paragraph, Table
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
        "ridge-against-published": _against_published("ridge"),
        "blend-against-published": _against_published("blend"),
        **records.blocks(),
        **{name: _tallies(name) for name in ("ablation", "medoid-ratio", "beyond-others")},
        "beyond": _tallies(*(f"beyond-{name}" for name in paper_tables())),
        "solvers": _tallies(*(f"solvers-{name}" for name in paper_tables())),
        "solvers-yeast": [*_summary("solvers-yeast"), *_notes("solvers-yeast")],
    }
    for name in paper_tables():
        blocks[f"{name}-beside-the-paper"] = _beside_the_paper(name)
    return {name: as_markdown(each) for name, each in blocks.items()} | reference.blocks()


def _verdicts(name: str) -> Verdicts:
    return records.part_of(name)[1][0]


def _misses(name: str) -> Iterator[Block]:
    return sections.misses_section(_verdicts(name))


def _summary(name: str) -> Iterator[Block]:
    return tables.dataset_table(analysis_of(name), analysis_of(name).whole)


def _notes(name: str) -> Iterator[Block]:
    return map(Paragraph, remarks.caveats(analysis_of(name)))


def _beside_the_paper(name: str) -> Iterator[Block]:
    verdicts = _verdicts(name)
    cells = {}
    for cell in verdicts.cells.dropna(subset="verdict").itertuples():
        text = f"{cell.mean:.3f} ({cell.published_mean:.3f})"
        cells[cell.metric, cell.learner] = Cell(text, is_best=cell.verdict != "reproduced")
    learners = list(verdicts.cells.learner.unique())
    rows = [
        [Cell(METRICS[metric].label), *(cells.get((metric, each), Cell("")) for each in learners)]
        for metric in DEFAULT
    ]
    yield Table(["Metric", *learners], rows)
    yield from map(Paragraph, sections.of_claims([verdicts]))


def _tallies(*records: str) -> Iterator[Block]:
    """Yield INSDIF's wins, ties and losses over the metrics. Yahoo's sets count by their means."""
    rows = []
    for analysis in map(analysis_of, records):
        is_yahoo = analysis.comparison.name.endswith("yahoo")
        rivals = [name for name in analysis.comparison.methods if name != analysis.reference]
        for dataset in [analysis.whole] if is_yahoo else analysis.comparison.datasets:
            cells = analysis.cells[analysis.cells.dataset == dataset]
            found = Counter(zip(cells.learner, cells.outcome, strict=True))
            counts = ([found[name, each] for each in tables.WIN_TIE_LOSS] for name in rivals)
            rows.append([dataset or "yahoo", *("/".join(map(str, each)) for each in counts)])
    yield Table.of_text([f"Win/tie/loss of {analysis.reference}", *rivals], rows)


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
