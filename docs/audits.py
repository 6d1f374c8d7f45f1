"""The figures of the recorded audits."""

from collections.abc import Iterator

import pandas as pd

from insdif_cli.analysis.evidence import Evidence
from insdif_cli.audits import sections
from insdif_cli.document.blocks import Block, Paragraph, Points, Table
from insdif_cli.experiment.editions import RECORD
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.insdif2007.findings import recorded_audit


def blocks() -> dict[str, Iterator[Block]]:
    papers = "mlknn2007", "read2009", "camel2019"
    return {
        "audit-headline": _headline(),
        "audit": sections.screen(recorded_audit()),
        "audit-misses": _each_miss(),
        **{f"audit-{name}": _misses_by_method(name) for name in papers},
    }


def _headline() -> Iterator[Block]:
    evidence = recorded_audit()
    yield Paragraph(f"{sections.tally_of_claims(evidence)} {sections.tally_of_cells(evidence)}")


def _each_miss() -> Iterator[Block]:
    cells = recorded_audit().cells
    rows = []
    for cell in cells[cells.is_miss].itertuples():
        span = f"{cell.low:.3f} to {cell.high:.3f}"
        rows.append([f"{cell.method} on {cell.dataset}", metric_named(cell.metric).title, span])
    spans = pd.DataFrame(rows, columns=["Method", "metric", "span"])
    table = spans.pivot(index="Method", columns="metric", values="span").fillna("").reset_index()
    yield Table.of_text(list(table), table.to_numpy().tolist())


def _misses_by_method(record: str) -> Iterator[Block]:
    cells = Evidence.of_record(RECORD / record).cells
    rows = []
    lists = []
    for method, misses in cells[cells.is_miss].groupby("method", sort=False):
        outside = misses[misses.verdict == "outside"]
        signs = [metric_named(name).sign for name in outside.metric]
        n_better = int(((outside.headline - outside.published) * signs > 0).sum())
        counts = len(misses), len(misses) - len(outside), n_better, len(outside) - n_better
        rows.append([method, *map(str, counts)])
        places = []
        for dataset, metrics in outside.groupby("dataset", sort=False).metric:
            titles = [metric_named(name).title for name in metrics]
            places.append(f"{dataset} ({f'{len(titles)} metrics' if titles[1:] else titles[0]})")
        lists += [f"{method} is outside on {'; '.join(places)}."] if places else []
    header = ["Method", "Misses", "Within range", "Outside, and better", "Outside, and worse"]
    yield Table.of_text(header, rows)
    yield Points(lists)
