"""An export's own figures and claims, as a file of published figures."""

from collections.abc import Iterator
from typing import Any

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.tolerance import TOLERANCE
from insdif_cli.analysis.verdicts import OPPOSITE
from insdif_cli.export.section import Section

_MEANS = "means over the data sets"


def papers_of(sections: list[Section], citation: str) -> list[dict[str, Any]]:
    return [paper for paper in _papers(sections, citation) if paper["results"]]


def _papers(sections: list[Section], citation: str) -> Iterator[dict[str, Any]]:
    """Each family of tests has an entry of its own, so that Holm's adjustment is the same."""
    for section in sections:
        whole = section.whole
        tested = [section.main, *filter(None, [section.ablation])]
        for analysis in tested:
            yield _paper(analysis, citation, list(analysis.comparison.datasets))
        if section.main.is_across_datasets and not section.main.comparison.partial:
            means = _paper(section.main, citation, [ALL])
            yield means | {"means_over": list(section.main.comparison.datasets)}
        shown = {name for each in tested for name in each.comparison.methods}
        if rest := [name for name in whole.comparison.methods if name not in shown]:
            sweeps = whole.only(rest)
            yield _paper(sweeps, citation, list(sweeps.comparison.datasets))


def _paper(analysis: Analysis, citation: str, datasets: list[str]) -> dict[str, Any]:
    comparison = analysis.comparison
    digits = analysis.digits
    cells = analysis.cells[analysis.cells.dataset.isin(datasets)]
    cells = cells[(cells.dataset != ALL) | (cells.n == len(comparison.datasets))]
    cells = cells.assign(learner=cells.learner.map(analysis.untitled))
    results: dict[str, Any] = {}
    for cell in cells.itertuples():
        figures = [cell.mean, cell.std] if cell.n > 1 else [cell.mean]
        of_method = results.setdefault(cell.dataset or _MEANS, {}).setdefault(cell.learner, {})
        of_method[cell.metric] = [round(float(each), digits) for each in figures]
    sizes = cells["mean"].abs().groupby(cells.metric, sort=False).max().clip(lower=1)
    margins = TOLERANCE * sizes + 0.5 / 10**digits
    claims = []
    significant = cells[cells.outcome.isin(["better", "worse"])]
    for key, rivals in significant.groupby(["dataset", "metric", "outcome"], sort=False).learner:
        dataset, metric, outcome = key
        claim = {"method": analysis.untitled(analysis.reference), "is": OPPOSITE[outcome]}
        where = {"datasets": [dataset or _MEANS], "metrics": [metric]}
        claims.append(claim | {"against": list(rivals)} | where)
    protocols = dict.fromkeys(str(data.evaluation) for data in comparison.datasets.values())
    return {
        "citation": citation,
        "protocol": " or ".join(protocols),
        "strict": True,
        **{name: value for name, value in vars(analysis.testing).items() if value is not None},
        "tolerance": {metric: round(float(margin), 6) for metric, margin in margins.items()},
        "fingerprints": {name: data.fingerprint for name, data in comparison.datasets.items()},
        "results": results,
        "claims": claims,
    }
