"""The figures of benchmark.md, cut from the records."""

from collections.abc import Iterator
from pathlib import Path

import insdif_cli
from insdif_cli.report import tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Block, Entry, Table
from insdif_cli.report.figures import critical_difference, style

_ROOT = Path(__file__).parent.parent
_RECORD, _PEERS = _ROOT / "results/reference", _ROOT / "benchmarks/peers"
# From the Extreme Classification Repository: the best precision at 1, 3 and 5 of any method.
_BEST_KNOWN = {"bibtex": (0.6508, 0.3964, 0.2914), "delicious": (0.6961, 0.6412, 0.5927)}


def blocks() -> dict[str, Iterator[Block]]:
    quoted = _analysis(_RECORD / "read2009", published="read2009")
    text = _analysis(_RECORD / "goemotions")
    return {
        "ranks": tables.rank_table(_analysis(_RECORD / "benchmark")),
        "threshold-ranks": _ranks_with_thresholds(),
        "benchmark-large": tables.metric_table(
            _analysis(_RECORD / "benchmark-large"), "average_precision"
        ),
        "read2009": tables.metric_table(quoted, "jaccard"),
        "best-known": _against_the_best_known(),
        "peers": _peers(),
        "goemotions": tables.dataset_table(text, text.whole, False),
    }


def diagram() -> bytes:
    picture = next(critical_difference.pictures(_analysis(_RECORD / "benchmark")))
    return style.saved(picture, 6, "svg")


def _analysis(folder: Path, **how: str) -> Analysis:
    return insdif_cli.compare(folder, **how)._parts[0][0]  # type: ignore[arg-type]


def _ranks_with_thresholds() -> Iterator[Block]:
    rows = []
    for kind in ("micro", "macro"):
        ranks = _analysis(_RECORD / f"benchmark-{kind}-f1").rankings[f"{kind}_f1"].ranks
        cells = (Entry(f"{r:.2f}", is_best=r == min(ranks.values())) for r in ranks.values())
        rows.append([Entry(f"{kind.capitalize()} F1"), *cells])
    yield Table(["Metric and threshold", *ranks], rows)


def _against_the_best_known() -> Iterator[Block]:
    rows = []
    for (dataset, known), record in zip(
        _BEST_KNOWN.items(), ("benchmark", "benchmark-large"), strict=True
    ):
        results = insdif_cli.read_run(_RECORD / record).results.set_index(["dataset", "learner"])
        ours = results.sort_index().loc[[(dataset, "blend")]].iloc[0]
        pairs = zip((ours[f"precision_at_{k}"] for k in (1, 3, 5)), known, strict=True)
        rows.append([Entry(dataset), *(Entry(f"{a:.4f} ({b})", is_best=a > b) for a, b in pairs)])
    yield Table(["Data", "Precision at 1", "At 3", "At 5"], rows)


def _peers() -> Iterator[Block]:
    results = insdif_cli.read_run(_PEERS).results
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
