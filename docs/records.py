"""The figures of today's baselines and blend, drawn from the records."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import insdif_cli
from docs.pages import ROOT
from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.verdicts import Verdicts
from insdif_cli.api.reports import prepare
from insdif_cli.document import style
from insdif_cli.document.blocks import Block, Cell, Heading, Paragraph, Table
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report import remarks, standings, tables
from insdif_cli.report.figures import critical_difference
from insdif_cli.report.paper import opening
from insdif_cli.report.titles import titled

_RECORD, _PEERS = ROOT / "results/reference", ROOT / "benchmarks/peers"
# From the Extreme Classification Repository: the best precision at 1, 3 and 5 of any method.
_BEST_KNOWN = {"bibtex": (0.6508, 0.3964, 0.2914), "delicious": (0.6961, 0.6412, 0.5927)}


def blocks() -> dict[str, Iterator[Block]]:
    return {
        "ranks": standings.rank_table(analysis_of("benchmark")),
        "threshold-ranks": _ranks_with_thresholds(),
        "benchmark-large": tables.metric_table(analysis_of("benchmark-large"), "average_precision"),
        "journal-ranks": standings.rank_table(analysis_of("journal")),
        "mlknn2007": opening.by_method(
            [v for v in _verdicts("mlknn2007") if "yahoo" in v.table.name]
        ),
        "read2009": opening.by_method(_verdicts("read2009")),
        "camel2019": opening.by_method(_verdicts("camel2019")),
        "selection": _selection(),
        "partial": _partial(),
        "best-known": _against_the_best_known(),
        "peers": _peers(),
        "bibtex-f1": _bibtex_f1(),
        "times": _times(),
        "benchmark-text": _on_text(),
        "text-against-published": _text_against_published(),
    }


def diagram(record: str) -> bytes:
    analysis = replace(
        analysis_of(record, metrics="average_precision"), is_for_print=record == "journal"
    )
    return style.saved(next(critical_difference.pictures(titled(analysis))), 6, "svg")


@cache
def part_of(name: str, **how: str) -> tuple[Analysis, list[Verdicts]]:
    return prepare(_RECORD / name, **how)[0].parts[0]


def analysis_of(name: str, **how: str) -> Analysis:
    return part_of(name, **how)[0]


def _verdicts(name: str) -> list[Verdicts]:
    return part_of(name, published=name)[1]


def _selection() -> Iterator[Block]:
    means = titled(analysis_of("selection")).over_levels
    yield from tables.metric_table(means, "average_precision")


def _partial() -> Iterator[Block]:
    main, study = prepare(_RECORD / "partial")[0].analyses
    real = titled(main).only(list(titled(main).comparison.methods), ["yeast-bp"])
    yield Heading("yeast-bp", level=2)
    yield from tables.dataset_table(real, "yeast-bp")
    yield from map(Paragraph, remarks.of_untuned_sets(real.comparison))
    yield from standings.win_tie_loss_table(titled(study))


def _ranks_with_thresholds() -> Iterator[Block]:
    rows = []
    for kind in ("micro", "macro"):
        ranks = analysis_of(f"benchmark-{kind}-f1").rankings[f"{kind}_f1"].ranks
        cells = (Cell(f"{r:.2f}", is_best=r == min(ranks.values())) for r in ranks.values())
        rows.append([Cell(f"{kind.capitalize()} F1"), *cells])
    yield Table(["Metric and threshold", *ranks], rows)


def _against_the_best_known() -> Iterator[Block]:
    rows = []
    for (dataset, known), record in zip(
        _BEST_KNOWN.items(), ("benchmark", "benchmark-large"), strict=True
    ):
        results = insdif_cli.read_run(_RECORD / record).results.set_index(["dataset", "learner"])
        ours = results.sort_index().loc[[(dataset, "blend")]].iloc[0]
        pairs = zip((ours[f"precision_at_{k}"] for k in (1, 3, 5)), known, strict=True)
        rows.append([Cell(dataset), *(Cell(f"{a:.4f} ({b})", is_best=a > b) for a, b in pairs)])
    yield Table(["Data", "Precision at 1", "At 3", "At 5"], rows)


def _bibtex_f1() -> Iterator[Block]:
    chosen, own = (
        insdif_cli.read_run(_RECORD / name).results.set_index(["dataset", "learner"]).micro_f1
        for name in ("benchmark-micro-f1", "benchmark")
    )
    place = "bibtex", "blend"
    yield Paragraph(
        f"Its micro F1 on bibtex is {chosen.sort_index()[place].item():.3f} with a threshold "
        f"for it, and {own.sort_index()[place].item():.3f} with its own threshold of 1/2."
    )


def _text_results() -> Any:
    return insdif_cli.read_run(_RECORD / "benchmark-text").results.set_index(["dataset", "learner"])


def _on_text() -> Iterator[Block]:
    rows = []
    for name, results in _text_results().groupby("dataset", sort=False):
        cells = {
            learner: f"{each.micro_f1:.3f} / {each.average_precision:.3f}"
            for (_, learner), each in results.iterrows()
        }
        with_encoder = cells.get("english") or cells.get("multilingual", "Not run")
        rows.append([name, cells["recipe"], cells["auto"], with_encoder])
    yield Table.of_text(["Data", "The recipe", "auto", "auto with an encoder"], rows)


def _text_against_published() -> Iterator[Block]:
    results, rows = _text_results(), []
    quoted = analysis_of("benchmark-text", published="benchmark-text").published
    for (name, metric), figures in quoted.groupby(["dataset", "metric"], sort=False):
        ours = results[metric][name]
        ending = "-macro" if metric == "macro_f1" else ""
        encoder = next(
            (e + ending for e in ("english", "multilingual") if e + ending in ours), None
        )
        theirs = (f"{each.learner} {each.mean:.3g}" for each in figures.itertuples())
        rows.append(
            [
                name,
                metric_named(metric).title,
                f"{ours['auto' + ending]:.3f}",
                f"{ours[encoder]:.3f}" if encoder else "Not run",
                ", ".join(theirs),
            ]
        )
    yield Table.of_text(["Data", "Metric", "auto", "With an encoder", "Published"], rows)


def _times() -> Iterator[Block]:
    results = insdif_cli.read_run(_RECORD / "benchmark").results
    seconds = (results.fit_seconds + results.predict_seconds).groupby(results.learner, sort=False)
    yield Table.of_text(["", *seconds.groups], [["Seconds", *(f"{s:.0f}" for s in seconds.sum())]])


def _peers() -> Iterator[Block]:
    results = insdif_cli.read_run(_PEERS).results
    results = results[results.learner.isin(["blend", "lightgbm", "boomer"])]
    means = results.pivot_table("average_precision", "dataset", "learner", sort=False)
    seconds = (results.fit_seconds + results.predict_seconds).groupby(results.learner).sum()
    rows = [
        [
            name,
            f"{means[name].mean():.3f}",
            ", ".join(means.index[means[name] > means.blend]),
            f"{seconds[name] / seconds['lightgbm']:.2f}x",
        ]
        for name in means
    ]
    header = ["Learner", "Mean average precision", "Ahead of blend on", "Time against lightgbm"]
    yield Table.of_text(header, rows)
