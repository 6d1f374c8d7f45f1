"""A package's published.yaml, held against the one that its results give."""

from collections.abc import Iterator
from typing import Any

from insdif_cli.analysis.published import Paper
from insdif_cli.export.verification.findings import FAILED, ROUNDING, UNCHECKED, Finding
from insdif_cli.export.verification.pages import is_within

_NAME = "reproduce/published.yaml"
_OF_THE_TESTS = ("test", "alpha", "holm")


def check_published(
    theirs: list[Paper], ours: list[Paper], digits: int, slack: float
) -> Iterator[Finding]:
    if len(theirs) != len(ours):
        yield Finding(UNCHECKED, _NAME, f"it has {len(theirs)} entries, and not {len(ours)}")
        return
    for their, our in zip(theirs, ours, strict=True):
        yield from _check_figures(_figures(their), _figures(our), digits, slack)
        their_claims, our_claims = _claims(their), _claims(our)
        for claim in sorted(their_claims - our_claims):
            yield Finding(FAILED, _NAME, f"it claims that {claim}, which the results do not give")
        for claim in sorted(our_claims - their_claims):
            yield Finding(FAILED, _NAME, f"it leaves out that {claim}")
        for key in _OF_THE_TESTS:
            if (value := getattr(their, key)) != getattr(our, key):
                yield Finding(FAILED, _NAME, f"its {key} is {value}, and not {getattr(our, key)}")
        for metric, margin in (their.tolerance or {}).items():
            if margin > 1.1 * (usual := (our.tolerance or {}).get(metric, margin)):
                text = f"its tolerance of {metric} is {margin:g}, where insdif's is {usual:g}"
                yield Finding(FAILED, _NAME, text)


def _check_figures(
    theirs: dict[str, Any], ours: dict[str, Any], digits: int, slack: float
) -> Iterator[Finding]:
    for place in dict.fromkeys([*theirs, *ours]):
        their, our = theirs.get(place), ours.get(place)
        if their == our:
            continue
        is_near = their is not None and our is not None and is_within(their, our, digits, slack)
        shown = ["nothing" if each is None else f"{each:.{digits}f}" for each in (their, our)]
        text = f"it has {shown[0]}, where the results give {shown[1]}"
        yield Finding(ROUNDING if is_near else FAILED, f"{_NAME}, {place}", text)


def _figures(paper: Paper) -> dict[str, float | None]:
    figures: dict[str, float | None] = {}
    for dataset, method, metric, mean, std in paper.figures():
        figures[f"{dataset}, {method}, {metric}"] = mean
        figures[f"{dataset}, {method}, the deviation of {metric}"] = std
    return figures


def _claims(paper: Paper) -> set[str]:
    return {
        f"{claim.method} is {claim.relation} than {rival} in {metric} on {dataset}"
        for claim in paper.claims
        for rival in claim.against
        for metric in claim.metrics or ["every metric"]
        for dataset in claim.datasets or ["every data set"]
    }
